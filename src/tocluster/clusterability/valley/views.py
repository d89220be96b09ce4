"""The one-dimensional views along which a valley is sought."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.axes import principal_axes
from tocluster._kernels.kmeans import kmeans_of_stack
from tocluster._kernels.views import discriminate, neighbouring_cells
from tocluster.clusterability.valley import constants
from tocluster.clusterability.valley.space import Space
from tocluster.models.discriminant import Discriminant

Kind: TypeAlias = Literal["feature", "item", "combination", "neighbours", "gap", "distant"]
STRAIGHT = ("feature", "item", "combination")

_MOST_ROWS_CLUSTERED = 4000
# The same starts in every call, so that data without ties need no seed.
_STARTS = np.random.default_rng(0).random((1, 3, max(constants.CELLS), 4))


@dataclass(frozen=True)
class Cells:
    """Cells of nearest centres, on the two sides of a boundary."""

    lines: Discriminant
    sides: BoolArray

    def side_of(self, values: FloatArray) -> BoolArray:
        sides: BoolArray = self.sides[self.lines.distances(values).argmin(axis=0)]
        return sides


@dataclass(frozen=True)
class Gap:
    """Rows on the two sides of a gap, in the space that `axes` lead to from the features."""

    axes: FloatArray
    points: FloatArray
    sides: BoolArray

    def scores(self, scaled: FloatArray, nearest: int) -> FloatArray:
        """From -1 to 1: how much nearer each row is to the `nearest` rows of side 1."""
        from scipy.spatial import KDTree

        low, high = (
            KDTree(side).query(scaled @ self.axes, [min(nearest, len(side))])[0][:, 0]
            for side in (self.points[~self.sides], self.points[self.sides])
        )
        scores: FloatArray = (low - high) / (low + high + 1e-300)
        return scores


@dataclass(slots=True)
class View:
    kind: Kind
    scores: FloatArray
    """Of each row; infinite for a row that is out of the view."""
    weight: float = 1.0
    """Its share of the significance level, relative to the other views'."""
    feature: int | None = None
    axis: FloatArray | None = None
    """In the search space."""
    boundary: Cells | Gap | None = None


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
    discriminate(white, min(max(n // (6 * d), 2), 6), constants.LEAST_SLOPE, shares, found, scores)

    # With few rows a search finds flat directions by chance, which the first component is not.
    weights = np.full(len(starts), min(1.0, n / (constants.ROWS_FOR_A_SEARCH * d)))
    weights[len(principal) : len(principal) + len(features)] *= (
        space.unique[features] * constants.FEATURE_START
    )
    weights[0] = 1
    first = View("combination", principal[0] / principal[0].std(), axis=axes[:, 0])
    return [first] + [
        View("combination", scores[i], weight, axis=whitener @ found[i])
        for i, weight in enumerate(weights.tolist())
    ]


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
    ks = np.array([k for k in constants.CELLS if k * constants.ROWS_A_CELL <= n], dtype=np.int64)
    if not len(ks):
        return []
    sample = values[:: -(-n // _MOST_ROWS_CLUSTERED)]
    partitions = np.empty((1, len(ks), len(sample)), np.int64)
    starts = np.ascontiguousarray(_STARTS[:, :, : ks[-1]])
    kmeans_of_stack(np.ascontiguousarray(sample.T)[None], ks, starts, partitions)
    views, ridge = [], constants.CELLS_RIDGE * space.ridge
    for k, cell in zip(ks.tolist(), partitions[0], strict=True):
        progress.stop_if_cancelled()
        cell = Discriminant(sample, cell, k, ridge, searching=True).distances(values).argmin(axis=0)
        lines = Discriminant(values, cell, k, ridge, searching=True)
        pairs, sides, scores = boundaries(lines, values, cell)
        sizes = (sides @ np.bincount(cell, minlength=k)).tolist()
        axes = lines.normals[pairs[:, 1]] - lines.normals[pairs[:, 0]]
        weight = constants.CELLS[k] / (k - 1) * min(1.0, n / (constants.ROWS_FOR_CELLS * d))
        views += [
            View("neighbours", scores[i], weight, None, axes[i], Cells(lines, sides[i]))
            for i in range(k - 1)
            if least <= sizes[i] <= n - least
        ]
    return views


def boundaries(
    lines: Discriminant, values: FloatArray, cell: IntArray
) -> tuple[IntArray, BoolArray, FloatArray]:
    """For each link of the tree that joins the cells: its two, each cell's side, and the scores."""
    k = len(lines.means)
    pairs, sides = np.empty((k - 1, 2), np.int64), np.zeros((k - 1, k), np.bool_)
    scores, weight = np.empty((k - 1, len(values))), 1 - lines.shrinkage
    neighbouring_cells(
        lines.distances(values), lines.apart, cell, weight, constants.REACH, pairs, sides, scores
    )
    return pairs, sides, scores
