"""The user's table again, with our columns beside it."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from tocluster._core.arrays import IntArray
from tocluster.files import writing
from tocluster.files.cells import as_text, is_non_answer
from tocluster.files.sheet import CellArray, Declared, Sheet, Style
from tocluster.table.schema import are_whole
from tocluster.table.source import Source

if TYPE_CHECKING:
    from pandas import DataFrame, Series

_LABEL = "_label"


def spread(added: Mapping[str, Any], which: IntArray, reasons: CellArray) -> dict[str, Any]:
    """Columns with a cell for each of the user's rows: the value `which`, or none for -1."""
    import pandas as pd

    columns: dict[str, Any] = {}
    for name, given in added.items():
        cells = np.asarray(given)[which]
        if cells.dtype.kind in "iu":
            columns[name] = pd.arrays.IntegerArray(cells, (which < 0) | (cells < 0))
        elif cells.dtype.kind == "f":
            columns[name] = np.where(which < 0, np.nan, cells)
        else:
            other: Any = reasons if name == "cluster_note" else None
            columns[name] = np.where(which < 0, other, cells.astype(object))
    return columns


def joined(table: "DataFrame", added: Mapping[str, Any]) -> "DataFrame":
    """`table` and the `added` columns, under names that it does not have."""
    import pandas as pd

    taken, prefix = {str(name).casefold() for name in table.columns}, ""
    while any(prefix + name in taken for name in added):
        prefix += "new_"
    ours = pd.DataFrame({prefix + name: cells for name, cells in added.items()}, index=table.index)
    return pd.concat([table, ours], axis=1)


def user_table(source: Source, features: Collection[str]) -> "DataFrame":
    """The user's table to compute with: a file's columns of numbers have a type of numbers."""
    import pandas as pd

    table = _as_written(source).set_axis(list(source.names), axis=1)
    if source.sheet.lines is None and not source.sheet.style:
        return table
    columns: dict[str, Any] = {}
    for j, (name, cells) in enumerate(table.items()):
        numbers = source.sheet.numbers[source.listed, j]
        seen = numbers[~np.isnan(numbers)]
        if not _holds_numbers(source, j, cells, name in features, padded=True):
            cells = cells.astype(object)
            columns[str(name)] = cells.where(cells != "", None)
        elif (np.abs(seen) < 1e15).all() and are_whole(seen):
            gaps = len(seen) < len(numbers)
            columns[str(name)] = pd.array(numbers, dtype="Int64") if gaps else numbers.astype(int)
        else:
            columns[str(name)] = numbers
    return _with_empty_rows(source, pd.DataFrame(columns))


def file_bytes(
    source: Source, features: Collection[str], added: Mapping[str, Any], suffix: str
) -> bytes:
    """The user's cells as they were written and the `added` columns, as a file."""
    sheet, table = source.sheet, _as_written(source)
    if sheet.lines is None or not any(sheet.names):
        table = table.set_axis(list(sheet.names if any(sheet.names) else source.names), axis=1)
    table = joined(table, _value_labels(source, table))
    workbook = writing.suffix_of(suffix) == ".xlsx"
    for j, name in enumerate(source.names if workbook and sheet.style else ()):
        cells, numbers = table.iloc[:, j], sheet.numbers[source.listed, j]
        if _holds_numbers(source, j, cells, name in features, padded=False):
            table.isetitem(j, np.where(np.isnan(numbers), cells.to_numpy(object), numbers))
    table = joined(_with_empty_rows(source, table), added)
    return (
        writing.xlsx_bytes(table) if workbook else writing.csv_bytes(table, sheet.style or Style())
    )


def _with_empty_rows(source: Source, table: "DataFrame") -> "DataFrame":
    """So that a column of ours can be pasted beside the user's own table."""
    n_rows = source.places[-1] + 1
    return table.set_axis(source.places).reindex(range(n_rows)) if n_rows > len(table) else table


def _value_labels(source: Source, table: "DataFrame") -> dict[str, Any]:
    """Columns that spell out labels and missing codes, for which a CSV has no other place."""
    columns = {}
    for j, declared in source.sheet.declared.items() if source.sheet.lines is None else ():
        if declared.labels or declared.coded:
            blank = np.isnan(source.sheet.numbers[:, j]) & (j not in source.sheet.text)
            cells = table.iloc[:, j]
            labels = [declared.labels.get(cell, "") for cell in cells.tolist()]
            for row in np.flatnonzero(blank & cells.notna().to_numpy()).tolist():
                if not is_non_answer(labels[row]):
                    labels[row] = f"{labels[row]} (missing)".strip()
            columns[source.names[j] + _LABEL] = labels
    return columns


def restore_labels(sheet: Sheet) -> set[int]:
    """Take a column such as sex_label as the labels of the numbers in sex; return those taken."""
    position, taken = {name: j for j, name in enumerate(sheet.names)}, set()
    for at, text in sheet.text.items():
        j = position.get(sheet.names[at].removesuffix(_LABEL), at)
        if j == at or j in sheet.declared or not (known := ~np.isnan(sheet.numbers[:, j])).any():
            continue
        pairs = {*zip(sheet.numbers[known, j].tolist(), text[known], strict=True)}
        if len(dict(pairs)) == len(pairs):
            sheet.declared[j] = Declared(labels={code: label for code, label in pairs if label})
            taken.add(at)
    return taken


def _as_written(source: Source) -> "DataFrame":
    table = source.sheet.frame()
    if len(source.listed) < len(table):
        return table.iloc[source.listed].reset_index(drop=True)
    return table


def _holds_numbers(
    source: Source, j: int, cells: "Series[Any]", is_feature: bool, *, padded: bool
) -> bool:
    """Whether a column's numbers say all that its cells do. If `padded`, 1.50 may become 1.5."""
    numbers = source.sheet.numbers[source.listed, j]
    ready, parsed = ~np.isnan(numbers), source.parsed.get(j)
    if not ready.any() or (
        parsed and parsed.is_word[source.listed if padded else source.rows].any()
    ):
        return False
    if parsed and (parsed.problem or not parsed.bare):
        return False
    if is_feature:  # a spreadsheet would round what has more digits than a measurement
        return bool((np.abs(numbers[ready]) < 1e15).all()) or padded
    if not source.sheet.style:  # a workbook says itself which cells are numbers
        return not any(isinstance(cell, str) for cell in cells[ready])
    swap = str.maketrans(".,", ",." if source.sheet.style.decimal == "," else ".,")
    written = [cell.translate(swap) for cell in cells[ready].tolist()]
    pairs = set(zip(written, numbers[ready].tolist(), strict=True))
    if all(cell == as_text(number) for cell, number in pairs):
        return True
    digits = len(written[0].partition(".")[2])
    return padded and all(abs(x) < 1e15 and cell == f"{x:.{digits}f}" for cell, x in pairs)
