"""One p-value from many views: a weighted Bonferroni bound over those that could mislead."""

from dataclasses import dataclass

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
_BEYOND_DOUBT = 1e-10  # past this a straight view is shown, as it is the easiest to read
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
    pvalues = depths.pvalues * ((1 + taken.sum() - taken) / weights)[:, None] / _SHARES
    cuts = depths.windows[:, :, 1, 0]
    pvalues[local[:, None] & (np.abs(cuts) > 0.35)] = np.inf  # not on the cells' boundary
    pvalues[~straight] = np.maximum(pvalues[~straight], _BEYOND_DOUBT)

    seen: dict[tuple[int, int], float] = {}

    def bridge(view: int, way: int) -> float:
        if space is None or depths.pvalues[view, way] > 0.15:
            return 0.0
        if (view, way) not in seen:
            seen[view, way] = bridges.bridge(
                space.values, views[view].scores, depths.windows[view, way]
            )
        return seen[view, way]

    at_first = pvalues.min()
    if at_first < 1:
        likely = np.flatnonzero(straight & ~copies)
        likely = likely[np.argsort(depths.pvalues[likely].min(axis=1))[:_MOST_SHADOWS]]
        if any(bridge(view, int(pvalues[view].argmin())) > bridges.CURVED for view in likely):
            pvalues[straight] /= _CURVED_WEIGHT
    for flat in np.argsort(pvalues, axis=None)[:_MOST_EXAMINED].tolist():
        view, way = divmod(flat, 2)
        pvalue = float(pvalues[view, way])
        if pvalue >= 1 or bridge(view, way) <= bridges.BRIDGED:
            break
    else:
        pvalue = 1.0
    if pvalue >= 1:  # nothing to choose by, so show the most even split
        view, way = int(np.where(straight, depths.explained, -1).argmax()), 0
    return Finding(min(pvalue, 1.0), views[view], cuts[view, way], space, at_first < 0.01 < pvalue)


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
