"""The distances between all pairs of rows, in little memory however many there are."""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.pairs import BLOCK, Bins, count_squares, count_values, list_distances
from tocluster.clusterability.published.line import Line

Between: TypeAlias = Callable[[slice, slice], FloatArray]
"""The matrix of distances from one run of rows to another."""

MOST_LISTED = 1500
"""Up to this many rows every distance is kept; past it they are counted into bins."""

_BINS = 200_000
_CELLS = 2**12
_FEWEST_BINS_A_CELL = 4
_EVEN_BINS = (
    10_000  # across the pilot's range: the places of the rarest distances decide a bandwidth
)
_PILOT_ROWS = 20
_MOST_FUSED = 32  # features; with more, the product is most of the work, and BLAS does it best
_ABOVE_DIAGONAL = ~np.tri(BLOCK, dtype=np.bool_)


def euclidean_line(values: FloatArray) -> Line:
    """Each pair's Euclidean distance, once."""
    n = len(values)
    if n <= MOST_LISTED:
        centred = values - values.mean(axis=0)
        distances = np.empty(n * (n - 1) // 2)
        list_distances(values, centred @ centred.T, distances)
        return Line.of(distances)
    # About the median, so that an outlier does not cost the other rows their digits.
    centred = values - np.median(values[:: n // 100], axis=0)
    lengths, ones = np.einsum("ij,ij->i", centred, centred), np.ones(n)
    left = np.column_stack([centred, lengths, ones])
    right = np.column_stack([-2 * centred, ones, lengths])
    points = np.ascontiguousarray(centred) if values.shape[1] <= _MOST_FUSED else None
    edges, counts = histogram(lambda rows, others: left[rows] @ right[others].T, n, points)
    return Line.of_bins(np.sqrt(edges), counts)


def listed(between: Between, n: int) -> FloatArray:
    """Each pair's distance, once."""
    parts = []
    with progress.task("Computing distances", n * (n - 1) / 2) as advance:
        for start in range(0, n, _PILOT_ROWS):
            strip = between(slice(start, start + _PILOT_ROWS), slice(start, n))
            parts.append(strip[~np.tri(*strip.shape, dtype=np.bool_)])
            advance(parts[-1].size)
    return np.concatenate(parts)


def histogram(
    between: Between, n: int, points: FloatArray | None = None
) -> tuple[FloatArray, FloatArray]:
    """The edges and counts of bins that hold about equally many of the pairs' distances.

    The bits of a positive float rise with its logarithm, so they place a distance in a coarse
    cell at any scale. The distances from a few rows tell how finely to cut each cell.
    Squared distances between `points` are counted as they are worked out, which is quicker.
    """
    low, shift, first_bin = _plan_bins(between(slice(0, n, n // _PILOT_ROWS), slice(0, n)).ravel())
    bins = _empty_bins(low, shift, first_bin)
    with progress.task("Computing distances", n * (n - 1) / 2) as advance:
        for start in range(0, n, BLOCK):
            if points is not None:
                count_squares(points, start, bins)
                advance(math.comb(n - start, 2) - math.comb(max(n - start - BLOCK, 0), 2))
                continue
            for other in range(start, n, BLOCK):
                block = between(slice(start, start + BLOCK), slice(other, other + BLOCK))
                if other == start:
                    block = block[_ABOVE_DIAGONAL[: len(block), : len(block)]]
                count_values(block.ravel(), bins)
                advance(block.size)
    cell_edges = _cell_edges(low, shift, bins.lines.size)
    edges = np.interp(np.arange(first_bin[-1] + 1), first_bin, cell_edges)
    edges[0] = 0
    return edges, np.add(bins.carried, bins.counts, dtype=np.float64)


def _plan_bins(pilot: FloatArray) -> tuple[int, int, IntArray]:
    """The lowest key, the bits of a cell, and the first bin of each cell.

    No cell straddles a power of two, so its bins are evenly wide.
    """
    positive = pilot[pilot > 0] if pilot.max() > 0 else np.ones(1)
    small = np.partition(positive, positive.size // 1000)[positive.size // 1000]
    # Every row is in the pilot, so by the triangle inequality no square is over 4 times its most.
    low, high = np.array([small * 1e-8, positive.max() * 8]).view(np.int64).tolist()
    shift = ((high - low) // _CELLS).bit_length()
    low = low >> shift << shift
    cells = ((high - low) >> shift) + 1
    count_values(pilot, seen := _empty_bins(low, shift, np.arange(cells + 1)))
    bins = _FEWEST_BINS_A_CELL + (seen.carried + seen.counts) * _BINS // pilot.size
    edges, most = _cell_edges(low, shift, cells), positive.max()
    widths = np.diff(np.clip(edges, 2 * small - most, 2 * most - small))
    bins += (_EVEN_BINS * widths / (most - small or 1.0)).astype(np.int64)
    return low, shift, np.concatenate([[0], np.cumsum(bins)])


def _cell_edges(low: int, shift: int, cells: int) -> FloatArray:
    return (low + (np.arange(cells + 1) << shift)).view(np.float64)


def _empty_bins(low: int, shift: int, first_bin: IntArray) -> Bins:
    """An intercept below 0 wraps round, and so does the sum that it enters."""
    slopes: IntArray = np.diff(first_bin)
    intercepts: IntArray = (first_bin[:-1] - slopes * np.arange(slopes.size)) << 32
    lines, size = (intercepts | slopes).view(np.uint64), first_bin[-1]
    return Bins(low, shift, lines, np.zeros(size, np.uint16), np.zeros(size, np.int64))
