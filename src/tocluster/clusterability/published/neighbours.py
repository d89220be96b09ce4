"""Nearest neighbours, by scanning only the boxes of rows that could hold one.

Memory sets the pace, so a box holds its rows in single precision, from an origin of its own: a
distance is right to about 1e-7 of a box's width.
"""

import math

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray, aligned
from tocluster._kernels.nearest import nearest_squares

_VALUES_A_STEP = 1_000_000_000  # compared at worst between two chances to cancel


def nearest_distances(
    values: FloatArray, probes: FloatArray, rows: IntArray
) -> tuple[FloatArray, FloatArray]:
    """The distance of each probe to its nearest row, and of each of `rows` to its nearest other."""
    unit = float(values.max() - values.min()) or 1.0
    members = _partition(values)
    filled = members >= 0
    grouped = values.take(np.where(filled, members, members[:, :1]), axis=0)
    grouped = np.divide(grouped.transpose(0, 2, 1), unit, order="C")
    origins = grouped[:, :, grouped.shape[2] // 2]
    frames = np.array([grouped.min(axis=2).T, grouped.max(axis=2).T, origins.T], order="C")
    # Rows at infinity fill each box to a multiple of 16, so that each feature starts a cache line.
    size = members.shape[1]
    boxes = aligned((*origins.shape, size + -size % 16), np.float32)
    boxes.fill(np.inf)
    np.subtract(grouped, origins[:, :, None], out=boxes[:, :, :size], where=filled[:, None, :])
    place = np.empty(len(values), np.int64)
    box, row = np.nonzero(filled)
    place[members[filled]] = box * boxes.shape[2] + row

    queries = np.concatenate([probes, values[rows]])
    own = np.concatenate([np.full(len(probes), -1), place[rows]])
    order = _partition(queries).ravel()  # near ones in turn find their boxes still in the cache
    order = order[order >= 0]
    queries, own = queries[order] / unit, own[order]
    squares, step = np.empty(len(queries)), 1 + _VALUES_A_STEP // values.size
    with progress.task("Finding neighbours", len(queries)) as advance:
        for start in range(0, len(queries), step):
            part = slice(start, start + step)
            nearest_squares(boxes, frames, queries[part], own[part], squares[part])
            advance(squares[part].size)
    distances = unit * np.sqrt(squares)[np.argsort(order)]
    return distances[: len(probes)], distances[len(probes) :]


def _partition(values: FloatArray) -> IntArray:
    """Rows by box, padded with -1: each box is halved along its widest feature, again and again."""
    size, boxes = max(256, math.isqrt(len(values)) // 2), [np.arange(len(values))]
    while len(boxes[-1]) > size:
        halves: list[IntArray] = []
        for rows in boxes:
            widest, half = np.ptp(values[rows[:: len(rows) // 32]], axis=0).argmax(), len(rows) // 2
            order = np.argpartition(values[rows, widest], half)
            halves += rows[order[:half]], rows[order[half:]]
        boxes = halves
    members = np.full((len(boxes), len(boxes[-1])), -1)
    for member, rows in zip(members, boxes, strict=True):
        member[: len(rows)] = rows
    return members
