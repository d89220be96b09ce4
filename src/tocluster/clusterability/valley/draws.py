"""The valleys in draws of the measured values, since undoing ties is random."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray
from tocluster._core.scaling import standardize
from tocluster._core.stacks import in_stacks, some
from tocluster.clusterability.valley import constants, groups
from tocluster.clusterability.valley.combine import Brief, deepest_valleys
from tocluster.clusterability.valley.depth import Depths, measure
from tocluster.clusterability.valley.measured import Draws, Ties
from tocluster.clusterability.valley.search import Finding
from tocluster.clusterability.valley.views import View

Drawn = tuple[Finding, BoolArray]
"""The finding for one draw, and which rows are no outliers in it."""


@dataclass(frozen=True)
class Question:
    """What is asked of data sets of one shape, which either all have ties or have none."""

    ties: Sequence[Ties]
    briefs: Sequence[Brief]
    least: int
    """The fewest rows in a group."""
    distant: bool
    """Whether a few distant rows count as one."""
    known: Depths | None
    """Of the features, where no draw changes them."""

    def stopping_under(self, most: float) -> "Question":
        briefs = [replace(one, enough=min(one.enough, most)) for one in self.briefs]
        return replace(self, briefs=briefs)


def middle_draws(asked: Question, rng: np.random.Generator) -> list[Drawn]:
    """Draw the measured values until the answer is settled, and take the median p-value."""
    first, levels = asked.ties[0], [brief.enough for brief in asked.briefs]
    redrawn = first.tied and first.columns.size <= constants.MOST_VALUES_REDRAWN
    stages, sets = list(constants.SETTLED if redrawn else ()), list(range(len(levels)))
    draws = Draws(asked.ties, rng)
    # A single draw settles the answer only with a p-value that is far lower than enough.
    alone = asked.stopping_under(stages[0][0]) if stages else asked
    found = [[one] for one in _findings(alone, sets, *draws.next(sets))]

    def settled(s: int, low: float, high: float) -> bool:
        pvalues = [finding.pvalue for finding, _ in found[s]]
        if levels[s] and len(pvalues) > len(stages):  # more than half of all there could be
            low, high = max(low, levels[s]), min(high, levels[s])
        # Whether a bridge undoes a deep valley can hang on the draw, however high that leaves it.
        unsure = len(pvalues) == 1 and found[s][0][0].bridged
        return max(pvalues) <= low or (min(pvalues) > high and not unsure)

    for bounds in stages:
        if sets := [s for s in sets if not settled(s, *bounds)]:
            both = map(np.concatenate, zip(draws.next(sets), draws.next(sets), strict=True))
            more = _findings(asked.stopping_under(stages[-1][1]), 2 * sets, *both)
            for s, one in zip(2 * sets, more, strict=True):
                found[s].append(one)
    return [sorted(own, key=lambda one: one[0].pvalue)[len(own) // 2] for own in found]


def _findings(asked: Question, sets: list[int], joint: FloatArray, own: FloatArray) -> list[Drawn]:
    """Of a stack of draws, features by rows, from these `sets`."""
    least, n = asked.least, joint.shape[2]
    strays = groups.strays(joint.mT, least, robust=not asked.ties[0].tied)
    kept = ~strays | (n - strays.sum(axis=1) < max(constants.FEWEST_ROWS - 2, 2 * least))[:, None]
    counts = kept.sum(axis=1).tolist()

    def search(alike: list[int]) -> list[Finding]:
        measured, alone, at = some(joint, alike), some(own, alike), [sets[i] for i in alike]
        if (rows := counts[alike[0]]) < n:
            inliers = kept[alike].nonzero()[1].reshape(-1, 1, rows)
            measured, alone = (np.take_along_axis(x, inliers, axis=2) for x in (measured, alone))
        depths = asked.known[at] if asked.known and rows == n else measure(alone, max(least, 2))
        scaled, briefs = standardize(measured.mT, "K").mT, [asked.briefs[s] for s in at]
        found = deepest_valleys(scaled, alone, depths, max(least, 2), briefs)
        for place, (i, s) in enumerate(zip(alike, at, strict=True)):
            if asked.ties[s].tied:
                found[place] = _or_an_item(found[place], asked.ties[s], kept[i], least)
            if asked.distant:
                found[place] = _or_distant_rows(found[place], measured[place].T, least)
            if rows < n:
                view, scores = found[place].view, np.full(n, np.inf)
                scores[kept[i]], view.scores = view.scores, scores
        return found

    return list(zip(in_stacks(search, range(len(sets)), counts.__getitem__), kept, strict=True))


def _or_an_item(found: Finding, ties: Ties, kept: BoolArray, least: int) -> Finding:
    if found.view.kind == "feature" and np.isinf(found.view.scores).all():
        # There is nothing but items, so the first is shown as it is.
        found = Finding(1.0, View("item", ties.columns[0, kept], feature=0), -np.inf)
    for j, (pvalue, cut) in ties.items.items():
        if (pvalue := pvalue * 2 * len(ties.items)) < found.pvalue:
            scores = ties.columns[j, kept]
            if least <= np.count_nonzero(scores > cut) <= len(scores) - least:
                found = Finding(pvalue, View("item", scores, feature=j), cut)
    return found


def _or_distant_rows(found: Finding, measured: FloatArray, least: int) -> Finding:
    radius = np.linalg.norm(groups.robust_scale(measured, measured), axis=1)
    pvalue, few = groups.distant_few(radius, least)
    if 2 * pvalue >= found.pvalue:
        return found
    return Finding(2 * pvalue, View("distant", radius), np.sort(radius)[-few - 1 :][:2].mean())
