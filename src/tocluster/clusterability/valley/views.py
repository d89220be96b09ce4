"""The one-dimensional views along which a valley is sought."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import BoolArray, FloatArray
from tocluster._core.axes import principal_axes
from tocluster._core.stacks import Sets, some
from tocluster._kernels.views import cut_in_two, discriminate
from tocluster.clusterability.valley import constants
from tocluster.clusterability.valley.cells import Cells, between
from tocluster.clusterability.valley.space import Space
from tocluster.models.kmeans import kmeans_cells

Kind: TypeAlias = Literal["feature", "item", "combination", "neighbours", "gap", "distant"]
STRAIGHT = ("feature", "item", "combination")

_MOST_ROWS_CLUSTERED = 4000


@dataclass(slots=True)
class Sides:
    """Cells of nearest centres, on the two sides of a boundary."""

    normals: FloatArray
    offsets: FloatArray
    sides: BoolArray

    def side_of(self, scaled: FloatArray) -> BoolArray:
        sides: BoolArray = self.sides[(scaled @ self.normals.T - self.offsets).argmax(axis=1)]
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

    def side_of(self, scaled: FloatArray) -> BoolArray:
        return self.scores(scaled, 1) > 0


@dataclass(slots=True)
class View:
    """One view of one data set."""

    kind: Kind
    scores: FloatArray
    """Of each row; infinite for a row that is out of the view."""
    feature: int | None = None
    axis: FloatArray | None = None
    """Over the standardised features."""
    boundary: Sides | Gap | None = None


@dataclass(frozen=True)
class Views:
    """Some views of one kind. Each array is sets by views."""

    kind: Kind
    scores: FloatArray
    weights: FloatArray
    """Each one's share of the significance level, relative to the others'; 0 if it is no view."""
    axes: FloatArray | None = None
    cells: tuple[FloatArray, FloatArray, BoolArray] | None = None
    """What each set's `Sides` hold."""

    def one(self, s: int, v: int) -> View:
        if self.axes is None:
            return View(self.kind, self.scores[s, v], feature=v)
        boundary = self.cells and Sides(self.cells[0][s], self.cells[1][s], self.cells[2][s, v])
        return View(self.kind, self.scores[s, v], None, self.axes[s, v], boundary)

    def __getitem__(self, sets: Sets) -> "Views":
        """Of straight views."""
        axes = None if self.axes is None else some(self.axes, sets)
        return Views(self.kind, some(self.scores, sets), some(self.weights, sets), axes)


def combinations(space: Space, features: FloatArray, least: int) -> Views:
    """The first component, and discriminants that start from it and from other likely splits.

    `features` are each set's standardised columns that come nearest to having two modes.
    """
    sets, d, n = space.columns.shape
    variances, axes = principal_axes(space.columns.mT, 3)
    principal = axes.mT @ space.columns
    whole = Cells(space.columns, np.zeros((sets, n), np.int64), 1, space.ridge)
    white = whole.white
    squared = np.einsum("sfi,sfi->si", white, white)
    flattest = np.linalg.eigh((white * squared[:, None]) @ white.mT)[1].mT[:, :1] @ white
    most_skewed = (white @ squared[:, :, None]).mT @ white

    starts = np.concatenate([principal, features, flattest, most_skewed, principal[:, :1]], axis=1)
    count, starts = starts.shape[1], starts.reshape(-1, n)
    shares, scores = np.empty(starts.shape), np.sort(starts)
    cut_in_two(starts, scores, least, np.arange(count) >= count - 2, shares)
    found, rounds = np.empty((len(starts), d)), min(max(n // (6 * d), 2), 6)
    discriminate(white, squared, rounds, shares, found, scores)

    # With few rows a search finds flat directions by chance, which the first component is not.
    weights = np.full((sets, 1 + count), min(1.0, n / (constants.ROWS_FOR_A_SEARCH * d)))
    weights[:, :2] = 1.0
    weights[:, -3 - features.shape[1] : -3] *= constants.FEATURE_START
    first = principal[:, :1] / np.sqrt(variances[:, :1, None])
    scores = np.concatenate([first, scores.reshape(sets, count, n)], axis=1)
    found = np.concatenate([axes.mT[:, :1], found.reshape(sets, count, d) @ whole.root], axis=1)
    return Views("combination", scores, weights, space.among_features(found))


def cell_weights(rows: int) -> dict[int, float]:
    """The numbers of cells that the rows allow, and the weight that each one's boundaries share."""
    return {k: w for k, w in constants.CELLS.items() if k * constants.ROWS_A_CELL <= rows}


def neighbours(space: Space, least: int) -> list[Views]:
    """Cut the rows into cells, coarse and fine, and look across the boundaries that link them.

    Only the busiest boundary between two parts of the data is viewed. A valley there parts them;
    one between the arms of a horseshoe would not.
    """
    columns, n = space.columns, space.columns.shape[2]
    views, weights, ridge = [], cell_weights(n), constants.CELLS_RIDGE * space.ridge
    sample = np.ascontiguousarray(columns[:, :, :: -(-n // _MOST_ROWS_CLUSTERED)])
    partitions = kmeans_cells(sample, list(weights), constants.CELL_STARTS)
    for (k, weight), cell in zip(weights.items(), partitions.swapaxes(0, 1), strict=True):
        progress.stop_if_cancelled()
        cells = Cells(columns, Cells(sample, cell, k, ridge).nearest(columns), k, ridge)
        pairs, sides, scores = cells.links()
        sizes, normals = np.vecdot(sides, cells.sizes[:, None]), space.among_features(cells.normals)
        shares = weight / (k - 1) * (np.minimum(sizes, n - sizes) >= least)
        boundaries = normals, cells.offsets, sides
        views.append(Views("neighbours", scores, shares, between(normals, pairs), boundaries))
    return views
