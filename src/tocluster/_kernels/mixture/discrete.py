"""Categories and counts, independent given the component.

Categorical feature f has its probabilities at `bounds[f]:bounds[f + 1]` of a model's row. The
means of the counts follow, then their dispersions: a negative binomial count has the variance
mean + dispersion x mean², and a dispersion of 0 makes it Poisson. Past the end of the model,
`ready` and `sums` have a place for each distinct value of count f, at `spans[f]:spans[f + 1]`;
`values` says which value.

A few features at a time are crossed into cells, so that a row costs one look-up for them all.
`links` pairs each cell with the places of its values. A missing value has no place.

Look-ups serve four components at once. So `table`, the log probabilities, and `tallies`, the
expected rows, are (fours of components, lines, 4). The cells come first, a line for each place
follows, and the rest is room for a tile of rows.
"""

import math

import numpy as np
from numpy.typing import NDArray

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.jit import exact_helper, helper
from tocluster._kernels.lanes import add_four
from tocluster._kernels.mixture.elementary import TINY, log

_LEAST_DISPERSION = 1e-6  # as good as Poisson, while differences of log gammas keep their digits


@exact_helper
def prepare(
    model: FloatArray,
    bounds: IntArray,
    spans: IntArray,
    values: FloatArray,
    links: IntArray,
    count: int,
    table: FloatArray,
    tallies: FloatArray,
) -> None:
    """Fill `table`, less the log factorials of the counts, and clear `tallies`."""
    counts = len(spans) - 1
    for four in range(len(table)):
        for line in range(count + spans[-1]):
            for own in range(4):
                table[four, line, own] = tallies[four, line, own] = 0.0
    for j in range(len(model)):
        four, own = j >> 2, j & 3
        for f in range(len(bounds) - 1):
            total = 0.0
            for place in range(bounds[f], bounds[f + 1]):
                total += model[j, place]
            for place in range(bounds[f], bounds[f + 1]):
                table[four, count + place, own] = model[j, place] / total
        for f in range(counts):
            mean, dispersion = model[j, bounds[-1] + f] + TINY, model[j, bounds[-1] + counts + f]
            shrunk = math.log1p(dispersion * mean)
            slope, zero = math.log(mean) - shrunk, shrunk / dispersion if dispersion else mean
            for place in range(spans[f], spans[f + 1]):
                level = values[place] * slope - zero + _rising(values[place], dispersion)
                table[four, count + place, own] = level
    for four in range(len(table)):
        _logs(table[four, count + bounds[0] : count + bounds[-1]])
        for link in range(len(links)):
            add_four(table, (four, links[link, 0], 0), (four, count + links[link, 1], 0))


@helper
def _logs(lines: FloatArray) -> None:
    flat = lines.flat
    for at in range(lines.size):
        flat[at] = log(flat[at] + TINY)


@helper
def add_densities(cells: NDArray[np.uint32], table: FloatArray, joint: FloatArray) -> None:
    """Add those of a tile's `cells`, (blocks, rows), to `joint`."""
    (k, n), room = joint.shape, np.uint64(table.shape[1] - joint.shape[1])
    for four in range(len(table)):
        for i in range(np.uint64(n)):
            for own in range(4):
                table[four, room + i, own] = 0.0
        for block in range(len(cells)):
            for i in range(np.uint64(n)):
                add_four(table, (four, room + i, 0), (four, cells[block, i], 0))
    for j in range(k):
        for i in range(np.uint64(n)):
            joint[j, i] += table[j >> 2, room + i, j & 3]


@helper
def gather(cells: NDArray[np.uint32], members: FloatArray, tallies: FloatArray) -> None:
    """Add a tile's weighted memberships to its cells' `tallies`."""
    (k, n), room = members.shape, np.uint64(tallies.shape[1] - members.shape[1])
    for j in range(k):
        for i in range(np.uint64(n)):
            tallies[j >> 2, room + i, j & 3] = members[j, i]
    for four in range(len(tallies)):
        for block in range(len(cells)):
            for i in range(np.uint64(n)):
                add_four(tallies, (four, cells[block, i], 0), (four, room + i, 0))


@exact_helper
def _rising(count: float, dispersion: float) -> float:
    if dispersion == 0:
        return 0.0
    size = 1 / dispersion
    return math.lgamma(count + size) - math.lgamma(size) - count * math.log(size)


@exact_helper
def maximise(
    tallies: FloatArray,
    bounds: IntArray,
    spans: IntArray,
    values: FloatArray,
    links: IntArray,
    count: int,
    smoothing: float,
    sums: FloatArray,
    model: FloatArray,
) -> None:
    """The M step. Each component gains `smoothing` rows that answer as the whole sample does."""
    k, counts = len(model), len(spans) - 1
    for four in range(len(tallies)):
        for link in range(len(links)):
            add_four(tallies, (four, count + links[link, 1], 0), (four, links[link, 0], 0))
    for j in range(k):
        for place in range(np.uint64(bounds[0]), np.uint64(spans[-1])):
            sums[j, place] = tallies[j >> 2, np.uint64(count) + place, j & 3]
    for f in range(len(bounds) - 1):
        first, last, everyone = np.uint64(bounds[f]), np.uint64(bounds[f + 1]), TINY
        for place in range(first, last):
            for j in range(k):
                everyone += sums[j, place]
        share = smoothing / max(everyone, 1.0)
        for place in range(first, last):
            common = 0.5  # so that a category that no row chose stays possible
            for j in range(k):
                common += sums[j, place]
            for j in range(k):
                model[j, place] = sums[j, place] + share * common + TINY
        for j in range(k):
            total = 0.0
            for place in range(first, last):
                total += model[j, place]
            for place in range(first, last):
                model[j, place] /= total
    for f in range(counts):
        mean_at, dispersion_at = bounds[-1] + f, bounds[-1] + counts + f
        all_rows, all_events = TINY, 0.0
        for j in range(k):
            rows, events = TINY, 0.0
            for place in range(spans[f], spans[f + 1]):
                rows, events = rows + sums[j, place], events + sums[j, place] * values[place]
            sums[j, mean_at], sums[j, dispersion_at] = events, rows
            all_rows, all_events = all_rows + rows, all_events + events
        for j in range(k):
            events = sums[j, mean_at] + smoothing * all_events / all_rows
            model[j, mean_at] = events / (sums[j, dispersion_at] + smoothing)
        if model[0, dispersion_at] == 0:
            continue
        # One Newton step on the log of the dispersion, which all components share.
        now, slope, bend = max(model[0, dispersion_at], _LEAST_DISPERSION), 0.0, 0.0
        for side in range(-1, 2):
            dispersion, fit = now * math.exp(0.01 * side), 0.0
            for j in range(k):
                shrunk = math.log1p(dispersion * model[j, mean_at])
                fit -= shrunk * (sums[j, mean_at] + sums[j, dispersion_at] / dispersion)
            for place in range(spans[f], spans[f + 1]):
                rows = 0.0
                for j in range(k):
                    rows += sums[j, place]
                fit += rows * _rising(values[place], dispersion)
            slope, bend = slope + side * fit / 0.02, bend + (1 if side else -2) * fit / 1e-4
        step = slope / max(-bend, abs(slope), TINY)
        for j in range(k):
            model[j, dispersion_at] = max(now * math.exp(step), _LEAST_DISPERSION)
