"""Rows that are no observations: totals, footnotes, section titles and repeated headers."""

import re
from collections.abc import Mapping

import numpy as np

from tocluster._core.arrays import BoolArray
from tocluster._core.prose import listing, quoted
from tocluster.files.cells import as_text, fold, is_bound, shape_of
from tocluster.files.layout import clean_name
from tocluster.files.sheet import Sheet
from tocluster.table.parsing import Parsed
from tocluster.table.totals import find_summaries, may_end_in_sums

_RULE = re.compile(r"[-=_:+]{3,}|\x1a")


def find_margins(table: Sheet, parsed: Mapping[int, Parsed]) -> tuple[BoolArray | None, list[str]]:
    """Which rows are observations (None for all of them), and notes on the others."""
    words = {j: parsed[j].is_word for j in sorted(parsed) if parsed[j].is_word.any()}
    if not words and table.lines is None and not may_end_in_sums(table.numbers):
        return None, []
    if table.is_array and len(table.numbers) <= 10:  # in a typed example, sums match by chance
        return None, []
    keep = np.ones(len(table.numbers), dtype=bool)
    notes = []

    def leave_out(rows: list[int], what: str) -> None:
        keep[rows] = False
        labels = (", ".join(_words_in(table, words, row).values()) for row in rows)
        shown = [
            table.place(row) + f" ({quoted(label)})" * bool(label)
            for row, label in zip(rows, labels, strict=True)
        ]
        notes.extend([f"Left out {what}: {listing(shown, 4)}."] if rows else [])

    if table.lines is not None and table.text:
        rules, repeats, remarks = _rows_without_data(table, words)
        keep[rules] = False
        leave_out(repeats, "the header where it is repeated")
        leave_out(remarks, "the footnotes or remarks")
        leave_out([row for row in _commented(table, words) if keep[row]], "what is commented out")
        leave_out([row for row in _second_table(table, words) if keep[row]], "a second table")
    leave_out(find_summaries(table, words, keep), "the totals or other summaries")
    return None if keep.all() else keep, notes


def _words_in(table: Sheet, words: Mapping[int, BoolArray], row: int) -> dict[int, str]:
    return {j: as_text(table.text[j][row]) for j in words if words[j][row]}


def _rows_without_data(
    table: Sheet, words: Mapping[int, BoolArray]
) -> tuple[list[int], list[int], list[int]]:
    """The rows that are ruled lines, that repeat the header, and that are prose."""
    is_number = ~np.isnan(table.numbers)
    numbers, in_column = is_number.sum(axis=1), is_number.sum(axis=0)
    if not numbers.any():
        return [], [], []
    has_numbers = numbers > 0
    numeric = {j for j in words if in_column[j] > (words[j] & has_numbers).sum()}
    misplaced = sum((words[j] for j in numeric), np.zeros(len(numbers), dtype=int))
    whole = (2 * numbers > np.median(numbers[has_numbers])) & (numbers >= misplaced)
    last = int(np.flatnonzero(whole).max(initial=-1))
    footer = table.is_set_off(last + 1)
    usual = np.flatnonzero(whole)[:1000]
    spaces = {
        j: max((as_text(cell).count(" ") for cell in table.text[j][usual]), default=0)
        for j in words.keys() - numeric
    }
    rules, remarks = [], []
    repeats: list[int] = []
    for row in np.flatnonzero(~whole | (misplaced > 0)).tolist():
        said = _words_in(table, words, row)
        written = [text for cells in table.text.values() if (text := as_text(cells[row]))]
        if written and not has_numbers[row] and all(map(_RULE.fullmatch, written)):
            rules.append(row)
        elif not said or any(map(is_bound, said.values())):
            continue
        elif misplaced[row] and (
            all(fold(clean_name(said[j])) == fold(table.names[j]) for j in said)
            or (repeats[-1:] == [row - 1] and not has_numbers[row])  # the units under it
        ):
            repeats.append(row)
        elif (row > last and (footer or (misplaced[row] and not has_numbers[row]))) or (
            not has_numbers[row] and _is_prose(said, spaces, int(np.count_nonzero(in_column)))
        ):
            remarks.append(row)
    return rules, repeats, remarks


def _commented(table: Sheet, words: Mapping[int, BoolArray]) -> list[int]:
    """The few lines of a text file that start with #, unless as in #12, which is an identifier."""
    if not table.style or 0 not in words:
        return []
    cells = table.text[0][:]
    early = np.flatnonzero((cells < "$") & words[0]).tolist()  # quicker than a look at each
    rows = [row for row in early if cells[row][0] == "#" and not cells[row][1:].isdigit()]
    return rows if 4 * len(rows) <= len(cells) else []


def _second_table(table: Sheet, words: Mapping[int, BoolArray]) -> range:
    """The rows of a table of results under the data, known by its heading and its rows' labels."""
    n_rows = len(table.numbers)
    for start in range(max(n_rows // 2, n_rows - 100), n_rows) if words else ():
        if table.is_set_off(start) and np.isnan(table.numbers[start]).all():
            cells = table.text[min(words)]
            filled = start + np.flatnonzero(~np.isnan(table.numbers[start:]).all(axis=1))
            labels = {as_text(cell) for cell in cells[filled]}
            above = {shape_of(as_text(cell)) for cell in cells[max(0, start - 200) : start]}
            numbered = len(above) == 1 and "0" in min(above)
            worded = all(label and shape_of(label) == label for label in labels)
            if worded and (numbered or labels <= {*table.names}):
                return range(start, n_rows)
    return range(0)


def _is_prose(said: dict[int, str], spaces: dict[int, int], n_numeric: int) -> bool:
    """Whether a row of words alone is a remark, and not an observation without values.

    `spaces` has the most spaces that the observations have in each column of text.
    """
    column, word = next(iter(said.items()))
    if word.startswith(("#", "*", "//")):
        return True
    return len(said) == 1 and (
        word.count(" ") > spaces[column] if column in spaces else n_numeric > 1
    )
