"""The valley test from raw values to its p-value, and to each row's side of the valley."""

import math
import sys
from dataclasses import dataclass, field, replace

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.result import UNSAVED
from tocluster._core.scaling import standardize
from tocluster.clusterability.valley import groups
from tocluster.clusterability.valley.combine import Finding, deepest_valley
from tocluster.clusterability.valley.recording import Recording, find_recording
from tocluster.clusterability.valley.rows import free_columns, rows_to_test
from tocluster.clusterability.valley.views import STRAIGHT, Kind, View

FEWEST_ROWS = 10

# Undoing ties is random. After one draw and after three, two more follow unless all p-values
# lie below the first bound or all above the second. The median counts.
_SETTLED = ((1e-6, 0.99), (0.005, 0.3))
_MOST_VALUES_REDRAWN = 500_000


@dataclass(frozen=True, kw_only=True, eq=False)
class Valley:
    """The most convincing valley that was found, whether or not it is significant.

    Attributes
    ----------
    view
        Where it lies: along a "feature", an ordinal "item" or a "combination" of features; between
        "neighbours", two adjacent parts of the data; along the "radius" from the centre; or before
        a few "distant" rows. None where there are too few rows to look.
    direction
        A unit vector over the standardised features, from side 0 to side 1. Where the valley is
        not `straight`, no cut across it need give the labels.
    labels
        The side, 0 or 1, of every row.
    outliers
        The positions of the stray rows that were set aside.
    scores, cut
        The tested rows that are in the view, along it, and the bottom of the valley.
    unit
        For a feature or an item, the origin and the step that turn scores into its values.
    n_rows_tested, n_copies
        The rows that were tested, and those that were left out as copies of others.
    min_group
        The fewest rows that count as a group.
    ties
        Whether there were ties to undo, which is where the seed comes in.
    bridged
        Whether a valley was set aside because a curved bridge of rows crosses it.
    """

    pvalue: float
    view: Kind | None
    direction: FloatArray
    labels: IntArray = field(metadata=UNSAVED)
    outliers: IntArray
    scores: FloatArray = field(metadata=UNSAVED)
    cut: float = field(metadata=UNSAVED)
    unit: tuple[float, float] = field(default=(0.0, 1.0), metadata=UNSAVED)
    n_rows_tested: int
    n_copies: int
    min_group: int
    ties: bool = False
    bridged: bool = False

    @property
    def straight(self) -> bool:
        """Whether the labels are a cut across `direction`."""
        return self.view in STRAIGHT


def valley_test(values: FloatArray, *, min_group: int | None, rng: np.random.Generator) -> Valley:
    """Test finite values, rows by features, as they were recorded; `min_group` is in rows."""
    n, p = values.shape
    rows = rows_to_test(values, rng)
    tested, distinct = len(rows.positions), n - rows.copies
    smallest = min_group or groups.default_min_group(distinct)
    least = math.ceil(smallest * tested / (n if min_group else distinct))
    nothing = Valley(
        pvalue=1.0,
        view=None,
        direction=np.eye(1, p)[0],
        labels=np.zeros(n, np.int64),
        outliers=np.empty(0, np.int64),
        scores=np.empty(0),
        cut=0.0,
        n_rows_tested=tested,
        n_copies=rows.copies,
        min_group=smallest,
    )
    counts = rows.levels.max(axis=1).astype(np.int64) + 1
    if tested < max(FEWEST_ROWS, 2 * least) or counts.max() == 1:
        return nothing

    halves = values[rows.positions] / 2  # whose differences cannot overflow
    sample = groups.robust_scale(halves, halves)
    free = free_columns(sample, counts) if counts.min() < tested else counts > 1
    recording = find_recording(np.ascontiguousarray(sample.T[free]), rows.levels[free])
    distant = min_group is not None and min_group < groups.A_FEW
    draws = [_draw(recording, least, distant, rng)]
    for low, high in _SETTLED if recording.tied and sample.size <= _MOST_VALUES_REDRAWN else ():
        pvalues = [finding.pvalue for finding, _ in draws]
        if max(pvalues) < low or min(pvalues) > high:
            break
        draws += [_draw(recording, least, distant, rng) for _ in range(2)]
    finding, kept = sorted(draws, key=lambda draw: draw[0].pvalue)[len(draws) // 2]

    scaled = groups.robust_scale(values / 2, halves)[:, free]
    inliers = scaled[rows.positions[kept]]
    scaled -= inliers.mean(axis=0)
    scaled /= inliers.std(axis=0) + 1e-100
    upper, towards = _sides(finding, scaled, rows.positions[kept])
    direction = np.zeros(p)
    direction[free] = towards / (np.linalg.norm(towards) + 1e-300)
    unit = nothing.unit
    if finding.view.feature is not None:
        origin, step = groups.robust_units(halves[:, direction.argmax(), None])
        unit = 2 * origin.item(), 2 * step.item()
    return replace(
        nothing,
        pvalue=max(finding.pvalue, sys.float_info.min),
        view=finding.view.kind,
        direction=direction,
        labels=upper.astype(np.int64),
        outliers=np.flatnonzero(np.isin(rows.keys, rows.keys[rows.positions[~kept]])),
        scores=finding.view.scores[np.isfinite(finding.view.scores)],
        cut=float(finding.cut),
        unit=unit,
        n_rows_tested=int(kept.sum()),
        ties=recording.tied,
        bridged=finding.bridged,
    )


def _draw(
    recording: Recording, least: int, distant: bool, rng: np.random.Generator
) -> tuple[Finding, BoolArray]:
    """The finding for one draw of the measured values, and which rows are no outliers in it."""
    joint, own = recording.undo(rng)
    kept = np.ones(joint.shape[1], np.bool_)
    strays = groups.strays(joint.T, least)
    if len(kept) - len(strays) >= max(FEWEST_ROWS - 2, 2 * least):
        kept[strays] = False
    measured = joint.T[kept]
    found = [deepest_valley(standardize(measured), own[:, kept], max(least, 2))]
    if np.isinf(found[0].view.scores).all():  # nothing but items, so show the first as it is
        found = [Finding(1.0, View("item", recording.columns[0, kept], feature=0), -np.inf)]
    for j, (pvalue, cut) in recording.items.items():
        pvalue *= 2 * len(recording.items)
        if pvalue < found[0].pvalue:
            scores = recording.columns[j, kept]
            if least <= np.count_nonzero(scores > cut) <= len(scores) - least:
                found.append(Finding(pvalue, View("item", scores, feature=j), cut))
    if distant:
        radius = np.linalg.norm(groups.robust_scale(measured, measured), axis=1)
        pvalue, few = groups.distant_few(radius, least)
        cut = np.sort(radius)[-few - 1 :][:2].mean()
        found.append(Finding(2 * pvalue, View("distant", radius), cut))
    return min(found, key=lambda finding: finding.pvalue), kept


def _sides(finding: Finding, scaled: FloatArray, tested: IntArray) -> tuple[BoolArray, FloatArray]:
    """Which of all the standardised rows lie above the valley, and the way there.

    The view is applied to the values as recorded, so that equal rows are on the same side.
    """
    view, space = finding.view, finding.space
    towards = None
    if view.feature is not None:
        towards = np.eye(1, scaled.shape[1], view.feature)[0]
        scores = scaled[:, view.feature]
    elif space is None or view.axis is None:
        scores = np.linalg.norm(groups.robust_scale(scaled, scaled[tested]), axis=1)
    elif view.kind == "radius":
        scores = np.linalg.norm(scaled @ space.loadings @ view.axis, axis=1)
    else:
        towards = space.loadings @ view.axis
        if view.cells is not None:
            return view.cells.side_of(scaled @ space.loadings), towards
        scores = scaled @ towards
    ordered = np.sort(scores[tested[np.isfinite(view.scores)]])
    # As many rows lie below the cut as in the view, or as nearly as ties allow.
    below = np.count_nonzero(view.scores <= finding.cut)
    steps = np.flatnonzero(np.diff(ordered) > 1e-9)
    last = steps[np.abs(steps + 1 - below).argmin()] if len(steps) else 0
    upper = scores > ordered[last : last + 2].mean()
    if towards is None:
        towards = upper[tested] @ scaled[tested]
    return upper, towards
