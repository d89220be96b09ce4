"""Gaussian mixtures of the prepared features."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import BoolArray, FloatArray, IntArray, indicator
from tocluster._core.stacks import some
from tocluster.models.assigner import Assigner
from tocluster.models.kmeans import Centres, kmeans_labels
from tocluster.models.mixture import Fits, Form, Stack, searches
from tocluster.models.mixture.fitting import STEPS
from tocluster.pipeline.clusterers import soft
from tocluster.pipeline.steps import Partitions, Request
from tocluster.table.schema import MOST_LEVELS, Column, is_item

SHAPES = ("full", "tied", "diagonal", "spherical")
_ROUGH, _FINE = 1e-4, 1e-6  # gains in the mean log-likelihood at which EM stops
_NEAR = 20.0  # a k whose BIC is this near to the best could still become the best
_CELLS_AT_ONCE = 500_000  # of the starts' memberships
_COLUMNS = Column("", "continuous", "unused"), Column("", "continuous", "feature")

_DROPPED = "The Gaussian mixture left out features that are constant or follow from the others."
_ROUNDED = (
    f"The Gaussian mixture took features with at most {MOST_LEVELS} distinct values to be rounded, "
    "so that one value alone does not make a cluster."
)
_UNFITTED = (
    "A Gaussian mixture with {} covariance could not be fitted for {} k: there are too few "
    "distinct rows for the features. Such a k has no BIC, and its clusters are those of k-means."
)


def gmm(
    stack: FloatArray, request: Request, *, starts: int = 10, covariance: str = "full"
) -> Partitions:
    """The mixture of greatest likelihood over so many starts, for each k, with its BIC."""
    sets, form, ks = len(stack), Form(covariance), [1, *request.ks.tolist()]
    used, grain = _informative(stack, form.structure.correlated), _grain(stack)
    hard = kmeans_labels(_centred(stack), request.ks, starts, request.rng)

    bic = np.full((sets, len(ks)), np.inf)
    fitted: dict[tuple[int, int], tuple[Fits, int]] = {}
    solutions = [indicator(hard[:, candidate], k) for candidate, k in enumerate(ks[1:])]
    with progress.task("Fitting Gaussian mixtures", sets) as advance:
        for alike in _alike(used, _CELLS_AT_ONCE // (starts * ks[-1] * stack.shape[1]) + 1):
            columns = [_COLUMNS[use] for use in used[alike[0]].tolist()]
            own = Stack.of(some(stack, alike), columns, grain=grain[alike])
            for at, fits in _fits(own, form, ks, some(hard, alike), starts, request.rng).items():
                sound = np.flatnonzero(~fits.degenerate)
                bic[alike[sound], at] = fits.bic[sound]
                if at and len(sound):
                    solutions[at - 1][alike[sound]] = fits.take(sound).report[..., : ks[at]].mT
                    fitted |= {(alike[place], at - 1): (fits, place) for place in sound.tolist()}
            advance(len(alike))

    def model(one: int, candidate: int) -> Assigner:
        if (one, candidate) in fitted:
            fits, place = fitted[one, candidate]
            return fits[place].mixture
        filled = np.where(np.isnan(stack[one]), np.nanmean(stack[one], axis=0), stack[one])
        return Centres.of(filled, solutions[candidate][one])

    unfitted = np.isinf(bic[:, 1:])
    notes = {
        _DROPPED: not used.all(),
        _ROUNDED: grain.any(),
        _UNFITTED.format(covariance, "any" if unfitted.all() else "every"): unfitted.any(),
    }
    return Partitions(
        labels=soft.hardened(solutions),
        membership=soft.padded(solutions),
        bic=bic[:, 1:],
        bic_one_group=bic[:, 0],
        model=model,
        notes=tuple(note for note, applies in notes.items() if applies),
    )


def _alike(used: BoolArray, most: int) -> Iterator[IntArray]:
    """Sets that use the same features, at most so many at a time."""
    kinds = np.unique(used, axis=0, return_inverse=True)[1].ravel()
    for kind in range(kinds.max() + 1):
        sets = np.flatnonzero(kinds == kind)
        yield from np.split(sets, range(most, len(sets), most))


def _fits(
    stack: Stack, form: Form, ks: list[int], hard: IntArray, starts: int, rng: np.random.Generator
) -> dict[int, Fits]:
    """By the place of each k that can be fitted. One start is k-means' `hard` labels."""
    # With fewer values for each parameter, chance gains more than BIC's penalty takes. A tied
    # mixture needs most, since it pays least for each further component.
    most = stack.standardised[0].size / (4 if form.structure == (True, True) else 2)
    search, rngs = partial(searches, stack, np.arange(len(stack)), form), [rng] * len(stack)
    fitted = {
        at: search(k, rngs, starts - 1, tolerance=_ROUGH, partitions=hard[:, at - 1, None])
        for at, k in enumerate(ks)
        if most and stack.features.parameters(form, k) <= most
    }
    sound = [np.where(fits.degenerate, np.inf, fits.bic) for fits in fitted.values()]
    least = np.nan_to_num(np.min(sound, axis=0, initial=np.inf), posinf=0.0)
    for at, fits in fitted.items():
        if at:
            fits.carry_on(np.flatnonzero(fits.bic < least + _NEAR), STEPS, _FINE)
    return fitted


def _centred(stack: FloatArray) -> FloatArray:
    """With missing cells at the centre."""
    seen = ~np.isnan(stack)
    shifted = np.where(seen, stack - np.fmin.reduce(stack, axis=1, keepdims=True), 0)
    means = shifted.sum(axis=1, keepdims=True) / np.maximum(seen.sum(axis=1, keepdims=True), 1)
    return np.where(seen, shifted - means, 0)


def _informative(stack: FloatArray, correlated: bool) -> BoolArray:
    """(sets, features): those that vary and, where that would be singular, repeat no others."""
    centred = _centred(stack)
    extent = np.abs(centred).max(axis=1, keepdims=True)
    used = extent[:, 0] > 0
    if not correlated:
        return np.asarray(used)
    whole = ~np.isnan(stack).any(axis=2, keepdims=True)
    if not whole.all():
        centred = _centred(np.where(whole, stack, np.nan))
    judged = whole.sum(axis=(1, 2)) > stack.shape[2]
    if judged.any():
        scaled = (centred / np.where(extent > 0, extent, 1))[judged]
        triangle = np.square(np.linalg.qr(scaled, mode="r"))
        used[judged] &= np.diagonal(triangle, axis1=1, axis2=2) >= 1e-10 * triangle.sum(axis=1)
    return np.asarray(used)


def _grain(stack: FloatArray) -> FloatArray:
    """The usual step, for features with few, repeated values."""
    gaps = np.diff(np.sort(stack.transpose(0, 2, 1), axis=2), axis=2)
    steps = (gaps > 0).sum(axis=2)
    few = (steps > 0) & is_item(steps + 1, (~np.isnan(stack)).sum(axis=1))
    grain = np.zeros(few.shape)
    grain[few] = [np.median(own[own > 0]) for own in gaps[few]]
    return grain
