"""A validated table of features, and the record of how it was made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.checks import did_you_mean
from tocluster._core.errors import InputError
from tocluster._core.result import UNSAVED
from tocluster._core.text import printable
from tocluster.table import schema

if TYPE_CHECKING:
    from pandas import DataFrame

Kind: TypeAlias = Literal[
    "number", "category", "identifier", "date", "text", "metadata", "constant", "empty"
]


@dataclass(frozen=True)
class Column:
    """One column of the user's table. `reason` says why it is no feature; a feature has none."""

    name: str
    kind: Kind
    reason: str = ""
    numeric: bool = True
    """Whether naming it in `columns` would make it a feature."""
    excluded: bool = False
    """Whether the user left it out."""

    @property
    def used(self) -> bool:
        return not self.reason


@dataclass(frozen=True, kw_only=True)
class DataSummary:
    """What a result says of its data."""

    source: str
    path: str | None = field(default=None, metadata=UNSAVED)
    n_rows: int
    n_rows_left_out: int = 0
    columns: tuple[str, ...]
    left_out: tuple[Column, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Dataset:
    """Complete rows of numeric features, with what was left out and why.

    Attributes
    ----------
    values
        Rows by features; every value is finite and no column is constant.
    columns
        The features' names.
    notes
        A sentence for each thing that was left out or interpreted.
    rows
        The position in `table()` of each row of `values`.
    left_out
        The columns that are no features, each with its `name`, `kind` and `reason`.
    """

    values: FloatArray
    columns: tuple[str, ...]
    notes: tuple[str, ...] = ()
    rows: IntArray
    left_out: tuple[Column, ...] = ()
    source: str
    path: str | None = None
    n_rows_left_out: int = 0
    header: tuple[str, ...]
    """The names of all columns, in the user's order."""
    table: Callable[[], "DataFrame"]
    """Returns the user's own table: every column and data row, in order, as it was written."""

    @cached_property
    def features(self) -> tuple[schema.Column, ...]:
        """What each column of `values` is."""
        return tuple(map(schema.column_of_numbers, self.columns, self.values.T))

    @property
    def kinds(self) -> dict[str, schema.Kind]:
        """Each feature's kind, by its name."""
        return {feature.name: feature.kind for feature in self.features}

    @property
    def inventory(self) -> tuple[Column, ...]:
        """Every column in the user's order, feature or not."""
        unused = {column.name: column for column in self.left_out}
        return tuple(unused.get(name) or Column(name, "number") for name in self.header)

    @property
    def summary(self) -> DataSummary:
        """What a result keeps of this data set."""
        return DataSummary(
            source=self.source,
            path=self.path,
            n_rows=len(self.values),
            n_rows_left_out=self.n_rows_left_out,
            columns=self.columns,
            left_out=self.left_out,
            notes=self.notes,
        )

    def column(self, name: str, *, keyword: str = "labels") -> NDArray[np.object_]:
        """One column as text, such as known groups: a cell for each used row, None if missing.

        `keyword` is the option that an error blames.
        """
        from tocluster.files.cells import as_labels

        cells = self.table()[find_column(name, self.header, keyword)]
        return as_labels(cells.iloc[self.rows])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        n_rows, n_features = self.values.shape
        names = ", ".join(self.columns[:12]) + (", …" if n_features > 12 else "")
        head = f"Dataset from {self.source}: {n_rows:,} x {n_features:,} ({names})"
        return "\n- ".join(map(printable, (head, *self.notes)))


def find_column(typed: str, header: Sequence[str], keyword: str) -> str:
    """The column that a user means: by its name, or by the only one that differs just in case."""
    if typed in header:
        return typed
    alike = [name for name in header if name.casefold() == str(typed).strip().casefold()]
    if len(alike) == 1:
        return alike[0]
    hint = did_you_mean(str(typed), header) or f" The columns are {', '.join(header[:12])}."
    raise InputError(f"There is no column {typed!r}.{hint}", option=keyword)
