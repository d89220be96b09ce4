"""The cells of any source, before anything is decided about them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tocluster._core.arrays import FloatArray, IntArray
from tocluster.files.cells import as_text, shape_of
from tocluster.table.dataset import Kind

if TYPE_CHECKING:
    from pandas import DataFrame

CellArray: TypeAlias = NDArray[np.object_]
Row: TypeAlias = Sequence[Any]


@dataclass(kw_only=True)
class Table:
    """Rows under a header. A cell is in `numbers`, or in `text`, or else it is empty."""

    names: Sequence[str]
    """As written; empty for a column without one."""
    numbers: FloatArray
    text: dict[int, CellArray] = field(default_factory=dict)
    """For each column that has any, the cells that are not ready numbers; "" elsewhere."""
    lines: IntArray | None = None
    """Each row's number in a text file or sheet. Other sources have no titles or footnotes."""
    line_word: str = "row"
    separator: str = ""
    marks: frozenset[str] = frozenset()
    """The decimal marks that the cells in `numbers` were written with."""
    declared: dict[int, Kind] = field(default_factory=dict)
    """The columns whose type says that they are no features."""
    coded: bool = True
    """Whether a number such as 99 may stand for "missing"; in a matrix of counts it does not."""
    notes: tuple[str, ...] = ()
    frame: "Callable[[], DataFrame] | None" = None
    """The user's own frame, where there is one."""

    @property
    def is_array(self) -> bool:
        """Whether the numbers came bare, so that whoever made them chose them as the data."""
        return self.lines is None and not self.text and not any(self.names)

    def place(self, row: int) -> str:
        """Where the user finds a row: "line 8"."""
        return f"{self.line_word} {row + 1 if self.lines is None else self.lines[row]}"

    def is_set_off(self, row: int) -> bool:
        """Whether an empty line comes before this row, in a table that has few of them."""
        if self.lines is None or not 0 < row < len(self.lines):
            return False
        usual = (self.lines[row - 1] - self.lines[0]) / max(row - 1, 1)
        return bool(self.lines[row] - self.lines[row - 1] > 1.5 * max(usual, 1))

    def cells(self, column: int) -> CellArray:
        """One column, numbers and text together."""
        numbers = self.numbers[:, column]
        cells = self.text[column].copy() if column in self.text else blank_cells(len(numbers))
        ready = np.flatnonzero(~np.isnan(numbers) & (cells == ""))
        cells[ready] = [
            int(x) if x % 1 == 0 and abs(x) < 1e16 else x for x in numbers[ready].tolist()
        ]
        return cells

    def transposed(self) -> "Table":
        """A row for each column. A first column of text, or an axis, gives the names."""
        steps = np.diff(self.numbers[:, 0])
        # Wavelengths, say: they run one way, for long or under a name unlike the observations'.
        unlike = {shape_of(self.names[0])}.isdisjoint(shapes := {*map(shape_of, self.names[1:])})
        is_axis = (steps > 0).all() or (steps < 0).all()
        is_axis &= len(steps) >= 8 or (unlike and len(shapes) == 1)
        named = 0 in self.text or (any(self.names) and (bool(is_axis) or not self.names[0]))
        start = int(named)
        names = [as_text(cell) if named else "" for cell in self.cells(0)]
        numbers = self.numbers[:, start:].T
        text: dict[int, CellArray] = {}
        for column, cells in self.text.items():
            for row in np.flatnonzero(cells != "").tolist() if column >= start else ():
                if row not in text:
                    text[row] = blank_cells(len(numbers))
                text[row][column - start] = cells[row]
        table = replace(self, names=names, numbers=np.array(numbers, order="C"), text=text)
        table.lines, table.line_word, table.declared, table.frame = None, "observation", {}, None
        if any(self.names):
            table.names = [self.names[0] if named else "", *names]
            table.numbers = np.column_stack([np.full(len(numbers), np.nan), numbers])
            table.text = {row + 1: cells for row, cells in text.items()}
            table.text[0] = as_cells(self.names[start:])
            table.declared = {0: "identifier"}
        return table


def as_cells(cells: Sequence[Any]) -> CellArray:
    """A column as an array of objects."""
    return np.fromiter(cells, dtype=object, count=len(cells))


def split_cells(cells: Sequence[Any]) -> tuple[FloatArray, CellArray | None]:
    """A column of Python values as its ready numbers, and whatever else it holds."""
    if set(map(type, cells)) <= {float}:
        return np.array(cells, dtype=float), None
    ready = np.array([isinstance(cell, float) or _is_small_int(cell) for cell in cells], dtype=bool)
    text, numbers = as_cells(cells), np.full(len(cells), np.nan)
    numbers[ready], text[ready] = text[ready], ""
    return numbers, text if (text != "").any() else None


def _is_small_int(cell: object) -> bool:
    return type(cell) is int and abs(cell) < 10**15


def blank_cells(n_rows: int) -> CellArray:
    """A column of empty cells."""
    return np.full(n_rows, "", dtype=object)
