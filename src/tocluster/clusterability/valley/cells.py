"""Cells of rows, and the boundaries that link them."""

from collections.abc import Sequence

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.lazy import lazy
from tocluster._kernels.cells import neighbouring_cells, pool
from tocluster.clusterability.valley import constants
from tocluster.models.discriminant import shrinkage

_NO_RIDGE = np.empty((0, 0))


class Cells:
    """`k` cells of the rows of each set of `columns` (sets, features, rows), with a pooled scatter.

    `ridge` is added to its diagonal. Without one, its correlations shrink as far as they look like
    chance, by the share of Schäfer and Strimmer (2005). The cube of that share spares a few strong
    correlations among many chance ones, since groups may differ along the thin direction they make.
    """

    def __init__(
        self, columns: FloatArray, cell: IntArray, k: int, ridge: FloatArray = _NO_RIDGE
    ) -> None:
        sets, d, n = columns.shape
        self.columns, self.cell = columns, np.ascontiguousarray(cell)
        self.sizes, self._means = np.zeros((sets, k), np.int64), np.zeros((sets, k, d))
        self.root = np.zeros((sets, d, d))
        """What takes `columns` to where the scatter is the identity."""
        self.shrinkage = np.empty(sets)
        self.log_volume = np.empty(sets)
        """Half the log determinant of the scatter."""
        found = self.sizes, self._means, self.root, self.shrinkage, self.log_volume
        pool(columns, self.cell, np.ascontiguousarray(ridge), shrinkage(n, d) ** 2, *found)

    @lazy
    def white(self) -> FloatArray:
        return self.root @ self.columns

    @lazy
    def centres(self) -> FloatArray:
        """(sets, k, features), in the units of `white`."""
        return self._means @ self.root.mT

    @lazy
    def normals(self) -> FloatArray:
        """The same shape: Fisher's line from one cell to another runs along their difference."""
        return self.centres @ self.root

    @lazy
    def offsets(self) -> FloatArray:
        """(sets, k): a row is nearest to the cell whose normal takes it farthest past this."""
        offsets: FloatArray = np.vecdot(self.centres, self.centres) / 2
        return offsets

    def nearest(self, columns: FloatArray) -> IntArray:
        """The cell of any rows."""
        nearness = columns.mT @ self.normals.mT
        nearness -= self.offsets[:, None]
        cell: IntArray = nearness.argmax(axis=2)
        return cell

    def left_without(self, pairs: IntArray, features: Sequence[int]) -> FloatArray:
        """The least share of each pair's squared distance that is left without one feature."""
        steps, root = between(self.centres, pairs), self.root[:, :, list(features)]
        lost = ((steps @ root) ** 2 / np.add.reduce(root * root, 1, keepdims=True)).max(axis=2)
        left: FloatArray = 1 - lost / (np.vecdot(steps, steps) + 1e-300)
        return left

    def links(self) -> tuple[IntArray, BoolArray, FloatArray]:
        """For each link of the tree that joins the cells: its two, each cell's side, the scores."""
        (sets, k), n = self.sizes.shape, self.cell.shape[1]
        pairs, sides = np.empty((sets, k - 1, 2), np.int64), np.zeros((sets, k - 1, k), np.bool_)
        found = pairs, sides, np.empty((sets, k - 1, n))
        rows = self.white, self.centres, self.cell, self.sizes, 1 - self.shrinkage
        room = np.empty((k + 2, n)), np.empty((k, k)), np.empty((k + 1, k))
        neighbouring_cells(*rows, constants.REACH, *found, *room)
        return found


def between(points: FloatArray, pairs: IntArray) -> FloatArray:
    """The step from the first of each pair of cells to the second, given a point for each cell."""
    ends = points[np.arange(len(points))[:, None, None], pairs]
    return ends[:, :, 1] - ends[:, :, 0]
