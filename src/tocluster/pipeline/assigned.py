"""Rows with their clusters: how these are numbered, and how they go back into the user's table."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.files import StrPath
from tocluster._core.result import UNSAVED, Result, plain
from tocluster.pipeline.steps import UNASSIGNED
from tocluster.table.dataset import Dataset, DataSummary

if TYPE_CHECKING:
    from pandas import DataFrame


def by_size(labels: IntArray, values: FloatArray) -> IntArray:
    """The clusters that have rows, largest first; of equal ones, that with the lowest values."""
    present, sizes = np.unique(labels[labels != UNASSIGNED], return_counts=True)

    def place(index: int) -> tuple[int, list[float]]:
        if np.count_nonzero(sizes == sizes[index]) == 1:
            return -sizes[index], []
        ordered = np.sort(np.nan_to_num(values[labels == present[index]], nan=np.inf), axis=0)
        return -sizes[index], [*ordered[len(ordered) // 2], *ordered[0], *ordered[-1]]

    order: IntArray = present[sorted(range(len(present)), key=place)]
    return order


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Assigned(Result):
    """What every result that assigns rows holds."""

    labels: IntArray
    memberships: FloatArray
    rows: IntArray
    data: DataSummary
    dataset: Dataset = field(metadata=UNSAVED)
    names: tuple[str, ...]
    """Of the clusters; none where there are none."""

    @property
    def certainty(self) -> FloatArray:
        """Each row's membership of its own cluster; NaN for a row that is in none."""
        own = self.memberships[np.arange(len(self.labels)), self.labels]
        return np.where(self.labels == UNASSIGNED, np.nan, own.clip(0, 1))

    def row_notes(self) -> list[tuple[BoolArray, str]]:
        """What `cluster_note` says of which rows; a later one takes precedence."""
        none = "in no cluster" if self.names else "no evidence of clusters"
        return [(self.labels == UNASSIGNED, none)]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"certainty": plain(self.certainty)}

    def to_frame(self) -> "DataFrame":
        """The user's rows, all of them and in order, with their clusters and memberships."""
        return self.dataset.with_columns(self.added_columns())

    def save(self, path: StrPath) -> None:
        """Write `to_frame()` as CSV or xlsx; never over the file that was read."""
        self.dataset.save(self.added_columns(), path)

    def to_bytes(self, suffix: str) -> bytes:
        """What `save` writes to a file whose name ends so."""
        return self.dataset.to_bytes(self.added_columns(), suffix)

    def added_columns(self) -> dict[str, Any]:
        """What the user's table gains, for the rows that were used."""
        note = np.full(len(self.labels), "", dtype=object)
        for rows, text in self.row_notes():
            note[rows] = text
        numbered = self.names == tuple(map(str, range(len(self.names))))
        names = np.array([*self.names, None], dtype=object)
        return {
            "cluster": self.labels if numbered else names[self.labels],
            "certainty": self.certainty.round(4),
            "cluster_note": note,
            **{f"membership_{i}": self.memberships[:, i].round(4) for i in range(len(self.names))},
        }
