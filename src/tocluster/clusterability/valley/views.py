"""The one-dimensional views along which a valley is sought."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import BoolArray, FloatArray, IntArray, indicator
from tocluster._core.axes import principal_axes
from tocluster._kernels.kmeans import kmeans_of_stack
from tocluster._kernels.views import discriminate, neighbouring_cells
from tocluster.clusterability.valley.space import Space

Kind: TypeAlias = Literal["feature", "item", "combination", "neighbours", "radius", "distant"]
STRAIGHT = ("feature", "item", "combination")

_CELLS = (3, 5, 8, 13, 20)
_ROWS_A_CELL = 12
_MOST_ROWS_CLUSTERED = 4000
# The same starts in every call, so that data without ties need no seed.
_STARTS = np.random.default_rng(0).random((1, 3, max(_CELLS), 4))


@dataclass(frozen=True)
class Cells:
    """Cells of nearest centres, on the two sides of a boundary."""

    whitener: FloatArray
    centres: FloatArray
    sides: BoolArray

    def side_of(self, values: FloatArray) -> BoolArray:
        nearest = _distances(values @ self.whitener, self.centres).argmin(axis=0)
        sides: BoolArray = self.sides[nearest]
        return sides


@dataclass(slots=True)
class View:
    kind: Kind
    scores: FloatArray
    """Of each row; infinite for a row that is out of the view."""
    weight: float = 1.0
    """Its share of the significance level, relative to the other views'."""
    feature: int | None = None
    axis: FloatArray | None = None
    """In the search space; for a radius, the matrix that whitens it."""
    cells: Cells | None = None


def combinations(space: Space, scaled: FloatArray, features: IntArray, least: int) -> list[View]:
    """The first component, and discriminants that start from it and from other likely splits.

    `features` are the columns of `scaled` that come nearest to having two modes.
    """
    values = space.values
    n, d = values.shape
    axes = principal_axes(values, 3)[1]
    principal = (values @ axes).T
    whitener = space.whitener(values.T @ values)
    white = np.ascontiguousarray((values @ whitener).T)
    squared: FloatArray = np.einsum("ji,ji->i", white, white)
    flattest = np.linalg.eigh((white * squared) @ white.T)[1][:, 0] @ white
    most_skewed = (white @ squared) @ white

    starts = np.vstack([principal, scaled.T[features], flattest, most_skewed, principal[0]])
    shares = _split(starts, least, lopsided=2)
    found, scores = np.empty((len(starts), d)), np.empty(starts.shape)
    discriminate(white, min(max(n // (6 * d), 2), 6), shares, found, scores)

    # With few rows a search finds flat directions by chance, which the first component is not.
    weights = np.full(len(starts), min(1.0, n / (30 * d)))
    weights[len(principal) : len(principal) + len(features)] *= space.unique[features] / 3
    weights[0] = 1
    first = View("combination", principal[0] / principal[0].std(), axis=axes[:, 0])
    views = [first] + [
        View("combination", scores[i], weight, axis=whitener @ found[i])
        for i, weight in enumerate(weights.tolist())
    ]
    if d <= 3:  # the volume within each row's radius, whose density falls in one round group
        volume: FloatArray = np.power(squared, d / 2)
        views.append(View("radius", volume, 0.2, axis=whitener))
    return views


def _split(scores: FloatArray, least: int, *, lopsided: int) -> FloatArray:
    """1 above each view's two-means cut; the last few get the likeliest cut, however uneven."""
    n = scores.shape[1]
    ordered, below = np.sort(scores, axis=1), np.arange(least, n - least + 1)
    total = np.einsum("vi,vi->v", ordered, ordered)[:, None] + 1e-300
    between = ordered.cumsum(axis=1)[:, below - 1] ** 2 * (n / (below * (n - below)))
    fit = -np.log(np.maximum(1 - between / total, 1e-12)) / 2
    share = below / n
    fit[-lopsided:] += share * np.log(share) + (1 - share) * np.log(1 - share)
    cuts = ordered[np.arange(len(scores)), below[fit.argmax(axis=1)] - 1]
    return np.where(scores > cuts[:, None], 1.0, 0.0)


def neighbours(space: Space, least: int) -> list[View]:
    """Cut the rows into cells, coarse and fine, and look across the boundaries that link them.

    Only the busiest boundary between two parts of the data is viewed. A valley there parts them;
    one between the arms of a horseshoe would not.
    """
    values = space.values
    n, d = values.shape
    ks = np.array([k for k in _CELLS if k * _ROWS_A_CELL <= n], dtype=np.int64)
    if not len(ks):
        return []
    sample = values[:: -(-n // _MOST_ROWS_CLUSTERED)]
    partitions = np.empty((1, len(ks), len(sample)), np.int64)
    starts = np.ascontiguousarray(_STARTS[:, :, : ks[-1]])
    kmeans_of_stack(np.ascontiguousarray(sample.T)[None], ks, starts, partitions)
    views = []
    for k, cell in zip(ks.tolist(), partitions[0], strict=True):
        progress.stop_if_cancelled()
        whitener, centres = _fit(space, sample, cell, k)
        cell = _distances(values @ whitener, centres).argmin(axis=0)
        whitener, centres = _fit(space, values, cell, k)
        pairs, sides = np.empty((k - 1, 2), np.int64), np.zeros((k - 1, k), np.bool_)
        scores, distances = np.empty((k - 1, n)), _distances(values @ whitener, centres)
        neighbouring_cells(distances, _distances(centres, centres), cell, pairs, sides, scores)
        sizes = (sides @ np.bincount(cell, minlength=k)).tolist()
        axes = (centres[pairs[:, 1]] - centres[pairs[:, 0]]) @ whitener.T
        weight = 0.5 / (k - 1) * min(1.0, n / (10 * d))
        views += [
            View("neighbours", scores[i], weight, None, axes[i], Cells(whitener, centres, sides[i]))
            for i in range(k - 1)
            if least <= sizes[i] <= n - least
        ]
    return views


def _fit(space: Space, values: FloatArray, cell: IntArray, k: int) -> tuple[FloatArray, FloatArray]:
    """The whitener of the scatter within cells, and the whitened centres."""
    members = indicator(cell, k)
    centres = members @ values / np.maximum(members.sum(axis=1), 1)[:, None]
    residuals = values - centres[cell]
    whitener = space.whitener(residuals.T @ residuals)
    return whitener, centres @ whitener


def _distances(values: FloatArray, centres: FloatArray) -> FloatArray:
    """Squared, centres by rows."""
    squared: FloatArray = (-2 * centres) @ values.T
    squared += np.einsum("kj,kj->k", centres, centres)[:, None]
    squared += np.einsum("ij,ij->i", values, values)
    return np.maximum(squared, 0, out=squared)
