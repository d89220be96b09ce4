"""The valley test from raw values to its p-value, and to each row's side of the valley."""

import math
import sys
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.scaling import standardize
from tocluster.clusterability.valley import groups
from tocluster.clusterability.valley.combine import Finding, deepest_valley
from tocluster.clusterability.valley.recording import Ties, find_recording
from tocluster.clusterability.valley.recording_constants import (
    FEWEST_ROWS,
    MOST_VALUES_REDRAWN,
    SETTLED,
)
from tocluster.clusterability.valley.result import Valley
from tocluster.clusterability.valley.sides import sides
from tocluster.clusterability.valley.space import spread_if_wide
from tocluster.clusterability.valley.views import View
from tocluster.table.schema import Column


def valley_test(
    values: FloatArray,
    *,
    min_group: int | None,
    rng: np.random.Generator,
    features: Sequence[Column] | None = None,
) -> Valley:
    """Test finite values, rows by features, as they were recorded; `min_group` is in rows.

    `features` declare the columns that are ordinal or nominal, whatever their numbers look like.
    """
    n, p = values.shape
    recording = find_recording(values, rng, min_group)
    values, rows = recording.values, recording.rows
    tested, distinct = len(rows), n - recording.copies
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
        n_copies=recording.copies,
        min_group=smallest,
    )
    varying = recording.levels.any(axis=1)
    if tested < max(FEWEST_ROWS, 2 * least) or not varying.any():
        return nothing
    if recording.piles is not None:
        return _between_piles(values, recording.piles, nothing)

    halves = values[rows] / 2  # whose differences cannot overflow
    free = recording.free()
    ties = recording.ties(free, features)
    distant = min_group is not None and min_group < groups.A_FEW
    spread = spread_if_wide(halves[:, free])
    draws = [_draw(ties, least, distant, spread, rng)]
    for low, high in SETTLED if ties.tied and halves.size <= MOST_VALUES_REDRAWN else ():
        pvalues = [finding.pvalue for finding, _ in draws]
        if max(pvalues) < low or min(pvalues) > high:
            break
        draws += [_draw(ties, least, distant, spread, rng) for _ in range(2)]
    finding, kept = sorted(draws, key=lambda draw: draw[0].pvalue)[len(draws) // 2]

    scaled = groups.robust_scale(values / 2, halves)[:, free]
    inliers = scaled[rows[kept]]
    scaled -= inliers.mean(axis=0)
    scaled /= inliers.std(axis=0) + 1e-100
    upper, towards = sides(finding, scaled, rows[kept])
    direction = np.zeros(p)
    direction[free] = towards / (np.linalg.norm(towards) + 1e-300)
    axes = None
    if spread is not None and finding.space is not None:
        axes = np.zeros((p, finding.space.loadings.shape[1]))
        axes[free] = finding.space.loadings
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
        outliers=np.flatnonzero(np.isin(recording.keys, recording.keys[rows[~kept]])),
        scores=finding.view.scores[np.isfinite(finding.view.scores)],
        cut=float(finding.cut),
        unit=unit,
        axes=axes,
        n_rows_tested=int(kept.sum()),
        ties=ties.tied,
        derived=tuple(np.flatnonzero(varying & ~free).tolist()),
        filled=recording.filled,
        blurred=recording.blurred,
        floors=tuple(np.flatnonzero(free)[ties.floors].tolist()),
        bridged=finding.bridged,
    )


def _between_piles(values: FloatArray, piles: IntArray, nothing: Valley) -> Valley:
    """The valley between the largest pile of identical rows and the others."""
    scaled, upper = standardize(values), piles > 0
    towards = scaled[upper].mean(axis=0) - scaled[~upper].mean(axis=0)
    towards /= np.linalg.norm(towards) + 1e-300
    scores = scaled @ towards
    # The chance that no row falls in a stretch as wide as the second pile's, were it as dense.
    pvalue = max(0.5 ** int(np.count_nonzero(piles == 1)), sys.float_info.min)
    return replace(
        nothing,
        pvalue=pvalue,
        view="combination",
        direction=towards,
        labels=upper.astype(np.int64),
        scores=scores,
        cut=float(scores[upper].mean() + scores[~upper].mean()) / 2,
    )


def _draw(
    ties: Ties, least: int, distant: bool, spread: FloatArray | None, rng: np.random.Generator
) -> tuple[Finding, BoolArray]:
    """The finding for one draw of the measured values, and which rows are no outliers in it."""
    joint, own = ties.undo(rng)
    kept = np.ones(joint.shape[1], np.bool_)
    strays = groups.strays(joint.T, least)
    if len(kept) - len(strays) >= max(FEWEST_ROWS - 2, 2 * least):
        kept[strays] = False
    measured = joint.T[kept]
    found = [deepest_valley(standardize(measured), own[:, kept], max(least, 2), spread)]
    if np.isinf(found[0].view.scores).all():  # nothing but items, so show the first as it is
        found = [Finding(1.0, View("item", ties.columns[0, kept], feature=0), -np.inf)]
    for j, (pvalue, cut) in ties.items.items():
        pvalue *= 2 * len(ties.items)
        if pvalue < found[0].pvalue:
            scores = ties.columns[j, kept]
            if least <= np.count_nonzero(scores > cut) <= len(scores) - least:
                found.append(Finding(pvalue, View("item", scores, feature=j), cut))
    if distant:
        radius = np.linalg.norm(groups.robust_scale(measured, measured), axis=1)
        pvalue, few = groups.distant_few(radius, least)
        cut = np.sort(radius)[-few - 1 :][:2].mean()
        found.append(Finding(2 * pvalue, View("distant", radius), cut))
    return min(found, key=lambda finding: finding.pvalue), kept
