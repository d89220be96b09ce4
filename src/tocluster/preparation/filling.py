"""Draws for missing cells, from a model that neither makes groups nor erases them.

A mean would pile the incomplete rows up between the groups, or into a group of their own. Draws
from one normal distribution would blur clear groups and stray from a curve, and draws from the
mixture of best BIC would deepen the chance dips of a flat group. So that mixture serves only where
it fits far better than one component. Otherwise there are as many components as stand apart, by the
integrated classification likelihood (Biernacki, Celeux and Govaert 2000).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tocluster._core import progress, stacks
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.axes import principal_axes
from tocluster._core.scaling import Scaling
from tocluster._core.seeds import sample_rows
from tocluster.models.discriminant import shrinkage
from tocluster.models.mixture import Fit, Form, Mixture, Rows, search
from tocluster.table.schema import Column

_FITTED_ROWS = 5_000
_MOST_COMPONENTS, _PATIENCE, _STARTS = 40, 2, 3
_FAR_BETTER = 0.2  # log-likelihood for each row: a flat group gains up to 0.16, a curve from 0.25
_APART = 0.05  # the entropy of a row's memberships, where components are separate groups
_MOST_CURVED = 10  # features, up to which each component may have its own covariance
_FEWEST_ROWS = 4  # in a component, which would otherwise be somebody's row
_DEGREES_OF_FREEDOM = 8.0  # so that a few outliers neither widen the draws nor get a component
_MOST_CORRELATED, _ROWS_A_FEATURE = 100, 5  # past these a covariance is a few factors
_MOST_FACTORS = 20
_TIED = 0.9  # with fewer distinct values than this share, a feature was recorded in steps


@dataclass(frozen=True, eq=False)
class Factors:
    """One normal group of standardised wide data. Any groups show in its factors' scores."""

    centre: FloatArray
    loadings: FloatArray
    """(features, factors)."""
    unique: FloatArray
    """The SD that the factors leave in each feature."""

    @classmethod
    def of(cls, scaled: FloatArray) -> "Factors":
        """`scaled` is overwritten."""
        (n, p), absent, filled = scaled.shape, np.isnan(scaled), scaled
        filled[absent] = 0
        for _ in range(2 if absent.any() else 1):
            progress.stop_if_cancelled()
            work = filled - filled.mean(axis=0)
            variances, axes = principal_axes(work, min(_MOST_FACTORS, max(n // 4, 1)))
            # Only what stands above the noise (Marchenko and Pastur 1967).
            kept = max(1, int(np.count_nonzero(variances > (1 + math.sqrt(p / n)) ** 2)))
            scores = work @ axes[:, :kept] / np.sqrt(variances[:kept] + 1e-300)
            # Each feature is regressed on the scores, in the rows that have it.
            design = np.column_stack([np.ones(n), scores])
            products = (design[:, :, None] * design[:, None]).reshape(n, -1)
            work[:], filled[absent] = ~absent, 0
            grams = (work.T @ products).reshape(p, kept + 1, -1) + np.eye(kept + 1)
            slopes = np.linalg.solve(grams, (filled.T @ design)[..., None])
            np.copyto(filled, np.matmul(design, slopes[..., 0].T, out=work), where=absent)
        centre, loadings = slopes[:, 0, 0], slopes[:, 1:, 0]
        work -= filled
        squares = np.einsum("ij,ij->j", work, work) / np.maximum(n - absent.sum(axis=0) - kept, 1)
        return cls(centre, loadings, np.sqrt(np.clip(squares, 0.01, 1)))

    def complete(self, scaled: FloatArray, normals: FloatArray) -> FloatArray:
        """Draw all of a row, and move the draw by what the observed cells say of the factors."""
        seen, count = ~np.isnan(scaled), self.loadings.shape[1]
        normals = np.broadcast_to(normals, (len(scaled), len(self.unique) + count))
        weighted, completed = self.loadings / self.unique[:, None], scaled.copy()
        whole = weighted.T @ weighted + np.eye(count)
        for row in np.flatnonzero(~seen.all(axis=1)):
            drawn = self.centre + self.unique * normals[row, :-count]
            drawn += self.loadings @ normals[row, -count:]
            lacking = weighted[~seen[row]]
            surprise = np.nan_to_num((scaled[row] - drawn) / self.unique) @ weighted
            drawn += self.loadings @ np.linalg.solve(whole - lacking.T @ lacking, surprise)
            np.copyto(completed[row], drawn, where=~seen[row])
        return completed


@dataclass(frozen=True, eq=False)
class Filler:
    """A mixture of the `modelled` features. The others, in wide data, follow `factors`."""

    scaling: Scaling
    modelled: IntArray
    mixture: Mixture | None
    factors: Factors | None

    @classmethod
    def of(
        cls, cells: FloatArray, features: Sequence[Column], rng: np.random.Generator
    ) -> "Filler":
        some = stacks.some(cells, sample_rows(len(cells), _FITTED_ROWS, rng))
        nominal = np.array([feature.kind == "nominal" for feature in features])
        scaling = Scaling.of(cells)
        scaling.centre[nominal], scaling.spread[nominal] = 0, 1
        scaled, numeric = scaling.apply(some), int(np.count_nonzero(~nominal))
        wide = numeric > min(max(len(some) // _ROWS_A_FEATURE, 12), _MOST_CORRELATED)
        modelled = np.flatnonzero(nominal | (not wide))
        mixture = None
        if len(modelled):
            # Ordered answers count as numbers, so that their correlations are kept.
            own = [features[j] for j in modelled.tolist()]
            columns = [x if x.kind == "nominal" else Column(x.name, "continuous") for x in own]
            steps = np.array([_step(feature) for feature in own]) / scaling.spread[modelled]
            rows = Rows.of(scaled[:, modelled], columns, grain=steps)
            shapes = ("tied", "full") if 1 < numeric <= _MOST_CURVED else ("tied",)
            shrink = shrinkage(len(some), numeric)
            forms = [Form(shape, _DEGREES_OF_FREEDOM, shrink, smoothing=1.0) for shape in shapes]
            mixture = _chosen([fit for form in forms for fit in _fits(rows, form, rng)]).mixture
        if wide and nominal.any():
            scaled = scaled[:, ~nominal]
        return cls(scaling, modelled, mixture, Factors.of(scaled) if wide else None)

    @property
    def width(self) -> int:
        """How many normal numbers a row's draw takes."""
        return len(self.scaling.centre) + (self.factors.loadings.shape[1] if self.factors else 0)

    def complete(self, cells: FloatArray, uniforms: FloatArray, normals: FloatArray) -> FloatArray:
        """`cells` with a draw for each missing one; the random numbers broadcast over the rows."""
        scaled, count = self.scaling.apply(cells), len(self.modelled)
        if self.mixture is not None:
            own = scaled[:, self.modelled]
            scaled[:, self.modelled] = self.mixture.complete(own, uniforms, normals[..., :count])
        if self.factors is not None:
            others = np.delete(np.arange(cells.shape[1]), self.modelled)
            scaled[:, others] = self.factors.complete(scaled[:, others], normals[..., count:])
        return np.where(np.isnan(cells), self.scaling.undo(scaled), cells)


def as_recorded(filled: FloatArray, cells: FloatArray) -> FloatArray:
    """Move the draws of a feature that was recorded in steps to the nearest value that it takes.

    Among tied values, a few in between would make each tie look like a narrow peak.
    """
    absent = np.isnan(cells)
    for j in np.flatnonzero(absent.any(axis=0)):
        seen = cells[~absent[:, j], j]
        if 0 < len(levels := np.unique(seen)) < _TIED * len(seen):
            middles = levels[1:] / 2 + levels[:-1] / 2
            filled[absent[:, j], j] = levels[middles.searchsorted(filled[absent[:, j], j])]
    return filled


def _step(feature: Column) -> float:
    ordered = feature.kind in ("ordinal", "binary") and len(feature.codes) > 1
    return float(np.median(np.diff(feature.codes))) if ordered else 0.0


def _fits(rows: Rows, form: Form, rng: np.random.Generator) -> list[Fit]:
    """From one component up to a few past the best BIC."""
    fits = [search(rows, form, 1, rng, starts=1)]
    for k in range(2, min(_MOST_COMPONENTS, len(rows) // _FEWEST_ROWS) + 1):
        if k > min(fits, key=lambda fit: fit.bic).k + _PATIENCE:
            break
        progress.stop_if_cancelled()
        fit = search(rows, form, k, rng, starts=_STARTS, tolerance=1e-3)
        if fit.memberships.sum(axis=0).min() >= _FEWEST_ROWS:
            fits.append(fit)
    return fits


def _chosen(fits: list[Fit]) -> Fit:
    from scipy.special import entr

    # Components of one shape follow a curve as a string of beads, with dips between them.
    smooth = [fit for fit in fits if fit.form.covariance == "full"]
    best = min(smooth or fits, key=lambda fit: fit.bic)
    doubts = {fit: float(entr(fit.memberships).sum()) for fit in fits}
    clear = min(fits, key=lambda fit: fit.bic + 2 * doubts[fit])
    apart = clear.k > 1 and doubts[clear] < _APART * len(clear.rows)
    far_better = fits[0].bic - best.bic > 2 * _FAR_BETTER * len(best.rows)
    return best if far_better and not apart else clear
