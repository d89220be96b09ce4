"""The valley test from raw values to its p-value, and to each row's side of the valley."""

import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.scaling import standardize
from tocluster.clusterability.valley import constants, groups
from tocluster.clusterability.valley.combine import Brief, Finding, deepest_valley
from tocluster.clusterability.valley.depth import Depths, discounted, measure
from tocluster.clusterability.valley.recording import Ties, find_recording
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
    drawn: float = 0.0,
    enough: float = 0.0,
) -> Valley:
    """Test finite values, rows by features, as they were recorded; `min_group` is in rows.

    `features` declare the columns that are ordinal or nominal, whatever their numbers look like.
    A share `drawn` of the cells came from a mixture fitted to the rest, and lessens any depth.
    The search stops at the first p-value under `enough`, which changes no decision at that level.
    """
    n, p = values.shape
    recording = find_recording(values, rng, min_group)
    rows = recording.rows
    tested, distinct = len(rows), n - recording.copies
    smallest = min_group or groups.default_min_group(distinct)
    least = math.ceil(smallest * tested / (n if min_group else distinct))
    valley = partial(Valley, n_copies=recording.copies, min_group=smallest, recording=recording)
    testable = tested >= max(constants.FEWEST_ROWS, 2 * least) and recording.distinct.max() > 1
    if not testable or recording.piles is not None:
        nothing = valley(
            pvalue=1.0,
            view=None,
            direction=np.eye(1, p)[0],
            labels=np.zeros(n, np.int64),
            outliers=np.empty(0, np.int64),
            scores=np.empty(0),
            cut=0.0,
            n_rows_tested=tested,
        )
        if not testable or recording.piles is None:
            return nothing
        return _between_piles(recording.values, recording.piles, nothing)

    free = recording.free()
    ties = recording.ties(free, features)
    distant = min_group is not None and min_group < constants.A_FEW
    spread = spread_if_wide(recording.values, rows, free)
    piled = bool(recording.distinct.min() < constants.PILED * tested)
    brief = Brief(max(least, 2), spread, 0.0 if drawn else enough, piled)
    known = recording.depths(brief.least) if not ties.tied and free.all() else None
    draw = partial(_draw, ties, least, distant, known)
    finding, kept = _middle_draw(draw, ties, brief, rng)

    inliers = rows[kept]
    scaled = recording.scaled[:, free]
    scaled -= np.add.reduce(scaled[inliers]) / len(inliers)
    scaled /= np.sqrt(np.add.reduce(scaled[inliers] ** 2) / len(inliers)) + 1e-100
    upper, towards = sides(finding, scaled, inliers)
    direction, axes, unit = np.zeros(p), None, (0.0, 1.0)
    direction[free] = towards / (math.sqrt(towards @ towards) + 1e-300)
    if spread is not None and finding.space is not None:
        axes = np.zeros((p, finding.space.loadings.shape[1]))
        axes[free] = finding.space.loadings
    if finding.view.feature is not None:
        origin, step = (2 * float(each[direction.argmax()]) for each in recording.units)
        unit = origin, step
    places, outliers = free.nonzero()[0].tolist(), rows[~kept]
    if len(outliers):
        outliers = np.flatnonzero(np.isin(recording.keys, recording.keys[outliers]))
    return valley(
        pvalue=max(discounted(finding.pvalue, drawn), sys.float_info.min),
        view=finding.view.kind,
        direction=direction,
        labels=upper.astype(np.int64),
        outliers=outliers,
        scores=finding.view.scores[np.isfinite(finding.view.scores)],
        cut=float(finding.cut),
        unit=unit,
        axes=axes,
        n_rows_tested=len(inliers),
        ties=ties.tied,
        derived=tuple(((recording.distinct > 1) & ~free).nonzero()[0].tolist()),
        filled=recording.filled,
        blurred=recording.blurred,
        floors=tuple(places[j] for j in ties.floors),
        bridged=finding.bridged,
        items=tuple(places[j] for j, (own, _) in ties.items.items() if own > constants.CELL_LEVEL),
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


def _middle_draw(
    draw: Callable[..., tuple[Finding, BoolArray]],
    ties: Ties,
    brief: Brief,
    rng: np.random.Generator,
) -> tuple[Finding, BoolArray]:
    """Draw the measured values until the answer is settled, and take the median p-value."""
    redrawn = ties.tied and ties.columns.size <= constants.MOST_VALUES_REDRAWN
    stages = constants.SETTLED if redrawn else ()
    if stages:
        brief = replace(brief, enough=min(brief.enough, stages[0][0]))
    each = (draw(brief, *drawn) for drawn in ties.draws(rng))
    draws = [next(each)]
    for low, high in stages:
        pvalues = [finding.pvalue for finding, _ in draws]
        if max(pvalues) <= low or min(pvalues) > high:
            break
        draws += next(each), next(each)
    return sorted(draws, key=lambda draw: draw[0].pvalue)[len(draws) // 2]


def _draw(
    ties: Ties,
    least: int,
    distant: bool,
    known: Depths | None,
    brief: Brief,
    joint: FloatArray,
    own: FloatArray,
) -> tuple[Finding, BoolArray]:
    """The finding for one draw of the measured values, and which rows are no outliers in it."""
    kept, measured = np.ones(joint.shape[1], np.bool_), joint.T
    strays = groups.strays(measured, least, robust=not ties.tied)
    if 0 < len(strays) <= len(kept) - max(constants.FEWEST_ROWS - 2, 2 * least):
        kept[strays] = False
        measured, own, known = measured[kept], own[:, kept], None
    found = [deepest_valley(standardize(measured), own, known or measure(own, brief.least), brief)]
    if (
        ties.tied and np.isinf(found[0].view.scores).all()
    ):  # nothing but items, so show the first as it is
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
