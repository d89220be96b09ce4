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
from itertools import pairwise
from operator import attrgetter
from statistics import median
from typing import NamedTuple

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.axes import principal_axes
from tocluster._core.scaling import Scaling
from tocluster._core.seeds import sample_rows
from tocluster._core.stacks import in_stacks, some, stacked
from tocluster.models.discriminant import shrinkage
from tocluster.models.mixture import Fits, Form, Mixture, Stack, completed, searches
from tocluster.models.mixture.fitting import STEPS
from tocluster.models.mixture.starts import START_ROWS
from tocluster.table.schema import Column

_CELLS_AT_ONCE = 1_000_000
_BIC = attrgetter("bic")
_MOST_COMPONENTS, _PATIENCE, _STARTS = 40, 2, 3
_TRIAL_STEPS, _TOLERANCE = 2, 1e-3  # a longer trial of the starts finds no better fits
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
        absent, count = np.isnan(scaled), self.loadings.shape[1]
        weighted = self.loadings / self.unique[:, None]
        lacking = (weighted[np.flatnonzero(row)] for row in absent)
        grams = weighted.T @ weighted + np.eye(count) - np.array([one.T @ one for one in lacking])
        work, own = scaled - self.centre, normals[:, :-count]
        work /= self.unique
        work -= own
        work[absent] = 0
        scores = np.linalg.solve(grams, (work @ weighted + normals[:, -count:])[..., None])
        rows, columns = np.divmod(np.flatnonzero(absent), scaled.shape[1])
        drawn = np.matmul(scores[..., 0], self.loadings.T, out=work)[rows, columns]
        work[:] = scaled
        work[rows, columns] = (
            drawn + self.centre[columns] + self.unique[columns] * own[rows, columns]
        )
        return work


@dataclass(frozen=True, eq=False)
class Filler:
    """A mixture of the `modelled` features. The others, in wide data, follow `factors`."""

    scaling: Scaling
    modelled: IntArray
    mixture: Mixture | None
    factors: Factors | None

    @property
    def width(self) -> int:
        """How many normal numbers a row's draw takes."""
        return len(self.scaling.centre) + (self.factors.loadings.shape[1] if self.factors else 0)

    def complete(self, cells: FloatArray, uniforms: FloatArray, normals: FloatArray) -> FloatArray:
        """`cells` with a draw for each missing one, given random numbers for each row."""
        return np.asarray(with_draws([self], cells[None], uniforms[None], normals[None])[0])


def fillers(
    cells: FloatArray, features: Sequence[Sequence[Column]], rngs: Sequence[np.random.Generator]
) -> list[Filler]:
    """For each set of a stack, given its features; the same ones are nominal in all."""
    nominal = np.array([feature.kind == "nominal" for feature in features[0]])
    scaling, numeric = Scaling.of(cells), int(np.count_nonzero(~nominal))
    scaling.centre[..., nominal], scaling.spread[..., nominal] = 0, 1
    if (n := cells.shape[1]) > START_ROWS:
        rows = np.array([sample_rows(n, START_ROWS, rng) for rng in rngs])
        cells, n = cells[np.arange(len(cells))[:, None], rows], START_ROWS
    scaled = scaling.apply(cells)
    wide = numeric > min(max(n // _ROWS_A_FEATURE, 12), _MOST_CORRELATED)
    modelled = np.flatnonzero(nominal | (not wide))
    mixtures: Sequence[Mixture | None] = [None] * len(cells)
    if places := modelled.tolist():
        # Ordered answers count as numbers, so that their correlations are kept.
        columns = [features[0][j] if nominal[j] else Column("", "continuous") for j in places]
        steps = np.array([[_step(own[j]) for j in places] for own in features])
        grain = steps / scaling.spread[:, 0, modelled]
        stack = Stack.of(scaled.take(modelled, axis=2), columns, grain=grain)
        mixtures = _mixtures(stack, numeric, rngs)
    if wide and nominal.any():
        scaled = scaled[..., ~nominal]
    return [
        Filler(scaling[s], modelled, mixture, Factors.of(scaled[s]) if wide else None)
        for s, mixture in enumerate(mixtures)
    ]


def with_draws(
    each: Sequence[Filler], cells: FloatArray, uniforms: FloatArray, normals: FloatArray
) -> FloatArray:
    """A stack with a draw for each missing cell, from the `fillers` of that stack.

    `uniforms` are (sets, rows), and `normals` (sets, rows, at least each filler's `width`).
    """
    parts = zip(*((one.scaling.centre, one.scaling.spread) for one in each), strict=True)
    scaling, modelled = Scaling(*(stacked(part)[:, None] for part in parts)), each[0].modelled
    scaled, count = scaling.apply(cells), len(modelled)
    mixtures = [one.mixture for one in each if one.mixture is not None]

    def drawn(sets: list[int]) -> list[FloatArray]:
        own, chance = some(scaled, sets).take(modelled, axis=2), (uniforms, normals[..., :count])
        return list(completed([mixtures[s] for s in sets], own, *(some(x, sets) for x in chance)))

    if mixtures:
        alike = [(one.covariance, one.k) for one in mixtures]
        scaled[..., modelled] = stacked(in_stacks(drawn, range(len(each)), alike.__getitem__))
    for own, filler, noise in zip(scaled, each, normals, strict=True):
        if filler.factors is not None:
            others = np.delete(np.arange(cells.shape[2]), modelled)
            own[:, others] = filler.factors.complete(own[:, others], noise[:, count : filler.width])
    return np.where(np.isnan(cells), scaling.undo(scaled), cells)


def as_recorded(filled: FloatArray, cells: FloatArray) -> None:
    """Move the draws of a feature that was recorded in steps to the nearest value that it takes.

    Among tied values, a few in between would make each tie look like a narrow peak.
    """
    step = max(1, _CELLS_AT_ONCE * cells.shape[2] // cells.size)
    for part in (slice(first, first + step) for first in range(0, cells.shape[2], step)):
        columns = cells[..., part].mT
        absent = np.isnan(columns)
        gapped = absent.any(axis=2)
        ordered, absent = np.sort(columns[gapped]), absent[gapped]
        new = ~np.isnan(ordered)
        seen = new.sum(axis=1)
        new[:, 1:] &= ordered[:, 1:] > ordered[:, :-1]
        stepped = new.sum(axis=1) < _TIED * seen
        if not stepped.any():
            continue
        new &= stepped[:, None]
        (owners, _), levels = new.nonzero(), ordered[new]
        # Complex numbers sort by their real part first, so one search serves all columns.
        bounds = owners.astype(np.complex128)
        bounds.imag = np.append(levels[1:] / 2 + levels[:-1] / 2, np.inf)
        bounds.imag[:-1][owners[1:] > owners[:-1]] = np.inf
        column, row = (absent & stepped[:, None]).nonzero()
        sets, features = np.nonzero(gapped)
        places = sets[column], row, features[column] + part.start
        filled[places] = levels[bounds.searchsorted(column + 1j * filled[places])]


def _step(feature: Column) -> float:
    ordered = feature.kind in ("ordinal", "binary") and len(feature.codes) > 1
    return median(high - low for low, high in pairwise(feature.codes)) if ordered else 0.0


class _Candidate(NamedTuple):
    bic: float
    doubt: float
    """The entropy of all rows' memberships."""
    k: int
    fits: Fits
    place: int


def _mixtures(stack: Stack, numeric: int, rngs: Sequence[np.random.Generator]) -> list[Mixture]:
    shapes = ("tied", "full") if 1 < numeric <= _MOST_CURVED else ("tied",)
    shrink = shrinkage(stack.rows, numeric)
    forms = [Form(shape, _DEGREES_OF_FREEDOM, shrink, smoothing=1.0) for shape in shapes]
    singles = _candidates(searches(stack, np.arange(len(stack)), forms[0], 1, rngs))
    series = [_series(stack, form, list(singles.values()), rngs) for form in forms]
    chosen = (_chosen(own[0], own[-1], stack.rows) for own in zip(*series, strict=True))
    return [one.fits[one.place].mixture for one in chosen]


def _series(
    stack: Stack, form: Form, singles: list[_Candidate], rngs: Sequence[np.random.Generator]
) -> list[list[_Candidate]]:
    """For each set, from one component up to a few past the best BIC."""
    found = [[single] for single in singles]
    for k in range(2, min(_MOST_COMPONENTS, stack.rows // _FEWEST_ROWS) + 1):
        sets = [s for s, own in enumerate(found) if k <= min(own, key=_BIC).k + _PATIENCE]
        if not sets:
            break
        own = [rngs[s] for s in sets]
        fits = searches(stack, np.array(sets), form, k, own, _STARTS, _TRIAL_STEPS, _TOLERANCE)
        fits.carry_on(np.flatnonzero(~fits.converged), STEPS, _TOLERANCE)
        for s, candidate in _candidates(fits).items():
            found[s].append(candidate)
    return found


def _candidates(fits: Fits) -> dict[int, _Candidate]:
    """By their sets, the fits in which no component is too small."""
    from scipy.special import entr

    k, stack = fits.models.shape[1], fits.stack
    memberships = fits.report[..., :k]
    bics = stack.features.parameters(fits.form, k) * math.log(stack.rows) - 2 * fits.likelihoods
    doubts, smallest = entr(memberships).sum(axis=(1, 2)), memberships.sum(axis=1).min(axis=1)
    each = zip(fits.owners.tolist(), bics.tolist(), doubts.tolist(), smallest.tolist(), strict=True)
    return {
        s: _Candidate(bic, doubt, k, fits, place)
        for place, (s, bic, doubt, rows) in enumerate(each)
        if k == 1 or rows >= _FEWEST_ROWS
    }


def _chosen(tied: list[_Candidate], smooth: list[_Candidate], n: int) -> _Candidate:
    # Components of one shape follow a curve as a string of beads, with dips between them.
    best = min(smooth, key=_BIC)
    clear = min(tied + smooth, key=lambda one: one.bic + 2 * one.doubt)
    apart = clear.k > 1 and clear.doubt < _APART * n
    far_better = tied[0].bic - best.bic > 2 * _FAR_BETTER * n
    return best if far_better and not apart else clear
