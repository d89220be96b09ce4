"""Arrays, lists and data frames, as tables."""

from collections.abc import Mapping
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.errors import InputError
from tocluster.files.cells import as_text
from tocluster.files.sheet import Declared, Sheet, Text, as_cells, split_cells

if TYPE_CHECKING:
    from pandas import DataFrame, Series


def from_tabular(data: Any) -> tuple[Sheet, str]:
    """The table, and what to call its source."""
    if type(data) is np.ndarray:
        return from_array(data), "an array"
    if hasattr(data, "to_frame"):
        data = data.to_frame()
    if hasattr(data, "collect_schema"):  # polars, eager or lazy
        data = data.lazy().collect().to_arrow()
    if hasattr(data, "combine_chunks"):
        data = from_arrow(data)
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


def from_array(array: np.ndarray) -> Sheet:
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
    return Sheet(names=[""] * numbers.shape[1], numbers=numbers)


def from_frame(frame: "DataFrame") -> Sheet:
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
    declared = dict.fromkeys(range(n_index), Declared("identifier"))
    sheet = Sheet(names=names, numbers=np.empty((0, 0)), written=frame.copy, declared=declared)
    if all(dtype.kind in "iuf" for dtype in frame.dtypes):
        sheet.numbers = frame.to_numpy(dtype=float, na_value=np.nan)
        return sheet
    sheet.numbers = np.empty(frame.shape, order="F")
    for j, (_, column) in enumerate(frame.items()):
        sheet.numbers[:, j], text, own = _column(column)
        if text:
            sheet.text[j] = text
        if own:
            declared.setdefault(j, own)
    return sheet


def from_arrow(table: Any) -> "DataFrame":
    """An Arrow table as a frame, in which a gap does not turn whole numbers into floats."""
    import pandas as pd
    import pyarrow as pa

    gapped = {x.type for x in table.columns if x.null_count and pa.types.is_integer(x.type)}
    exact = {x: pd.UInt64Dtype() if x == pa.uint64() else pd.Int64Dtype() for x in gapped}
    frame: DataFrame = table.to_pandas(types_mapper=exact.get, date_as_object=False)
    return frame


def _column(column: "Series[Any]") -> tuple[FloatArray | float, Text | None, Declared | None]:
    import pandas as pd

    if column.dtype.kind == "c":
        raise InputError("The data hold complex numbers. Use their real parts or magnitudes.")
    if column.dtype.kind in "iuf":
        return column.to_numpy(dtype=float, na_value=np.nan), None, None
    if column.dtype.kind in "mM":
        days = (column - column.min()) / pd.Timedelta(days=1)
        return days.to_numpy(dtype=float, na_value=np.nan), None, Declared("date")
    declared = None
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, distinct = column.cat.codes.to_numpy(), column.cat.categories
        order = tuple(map(as_text, distinct)) if column.dtype.ordered else ()
        declared = Declared("ordinal" if order else "nominal", order)
    else:
        try:
            codes, distinct = pd.factorize(column)
        except (TypeError, NotImplementedError):  # lists, say
            codes, distinct = pd.factorize(column.map(str))
    cells = [*distinct.tolist(), ""]  # a gap's code is -1
    if set(map(type, cells)) == {str}:
        return np.nan, Text(as_cells(cells), codes), declared
    numbers, words = split_cells(list(map(_simple, cells)))
    return numbers[codes], Text(as_cells(words), codes) if any(words) else None, declared


def _as_frame(data: Any) -> "DataFrame":
    import pandas as pd

    try:
        return pd.DataFrame(data)
    except (ValueError, TypeError) as error:
        raise InputError(f"The data do not make a table of rows and columns: {error}.") from error


def _simple(cell: object) -> object:
    if isinstance(cell, np.generic):
        return cell.item()
    if isinstance(cell, Decimal):
        return float(cell)
    return cell.decode(errors="replace") if isinstance(cell, bytes) else cell
