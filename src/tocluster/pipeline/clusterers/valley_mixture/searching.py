"""The search for one data set's clusters, over draws of its ties."""

from dataclasses import replace

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.lockstep import Search, together
from tocluster._core.seeds import stream
from tocluster.clusterability.ties import spread_ties
from tocluster.clusterability.valley import Valley, constants
from tocluster.clusterability.valley.recording import as_measured
from tocluster.models.agreement import cross_table
from tocluster.pipeline.clusterers.valley_mixture.candidates import Grouping
from tocluster.pipeline.clusterers.valley_mixture.dividing import Division, divide
from tocluster.pipeline.clusterers.valley_mixture.inner import with_inner_classes
from tocluster.pipeline.clusterers.valley_mixture.seen import Seen
from tocluster.pipeline.clusterers.valley_mixture.solutions import Solutions

_MOST_ROWS_REDRAWN = 2000


def solve(
    values: FloatArray, valley: Valley, alpha: float, *, redraw: bool, inner: bool
) -> Search[Solutions]:
    """Where ties leave k in doubt, `redraw` has several draws of them settle it.

    With `inner`, overlapping classes within a cluster count as clusters.
    """
    seen = yield from Seen.of(values, valley)
    rows, detected = seen.rows, valley.pvalue <= alpha
    if (piles := valley.recording.piles) is not None:
        labels = np.unique(piles[rows], return_inverse=True)[1]
        found = Division(seen.narrowed(seen.values), labels)
        return Solutions(values, seen, found, (), valley.ties, None)
    least = valley.min_group * len(rows) // len(values)
    least = max(least, min(valley.min_group, constants.A_FEW))
    sides = valley.labels[rows]
    if not (detected and 0 < np.count_nonzero(sides) < len(sides)):
        sides = np.zeros(len(rows), np.int64)
    found = yield from _draw(seen, valley, sides, least, 0)
    draws, redraw = [found], redraw and valley.ties and len(rows) <= _MOST_ROWS_REDRAWN
    if redraw and found.k > 1 and (found.alternatives or not found.margins):
        for turn in range(1, constants.DRAWS):
            draws.append((yield from _draw(seen, valley, sides, least, turn)))
    found, others = _middle(draws)
    parted, seen.values = found, np.empty(0)  # a copy of the table, which has served
    # Classes would only cut the shapes that the density tree has followed into slices.
    if inner and detected and (found.axes is None or valley.straight):
        found = with_inner_classes(found, values, rows, valley, least)
    return Solutions(
        values, seen, found, others, valley.ties, None if found is parted else parted.k
    )


def _draw(seen: Seen, valley: Valley, sides: IntArray, least: int, turn: int) -> Search[Division]:
    """The clusters in one draw of the ties, without which a repeated value would be one."""
    values, spread = seen.values, seen.narrowed(seen.values)
    if valley.ties:
        spread = yield from together(_spread, spread, turn=turn)
    measured = spread
    if valley.filled or valley.blurred or valley.floors:
        measured = seen.narrowed(as_measured(values, stream(turn)))
    as_tested = seen.axes is None and values.shape[1] == len(valley.direction)
    found = yield from divide(measured, sides, least, valley.items * as_tested)
    if found.k == 1 and sides.any():
        found = _in_two(found, sides, valley.straight)
    if measured is spread:
        return found
    return replace(found, values=spread, fits=[], whole=None, axes=None)


def _spread(values: FloatArray, *, turn: int) -> list[FloatArray]:
    """The draws are the same for every data set, so that no seed can change the clusters."""
    return list(spread_ties(values, stream(turn)))


def _middle(draws: list[Division]) -> tuple[Division, tuple[int, ...]]:
    """The draw with the middle number of clusters, and the other numbers that are close."""
    if len(draws) == 1:
        return draws[0], draws[0].alternatives
    k = sorted(one.k for one in draws)[len(draws) // 2]
    found = next(one for one in draws if one.k == k)
    close = [other for one in draws for other in {one.k, *one.alternatives} if other > 1]
    return found, tuple(x for x in sorted({*close} - {k}) if 2 * close.count(x) > len(draws))


def straddles(labels: IntArray, valley: Valley) -> bool:
    """Whether the clusters lie across the test's valley, as round ones do with two rings."""
    return _straddle(labels, valley.labels, valley.straight)


def _straddle(labels: IntArray, sides: IntArray, straight: bool) -> bool:
    table = cross_table(labels[None], sides[None])[0, 1:, 1:]
    # A straight cut through two interlocking bands misplaces only their tips.
    share = constants.STRADDLING / (2 if len(table) == 2 and not straight else 1)
    return bool(table.min(axis=1).sum() > share * table.sum(axis=0).min())


def _in_two(found: Division, sides: IntArray, straight: bool) -> Division:
    """Where only the test saw a valley: the mixture of two if it agrees, or else the two sides."""
    found = replace(found, labels=sides, missed=np.inf, whole=None)
    for two in found.fits[1:2]:
        labels = two.labels
        if labels.min() < labels.max() and not _straddle(labels, sides, straight):
            return replace(found, labels=labels, whole=Grouping(two, [0, 1]))
    return found
