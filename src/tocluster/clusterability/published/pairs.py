"""The distances between all pairs of rows, in little memory however many there are."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.pairs import count_keys, list_distances
from tocluster.clusterability.published.line import Line

Between: TypeAlias = Callable[[slice, slice], FloatArray]
"""The matrix of distances from one run of rows to another."""

MOST_LISTED = 1500
"""Up to this many rows every distance is kept; past it they are counted into bins."""

_BLOCK = 256  # rows: a block and the counts fit a processor's second cache together
_BINS = 200_000
_CELLS = 2**12
_FEWEST_BINS_A_CELL = 4
_EVEN_BINS = (
    10_000  # across the pilot's range: the places of the rarest distances decide a bandwidth
)
_PILOT_ROWS = 20
_ABOVE_DIAGONAL = ~np.tri(_BLOCK, dtype=np.bool_)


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
    edges, counts = histogram(lambda rows, others: left[rows] @ right[others].T, n)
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


def histogram(between: Between, n: int) -> tuple[FloatArray, FloatArray]:
    """The edges and counts of bins that hold about equally many of the pairs' distances.

    The bits of a positive float rise with its logarithm, so they place a distance in a coarse
    cell at any scale. The distances from a few rows tell how finely to cut each cell.
    """
    low, shift, first_bin = _plan_bins(between(slice(0, n, n // _PILOT_ROWS), slice(0, n)).ravel())
    lines = _lines(first_bin)
    counts, carried = np.zeros(first_bin[-1], np.uint16), np.zeros(first_bin[-1], np.int64)
    with progress.task("Computing distances", n * (n - 1) / 2) as advance:
        for start in range(0, n, _BLOCK):
            for other in range(start, n, _BLOCK):
                block = between(slice(start, start + _BLOCK), slice(other, other + _BLOCK))
                if other == start:
                    block = block[_ABOVE_DIAGONAL[: len(block), : len(block)]]
                count_keys(block.ravel().view(np.int64), low, shift, lines, counts, carried)
                advance(block.size)
    edges = np.interp(np.arange(counts.size + 1), first_bin, _cell_edges(low, shift, lines.size))
    edges[0] = 0
    return edges, (carried + counts).astype(np.float64)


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
    seen, carried = np.zeros(cells, np.uint16), np.zeros(cells, np.int64)
    count_keys(pilot.view(np.int64), low, shift, _lines(np.arange(cells + 1)), seen, carried)
    bins = _FEWEST_BINS_A_CELL + (carried + seen) * _BINS // pilot.size
    edges, most = _cell_edges(low, shift, cells), positive.max()
    widths = np.diff(np.clip(edges, 2 * small - most, 2 * most - small))
    bins += (_EVEN_BINS * widths / (most - small or 1.0)).astype(np.int64)
    return low, shift, np.concatenate([[0], np.cumsum(bins)])


def _cell_edges(low: int, shift: int, cells: int) -> FloatArray:
    return (low + (np.arange(cells + 1) << shift)).view(np.float64)


def _lines(first_bin: IntArray) -> NDArray[np.uint64]:
    """For `count_keys`. An intercept below 0 wraps round, and so does the sum that it enters."""
    slopes: IntArray = np.diff(first_bin)
    intercepts: IntArray = (first_bin[:-1] - slopes * np.arange(slopes.size)) << 32
    return (intercepts | slopes).view(np.uint64)
