"""Categories and counts, independent given the component.

Categorical feature f has its probabilities at `bounds[f]:bounds[f + 1]` of a model's row. The
means of the counts follow, then their dispersions: a negative binomial count has the variance
mean + dispersion x mean², and a dispersion of 0 makes it Poisson. Past the end of the model,
`ready` and `sums` have a place for each distinct value of count f, at `spans[f]:spans[f + 1]`;
`values` says which value.

A few features at a time are crossed into cells, so that a row costs one look-up for them all.
`links` pairs each cell with the places of its values. A missing value has no place.
"""

import math

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.jit import exact_helper
from tocluster._kernels.mixture.elementary import TINY

_LEAST_DISPERSION = 1e-6  # as good as Poisson, while differences of log gammas keep their digits


@exact_helper
def prepare(
    model: FloatArray,
    bounds: IntArray,
    spans: IntArray,
    values: FloatArray,
    links: IntArray,
    ready: FloatArray,
    table: FloatArray,
) -> None:
    """Fill `table` (k, cells) with log probabilities, less the log factorials of the counts."""
    counts = len(spans) - 1
    for j in range(len(model)):
        for f in range(len(bounds) - 1):
            total = 0.0
            for place in range(bounds[f], bounds[f + 1]):
                total += model[j, place]
            for place in range(bounds[f], bounds[f + 1]):
                ready[j, place] = math.log(model[j, place] / total + TINY)
        for f in range(counts):
            mean, dispersion = model[j, bounds[-1] + f] + TINY, model[j, bounds[-1] + counts + f]
            shrunk = math.log1p(dispersion * mean)
            slope, zero = math.log(mean) - shrunk, shrunk / dispersion if dispersion else mean
            for place in range(spans[f], spans[f + 1]):
                ready[j, place] = values[place] * slope - zero + _rising(values[place], dispersion)
        for cell in range(table.shape[1]):
            table[j, cell] = 0.0
        for link in range(len(links)):
            table[j, links[link, 0]] += ready[j, links[link, 1]]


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
    smoothing: float,
    sums: FloatArray,
    model: FloatArray,
) -> None:
    """The M step. Each component gains `smoothing` rows that answer as the whole sample does."""
    k, counts = len(model), len(spans) - 1
    for j in range(k):
        for link in range(len(links)):
            sums[j, links[link, 1]] += tallies[j, links[link, 0]]
    for f in range(len(bounds) - 1):
        everyone = TINY
        for place in range(bounds[f], bounds[f + 1]):
            for j in range(k):
                everyone += sums[j, place]
        for place in range(bounds[f], bounds[f + 1]):
            common = 0.5  # so that a category that no row chose stays possible
            for j in range(k):
                common += sums[j, place]
            for j in range(k):
                model[j, place] = sums[j, place] + smoothing * common / max(everyone, 1.0) + TINY
        for j in range(k):
            total = 0.0
            for place in range(bounds[f], bounds[f + 1]):
                total += model[j, place]
            for place in range(bounds[f], bounds[f + 1]):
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
