"""What stands between the cells of a text file."""

import csv
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from tocluster._core.errors import InputError, option
from tocluster.files.cells import parse_number

_SAMPLE_LINES, _SAMPLE_CELLS, _SAMPLE_CHARACTERS = 150, 40, 500_000
_QUOTED = re.compile(r'(?<![^,;\t|\n])"(?:[^"]|"")*+"(?![^,;\t|\n])')
_WRAPPED = re.compile(r'^"((?:[^"\n]|"")*)"$', re.MULTILINE)


@dataclass(frozen=True)
class Dialect:
    """A separator. In aligned text, `padding` matches what stands in its place."""

    separator: str
    padding: str = ""
    wrapped: bool = False
    """Whether each line is in quotes, as a spreadsheet saves a file that it failed to split."""

    def unpadded(self, text: str) -> str:
        """`text` with one separator between cells."""
        if self.wrapped:
            text = _WRAPPED.sub(lambda match: match[1].replace('""', '"'), text)
        if not self.padding:
            return text
        trimmed = "\n".join(line.strip(" \t") for line in text.split("\n"))
        return re.sub(self.padding, self.separator, trimmed)

    def split(
        self, text: str, first_line: int = 1, empty: list[int] | None = None
    ) -> tuple[list[list[str]], list[int]]:
        """The rows of unpadded text that are not blank, and the line at which each starts.

        `empty` collects the lines that have cells, but nothing in them.
        """
        lines = [line + "\n" for line in text.removesuffix("\n").split("\n")]
        spaced = self.separator != " "
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=spaced)
        rows, starts, done = [], [], 0
        try:
            for row in reader:
                if reader.line_num > done + 1:  # a quote left open would swallow rows unnoticed
                    list(csv.reader(lines[done : reader.line_num], reader.dialect, strict=True))
                if any(map(str.strip, row)):
                    rows.append(row)
                    starts.append(first_line + done)
                elif empty is not None and (len(row) > 1 or row == [""]):
                    empty.append(first_line + done)
                done = reader.line_num
        except csv.Error as error:
            raise InputError(
                f"Line {first_line + done} has a quotation mark that is never closed, or a cell "
                "that is too long for a table. Correct that line."
            ) from error
        return rows, starts

    def fitted(self, row: list[str], width: int) -> list[str]:
        """A ragged row at a table's width. What is left over is the rest of its last cell."""
        while len(row) > width and not row[-1].strip():
            row.pop()
        if len(row) <= width:
            return row + [""] * (width - len(row))
        return [*row[: width - 1], self.separator.join(row[width - 1 :])]


_ONE_COLUMN = Dialect("\x1f")
_SPACED = Dialect(" "), Dialect(" ", r"[ \t]+"), Dialect("\t", r"[ \t]{2,}|\t")
_CANDIDATES = Dialect("\t"), Dialect(";"), Dialect(","), Dialect("|"), *_SPACED


def find_dialect(text: str, separator: str | None, decimal: str | None) -> Dialect:
    """The dialect that makes the most numbers, in rows of equal length, out of a file's start."""
    if separator not in (None, " "):
        return Dialect(separator)
    text = _QUOTED.sub(lambda cell: cell[0].replace("\n", " "), text)
    # Comments, which can be many, and lines with a stray quote say nothing of the separator.
    lines = [line for line in text.split("\n", 10 * _SAMPLE_LINES)[:-1] or [text] if line.strip()]
    lines = [x for x in lines if not (x.startswith("#") or x.count('"') % 2)] or lines
    lines = lines[:_SAMPLE_LINES]
    enough = int(np.searchsorted(np.cumsum([*map(len, lines)]), _SAMPLE_CHARACTERS))
    lines = lines[: enough + 5]  # a few are enough of a very wide table's
    if separator is None and any(map(_WRAPPED.fullmatch, lines)) and _is_wrapped(lines):
        inner = Dialect(",", wrapped=True).unpadded("\n".join(lines) + "\n")
        return replace(find_dialect(inner, None, decimal), wrapped=True)
    sample = "".join(lines)
    merits = {
        each: _merit(each, lines)
        if re.search(each.padding or f"[{each.separator}]", sample)
        else (0,)
        for each in (_CANDIDATES if separator is None else _SPACED)
    }
    best = max(merits, key=merits.__getitem__)
    if separator is None and (not any(merits[best]) or _is_one_column(best, lines, decimal)):
        return _ONE_COLUMN
    if separator is None and decimal is None and _may_be_fractions(lines):
        raise InputError(
            f"Lines such as {lines[0].strip()} could be one number or two. Add "
            f"{option('decimal', ',')} for one, or {option('separator', ',')} for two.",
            option="decimal",
        )
    return best


def _may_be_fractions(lines: list[str]) -> bool:
    """Whether each line is like 53,5, with digits after the comma as varied as decimals are."""
    digits = len(lines[0].strip().partition(",")[2])
    if not all(re.fullmatch(rf"\s*-?[0-9]+,[0-9]{{{digits or 1}}}\s*", line) for line in lines):
        return False
    whole, fraction = np.array([line.split(",") for line in lines], dtype=float).T / 10.0**digits
    alike = whole.max() < 1 and np.ptp(whole) >= 0.5  # two columns on one scale
    even = np.ptp(fraction) >= 0.7 and 0.3 < fraction.mean() < 0.7
    # Among many fractions of two digits, one would start with 0 and have settled it.
    return bool((digits == 1 or len(lines) < 30) and even and not alike)


def _is_wrapped(lines: list[str]) -> bool:
    quoted = [match[1] for match in map(_WRAPPED.fullmatch, lines) if match]
    joined = [text for text in quoted if re.search(r"\d[,;\t]", text) and not parse_number(text)]
    return 2 * len(joined) > len(lines)


def _rows(dialect: Dialect, lines: list[str]) -> list[list[str]]:
    """Each line on its own, so that a wrong dialect's open quotes cannot reach the next."""
    try:
        return [row for line in lines for row in dialect.split(dialect.unpadded(line))[0]]
    except InputError:
        return []


def _merit(dialect: Dialect, lines: list[str]) -> tuple[float, ...]:
    """Best is a mark that splits header and rows alike; then whatever yields the most digits."""
    rows = _rows(dialect, lines)
    digits = [_digits(row) for row in rows]
    if dialect not in _SPACED and any(digits):  # some programs leave off a row's empty end
        header = max(map(len, rows[: [*map(bool, digits)].index(True)]), default=0)
        rows = [row + [""] * (header - len(row)) for row in rows]
    counted = [row for row, found in zip(rows, digits, strict=True) if found] or rows
    if not any(len(row) > 1 for row in counted):
        return (0,)
    width, usual = Counter(map(len, counted)).most_common(1)[0]
    regular = usual / len(counted)
    if (width == 1 and not any(digits)) or (dialect in _SPACED and regular < 0.6):  # prose
        return (0,)
    alike = [len(row) == width > 1 for row in rows]
    if dialect in _SPACED and not any(digits) and not all(alike):  # answers of several words
        return (0,)
    headed = any(fits and not found for fits, found in zip(alike, digits, strict=True))
    evenness = sum(alike) / len(rows)
    clear = headed and min(regular, evenness + 0.2) >= 0.9 and dialect not in _SPACED
    return clear, sum(digits) * (1 + regular) * (1.2 if headed else 1), evenness


def _digits(row: list[str]) -> int:
    """How many digits stand in cells that are numbers."""
    cells = islice((cell for cell in row if cell), _SAMPLE_CELLS)
    return sum(sum(map(str.isdigit, cell)) for cell in cells if parse_number(cell))


def _is_one_column(best: Dialect, lines: list[str], decimal: str | None) -> bool:
    """Whether the separator found is really a mark inside single numbers: 24,00 or 2 719."""
    whole, split = _rows(_ONE_COLUMN, lines), _rows(best, lines)
    is_number = [bool(_digits(row)) for row in whole]
    if not any(is_number):
        return False
    first = is_number.index(True)
    below = list(zip(split[first:], is_number[first:], strict=False))
    # A line such as 3,-4 or 1.5,2.5 is no single number.
    apart = sum(_digits(row) for row, single in zip(split, is_number, strict=False) if not single)
    if not below or 5 * apart > sum(map(_digits, whole)):
        return False
    body = [row for row, single in below if single]
    width = max(map(len, body))
    padded = any(re.fullmatch(r"0\d[\d.,]*", cell) for row in body for cell in row[1:])
    if width == 1 or best.separator == decimal:
        return True
    if first == 0:
        return padded or any(len(row) < width for row in body)
    # A name such as "Body weight" or "Height, cm" splits too.
    return len(split[first - 1]) < width or (padded and " " in whole[first - 1][0])
