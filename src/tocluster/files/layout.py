"""Finding the table among the first rows of a text file or sheet: titles, header, units."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tocluster._core.errors import InputError, option
from tocluster._core.prose import listing, quoted
from tocluster.files.cells import as_text, fold, is_bound, is_non_answer, parse_number, shape_of
from tocluster.files.headings import names_rows, tokens, words
from tocluster.files.options import FileOptions
from tocluster.files.sheet import Row

_EMPTY, _MISSING, _NUMBER, _WORD = range(4)
_ROWS, _COLUMNS = 300, 100  # as much as is looked at
_ROW_TITLES = words("unit units einheit label labels question description type text string")
_RUN = 4  # rows of data that no further header interrupts


@dataclass(frozen=True)
class Layout:
    """Where the table is. `names` has an entry for each column, and `start` indexes the rows."""

    names: list[str]
    header: Row
    start: int
    numeric: frozenset[int]
    notes: tuple[str, ...]

    def written(self) -> list[str]:
        """The names with their own spaces and line breaks."""
        cells = {clean_name(cell): cell for cell in self.header if isinstance(cell, str)}
        return [name and cells.get(name, name) for name in self.names]


def find_layout(
    rows: Sequence[Row], lines: Sequence[int], word: str, options: FileOptions
) -> Layout:
    """Find the header and the first row of data. No row is blank; `lines` numbers them."""
    if not rows:
        raise InputError("The file is empty.")
    if options.header:
        if options.header not in lines:
            raise InputError(
                f"{option('header', options.header)} names a {word} that is empty or not near the "
                "top of the file.",
                option="header",
            )
        top = lines.index(options.header)
    else:
        top = _Sketch(rows, options).main_block(lines)
    sketch = _Sketch(rows[top:], options)
    header = None if options.header == 0 else 0 if options.header else sketch.header()
    start = sketch.start(header)

    def note(what: str, span: range) -> list[str]:
        shown = listing([f"{lines[i]} ({quoted(row_text(rows[i]))})" for i in span], 3)
        return [f"Left out {what}: {word}{'s' * (len(span) > 1)} {shown}."] if span else []

    notes = note("the title above the table", range(top + (start if header is None else header)))
    if header is None:
        names = [""] * sketch.width(start)
        if options.header is None:
            notes.append(
                f"The columns have no names, so they are x1, x2 and so on; if {word} "
                f"{lines[top + start]} holds them, add {option('header', lines[top + start])}."
            )
    else:
        names = sketch.names(header, start)
        notes += note("the units or labels under the header", range(top + header + 1, top + start))
        if options.header is None and sketch.is_data[header]:
            notes.append(
                f"The numbers in {word} {lines[top + header]} are taken as column names; if they "
                f"are data, add {option('header', 0)}."
            )
    numeric = frozenset(np.flatnonzero(sketch.numeric).tolist())
    return Layout(names, rows[top + (header or 0)], top + start, numeric, tuple(notes))


def row_text(row: Row) -> str:
    """A row's cells, for a note."""
    return ", ".join(filter(None, map(as_text, row[:_COLUMNS])))


def clean_name(cell: object) -> str:
    """A header cell without line breaks, or the quotes that some programs put around it."""
    name = " ".join(as_text(cell).replace("\ufeff", "").split())
    if name.startswith("'") and (match := re.fullmatch(r"'([^']*)'|'([=+@-].*)", name)):
        return match[1] or match[2] or ""
    return name


class _Sketch:
    """What kind of cell stands where."""

    def __init__(self, rows: Sequence[Row], options: FileOptions) -> None:
        self.rows = rows[:_ROWS]
        self.cells = [[as_text(cell) for cell in row[:_COLUMNS]] for row in self.rows]
        width = max(map(len, self.cells))
        self.cells = [row + [""] * (width - len(row)) for row in self.cells]
        known = {text: _kind(text, options) for text in set().union(*self.cells)}
        self.kinds = kinds = np.array([[known[text] for text in row] for row in self.cells])
        numbers, words = kinds == _NUMBER, kinds == _WORD
        counted = numbers.any(axis=1)
        if not counted.any():
            counted[:] = True
        # Rows of words alone are headers and notes, so they have no say in what a column holds.
        in_column = numbers[counted].sum(axis=0)
        self.numeric = (in_column > 0) & (in_column >= words[counted].sum(axis=0))
        self.columns = self.numeric | (kinds[counted] != _EMPTY).any(axis=0)
        self.columns &= (kinds[counted] != _EMPTY).mean(axis=0) > 0.2
        self.filled = (kinds[:, self.columns] != _EMPTY).sum(axis=1)
        self.numbers = numbers[:, self.numeric].sum(axis=1)
        self.words = words[:, self.numeric].sum(axis=1)
        full = 2 * self.filled > np.median(self.filled[counted])
        self.is_data = full & (self.numbers > 0) & (self.numbers >= self.words)
        self.is_heading = full & (self.words > self.numbers)

    def main_block(self, lines: Sequence[int]) -> int:
        """The row at which the table starts, where an empty line sets it off from a preamble."""
        after_gap = np.diff(lines[: len(self.rows)], prepend=lines[0]) > 1
        if after_gap.mean() > 0.4:  # double spacing
            return 0
        top = 0
        for row in np.flatnonzero(after_gap & self.is_heading).tolist():
            fullest = self.filled[row] >= self.filled[:row].max()
            most = (self.kinds[row:] == _NUMBER).sum() > (self.kinds[:row] == _NUMBER).sum()
            if fullest and most and self.cells[row] not in self.cells[:row]:
                top = row
        return top

    def header(self) -> int | None:
        """The row of names: the fullest above the data, or a first row that is unlike the rest."""
        data = np.flatnonzero(self.is_data).tolist()
        if not data:  # words alone: a name does not come again further down its own column
            top = int(self.filled.argmax())
            below = zip(self.cells[top], *self.cells[top + 1 :], strict=True)
            again = [rest.count(cell) > max(2, len(rest) / 20) for cell, *rest in below]
            return None if 2 * sum(again) > len(again) else top
        first = next((i for i in data if not self.is_heading[i : i + _RUN].any()), data[0])
        n_columns, width = self.columns.sum(), self.width(first)

        def merit(row: int) -> tuple[int, ...]:
            fits = len(self.rows[row]) - (self.cells[row][0] == "#") <= width
            comment = self.cells[row][0].startswith("#")
            worded = (self.kinds[row] != _NUMBER).sum()
            varied = 2 * len({*self.cells[row]} - {""}) > self.filled[row]
            whole = fits and varied and self.filled[row] >= n_columns - 1
            apart, naming = not self._has_usual_word(row), names_rows(self.cells[row][0])
            return whole, apart, self.filled[row], not comment, naming, worded

        above = [i for i in range(first) if self.words[i] or not self.numbers[i] or self.is_data[i]]
        best = max(above, key=merit, default=None)
        filled = 0 if best is None else self.filled[best]
        if filled < max(n_columns - 1, 1) and self._is_unlike_data(first):
            return first
        return best if 2 * filled >= n_columns else None

    def start(self, header: int | None) -> int:
        """The first row of data: past titles, or past the units and labels under the header."""
        row = 0 if header is None else header + 1
        while row < len(self.rows) and self.numeric.any() and not self._has_usual_word(row):
            unlabelled = not self.cells[row][int(self.columns.argmax())]
            worded = self.words[row] > (self.numbers[row] if unlabelled or header is None else 0)
            if header is None:
                if self.numbers[row] and not (worded and not self.is_heading[row]):
                    break
            elif (
                not worded
                or (not unlabelled and self.numbers[row])
                or self._is_someone(row, header)
            ):
                break
            row += 1
        return row if row < len(self.rows) or header is not None else 0

    def width(self, start: int) -> int:
        """How many cells the rows of data usually have."""
        return Counter(map(len, self.rows[start:])).most_common(1)[0][0]

    def names(self, header: int, start: int) -> list[str]:
        """The header's cells, lined up with the data."""
        names = [clean_name(cell) for cell in self.rows[header]]
        if start >= len(self.rows):
            return names
        width = self.width(start)
        if names[0] == "#" and len(names) == width + 1:  # numpy writes its header as a comment
            return names[1:]
        names[0] = re.sub(r"^# (?!of\b)", "", names[0])
        body = [row for row in self.rows[start:] if len(row) == width]
        if len(names) == width - 1 and _has_row_names(names, body):
            return ["", *names]
        for row in header - 1, header + 1:
            if 0 <= row < start and len(self.rows[row]) == len(names) and self.filled[row] > 1:
                other = [*map(clean_name, self.rows[row])]
                spans = row > header and any(
                    y and not x for x, y in zip(names[1:], other[1:], strict=True)
                )
                names = _completed(other, names) if spans else _completed(names, other)
        if len(names) <= len(self.numeric) and self.numeric[len(names) - 1]:
            # Words to the right of the last column of numbers are remarks without a heading.
            beside = self.kinds[start:, len(names) :][self.is_data[start:]]
            if not (beside == _NUMBER).any():
                names += [""] * int(
                    np.flatnonzero((beside == _WORD).any(axis=0)).max(initial=-1) + 1
                )
        return names

    def _is_someone(self, row: int, header: int) -> bool:
        """Whether a row may be like "Ann, refused, absent", and so must not be lost as units."""
        cells, words = self.cells[row], self.kinds[row] == _WORD
        labels = {cells[j] for j in np.flatnonzero(words & self.numeric)}
        if all(is_non_answer(label) or fold(label) == "absent" for label in labels):
            return True
        if not cells[self.columns.argmax()] or not (named := words & ~self.numeric).any():
            return False
        if len(labels) < 2 or 4 * self.words[row] < 3 * self.numeric.sum():
            return True
        names = [self.cells[header][j] for j in np.flatnonzero(self.numeric)]
        spanning = len({*names} - {""}) < len(names)  # then this row completes the names
        first = int(named.argmax())
        return not spanning and not _is_heading(cells[first], self.cells[header][first])

    def _has_usual_word(self, row: int) -> bool:
        """Whether a row has a word like one below it, as P01 is like P02, before any unit."""
        below = [i for i in np.flatnonzero(self.is_data) if i > row]
        for j in np.flatnonzero(self.kinds[row] == _WORD):
            if shape_of(self.cells[row][j]) in (shape_of(self.cells[i][j]) for i in below):
                return True
            if _WORD not in self.kinds[below, j]:
                break
        return False

    def _is_unlike_data(self, row: int) -> bool:
        """Whether a row with numbers in it is a header, of wavelengths or years, say."""
        below = [self.cells[i] for i in np.flatnonzero(self.is_data) if i > row]
        if len(below) < 2 or self._has_usual_word(row):
            return False
        if self.words[row] and any(map(names_rows, self.cells[row])):
            return True
        for label in np.flatnonzero(self.columns & ~self.numeric)[:1]:
            patterned = 2 * len({shape_of(cells[label]) for cells in below}) <= len(below)
            if names_rows(self.cells[row][label]) or (patterned and label == self.columns.argmax()):
                return True
        numeric = np.flatnonzero(self.numeric)
        values = np.array(
            [[_value(cells[j]) for j in numeric] for cells in [self.cells[row], *below]]
        )
        if self.words[row]:  # among numbers like the others, a word is a slip and not a name
            lowest, highest = np.fmin.reduce(values[1:]), np.fmax.reduce(values[1:])
            beyond = np.maximum(lowest - values[0], values[0] - highest) > highest - lowest
            rounder = (values[0] % 1 == 0) & ((values[1:] % 1 > 0).mean(axis=0) > 0.7)
            return bool(2 * (beyond | rounder).sum() >= self.numbers[row])
        corner = self.columns.argmax()
        no_corner = not self.cells[row][corner] and all(cells[corner] for cells in below)
        return _is_axis(values[0], values[1:], no_corner)


def _is_heading(cell: str, name: str) -> bool:
    """Whether the cell under a column's name labels it or its row: "Response ID", or "units"."""
    said = {*tokens(cell)}
    repeats = bool(name) and said >= {*tokens(name)} and shape_of(cell) == cell
    return names_rows(cell) or repeats or cell[0] in "{[(" or not said.isdisjoint(_ROW_TITLES)


def _is_axis(first: np.ndarray, rest: np.ndarray, no_corner: bool) -> bool:
    """Whether `first` runs one way, as an axis does, and is foreign to the rows in `rest`."""
    present = np.isfinite(first) & np.isfinite(rest).any(axis=0)
    first, rest = first[present], np.where(np.isfinite(rest), rest, np.nan)[:, present]
    steps, other_steps = np.diff(first), np.diff(rest)
    if not len(first) or not ((steps > 0).all() or (steps < 0).all()):
        return False
    low, high = np.nanmin(rest, axis=0), np.nanmax(rest, axis=0)
    beyond = np.maximum(low - first, first - high)
    rounder = (first % 1 == 0).all() and (rest % 1 > 0).mean() > 0.7
    if no_corner:
        return True
    if (first == np.arange(len(first))).all():  # pandas' default names
        return bool(rounder or (len(first) > 2 and (beyond > 0).any()))
    if len(first) < 3:
        far = (first % 1 == 0) & (beyond > 3 * (high - low))
        return bool(len(first) == 2 and len(rest) > 5 and far.all())
    alone = not (other_steps * np.sign(steps[0]) > 0).all(axis=1).any()
    far = (beyond > high - low).mean() > 0.5 and len(rest) > 5
    return bool(far or (rounder and len(rest) > 5) or (alone and len(first) >= 8 and len(rest) > 2))


def _completed(names: list[str], headings: list[str]) -> list[str]:
    """Names that are empty or repeat, with a second row of headings, which may span columns."""
    uses, over, completed = Counter(names), "", []
    for name, heading in zip(names, headings, strict=True):
        over = heading or over
        joined = f"{over} {name}".strip() if uses[name] > 1 and over != name else name
        completed.append(joined if name else heading)
    return completed


def _has_row_names(names: list[str], body: list[Row]) -> bool:
    """Whether a header that is one cell short lacks its first name, as R's does."""
    first, second = ([as_text(row[j]) for row in body] for j in (0, 1))
    if len(set(first)) < len(first) or not any(as_text(row[-1]) for row in body):
        return False
    if any(_value(cell) % 1 > 0 for cell in first):
        return False
    # A first name such as "id" must come to stand over identifiers, not over measurements.
    return not (names_rows(names[0]) and any(_value(cell) % 1 > 0 for cell in second))


def _kind(text: str, options: FileOptions) -> int:
    if not text:
        return _EMPTY
    if parse_number(text) or is_bound(text):
        return _NUMBER
    return _MISSING if options.is_missing(text) or text == "None" else _WORD


def _value(text: str) -> float:
    number = parse_number(text)
    return number.value(".") if number else np.nan
