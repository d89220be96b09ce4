"""The one way in: files, frames and arrays become a validated `Dataset`."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tocluster._core import checks
from tocluster._core.arrays import FloatArray
from tocluster._core.errors import InputError
from tocluster._core.files import expanded
from tocluster._core.prose import count, quoted
from tocluster.files import options as parse
from tocluster.files.formats import check_applicable, opened, read_file
from tocluster.files.frames import from_memory
from tocluster.files.options import Listed, Options
from tocluster.files.sheet import Table
from tocluster.table.dataset import Column, Dataset, find_column
from tocluster.table.examples import PREFIX, find_example
from tocluster.table.features import to_dataset
from tocluster.table.names import unique_names
from tocluster.table.parsing import parse_text
from tocluster.table.roles import labels_rows

_DEFAULTS = Options()


def read(
    source: Any,
    *,
    columns: Listed | None = None,
    exclude: Listed | None = None,
    labels: str | None = None,
    missing: Listed | Mapping[str, Listed] | None = None,
    levels: Listed | None = None,
    sheet: str | int | None = None,
    embedding: str | None = None,
    header: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    transpose: bool = False,
) -> Dataset:
    """Find the table in a file, and keep the complete rows of its measurements.

    Whatever is left out or interpreted is told in the result's `notes`. What could be read in two
    ways raises `InputError`, which names the option that settles it.

    Parameters
    ----------
    source
        A path or an open file (text, Excel, ODS, SPSS, Stata, SAS, Parquet, .npy or .h5ad, gzipped
        or not), "-" for standard input, "example:NAME", an array, a sparse matrix, or a pandas or
        polars frame.
    columns, exclude
        The columns to use, and those to leave out: a list of names, or text with commas.
        "first:last" is a range. By default, every column of numbers is used but identifiers, row
        numbers, group codes, dates and constants.
    labels
        A column of known groups, which is then no feature.
    missing
        Further values that mean "missing": `[-999, "refused"]`, or `{"age": 99}` for one column.
        "none" says that numbers such as -999 are real.
    levels
        Ordered answers, lowest first, to be scored 1, 2, 3 and so on. In text, a semicolon starts
        another scale.
    sheet
        A workbook's sheet, by name or counted from 1.
    embedding
        An .h5ad file's embedding; "X" is its matrix. By default "X_pca", if it is there.
    header
        The line that holds the column names, counted from 1; 0 if none does.
    separator, decimal, encoding
        What stands between cells, the decimal mark and the text encoding. Found by default.
    transpose
        Whether the table has a column for each observation.

    Examples
    --------
    >>> iris = read("example:iris", exclude="Sepal.Width")
    >>> iris.values.shape, iris.columns
    ((150, 3), ('Sepal.Length', 'Petal.Length', 'Petal.Width'))
    >>> iris.notes[-1]
    "Left out 'Species': categories."
    """
    options = Options(
        columns=columns,
        exclude=exclude,
        labels=None if labels is None else str(labels),
        missing=parse.parse_missing(missing),
        scales=parse.parse_levels(levels),
        sheet=sheet,
        embedding=None if embedding is None else str(embedding),
        header=None if header is None else checks.integer("header", header, low=0),
        separator=None if separator is None else parse.parse_separator(separator),
        decimal=None if decimal is None else parse.parse_decimal(decimal),
        encoding=None if encoding is None else parse.parse_encoding(encoding),
        transpose=checks.flag("transpose", transpose),
    )
    return _read(source, options)


def as_dataset(data: Any, *, min_rows: int = 3, labels: str | None = None) -> Dataset:
    """Whatever `read` takes or returns, as a data set of at least `min_rows` rows.

    The values of a clean float64 array are that array itself, so they must not be modified.
    """
    if isinstance(data, Dataset):
        dataset = data if labels is None else _without(data, labels)
    else:
        dataset = _read(data, _DEFAULTS if labels is None else Options(labels=labels))
    if len(dataset) < min_rows:
        lost = f" (and {dataset.n_rows_left_out:,} with missing values)"
        raise InputError(
            f"Too few rows: this needs at least {min_rows:,}, and {dataset.source} has "
            f"{count(len(dataset), 'row')}{lost * bool(dataset.n_rows_left_out)}."
        )
    return dataset


def read_matrix(source: Any) -> FloatArray:
    """Every number of a small table, such as centroids or correlations, less any row names.

    Unlike `read`, this keeps constant columns, and refuses a gap, unless the table is one triangle
    of a symmetric matrix.
    """
    table, name, _ = _load(source, _DEFAULTS)
    parsed = parse_text(table, unique_names(table.names)[0], _DEFAULTS)
    for problem in filter(None, (column.problem for column in parsed.values())):
        raise problem
    numbered = any(table.names) and labels_rows(table.names[0], table.numbers[:, 0])
    numbers = table.numbers[:, int(numbered) :]
    numbers = numbers.compress(~np.isnan(numbers).all(axis=0), axis=1)
    if not numbers.size:
        raise InputError(f"There are no numbers in {name}.")
    gaps, above = np.isnan(numbers), np.tri(*numbers.shape) == 0
    if len(gaps) == len(gaps.T) and ((gaps == above).all() or (gaps == above.T).all()):
        numbers = np.where(gaps, numbers.T, numbers)
    for row in np.flatnonzero(~np.isfinite(numbers).all(axis=1)).tolist():
        raise InputError(f"In {name}, {table.place(row)} has a cell that is not a number.")
    return numbers


def _read(source: Any, options: Options) -> Dataset:
    # Gaps and huge values are compared on the way; what is returned has been checked to be finite.
    with np.errstate(all="ignore"):
        table, name, path = _load(source, options)
        if options.transpose and table.numbers.size:
            table = table.transposed()
        return to_dataset(table, options, name, path)


def _load(source: Any, options: Options) -> tuple[Table, str, str | None]:
    """The table, its name and its path. Results are passed on, so the name has no folders."""
    if isinstance(source, str) and source.startswith(PREFIX):
        example = find_example(source)
        table = _load(example.path, options)[0]
        table.notes = (f"{example.title}, from {example.credit}, by way of R's datasets package.",)
        return table, example.source, str(example.path)
    if isinstance(source, str | os.PathLike):
        path = None if str(source) == "-" else expanded(source)
        name = "standard input" if path is None else path.name
        with opened(path) as stream:
            return read_file(stream, name, options), name, str(path.absolute()) if path else None
    if hasattr(source, "readable"):
        name = Path(str(getattr(source, "name", "the file"))).name
        return read_file(source, name, options), name, None
    if options is not _DEFAULTS:
        check_applicable("in-memory", options)
    return *from_memory(source), None


def _without(data: Dataset, labels: str) -> Dataset:
    """`data` with a column of known groups taken out of its features."""
    name = find_column(labels, data.header, "labels")
    if name not in data.columns:
        return data
    others = [j for j, column in enumerate(data.columns) if column != name]
    if not others:
        raise InputError(f"{quoted(name)} is the only feature, so it cannot be the known groups.")
    return replace(
        data,
        values=data.values.take(others, axis=1),
        columns=tuple(data.columns[j] for j in others),
        left_out=(*data.left_out, Column(name, "number", "the known groups", excluded=True)),
        notes=(*data.notes, f"Left out {quoted(name)}: the known groups."),
    )
