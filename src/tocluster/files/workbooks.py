"""Excel and OpenDocument workbooks."""

import io
import zipfile
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from tocluster._core import progress
from tocluster._core.checks import did_you_mean
from tocluster._core.errors import InputError, option
from tocluster._core.prose import listing, naming, quoted
from tocluster.files import limits
from tocluster.files.cells import as_text, parse_number
from tocluster.files.delimited import read_delimited
from tocluster.files.layout import find_layout
from tocluster.files.options import FileOptions
from tocluster.files.sheet import Row, Sheet, Text, split_cells
from tocluster.files.xlsx_parts import check_size, hidden_in

if TYPE_CHECKING:
    from pandas import DataFrame


def read_workbook(stream: BinaryIO, options: FileOptions) -> Sheet:
    """The table on the chosen sheet, or on the first that is mainly data."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    archive = zipfile.ZipFile(stream) if zipfile.is_zipfile(stream) else None
    if archive:
        check_size(archive)
    stream.seek(0)
    with CalamineWorkbook.from_filelike(stream) as book:
        sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        names = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
        if options.sheet is not None:
            names = [_find_sheet(str(options.sheet), names, [s.name for s in sheets])]
        loaded = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
        amounts = {name: _amount_of_data(sheet) for name, sheet in loaded.items() if sheet.start}
        if not amounts:
            raise InputError(
                f"{naming(names)} is empty." if options.sheet else "The file is empty."
            )
        # A cover sheet or a code book may come first, but holds few numbers.
        chosen = next(name for name in amounts if 4 * amounts[name] >= max(amounts.values()))
        table = replace(_table(loaded[chosen], options), title=chosen)
    if archive:
        hidden = hidden_in(archive, chosen)
        table.notes += (*_hidden_notes(table, (loaded[chosen].start or (0, 0))[1], *hidden),)
    if others := [name for name in amounts if name != chosen]:
        note = f"Read the sheet {quoted(chosen)}, not {naming(others)}; {option('sheet')} chooses."
        table.notes = (note, *table.notes)
    return table


def _find_sheet(typed: str, visible: list[str], names: list[str]) -> str:
    """A hidden sheet can be named, but is not counted."""
    by_typing = {str(number): name for number, name in enumerate(visible, start=1)}
    by_typing |= {name.casefold().strip(): name for name in names}
    if typed.casefold().strip() not in by_typing:
        hint = did_you_mean(typed, names) or f" The sheets, counted from 1, are {naming(visible)}."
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
    rows: list[Row] = sheet.to_python(preserve_errors=True)
    first_line = sheet.start[0] + 1
    if sheet.width == 1 and all(isinstance(row[0], str) for row in rows):
        # A text file that was opened with the wrong separator has its lines in the first column.
        text = ("\n" * (first_line - 1) + "\n".join(row[0] for row in rows)).encode()
        return read_delimited(io.BytesIO(text), replace(options, encoding="utf-8"))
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
        written=partial(_written, body, layout.written()),
        lines=np.array(lines[layout.start :], dtype=np.int64),
        empty_lines=sorted({*range(lines[0], lines[-1])}.difference(lines)),
        notes=layout.notes,
    )


def _written(rows: list[Row], names: list[str]) -> "DataFrame":
    import pandas as pd
    from python_calamine import CellError

    def typed(cell: Any) -> Any:
        if type(cell) is float:
            return int(cell) if cell.is_integer() and abs(cell) < 1e15 else cell
        return cell.value if isinstance(cell, CellError) else None if cell == "" else cell

    return pd.DataFrame([list(map(typed, row)) for row in rows], columns=names, dtype=object)


def _hidden_notes(table: Sheet, first_column: int, rows: set[int], columns: set[int]) -> list[str]:
    notes = []
    lines = [] if table.lines is None else [str(x) for x in table.lines.tolist() if x in rows]
    if lines:
        notes.append(
            "Rows that the sheet hides or filters out are read like any other: "
            f"{listing(lines, 6)}. To leave them out, copy the visible rows to a new sheet."
        )
    if names := [x for j, x in enumerate(table.names, first_column + 1) if j in columns and x]:
        notes.append(
            f"Columns that the sheet hides are read like any other: {naming(names)}. To leave them "
            f"out, name them in {option('exclude')}."
        )
    return notes
