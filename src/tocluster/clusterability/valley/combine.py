"""One p-value from many views: a weighted Bonferroni bound over those that could mislead."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray
from tocluster.clusterability.valley import bridges, constants, density
from tocluster.clusterability.valley.depth import Depths, measure
from tocluster.clusterability.valley.groups import A_FEW
from tocluster.clusterability.valley.space import Space, search_space
from tocluster.clusterability.valley.views import STRAIGHT, Gap, View, combinations, neighbours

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


def deepest_valley(
    scaled: FloatArray, own: FloatArray, least: int, spread: FloatArray | None = None
) -> Finding:
    """Search standardised rows by features.

    `own` is what each feature shows on its own, and `spread` how widely it varied as recorded.
    """
    found = _on_a_line(scaled, own, least, spread)
    if found.pvalue > _SETTLED and len(own) > 1:
        gap = _in_the_tree(scaled, least, found.pvalue)
        return gap or found
    return found


def _in_the_tree(scaled: FloatArray, least: int, to_beat: float) -> Finding | None:
    """The deepest link of the density tree, if its p-value is under `to_beat`."""
    step = -(-len(scaled) // _MOST_ROWS_IN_TREE)
    axes = density.tree_axes(scaled[::step])
    if axes is None:
        return None
    points = scaled[::step] @ axes
    trees = density.links(points, max(least // step, min(least, A_FEW)), 1e-3, len(points))
    best = max(trees, key=lambda tree: tree.surprise.max())
    pvalue = math.exp(min(-best.surprise.max(), 0)) / constants.TREE_SHARE
    if pvalue >= to_beat:
        return None
    gap = Gap(axes, points, best.sides())
    return Finding(pvalue, View("gap", gap.scores(scaled, A_FEW), boundary=gap), 0.0)


def _on_a_line(
    scaled: FloatArray, own: FloatArray, least: int, spread: FloatArray | None
) -> Finding:
    views = [View("feature", scores, feature=j) for j, scores in enumerate(own)]
    depths, space = measure(own, least), None
    if len(views) > 1:
        promising = np.argsort(-depths.explained, kind="stable")
        space = search_space(scaled, promising, spread)
        joint = combinations(space, scaled, promising[:2], least) + neighbours(space, least)
        depths += measure(np.array([view.scores for view in joint]), least)
        views += joint

    weights = np.array([view.weight for view in views])
    copies = _copies(views, scaled, depths.explained + 0.02 * np.log(weights))
    weights[copies] *= constants.COPY_WEIGHT
    if space is not None:  # what a feature shares with others, the combinations show better
        weights[: len(own)] = np.minimum(weights[: len(own)], space.unique)
    # A bell-shaped view hardly ever shows a valley by chance, so it takes none of the level.
    local = np.array([view.kind == "neighbours" for view in views])
    taken = weights * depths.flatness
    factors = ((1 + taken.sum() - taken) / weights)[:, None] / constants.SHARES
    widths = depths.windows[:, :, 1, 1]
    factors[local[:, None] & depths.off_centre] = np.inf  # off the cells' boundary
    if space is not None:
        # Shares of counts pile up on simple fractions, and where two are equal, with a narrow moat
        # on either side. Groups as close as that are left to the views of neighbours.
        narrowest = [constants.NARROWEST.get(view.kind, 0.0) for view in views]
        factors[widths[:, 1] < narrowest, 1] = np.inf
    return _best_without_bridge(views, depths, factors, space)


def _best_without_bridge(
    views: list[View], depths: Depths, factors: FloatArray, space: Space | None
) -> Finding:
    """The least p-value times its Bonferroni factor, each valley discounted by its bridge."""
    straight = np.array([view.kind in STRAIGHT for view in views])
    alone = np.maximum(depths.pvalues, np.where(straight, 1e-300, _BEYOND_DOUBT)[:, None])

    @cache
    def bridge(view: int, way: int) -> float:
        if space is None or alone[view, way] > _WORTH_EXAMINING:
            return 0.0
        scores, windows = views[view].scores, depths.windows[view, way]
        return bridges.bridge(space.values, scores, windows, constants.TOLERANCE)

    unchecked = float((alone * factors).min())

    # With nothing to choose by, the most even split is shown.
    least_p, best = 1.0, (int(np.where(straight, depths.explained, -1).argmax()), 0)
    shadows: set[int] = set()
    for flat in np.argsort(alone * factors, axis=None)[:_MOST_EXAMINED].tolist():
        at = divmod(flat, 2)
        # Where view after view is a shadow, the next is likely one whose bridge went unseen.
        factor = factors[at] * constants.SHADOW_FACTOR ** (
            min(max(len(shadows), 1), constants.MOST_SHADOWS) - 1
        )
        if alone[at] * factor >= least_p:
            break
        pvalue = float(factor * bridges.discounted(alone[at], bridge(*at)))
        if bridge(*at) == 1:
            shadows.add(at[0])
        elif pvalue < least_p:
            least_p, best = pvalue, at
    cut = depths.windows[best][1, 0]
    return Finding(least_p, views[best[0]], cut, space, unchecked < 0.01 < least_p)


def _copies(views: list[View], scaled: FloatArray, merit: FloatArray) -> BoolArray:
    """Which combinations repeat one of more `merit`, and which features repeat a combination."""
    copies = np.zeros(len(views), np.bool_)
    found = np.array([i for i, view in enumerate(views) if view.kind == "combination"])
    if len(found):
        found = found[np.argsort(-merit[found], kind="stable")]
        scores = np.array([views[i].scores for i in found]) / len(scaled)
        alike = (np.abs(scores @ scores.T) * len(scaled) > constants.ALIKE).tolist()
        kept: list[int] = []
        for i, row in enumerate(alike):
            if any(row[j] for j in kept):
                copies[found[i]] = True
            else:
                kept.append(i)
        copies[: scaled.shape[1]] = (np.abs(scores[kept] @ scaled) > constants.ALIKE).any(axis=0)
    return copies
