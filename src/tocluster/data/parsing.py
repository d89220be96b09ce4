"""Turning a table's text into numbers: decimal marks, units and ordered answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import BoolArray
from tocluster._core.errors import InputError, option
from tocluster.data.answers import TRUTH
from tocluster.data.cells import Number, as_text, fold, parse_number, proven_marks
from tocluster.data.options import Options
from tocluster.data.prose import quoted
from tocluster.data.table import CellArray, Table

_SAMPLE = 2000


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
    parsed, found = {}, {}
    for j, cells in table.text.items():
        progress.stop_if_cancelled()
        if len(cells) > _SAMPLE and _is_plainly_text(cells, table, j, options):
            parsed[j] = Parsed(cells != "")
        else:
            found[j] = {cell: parse_number(as_text(cell)) for cell in dict.fromkeys(cells)}
    # One number in a column of text, such as "1.2" among names, proves nothing about the file.
    numeric = (n.values() for n in found.values() if 2 * sum(map(bool, n.values())) >= len(n) - 1)
    file_marks = table.marks.union(*map(proven_marks, numeric))
    for j, numbers in found.items():
        progress.stop_if_cancelled()
        parsed[j] = _parse_column(table, j, names[j], numbers, file_marks, options)
    return parsed


def _is_plainly_text(cells: CellArray, table: Table, column: int, options: Options) -> bool:
    """Whether a sample of a long column shows only words, which spares reading each of them."""
    step = len(cells) // _SAMPLE
    sample = {as_text(cell) for cell in cells[::step]}
    if len(sample) < _SAMPLE // 10 or not np.isnan(table.numbers[::step, column]).all():
        return False
    return not any(map(parse_number, sample))


def _parse_column(
    table: Table,
    column: int,
    name: str,
    found: Mapping[Any, Number | None],
    file_marks: frozenset[str],
    options: Options,
) -> Parsed:
    cells = table.text[column]
    numbers = {cell: number for cell, number in found.items() if number}
    others = {cell: as_text(cell) for cell in found if cell not in numbers}
    words = {cell for cell, text in others.items() if not options.is_missing(text, name)}
    parsed = Parsed(np.zeros(len(cells), dtype=bool))
    parsed.faithful = not any(fold(text) in options.missing_words(name) for text in others.values())

    def locate(cell: object) -> str:
        return f"{quoted(as_text(cell))} in {table.place(int(np.argmax(cells == cell)))}"

    mark = _decimal_mark(table, column, numbers, file_marks, options)
    doubtful = next((cell for cell, number in numbers.items() if number.ambiguous), None)
    if doubtful is not None and not mark:
        point, comma = (as_text(numbers[doubtful].value(mark)) for mark in ".,")
        parsed.faithful = False
        parsed.problem = InputError(
            f"{quoted(name)} could hold thousands or decimals: {locate(doubtful)} is {point} with "
            f"{option('decimal', '.')} and {comma} with {option('decimal', ',')}. Add one of them.",
            option="decimal",
        )
    elif doubtful is not None and not (options.decimal or file_marks):
        value, other = as_text(numbers[doubtful].value(mark)), ".,".replace(mark, "")
        parsed.remark = (
            f"In {{}}, {quoted(as_text(doubtful))} is read as {value}; if that is wrong, add "
            f"{option('decimal', other)}."
        )
    values = {cell: number.value(mark) for cell, number in numbers.items()}

    by_unit = {number.unit: cell for cell, number in reversed(numbers.items()) if values[cell]}
    units = sorted(filter(None, by_unit))
    # 15% beside a bare 0.15 is one value on two scales; 15% beside a bare 20 is not.
    bare = [values[cell] for cell, number in numbers.items() if not number.unit]
    bare = np.append(bare, table.numbers[:, column]) if units == ["%"] else np.empty(0)
    bare = np.abs(bare[np.isfinite(bare) & (bare != 0)])
    if len(units) > 1 or (len(bare) and bare.max() <= 1):
        other = locate(by_unit[units[1]]) if len(units) > 1 else f"a bare {as_text(float(bare[0]))}"
        parsed.problem = InputError(
            f"{quoted(name)} mixes units: {locate(by_unit[units[0]])}, and {other}. Put the column "
            f"in one unit, or leave it out with {option('exclude', [name])}."
        )
    if units:
        parsed.faithful = False
        parsed.remark = parsed.remark or f"The numbers in {{}} are read without their {units[0]}."

    folded = {cell: fold(text) for cell, text in others.items()}
    scale = max(options.scales, key=lambda s: len(s.keys() & folded.values()), default={})
    answers = {cell: scale[text] for cell, text in folded.items() if text in scale}
    if answers and not numbers:
        values, words = answers, words - answers.keys()
        parsed.faithful = False
        lowest, *_, highest = scale
        parsed.remark = (
            f"The answers in {{}} are scored from 1 ({quoted(lowest)}) to {len(scale)} "
            f"({quoted(highest)})."
        )
    elif words and not numbers and all(folded[cell] in TRUTH for cell in words):
        if np.isnan(table.numbers[:, column]).all():
            values, words = {cell: TRUTH[folded[cell]] for cell in words}, set()
            parsed.faithful, parsed.yes_or_no = False, True
            parsed.remark = "In {}, yes is 1 and no is 0."

    if values:
        filled = np.array([values.get(cell, np.nan) for cell in cells])
        np.copyto(table.numbers[:, column], filled, where=~np.isnan(filled))
    if words:
        parsed.is_word = np.array([cell in words for cell in cells], dtype=bool)
    return parsed


def _decimal_mark(
    table: Table,
    column: int,
    numbers: Mapping[Any, Number],
    file_marks: frozenset[str],
    options: Options,
) -> str:
    """The mark that settles cells such as 2,720: by the column, the user, the file or custom."""
    own = proven_marks(numbers.values())
    for marks in (own, {options.decimal} - {None}, file_marks):
        if len(marks) == 1:
            return str(next(iter(marks)))
    doubtful = [number for number in numbers.values() if number.ambiguous]
    used = {"." if abs(number.point) < abs(number.comma) else "," for number in doubtful}
    if own or len(used) != 1:
        return ""
    if table.separator == ",":
        return "."
    # Beside whole numbers such as 987, 1.234 is the next one up.
    whole = np.append(
        table.numbers[:, column], [n.point for n in numbers.values() if n.point == n.comma]
    )
    whole = np.abs(whole[np.isfinite(whole)])
    as_decimals = np.median([min(abs(number.point), abs(number.comma)) for number in doubtful])
    if len(whole) and not (whole % 1).any() and np.median(whole) > max(99, 10 * as_decimals):
        return ".,".replace(*used, "")
    custom = "," if table.separator == ";" else "."
    return custom if used == {custom} else ""
