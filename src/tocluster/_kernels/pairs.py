"""Distances between all pairs of rows: listed, or counted into bins as they are computed."""

import math

import numpy as np
from numpy.typing import NDArray

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.ahead import ahead
from tocluster._kernels.jit import kernel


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
def count_keys(
    keys: IntArray,
    low: int,
    shift: int,
    lines: NDArray[np.uint64],
    counts: NDArray[np.uint16],
    carried: IntArray,
) -> None:
    """Add `keys` to a histogram with two levels; those out of range go to its ends.

    Cell c spans `2**shift` keys from `low + (c << shift)`. In it, the bin rises along a line: the
    upper half of `lines[c]` is its intercept, and the lower half its slope in bins to a cell.
    `counts` are narrow so that they stay in the processor's cache; what overflows is `carried`.
    """
    last = low + (lines.size << shift) - (2 << (shift - 32))
    places, point = np.empty(1024, np.uint64), np.uint64(32)  # unsigned indices need no wrapping
    for start in range(0, keys.size, places.size):
        part = keys[start : start + places.size]
        for i in range(part.size):  # a loop of its own, because this much vectorises
            key = part[i] if part[i] > low else low
            places[i] = ((key if key < last else last) - low) >> (shift - 32)
        for i in range(part.size):
            line = lines[places[i] >> point]
            at = (line + places[i] * np.uint32(line)) >> point
            count = np.uint16(counts[at] + 1)
            counts[at] = count
            if count == 0:
                carried[at] += 1 << 16
