"""Tables as CSV or Excel files, in which text stays text and numbers stay numbers."""

import codecs
import io
import math
import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tocluster._core.errors import InputError
from tocluster._core.files import StrPath, atomic, check_target
from tocluster.files.sheet import Style

if TYPE_CHECKING:
    from pandas import DataFrame, Series

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS, _EXACT_DIGITS = 1_048_576, 16_384, 32_767, 15
_CELLS_AT_ONCE, _FEWEST_ROWS = 500_000, 2_000  # each column of a piece costs a few calls
_END = 2**30
_USUAL = Style()
_STARTS_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]").match
# A signed number, a few words such as "-ve test", or ="007": none can compute or call anything.
_HARMLESS = re.compile(
    r"\s*[+-][$€£]?[\d.,' ]*([eE][+-]?\d+)?[%$€£]?\s*( [^\W\d]+)?"
    r"|([+-]+|=[^\W\d]+ )([^\W\d]|[ .])*"
    r'|="[\w .,-]*"'
)


def suffix_of(path: StrPath) -> str:
    """The format that a file's name, or a suffix with or without its point, stands for."""
    return "." + str(path).lower().rpartition(".")[2]


def check_table_target(path: StrPath, *, inputs: Iterable[StrPath | None] = ()) -> Path:
    """Refuse a path that `write_table` would refuse, before any work is done."""
    if Path(path).suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f"Cannot write {path}: the name must end in .csv or .xlsx.")
    return check_target(path, inputs=inputs)


def write_table(
    frame: "DataFrame", path: StrPath, *, inputs: Iterable[StrPath | None] = ()
) -> None:
    """Write `frame`, less its index, as CSV or xlsx: whole or not at all, never over `inputs`."""
    target = check_table_target(path, inputs=inputs)
    write_bytes(xlsx_bytes(frame) if suffix_of(path) == ".xlsx" else csv_bytes(frame), target)


def write_bytes(content: bytes, target: Path) -> None:
    """Write a file whole or not at all."""
    with atomic(target) as scratch:
        scratch.write_bytes(content)


def csv_text(frame: "DataFrame", style: Style = _USUAL) -> str:
    """`frame` as CSV. Text that a spreadsheet would run as a formula gets an apostrophe in front.

    Examples
    --------
    >>> import pandas as pd
    >>> csv_text(pd.DataFrame({"=1+1": [-1.5], "id": ["007"]})).splitlines()
    ["'=1+1,id", '-1.5,007']
    """
    return _csv(frame, style).decode()


def csv_bytes(frame: "DataFrame", style: Style = _USUAL) -> bytes:
    """`csv_text` as a file. Excel garbles UTF-8 that has no mark in front."""
    content = _csv(frame, style)
    if style.encoding:
        return content.decode().encode(style.encoding, "replace")
    return content if content.isascii() else codecs.BOM_UTF8 + content


def _csv(frame: "DataFrame", style: Style) -> bytes:
    """In UTF-8. Arrow joins the cells, ten times as fast as pandas does."""
    import pyarrow as pa
    import pyarrow.compute as pc

    separator, decimal = style.separator, style.decimal
    if separator in " \x1f":  # aligned text, or one column
        separator = ";" if decimal == "," else ","
    # With both characters as the line end, a cell that holds either of them is quoted.
    special = re.compile(f'["\r\n{re.escape(separator)}]').search

    def safe(cell: str) -> str:
        cell = _defused(cell)
        return '"{}"'.format(cell.replace('"', '""')) if special(cell) else cell

    marks, code = ".,".replace(separator, ""), f"{ord(separator):x}"
    plain = rf'^(?:-[0-9{marks}]+|[\pL\pN][^"\r\n\x{{{code}}}]*|)$'
    between, end = (pa.scalar(text, pa.large_string()) for text in (separator, "\r\n"))
    empty = '""' * (frame.shape[1] == 1)  # a line with nothing on it would be no row
    pieces = [(separator.join(safe(str(name)) or empty for name in frame.columns)).encode()]
    worded = [j for j, x in enumerate(frame.dtypes) if x.kind not in "biuf" or separator == decimal]
    step = max(_CELLS_AT_ONCE // max(frame.shape[1], 1), _FEWEST_ROWS)
    for start in range(0, len(frame), step):
        some = frame.iloc[start : start + step]
        columns = [_as_text(cells, decimal) for _, cells in some.items()]
        if worded:  # all at once, since a wide table would compile the pattern thousands of times
            text = pa.concat_arrays([columns[j] for j in worded])
            doubtful = pc.invert(pc.match_substring_regex(text, plain))
            text = _mended(text, doubtful, map(safe, text.filter(doubtful).to_pylist()))
            for place, j in enumerate(worded):
                columns[j] = text.slice(place * len(some), len(some))
        if empty:
            columns = [pc.if_else(pc.equal(columns[0], ""), empty, columns[0])]
        lines = pc.binary_join_element_wise(*columns, between)
        together = pa.LargeListArray.from_arrays([0, len(lines)], lines)
        pieces.append(pc.binary_join(together, end)[0].as_buffer())
    return b"\r\n".join([*pieces, b""])


def _as_text(cells: "Series[Any]", decimal: str) -> Any:
    """An Arrow array of the cells as pandas would write them."""
    import pyarrow as pa
    import pyarrow.compute as pc
    from pandas.api.types import infer_dtype

    kind, string = cells.dtype.kind, pa.large_string()
    if kind == "f":
        numbers = cells.to_numpy(np.float32 if cells.dtype == "f4" else float, na_value=np.nan)
        text, size = pa.array(numbers, from_pandas=True).cast(string), np.abs(numbers)
        whole = pc.binary_replace_slice(text, _END, _END, ".0")
        text = pc.if_else(numbers == np.floor(numbers), whole, text)
        odd = (size >= 1e6) | ((size > 0) & (size <= 1e-4))  # Arrow has exponents of its own
        text = _mended(text, odd, map(str, numbers[odd]))
        return (text if decimal == "." else pc.replace_substring(text, ".", decimal)).fill_null("")
    if kind not in "iu" and (cells.dtype == "category" or infer_dtype(cells) != "string"):
        each = cells.astype(str) if kind in "mM" else cells.astype(object).map(str)
        cells = each.where(cells.notna(), "")
    found = pa.array(cells, from_pandas=True).cast(string).fill_null("")
    return found.combine_chunks() if isinstance(found, pa.ChunkedArray) else found


def _mended(text: Any, marked: Any, cells: Iterable[str]) -> Any:
    """`text`, with `cells` in the `marked` places."""
    import pyarrow as pa
    import pyarrow.compute as pc

    others = pa.array(cells, text.type)
    return pc.replace_with_mask(text, marked, others) if len(others) else text


def _defused(cell: str) -> str:
    if _STARTS_FORMULA(cell) and not _HARMLESS.fullmatch(cell):
        return "'" + cell
    return cell


def xlsx_bytes(frame: "DataFrame") -> bytes:
    """`frame` as a workbook of one sheet, with no formula or link in it."""
    import xlsxwriter

    if len(frame) >= _SHEET_ROWS or frame.shape[1] > _SHEET_COLUMNS:
        raise InputError(
            f"A table of {len(frame):,} rows and {frame.shape[1]:,} columns does not fit an Excel "
            "sheet. Write a .csv file."
        )
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        day = book.add_format({"num_format": "yyyy-mm-dd"})
        moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        clock, span = (book.add_format({"num_format": x}) for x in ("hh:mm:ss", "[h]:mm:ss"))
        for column, (name, cells) in enumerate(frame.items()):
            sheet.set_column(column, column, 19 if cells.dtype.kind in "MO" else 12)
            write_text(sheet, 0, column, str(name))
            each = zip(cells.tolist(), cells.isna().tolist(), strict=True)
            for row, (cell, absent) in enumerate(each, start=1):
                if absent or (isinstance(cell, str) and not cell):
                    continue
                if isinstance(cell, str):
                    write_text(sheet, row, column, str(cell))
                elif type(cell).__name__ == "bool":  # numpy's too
                    sheet.write_boolean(row, column, bool(cell))
                elif _fits_a_number_cell(cell):
                    sheet.write_number(row, column, cell)
                elif isinstance(cell, date) and cell.year > 1900 and not _has_zone(cell):
                    style = moment if isinstance(cell, datetime) else day
                    sheet.write_datetime(row, column, cell, style)
                elif isinstance(cell, time | timedelta) and not _has_zone(cell):
                    sheet.write_datetime(row, column, cell, clock if type(cell) is time else span)
                else:
                    write_text(sheet, row, column, str(cell))
    return buffer.getvalue()


def _fits_a_number_cell(cell: object) -> bool:
    if not isinstance(cell, float) and isinstance(cell, Integral):  # the second is slow to ask
        return bool(abs(int(cell)) < 10**_EXACT_DIGITS)
    return isinstance(cell, float | Real) and math.isfinite(cell)


def _has_zone(cell: object) -> bool:
    return getattr(cell, "tzinfo", None) is not None


def write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
    """One cell of a worksheet, as text whatever it looks like."""
    if len(text) > _CELL_CHARACTERS:
        raise InputError(
            f"Row {row + 1:,} has a cell of more than {_CELL_CHARACTERS:,} characters, which "
            "Excel cannot hold. Write a .csv file."
        )
    if text.startswith("<r>"):  # XlsxWriter would take it for its own markup, unless in pieces
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, column, text, *style)
