"""The views in the order in which they are tried: straight ones, neighbours, the density tree."""

import math
from dataclasses import dataclass, replace

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.axes import principal_axes
from tocluster._core.scaling import standardize
from tocluster._core.stacks import in_stacks, some, stacked
from tocluster.clusterability.valley import constants, density
from tocluster.clusterability.valley.depth import Depths, measure
from tocluster.clusterability.valley.search import BEYOND_DOUBT, Finding, Search
from tocluster.clusterability.valley.space import Space, is_wide, summary
from tocluster.clusterability.valley.views import (
    Gap,
    View,
    Views,
    cell_weights,
    combinations,
    neighbours,
)

# These save time, and change no verdict at any usual level.
_SETTLED = 1e-4  # a valley on a line that needs no density tree beside it
_MOST_ROWS_IN_TREE = 5000


@dataclass(frozen=True)
class Brief:
    """What the search of one data set is told."""

    spread: FloatArray | None
    """For wide data, how widely each feature varied as recorded."""
    enough: float
    """The p-value under which to stop."""
    piled: bool
    """Whether many rows share values in some feature."""


def deepest_valleys(
    scaled: FloatArray, own: FloatArray, depths: Depths, least: int, briefs: list[Brief]
) -> list[Finding]:
    """Search a stack of standardised features by rows for groups of at least `least` rows.

    `own` is what each feature shows alone, with these `depths`.
    """
    sets, p, n = scaled.shape
    features = Views("feature", own, np.ones((sets, p)))
    if p == 1:
        return Search(None, np.ones(sets, np.bool_), [features], depths).best(0.0)
    promising = (-depths.explained).argsort(kind="stable")
    starts, loadings = scaled[np.arange(sets)[:, None], promising[:, :2]], []
    if is_wide(n, p):
        loadings = [summary(scaled[s].T, promising[s], briefs[s].spread) for s in range(sets)]

    def on_a_line(alike: list[int]) -> list[Finding]:
        columns = some(scaled, alike)
        space = Space.of(columns, stacked([loadings[s] for s in alike]) if loadings else None)
        joint = combinations(space, some(starts, alike), least)
        views, told = (features[alike], joint), [briefs[s] for s in alike]
        return _on_a_line(columns, space, *views, depths[alike], least, told)

    found = in_stacks(on_a_line, range(sets), lambda s: loadings[s].shape if loadings else None)
    unsettled = [s for s in range(sets) if found[s].pvalue > max(briefs[s].enough, _SETTLED)]
    if unsettled:
        _in_the_tree(some(scaled, unsettled).mT, least, found, unsettled)
    return found


def _in_the_tree(scaled: FloatArray, least: int, found: list[Finding], sets: list[int]) -> None:
    """For these `sets`, take the deepest link of the density tree where it is more convincing."""
    step, spaces = -(-scaled.shape[1] // _MOST_ROWS_IN_TREE), []
    for s, rows, axes in zip(sets, scaled, density.tree_axes(scaled[:, ::step]), strict=True):
        if axes is not None:
            spaces.append((s, rows, axes, constants.TREE_SHARE))
            continue
        shadows = [view for view in found[s].shadows if np.isfinite(view.scores).all()]
        if len(shadows) >= constants.SHADOWS_TOGETHER:
            spaces.append((s, rows, _spanning(rows, shadows, step), constants.SHADOWS_SHARE))
    points = [rows[::step] @ axes for _, rows, axes, _ in spaces]
    trees = density.links(points, max(least // step, min(least, constants.A_FEW)), 1e-3)
    for (s, rows, axes, share), own, links in zip(spaces, points, trees, strict=True):
        if (pvalue := math.exp(min(-links.surprise.max(), 0)) / share) < found[s].pvalue:
            gap = Gap(axes, own, links.sides())
            view = View("gap", gap.scores(rows, constants.A_FEW), boundary=gap)
            found[s] = Finding(pvalue, view, 0.0)


def _spanning(scaled: FloatArray, shadows: list[View], step: int) -> FloatArray:
    """Axes that show these views together.

    Among many groups, a third one lies in every straight valley and passes for a bridge. Seen from
    several sides at once it stands alone, while a curve stays in one piece.
    """
    scores = standardize(np.column_stack([view.scores[::step] for view in shadows]))
    return np.asarray(np.linalg.lstsq(scaled[::step], scores @ principal_axes(scores, 3)[1])[0])


def _on_a_line(
    scaled: FloatArray,
    space: Space,
    features: Views,
    joint: Views,
    depths: Depths,
    least: int,
    briefs: list[Brief],
) -> list[Finding]:
    """The straight views first, with room left for those of neighbours; then all together."""
    joint_depths, piled = measure(joint.scores, least), np.array([one.piled for one in briefs])
    views = _weighed(features, joint, joint_depths.explained, scaled)
    search = Search(space, piled, views, depths + joint_depths)
    weights = cell_weights(scaled.shape[2])
    found = search.best(sum(weights.values()))
    sets = [s for s, one in enumerate(found) if one.pvalue > max(briefs[s].enough, BEYOND_DOUBT)]
    if not sets or not weights:
        return found
    local = neighbours(space := space[sets], least)
    depths = measure(np.concatenate([block.scores for block in local], axis=1), least)
    any_local = np.hstack([block.weights for block in local]).sum(axis=1).tolist()
    together = search.widened(sets, space, local, depths).best(0.0)
    for s, one, counts in zip(sets, together, any_local, strict=True):
        if counts and one.pvalue <= found[s].pvalue:
            one.shadows, found[s] = found[s].shadows, one
    return found


def _weighed(
    features: Views, joint: Views, explained: FloatArray, scaled: FloatArray
) -> list[Views]:
    """Lighten a combination that repeats a better one, and a feature that repeats a combination."""
    bar, each = constants.ALIKE * scaled.shape[2], np.arange(len(scaled))
    alike, kept = np.abs(joint.scores @ joint.scores.mT) > bar, np.zeros(explained.shape, np.bool_)
    for turn in (-explained - 0.02 * np.log(joint.weights)).argsort(kind="stable").T:
        kept[each, turn] = ~np.vecdot(alike[each, turn], kept)
    repeats = (kept[:, None] @ (np.abs(joint.scores @ scaled.mT) > bar))[:, 0]
    return [
        replace(features, weights=np.where(repeats, constants.COPY_WEIGHT, 1.0)),
        replace(joint, weights=joint.weights * np.where(kept, 1.0, constants.COPY_WEIGHT)),
    ]
