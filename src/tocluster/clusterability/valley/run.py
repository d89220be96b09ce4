"""The valley test from raw values to its p-value, and to each row's side of the valley."""

import math
import sys
from dataclasses import replace

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray
from tocluster._core.scaling import standardize
from tocluster.clusterability.valley import groups
from tocluster.clusterability.valley.combine import Finding, deepest_valley
from tocluster.clusterability.valley.recording import Recording, find_recording
from tocluster.clusterability.valley.result import Valley
from tocluster.clusterability.valley.rows import free_columns, rows_to_test
from tocluster.clusterability.valley.sides import sides
from tocluster.clusterability.valley.views import View

FEWEST_ROWS = 10

# Undoing ties is random. After one draw and after three, two more follow unless all p-values
# lie below the first bound or all above the second. The median counts.
_SETTLED = ((1e-6, 0.99), (0.005, 0.3))
_MOST_VALUES_REDRAWN = 500_000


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
    upper, towards = sides(finding, scaled, rows.positions[kept])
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
