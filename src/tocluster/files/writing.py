"""Tables as CSV or Excel files, in which text stays text and numbers stay numbers."""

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
_USUAL = Style()
_FORMULA = r"\s*[=+\-@＝＋－＠]|[\t\r]"
_STARTS_FORMULA = re.compile(_FORMULA).match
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
    separator, decimal = style.separator, style.decimal
    if separator in " \x1f":  # aligned text, or one column
        separator = ";" if decimal == "," else ","
    safe = frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biufmM":
            safe.isetitem(position, _defused_column(frame.iloc[:, position]))
    header = [str(_defused(str(name))) for name in frame.columns]
    # With both characters as the line end, a cell that holds either of them is quoted.
    return safe.to_csv(
        index=False, header=header, lineterminator="\r\n", sep=separator, decimal=decimal
    )


def csv_bytes(frame: "DataFrame", style: Style = _USUAL) -> bytes:
    """`csv_text` as a file. Excel garbles UTF-8 that has no mark in front."""
    text = csv_text(frame, style)
    return text.encode(style.encoding or ("ascii" if text.isascii() else "utf-8-sig"), "replace")


def _defused_column(cells: "Series[Any]") -> Any:
    if cells.dtype.name == "string":  # a text file's cells, of which few need a closer look
        doubtful = cells.str.match(f"(?:{_FORMULA})") & ~cells.str.fullmatch(r"-[0-9.,]+")
        if not doubtful.any():
            return cells
    return np.fromiter(map(_defused, cells), dtype=object, count=len(cells))


def _defused(cell: object) -> object:
    if isinstance(cell, str) and _STARTS_FORMULA(cell) and not _HARMLESS.fullmatch(cell):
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
            for row, (cell, absent) in enumerate(zip(cells, cells.isna(), strict=True), start=1):
                if absent or (isinstance(cell, str) and not cell):
                    continue
                if type(cell).__name__ == "bool":  # numpy's too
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
    if isinstance(cell, Integral):
        return bool(abs(int(cell)) < 10**_EXACT_DIGITS)
    return isinstance(cell, Real) and math.isfinite(cell)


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
