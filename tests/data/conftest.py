import io

import numpy as np
import pandas as pd
import pytest

from tocluster.table.reading import read


@pytest.fixture(scope="session")
def inputs(fixtures):
    return fixtures / "inputs"


@pytest.fixture
def frame(inputs):
    """clean.csv, as pandas reads it: an id and three features."""
    return pd.read_csv(inputs / "clean.csv")


@pytest.fixture
def values(frame):
    return np.ascontiguousarray(frame.iloc[:, 1:])


@pytest.fixture(scope="session")
def read_text():
    """`read` on a file with this content."""
    return lambda text, **options: read(io.BytesIO(text.encode()), **options)
