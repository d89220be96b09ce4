"""A text file's cells exactly as they stand. They are split only when an output needs them."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tocluster.files.dialects import Dialect
from tocluster.files.layout import Layout

if TYPE_CHECKING:
    from pandas import DataFrame

Bytes: TypeAlias = NDArray[np.uint8]
_CELLS_AT_ONCE = 500_000


def written_cells(
    content: Bytes, regular: Sequence[slice], dialect: Dialect, layout: Layout
) -> "DataFrame":
    """The rows under the header of UTF-8 `content`, as text. Arrow splits the `regular` parts."""
    import pandas as pd
    import pyarrow as pa

    width, spaced = len(layout.names), _is_spaced(bytes(content), dialect.separator)
    chunks: list[list[Any]] = []
    done, above = 0, layout.start
    for part in (*(() if spaced else regular), slice(len(content), len(content))):
        if done < part.start:
            rows = _rows(bytes(content[done : part.start]), dialect, spaced)
            chunks += _columns(islice(rows, above, None), dialect, width)
        if part.stop > part.start:
            types = [pa.large_string()] * width
            chunks.append(read_block(content[part], dialect.separator, types).columns)
        done, above = part.stop, 0
    columns = (pa.chunked_array(pieces) for pieces in zip(*chunks, strict=True))
    frame = pd.DataFrame(dict(enumerate(map(pd.arrays.ArrowStringArray, columns))))
    return frame.set_axis(layout.written(), axis=1)


def read_block(block: Bytes, separator: str, types: Sequence[Any], **converting: Any) -> Any:
    """Arrow's batch of rows whose columns have these types; None if some row does not fit."""
    import pyarrow as pa
    from pyarrow import csv

    names = list(map(str, range(len(types))))
    reading = csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1)
    parsing = csv.ParseOptions(delimiter=separator)
    typed = csv.ConvertOptions(column_types=dict(zip(names, types, strict=True)), **converting)
    try:
        table = csv.read_csv(pa.py_buffer(block), reading, parsing, typed)
    except pa.ArrowInvalid:
        return None
    return next(iter(table.combine_chunks().to_batches()), None)


def _columns(rows: Iterator[list[str]], dialect: Dialect, width: int) -> list[list[Any]]:
    """For some rows at a time, an Arrow array of each column."""
    import pyarrow as pa

    chunks, limit = [], csv.field_size_limit(2**31 - 1)
    try:
        while some := list(islice(rows, 1 + _CELLS_AT_ONCE // width)):
            even = (row if len(row) == width else dialect.fitted(row, width) for row in some)
            cells = pa.array(list(chain.from_iterable(even)), pa.large_string())
            by_column = cells.take(np.arange(len(cells)).reshape(-1, width).T.ravel())
            chunks.append([by_column.slice(j * len(some), len(some)) for j in range(width)])
    finally:
        csv.field_size_limit(limit)
    return chunks


def _is_spaced(content: bytes, separator: str) -> bool:
    """A space after the separator belongs to the cell, unless the file puts one before quotes."""
    before_quote = re.escape(separator.encode()) + b' +"[^"]*"'
    opened = b' "' in content and re.search(b'(?m)^(?:[^"\n]|"[^"]*")*?' + before_quote, content)
    return separator != " " and bool(opened)


def _rows(content: bytes, dialect: Dialect, spaced: bool) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
    if dialect.padding or dialect.wrapped:
        lines.reconfigure(newline=None)
        return iter(dialect.split(dialect.unpadded(lines.read()))[0])
    reader = csv.reader(lines, delimiter=dialect.separator, skipinitialspace=spaced)
    return (row for row in reader if any(map(str.strip, row)))
