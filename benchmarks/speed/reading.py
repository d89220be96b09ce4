"""`read` against `pandas.read_csv`, which does none of the checks, on clean files."""

import atexit
import shutil
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

import tocluster as tc
from benchmarks.timing import Race


def write_csv(kind: str, n_rows: int, n_columns: int) -> Path:
    """A temporary file of "full precision", "3 decimals", "answers 1 to 5" or "with IDs"."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(n_columns, n_rows))
    if kind == "answers 1 to 5":
        values = rng.integers(1, 6, values.shape)
    elif kind != "full precision":
        values = values.round(3)
    columns = {f"v{j}": column for j, column in enumerate(values)}
    if kind == "with IDs":
        columns = {"id": [f"P{i}" for i in range(n_rows)], **columns}
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    path = Path(folder) / "table.csv"
    csv.write_csv(pa.table(columns), path)
    return path


def _race(kind: str, n_rows: int = 1_000_000, n_columns: int = 20) -> Race:
    path = write_csv(kind, n_rows, n_columns)
    ours, peer = partial(tc.read, path), partial(pd.read_csv, path)
    return Race("pandas.read_csv", ours, peer, target=1 / 1.5, rounds=3)


RACES = {
    f"read 1,000,000 x 20, {kind}": partial(_race, kind)
    for kind in ("full precision", "3 decimals", "answers 1 to 5", "with IDs")
} | {"read 500 x 50,000": partial(_race, "3 decimals", 500, 50_000)}
