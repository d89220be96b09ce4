"""The valley test from raw values to its p-value, and to each row's side of the valley."""

import math
import sys
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.scaling import standardize
from tocluster._core.stacks import in_stacks, stacked
from tocluster.clusterability.valley import constants, groups
from tocluster.clusterability.valley.combine import Brief
from tocluster.clusterability.valley.depth import Depths, discounted
from tocluster.clusterability.valley.draws import Question, middle_draws
from tocluster.clusterability.valley.measured import Ties
from tocluster.clusterability.valley.recording import Recording, find_recordings, ties_of
from tocluster.clusterability.valley.result import Valley
from tocluster.clusterability.valley.search import Finding
from tocluster.clusterability.valley.sides import sides
from tocluster.clusterability.valley.space import spread_if_wide
from tocluster.table.schema import Column


@dataclass(slots=True)
class _Case:
    """One data set that has enough rows to be searched."""

    recording: Recording
    ties: Ties
    free: BoolArray
    drawn: float

    def shape(self) -> Hashable:
        return len(self.recording.rows), self.recording.copies, self.free.tobytes(), self.ties.tied


def valley_test(
    values: FloatArray,
    *,
    min_group: int | None,
    rng: np.random.Generator,
    features: Sequence[Column] | None = None,
) -> Valley:
    """`valley_tests` of one data set, rows by features."""
    return valley_tests(values[None], min_group=min_group, rng=rng, features=features, drawn=[0])[0]


def valley_tests(
    stack: FloatArray,
    *,
    min_group: int | None,
    rng: np.random.Generator,
    features: Sequence[Column] | None = None,
    drawn: Sequence[float],
    enough: float = 0.0,
) -> list[Valley]:
    """Test finite values, (sets, rows, features), as they were recorded; `min_group` is in rows.

    `features` declare the columns that are ordinal or nominal, whatever their numbers look like.
    A share `drawn` of a set's cells came from a mixture fitted to the rest, and lessens any depth.
    With a level that is `enough`, a search stops once the decision at that level is settled.
    """
    recordings = find_recordings(stack, rng, min_group)
    found = [_unsearched(recording, min_group) for recording in recordings]
    sets = [s for s, valley in enumerate(found) if valley is None]
    cases = [
        _Case(recordings[s], ties, recordings[s].free(), drawn[s])
        for s, ties in zip(sets, ties_of([recordings[s] for s in sets], features), strict=True)
    ]
    searched = in_stacks(lambda alike: _searched(alike, min_group, enough, rng), cases, _Case.shape)
    rest = iter(searched)
    return [valley or next(rest) for valley in found]


def _smallest_group(recording: Recording, min_group: int | None) -> tuple[int, int]:
    """Its rows among all, and among those that are tested."""
    n, distinct = len(recording.values), len(recording.values) - recording.copies
    smallest = min_group or groups.default_min_group(distinct)
    return smallest, math.ceil(smallest * len(recording.rows) / (n if min_group else distinct))


def _unsearched(recording: Recording, min_group: int | None) -> Valley | None:
    """The answer where the rows are too few to search, or a few piles of identical ones."""
    (n, p), (smallest, least) = recording.values.shape, _smallest_group(recording, min_group)
    tested = len(recording.rows)
    testable = tested >= max(constants.FEWEST_ROWS, 2 * least) and recording.distinct.max() > 1
    if testable and recording.piles is None:
        return None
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
        recording=recording,
    )
    if not testable or recording.piles is None:
        return nothing
    return _between_piles(recording.values, recording.piles, nothing)


def _searched(
    cases: list[_Case], min_group: int | None, enough: float, rng: np.random.Generator
) -> list[Valley]:
    """Of sets with one shape."""
    recordings, free = [case.recording for case in cases], cases[0].free
    (smallest, least), tested = _smallest_group(recordings[0], min_group), len(recordings[0].rows)
    piled = stacked([one.distinct for one in recordings]).min(axis=1) < constants.PILED * tested
    briefs = [
        Brief(spread_if_wide(one.values, one.rows, free), 0.0 if case.drawn else enough, many)
        for case, one, many in zip(cases, recordings, piled.tolist(), strict=True)
    ]
    whole, known = bool(free.all()), None
    if whole and not cases[0].ties.tied:
        known = Depths.stacked([one.depths(max(least, 2)) for one in recordings])
    distant = min_group is not None and min_group < constants.A_FEW
    middle = middle_draws(
        Question([case.ties for case in cases], briefs, least, distant, known), rng
    )
    findings, kept = [one for one, _ in middle], stacked([own for _, own in middle])

    scaled = stacked([one.scaled if whole else one.scaled[:, free] for one in recordings])
    upper, towards = sides(findings, scaled, stacked([one.rows for one in recordings]), kept)
    directions = np.zeros((len(cases), len(free)))
    directions[:, free] = towards / (np.linalg.norm(towards, axis=1, keepdims=True) + 1e-300)
    pvalues = discounted([one.pvalue for one in findings], [case.drawn for case in cases])
    pvalues, places = pvalues.clip(sys.float_info.min), free.nonzero()[0].tolist()
    each = pvalues.tolist(), directions, upper.astype(np.int64), kept, kept.sum(axis=1).tolist()
    return [_valley(smallest, places, *parts) for parts in zip(cases, findings, *each, strict=True)]


def _valley(
    smallest: int,
    places: list[int],
    case: _Case,
    finding: Finding,
    pvalue: float,
    direction: FloatArray,
    labels: IntArray,
    kept: BoolArray,
    n_kept: int,
) -> Valley:
    """In terms of all the rows and columns; `places` are those of the free columns."""
    recording, ties, view, p = case.recording, case.ties, finding.view, len(direction)
    axes, unit, outliers, derived = None, (0.0, 1.0), np.empty(0, np.int64), []
    if finding.loadings is not None:
        axes = np.zeros((p, finding.loadings.shape[1]))
        axes[places] = finding.loadings
    if view.feature is not None:
        origin, step = (2 * float(each[places[view.feature]]) for each in recording.units)
        unit = origin, step
    if n_kept < len(kept):
        outliers = np.flatnonzero(np.isin(recording.keys, recording.keys[recording.rows[~kept]]))
    if len(places) < p:
        derived = ((recording.distinct > 1) & ~case.free).nonzero()[0].tolist()
    return Valley(
        pvalue=pvalue,
        view=view.kind,
        direction=direction,
        labels=labels,
        outliers=outliers,
        scores=view.scores[view.scores < np.inf],
        cut=float(finding.cut),
        unit=unit,
        axes=axes,
        n_rows_tested=n_kept,
        n_copies=recording.copies,
        min_group=smallest,
        ties=ties.tied,
        derived=tuple(derived),
        filled=recording.filled,
        blurred=recording.blurred,
        floors=tuple(places[j] for j in ties.floors),
        bridged=finding.bridged,
        items=tuple(places[j] for j, (own, _) in ties.items.items() if own > constants.CELL_LEVEL),
        recording=recording,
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
