"""Turning a table's text into numbers: decimal marks, units and ordered answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import BoolArray, FloatArray
from tocluster._core.errors import InputError, option
from tocluster._core.prose import quoted
from tocluster.files.answers import TRUTH, anchor_of
from tocluster.files.cells import Number, as_text, fold, parse_number, proven_marks
from tocluster.files.options import Options
from tocluster.files.sheet import CellArray, Table

_SAMPLE = 2000
_OTHER = {".": ",", ",": "."}
_SAME_UNIT = {"EUR": "€", "USD": "$", "US$": "$", "GBP": "£", "yr": "year", "yrs": "year"}


@dataclass
class Parsed:
    """What a column's text turned out to be."""

    is_word: BoolArray
    """The cells that are neither numbers nor missing."""
    faithful: bool = True
    """Whether the numbers say all that the text said."""
    yes_or_no: bool = False
    remark: str = ""
    """How the text was read, with {} for the column's name."""
    problem: InputError | None = None
    """Why the numbers cannot be trusted; it matters only if the column becomes a feature."""


def parse_text(table: Table, names: Sequence[str], options: Options) -> dict[int, Parsed]:
    """Move the numbers among `table.text` into `table.numbers`, and say what else there is."""
    parsed = {}
    found: dict[int, dict[Any, Number | None]] = {}
    for j, cells in table.text.items():
        if len(cells) > _SAMPLE and _is_plainly_text(cells, table.numbers[:, j]):
            parsed[j] = Parsed(cells != "")
        else:
            found[j] = dict.fromkeys(cells)
            for position, cell in enumerate(found[j]):
                found[j][cell] = parse_number(as_text(cell))
                if not position % 10_000:
                    progress.stop_if_cancelled()
    # One number in a column of text, such as "1.2" among names, proves nothing about the file.
    numeric = (n.values() for n in found.values() if 2 * sum(map(bool, n.values())) >= len(n) - 1)
    file_marks = table.marks.union(*map(proven_marks, numeric))
    for j, numbers in found.items():
        progress.stop_if_cancelled()
        parsed[j] = _Text(table, j, names[j], numbers, options).parse(file_marks)
    return parsed


def _is_plainly_text(cells: CellArray, numbers: FloatArray) -> bool:
    """Whether a sample of a long column shows only words, which spares reading each of them."""
    step = len(cells) // _SAMPLE
    sample = {as_text(cell) for cell in cells[::step]}
    if len(sample) < _SAMPLE // 10 or not np.isnan(numbers[::step]).all():
        return False
    return not any(map(parse_number, sample))


@dataclass(frozen=True)
class _Text:
    """The text of one column; `found` has the number, if any, in each distinct cell."""

    table: Table
    column: int
    name: str
    found: Mapping[Any, Number | None]
    options: Options

    def parse(self, file_marks: frozenset[str]) -> Parsed:
        cells, numbers = self.table.text[self.column], self.table.numbers[:, self.column]
        others = {cell: as_text(cell) for cell, number in self.found.items() if not number}
        words = {cell for cell in others if not self.options.is_missing(others[cell], self.name)}
        parsed = Parsed(np.zeros(len(cells), dtype=bool))
        if len(others) < len(self.found):
            values = self._numbers(parsed, file_marks)
            # A scale whose ends are labelled: 1 = never, 2, 3, 4, 5 = always.
            anchors = {cell: anchor_of(others[cell]) for cell in words}
            if words and len(self.found) <= 15 and None not in anchors.values():
                values |= {cell: float(anchor or 0) for cell, anchor in anchors.items()}
                words, parsed.faithful = set(), False
        else:
            values = self._answers(parsed, {cell: fold(others[cell]) for cell in others}, words)
            words -= values.keys()
        declared = self.options.missing_words(self.name)
        if declared and not declared.isdisjoint(map(fold, others.values())):
            parsed.faithful = False
        if values:
            filled = np.array([values.get(cell, np.nan) for cell in cells])
            np.copyto(numbers, filled, where=~np.isnan(filled))
        if words and words | {""} >= self.found.keys():
            parsed.is_word = cells != ""
        elif words:
            parsed.is_word = np.array([cell in words for cell in cells], dtype=bool)
        return parsed

    def _answers(self, parsed: Parsed, folded: dict[Any, str], words: set[Any]) -> dict[Any, float]:
        """The scores of ordered answers, or of yes and no."""
        present = set(folded.values())
        scale = max(self.options.scales, key=lambda s: len(present.intersection(s)), default={})
        if not present.isdisjoint(scale):
            self.table.declared.pop(self.column, None)
            lowest, *_, highest = map(quoted, scale)
            parsed.remark = (
                f"The answers in {{}} are scored from 1 ({lowest}) to {len(scale)} ({highest})."
            )
        elif words and all(folded[cell] in TRUTH for cell in words) and not len(self._ready()):
            scale, parsed.yes_or_no, parsed.remark = TRUTH, True, "In {}, yes is 1 and no is 0."
        parsed.faithful = not parsed.remark
        return {cell: scale[text] for cell, text in folded.items() if text in scale}

    def _numbers(self, parsed: Parsed, file_marks: frozenset[str]) -> dict[Any, float]:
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
            parsed.problem = parsed.problem or self._mixed_units(numbers, units)
            parsed.remark = (
                parsed.remark or f"The numbers in {{}} are read without their {units[0]}."
            )
        parsed.faithful = not (units or parsed.problem)
        return {cell: number.value(mark) for cell, number in numbers.items()}

    def _decimal_mark(self, numbers: list[Number], file_marks: frozenset[str]) -> str:
        """What settles cells such as 2,720: the column, the user, the file, or else custom."""
        own = proven_marks(numbers)
        for marks in (own, set(self.options.decimal or ""), file_marks):
            if len(marks) == 1:
                return min(marks)
        doubtful = [number for number in numbers if number.ambiguous]
        used = {"." if abs(number.point) < abs(number.comma) else "," for number in doubtful}
        if own or len(used) > 1:
            return ""
        if self.table.separator == ",":
            return "."
        # Beside whole numbers such as 987, 1.234 is the next one up.
        whole = np.abs([*self._ready(), *(n.point for n in numbers if n.point == n.comma)])
        as_decimals = np.median([min(abs(number.point), abs(number.comma)) for number in doubtful])
        if len(whole) and not (whole % 1).any() and np.median(whole) > max(99, 10 * as_decimals):
            return _OTHER[min(used)]
        custom = "," if self.table.separator == ";" else "."
        return custom if used == {custom} else ""

    def _mixed_units(self, numbers: dict[Any, Number], units: list[str]) -> InputError | None:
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
            f"Put the column in one unit, or add {option('exclude', self.name)}."
        )

    def _ready(self) -> FloatArray:
        """The numbers of this column that did not come as text."""
        numbers = self.table.numbers[:, self.column]
        return numbers[np.isfinite(numbers)]

    def _locate(self, cell: object) -> str:
        row = int(np.argmax(self.table.text[self.column] == cell))
        return f"{quoted(as_text(cell))} in {self.table.place(row)}"
