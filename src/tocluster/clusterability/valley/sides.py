"""From a valley among the tested rows to the side of every row."""

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.stacks import stacked
from tocluster.clusterability.valley import groups
from tocluster.clusterability.valley.search import Finding


def sides(
    findings: list[Finding], stack: FloatArray, rows: IntArray, kept: BoolArray
) -> tuple[BoolArray, FloatArray]:
    """Which of each set's rows lie above its valley, and the way there in standardised features.

    Of the tested `rows`, those that are `kept` are no outliers. The view is applied to the values
    as recorded, so that equal rows are on the same side.
    """
    (sets, _, p), each = stack.shape, np.arange(len(stack))[:, None]
    tested, shares = stack[each, rows], (kept / kept.sum(axis=1, keepdims=True))[:, None]
    tested -= (centres := shares @ tested)
    units = np.sqrt(np.einsum("si,sij,sij->sj", shares[:, 0], tested, tested)) + 1e-100
    towards = np.zeros((sets, p))
    for s, finding in enumerate(findings):
        if finding.view.feature is not None:
            towards[s, finding.view.feature] = 1.0
        elif finding.view.axis is not None:
            towards[s] = finding.view.axis
    scores = (stack @ (towards / units)[:, :, None])[:, :, 0]
    for s, finding in enumerate(findings):
        if finding.view.kind == "distant":
            radii = groups.robust_scale(stack[s], stack[s, rows[s, kept[s]]])
            scores[s] = np.linalg.norm(radii, axis=1)
    upper = scores > _cuts(findings, scores[each, rows])
    for s, finding in enumerate(findings):
        if (boundary := finding.view.boundary) is not None:
            scaled = (stack[s] - centres[s]) / units[s]
            upper[s] = boundary.side_of(scaled)
        if finding.view.kind in ("gap", "distant"):
            towards[s] = (upper[s, rows[s]] & kept[s]) @ tested[s] / units[s]
    return upper, towards


def _cuts(findings: list[Finding], scores: FloatArray) -> FloatArray:
    """As many of the tested rows lie below each as in the view, or as nearly as ties allow."""
    seen, n = stacked([one.view.scores for one in findings]), scores.shape[1]
    below = np.count_nonzero(seen <= np.array([[one.cut] for one in findings]), axis=1)
    ordered = np.sort(np.where(np.isfinite(seen), scores, np.nan))
    steps = ordered[:, 1:] - ordered[:, :-1] > 1e-9
    last = np.where(steps, np.abs(np.arange(1, n) - below[:, None]), n).argmin(axis=1)
    low, high = ordered[np.arange(len(seen)), [last, last + 1]]
    cuts: FloatArray = (low + np.fmax(low, high))[:, None] / 2
    return cuts
