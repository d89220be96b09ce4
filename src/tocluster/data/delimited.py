"""Text files. The first block shows the layout; Arrow reads the blocks that keep to it."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import BinaryIO

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.errors import InputError, option
from tocluster.data import limits
from tocluster.data.cells import parse_number, proven_marks
from tocluster.data.dialects import Dialect, find_dialect
from tocluster.data.layout import Layout, find_layout
from tocluster.data.options import Options
from tocluster.data.table import CellArray, Table, as_cells, stack

FIRST_BLOCK, BLOCK = 200_000, 2_000_000  # characters
_FIRST_LINES, _LINES = 20, 100  # the least in a block, however wide the table
_NULLS = ("", "NA", "NaN", "nan")

_Part = tuple[FloatArray, dict[int, CellArray]]


def read_delimited(stream: BinaryIO, size: int, options: Options) -> Table:
    """The table in a text file of `size` bytes."""
    text = io.TextIOWrapper(stream, options.encoding or _encoding(stream))
    try:
        with progress.task("Reading", size) as advance:
            blocks = _blocks(text)
            head = next(blocks, "").removeprefix("\ufeff")
            reader = _Reader(head, size / max(stream.tell(), 1), options)
            for block in blocks:
                reader.add(block)
                advance(len(block))
    except UnicodeError as error:
        raise _not_text() from error
    finally:
        text.detach()
    return reader.table()


def _encoding(stream: BinaryIO) -> str:
    """The encoding, judged by the first stretch of the file that is not plain ASCII."""
    stretches = iter(lambda: stream.read(BLOCK), b"")
    sample = next((stretch for stretch in stretches if not stretch.isascii()), b"")
    stream.seek(0)
    if not sample:
        return "ascii"
    from charset_normalizer import from_bytes

    whole = sample if len(sample) < BLOCK else sample.rstrip(bytes(range(128, 256)))
    match = from_bytes(whole, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100).best()
    if match is None:
        raise _not_text()
    return match.encoding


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
    """Collects a file's blocks, of which `head` is the first of about `n_heads` in length."""

    def __init__(self, head: str, n_heads: float, options: Options) -> None:
        if 100 * head.count("\0") > len(head) + 500:
            raise _not_text()
        self.dialect: Dialect = find_dialect(head, options.separator)
        rows, lines = self.dialect.split(self.dialect.unpadded(head))
        self.layout: Layout = find_layout(rows, lines, "line", options)
        self.width = len(self.layout.names)
        rows, lines = rows[self.layout.start :], lines[self.layout.start :]
        if n_heads * len(rows) * self.width > 2 * limits.MAX_CELLS:  # the first rows may be short
            limits.check_cells(int(n_heads * len(rows)), self.width)
        sample = islice(chain.from_iterable(rows), 5000)
        self.marks = proven_marks(map(parse_number, sample))
        # Where the mark is in doubt, only whole numbers are ready; the rest wait for the evidence.
        marks = {options.decimal} if options.decimal else self.marks
        marks = marks or ({"."} if self.dialect.separator == "," else set())
        self.mark = min(marks) if len(marks) == 1 else ""
        fraction = rf"(?:[{self.mark}][0-9]+)?(?:[eE][+-]?[0-9]+)?" if self.mark else ""
        number = rf"-?(?:0|[1-9][0-9]{{0,14}}){fraction}"
        self.plain = re.compile(rf"(?:(?:{number}|{'|'.join(_NULLS)}) *\x1f)*+")
        self.parts: list[_Part] = []
        self.lines: list[IntArray] = []
        self.next_line = 1 + head.count("\n")
        self._add_rows(rows, lines)

    def add(self, block: str) -> None:
        """Take in the next block."""
        block = self.dialect.unpadded(block)
        n_lines = block.count("\n") + (not block.endswith("\n"))
        part = self._regular(block)
        if part is not None and len(part[0]) == n_lines:
            self.parts.append(part)
            self.lines.append(self.next_line + np.arange(n_lines))
        else:
            self._add_rows(*self.dialect.split(block, self.next_line))
        self.next_line += n_lines
        limits.check_cells(sum(map(len, self.lines)), self.width)

    def table(self) -> Table:
        """All blocks as one table."""
        numbers, text = stack(self.parts)
        return Table(
            names=self.layout.names,
            numbers=numbers,
            text=text,
            lines=np.concatenate(self.lines),
            line_word="line",
            separator=self.dialect.separator,
            marks=self.marks,
            notes=self.layout.notes,
        )

    def _regular(self, block: str) -> _Part | None:
        """A block whose rows are whole and whose plain columns stay plain; otherwise None."""
        import pyarrow as pa
        from pyarrow import csv

        if not self.ready or ('"' in block and f'{self.dialect.separator} "' in block):
            return None
        content, names = block.encode(), list(map(str, range(self.width)))
        types = dict.fromkeys(names, pa.string()) | {names[j]: pa.float64() for j in self.ready}
        try:
            (batch,) = (
                csv.read_csv(
                    pa.py_buffer(content),
                    csv.ReadOptions(
                        column_names=names, use_threads=False, block_size=len(content) + 1
                    ),
                    csv.ParseOptions(delimiter=self.dialect.separator),
                    csv.ConvertOptions(
                        column_types=types, null_values=_NULLS, decimal_point=self.mark or "."
                    ),
                )
                .combine_chunks()
                .to_batches()
            )
        except ValueError:
            return None
        ready = np.asarray(batch.select(self.ready).to_tensor(null_to_nan=True, row_major=False))
        numbers = np.full((len(ready), self.width), np.nan)
        numbers[:, self.ready] = ready
        others = set(range(self.width)).difference(self.ready)
        return numbers, {j: batch.column(j).to_numpy(zero_copy_only=False) for j in others}

    def _add_rows(self, rows: list[list[str]], lines: list[int]) -> None:
        for row, line in zip(rows, lines, strict=True):
            if len(row) != self.width:
                row[:] = self._fitted(row, line)
        numbers, text = np.full((len(rows), self.width), np.nan), {}
        self.ready: list[int] = []
        for j, cells in enumerate(zip(*rows, strict=True)):
            plain = self._is_plain(cells)
            if plain:
                spelled = (cell.replace(",", ".") for cell in cells) if self.mark == "," else cells
                numbers[:, j] = ["nan" if cell.rstrip() in _NULLS else cell for cell in spelled]
            else:
                text[j] = as_cells(cells)
            if any(cells[-1000:]) and (plain or self._is_plain(cells[-1000:])):
                self.ready.append(j)
        self.parts.append((numbers, text))
        self.lines.append(np.array(lines, dtype=np.int64))

    def _is_plain(self, cells: Sequence[str]) -> bool:
        return self.plain.fullmatch("\x1f".join(cells) + "\x1f") is not None

    def _fitted(self, row: list[str], line: int) -> list[str]:
        """A ragged row at the table's width, unless its numbers may be in the wrong columns."""
        while len(row) > self.width and not row[-1].strip():
            row.pop()
        if len(row) <= self.width:
            return row + [""] * (self.width - len(row))
        last = self.width - 1
        is_number = [parse_number(cell) is not None for cell in row]
        ends_in_number = last in self.layout.numeric
        shifted = any(is_number[last + ends_in_number :])
        if shifted and (
            sum(is_number) >= len(self.layout.numeric) or (not ends_in_number and is_number[last])
        ):
            raise InputError(
                f"Line {line} has {len(row)} cells where the table has {self.width}, so its values "
                "may be in the wrong columns. Put quotation marks around a cell that holds the "
                f"separator, or check {option('separator')} and {option('header')}.",
                option="separator",
            )
        # What is left over is prose: a remark on the row, or a footnote.
        return [*row[:last], self.dialect.separator.join(row[last:])]
