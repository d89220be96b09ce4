"""Cells of rows, the boundaries that link them, and which of those run through a valley."""

import math
from collections.abc import Sequence

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.lazy import lazy
from tocluster._kernels.cells import neighbouring_cells, pool
from tocluster._kernels.mixture.elementary import invert_root
from tocluster.clusterability.valley import bridges, constants
from tocluster.clusterability.valley.depth import discounted, measure
from tocluster.models.discriminant import shrinkage


class Cells:
    """`k` cells of the rows of `columns` (features, rows), with one pooled scatter.

    `ridge` is added to its diagonal. Without one, its correlations shrink as far as they look like
    chance, by the share of Schäfer and Strimmer (2005). The cube of that share spares a few strong
    correlations among many chance ones, since groups may differ along the thin direction they make.
    """

    def __init__(
        self, columns: FloatArray, cell: IntArray, k: int, ridge: FloatArray | None = None
    ) -> None:
        d, n = columns.shape
        self.columns, self.cell, self.sizes = columns, cell, np.bincount(cell, minlength=k)
        self._means, self._scatter, self._ridge = np.zeros((k, d)), np.zeros((d, d)), ridge
        observed = pool(columns, cell, self.sizes, self._means, np.empty((d, n)), self._scatter)
        chance = min(d * (d - 1) / n / observed, 1.0) if observed else 1.0
        self.shrinkage = max(shrinkage(n, d) ** 2, chance**3) if ridge is None else 0.0

    @lazy
    def root(self) -> FloatArray:
        """What takes `columns` to where the scatter is the identity."""
        squares, ridge = self._scatter.diagonal(), self._ridge
        if ridge is None:
            ridge = 1e-12 * (squares + self.sizes @ self._means**2) + 1e-200
        root = (1 - self.shrinkage) * self._scatter
        root.ravel()[:: len(root) + 1] = squares + ridge
        invert_root(root, len(root), ridge / 2)
        return root

    @lazy
    def white(self) -> FloatArray:
        return self.root @ self.columns

    @lazy
    def centres(self) -> FloatArray:
        """(k, features), in the units of `white`."""
        return self._means @ self.root.T

    @lazy
    def normals(self) -> FloatArray:
        """(k, features): Fisher's line from one cell to another runs along their difference."""
        return self.centres @ self.root

    def nearest(self, columns: FloatArray) -> IntArray:
        """The cell of any rows."""
        nearness = columns.T @ self.normals.T
        nearness -= np.add.reduce(self.centres**2, axis=1) / 2
        cell: IntArray = nearness.argmax(axis=1)
        return cell

    def left_without(self, pairs: IntArray, features: Sequence[int]) -> FloatArray:
        """The least share of each pair's squared distance that is left without one feature."""
        steps = self.centres[pairs[:, 1]] - self.centres[pairs[:, 0]]
        root = self.root[:, list(features)]
        lost = ((steps @ root) ** 2 / np.add.reduce(root * root)).max(axis=1)
        left: FloatArray = 1 - lost / (np.add.reduce(steps * steps, axis=1) + 1e-300)
        return left

    def links(self) -> tuple[IntArray, BoolArray, FloatArray]:
        """For each link of the tree that joins the cells: its two, each cell's side, the scores."""
        k = len(self.sizes)
        pairs, sides = np.empty((k - 1, 2), np.int64), np.zeros((k - 1, k), np.bool_)
        scores = np.empty((k - 1, len(self.cell)))
        rows = self.white, self.centres, self.cell, self.sizes
        neighbouring_cells(*rows, 1 - self.shrinkage, constants.REACH, pairs, sides, scores)
        return pairs, sides, scores


class Boundaries:
    """The busiest boundaries that link the cells, each measured as the valley test would."""

    def __init__(
        self, columns: FloatArray, cell: IntArray, k: int, least: int, items: Sequence[int] = ()
    ) -> None:
        """`items` are the features whose own shape says nothing, so that none makes a valley."""
        cells = Cells(columns, cell, k)
        self._columns, self._least, self.sizes = columns, least, cells.sizes
        self._pairs, _, self._scores = cells.links()
        depths = measure(self._scores, max(least // 2, 2))
        self._windows, self._each = depths.windows, depths.pvalues / constants.SHARES
        self._each[depths.off_centre] = 1.0
        if items:
            self._each[cells.left_without(self._pairs, items) < constants.BESIDE_AN_ITEM] = 1.0
        self.pvalues = [min(max(min(both), 1e-300), 1.0) for both in self._each.tolist()]
        """Of each link, before any bridge is looked for."""

    def checked(self, under: float) -> list[float]:
        """The p-values, those `under` a level discounted for a bridge that crosses the valley."""
        pvalues = self.pvalues.copy()
        for link, pvalue in enumerate(self.pvalues):
            if pvalue < under:
                view = self._scores[link], self._windows[link, self._each[link].argmin()]
                bridge = bridges.bridge(self._columns, *view)
                pvalues[link] = discounted(pvalue, bridge)
        return pvalues

    def joined(self, pvalues: list[float], level: float) -> tuple[IntArray, list[float], float]:
        """Join the cells across every boundary that is no valley at `level`.

        Returns each cell's group, the p-values of the valleys between groups, and the least
        p-value of a boundary within one.
        """
        group, sizes = list(range(len(self.sizes))), self.sizes.tolist()
        kept, missed = [], math.inf
        for pvalue, (a, b) in sorted(zip(pvalues, self._pairs.tolist(), strict=True), reverse=True):
            one, other = group[a], group[b]
            large = min(sizes[one], sizes[other]) >= self._least
            if large and pvalue <= level:
                kept.append(pvalue)
            else:
                group = [other if own == one else own for own in group]
                sizes[other] += sizes[one]
                missed = pvalue if large else missed
        number = {own: i for i, own in enumerate(sorted(set(group)))}
        return np.array([number[own] for own in group]), kept, min(missed, 1.0)
