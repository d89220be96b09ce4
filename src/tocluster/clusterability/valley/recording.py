"""From values as they were recorded to values as they may have been measured."""

from dataclasses import dataclass, field

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster.clusterability.ties import Levels, spread_columns
from tocluster.clusterability.valley.items import MOST_CATEGORIES, item_valley
from tocluster.clusterability.valley.latent import draw_latent


@dataclass(frozen=True)
class Recording:
    """How the features were recorded. Arrays are features by rows."""

    columns: FloatArray
    levels: Levels
    tied: bool
    items: dict[int, tuple[float, float]] = field(default_factory=dict)
    """Each ordinal or two-valued feature's `item_valley`."""
    censored: dict[int, BoolArray] = field(default_factory=dict)
    """For each feature with a floor or a ceiling, the rows that sit on it."""

    def undo(self, rng: np.random.Generator) -> tuple[FloatArray, FloatArray]:
        """One draw of the measured values, and of what each feature shows on its own.

        There, a value that says nothing of the feature's shape is infinite.
        """
        if not self.tied:
            return self.columns, self.columns
        from scipy.special import ndtri

        joint, n = self.columns.copy(), self.columns.shape[1]
        spread_columns(joint, self.levels, rng)
        own = joint.copy()
        own[list(self.items)] = np.inf
        for j, on_edge in self.censored.items():
            own[j, on_edge] = np.inf
        coarse = np.array(sorted([*self.items, *self.censored]), dtype=np.int64)
        if len(coarse):
            low, high = np.empty((2, len(coarse), n))
            for row, level in enumerate(self.levels[coarse]):
                cuts = ndtri(np.append(0, np.bincount(level).cumsum()) / n)
                low[row], high[row] = cuts[level], cuts[level + 1]
            joint[coarse] = draw_latent(joint, coarse, low, high, rng)
        return joint, own


def find_recording(columns: FloatArray, levels: Levels) -> Recording:
    """Tell items, floors and ceilings from plain rounding."""
    n = columns.shape[1]
    tied = np.flatnonzero(levels.max(axis=1) < n - 1).tolist()
    recording = Recording(columns, levels, bool(tied))
    for j in tied:
        counts = np.bincount(levels[j])
        values = np.empty(len(counts))
        values[levels[j]] = columns[j]
        if len(counts) <= min(MOST_CATEGORIES, n // 2):
            recording.items[j] = item_valley(counts, values)
            continue
        floor, ceiling = _is_floor(counts, values), _is_floor(counts[::-1], -values[::-1])
        if floor or ceiling:
            recording.censored[j] = (levels[j] < floor) | (levels[j] >= len(counts) - ceiling)
    return recording


def _is_floor(counts: IntArray, values: FloatArray) -> bool:
    """Whether the lowest level is a pile that the other values run up against."""
    if counts[0] <= 2 * counts[1] + 2:
        return False
    rest = counts[1:].cumsum()
    start, lower, upper = values[1 + rest.searchsorted(rest[-1] * np.array([0.02, 0.25, 0.75]))]
    return bool(start - values[0] < 1.5 * (upper - lower))
