"""The busiest boundaries that link cells of rows, measured as the valley test would."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.lockstep import Search, together
from tocluster.clusterability.valley import constants
from tocluster.clusterability.valley.bridges import bridges
from tocluster.clusterability.valley.cells import Cells
from tocluster.clusterability.valley.depth import discounted, measure


@dataclass(eq=False)
class _Views:
    """Across each link of each set of a stack."""

    columns: FloatArray
    scores: FloatArray
    windows: FloatArray
    each: FloatArray
    """(sets, links, 2): the p-values by the split and by the scan."""
    pvalues: FloatArray

    def checked(self, sets: IntArray, under: FloatArray) -> list[list[float]]:
        pvalues = self.pvalues[sets]
        places, links = low = (pvalues < under[:, None]).nonzero()
        at = sets[places], links
        windows = self.windows[*at, self.each[at].argmin(axis=1)]
        shares = bridges(self.columns, at[0], self.scores[at], windows)
        pvalues[low] = discounted(pvalues[low], shares)
        lists: list[list[float]] = pvalues.tolist()
        return lists


@dataclass(eq=False)
class Boundaries:
    """Those of one data set."""

    _views: _Views
    _place: int
    sizes: list[int]
    pairs: list[list[int]]
    pvalues: list[float]
    """Of each link, before any bridge is looked for."""

    def checked(self, under: float) -> Search[list[float]]:
        """The p-values, those `under` a level discounted for a bridge that crosses the valley."""
        if min(self.pvalues) >= under:
            return self.pvalues
        return (yield from together(self._views.checked, self._place, under))

    def joined(
        self, pvalues: list[float], level: float, least: int
    ) -> tuple[list[int], list[float], float]:
        """Join the cells across every boundary that is no valley at `level`.

        Returns each cell's group, the p-values of the valleys between groups, and the least
        p-value of a boundary within one.
        """
        group, sizes = list(range(len(self.sizes))), self.sizes.copy()
        kept, missed = [], math.inf
        for pvalue, (a, b) in sorted(zip(pvalues, self.pairs, strict=True), reverse=True):
            one, other = group[a], group[b]
            large = min(sizes[one], sizes[other]) >= least
            if large and pvalue <= level:
                kept.append(pvalue)
            else:
                group = [other if own == one else own for own in group]
                sizes[other] += sizes[one]
                missed = pvalue if large else missed
        return [*map(sorted(set(group)).index, group)], kept, min(missed, 1.0)


def boundaries(
    values: FloatArray, cell: IntArray, *, k: int, least: int, items: Sequence[int] = ()
) -> list[Boundaries]:
    """Of a stack. `items` are the features whose own shape says nothing, and makes no valley."""
    columns = np.ascontiguousarray(values.mT)
    cells = Cells(columns, cell, k)
    pairs, _, scores = cells.links()
    depths = measure(scores, max(least // 2, 2))
    each = depths.pvalues / constants.SHARES
    each[depths.off_centre] = 1.0
    if items:
        each[cells.left_without(pairs, items) < constants.BESIDE_AN_ITEM] = 1.0
    pvalues = np.maximum(np.minimum.reduce(each, axis=2, initial=1.0), 1e-300)
    views = _Views(columns, scores, depths.windows, each, pvalues)
    sets = zip(cells.sizes.tolist(), pairs.tolist(), pvalues.tolist(), strict=True)
    return [Boundaries(views, place, *own) for place, own in enumerate(sets)]
