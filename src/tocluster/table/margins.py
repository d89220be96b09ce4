"""Rows that are no observations: totals, footnotes, section titles and repeated headers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from tocluster._core.arrays import BoolArray
from tocluster._core.prose import listing, quoted
from tocluster.files.cells import fold, is_bound, shape_of
from tocluster.files.layout import clean_name
from tocluster.files.sheet import Sheet
from tocluster.table.totals import find_summaries, may_end_in_sums

_RULE = re.compile(r"[-=_:+`]{3,}|\x1a")
_PROSE = re.compile(r"(?s)[#*]\D.*|\(.*\)|.*: .*")  # as no one's name is


@dataclass
class Margins:
    rows: set[int] = field(default_factory=set)
    unsure: set[int] = field(default_factory=set)
    """Those that look like any other row, and so are still written to the output."""
    notes: list[str] = field(default_factory=list)


def find_margins(sheet: Sheet, words: Mapping[int, BoolArray]) -> Margins:
    """The rows that are no observations. `words` marks the cells of text, by column."""
    margins, words = Margins(), {j: marked for j, marked in words.items() if marked.any()}
    if not words and sheet.lines is None and not may_end_in_sums(sheet.numbers):
        return margins
    if sheet.is_array and len(sheet.numbers) <= 10:  # in a typed example, sums match by chance
        return margins

    def leave_out(found: Mapping[int, bool], what: str) -> None:
        """`found` says of each row whether there is no doubt about it."""
        if rows := [row for row in found if row not in margins.rows]:
            labels = {row: ", ".join(_words_in(sheet, words, row).values()) for row in rows}
            shown = [sheet.place(row) + f" ({quoted(x)})" * bool(x) for row, x in labels.items()]
            margins.rows.update(rows)
            margins.unsure.update(row for row in rows if not found[row])
            margins.notes.append(f"Left out {what}: {listing(shown, 4)}.")

    if sheet.lines is not None and sheet.text:
        repeats, remarks = _rows_without_data(sheet, words)
        leave_out(dict.fromkeys(repeats, True), "ruled lines, or the header where it is repeated")
        leave_out(remarks, "the footnotes or remarks")
        leave_out(dict.fromkeys(_commented(sheet, words), False), "what is commented out")
        leave_out(dict.fromkeys(_second_table(sheet, words), True), "a second table")
    summaries = find_summaries(sheet, words, margins.rows)
    plain = {row: sure and _is_only_labelled(sheet, words, row) for row, sure in summaries.items()}
    leave_out(plain, "the totals or other summaries")
    return margins


def _words_in(sheet: Sheet, words: Mapping[int, BoolArray], row: int) -> dict[int, str]:
    return {j: sheet.text[j][row].strip() for j in words if words[j][row]}


def _is_only_labelled(sheet: Sheet, words: Mapping[int, BoolArray], row: int) -> bool:
    """Whether a row starts with a word and has no other, so that nothing in it names anyone."""
    said = _words_in(sheet, words, row)
    return len(said) == 1 and bool(np.isnan(sheet.numbers[row, : min(said)]).all())


def _rows_without_data(
    sheet: Sheet, words: Mapping[int, BoolArray]
) -> tuple[list[int], dict[int, bool]]:
    """The rows that are ruled lines or repeat the header, and the remarks (True if plainly)."""
    n_rows, is_number = len(sheet.numbers), ~np.isnan(sheet.numbers)
    numbers = np.count_nonzero(is_number, axis=1)
    numeric = {j for j in words if is_number[:, j].sum() > (words[j] & (numbers > 0)).sum()}
    misplaced = sum((words[j] for j in numeric), np.zeros(n_rows, dtype=int))
    filled = sum(words.values(), numbers)
    if not filled.any():
        return [], {}
    # In a table of categories, a row of words alone is as good as any.
    counted = numbers if numeric or 2 * np.count_nonzero(numbers) > n_rows else filled
    whole = (2 * counted > np.median(counted[counted > 0])) & (numbers >= misplaced)
    top, last = int(whole.argmax()), int(np.flatnonzero(whole).max(initial=-1))
    footer = sheet.is_set_off(last + 1)
    first = min([*words, *np.flatnonzero(is_number[:1000].any(axis=0)).tolist()], default=0)
    named = np.zeros(n_rows, dtype=bool)
    if first in words and sheet.names[first]:
        named = (sheet.text[first].cells == sheet.names[first])[sheet.text[first].codes]
    remarks: dict[int, bool] = {}
    repeats: list[int] = []
    some = np.flatnonzero(whole)[-200:]
    usual = cache(lambda j: {shape_of(cell.strip()) for cell in sheet.text[j][some]})
    for row in np.flatnonzero(~whole | named | (misplaced > 0)).tolist():
        said = _words_in(sheet, words, row)
        written = [cell for text in sheet.text.values() if (cell := text[row].strip())]
        prose = _PROSE.fullmatch(said.get(first, ""))
        alone = not numbers[row] and len(said) == 1 and first in said
        if written and not numbers[row] and all(map(_RULE.fullmatch, written)):
            repeats.append(row)
        elif not said or any(map(is_bound, said.values())):
            continue
        elif (misplaced[row] or len(said) > 1) and (
            all(fold(clean_name(said[j])) == fold(sheet.names[j]) for j in said)
            or (repeats[-1:] == [row - 1] and misplaced[row] and not numbers[row])  # its units
        ):
            repeats.append(row)
        elif any(shape_of(cell) in usual(j) for j, cell in said.items()):
            continue  # someone's row, if an empty one
        elif row > last and footer:
            sentence = alone and len(said[first].split()) > 5
            remarks[row] = bool(prose or sentence or misplaced[row] or remarks.get(row - 1))
        elif not numbers[row] and (
            (misplaced[row] and (not top <= row <= last or (alone and filled.max() > 1)))
            or (prose and (alone or row > last or prose[0][0] == "#"))
        ):
            unbroken = max(said) - min(said) < len(said)  # as a sentence with commas is
            remarks[row] = row > last and bool(prose) and unbroken
    return repeats, remarks


def _commented(sheet: Sheet, words: Mapping[int, BoolArray]) -> list[int]:
    """The few lines of a text file that start with #, unless as in #12, which is an identifier."""
    if not sheet.style or 0 not in words or "#" not in "".join((text := sheet.text[0]).cells):
        return []
    marked = np.array([cell[:1] == "#" and not cell[1:].isdigit() for cell in text.cells])
    rows = np.flatnonzero(marked[text.codes] & words[0]).tolist()
    return rows if 4 * len(rows) <= len(text.codes) else []


def _second_table(sheet: Sheet, words: Mapping[int, BoolArray]) -> range:
    """The rows of a table of results under the data, known by its heading and its rows' labels."""
    n_rows = len(sheet.numbers)
    for start in range(max(n_rows // 2, n_rows - 100), n_rows) if words else ():
        if sheet.is_set_off(start) and np.isnan(sheet.numbers[start]).all():
            cells = sheet.text[min(words)]
            filled = start + np.flatnonzero(~np.isnan(sheet.numbers[start:]).all(axis=1))
            labels = {cell.strip() for cell in cells[filled]}
            above = {shape_of(cell.strip()) for cell in cells[max(0, start - 200) : start]}
            numbered = len(above) == 1 and "0" in min(above)
            worded = bool(labels) and all(label and shape_of(label) == label for label in labels)
            if worded and (numbered or labels <= {*sheet.names}):
                return range(start, n_rows)
    return range(0)
