"""From a valley among the tested rows to the side of every row."""

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster.clusterability.valley import groups
from tocluster.clusterability.valley.combine import Finding
from tocluster.clusterability.valley.views import Gap


def sides(finding: Finding, scaled: FloatArray, tested: IntArray) -> tuple[BoolArray, FloatArray]:
    """Which of all the standardised rows lie above the valley, and the way there.

    The view is applied to the values as recorded, so that equal rows are on the same side.
    """
    view, space = finding.view, finding.space
    towards = None
    if view.feature is not None:
        towards = np.eye(1, scaled.shape[1], view.feature)[0]
        scores = scaled[:, view.feature]
    elif isinstance(view.boundary, Gap):
        upper = view.boundary.scores(scaled, 1) > 0
        return upper, upper[tested] @ scaled[tested]
    elif space is None or view.axis is None:
        scores = np.linalg.norm(groups.robust_scale(scaled, scaled[tested]), axis=1)
    else:
        towards = space.loadings @ view.axis
        if view.boundary is not None:
            return view.boundary.side_of(scaled @ space.loadings), towards
        scores = scaled @ towards
    ordered = np.sort(scores[tested[np.isfinite(view.scores)]])
    # As many rows lie below the cut as in the view, or as nearly as ties allow.
    below = np.count_nonzero(view.scores <= finding.cut)
    steps = (ordered[1:] - ordered[:-1] > 1e-9).nonzero()[0]
    last = steps[np.abs(steps + 1 - below).argmin()] if len(steps) else 0
    upper = scores > (ordered[last] + ordered[min(last + 1, len(ordered) - 1)]) / 2
    if towards is None:
        towards = upper[tested] @ scaled[tested]
    return upper, towards
