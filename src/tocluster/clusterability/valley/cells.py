"""Which of the boundaries between given cells run through a valley."""

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster.clusterability.valley import bridges, constants
from tocluster.clusterability.valley.depth import measure
from tocluster.clusterability.valley.views import boundaries
from tocluster.models.discriminant import Discriminant


class Boundaries:
    """The busiest boundaries that link the cells, each measured as the valley test would."""

    def __init__(self, values: FloatArray, cell: IntArray, k: int, least: int) -> None:
        self._values, self._least, self.sizes = values, least, np.bincount(cell, minlength=k)
        self._pairs, _, self._scores = boundaries(
            Discriminant(values, cell, k, searching=True), values, cell
        )
        depths = measure(self._scores, max(least // 2, 2))
        pvalues = np.where(depths.off_centre, 1.0, depths.pvalues / constants.SHARES)
        self._windows = depths.windows[np.arange(k - 1), pvalues.argmin(axis=1)]
        self.pvalues: FloatArray = np.clip(pvalues.min(axis=1), 1e-300, 1)
        """Of each link, before any bridge is looked for."""

    def checked(self, under: float, tolerance: float) -> FloatArray:
        """The p-values, those `under` a level discounted for a bridge that crosses the valley."""
        pvalues = self.pvalues.copy()
        for link in np.flatnonzero(pvalues < under).tolist():
            view = self._scores[link], self._windows[link]
            bridge = bridges.bridge(self._values, *view, tolerance)
            pvalues[link] = bridges.discounted(pvalues[link], bridge)
        return pvalues

    def joined(self, pvalues: FloatArray, level: float) -> tuple[IntArray, list[float], float]:
        """Join the cells across every boundary that is no valley at `level`.

        Returns each cell's group, the p-values of the valleys between groups, and the least
        p-value of a boundary within one.
        """
        group = np.arange(len(self.sizes))
        kept, missed = [], 1.0
        for link in np.argsort(-pvalues).tolist():
            one, other = (group == group[cell] for cell in self._pairs[link])
            large = min(self.sizes @ one, self.sizes @ other) >= self._least
            if large and pvalues[link] <= level:
                kept.append(float(pvalues[link]))
            else:
                group[one], missed = group[other][0], float(pvalues[link]) if large else missed
        return np.unique(group, return_inverse=True)[1], kept, missed
