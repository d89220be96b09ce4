"""The rows and the dimensions of a data set in which clusters are looked for."""

from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.lockstep import Search, together
from tocluster._core.seeds import stream
from tocluster.clusterability.valley import Valley
from tocluster.models.sampling import sample_keeping_groups
from tocluster.pipeline.narrowing import narrowing

FITTED_ROWS = 10_000
"""Past this many rows, the clusters are found in a sample of this size."""


@dataclass(eq=False, slots=True)
class Seen:
    rows: IntArray
    """Those that count, in an order of their own, so that the data's cannot change the clusters."""
    centre: FloatArray
    unit: float
    values: FloatArray
    """Those rows, from the `centre` and in that `unit`, until the search is over."""
    axes: FloatArray | None
    """Of wide data, the way to fewer dimensions."""

    @staticmethod
    def of(values: FloatArray, valley: Valley) -> Search["Seen"]:
        rows = _rows_that_count(valley)
        centre, unit, values = yield from together(_centred, values, rows)
        return Seen(rows, centre, unit, values.take(rows, axis=0), narrowing(values, valley))

    def narrowed(self, values: FloatArray) -> FloatArray:
        return values if self.axes is None else values @ self.axes


def _centred(values: FloatArray, rows: IntArray) -> list[tuple[FloatArray, float, FloatArray]]:
    counted = values[np.arange(len(values))[:, None], rows]
    centres = np.full(rows.shape[1], 1 / rows.shape[1]) @ counted
    centred = np.subtract(values, centres[:, None], order="C")
    flat = centred.reshape(len(values), -1)
    units = np.maximum(flat.max(axis=1), -flat.min(axis=1))
    units[units == 0] = 1
    flat /= units[:, None]
    return list(zip(centres, units.tolist(), centred, strict=True))


def _rows_that_count(valley: Valley) -> IntArray:
    """Those that the test counted, without its outliers; or a sample of them."""
    rows, piles = valley.recording.rows, valley.recording.piles
    if 0 < 4 * len(valley.outliers) < len(rows):
        counts = np.ones(len(valley.labels), np.bool_)
        counts[valley.outliers] = False
        rows = rows[counts[rows]]
    if len(rows) <= FITTED_ROWS:
        return rows
    groups = valley.labels if piles is None else piles
    return rows[sample_keeping_groups(groups[rows], FITTED_ROWS, stream(0))]
