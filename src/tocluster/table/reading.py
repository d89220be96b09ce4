"""The one way in: files, frames and arrays become a `Dataset`."""

from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.errors import InputError, option
from tocluster._core.prose import count
from tocluster.files.options import Listed
from tocluster.table.building import to_dataset
from tocluster.table.dataset import Dataset
from tocluster.table.loading import load, open_source
from tocluster.table.matching import matched, whole_table
from tocluster.table.names import unique_names
from tocluster.table.options import ReadOptions
from tocluster.table.parsing import parse_text
from tocluster.table.roles import labels_rows
from tocluster.table.schema import Column
from tocluster.table.source import Source

_DEFAULTS = ReadOptions()


def read(
    source: Any,
    *,
    columns: Listed | None = None,
    exclude: Listed | None = None,
    labels: str | None = None,
    missing: Listed | Mapping[str, Listed] | None = None,
    levels: Listed | None = None,
    kinds: Listed | Mapping[str, str] | None = None,
    subject: str | None = None,
    case_weight: str | None = None,
    frequency: str | None = None,
    incomplete: str = "keep",
    sheet: str | int | None = None,
    embedding: str | None = None,
    header: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    transpose: bool = False,
) -> Dataset:
    """Find the table in a file, and give each column a kind and a role.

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
        "first:last" is a range. By default the measurements are used, and the categories too if
        they are at least half of the usable columns.
    labels
        A column of known groups, which is then no feature.
    missing
        Further values that mean "missing": `[-999, "refused"]`, or `{"age": 99}` for one column.
        "none" says that numbers such as -999 are real.
    levels
        Ordered answers, lowest first, to be scored 1, 2, 3 and so on. In text, a semicolon starts
        another scale. The common scales need no option.
    kinds
        `{"stage": "ordinal"}` overrules what a column is taken for, and makes it a feature. The
        kinds are "continuous", "count", "ordinal", "binary" and "nominal".
    subject
        The column that says whose each row is, so that a subject's rows become one. By default an
        identifier that repeats; "none" says that the rows are independent.
    case_weight, frequency
        A column of sampling weights, and one of how many cases each row stands for.
    incomplete
        "drop" leaves out every row that has a missing value.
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
    "Left out 'Species': known groups."
    """
    keywords = {name: value for name, value in locals().items() if name != "source"}
    return _read(source, ReadOptions(**keywords))


def read_like(source: Any, features: Sequence[Column], **options: Any) -> Dataset:
    """New data, coded as a model's `features` were. Every row is kept.

    Columns are matched by name, and those of a bare array by position. A category that the model
    has not seen is missing, with a note. The codes for missing and the subjects' column are those
    that the features were read with. `options` are those of `read`.
    """
    with np.errstate(all="ignore"):
        return matched(source, features, ReadOptions(**options))


def read_beside(source: Any, features: Sequence[Column], **options: Any) -> Dataset:
    """Another cohort for a model with these `features`, with its descriptors and frequencies."""
    chosen = ReadOptions(**options)
    if isinstance(source, Dataset):
        return source
    with np.errstate(all="ignore"):
        return whole_table(features, *open_rows(source, chosen))


def from_features(values: FloatArray, features: Sequence[Column]) -> Dataset:
    """A data set of a matrix whose columns are already typed, as a simulation's are."""
    return _read(SimpleNamespace(values=values, features=features), _DEFAULTS)


def as_dataset(data: Any, *, min_rows: int = 3, labels: str | None = None) -> Dataset:
    """Whatever `read` takes or returns, as a data set of at least `min_rows` rows.

    The values of a clean float64 array are that array itself, so they must not be modified.
    """
    if isinstance(data, Dataset):
        dataset = data if labels is None else data.without(labels, keyword="labels")
    else:
        dataset = _read(data, _DEFAULTS if labels is None else ReadOptions(labels=labels))
    if len(dataset) < min_rows:
        lost = f" (and {dataset.n_rows_left_out:,} with missing values)"
        undo = f" If its rows are independent, add {option('subject', 'none')}."
        raise InputError(
            f"Too few rows: this needs at least {min_rows:,}, and {dataset.source} has "
            f"{count(len(dataset), 'subject' if dataset.subjects else 'row')}"
            f"{lost * bool(dataset.n_rows_left_out)}.{undo * bool(dataset.subjects)}"
        )
    return dataset


def read_matrix(source: Any) -> FloatArray:
    """Every number of a small table, such as centroids or correlations, less any row names.

    Unlike `read`, this keeps constant columns, and refuses a gap, unless the table is one triangle
    of a symmetric matrix.
    """
    table, name, _ = load(source, _DEFAULTS)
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


def _read(source: Any, options: ReadOptions) -> Dataset:
    # Gaps and huge values are compared on the way; what is returned has been checked.
    with np.errstate(all="ignore"):
        return to_dataset(*open_rows(source, options))


def open_rows(source: Any, options: ReadOptions) -> tuple[Source, str, str | None, list[str]]:
    """`open_source`, of data that have at least two rows."""
    opened, name, path, notes = open_source(source, options)
    if len(opened.rows) < 2:
        raise InputError(f"There is {'only one' if len(opened.rows) else 'no'} row in {name}.")
    return opened, name, path, notes
