"""Nearest neighbours among rows that are grouped into boxes."""

import numpy as np
from numpy.typing import NDArray

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.distances import squared_distances
from tocluster._kernels.jit import kernel
from tocluster._kernels.lanes import zeros


@kernel
def nearest_squares(
    boxes: NDArray[np.float32],
    frames: FloatArray,
    queries: FloatArray,
    own: IntArray,
    out: FloatArray,
) -> None:
    """Fill `out` with each query's squared distance to its nearest row, but for its `own`.

    `frames` (3, features, boxes) holds each box's least values, greatest values and origin, and
    `boxes` (boxes, features, rows of a box) its rows from that origin. `own` counts through all
    their rows. The boxes come from repeated halving, so that their number is a power of two.
    """
    count, p, size = boxes.shape
    away, point, squares = zeros(count), zeros(p, np.float32), zeros(size, np.float32)
    bits = squares.view(np.int32)  # in the same order, and a minimum of integers vectorises
    for q in range(queries.shape[0]):
        for box in range(count):
            away[box] = 0.0
        for f in range(p):
            x = queries[q, f]
            for box in range(count):
                below, above = frames[0, f, box] - x, x - frames[1, f, box]
                gap = below if below > above else above
                away[box] += gap * gap if gap > 0 else 0.0
        home, nearest = 0, np.inf
        for box in range(count):
            if away[box] < nearest:
                home, nearest = box, away[box]
                if nearest == 0:
                    break
        best = np.inf
        for turn in range(count):
            box = home ^ turn  # its own box first, then those that were split from it last
            if away[box] >= best:
                continue
            for f in range(p):
                point[f] = queries[q, f] - frames[2, f, box]
            squared_distances(boxes[box], point, squares)
            if 0 <= own[q] - box * size < size:
                squares[own[q] - box * size] = np.inf
            least = bits[0]
            for i in range(size):
                least = bits[i] if bits[i] < least else least
            bits[0] = least
            best = squares[0] if squares[0] < best else best
        out[q] = best
