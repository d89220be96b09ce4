"""Turning a sheet's text into numbers: decimal marks, units and marks for "missing"."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import BoolArray, FloatArray
from tocluster._core.errors import InputError, option
from tocluster._core.prose import quoted
from tocluster.files.cells import Number, as_text, parse_number, proven_marks
from tocluster.files.sheet import Sheet, Text
from tocluster.table.answers import anchor_of
from tocluster.table.options import ReadOptions

_SAMPLE = 2000
_OTHER = {".": ",", ",": "."}
_SAME_UNIT = {"EUR": "€", "USD": "$", "US$": "$", "GBP": "£", "yr": "year", "yrs": "year"}


@dataclass
class Parsed:
    """What a column's text turned out to be."""

    is_word: BoolArray
    """The rows that hold neither a number nor a mark for "missing"."""
    bare: bool = True
    """Whether its numbers stand without a unit or a label."""
    remark: str = ""
    """How the text was read, with {} for the column's name."""
    problem: InputError | None = None
    """Why the numbers cannot be trusted; it matters only if the column is used."""


def parse_text(sheet: Sheet, names: Sequence[str], options: ReadOptions) -> dict[int, Parsed]:
    """Move the numbers among `sheet.text` into `sheet.numbers`, and say what else there is."""
    parsed, found = {}, {}
    for j, text in sheet.text.items():
        if len(text.cells) > _SAMPLE and _is_plainly_text(text, sheet.numbers[:, j]):
            parsed[j] = Parsed((text.cells != "")[text.codes])
        else:
            found[j] = _numbers_in(text.cells)
    # One number in a column of text, such as "1.2" among names, proves nothing about the file.
    numeric = (n.values() for n in found.values() if 2 * sum(map(bool, n.values())) >= len(n) - 1)
    file_marks = sheet.marks.union(*map(proven_marks, numeric))
    for j, numbers in found.items():
        parsed[j] = _Column(sheet, j, names[j], numbers, options).parse(file_marks)
    return parsed


def _numbers_in(cells: Iterable[str]) -> dict[str, Number | None]:
    found: dict[str, Number | None] = dict.fromkeys(cells)
    for position, cell in enumerate(found):
        found[cell] = parse_number(cell)
        if not position % 10_000:
            progress.stop_if_cancelled()
    return found


def _is_plainly_text(text: Text, numbers: FloatArray) -> bool:
    """Whether a sample of a long column shows only words, which spares reading each of them."""
    step = max(1, len(numbers) // _SAMPLE)
    sample = set(text[::step])
    if len(sample) < _SAMPLE // 10 or not np.isnan(numbers[::step]).all():
        return False
    return not any(map(parse_number, sample))


@dataclass(frozen=True)
class _Column:
    """The text of one column; `found` has the number, if any, in each distinct cell."""

    sheet: Sheet
    column: int
    name: str
    found: Mapping[str, Number | None]
    options: ReadOptions

    def parse(self, file_marks: frozenset[str]) -> Parsed:
        text, parsed = self.sheet.text[self.column], Parsed(np.empty(0, dtype=bool))
        others = [cell for cell, number in self.found.items() if not number]
        words = {cell for cell in others if not self.options.is_missing(cell.strip(), self.name)}
        values = self._numbers(parsed, file_marks) if len(others) < len(self.found) else {}
        if words == {"None"} and (values or len(self._ready())):  # Python's, and no answer
            words = set()
        # A scale whose ends are labelled: 1 = never, 2, 3, 4, 5 = always.
        anchors = {cell: anchor_of(cell.strip()) for cell in words if len(self.found) <= 15}
        if anchors and None not in anchors.values() and len({*anchors.values()}) == len(words):
            values |= {cell: float(anchor or 0) for cell, anchor in anchors.items()}
            words, parsed.bare = set(), False
        if values:
            filled = np.array([values.get(cell, np.nan) for cell in text.cells])[text.codes]
            np.copyto(self.sheet.numbers[:, self.column], filled, where=~np.isnan(filled))
        parsed.is_word = np.array([cell in words for cell in text.cells], dtype=bool)[text.codes]
        return parsed

    def _numbers(self, parsed: Parsed, file_marks: frozenset[str]) -> dict[str, float]:
        numbers = {cell: number for cell, number in self.found.items() if number}
        doubtful = next((cell for cell in numbers if numbers[cell].ambiguous), None)
        mark = "" if doubtful is None else self._decimal_mark(list(numbers.values()), file_marks)
        if doubtful is not None and not mark:
            point, comma = (as_text(numbers[doubtful].value(each)) for each in ".,")
            parsed.problem = InputError(
                f"{quoted(self.name)} could hold thousands or decimals: {self._locate(doubtful)} "
                f"is {point} with {option('decimal', '.')} and {comma} with "
                f"{option('decimal', ',')}. Add one of them.",
                option="decimal",
            )
        elif doubtful is not None and not (self.options.decimal or file_marks):
            parsed.remark = (
                f"In {{}}, 1{mark}234 is taken as a decimal and 1{_OTHER[mark]}234 as over a "
                f"thousand; if that is wrong, add {option('decimal', _OTHER[mark])}."
            )
        if units := sorted({number.unit for number in numbers.values()} - {""}):
            parsed.bare = False
            parsed.problem = parsed.problem or self._mixed_units(numbers, units)
            parsed.remark = (
                parsed.remark or f"The numbers in {{}} are read without their {units[0]}."
            )
        return {cell: number.value(mark) for cell, number in numbers.items()}

    def _decimal_mark(self, numbers: list[Number], file_marks: frozenset[str]) -> str:
        """What settles cells such as 2,720: the column, the user, the file, or else custom."""
        own, separator = proven_marks(numbers), self.sheet.style and self.sheet.style.separator
        for marks in (own, set(self.options.decimal or ""), file_marks):
            if len(marks) == 1:
                return min(marks)
        doubtful = [number for number in numbers if number.ambiguous]
        used = {"." if abs(number.point) < abs(number.comma) else "," for number in doubtful}
        if own or len(used) > 1:
            return ""
        if separator == ",":
            return "."
        # Beside whole numbers such as 987, 1.234 is the next one up.
        whole = np.abs([*self._ready(), *(n.point for n in numbers if n.point == n.comma)])
        as_decimals = np.median([min(abs(number.point), abs(number.comma)) for number in doubtful])
        if len(whole) and not (whole % 1).any() and np.median(whole) > max(99, 10 * as_decimals):
            return _OTHER[min(used)]
        custom = "," if separator == ";" else "."
        return custom if used == {custom} else ""

    def _mixed_units(self, numbers: dict[str, Number], units: list[str]) -> InputError | None:
        examples = {number.unit: cell for cell, number in reversed(numbers.items())}
        # 15% beside a bare 0.15 is one value on two scales; 15% beside a bare 20 is not.
        bare = np.abs([*self._ready(), *(n.value(".") for n in numbers.values() if not n.unit)])
        if len({_SAME_UNIT.get(unit, unit).removesuffix("s") for unit in units}) > 1:
            other = self._locate(examples[units[-1]])
        elif units == ["%"] and 0 < bare.max(initial=0) <= 1:
            other = f"a bare {as_text(float(bare.max()))}"
        else:
            return None
        return InputError(
            f"{quoted(self.name)} mixes units: {self._locate(examples[units[0]])}, and {other}. "
            f"Put the column in one unit, or add {self.options.adding('exclude', self.name)}."
        )

    def _ready(self) -> FloatArray:
        """The numbers of this column that did not come as text."""
        numbers = self.sheet.numbers[:, self.column]
        return numbers[np.isfinite(numbers)]

    def _locate(self, cell: str) -> str:
        row = int(np.argmax(self.sheet.text[self.column][:] == cell))
        return f"{quoted(cell.strip())} in {self.sheet.place(row)}"
