"""Blocks as an Excel workbook that is laid out for a paper."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

from tocluster.files.writing import write_text
from tocluster.reporting.document import Block, Bullets, Fold, Heading, Table

_WIDEST, _NARROWEST, _LINE = 48, 6, 13.5
INDENT = "\u00a0\u00a0"
"""In front of a cell that belongs under the one above; a plain space would not show on a page."""


def workbook(sheets: Mapping[str, Sequence[Block]]) -> bytes:
    """Every cell is text, so that none is a formula, and 1.50 stays as it is."""
    import xlsxwriter

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        for name, blocks in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.hide_gridlines(2)
            sheet.fit_to_pages(1, 0)
            sheet.ignore_errors({"number_stored_as_text": "A:XFD"})
            _fill(book, sheet, blocks)
    return buffer.getvalue()


def _fill(book: Any, sheet: Any, blocks: Sequence[Block]) -> None:
    widths: dict[int, int] = {}
    for table in (block for block in blocks if isinstance(block, Table)):
        for j, cells in enumerate(zip(table.header, *table.rows, strict=True)):
            widths[j] = min(max(widths.get(j, _NARROWEST), *(len(x) + 2 for x in cells)), _WIDEST)
    for j, width in widths.items():
        sheet.set_column(j, j, width)
    row, note = 0, book.add_format({"text_wrap": True, "valign": "top", "font_size": 9})
    for before, block in zip([None, *blocks], blocks, strict=False):
        if isinstance(block, Table):
            row = _table(book, sheet, row + (not isinstance(before, Heading)), block)
        elif isinstance(block, Heading):
            write_text(
                sheet, row := row + bool(row), 0, block.text, book.add_format({"bold": True})
            )
            row += 1
        elif not isinstance(block, Fold):
            for text in block.items if isinstance(block, Bullets) else [block.text]:
                sheet.merge_range(row, 0, row, max(len(widths) - 1, 1), "", note)
                write_text(sheet, row, 0, text, note)
                sheet.set_row(row, _LINE * (1 + len(text) // max(sum(widths.values()), 20)))
                row += 1


def _table(book: Any, sheet: Any, row: int, table: Table) -> int:
    for i, cells in enumerate([table.header, *table.rows]):
        for j, cell in enumerate(cells):
            indented = cell.startswith(INDENT)
            style = {
                "bold": not i or not (indented or any(cells[1:])),
                "top": int(not i),
                "bottom": int(i in (0, len(table.rows))),
                "align": "right" if table.is_right(j) else "left",
                "indent": cell.count(INDENT),
            }
            write_text(sheet, row + i, j, cell.replace(INDENT, ""), book.add_format(style))
    return row + len(table.rows) + 1
