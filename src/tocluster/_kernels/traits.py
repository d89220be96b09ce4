"""The likelihood of latent traits on a grid, and its maximum by L-BFGS (Liu and Nocedal 1989).

A point has a row of intercepts and a row of slopes for each trait, with a place for each category;
then each trait's skew, and each one's flatness. It is in `units` that make the curvature about
even. Since log odds are linear in the traits, a pattern enters only through the sum of its answers'
slopes (Bock 1972). What is done for each pattern at each node is in single precision.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.ahead import ahead
from tocluster._kernels.jit import helper, inlined, kernel
from tocluster._kernels.lanes import (
    LANES,
    Lanes,
    add_four,
    floor,
    highest,
    lanes_of,
    load,
    power_of_two,
    store,
    total,
    where,
    zeros,
)
from tocluster._kernels.mixture.elementary import exp, log

Singles = NDArray[np.float32]

PAIRS = 16
"""So many steps are remembered, each with the change of the gradient along it."""
_LEAST_RISE, _STEEP = 1e-3, 0.9  # Wolfe's conditions, as shares of the slope where a step began
_LN2 = math.log(2)
_LONGER = 4.0  # the next step, after one along which the likelihood did not bend down


class Problem(NamedTuple):
    """Patterns of answers, and the nodes on which their traits are integrated."""

    places: NDArray[np.uint32]
    """(patterns, features): each answer among all categories; past the last if it is missing."""
    weights: FloatArray
    counts: FloatArray
    """Of each category."""
    bounds: IntArray
    """Feature f has the categories `bounds[f]:bounds[f + 1]`."""
    units: FloatArray
    normal: FloatArray
    """(traits, nodes)."""
    flatter: FloatArray
    """The way from each of those to where a uniform trait has it."""
    priors: FloatArray
    """The log of each node's weight."""
    most_skew: float
    penalty: float
    """The precision of the slopes' prior."""


@ahead([Problem, "u2 f1 f1 i1 f1 f2 f2 f1 f f"], ["f f i f"], "i i f2 f3 f1", rare=True)
@kernel
def climb(
    problem: Problem,
    ending: tuple[float, float, int, float],
    first: int,
    last: int,
    trail: FloatArray,
    memory: FloatArray,
    bests: FloatArray,
) -> int:
    """Make the evaluations from `first` up to `last`, and return the one that ended it, or `last`.

    `trail` has the point to evaluate, the one that it was reached from, the gradient there, and
    that one's value and scale. `memory`, (2, PAIRS, length + 1), starts as zeros. `bests` starts
    at -inf, and receives the greatest log-likelihood so far. The search ends once that is `enough`;
    once the `recent` evaluations closed under the share `hopeless` of the gap; or at a gain under
    the relative `tolerance`.
    """
    (enough, hopeless, recent, tolerance), length = ending, trail.shape[1]
    point, gradient = trail[0], zeros(length)
    for turn in range(first, last):
        value, likelihood = _evaluate(problem, point, gradient)
        best = bests[turn] = likelihood if likelihood > bests[turn - 1] else bests[turn - 1]
        if best >= enough:
            return turn
        if turn >= 2 * recent and best - bests[turn - recent] < hopeless * (enough - best) < np.inf:
            return turn
        slot, rise = turn % PAIRS, value - trail[3, 0]
        slope = bend = change = 0.0
        for i in range(length):
            step = memory[0, slot, i] = point[i] - trail[1, i]
            fall = memory[1, slot, i] = trail[2, i] - gradient[i]
            slope, bend = slope + step * trail[2, i], bend + step * fall
            change += fall * fall
        memory[0, slot, length] = 1 / bend if bend > 1e-10 * slope else 0.0
        if turn and not rise >= _LEAST_RISE * slope:
            top = slope / (2 * (slope - rise))  # the top of the parabola
            for i in range(length):
                point[i] = trail[1, i] + memory[0, slot, i] * (top if top > 0.1 else 0.1)
            continue
        if change < 1e-20 or (0 < (1 - _STEEP) * slope < bend and rise < tolerance * abs(value)):
            return turn
        scale = trail[3, 1] * _LONGER if turn else 1 / math.sqrt(change)
        trail[3, 0], trail[3, 1] = value, bend / change if memory[0, slot, length] else scale
        for i in range(length):
            trail[1, i], trail[2, i] = point[i], gradient[i]
        _redirect(memory, slot, trail[3, 1], gradient)
        for i in range(length):
            point[i] += gradient[i]
    return last


@helper
def _redirect(memory: FloatArray, newest: int, scale: float, gradient: FloatArray) -> None:
    """Turn the gradient into a step, by going through the pairs backwards and then forwards."""
    length = len(gradient)
    for turn in range(2 * PAIRS):
        side = turn // PAIRS
        slot, along = (newest + 1 + turn if side else newest + PAIRS - turn) % PAIRS, 0.0
        for i in range(length if turn == PAIRS else 0):
            gradient[i] *= scale
        for i in range(length):
            along += memory[side, slot, i] * gradient[i]
        along *= memory[0, slot, length]
        move = memory[1, slot, length] - along if side else -along
        memory[1, slot, length] = along
        for i in range(length):
            gradient[i] += move * memory[1 - side, slot, i]


@inlined
def _evaluate(problem: Problem, point: FloatArray, gradient: FloatArray) -> tuple[float, float]:
    """The log-likelihood with and without the slopes' penalty; and the former's `gradient`."""
    places, weights, counts, bounds, units, normal, flatter, priors, most_skew, penalty = problem
    p, (count, q), width, unit = places.shape[1], normal.shape, len(counts), units[-1]
    shapes, likelihood = (count + 1) * width, 0.0
    levels, slopes = zeros(width), zeros((width, count))
    # For the categories, a missing answer and the patterns: the traits and one more, in fours.
    lines = zeros((width + 1 + len(places), count // 4 * 4 + 4))
    by_shape, chances = zeros((2 * count, q)), zeros((width, q), np.float32)
    # A pattern's log density has a term for each trait, one for each feature that it lacks, and a
    # common one. `sums` gathers the derivative by each.
    terms, sums = zeros((count + p + 2, q), np.float32), zeros((count + p + 1, q))

    # A normal trait is blended with a uniform one, and then bent like a lognormal one.
    for t in range(count):
        skew, flat = point[shapes + t] * unit, point[shapes + count + t] * unit
        bend, blend = most_skew * math.sin(skew) + 1e-6, math.sin(flat) * math.sin(flat)
        bending, blending = most_skew * math.cos(skew) / bend, math.sin(2 * flat)
        for g in range(q):
            blended = normal[t, g] + blend * flatter[t, g]
            grown = exp(bend * blended)
            terms[t, g] = node = (grown - 1) / bend
            by_shape[t, g] = (grown * blended - node) * bending
            by_shape[count + t, g] = grown * flatter[t, g] * blending
    for c in range(width):
        levels[c] = point[c] * units[c]
        likelihood += counts[c] * levels[c]
        for t in range(count):
            lines[c, t] = slopes[c, t] = point[(t + 1) * width + c] * units[c]
    _categories(bounds, levels, slopes, priors, terms, chances)

    # Each pattern adds up its answers' slopes, and each category its patterns' expected traits.
    lines[width, count] = 1
    for four in range(0, count + 1, 4):
        for f in range(p):
            for i in range(len(places)):
                add_four(lines, (width + 1 + i, four), (places[i, f], four))
    likelihood += _patterns(places, weights, width, terms, sums, lines[width + 1 :])
    for c in range(width):
        for t in range(count):
            lines[c, t] = 0.0
    for four in range(0, count, 4):
        for i in range(len(places)):
            for f in range(p):
                add_four(lines, (places[i, f], four), (width + 1 + i, four))

    value = likelihood
    for f in range(p):
        for c in range(bounds[f], bounds[f + 1]):
            for t in range(count):
                slope, expected = slopes[c, t], lanes_of(0, np.float64)
                along = expected
                for g in range(0, q, LANES):
                    asked = load(sums, (count + p, g)) - load(sums, (count + f, g))
                    rows = asked * lanes_of(load(chances, (c, g)), np.float64)
                    expected += rows
                    along += rows * lanes_of(load(terms, (t, g)), np.float64)
                    store(sums, (t, g), load(sums, (t, g)) - slope * rows)
                gradient[c] = (counts[c] - total(expected)) * units[c]
                pull = lines[c, t] - total(along) - penalty * slope
                gradient[(t + 1) * width + c] = pull * units[c]
                value -= penalty * slope * slope / 2
    for shape in range(2 * count):
        along = lanes_of(0, np.float64)
        for g in range(0, q, LANES):
            along += load(sums, (shape % count, g)) * load(by_shape, (shape, g))
        gradient[shapes + shape] = total(along) * unit
    return value, likelihood


@helper
def _categories(
    bounds: IntArray,
    levels: FloatArray,
    slopes: FloatArray,
    priors: FloatArray,
    terms: Singles,
    chances: Singles,
) -> None:
    """Fill the `chances` of each category at each node, and the `terms` after the traits'."""
    p, count, q = len(bounds) - 1, slopes.shape[1], len(priors)
    for f in range(p):
        for g in range(0, q, LANES):
            top, odds = lanes_of(-np.inf, np.float32), lanes_of(0, np.float32)
            for c in range(bounds[f], bounds[f + 1]):
                logit = lanes_of(levels[c], np.float32)
                for t in range(count):
                    logit += slopes[c, t] * load(terms, (t, g))
                store(chances, (c, g), logit)
                top = where(logit > top, logit, top)
            for c in range(bounds[f], bounds[f + 1]):
                store(chances, (c, g), _exp(load(chances, (c, g)) - top))
                odds += load(chances, (c, g))
            for c in range(bounds[f], bounds[f + 1]):
                store(chances, (c, g), load(chances, (c, g)) / odds)
            store(terms, (count + f, g), top)
            store(terms, (count + p + 1, g), odds)
        for g in range(q):
            terms[count + f, g] += log(np.float64(terms[count + p + 1, g]))
    for g in range(0, q, LANES):
        common = load(priors, g)
        for f in range(p):
            common -= lanes_of(load(terms, (count + f, g)), np.float64)
        store(terms, (count + p, g), lanes_of(common, np.float32))


@helper
def _patterns(
    places: NDArray[np.uint32],
    weights: FloatArray,
    missing: int,
    terms: Singles,
    sums: FloatArray,
    scores: FloatArray,
) -> float:
    """Gather `sums`, and turn each pattern's `scores` into its expected traits times its weight.

    Past the traits' scores is the number of its missing answers. The last of `terms` is spare.
    Returns the log-likelihood, but for the intercepts.
    """
    (n, p), count, q = places.shape, len(sums) - places.shape[1] - 1, terms.shape[1]
    common, own, likelihood = count + p, count + p + 1, 0.0
    for i in range(n):
        lacking = p if scores[i, count] else 0
        tops, densities = lanes_of(-np.inf, np.float32), lanes_of(0, np.float32)
        for g in range(0, q, LANES):
            level = load(terms, (common, g))
            for t in range(count):
                level += scores[i, t] * load(terms, (t, g))
            store(terms, (own, g), level)
            tops = where(level > tops, level, tops)
        for f in range(lacking):
            if places[i, f] == missing:
                tops = lanes_of(-np.inf, np.float32)
                for g in range(0, q, LANES):
                    level = load(terms, (own, g)) + load(terms, (count + f, g))
                    store(terms, (own, g), level)
                    tops = where(level > tops, level, tops)
        top = highest(tops)
        for g in range(0, q, LANES):
            store(terms, (own, g), _exp(load(terms, (own, g)) - top))
            densities += load(terms, (own, g))
        density = np.float64(total(densities))
        likelihood += weights[i] * (top + math.log(density))
        share = weights[i] / density
        _add(share, terms, own, sums, common)
        for t in range(count):
            means, factor = lanes_of(0, np.float32), share * scores[i, t]
            for g in range(0, q, LANES):
                part = load(terms, (own, g))
                means += part * load(terms, (t, g))
                store(sums, (t, g), load(sums, (t, g)) + factor * lanes_of(part, np.float64))
            scores[i, t] = share * total(means)
        for f in range(lacking):
            if places[i, f] == missing:
                _add(share, terms, own, sums, count + f)
    return likelihood


@helper
def _add(factor: float, terms: Singles, own: int, sums: FloatArray, row: int) -> None:
    for g in range(0, terms.shape[1], LANES):
        more = factor * lanes_of(load(terms, (own, g)), np.float64)
        store(sums, (row, g), load(sums, (row, g)) + more)


@helper
def _exp(x: Lanes) -> Lanes:
    """In single precision, and never under exp(-40): tiny numbers are slow to multiply."""
    x = where(x > -40, x, -40)
    twos = floor(x * (1 / _LN2) + 0.5)
    x -= twos * _LN2
    series = 1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720)))
    return (1 + x * (1 + x * (1 / 2 + x * series))) * power_of_two(twos)
