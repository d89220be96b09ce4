"""Distances between all pairs of rows: listed, or counted into bins as they are computed."""

import math

import numpy as np
from numpy.typing import NDArray

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.jit import kernel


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
    keys: IntArray, low: int, shift: int, first_bin: IntArray, counts: NDArray[np.uint32]
) -> None:
    """Add `keys` to a histogram with two levels; those out of range go to its ends.

    Cell c spans `2**shift` keys from `low + (c << shift)`, and is cut evenly into the bins from
    `first_bin[c]` up to `first_bin[c + 1]`.
    """
    last = low + ((first_bin.size - 1) << shift) - 1
    for i in range(keys.size):
        key = keys[i] if keys[i] > low else low
        key = (key if key < last else last) - low
        cell = np.uint64(key >> shift)  # unsigned, so that numba skips its test for a negative
        start = first_bin[cell]
        within = (key >> (shift - 32)) & 0xFFFFFFFF
        bins = first_bin[cell + np.uint64(1)] - start
        counts[np.uint64(start + ((within * bins) >> 32))] += 1
