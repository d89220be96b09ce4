"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from tocluster._core import progress
from tocluster._core.checks import did_you_mean
from tocluster._core.errors import InputError, option
from tocluster._core.prose import naming, quoted
from tocluster.files import limits
from tocluster.files.cells import as_text, parse_number
from tocluster.files.delimited import read_delimited
from tocluster.files.layout import find_layout
from tocluster.files.options import FileOptions
from tocluster.files.sheet import Row, Sheet, Text, split_cells

if TYPE_CHECKING:
    from pandas import DataFrame


def read_workbook(stream: BinaryIO, options: FileOptions) -> Sheet:
    """The table on the chosen sheet, or on the first that is mainly data."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    if zipfile.is_zipfile(stream):
        _check_size(zipfile.ZipFile(stream))
    stream.seek(0)
    with CalamineWorkbook.from_filelike(stream) as book:
        sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        names = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
        if options.sheet is not None:
            names = [_find_sheet(str(options.sheet), [s.name for s in sheets])]
        loaded = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
        amounts = {name: _amount_of_data(sheet) for name, sheet in loaded.items() if sheet.start}
        if not amounts:
            raise InputError(
                f"{naming(names)} is empty." if options.sheet else "The file is empty."
            )
        # A cover sheet or a code book may come first, but holds few numbers.
        chosen = next(name for name in amounts if 4 * amounts[name] >= max(amounts.values()))
        table = _table(loaded[chosen], options)
    if others := [name for name in amounts if name != chosen]:
        note = f"Read the sheet {quoted(chosen)}, not {naming(others)}; {option('sheet')} chooses."
        table.notes = (note, *table.notes)
    return table


def _check_size(archive: zipfile.ZipFile) -> None:
    """Refuse, before anything is unpacked, what would not fit in memory."""
    limits.check_bytes(sum(part.file_size for part in archive.infolist()), unpacked=True)
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            with archive.open(name) as part:
                end = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d+)"', part.read(4096))
            if end:
                width = sum((letter - 64) * 26**i for i, letter in enumerate(reversed(end[1])))
                advice = (
                    f"A sheet reaches cell {(end[1] + end[2]).decode()}: delete what is unused."
                )
                limits.check_cells(int(end[2]), width, advice)


def _find_sheet(typed: str, names: list[str]) -> str:
    by_typing = {str(number): name for number, name in enumerate(names, start=1)}
    by_typing |= {name.casefold().strip(): name for name in names}
    if typed.casefold().strip() not in by_typing:
        hint = did_you_mean(typed, names) or f" The sheets, counted from 1, are {naming(names)}."
        raise InputError(f"There is no sheet {quoted(typed)}.{hint}", option="sheet")
    return by_typing[typed.casefold().strip()]


def _amount_of_data(sheet: Any) -> float:
    """About how many numbers a sheet holds."""
    progress.stop_if_cancelled()
    limits.check_cells(sheet.height, sheet.width)
    cells = [cell for row in sheet.to_python(nrows=200) for cell in row[:100]]
    share = np.mean([parse_number(as_text(cell)) is not None for cell in cells])
    return float(share * sheet.height * sheet.width)


def _table(sheet: Any, options: FileOptions) -> Sheet:
    rows: list[Row] = sheet.to_python()
    first_line = sheet.start[0] + 1
    if sheet.width == 1 and all(isinstance(row[0], str) for row in rows):
        # A text file that was opened with the wrong separator has its lines in the first column.
        text = ("\n" * (first_line - 1) + "\n".join(row[0] for row in rows)).encode()
        return read_delimited(io.BytesIO(text), len(text), replace(options, encoding="utf-8"))
    lines = [first_line + i for i, row in enumerate(rows) if any(map(as_text, row))]
    rows = [rows[line - first_line] for line in lines]
    layout = find_layout(rows, lines, "row", options)
    body = rows[layout.start :]
    numbers, text = np.empty((len(body), len(layout.names))), {}
    for column, cells in enumerate(zip(*body, strict=True)):
        progress.stop_if_cancelled()
        if set(map(type, cells)) == {float}:
            numbers[:, column] = cells
            continue
        numbers[:, column], others = split_cells(cells)
        if any(others):
            text[column] = Text.of(others)
    return Sheet(
        names=layout.names,
        numbers=numbers,
        text=text,
        written=partial(_written, body),
        lines=np.array(lines[layout.start :], dtype=np.int64),
        notes=layout.notes,
    )


def _written(rows: list[Row]) -> "DataFrame":
    import pandas as pd

    def typed(cell: Any) -> Any:
        whole = type(cell) is float and cell.is_integer() and abs(cell) < 1e15
        return int(cell) if whole else None if cell == "" else cell

    return pd.DataFrame([list(map(typed, row)) for row in rows], dtype=object)
