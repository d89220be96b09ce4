"""One p-value from many views: a weighted Bonferroni bound over those that could mislead."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray
from tocluster.clusterability.valley import bridges
from tocluster.clusterability.valley.depth import Depths, measure
from tocluster.clusterability.valley.space import Space, search_space
from tocluster.clusterability.valley.views import View, combinations, neighbours

_SHARES = np.array([0.88, 0.12])  # of a view's level, for the split and for the scan
_ALIKE = 0.85  # views that correlate more than this are one view
_COPY_WEIGHT = 0.1
_CURVED_WEIGHT = 0.1  # of a straight view through curved data
_BEYOND_DOUBT = 1e-12  # past this a straight view is shown, as it is the easiest to read
_MOST_EXAMINED = 30
_MOST_SHADOWS = 4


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


def deepest_valley(scaled: FloatArray, own: FloatArray, least: int) -> Finding:
    """Search standardised rows by features; `own` is what each feature shows on its own."""
    from scipy.special import ndtr, ndtri

    views = [View("feature", scores, feature=j) for j, scores in enumerate(own)]
    depths, space = measure(own, least), None
    if len(views) > 1:
        promising = np.argsort(-depths.explained, kind="stable")
        space = search_space(scaled, promising)
        joint = combinations(space, scaled.T[promising[:2]], least) + neighbours(space, least)
        more = measure(np.array([view.scores for view in joint]), least)
        views += joint
        depths = Depths(
            *map(np.concatenate, zip(vars(depths).values(), vars(more).values(), strict=True))
        )

    kinds = np.array([view.kind for view in views])
    local, straight = kinds == "neighbours", (kinds == "feature") | (kinds == "combination")
    weights = np.array([view.weight for view in views])
    copies = _copies(views, scaled, depths.explained + 0.02 * np.log(weights))
    weights[copies] *= _COPY_WEIGHT
    # A bell-shaped view hardly ever shows a valley by chance, so it takes none of the level. A view
    # of neighbours takes half, as it looks where the boundary is busiest.
    taken = weights * depths.flatness * np.where(local, 0.5, 1)
    factors = ((1 + taken.sum() - taken) / weights)[:, None] / _SHARES
    cuts = depths.windows[:, :, 1, 0]
    factors[local[:, None] & (np.abs(cuts) > 0.35)] = np.inf  # not on the cells' boundary
    alone = np.maximum(depths.pvalues, np.where(straight, 1e-300, _BEYOND_DOUBT)[:, None])

    @cache
    def bridge(view: int, way: int) -> float:
        if space is None or alone[view, way] > 0.15:
            return 0.0
        return bridges.bridge(space.values, views[view].scores, depths.windows[view, way])

    unchecked = float((alone * factors).min())
    if unchecked < 1:
        likely = np.flatnonzero(straight & ~copies)
        likely = likely[np.argsort(alone[likely].min(axis=1))[:_MOST_SHADOWS]].tolist()
        if any(bridge(view, int((alone[view] / _SHARES).argmin())) == 1 for view in likely):
            factors[straight] /= _CURVED_WEIGHT

    # With nothing to choose by, the most even split is shown.
    least_p, best = 1.0, (int(np.where(straight, depths.explained, -1).argmax()), 0)
    for flat in np.argsort(alone * factors, axis=None)[:_MOST_EXAMINED].tolist():
        at = divmod(flat, 2)
        if alone[at] * factors[at] >= least_p:
            break
        pvalue = float(factors[at] * ndtr(ndtri(alone[at]) * (1 - bridge(*at))))
        if pvalue < least_p and bridge(*at) < 1:
            least_p, best = pvalue, at
    return Finding(least_p, views[best[0]], cuts[best], space, unchecked < 0.01 < least_p)


def _copies(views: list[View], scaled: FloatArray, merit: FloatArray) -> BoolArray:
    """Which combinations repeat one of more `merit`, and which features repeat a combination."""
    copies = np.zeros(len(views), np.bool_)
    found = np.array([i for i, view in enumerate(views) if view.kind == "combination"])
    if len(found):
        found = found[np.argsort(-merit[found], kind="stable")]
        scores = np.array([views[i].scores for i in found]) / len(scaled)
        alike = (np.abs(scores @ scores.T) * len(scaled) > _ALIKE).tolist()
        kept: list[int] = []
        for i, row in enumerate(alike):
            if any(row[j] for j in kept):
                copies[found[i]] = True
            else:
                kept.append(i)
        copies[: scaled.shape[1]] = (np.abs(scores[kept] @ scaled) > _ALIKE).any(axis=0)
    return copies
