"""Distances between all pairs of rows: listed, or counted into bins as they are computed."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.ahead import ahead
from tocluster._kernels.distances import squared
from tocluster._kernels.jit import helper, kernel
from tocluster._kernels.lanes import LANES, load, store, zeros

BLOCK = 256
"""The rows whose distances are counted together, while they are in the processor's cache."""


class Bins(NamedTuple):
    """A histogram with two levels, of the bits of floats; those out of range go to its ends.

    Cell c spans `2**shift` keys from `low + (c << shift)`. In it, the bin rises along a line: the
    upper half of `lines[c]` is its intercept, and the lower half its slope in bins to a cell.
    `counts` are narrow so that they stay in the processor's cache; what overflows is `carried`.
    """

    low: int
    shift: int
    lines: NDArray[np.uint64]
    counts: NDArray[np.uint16]
    carried: IntArray


@ahead("f2 f2 f1")
@kernel
def list_distances(values: FloatArray, products: FloatArray, out: FloatArray) -> None:
    """Fill `out` with each pair's Euclidean distance, given the rows' inner `products`."""
    n, p = values.shape
    at = 0
    for i in range(n):
        for j in range(i + 1, n):
            lengths = products[i, i] + products[j, j]
            square = lengths - 2 * products[i, j]
            if square < 1e-4 * lengths:  # the subtraction has cost too many digits
                square = 0.0
                for f in range(p):
                    square += (values[i, f] - values[j, f]) * (values[i, f] - values[j, f])
            out[at] = math.sqrt(square)
            at += 1


@kernel
def count_values(values: FloatArray, bins: Bins) -> None:
    places = zeros(BLOCK, np.uint64)
    for start in range(0, len(values), BLOCK):
        _count(values[start:], min(BLOCK, len(values) - start), bins, places)


@kernel
def count_squares(points: FloatArray, start: int, bins: Bins) -> None:
    """Count the squared distances of the `BLOCK` rows from `start` to each later row."""
    n, p = points.shape
    squares, places, lengths = zeros((2, BLOCK)), zeros(BLOCK, np.uint64), zeros(BLOCK)
    features = zeros((p, BLOCK + 8))  # a power of two apart, they would evict one another
    for i in range(min(BLOCK, n - start)):
        for f in range(p):
            features[f, i] = -2 * points[start + i, f]
            lengths[i] += squared(points[start + i, f])
    for row in range(start + 1, n, 2):
        one, two, first, second = np.uint64(row), np.uint64(min(row + 1, n - 1)), 0.0, 0.0
        for f in range(p):
            first, second = first + squared(points[one, f]), second + squared(points[two, f])
        for i in range(0, BLOCK, LANES):
            a, b = load(lengths, i) + first, load(lengths, i) + second
            for f in range(p):
                a += load(features, (f, i)) * points[one, f]
                b += load(features, (f, i)) * points[two, f]
            store(squares, (0, i), a)
            store(squares, (1, i), b)
        for turn in range(min(2, n - row)):
            _count(squares[turn], min(BLOCK, row + turn - start), bins, places)


@helper
def _count(values: FloatArray, n: int, bins: Bins, places: NDArray[np.uint64]) -> None:
    low, shift, lines, counts, carried = bins
    last, point = low + (lines.size << shift) - (2 << (shift - 32)), np.uint64(32)
    for i in range(n):  # a loop of its own, because this much vectorises
        pattern = np.float64(values[i]).view(np.int64)
        key = pattern if pattern > low else low
        places[i] = ((key if key < last else last) - low) >> (shift - 32)
    for i in range(n, -(-n // 8) * 8):  # fill the last eight, to no effect
        places[i], carried[0] = 0, carried[0] - 1
    for first in range(0, n, 8):
        for i in range(8):  # a fixed number of turns is unrolled
            place = places[np.uint64(first + i)]  # unsigned indices need no wrapping
            line = lines[place >> point]
            at = (line + place * np.uint32(line)) >> point
            counts[at] += 1
            if counts[at] == 0:
                carried[at] += 1 << 16
