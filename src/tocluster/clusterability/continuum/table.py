"""The rows and columns that count, as answers and as measurements."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.lazy import lazy
from tocluster._core.seeds import sample_rows
from tocluster.clusterability.continuum import constants as tuned
from tocluster.clusterability.continuum.answers import Answers, coded
from tocluster.clusterability.valley import groups
from tocluster.clusterability.valley.recording import Recording, find_recording
from tocluster.table.schema import Column


@dataclass(frozen=True, eq=False)
class Table:
    """Copies, derived columns and traces of preparation are as the valley test leaves them."""

    cells: FloatArray
    features: Sequence[Column]
    stream: Callable[[], np.random.Generator]
    """Most tables end at the screen, and never need it."""
    examined: Recording | None = None
    """Of the cells as the valley test takes them; it is needed where some are missing."""
    separated: bool = False
    """Whether a valley has shown groups."""

    @property
    def numbers(self) -> FloatArray:
        return self.examined.values if self.examined else self.cells

    @lazy
    def rng(self) -> np.random.Generator:
        return self.stream()

    @lazy
    def recording(self) -> Recording:
        return self.examined or find_recording(self.cells, self.rng)

    @property
    def sort(self) -> Hashable:
        """Equal for tables that can go through the screen together."""
        return len(self.cells), self.separated, *[feature.kind for feature in self.features]

    def comparable(self, fewest_rows: int) -> bool:
        return self.recording.piles is None and len(self.recording.rows) >= fewest_rows

    def answers(self) -> tuple[IntArray, Answers] | None:
        """Some rows and all their features as answers, where enough of those are items."""
        free = np.flatnonzero(self._free)
        if len(free) < 3 or np.count_nonzero(self._items[free]) < tuned.CATEGORICAL * len(free):
            return None
        rows = self.recording.rows[sample_rows(len(self.recording.rows), tuned.MOST_ROWS, self.rng)]
        values, cells = (x.take(rows, axis=0) for x in (self.recording.values, self.cells))
        values[np.isnan(cells)] = np.nan
        codes = coded(values.take(free, 1), list(compress(self.features, self._free)), banded=True)
        width = int(np.fmax.reduce(codes, initial=0).sum()) + len(free)
        if width > tuned.MOST_INDICATORS:
            return None
        some = sample_rows(len(rows), tuned.MOST_CELLS // width, self.rng)
        return rows[some], Answers.of(codes.take(some, axis=0))

    def measurements(self) -> tuple[IntArray, FloatArray] | None:
        """Some rows that are no outliers, and their features of many values, with ties undone."""
        ordered = np.array([feature.kind != "nominal" for feature in self.features])
        graded = ordered & (self.recording.distinct >= tuned.GRADED)
        chosen = self._free & (graded | ~self._items)
        if np.count_nonzero(chosen) < 2:
            return None
        measured = self.recording.ties(chosen, self.features).undo(self.rng)[0].T
        kept = np.flatnonzero(~groups.strays(measured[None], groups.A_FEW)[0])
        kept = kept[sample_rows(len(kept), tuned.MOST_ROWS, self.rng)]
        return self.recording.rows[kept], measured[kept]

    @lazy
    def _free(self) -> BoolArray:
        return self.recording.free()

    @lazy
    def _items(self) -> BoolArray:
        items = self.recording.ties(np.ones(len(self.features), np.bool_), self.features).items
        return np.array([j in items for j in range(len(self.features))])
