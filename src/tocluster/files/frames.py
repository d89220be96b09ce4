"""Arrays, lists, sparse matrices and data frames, as tables."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date, time, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import numpy as np

from tocluster._core.errors import InputError
from tocluster.files import limits
from tocluster.files.cells import as_text
from tocluster.files.sheet import Table, as_cells, split_cells

if TYPE_CHECKING:
    from pandas import DataFrame, Series


def from_memory(data: Any) -> tuple[Table, str]:
    """The table, and what to call its source."""
    if type(data) is np.ndarray:
        return from_array(data), "an array"
    if hasattr(data, "toarray"):
        limits.check_cells(data.shape[0], data.shape[-1], "Reduce it first, as by truncated SVD.")
        return replace(from_array(data.toarray()), coded=False), "a sparse matrix"
    if hasattr(data, "to_frame"):
        data = data.to_frame()
    if hasattr(data, "collect_schema"):  # polars, eager or lazy
        data = data.lazy().collect()
    if hasattr(data, "to_pandas"):
        data = data.to_pandas()
    records = isinstance(data, list) and data and isinstance(data[0], Mapping)
    if records or isinstance(data, Mapping) or hasattr(data, "iloc"):
        return from_frame(_as_frame(data)), "a data frame"
    if isinstance(data, np.ma.MaskedArray) and data.dtype.kind in "iuf":
        data = np.where(data.mask, np.nan, data.data)
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise InputError("The rows of the data differ in length.") from error
    if array.ndim == 0:
        raise InputError(
            f"The data must be a file, an array or a frame, not {type(data).__name__}."
        )
    return from_array(
        np.array(data, dtype=object) if array.dtype.kind == "U" else array
    ), "an array"


def from_array(array: np.ndarray) -> Table:
    """An array of rows by features, or of one feature. A float64 array in C order is not copied."""
    if array.ndim not in (1, 2):
        raise InputError(f"The data must be rows by features, not an array of shape {array.shape}.")
    if array.dtype.kind not in "biuf":
        frame = _as_frame(array)
        table = from_frame(frame.infer_objects())
        if array.dtype.names is None:
            table.names = [""] * frame.shape[1]
        return table
    numbers = np.ascontiguousarray(array[:, None] if array.ndim == 1 else array, dtype=np.float64)
    return Table(names=[""] * numbers.shape[1], numbers=numbers)


def from_frame(frame: "DataFrame") -> Table:
    """A pandas frame. An index that has a name, or is not made of numbers, becomes a column."""
    n_index = 0
    if any(name is not None for name in frame.index.names) or frame.index.dtype.kind not in "iuf":
        n_index = frame.index.nlevels
    # The user's table keeps its index, so that a column added to it lines up with their frame.
    index = frame.index.set_names([None] * frame.index.nlevels)
    frame = frame.reset_index(drop=not n_index, allow_duplicates=True).set_axis(index)
    names = [
        " ".join(map(as_text, name if isinstance(name, tuple) else [name])).strip()
        for name in frame.columns
    ]
    dtypes = list(frame.dtypes)
    table = Table(names=names, numbers=np.empty((0, 0)), frame=frame.copy)
    table.declared = dict.fromkeys(range(n_index), "identifier")
    numeric = [j for j, dtype in enumerate(dtypes) if dtype.kind in "iuf"]
    if len(numeric) == len(dtypes):
        table.numbers = np.ascontiguousarray(frame.to_numpy(dtype=float, na_value=np.nan))
        return table
    table.numbers = np.full(frame.shape, np.nan)
    table.numbers[:, numeric] = frame.iloc[:, numeric].to_numpy(dtype=float, na_value=np.nan)
    for j in sorted(set(range(len(dtypes))).difference(numeric)):
        if dtypes[j].kind == "c":
            raise InputError("The data hold complex numbers. Use their real parts or magnitudes.")
        if dtypes[j].name == "category" and not getattr(dtypes[j], "ordered", False):
            table.declared.setdefault(j, "category")
        table.numbers[:, j], text = split_cells(_cells(frame.iloc[:, j]))
        if text is not None:
            table.text[j] = text
    return table


def _as_frame(data: Any) -> "DataFrame":
    import pandas as pd

    try:
        return pd.DataFrame(data)
    except (ValueError, TypeError) as error:
        raise InputError(f"The data do not make a table of rows and columns: {error}.") from error


def _cells(column: "Series[Any]") -> list[Any]:
    cells = as_cells(column.tolist())
    cells[column.isna().to_numpy()] = ""
    return [cell if type(cell) is str else _simple(cell) for cell in cells]


def _simple(cell: object) -> object:
    if isinstance(cell, np.generic):
        cell = cell.item()
    if isinstance(cell, Decimal):
        return float(cell)
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return cell if isinstance(cell, int | float | date | time | timedelta) else str(cell)
