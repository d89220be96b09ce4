"""One p-value from many views: a weighted Bonferroni bound over those that could mislead."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.stacks import Sets, some
from tocluster.clusterability.valley import constants
from tocluster.clusterability.valley.bridges import bridges
from tocluster.clusterability.valley.depth import Depths, discounted
from tocluster.clusterability.valley.space import Space
from tocluster.clusterability.valley.views import STRAIGHT, View, Views

# These save time, or choose what is shown, and change no verdict at any usual level.
BEYOND_DOUBT = 1e-12  # past this a straight view is shown, as it is the easiest to read
_WORTH_EXAMINING, _MOST_EXAMINED = 0.15, 30


@dataclass(slots=True)
class Finding:
    """The view with the most convincing valley."""

    pvalue: float
    view: View
    cut: float
    """The score at the bottom of the valley."""
    loadings: FloatArray | None = None
    """For wide data, the features by the dimensions that were searched."""
    bridged: bool = False
    """Whether a more convincing valley was set aside as the shadow of a curve."""
    shadows: tuple[View, ...] = ()
    """The straight views that have such a valley."""


class Search:
    """Each set's least p-value times its Bonferroni factor, each valley discounted by its bridge.

    A view has two valleys, the split's and the scan's, so valley i belongs to view i // 2.
    """

    def __init__(
        self, space: Space | None, piled: BoolArray, views: list[Views], depths: Depths
    ) -> None:
        """The straight `views` come first. Sets are `piled` where many rows share values."""
        self._space, self._piled, self._views, self._depths = space, piled, views, depths
        self._counts = [block.weights.shape[1] for block in views]
        self._firsts = [0, *accumulate(self._counts)]
        self._straight = self._firsts[sum(block.kind in STRAIGHT for block in views)]
        self._windows = depths.windows.reshape(len(piled), -1, 3, 2)
        self._bridges = np.full(self._windows.shape[:2], np.nan)

    def widened(self, sets: Sets, space: Space, views: list[Views], depths: Depths) -> "Search":
        """Of some sets and their `space`, with more views."""
        views = [block[sets] for block in self._views] + views
        wider = Search(space, self._piled[sets], views, self._depths[sets] + depths)
        wider._bridges[:, : self._bridges.shape[1]] = some(self._bridges, sets)
        return wider

    def best(self, unseen: float) -> list[Finding]:
        """`unseen` is the weight of the views that are still to come."""
        alone, factors = self._valleys(unseen)
        each, corrected = np.arange(len(alone)), alone * factors
        order = corrected.argsort(kind="stable")[:, :_MOST_EXAMINED]
        # With nothing to choose by, the most even split is shown.
        least, best = np.ones(len(each)), 2 * self._depths.explained[:, : self._straight].argmax(1)
        shadows, sets = np.zeros(self._depths.sizes.shape, np.bool_), each
        for turn in order.T:
            # Where view after view is a shadow, the next is likely one whose bridge went unseen.
            raised = np.add.reduce(shadows[sets], axis=1).clip(1, constants.MOST_SHADOWS) - 1
            factor = factors[sets, turn[sets]] * constants.SHADOW_FACTOR**raised
            going = alone[sets, turn[sets]] * factor < least[sets]
            if not going.any():
                break
            sets = sets[going]
            at = sets, turn[sets]
            bridge = self._bridge(*at, alone[at] <= _WORTH_EXAMINING)
            shadows[sets, at[1] // 2] |= bridge == 1
            pvalues = factor[going] * discounted(alone[at], bridge)
            better = pvalues < least[sets]
            least[sets[better]], best[sets[better]] = pvalues[better], at[1][better]
        bridged = (corrected[each, order[:, 0]] < 0.01) & (least > 0.01)
        loadings = None if self._space is None else self._space.loadings
        chosen = least, best // 2, self._windows[each, best, 1, 0], bridged
        rows = zip(*(part.tolist() for part in chosen), strict=True)
        found = [
            Finding(pvalue, self._view(s, v), cut, None if loadings is None else loadings[s], lost)
            for s, (pvalue, v, cut, lost) in enumerate(rows)
        ]
        for s, v in np.argwhere(shadows[:, : self._straight]).tolist():
            found[s].shadows += (self._view(s, v),)
        return found

    def _valleys(self, unseen: float) -> tuple[FloatArray, FloatArray]:
        """Each valley's own p-value and its factor, which is infinite where it does not count."""
        depths, straight = self._depths, self._straight
        weights = np.concatenate([block.weights for block in self._views], axis=1)
        # A bell-shaped view hardly ever shows a valley by chance, so it takes none of the level.
        taken = depths.flatness * weights
        others = 1 + unseen + np.add.reduce(taken, axis=1, keepdims=True) - taken
        with np.errstate(divide="ignore"):
            factors = (others / weights)[:, :, None] / constants.SHARES
        void = depths.pvalues >= constants.SHARES
        void[:, straight:] |= depths.off_centre[:, straight:]
        if self._space is not None:
            # Shares of counts pile up on simple fractions, and where two are equal, with a narrow
            # moat on either side. Groups as close as that are left to the views of neighbours.
            narrowest = [constants.NARROWEST.get(block.kind, 0.0) for block in self._views]
            moats = depths.windows[:, :, 1, 1, 1] < np.repeat(narrowest, self._counts)
            moats[:, : self._counts[0]] &= self._piled[:, None]
            void[:, :, 1] |= moats
        factors[void] = np.inf
        alone = np.maximum(depths.pvalues, 1e-300)
        alone[:, straight:].clip(BEYOND_DOUBT, out=alone[:, straight:])
        return alone.reshape(len(alone), -1), factors.reshape(len(alone), -1)

    def _bridge(self, sets: IntArray, valleys: IntArray, worth: BoolArray) -> FloatArray:
        """Of one valley in each of these sets, if it is `worth` looking for."""
        if self._space is None:
            return np.zeros(len(sets))
        new = worth & np.isnan(self._bridges[sets, valleys])
        if new.any():
            at = sets[new], valleys[new]
            pairs = zip(at[0].tolist(), (at[1] // 2).tolist(), strict=True)
            scores = np.array([self._view(s, v).scores for s, v in pairs])
            self._bridges[at] = bridges(self._space.columns, at[0], scores, self._windows[at])
        return np.where(worth, self._bridges[sets, valleys], 0.0)

    def _view(self, s: int, v: int) -> View:
        block = bisect_right(self._firsts, v) - 1
        return self._views[block].one(s, v - self._firsts[block])
