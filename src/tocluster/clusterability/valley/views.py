"""The one-dimensional views along which a valley is sought."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.axes import principal_axes
from tocluster._kernels.views import cut_in_two, discriminate
from tocluster.clusterability.valley import constants
from tocluster.clusterability.valley.cells import Cells
from tocluster.clusterability.valley.space import Space
from tocluster.models.kmeans import kmeans_cells

Kind: TypeAlias = Literal["feature", "item", "combination", "neighbours", "gap", "distant"]
STRAIGHT = ("feature", "item", "combination")

_MOST_ROWS_CLUSTERED = 4000


@dataclass(frozen=True)
class Sides:
    """Cells of nearest centres, on the two sides of a boundary."""

    cells: Cells
    sides: BoolArray

    def side_of(self, values: FloatArray) -> BoolArray:
        sides: BoolArray = self.sides[self.cells.nearest(values.T)]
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
    boundary: Sides | Gap | None = None


def combinations(space: Space, scaled: FloatArray, features: IntArray, least: int) -> list[View]:
    """The first component, and discriminants that start from it and from other likely splits.

    `features` are the columns of `scaled` that come nearest to having two modes.
    """
    d, n = space.columns.shape
    variances, axes = principal_axes(space.columns.T, 3)
    principal = axes.T @ space.columns
    whole = Cells(space.columns, np.zeros(n, np.int64), 1, space.ridge)
    white = whole.white
    squared = np.add.reduce(white * white)
    flattest = np.linalg.eigh((white * squared) @ white.T)[1][:, 0] @ white
    most_skewed = (white @ squared) @ white

    others = [flattest, most_skewed, principal[0]]  # the last two are cut however unevenly
    starts = np.array([*principal, *scaled.T[features], *others])
    shares, scores = np.empty(starts.shape), np.sort(starts)
    cut_in_two(starts, scores, least, len(starts) - 2, shares)
    found, rounds = np.empty((len(starts), d)), min(max(n // (6 * d), 2), 6)
    discriminate(white, squared, rounds, shares, found, scores)

    # With few rows a search finds flat directions by chance, which the first component is not.
    weight = min(1.0, n / (constants.ROWS_FOR_A_SEARCH * d))
    weights = [1.0] + [weight] * (len(principal) - 1)
    weights += [weight * constants.FEATURE_START] * len(features) + [weight] * len(others)
    each = zip(scores, weights, found @ whole.root, strict=True)
    first = View("combination", principal[0] / variances[0] ** 0.5, axis=axes[:, 0])
    return [first] + [View("combination", view, own, None, axis) for view, own, axis in each]


def cell_weights(space: Space) -> dict[int, float]:
    """The numbers of cells that the rows allow, and the weight that each one's boundaries share."""
    n = space.columns.shape[1]
    return {k: weight for k, weight in constants.CELLS.items() if k * constants.ROWS_A_CELL <= n}


def neighbours(space: Space, least: int) -> list[View]:
    """Cut the rows into cells, coarse and fine, and look across the boundaries that link them.

    Only the busiest boundary between two parts of the data is viewed. A valley there parts them;
    one between the arms of a horseshoe would not.
    """
    columns, weights = space.columns, cell_weights(space)
    if not weights:
        return []
    n, views, ridge = columns.shape[1], [], constants.CELLS_RIDGE * space.ridge
    sample = np.ascontiguousarray(columns[:, :: -(-n // _MOST_ROWS_CLUSTERED)])
    partitions = kmeans_cells(sample[None], list(weights), constants.CELL_STARTS)[0]
    for (k, weight), cell in zip(weights.items(), partitions, strict=True):
        progress.stop_if_cancelled()
        cells = Cells(columns, Cells(sample, cell, k, ridge).nearest(columns), k, ridge)
        pairs, sides, scores = cells.links()
        sizes = (sides @ cells.sizes).tolist()
        axes = cells.normals[pairs[:, 1]] - cells.normals[pairs[:, 0]]
        views += [
            View("neighbours", scores[i], weight / (k - 1), None, axes[i], Sides(cells, sides[i]))
            for i in range(k - 1)
            if least <= sizes[i] <= n - least
        ]
    return views
