"""A fitted mixture: it assigns rows, fills their missing cells, and draws new ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.lazy import lazy
from tocluster._core.stacks import stacked
from tocluster._kernels.mixture.elementary import SHARE, SIZE
from tocluster.models.mixture.form import COVARIANCES, Form
from tocluster.models.mixture.layout import Features, Layout
from tocluster.models.mixture.rows import Rows
from tocluster.models.mixture.stack import Stack

_CELLS_AT_A_TIME = 500_000  # so that the copies made of a large table stay in the cache


@dataclass(frozen=True, eq=False)
class Mixture(Features):
    """In the data's own units. In any rows, NaN and a category that it lacks count as missing."""

    covariance: str
    df: float
    shares: FloatArray
    """(k,)."""
    means: FloatArray
    """(k, continuous features)."""
    scales: FloatArray
    """(continuous features,): the units in which `shapes` and `rounding` are given."""
    shapes: FloatArray
    """(1 or k, p, p), or without correlations (1 or k, p). Times `sizes`, the covariances."""
    sizes: FloatArray
    """(k,)."""
    rounding: FloatArray
    """(continuous features,): the variance that rounding hides."""
    probabilities: FloatArray
    """(k, codes)."""
    rates: FloatArray
    """(k, counts): their means."""
    dispersions: FloatArray
    """(counts,): the variance is mean + dispersion x mean²."""

    def __post_init__(self) -> None:
        """Kernels check no index, so a model from a damaged file must not reach them."""
        k, p, q = self.shares.size, len(self.continuous), len(self.counts)
        if self.covariance not in COVARIANCES or not k:
            raise ValueError("the mixture has no components, or an unknown covariance")
        shared, correlated = COVARIANCES[self.covariance]
        shapes = {
            "levels": (len(self.columns_of("categorical")),),
            "codes": (int(self.levels.sum()),),
            "shares": (k,),
            "means": (k, p),
            "scales": (p,),
            "shapes": (1 if shared else k, p, p)[: 3 if correlated else 2],
            "sizes": (k,),
            "rounding": (p,),
            "probabilities": (k, self.codes.size),
            "rates": (k, q),
            "dispersions": (q,),
        }
        for name, shape in shapes.items():
            array = getattr(self, name)
            # Saved as text, an empty array loses its shape and type.
            fits = array.shape == shape if array.size else 0 in shape
            if not fits:
                raise ValueError(f"the mixture's {name} do not fit its features")
            dtype = np.int64 if name == "levels" else np.float64
            object.__setattr__(self, name, array.astype(dtype, copy=False).reshape(shape))
        signed = [self.codes, self.means, self.shapes]
        others = [getattr(self, name) for name in shapes.keys() - {"codes", "means", "shapes"}]
        finite = np.isfinite(np.concatenate(signed + others, axis=None)).all()
        if not finite or np.concatenate(others, axis=None).min() < 0:
            raise ValueError("the mixture's parameters are out of range")

    @classmethod
    def unpacked(cls, model: FloatArray, rows: Rows, form: Form) -> "Mixture":
        """From the kernel's model of these rows."""
        layout, p, features = Layout(rows.features, form), len(rows.centre), rows.features
        shapes = model[: 1 if form.structure.shared else None, layout.shape].copy()
        if form.structure.correlated:
            shapes = shapes.reshape(len(shapes), p, p)
            shapes = np.tril(shapes) + np.tril(shapes, -1).swapaxes(1, 2)
        return cls(
            features.kinds, features.levels, features.codes, form.covariance, float(form.df),
            shares=model[:, SHARE] / model[:, SHARE].sum(),
            means=model[:, layout.means] * rows.units + rows.centre,
            scales=rows.units,
            shapes=shapes,
            sizes=model[:, SIZE].copy(),
            rounding=rows.rounding,
            probabilities=model[:, layout.probabilities].copy(),
            rates=model[:, layout.rates].copy(),
            dispersions=model[0, layout.dispersions].copy(),
        )  # fmt: skip

    def packed(self, centre: FloatArray, units: FloatArray) -> FloatArray:
        """As the kernel's model of rows with this centre and these units."""
        layout, ratio = Layout(self, self.form), self.scales / units
        model = np.zeros((self.k, layout.length))
        model[:, SHARE], model[:, SIZE] = self.shares, self.sizes
        model[:, layout.means] = (self.means - centre) / units
        shapes = self.shapes * ratio * (ratio[:, None] if layout.width > 1 else ratio)
        model[: len(shapes), layout.shape] = shapes.reshape(len(shapes), -1)
        if layout.length > layout.shape.stop:
            model[:, layout.probabilities], model[:, layout.rates] = self.probabilities, self.rates
            model[:, layout.dispersions] = self.dispersions
        return model

    @property
    def k(self) -> int:
        return len(self.shares)

    @lazy
    def form(self) -> Form:
        return Form(self.covariance, self.df, overdispersed=bool(self.dispersions.any()))

    @property
    def n_parameters(self) -> int:
        return self.parameters(self.form, self.k)

    @property
    def covariances(self) -> FloatArray:
        """(k, p, p). Those of Student components are larger, by df / (df - 2)."""
        return np.asarray(self._matrices * np.outer(self.scales, self.scales))

    def reordered(self, order: IntArray) -> "Mixture":
        """With component `order[j]` as its j-th."""
        names = ["shares", "means", "sizes", "probabilities", "rates"]
        names += ["shapes"] if len(self.shapes) > 1 else []
        return replace(self, **{name: getattr(self, name)[order] for name in names})

    def memberships(self, values: FloatArray) -> FloatArray:
        """(rows, k): the probability of each component given a row's observed cells."""
        return self._report(values, slice(self.k))

    def squared_distances(self, values: FloatArray) -> FloatArray:
        """(rows, k): Mahalanobis's, over a row's observed continuous cells."""
        return self._report(values, slice(self.k, -1))

    def log_density(self, values: FloatArray) -> FloatArray:
        """(rows,): of a row's observed cells."""
        return self._report(values, slice(-1, None))[:, 0]

    def draw(self, n: int, rng: np.random.Generator) -> tuple[FloatArray, IntArray]:
        """New rows, and the component of each."""
        labels, values = _chosen(self.shares, rng.random(n)), np.full((n, len(self.kinds)), np.nan)
        noise = rng.standard_normal((n, len(self.continuous)))
        if self.df:
            noise *= np.sqrt(self.df / rng.chisquare(self.df, (n, 1)))
        if self.form.structure.correlated:
            for j, root in enumerate(np.linalg.cholesky(self._matrices)):
                noise[labels == j] = noise[labels == j] @ root.T
        else:
            noise *= self._deviations[labels]
        values[:, self.continuous] = self.means[labels] + noise * self.scales
        for f in [*self.categories, *self.counts]:
            values[:, f] = self._discrete(f, labels, rng.random(n))
        return values, labels

    @lazy
    def _deviations(self) -> FloatArray:
        """(k, p), without correlations."""
        return np.sqrt(self.shapes * self.sizes[:, None])

    @lazy
    def _matrices(self) -> FloatArray:
        """(k, p, p), in units of `scales`."""
        if self.form.structure.correlated:
            return self.shapes * self.sizes[:, None, None]
        return np.asarray(self._deviations[:, :, None] ** 2 * np.eye(len(self.continuous)))

    def _report(self, values: FloatArray, part: slice) -> FloatArray:
        return np.asarray(reports([self], values[None], part)[0])

    def _discrete(self, f: int, labels: IntArray, uniforms: FloatArray) -> FloatArray:
        """The quantiles of a categorical or count feature."""
        if f in self.categories:
            part = self.categories[f]
            return self.codes[part][_chosen(self.probabilities[labels, part], uniforms)]
        from scipy.stats import nbinom, poisson

        count, drawn = self.counts.index(f), np.empty(len(labels))
        dispersion, uniforms = self.dispersions[count], uniforms.clip(1e-12, 1 - 1e-12)
        for j, rate in enumerate(self.rates[:, count] + 1e-12):
            law = (
                (nbinom, 1 / dispersion, 1 / (1 + dispersion * rate))
                if dispersion
                else (poisson, rate)
            )
            own = uniforms[labels == j]
            top = law[0].ppf(own.max(initial=0.5), *law[1:])
            if top > len(own):
                drawn[labels == j] = law[0].ppf(own, *law[1:])
            else:  # a table of the distribution is far quicker than inverting it for each row
                drawn[labels == j] = np.searchsorted(law[0].cdf(np.arange(top), *law[1:]), own)
        return drawn


def reports(mixtures: Sequence[Mixture], values: FloatArray, part: slice) -> FloatArray:
    """A `part` of what `Stack.applied` gives, for mixtures of one form and k on their own rows."""
    first, chunk = mixtures[0], max(_CELLS_AT_A_TIME // (len(values) * values.shape[2]), 1)
    each = [(one.shares @ one.means, one.scales, one.rounding) for one in mixtures]
    models = np.array([one.packed(*own[:2]) for one, own in zip(mixtures, each, strict=True)])
    scale, parts = [np.array(own) for own in zip(*each, strict=True)], []
    for start in range(0, max(values.shape[1], 1), chunk):
        progress.stop_if_cancelled()
        stack = Stack(values[:, start : start + chunk], first, None, *scale)
        parts.append(stack.applied(first.form, models.copy())[..., part].copy())
    return np.concatenate(parts, axis=1)


def completed(
    mixtures: Sequence[Mixture], values: FloatArray, uniforms: FloatArray, normals: FloatArray
) -> FloatArray:
    """Each set's rows, with every missing cell drawn from its mixture given the row's other cells.

    The mixtures have one form and k. `uniforms`, (sets, rows), pick each row's component, and
    `normals`, (sets, rows, features), serve cells of any kind. In a Student component, cells are
    drawn from the normal distribution of the right mean and covariance.
    """
    from scipy.special import ndtr

    first, filled, gaps = mixtures[0], values.copy(), np.isnan(values)
    report, continuous = reports(mixtures, values, slice(-1)), first.continuous
    sets, rows = np.nonzero(gaps.any(axis=2))
    labels = _chosen(report[sets, rows, : first.k], uniforms[sets, rows])
    for f in [*first.categories, *first.counts]:
        for s, mixture in enumerate(mixtures):
            own = (sets == s) & gaps[sets, rows, f]
            chances = ndtr(normals[s, rows[own], f])
            filled[s, rows[own], f] = mixture._discrete(f, labels[own], chances)
    numbers, noise = (x[sets, rows].take(continuous, axis=1) for x in (values, normals))
    if first.df:
        squares, seen = report[sets, rows, first.k + labels], (~np.isnan(numbers)).sum(axis=1)
        noise *= np.sqrt((first.df + squares) / (first.df + seen - 2))[:, None]
    means = stacked([one.means for one in mixtures])[sets, labels]
    scales = stacked([one.scales for one in mixtures])[sets]
    precisions = np.linalg.inv(np.concatenate([one._matrices for one in mixtures]))
    drawn = _conditional(precisions, sets * first.k + labels, (numbers - means) / scales, noise)
    places = sets[:, None], rows[:, None], np.array(continuous, np.int64)
    filled[places] = np.where(np.isnan(numbers), means + drawn * scales, numbers)
    return filled


def _conditional(
    precisions: FloatArray, labels: IntArray, residuals: FloatArray, noise: FloatArray
) -> FloatArray:
    """Draws for the missing cells of `residuals`, given each row's component and the rest."""
    absent, p = np.isnan(residuals), residuals.shape[1]
    drawn, counts = np.where(absent, 0, residuals), absent.sum(axis=1)
    for m in (np.bincount(counts)[1:].nonzero()[0] + 1).tolist():
        alike, step = (counts == m).nonzero()[0], max(_CELLS_AT_A_TIME // (m * p), 1)
        for part in (alike[first : first + step] for first in range(0, len(alike), step)):
            which, rows = absent[part].nonzero()[1].reshape(-1, m), part[:, None]
            pulls = np.einsum("imp,ip->im", precisions[labels[rows], which], drawn[part])
            block = precisions[labels[rows, None], which[:, :, None], which[:, None, :]]
            shaken = np.einsum("iab,ib->ia", np.linalg.cholesky(block), noise[rows, which])
            drawn[rows, which] = np.linalg.solve(block, (shaken - pulls)[..., None])[..., 0]
    return drawn


def _chosen(probabilities: FloatArray, uniforms: FloatArray) -> IntArray:
    """The category in which each uniform number falls."""
    passed = uniforms[:, None] >= np.cumsum(probabilities, axis=-1)[..., :-1]
    return np.asarray(passed.sum(axis=1))
