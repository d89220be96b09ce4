"""The cells of any source, before anything is decided about them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tocluster._core.arrays import FloatArray, IntArray
from tocluster.files.cells import as_text, shape_of

if TYPE_CHECKING:
    from pandas import DataFrame

CellArray: TypeAlias = NDArray[np.object_]
Row: TypeAlias = Sequence[Any]


@dataclass(frozen=True)
class Text:
    """A column of text, in which a cell that repeats need be looked at only once."""

    cells: CellArray
    codes: NDArray[np.integer[Any]]
    """Which of them each row holds."""

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Text":
        position: dict[str, int] = {}
        codes = [position.setdefault(cell, len(position)) for cell in cells]
        return cls(np.array(list(position), dtype=object), np.array(codes, dtype=np.int64))

    def __getitem__(self, rows: Any) -> Any:
        return self.cells[self.codes[rows]]


@dataclass(frozen=True)
class Declared:
    """What a source itself says of a column."""

    kind: Literal["", "identifier", "date", "nominal", "ordinal", "scale"] = ""
    order: tuple[str, ...] = ()
    """Ordered categories, lowest first."""
    labels: Mapping[Any, str] = field(default_factory=dict)
    """What its values stand for."""
    coded: bool = False
    """Whether some values were declared to mean "missing", and are blank but in `written`."""


@dataclass(frozen=True)
class Style:
    """How a text file is written."""

    separator: str = ","
    decimal: str = "."
    encoding: str = ""
    """Empty where it is ASCII or new: then UTF-8, marked as such where Excel needs it."""


@dataclass(kw_only=True)
class Sheet:
    """Rows under a header. A cell is in `numbers`, or in `text`, or else it is empty."""

    names: Sequence[str]
    """Empty for a column without one."""
    numbers: FloatArray
    text: dict[int, Text] = field(default_factory=dict)
    """For each column that has any, the cells that are not ready numbers; "" elsewhere."""
    written: "Callable[[], DataFrame] | None" = None
    """Returns every cell as it was written, where `numbers` is not all that there is."""
    lines: IntArray | None = None
    """Each row's number in a text file or sheet. Other sources have no titles or footnotes."""
    empty_lines: Sequence[int] = ()
    """The numbers of the rows whose cells are all empty, which are not among the others."""
    line_word: str = "row"
    title: str = ""
    """Of a workbook's sheet."""
    style: Style | None = None
    """Of a text file."""
    marks: frozenset[str] = frozenset()
    """The decimal marks that the cells in `numbers` were written with."""
    declared: dict[int, Declared] = field(default_factory=dict)
    annotations: frozenset[int] = frozenset()
    """The columns that only describe the rows of a matrix."""
    computed: bool = False
    """Whether a program made the numbers, so that none is a code such as 99, or a total."""
    components: bool = False
    """Whether they are coordinates on one scale, such as principal components."""
    basis: str = ""
    """Where reading made those components, a digest that tells them from any other data's."""
    matrix: "Callable[[], tuple[Any, Sequence[str]] | None] | None" = None
    """Returns the matrix behind such components, with its columns' names, if it is to be had."""
    notes: tuple[str, ...] = ()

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
        breaks = sum(text[row - 1].count("\n") for text in self.text.values()) if self.style else 0
        return bool(self.lines[row] - self.lines[row - 1] - breaks > 1.5 * max(usual, 1))

    def cells(self, column: int) -> Text:
        """One column as text, its numbers too."""
        numbers = self.numbers[:, column]
        text = self.text.get(column) or Text(as_cells([""]), np.zeros(len(numbers), np.int64))
        ready = ~np.isnan(numbers) & (text.cells == "")[text.codes]
        if not ready.any():
            return text
        distinct, which = np.unique(numbers[ready], return_inverse=True)
        codes = text.codes.astype(np.int64)
        codes[ready] = len(text.cells) + which
        return Text(np.append(text.cells, as_cells([*map(as_text, distinct.tolist())])), codes)

    def frame(self) -> "DataFrame":
        """Every cell as it was written."""
        import pandas as pd

        return (
            self.written() if self.written else pd.DataFrame(self.numbers, columns=list(self.names))
        )

    def transposed(self) -> "Sheet":
        """A row for each column. A first column of text, or an axis, gives the names."""
        steps = np.diff(self.numbers[:, 0])
        # Wavelengths, say: they run one way, for long or under a name unlike the observations'.
        unlike = {shape_of(self.names[0])}.isdisjoint(shapes := {*map(shape_of, self.names[1:])})
        is_axis = (steps > 0).all() or (steps < 0).all()
        is_axis &= len(steps) >= 8 or (unlike and len(shapes) == 1)
        named = 0 in self.text or (any(self.names) and (bool(is_axis) or not self.names[0]))
        start, headed = int(named), any(self.names)
        names = [cell.strip() if named else "" for cell in self.cells(0)[:]]
        numbers = self.numbers[:, start:].T
        words: dict[int, list[str]] = {}
        for column, cells in self.text.items():
            for row in np.flatnonzero(cells[:] != "").tolist() if column >= start else ():
                words.setdefault(row + headed, [""] * len(numbers))[column - start] = cells[row]
        if headed:
            names, words[0] = [self.names[0] if named else "", *names], list(self.names[start:])
            numbers = np.column_stack([np.full(len(numbers), np.nan), numbers])
        return Sheet(
            names=names,
            numbers=np.array(numbers, order="C"),
            text={j: Text.of(cells) for j, cells in words.items()},
            written=partial(_transposed_cells, self, start),
            line_word="observation",
            title=self.title,
            style=self.style,
            marks=self.marks,
            declared={0: Declared("identifier")} if headed else {},
            computed=self.computed,
            notes=self.notes,
        )


def _transposed_cells(sheet: Sheet, start: int) -> "DataFrame":
    frame = sheet.frame().set_axis(list(sheet.names), axis=1).iloc[:, start:]
    return frame.reset_index(drop=True).T.reset_index(drop=not any(sheet.names))


def as_cells(cells: Sequence[Any]) -> CellArray:
    """A column as an array of objects."""
    return np.fromiter(cells, dtype=object, count=len(cells))


def split_cells(cells: Sequence[Any]) -> tuple[FloatArray, list[str]]:
    """Python values as their ready numbers, and as text where they are something else."""
    ready = [isinstance(cell, float) or (type(cell) is int and abs(cell) < 1e15) for cell in cells]
    pairs = list(zip(cells, ready, strict=True))
    numbers = np.array([cell if is_number else np.nan for cell, is_number in pairs], dtype=float)
    return numbers, ["" if is_number else as_text(cell) for cell, is_number in pairs]
