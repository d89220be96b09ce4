"""An outcome across clusters, by BCH weights with robust errors (Bakk and Vermunt 2016)."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.scaling import Scaling
from tocluster.followup.added_value import AddedValue
from tocluster.followup.weights import Weighting
from tocluster.table.schema import Column

ALPHA = 0.05
FEWEST_VALUES = 2  # in each cluster, for a spread
_FEWEST_EXPECTED = 1.0  # in a cell, for a chi-square test; and most need five (Cochran 1954)


@dataclass(frozen=True, kw_only=True)
class Contrast:
    """The cluster `second` against `first`. The p-value and interval allow for all the pairs."""

    first: int
    second: int
    estimate: float | None
    """A difference, or a hazard ratio. None for a nominal outcome."""
    interval: tuple[float, float] | None
    pvalue: float


@dataclass(frozen=True, kw_only=True, eq=False)
class Outcome:
    """One variable that took no part in the clustering, compared across the clusters.

    Attributes
    ----------
    means, errors, lower, upper
        For each cluster, the estimate, its standard error and its 95% interval. Of a binary outcome
        they are the share of its last level; of a nominal one, clusters by levels. They are empty
        where there is a `problem`.
    plain_means
        The same by the labels as they stand, which understates the differences.
    pvalue, contrasts
        The test that all clusters are alike, and each pair's comparison.
    observed, n_missing
        For each cluster, how many of its rows have a value; and how many rows have none.
    problem
        Why there is no comparison: "no clusters", "constant", "too few" or "too many levels".
    sparse
        Whether some categories are so rare that the p-values are rough.
    corrected
        Whether the estimates allow for misplaced rows.
    added_value
        How well the clusters predict it out of sample, beside the features as scores.
    """

    column: Column
    observed: tuple[int, ...]
    n_missing: int
    means: FloatArray
    errors: FloatArray
    lower: FloatArray
    upper: FloatArray
    plain_means: FloatArray
    pvalue: float | None = None
    contrasts: tuple[Contrast, ...] = ()
    problem: str | None = None
    sparse: bool = False
    corrected: bool = False
    added_value: AddedValue | None = None

    @property
    def in_shares(self) -> bool:
        return self.column.kind in ("binary", "nominal")


def among(comparisons: int, pvalue: float) -> float:
    """Corrected for their number (Šidák 1967), so that it agrees with its interval."""
    return float(-np.expm1(comparisons * np.log1p(-min(pvalue, 1 - 1e-16))))


def level_of_each(comparisons: int) -> float:
    return float(1 - (1 - ALPHA) ** (1 / max(comparisons, 1)))


def unanswered(column: Column, observed: IntArray, n_missing: int, problem: str) -> Outcome:
    none = np.zeros(0)
    return Outcome(
        column=column,
        observed=tuple(observed.tolist()),
        n_missing=n_missing,
        means=none,
        errors=none,
        lower=none,
        upper=none,
        plain_means=none,
        problem=problem,
    )


def compare(
    column: Column, values: FloatArray, weighting: Weighting, *, pairwise: bool = True
) -> Outcome:
    """`values` has NaN for what is missing; such rows are left out of this comparison alone."""
    seen = ~np.isnan(values) & (weighting.cases > 0)
    values, weighting, n_missing = values[seen], weighting.of_rows(seen), int(np.sum(~seen))
    observed = np.bincount(weighting.labels, minlength=weighting.k)
    if len(values) >= FEWEST_VALUES and values.min() == values.max():
        return unanswered(column, observed, n_missing, "constant")
    if observed.min() < FEWEST_VALUES or weighting.matrix.sum(axis=0).min() <= 0:
        return unanswered(column, observed, n_missing, "too few")
    if column.kind in ("binary", "nominal"):
        found: _Means | _Shares = _Shares(values[:, None] == column.codes, weighting)
        shown: int | slice = -1 if column.kind == "binary" else slice(None)
    else:
        found, shown = _Means(values, weighting), 0
    pairs = list(combinations(range(weighting.k), 2)) if pairwise else []
    pvalues, contrasts = [among(len(pairs), found.test(list(pair))) for pair in pairs], []
    for (first, second), pvalue in zip(pairs, pvalues, strict=True):
        estimate = interval = None
        if isinstance(shown, int):
            estimate = float(found.means[second, shown] - found.means[first, shown])
            interval = found.difference(first, second, level_of_each(len(pairs)))
        contrasts.append(
            Contrast(
                first=first, second=second, estimate=estimate, interval=interval, pvalue=pvalue
            )
        )
    lower, upper = found.limits(ALPHA)
    return Outcome(
        column=column,
        observed=tuple(observed.tolist()),
        n_missing=n_missing,
        means=found.means[:, shown],
        errors=found.errors[:, shown],
        lower=lower[:, shown],
        upper=upper[:, shown],
        plain_means=found.plain[:, shown],
        pvalue=found.test(list(range(weighting.k))),
        contrasts=tuple(contrasts),
        corrected=weighting.misplaced is not None,
        sparse=isinstance(found, _Shares) and found.sparse,
    )


def _normalised(weighting: Weighting) -> FloatArray:
    matrix = weighting.matrix
    return np.asarray(matrix / matrix.sum(axis=0))


def _against_first(k: int, clusters: list[int]) -> FloatArray:
    return np.asarray(np.eye(k)[clusters[1:]] - np.eye(k)[clusters[0]])


class _Means:
    """With plain labels, these are Welch's intervals and tests."""

    def __init__(self, values: FloatArray, weighting: Weighting) -> None:
        scaling, weights = Scaling.of(values[:, None]), _normalised(weighting)
        scaled, self._unit = scaling.apply(values[:, None]), float(scaling.spread[0])
        self._centres = (weights.T @ scaled)[:, 0]
        sizes = np.abs(weights).sum(axis=0) ** 2 / (weights**2).sum(axis=0)
        self._freedom = np.maximum(np.minimum(sizes, np.bincount(weighting.labels)) - 1, 1)
        influence = weights * (scaled - self._centres) * np.sqrt(1 + 1 / self._freedom)
        self._covariance = influence.T @ influence + 1e-24 * np.eye(weighting.k)
        # Equal means do not depend on the weights, so their errors have no part in a test.
        doubts = weighting.doubts(lambda other: _normalised(other).T @ scaled[:, 0])
        self._total = self._covariance + doubts.T @ doubts
        self.means = scaling.undo(self._centres[:, None])
        self.errors = self._unit * np.sqrt(self._total.diagonal())[:, None]
        self.plain = scaling.undo(_normalised(weighting.uncorrected()).T @ scaled)

    def limits(self, alpha: float) -> tuple[FloatArray, FloatArray]:
        from scipy.special import stdtrit

        reach = stdtrit(self._freedom, 1 - alpha / 2)[:, None] * self.errors
        return self.means - reach, self.means + reach

    def difference(self, first: int, second: int, alpha: float) -> tuple[float, float]:
        from scipy.special import stdtrit

        step = _against_first(len(self.means), [first, second])[0]
        reach = stdtrit(1 / self._unsteadiness([first, second]), 1 - alpha / 2)
        centre, error = step @ self._centres, np.sqrt(step @ self._total @ step)
        return self._unit * float(centre - reach * error), self._unit * float(
            centre + reach * error
        )

    def test(self, clusters: list[int]) -> float:
        from scipy.special import fdtrc

        k, steps = len(clusters), _against_first(len(self.means), clusters)
        gaps, spare = steps @ self._centres, self._unsteadiness(clusters)
        covariance = steps @ self._covariance @ steps.T
        wald = gaps @ np.linalg.solve(covariance + 1e-14 * np.diag(covariance.diagonal()), gaps)
        ratio = wald / (k - 1) / (1 + 2 * (k - 2) * spare / (k * k - 1))
        return float(fdtrc(k - 1, (k * k - 1) / (3 * spare), ratio))

    def _unsteadiness(self, clusters: list[int]) -> float:
        """Of the estimated variances (Welch 1951)."""
        precisions = 1 / self._covariance.diagonal()[clusters]
        return float(((1 - precisions / precisions.sum()) ** 2 / self._freedom[clusters]).sum())


class _Shares:
    """With plain labels, these are Wilson's and Newcombe's intervals, and Pearson's test."""

    def __init__(self, chosen: np.ndarray, weighting: Weighting) -> None:
        weights, self._weighting = _normalised(weighting), weighting
        self._raw = weights.T @ chosen
        self._weights = weights
        bounded = self._raw.clip(0)
        self.means = bounded / bounded.sum(axis=1, keepdims=True)
        self.plain = _normalised(weighting.uncorrected()).T @ chosen
        squares = (weights**2).T @ chosen
        total = (weights**2).sum(axis=0)[:, None]
        variances = (squares * (1 - self._raw) ** 2 + (total - squares) * self._raw**2).clip(0)
        doubts = weighting.doubts(lambda other: _normalised(other).T @ chosen)
        self.errors, self._spreads = np.sqrt(variances + (doubts**2).sum(axis=0)), total
        last = np.vstack([weights * (chosen[:, -1:] - self._raw[:, -1]), doubts[..., -1]])
        last /= self.errors[:, -1] + 1e-12
        self._correlations = last.T @ last
        expected = np.outer(np.bincount(weighting.labels), chosen.mean(axis=0))
        expected = expected[:, chosen.any(axis=0)]
        self.sparse = bool(expected.min() < _FEWEST_EXPECTED or np.mean(expected < 5) > 0.2)

    def limits(self, alpha: float) -> tuple[FloatArray, FloatArray]:
        """The shares from which the estimate is within reach, by the variance at each of them."""
        from scipy.special import ndtri

        z2, shares = ndtri(alpha / 2) ** 2, self.means
        # Rows of other clusters add a variance that does not vanish with this cluster's share.
        own = np.minimum(self._spreads, self.errors**2 / np.maximum(shares * (1 - shares), 1e-12))
        least = 1 / np.bincount(self._weighting.labels)[:, None]  # as with certain labels
        own = np.where((shares > 0) & (shares < 1), np.maximum(own, least), self._spreads)
        other = (self.errors**2 - own * shares * (1 - shares)).clip(0)
        a, b, c = 1 + z2 * own, shares + z2 * own / 2, shares**2 - z2 * other
        reach = np.sqrt((b * b - a * c).clip(0))
        return ((b - reach) / a).clip(0, shares), ((b + reach) / a).clip(shares, 1)

    def difference(self, first: int, second: int, alpha: float) -> tuple[float, float]:
        lower, upper = (limit[:, -1] for limit in self.limits(alpha))
        shares, r = self.means[:, -1], self._correlations[first, second]
        below, above = shares - lower, upper - shares
        down, up = (
            np.sqrt(max(x * x + y * y - 2 * r * x * y, 0))
            for x, y in ((below[second], above[first]), (above[second], below[first]))
        )
        centre = shares[second] - shares[first]
        return max(float(centre - down), -1.0), min(float(centre + up), 1.0)

    def test(self, clusters: list[int]) -> float:
        """A score test: its variance is that of equal shares, which an empty cell cannot upset."""
        from scipy.special import chdtrc

        weighting, null = self._weighting, self._raw.copy()
        members, mass = indicator(weighting.labels, weighting.k), weighting.matrix.sum(axis=0)
        null[clusters] = np.average(self._raw[clusters], axis=0, weights=mass[clusters])
        by_label = np.linalg.solve((members @ self._weights).T, null).clip(0)
        steps = _against_first(weighting.k, clusters)
        contrasts = self._weights @ steps.T
        covariance = sum(
            np.kron((contrasts.T * own) @ contrasts, np.diag(q) - np.outer(q, q))
            for own, q in zip(members, by_label / by_label.sum(axis=1, keepdims=True), strict=True)
        )
        variances, axes = np.linalg.eigh(covariance)
        kept = variances > 1e-9 * variances[-1] + 1e-18
        gaps = (steps @ self._raw).ravel() @ axes[:, kept]
        return float(chdtrc(kept.sum(), gaps @ (gaps / variances[kept]))) if kept.any() else 1.0
