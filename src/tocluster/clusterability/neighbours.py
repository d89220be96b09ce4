"""Exact nearest neighbours, by scanning only the boxes of rows that could hold one."""

import math

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.nearest import nearest_squares

_VALUES_A_STEP = 1_000_000_000  # compared at worst between two chances to cancel


def nearest_distances(
    values: FloatArray, probes: FloatArray, rows: IntArray
) -> tuple[FloatArray, FloatArray]:
    """The distance of each probe to its nearest row, and of each of `rows` to its nearest other."""
    members = _partition(values)
    filled = members >= 0
    boxes = np.ascontiguousarray(values[members].transpose(0, 2, 1))
    boxes.transpose(0, 2, 1)[~filled] = np.nan
    bounds = np.array([np.fmin.reduce(boxes, axis=2).T, np.fmax.reduce(boxes, axis=2).T], order="C")
    boxes.transpose(0, 2, 1)[~filled] = np.inf
    place = np.empty(len(values), np.int64)
    place[members[filled]] = np.flatnonzero(filled)

    queries = np.concatenate([probes, values[rows]])
    own = np.concatenate([np.full(len(probes), -1), place[rows]])
    order = _partition(queries).ravel()  # near ones in turn find their boxes still in the cache
    order = order[order >= 0]
    queries, own = queries[order], own[order]
    squares, step = np.empty(len(queries)), 1 + _VALUES_A_STEP // values.size
    with progress.task("Finding neighbours", len(queries)) as advance:
        for start in range(0, len(queries), step):
            part = slice(start, start + step)
            nearest_squares(boxes, bounds, queries[part], own[part], squares[part])
            advance(squares[part].size)
    distances = np.sqrt(squares)[np.argsort(order)]
    return distances[: len(probes)], distances[len(probes) :]


def _partition(values: FloatArray) -> IntArray:
    """Rows by box, padded with -1: each box is halved along its widest feature, again and again."""
    size, boxes = max(200, math.isqrt(len(values)) // 2), [np.arange(len(values))]
    while len(boxes[-1]) > size:
        halves = []
        for rows in boxes:
            widest, half = np.ptp(values[rows[:: len(rows) // 32]], axis=0).argmax(), len(rows) // 2
            order = np.argpartition(values[rows, widest], half)
            halves += rows[order[:half]], rows[order[half:]]
        boxes = halves
    members = np.full((len(boxes), len(boxes[-1])), -1)
    for member, rows in zip(members, boxes, strict=True):
        member[: len(rows)] = rows
    return members
