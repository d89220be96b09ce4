"""One p-value from many views: a weighted Bonferroni bound over those that could mislead."""

import math
from dataclasses import dataclass, replace

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.axes import principal_axes
from tocluster._core.scaling import standardize
from tocluster.clusterability.valley import bridges, constants, density
from tocluster.clusterability.valley.depth import Depths, discounted, measure
from tocluster.clusterability.valley.space import Space, search_space
from tocluster.clusterability.valley.views import (
    STRAIGHT,
    Gap,
    View,
    cell_weights,
    combinations,
    neighbours,
)

# These save time, or choose what is shown, and change no verdict at any usual level.
_SETTLED = 1e-4  # a valley on a line that needs no density tree beside it
_BEYOND_DOUBT = 1e-12  # past this a straight view is shown, as it is the easiest to read
_WORTH_EXAMINING, _MOST_EXAMINED = 0.15, 30
_MOST_ROWS_IN_TREE = 5000


@dataclass(frozen=True)
class Finding:
    """The view with the most convincing valley."""

    pvalue: float
    view: View
    cut: float
    """The score at the bottom of the valley."""
    space: Space | None = None
    bridged: bool = False
    """Whether a more convincing valley was set aside as the shadow of a curve."""
    shadows: tuple[View, ...] = ()
    """The straight views of all rows that have such a valley."""


@dataclass(frozen=True)
class Brief:
    """What a search is told."""

    least: int
    """The fewest rows in a group."""
    spread: FloatArray | None
    """For wide data, how widely each feature varied as recorded."""
    enough: float
    """The p-value under which to stop."""
    piled: bool = True
    """Whether many rows share values in some feature."""


def deepest_valley(scaled: FloatArray, own: FloatArray, depths: Depths, brief: Brief) -> Finding:
    """Search standardised rows by features; `own` is what each shows alone, with these `depths`."""
    found = _on_a_line(scaled, own, depths, brief)
    if found.pvalue > max(brief.enough, _SETTLED) and len(own) > 1:
        return _in_the_tree(scaled, brief.least, found) or found
    return found


def _in_the_tree(scaled: FloatArray, least: int, to_beat: Finding) -> Finding | None:
    """The deepest link of the density tree, if it is more convincing than `to_beat`."""
    step = -(-len(scaled) // _MOST_ROWS_IN_TREE)
    axes, share = density.tree_axes(scaled[::step]), constants.TREE_SHARE
    if axes is None and len(to_beat.shadows) >= constants.SHADOWS_TOGETHER:
        axes, share = _spanning(scaled, to_beat.shadows, step), constants.SHADOWS_SHARE
    if axes is None:
        return None
    points = scaled[::step] @ axes
    trees = density.links(
        points, max(least // step, min(least, constants.A_FEW)), 1e-3, len(points)
    )
    best = max(trees, key=lambda tree: tree.surprise.max())
    pvalue = math.exp(min(-best.surprise.max(), 0)) / share
    if pvalue >= to_beat.pvalue:
        return None
    gap = Gap(axes, points, best.sides())
    return Finding(pvalue, View("gap", gap.scores(scaled, constants.A_FEW), boundary=gap), 0.0)


def _spanning(scaled: FloatArray, shadows: tuple[View, ...], step: int) -> FloatArray:
    """Axes that show these views together.

    Among many groups, a third one lies in every straight valley and passes for a bridge. Seen from
    several sides at once it stands alone, while a curve stays in one piece.
    """
    scores = standardize(np.column_stack([view.scores[::step] for view in shadows]))
    return np.asarray(np.linalg.lstsq(scaled[::step], scores @ principal_axes(scores, 3)[1])[0])


def _on_a_line(scaled: FloatArray, own: FloatArray, depths: Depths, brief: Brief) -> Finding:
    """The straight views first, with room left for those of neighbours; then all together."""
    views = [View("feature", scores, 1.0, j) for j, scores in enumerate(own)]
    least, enough = brief.least, max(brief.enough, _BEYOND_DOUBT)
    if len(views) == 1:
        return _Search(None, brief.piled).best(views, depths, 0.0)
    promising = (-depths.explained).argsort(kind="stable")
    space = search_space(scaled, promising, brief.spread)
    joint = combinations(space, scaled, promising[:2], least)
    scores = np.array([view.scores for view in joint])
    joint_depths = measure(scores, least)
    _weigh(views, joint, scores, joint_depths.explained, scaled)
    views, depths, search = views + joint, depths + joint_depths, _Search(space, brief.piled)
    straight = search.best(views, depths, sum(cell_weights(space).values()))
    if straight.pvalue <= enough or not (local := neighbours(space, least)):
        return straight
    depths += measure(np.array([view.scores for view in local]), least)
    found = search.best(views + local, depths, 0.0)
    return straight if straight.pvalue < found.pvalue else replace(found, shadows=straight.shadows)


def _weigh(
    features: list[View],
    joint: list[View],
    scores: FloatArray,
    explained: FloatArray,
    scaled: FloatArray,
) -> None:
    """Lighten a combination that repeats a better one, and a feature that repeats a combination."""
    bar = constants.ALIKE * len(scaled)
    alike, kept = (np.abs(scores @ scores.T) > bar).tolist(), list[int]()
    shares = zip(explained.tolist(), joint, strict=True)
    merit = [share + 0.02 * math.log(view.weight) for share, view in shares]
    for i in sorted(range(len(joint)), key=merit.__getitem__, reverse=True):
        if any(alike[i][j] for j in kept):
            joint[i].weight *= constants.COPY_WEIGHT
        else:
            kept.append(i)
    nearest = np.abs(scores[kept] @ scaled).max(axis=0).tolist()
    for view, likeness in zip(features, nearest, strict=True):
        view.weight = constants.COPY_WEIGHT if likeness > bar else 1.0


class _Search:
    """The least p-value times its Bonferroni factor, each valley discounted by its bridge."""

    def __init__(self, space: Space | None, piled: bool) -> None:
        self._piled = piled
        self._space, self._bridges = space, dict[tuple[int, int], float]()

    def best(self, views: list[View], depths: Depths, unseen: float) -> Finding:
        """`unseen` is the weight of the views that are still to come."""
        candidates = self._candidates(views, depths, unseen)
        least, best, shadows = 1.0, None, set[int]()
        for _, alone, factor, view, way in candidates[:_MOST_EXAMINED]:
            # Where view after view is a shadow, the next is likely one whose bridge went unseen.
            raised = min(max(len(shadows), 1), constants.MOST_SHADOWS) - 1
            factor *= constants.SHADOW_FACTOR**raised
            if alone * factor >= least:
                break
            bridge = self._bridge(views, depths, view, way) if alone <= _WORTH_EXAMINING else 0.0
            if bridge == 1:
                shadows.add(view)
            elif (pvalue := factor * discounted(alone, bridge)) < least:
                least, best = pvalue, (view, way)
        if best is None:  # with nothing to choose by, the most even split is shown
            straight = sum(view.kind in STRAIGHT for view in views)
            best = int(depths.explained[:straight].argmax()), 0
        bridged = bool(candidates) and candidates[0][0] < 0.01 < least
        whole = (views[i] for i in sorted(shadows) if np.isfinite(views[i].scores).all())
        seen = tuple(view for view in whole if view.kind in STRAIGHT)
        cut = depths.windows[best][1, 0]
        return Finding(least, views[best[0]], cut, self._space, bridged, seen)

    def _candidates(
        self, views: list[View], depths: Depths, unseen: float
    ) -> list[tuple[float, float, float, int, int]]:
        """The valleys in order: each one's corrected p-value, its own, the factor, view and way."""
        # A bell-shaped view hardly ever shows a valley by chance, so it takes none of the level.
        taken = depths.flatness * [view.weight for view in views]
        total, shares, found = 1 + unseen + float(np.add.reduce(taken)), constants.SHARES, []
        for at in (depths.pvalues < shares).ravel().nonzero()[0].tolist():
            i, way = divmod(at, 2)
            view, width = views[i], depths.windows[i, way, 1, 1]
            if view.kind == "neighbours" and depths.off_centre[i, way]:
                continue
            # Shares of counts pile up on simple fractions, and where two are equal, with a narrow
            # moat on either side. Groups as close as that are left to the views of neighbours.
            moated = self._space and (self._piled or view.kind != "feature")
            if way and moated and width < constants.NARROWEST.get(view.kind, 0.0):
                continue
            floor = 1e-300 if view.kind in STRAIGHT else _BEYOND_DOUBT
            alone = max(depths.pvalues.item(at), floor)
            factor = (total - taken.item(i)) / view.weight / shares.item(way)
            found.append((alone * factor, alone, factor, i, way))
        return sorted(found)

    def _bridge(self, views: list[View], depths: Depths, view: int, way: int) -> float:
        if self._space is not None and (view, way) not in self._bridges:
            seen = self._space.columns, views[view].scores, depths.windows[view, way]
            self._bridges[view, way] = bridges.bridge(*seen)
        return self._bridges.get((view, way), 0.0)
