"""The one way in: files, frames and arrays become a validated `Dataset`."""

from pathlib import Path

import numpy as np

from tocluster._core.errors import InputError
from tocluster.data.dataset import Column, Dataset


def read(source, *, columns=None, exclude=None, labels=None, **options) -> Dataset:
    import pandas as pd

    path = source
    if str(source).startswith("example:"):
        folder = Path(__file__).parent / "classic"
        path = {p.stem.lower(): p for p in folder.glob("*.csv")}[source[8:].lower()]
    return _from_frame(pd.read_csv(path), str(source), columns, [*(exclude or ()), labels])


def _from_frame(frame, source, columns, exclude) -> Dataset:
    frame = frame.rename(columns=str)
    numeric = frame[columns] if columns else frame.select_dtypes(["number", "bool"])
    numeric = numeric.drop(columns=exclude, errors="ignore").astype(float)
    rows = np.flatnonzero(np.isfinite(numeric).all(axis=1))
    numeric = numeric.iloc[rows]
    numeric = numeric.loc[:, numeric.nunique() > 1]
    left_out = tuple(Column(c, "text", "not numbers", False) for c in frame if c not in numeric)
    return Dataset(
        values=np.array(numeric, order="C"),
        columns=tuple(numeric),
        notes=tuple(f"Left out {c.name}: {c.reason}." for c in left_out),
        rows=rows,
        left_out=left_out,
        source=source,
        header=tuple(frame),
        table=frame.copy,
    )


def as_dataset(data, *, min_rows=3, labels=None) -> Dataset:
    if isinstance(data, str | Path):
        data = read(data, labels=labels)
    elif isinstance(data, np.ndarray) and np.isfinite(data).all() and np.ptp(data, axis=0).all():
        values = np.array(data.reshape(len(data), -1), dtype=float, order="C")
        names = tuple(f"x{i + 1}" for i in range(values.shape[1]))
        data = Dataset(
            values=values,
            columns=names,
            rows=np.arange(len(values)),
            source="an array",
            header=names,
            table=lambda: __import__("pandas").DataFrame(values, columns=names),
        )
    elif not isinstance(data, Dataset):
        import pandas as pd

        data = _from_frame(pd.DataFrame(data), "a data frame", None, [labels])
    if len(data) < min_rows or not data.columns:
        raise InputError(f"At least {min_rows} rows that vary are needed.")
    return data
