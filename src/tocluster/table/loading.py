"""Whatever the user passes, as a `Source`."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from tocluster._core import checks
from tocluster._core.errors import InputError
from tocluster._core.files import expanded
from tocluster.files.formats import check_applicable, from_memory, opened, read_file
from tocluster.files.options import pairs
from tocluster.files.sheet import Sheet
from tocluster.table import roles
from tocluster.table.examples import PREFIX, find_example
from tocluster.table.margins import find_margins
from tocluster.table.names import find_column, find_columns, unique_names
from tocluster.table.options import ReadOptions
from tocluster.table.output import restore_labels
from tocluster.table.parsing import parse_text
from tocluster.table.schema import KINDS, Column, Kind
from tocluster.table.source import Source


def open_source(
    data: Any, options: ReadOptions, *, every_row: bool = False
) -> tuple[Source, str, str | None, list[str]]:
    """The source, its name, its path, and the notes so far.

    With `every_row`, no row of an array or a frame is taken for a total.
    """
    sheet, name, path = load(data, options)
    typed = _types_of(data)
    if options.transpose and sheet.numbers.size:
        sheet, typed = sheet.transposed(), ()
    if not sheet.numbers.size:
        raise InputError(f"There are no rows of data in {name}.")
    names, notes = unique_names(sheet.names)
    for column in options.declared_missing.keys() - {None}:
        find_column(str(column), names, "missing")
    parsed = parse_text(sheet, names, options)
    bookkeeping: set[int] = set()
    if any(sheet.names) and not typed and not sheet.computed:
        bookkeeping = roles.bookkeeping(sheet.names, sheet.numbers) | restore_labels(sheet)
    listed = rows = np.arange(len(sheet.numbers))
    if not (typed or sheet.computed or (every_row and sheet.lines is None)):
        words = {j: parsed[j].is_word for j in sorted(parsed.keys() - bookkeeping)}
        margins = find_margins(sheet, words)
        if margins.rows:
            rows, notes = np.delete(rows, list(margins.rows)), notes + margins.notes
        if sheet.lines is not None:  # a frame keeps its rows, so that positions stay the user's
            listed = np.delete(listed, list(margins.rows - margins.unsure))
    source = Source(
        sheet=sheet,
        names=names,
        parsed=parsed,
        rows=rows,
        listed=listed,
        options=options,
        kinds=_kinds(options, names),
        typed=typed,
        bookkeeping=frozenset(bookkeeping),
    )
    return source, name, path, [*sheet.notes, *notes]


def load(data: Any, options: ReadOptions) -> tuple[Sheet, str, str | None]:
    """The cells, their name and their path. Results are passed on, so the name has no folders."""
    if isinstance(data, str) and data.startswith(PREFIX):
        example = find_example(data)
        sheet = load(example.path, options)[0]
        sheet.notes = (f"{example.title}, from {example.credit}, by way of R's datasets package.",)
        return sheet, example.source, str(example.path)
    if isinstance(data, str | os.PathLike):
        path = None if str(data) == "-" else expanded(data)
        name = "standard input" if path is None else path.name
        with opened(path) as stream:
            return read_file(stream, name, options), name, str(path.absolute()) if path else None
    if type(data) is not np.ndarray and hasattr(type(data), "readable"):
        name = Path(str(getattr(data, "name", "the file"))).name
        return read_file(data, name, options), name, None
    if typed := _types_of(data):
        check_applicable("in-memory", options)
        numbers = np.ascontiguousarray(data.values, dtype=np.float64)
        return Sheet(names=[column.name for column in typed], numbers=numbers), "a sample", None
    return *from_memory(data, options), None


def _types_of(data: Any) -> tuple[Column, ...]:
    """The columns of an object that has `values` and `features`, as a simulated sample has."""
    features = getattr(data, "features", None)
    is_typed = isinstance(features, tuple | list) and all(isinstance(x, Column) for x in features)
    return tuple(features) if is_typed and features else ()


def _kinds(options: ReadOptions, names: tuple[str, ...]) -> dict[int, Kind]:
    kinds: dict[int, Kind] = {}
    for name, kind in pairs("kinds", options.kinds) if options.kinds is not None else ():
        if name is None:
            checks.refuse("kinds", "columns with their kinds, as in stage=ordinal", options.kinds)
        known = KINDS[KINDS.index(checks.choice("kinds", kind, KINDS))]
        kinds |= dict.fromkeys(find_columns([name], names, "kinds"), known)
    return kinds
