"""A text file's cells exactly as they stand. They are split only when an output needs them."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tocluster.files.dialects import Dialect
from tocluster.files.layout import Layout

if TYPE_CHECKING:
    from pandas import DataFrame

Bytes: TypeAlias = NDArray[np.uint8]
_CELLS_AT_ONCE = 500_000


def written_cells(content: Bytes, dialect: Dialect, layout: Layout) -> "DataFrame":
    """The rows under the header of UTF-8 `content`, as text."""
    import pandas as pd
    import pyarrow as pa

    width, chunks = len(layout.names), []
    rows = islice(_rows(bytes(content), dialect), layout.start, None)
    limit = csv.field_size_limit(2**31 - 1)
    try:
        while some := list(islice(rows, 1 + _CELLS_AT_ONCE // width)):
            even = (row if len(row) == width else dialect.fitted(row, width) for row in some)
            cells = pa.array(list(chain.from_iterable(even)), pa.large_string())
            by_column = cells.take(np.arange(len(cells)).reshape(-1, width).T.ravel())
            chunks.append([by_column.slice(j * len(some), len(some)) for j in range(width)])
    finally:
        csv.field_size_limit(limit)
    columns = (pa.chunked_array(pieces) for pieces in zip(*chunks, strict=True))
    frame = pd.DataFrame(dict(enumerate(map(pd.arrays.ArrowStringArray, columns))))
    return frame.set_axis(layout.written(), axis=1)


def _rows(content: bytes, dialect: Dialect) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
    if dialect.padding or dialect.wrapped:
        lines.reconfigure(newline=None)
        return iter(dialect.split(dialect.unpadded(lines.read()))[0])
    # A space after the separator belongs to the cell, unless the file puts one before its quotes.
    before_quote = re.escape(dialect.separator.encode()) + b' +"[^"]*"'
    opened = b' "' in content and re.search(b'(?m)^(?:[^"\n]|"[^"]*")*?' + before_quote, content)
    spaced = dialect.separator != " " and bool(opened)
    reader = csv.reader(lines, delimiter=dialect.separator, skipinitialspace=spaced)
    return (row for row in reader if any(map(str.strip, row)))
