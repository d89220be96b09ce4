"""Text files. The first block shows the layout; Arrow reads the blocks that keep to it."""

import codecs
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any, BinaryIO

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.errors import InputError, option
from tocluster.files import limits
from tocluster.files.cells import parse_number
from tocluster.files.dialects import find_dialect
from tocluster.files.layout import find_layout
from tocluster.files.options import FileOptions
from tocluster.files.sheet import Sheet, Style, Text, as_cells
from tocluster.files.written import Bytes, read_block, written_cells

FIRST_BLOCK, BLOCK = 50_000, 1_000_000  # bytes
_FIRST_LINES, _LINES = 20, 100  # the least in a block, however wide the table
_LINE_END = re.compile(rb"\n|\Z")
_NULLS = ("", "NA", "NaN", "nan")


def read_delimited(stream: BinaryIO, options: FileOptions) -> Sheet:
    """The table in a text file. Its bytes are kept, since the file may change before the output."""
    content = np.empty(stream.seek(0, io.SEEK_END), np.uint8)  # fills three times as fast as bytes
    stream.seek(0)
    stream.readinto(content)  # type: ignore[attr-defined]
    encoding = options.encoding or _encoding(content)
    if encoding:
        try:
            text = str(content.data, encoding)
        except UnicodeError as error:
            raise _not_text() from error
        encoding += "-sig" * (encoding == "utf-8" and text.startswith("\ufeff"))
        content = np.frombuffer(text.removeprefix("\ufeff").encode(errors="replace"), np.uint8)
    if not re.search(b"\n", content.data):  # as Excel for the Mac saves
        content = np.where(content == ord("\r"), np.uint8(ord("\n")), content)
    with progress.task("Reading", len(content)) as advance:
        blocks = _blocks(content)
        head = next(blocks, content)
        reader = _Reader(_decoded(head), len(content) / max(len(head), 1), options)
        regular, done = [], len(head)
        for block in blocks:
            if reader.add(block):
                regular.append(slice(done, done + len(block)))
            done += len(block)
            advance(len(block))
    if regular:
        import pyarrow as pa

        pa.default_memory_pool().release_unused()  # 100 MB after a wide file
    sheet, dialect = reader.sheet(), reader.dialect
    sheet.written = partial(written_cells, content, regular, dialect, reader.layout)
    sheet.style = Style(dialect.separator, reader.usual_mark, encoding)
    if not options.encoding and encoding == "cp1252":
        note = (
            "The text is not UTF-8, and is taken to be Windows-1252. If letters look wrong, name "
            f"its {option('encoding')}."
        )
        sheet.notes = (note, *sheet.notes)
    return sheet


def _encoding(content: Bytes) -> str:
    """Empty for plain ASCII."""
    if content.max(initial=0) < 128:
        return ""
    from charset_normalizer import from_bytes

    matches = from_bytes(bytes(content), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100)
    if not matches:
        raise _not_text()
    # Numbers are no prose to rank encodings by; but nearly any bytes are valid Windows-1252.
    return codecs.lookup(min(matches, key=lambda x: x.encoding == "cp1252").encoding).name


def _not_text() -> InputError:
    return InputError(
        "The file is not a table, or its text is in another encoding. Save it as CSV in UTF-8, or "
        f"name the encoding, as in {option('encoding', 'shift_jis')}.",
        option="encoding",
    )


def _blocks(content: Bytes) -> Iterator[Bytes]:
    """The content in pieces that end where a row ends."""

    def line_ends(start: int, most: int) -> Iterator[int]:
        return (end.end() for end in islice(_LINE_END.finditer(content.data, start), most))

    start, top = 0, max(line_ends(0, _FIRST_LINES), default=0)
    stop = top + FIRST_BLOCK
    while start < len(content):
        counted, quotes = start, 0
        for end in line_ends(min(stop, len(content)), 1000):
            counted, quotes = end, quotes + _count(content[counted:end], '"')
            if not quotes % 2:
                break
        yield content[start:counted]
        start, stop = counted, counted + max(BLOCK, top * _LINES // _FIRST_LINES)


def _count(block: Bytes, mark: str) -> int:
    return int(np.count_nonzero(block == ord(mark)))


def _decoded(block: Bytes) -> str:
    return io.TextIOWrapper(io.BytesIO(block.data), "utf-8").read()


class _Reader:
    """Collects a file's blocks. `head` is the first, and the file is about `n_heads` as long."""

    def __init__(self, head: str, n_heads: float, options: FileOptions) -> None:
        if 100 * head.count("\0") > len(head) + 500:
            raise _not_text()
        self.dialect = find_dialect(head, options.separator, options.decimal)
        self.empty: list[int] = []
        rows, lines = self.dialect.split(self.dialect.unpadded(head), 1, self.empty)
        self.layout = find_layout(rows, lines, "line", options)
        self.width, self.short = len(self.layout.names), n_heads * len(head) < BLOCK / 2
        rows, lines = rows[self.layout.start :], lines[self.layout.start :]
        expected = int(n_heads * len(rows))
        if expected * self.width > 2 * limits.MAX_CELLS:  # the first rows may be the shortest
            limits.check_cells(expected, self.width)
        sample = map(parse_number, {*islice(chain.from_iterable(rows), 3000)})
        votes = Counter(number.mark for number in sample if number and number.mark)
        self.marks = frozenset(mark for mark in votes if 10 * votes[mark] > votes.total())
        custom = "," if self.dialect.separator == ";" else "."
        self.usual_mark = options.decimal or max(votes, key=votes.__getitem__, default=custom)
        # Where the mark is in doubt, only whole numbers are plain; the rest wait for the evidence.
        marks = set(options.decimal or self.marks or "." * (self.dialect.separator == ","))
        self.mark = min(marks) if len(marks) == 1 else ""
        fraction = rf"(?:[{self.mark}][0-9]+)?(?:[eE][+-]?[0-9]+)?" if self.mark else ""
        self.thousands = "." if self.mark == "," else ","
        proven = self.mark and (self.marks or options.decimal)
        grouped = rf"|[1-9][0-9]{{0,2}}(?:[{self.thousands}][0-9]{{3}}){{1,4}}" if proven else ""
        number = rf"-?(?:0|[1-9][0-9]{{0,14}}{grouped}){fraction} *"
        self.plain = re.compile(rf"(?:(?:{number}|{'|'.join(_NULLS)})\x1f)*+")
        self.numbers = np.empty((expected + expected // 8, self.width))
        self.text: dict[int, dict[int, Text]] = defaultdict(dict)  # by column and first row
        self.lines: list[IntArray] = []
        self.n_rows, self.next_line = 0, 1 + head.count("\n")
        self.plain_columns: list[int] = []
        self._add_rows(rows, lines)

    def add(self, block: Bytes) -> bool:
        """Take in the next block, and say whether Arrow could read it as it stands."""
        if aligned := bool(self.dialect.padding or self.dialect.wrapped):
            block = np.frombuffer(self.dialect.unpadded(_decoded(block)).encode(), np.uint8)
        n_lines = _count(block, "\n") + (bytes(block[-1:]) != b"\n")
        # A short file is read sooner than Arrow is imported.
        if not (regular := not self.short and self._add_regular(block, n_lines)):
            text = _decoded(block)
            self._add_rows(*self.dialect.split(text, self.next_line, self.empty))
            n_lines = text.count("\n")
        self.next_line += n_lines
        return regular and not aligned

    def sheet(self) -> Sheet:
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
            empty_lines=self.empty,
            line_word="line",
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

    def _add_regular(self, block: Bytes, n_lines: int) -> bool:
        """Take in a block by Arrow, unless it has lines that are blank or belong together."""
        batch = self._regular(block)
        if batch is None or batch.num_rows != n_lines:
            return False
        plain = np.empty((n_lines, 0))
        if self.plain_columns:
            tensor = batch.select(self.plain_columns).to_tensor(null_to_nan=True, row_major=False)
            plain = np.asarray(tensor)
        lacking = plain[np.isnan(plain[:, :1]).all(axis=1)]
        if np.isnan(lacking).all(axis=1).any() and self._has_blank(block):
            return False
        others = sorted(set(range(self.width)).difference(self.plain_columns))
        for j in others:
            coded = batch.column(j).dictionary_encode()
            # Arrow's `to_numpy` would import pandas, which takes longer than most files do.
            cells = as_cells(coded.dictionary.to_pylist())
            codes = np.frombuffer(coded.indices.buffers()[1], np.int32, n_lines)
            self.text[j][self.n_rows] = Text(cells, codes)
        numbers = self._more_rows(self.next_line + np.arange(n_lines))
        numbers[:, self.plain_columns if others else slice(None)] = plain
        numbers[:, others] = np.nan
        return True

    def _has_blank(self, block: Bytes) -> bool:
        nothing = rf'(?m)^[\s"{re.escape(self.dialect.separator)}]+$'
        return re.search(nothing, _decoded(block)) is not None

    def _regular(self, block: Bytes) -> Any:
        """Arrow's batch, if the rows are whole and the plain columns stay plain; otherwise None."""
        import pyarrow as pa

        separator = self.dialect.separator
        if _count(block, " ") and f'{separator} "'.encode() in bytes(block):
            return None
        types = np.full(self.width, pa.string())
        types[self.plain_columns] = pa.float64()
        mark = self.mark or "."
        return read_block(block, separator, [*types], null_values=_NULLS, decimal_point=mark)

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
        if not any(map(str.strip, row[self.width :])):
            return self.dialect.fitted(row, self.width)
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
        return self.dialect.fitted(row, self.width)
