"""Mixtures of 1, 2, 3 and more components, and the bootstrap test of each against one fewer.

The test is McLachlan's (1987), and stops once its answer is settled (Besag and Clifford 1991).
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, indicator
from tocluster.models.mixture.cases import Cases
from tocluster.models.mixture.fitting import Fit
from tocluster.models.mixture.form import Form
from tocluster.models.mixture.starts import search
from tocluster.simulation.replicates import replicate

EXACT = 2_000, 1e-9
"""The steps and the tolerance that give a log-likelihood to two decimals."""
QUICK = 300, 1e-6
"""Those that give a likelihood ratio closely enough to test it."""
_NULL_STARTS = 20  # at most; enough that a draw's maximum is seldom missed
_NULL_CASES = 10_000  # past this, the ratio's distribution hardly changes with the sample's size
_AS_LARGE = 5  # draws that reach the data's ratio, after which the test cannot be significant
_FEWEST_DRAWS = 10
_MARGIN, _LEAST_MARGIN = 0.15, 5.0  # they keep the smallest p-value true to its level
_BATCH = 2
_CELLS_FOR_A_THREAD = 2_000  # a draw of fewer is mostly Python, and threads would only queue
_FEW_PATTERNS = 500  # with more, and three features, any usual number of classes is identified


@dataclass(frozen=True)
class RatioTest:
    """k components against k - 1."""

    statistic: float
    """Twice the gain in log-likelihood."""
    pvalue: float
    draws: int
    as_large: int


@dataclass(frozen=True, eq=False)
class Series:
    cases: Cases
    fits: tuple[Fit, ...]
    """For k from 1."""
    starts: int

    @classmethod
    def fit(
        cls,
        cases: Cases,
        form: Form,
        most: int,
        starts: int,
        rng: np.random.Generator,
        precision: tuple[int, float] = EXACT,
    ) -> "Series":
        fits: list[Fit] = []
        with progress.task("Fitting latent classes", most) as advance:
            for k in range(1, most + 1):
                fewer = fits[-1] if fits else None
                fits.append(search(cases.rows, form, k, rng, starts, None, *precision, fewer))
                advance(1)
        return cls(cases, tuple(fits), starts)

    def identified(self, k: int) -> bool:
        """Whether the features can tell so many components' parameters apart, in any sample.

        Only categories can fail in that. The answer is the rank of the derivatives of all
        response patterns' probabilities, at a random point (Goodman 1974).
        """
        features = self.cases.rows.features
        if k == 1 or features.continuous or features.counts:
            return True
        levels = features.levels.tolist()
        if len(levels) < 3 or math.prod(levels) > _FEW_PATTERNS:
            return len(levels) >= 3
        rng, patterns = np.random.default_rng(0), np.indices(levels).reshape(len(levels), -1)
        chances = np.ones((k, 1, patterns.shape[1]))
        for answers, count in zip(patterns, levels, strict=True):
            chances[:, 0] *= rng.dirichlet(np.ones(count), k)[:, answers]
        answered = np.vstack(list(map(indicator, patterns, levels)))
        rank = np.linalg.matrix_rank((chances * answered).reshape(-1, patterns.shape[1]))
        return bool(rank > self.fits[k - 1].n_parameters)

    def sound(self, k: int) -> bool:
        """Whether the fit with k components may be chosen."""
        return k == 1 or (not self.fits[k - 1].collapsed and self.identified(k))

    def ratio(self, k: int) -> float:
        """Twice what the k-th component gains in log-likelihood."""
        return max(2 * (self.fits[k - 1].log_likelihood - self.fits[k - 2].log_likelihood), 0.0)

    def null_ratios(self, k: int, rng: np.random.Generator, draws: int) -> FloatArray:
        """`ratio(k)` in samples like this one from the fit with k - 1 components."""
        null, ratios, starts = self.fits[k - 2], np.empty(draws), min(self.starts, _NULL_STARTS)
        for draw in range(draws):
            rows = self.cases.redrawn(null.mixture, _NULL_CASES, rng)
            fewer = null.continued(*QUICK, rows)
            more = search(rows, null.form, k, rng, starts, None, *QUICK, fewer)
            ratios[draw] = max(2 * (more.log_likelihood - fewer.log_likelihood), 0.0)
        return ratios

    def test(
        self, k: int, seed: int, alpha: float = 0.05, draws: int | None = None, n_jobs: int = 1
    ) -> RatioTest:
        """With exactly so many `draws`, or with as many as the answer at `alpha` needs."""
        ratio, most = self.ratio(k), draws or math.ceil(_AS_LARGE / alpha) - 1
        batches = replicate(
            lambda rng, count: self.null_ratios(k, rng, count),
            most,
            batch=_BATCH,
            seed=seed,
            key=(k,),
            n_jobs=n_jobs,
            useful_threads=1 + self.cases.rows.values.size // _CELLS_FOR_A_THREAD,
            label=f"Testing {k} classes against {k - 1}",
        )
        nulls = (null for batch in batches for null in batch.tolist())
        if draws is None:
            return sequential(ratio, nulls, most)
        as_large = sum(null >= ratio for null in nulls)
        return RatioTest(ratio, (as_large + 1) / (draws + 1), draws, as_large)


def sequential(ratio: float, nulls: Iterable[float], most: int) -> RatioTest:
    """The test on at most so many draws, which ends once the rest would not change it.

    That is when several have reached `ratio`, or when it lies so far beyond them all that even in
    an exponential tail the remaining draws would fall short.
    """
    as_large, least, largest = 0, math.inf, 0.0
    for drawn, null in enumerate(nulls, 1):
        as_large, least, largest = as_large + (null >= ratio), min(least, null), max(largest, null)
        if as_large == _AS_LARGE:
            pvalue = max(as_large / drawn, (as_large + 1) / (most + 1))
            return RatioTest(ratio, pvalue, drawn, as_large)
        margin = _MARGIN * (largest - least) * (most + 1) / drawn + _LEAST_MARGIN
        if drawn >= _FEWEST_DRAWS and ratio > largest + margin:
            break
    return RatioTest(ratio, (as_large + 1) / (most + 1), drawn, as_large)


def last_significant(pvalue: Callable[[int], float], most: int, alpha: float) -> int:
    """The k at which testing each against one fewer stops."""
    return next((k - 1 for k in range(2, most + 1) if pvalue(k) > alpha), most)
