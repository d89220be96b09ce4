"""Text files. The first block shows the layout; Arrow reads the blocks that keep to it."""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.errors import InputError, option
from tocluster.files import limits
from tocluster.files.cells import parse_number
from tocluster.files.dialects import Dialect, find_dialect
from tocluster.files.layout import find_layout
from tocluster.files.options import FileOptions
from tocluster.files.sheet import Sheet, Style, Text, as_cells

if TYPE_CHECKING:
    from pandas import DataFrame

FIRST_BLOCK, BLOCK = 50_000, 1_000_000  # characters
_FIRST_LINES, _LINES = 20, 200  # the least in a block, however wide the table
_STRETCH = 1_000_000  # bytes
_NULLS = ("", "NA", "NaN", "nan")


def read_delimited(stream: BinaryIO, size: int, options: FileOptions) -> Sheet:
    """The table in a text file of `size` bytes."""
    content = stream.read()
    encoding = options.encoding or _encoding(io.BytesIO(content))
    text = io.TextIOWrapper(io.BytesIO(content), encoding)
    try:
        with progress.task("Reading", size) as advance:
            blocks = _blocks(text)
            head = next(blocks, "").removeprefix("\ufeff")
            reader = _Reader(head, size / max(len(head), 1), options)
            for block in blocks:
                reader.add(block)
                advance(len(block))
    except UnicodeError as error:
        raise _not_text() from error
    sheet = reader.table()
    sheet.written = partial(_written, content, encoding, reader.dialect, sheet.lines, reader.width)
    return sheet


def _written(
    content: bytes, encoding: str, dialect: Dialect, lines: Any, width: int
) -> "DataFrame":
    import pandas as pd

    text = io.TextIOWrapper(io.BytesIO(content), encoding).read().removeprefix("\ufeff")
    rows = dialect.split(dialect.unpadded(text))[0][-len(lines) :]
    for row in rows:
        if len(row) != width:
            rest = dialect.separator.join(row[width - 1 :]).rstrip(dialect.separator)
            row[:] = [*row[: width - 1], rest, *[""] * width][:width]
    return pd.DataFrame(rows, dtype=object)


def _encoding(stream: BinaryIO) -> str:
    """The encoding, judged by the first stretch of the file that is not plain ASCII."""
    stretches = iter(lambda: stream.read(_STRETCH), b"")
    sample = next((stretch for stretch in stretches if not stretch.isascii()), b"")
    stream.seek(0)
    if not sample:
        return "ascii"
    from charset_normalizer import from_bytes

    whole = sample if len(sample) < _STRETCH else sample.rstrip(bytes(range(128, 256)))
    matches = from_bytes(whole, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100)
    if not matches:
        raise _not_text()
    # Numbers are no prose to rank encodings by; but nearly any bytes are valid Windows-1252.
    return min(matches, key=lambda match: match.encoding == "cp1252").encoding


def _not_text() -> InputError:
    return InputError(
        "The file is not a table, or its text is in another encoding. Save it as CSV in UTF-8, or "
        f"name the encoding, as in {option('encoding', 'shift_jis')}.",
        option="encoding",
    )


def _blocks(text: io.TextIOWrapper) -> Iterator[str]:
    """The text in pieces that end where a row ends."""
    block = "".join(islice(text, _FIRST_LINES))
    size = max(BLOCK, len(block) * _LINES // _FIRST_LINES)
    block += text.read(FIRST_BLOCK)
    while block:
        pieces = [block, text.readline()]
        inside_quotes = sum(piece.count('"') for piece in pieces if '"' in piece) % 2
        for line in islice(text, 1000) if inside_quotes else ():
            pieces.append(line)
            if line.count('"') % 2:
                break
        yield "".join(pieces)
        block = text.read(size)


class _Reader:
    """Collects a file's blocks. `head` is the first, and the file is about `n_heads` as long."""

    def __init__(self, head: str, n_heads: float, options: FileOptions) -> None:
        if 100 * head.count("\0") > len(head) + 500:
            raise _not_text()
        self.dialect = find_dialect(head, options.separator, options.decimal)
        rows, lines = self.dialect.split(self.dialect.unpadded(head))
        self.layout = find_layout(rows, lines, "line", options)
        self.width = len(self.layout.names)
        rows, lines = rows[self.layout.start :], lines[self.layout.start :]
        expected = int(n_heads * len(rows))
        if expected * self.width > 2 * limits.MAX_CELLS:  # the first rows may be the shortest
            limits.check_cells(expected, self.width)
        sample = map(parse_number, {*islice(chain.from_iterable(rows), 3000)})
        votes = Counter(number.mark for number in sample if number and number.mark)
        self.marks = frozenset(mark for mark in votes if 10 * votes[mark] > votes.total())
        # Where the mark is in doubt, only whole numbers are plain; the rest wait for the evidence.
        marks = set(options.decimal or self.marks or "." * (self.dialect.separator == ","))
        self.mark = min(marks) if len(marks) == 1 else ""
        fraction = rf"(?:[{self.mark}][0-9]+)?(?:[eE][+-]?[0-9]+)?" if self.mark else ""
        self.thousands = "." if self.mark == "," else ","
        proven = self.mark and (self.marks or options.decimal)
        grouped = rf"|[1-9][0-9]{{0,2}}(?:[{self.thousands}][0-9]{{3}}){{1,4}}" if proven else ""
        number = rf"-?(?:0|[1-9][0-9]{{0,14}}{grouped}){fraction} *"
        self.plain = re.compile(rf"(?:(?:{number}|{'|'.join(_NULLS)})\x1f)*+")
        self.blank = re.compile(rf'\n[\s"{re.escape(self.dialect.separator)}]+$', re.MULTILINE)
        self.numbers = np.empty((expected + expected // 8, self.width))
        self.text: dict[int, dict[int, Text]] = defaultdict(dict)  # by column and first row
        self.lines: list[IntArray] = []
        self.n_rows, self.next_line = 0, 1 + head.count("\n")
        self.plain_columns: list[int] = []
        self._add_rows(rows, lines)

    def add(self, block: str) -> None:
        """Take in the next block."""
        block = self.dialect.unpadded(block)
        n_lines = block.count("\n") + (not block.endswith("\n"))
        if not self._add_regular(block, n_lines):
            self._add_rows(*self.dialect.split(block, self.next_line))
        self.next_line += n_lines

    def table(self) -> Sheet:
        """All blocks as one table."""
        text = {}
        for j, pieces in sorted(self.text.items()):
            codes, cells, n_cells = np.zeros(self.n_rows, np.int64), [as_cells([""])], 1
            for start, piece in pieces.items():
                codes[start : start + len(piece.codes)] = piece.codes + n_cells
                cells.append(piece.cells)
                n_cells += len(piece.cells)
            text[j] = Text(np.concatenate(cells), codes)
        return Sheet(
            names=self.layout.names,
            numbers=self.numbers[: self.n_rows],
            text=text,
            lines=np.concatenate(self.lines),
            line_word="line",
            style=Style(self.dialect.separator.replace("\x1f", ","), self.mark or "."),
            marks=self.marks,
            notes=self.layout.notes,
        )

    def _more_rows(self, lines: IntArray) -> FloatArray:
        """Room for the numbers of these lines."""
        start, self.n_rows = self.n_rows, self.n_rows + len(lines)
        limits.check_cells(self.n_rows, self.width)
        if self.n_rows > len(self.numbers):
            before, self.numbers = self.numbers, np.empty((self.n_rows * 3 // 2, self.width))
            self.numbers[:start] = before[:start]
        self.lines.append(lines)
        return self.numbers[start : self.n_rows]

    def _add_regular(self, block: str, n_lines: int) -> bool:
        """Take in a block by Arrow, unless it has lines that are blank or belong together."""
        batch = self._regular(block)
        if batch is None or batch.num_rows != n_lines:
            return False
        tensor = batch.select(self.plain_columns).to_tensor(null_to_nan=True, row_major=False)
        plain = np.asarray(tensor)
        if np.isnan(plain[:, 0]).any() and self.blank.search("\n" + block):
            return False
        others = sorted(set(range(self.width)).difference(self.plain_columns))
        for j in others:
            coded = batch.column(j).dictionary_encode()
            cells = coded.dictionary.to_numpy(zero_copy_only=False)
            self.text[j][self.n_rows] = Text(cells, coded.indices.to_numpy())
        numbers = self._more_rows(self.next_line + np.arange(n_lines))
        numbers[:, self.plain_columns if others else slice(None)] = plain
        numbers[:, others] = np.nan
        return True

    def _regular(self, block: str) -> Any:
        """Arrow's batch, if the rows are whole and the plain columns stay plain; otherwise None."""
        import pyarrow as pa
        from pyarrow import csv

        separator = self.dialect.separator
        if not self.plain_columns or ('"' in block and f'{separator} "' in block):
            return None
        content, names = block.encode(), list(map(str, range(self.width)))
        types = dict.fromkeys(names, pa.string())
        types |= dict.fromkeys((names[j] for j in self.plain_columns), pa.float64())
        reading = csv.ReadOptions(
            column_names=names, use_threads=False, block_size=len(content) + 1
        )
        converting = csv.ConvertOptions(
            column_types=types, null_values=_NULLS, decimal_point=self.mark or "."
        )
        parsing = csv.ParseOptions(delimiter=separator)
        try:
            table = csv.read_csv(pa.py_buffer(content), reading, parsing, converting)
        except pa.ArrowInvalid:
            return None
        return next(iter(table.combine_chunks().to_batches()), None)

    def _add_rows(self, rows: list[list[str]], lines: list[int]) -> None:
        for row, line in zip(rows, lines, strict=True):
            if len(row) != self.width:
                row[:] = self._fitted(row, line)
        start, numbers = self.n_rows, self._more_rows(np.array(lines, dtype=np.int64))
        self.plain_columns = []
        for j, cells in enumerate(zip(*rows, strict=True)):
            if plain := self._is_plain(cells):
                joined = "\x1f".join(cells).replace(self.thousands, "")
                spelled = joined.replace(",", ".").split("\x1f")
                numbers[:, j] = ["nan" if cell in _NULLS else cell for cell in spelled]
            else:
                numbers[:, j], self.text[j][start] = np.nan, Text.of(cells)
            if any(cells[-1000:]) and (plain or self._is_plain(cells[-1000:])):
                self.plain_columns.append(j)

    def _is_plain(self, cells: Sequence[str]) -> bool:
        joined = "\x1f".join(cells) + "\x1f"
        return bool(self.plain.fullmatch(joined)) and joined.count("\x1f") == len(cells)

    def _fitted(self, row: list[str], line: int) -> list[str]:
        """A ragged row at the table's width, unless its numbers may be in the wrong columns."""
        while len(row) > self.width and not row[-1].strip():
            row.pop()
        if len(row) <= self.width:
            return row + [""] * (self.width - len(row))
        last, numeric = self.width - 1, self.layout.numeric
        is_number = [parse_number(cell) is not None for cell in row]
        pushed_into_text = is_number[last] and last not in numeric
        pushed_out = any(is_number[self.width :]) and last in numeric
        if (pushed_into_text or pushed_out) and sum(is_number) >= len(numeric):
            raise InputError(
                f"Line {line} has {len(row)} cells where the table has {self.width}, so its values "
                "may be in the wrong columns. Put quotation marks around a cell that holds the "
                f"separator, or check {option('separator')} and {option('header')}.",
                option="separator",
            )
        # What is left over is prose: the rest of a remark or a footnote.
        return [*row[:last], self.dialect.separator.join(row[last:])]
