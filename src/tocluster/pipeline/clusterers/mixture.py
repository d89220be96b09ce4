"""Gaussian mixtures; with diagonal covariance, latent profiles."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.seeds import sample_rows
from tocluster._kernels import mixture as em
from tocluster.models.geometry import feature_major
from tocluster.pipeline.clusterers import soft
from tocluster.pipeline.clusterers.kmeans import kmeans
from tocluster.pipeline.steps import Partitions, Request

SHAPES = {"full": em.FULL, "tied": em.TIED, "diagonal": em.DIAGONAL, "spherical": em.SPHERICAL}
MOST_LEVELS = 12
"""A feature with no more distinct values than this is taken to be rounded."""
_ROUGH, _FINE = 1e-3, 1e-5  # changes in the mean log-likelihood at which EM stops
_MOST_STEPS = 200

_DROPPED = "The Gaussian mixture left out features that are constant or follow from the others."
_ROUNDED = (
    f"The Gaussian mixture took features with at most {MOST_LEVELS} distinct values to be rounded, "
    "so that one value alone does not make a cluster."
)
_UNFITTED = (
    "A Gaussian mixture with {} covariance could not be fitted for {} k: there are too few "
    "distinct rows for the features. Such a k has no BIC, and its clusters are those of k-means."
)


def gmm(stack: FloatArray, request: Request) -> Partitions:
    """The mixture of greatest likelihood over `request.starts` starts, for each k, with its BIC."""
    shape = SHAPES[request.covariance]
    used = _informative(stack, correlated=shape <= em.TIED)
    if (used == used[0]).all():
        return _fit(stack, used[0], request)
    parts = [_fit(values[None], own, request) for values, own in zip(stack, used, strict=True)]
    arrays = {
        name: np.concatenate([getattr(part, name) for part in parts])
        for name in ("labels", "membership", "bic", "bic_one_group")
    }
    notes = tuple(dict.fromkeys(note for part in parts for note in part.notes))
    return Partitions(**arrays, notes=notes)


@dataclass(frozen=True)
class Model:
    """A kind of mixture, on a stack as the kernel wants it."""

    shape: int
    features: FloatArray
    """(sets, features, rows), centred and within ±1."""
    rounding: FloatArray
    """(sets, features): the variance that rounding hides."""
    log_unit: FloatArray
    """(sets,): what rescaling added to each row's log density."""

    @classmethod
    def of(cls, stack: FloatArray, shape: int) -> "Model":
        features = np.array(stack.transpose(0, 2, 1), order="C")
        features -= features.mean(axis=2, keepdims=True)
        units = np.abs(features).max(axis=2)
        if shape == em.SPHERICAL:
            units[:] = units.max(axis=1, keepdims=True, initial=0)
        features /= units[:, :, None]
        return cls(shape, features, _rounding(features), np.log(units).sum(axis=1))

    def converge(self, fits: soft.Fits, tolerance: float | FloatArray = _ROUGH) -> soft.Fits:
        sets, p, rows = self.features.shape
        # With fewer values for each parameter, chance gains more than BIC's penalty takes. A tied
        # mixture needs most, since it pays least for each further component.
        needed = (4 if self.shape == em.TIED else 2) * self.parameters(fits)
        if p == 0 or rows * p < needed:
            return fits
        work = p * p if self.shape <= em.TIED else 4 * p
        return fits.improve(partial(self._step, np.full(sets, tolerance)), _MOST_STEPS, work + 20)

    def _step(self, tolerance: FloatArray, fits: soft.Fits, steps: int) -> None:
        state = fits.membership, fits.loss, fits.done
        em.improve_mixtures(self.features, self.rounding, self.shape, *state, tolerance, steps)

    def parameters(self, fits: soft.Fits) -> int:
        p, k = int(self.features.shape[1]), int(fits.membership.shape[1])
        spread = (k * p * (p + 1) // 2, p * (p + 1) // 2, k * p, k)[self.shape]
        return k - 1 + k * p + spread

    def bic(self, fits: soft.Fits) -> FloatArray:
        """Schwarz (1978); lower is better."""
        rows = self.features.shape[2]
        penalty = self.parameters(fits) * math.log(rows)
        return np.asarray(2 * rows * (fits.loss + self.log_unit) + penalty)


def _fit(stack: FloatArray, used: BoolArray, request: Request) -> Partitions:
    sets, rows, _ = stack.shape
    model = Model.of(stack[:, :, used], SHAPES[request.covariance])
    sample = sample_rows(rows, soft.START_ROWS, request.rng)
    sampled = replace(model, features=model.features.take(sample, axis=2))
    starts = _starts(stack[:, sample], sampled, request)
    fitted = []
    with progress.task("Fitting Gaussian mixtures", len(request.ks)) as advance:
        for candidate, k in enumerate(request.ks):
            attempts = _distinct(starts[:, :, candidate], k)
            best = soft.best_of(sampled.converge(fits) for fits in attempts)
            fitted.append(
                model.converge(best.widened(sample, rows)) if len(sample) < rows else best
            )
            advance(1)
        bic = _finish(model, fitted)

    solutions = [fits.membership for fits in fitted]
    unfitted = np.isinf(bic)
    if unfitted.any():
        lacking = np.flatnonzero(unfitted.any(axis=1))
        for one, labels in zip(lacking, kmeans(stack[lacking], request).labels, strict=True):
            for candidate in np.flatnonzero(unfitted[one]).tolist():
                hard = soft.Fits.at_labels(labels[None, candidate], request.ks[candidate])
                solutions[candidate][one] = hard.membership[0]
    notes = {
        _DROPPED: not used.all(),
        _ROUNDED: model.rounding.any(),
        _UNFITTED.format(request.covariance, "any" if unfitted.all() else "every"): unfitted.any(),
    }
    one_group = model.converge(soft.Fits.at(np.ones((sets, 1, rows))))
    return Partitions(
        labels=soft.hardened(solutions),
        membership=soft.padded(solutions),
        bic=bic,
        bic_one_group=model.bic(one_group),
        notes=tuple(note for note, applies in notes.items() if applies),
    )


def _finish(model: Model, fitted: list[soft.Fits]) -> FloatArray:
    """Converge further, the more so the nearer a k is to the best; the BIC, (sets, candidates)."""
    rough = np.nan_to_num([model.bic(fits) for fits in fitted], posinf=1e300)
    # Above this change, another hundred steps could still make it the best.
    telling = (rough - rough.min(axis=0)) / (2 * model.features.shape[2] * 100)
    for fits, tolerance in zip(fitted, telling, strict=True):
        fits.done[:] = np.isinf(fits.loss) | (tolerance >= _ROUGH)
        model.converge(fits, np.maximum(tolerance, _FINE))
    return np.column_stack([model.bic(fits) for fits in fitted])


def _informative(stack: FloatArray, *, correlated: bool) -> BoolArray:
    """(sets, features): those that vary and, where that would be singular, repeat no others."""
    centred = stack - stack[:, :1]
    extent = np.abs(centred).max(axis=1, keepdims=True)
    if not correlated or stack.shape[2] >= stack.shape[1]:
        return np.asarray(extent[:, 0] > 0)
    centred /= np.where(extent > 0, extent, 1)
    centred -= centred.mean(axis=1, keepdims=True)
    triangle = np.square(np.linalg.qr(centred, mode="r"))
    return np.asarray(np.diagonal(triangle, axis1=1, axis2=2) > 1e-10 * triangle.sum(axis=1))


def _rounding(features: FloatArray) -> FloatArray:
    """The variance of a uniform spread over one step, for features with few, repeated values."""
    gaps = np.diff(np.sort(features, axis=2), axis=2)
    few = (gaps > 0).sum(axis=2) < min(MOST_LEVELS, features.shape[2] // 2)
    rounding = np.zeros(few.shape)
    rounding[few] = [np.median(own[own > 0]) ** 2 / 12 for own in gaps[few]]
    return rounding


def _starts(stack: FloatArray, model: Model, request: Request) -> IntArray:
    """Single runs of k-means, (starts, sets, candidates, rows).

    k-means cuts across a strong correlation whether or not groups lie along it. So where the
    mixture allows for correlations, every other run sees some principal components at one scale.
    """
    views = [feature_major(stack).transpose(0, 2, 1)]
    _, p, rows = model.features.shape
    if model.shape <= em.TIED and 1 < p < rows and request.starts > 1:
        sphered = np.linalg.svd(model.features.transpose(0, 2, 1), full_matrices=False)[0]
        views = [view for kept in (2, 4, p, 3, 6) for view in (views[0], sphered[:, :, :kept])]
    found = []
    for view in islice(cycle(views), request.starts):
        progress.stop_if_cancelled()
        found.append(kmeans(view, replace(request, starts=1)).labels)
    return np.array(found)


def _distinct(starts: IntArray, k: int) -> Iterator[soft.Fits]:
    """Each start, marked as done for the sets in which an earlier one was the same partition."""
    marks = np.arange(starts.shape[2]) ** 2 % 1009 + 1.0
    seen: list[FloatArray] = []
    for labels in starts:
        fits = soft.Fits.at_labels(labels, k)
        fingerprint = ((fits.membership @ marks) ** 2).sum(axis=1)
        for earlier in seen:
            fits.done[earlier == fingerprint] = True
        seen.append(fingerprint)
        yield fits
