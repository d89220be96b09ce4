"""What all tests share."""

import io
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

from tocluster.cli import run
from tocluster.reporting import gallery
from tocluster.simulation import processes
from tocluster.table.reading import read

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
processes.SECONDS_BEFORE = np.inf  # a worker would not see what a test has patched
gallery.MOST_CELLS = 0


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run `tocluster ARGUMENTS` in this process."""

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        return Ran(status, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def fixtures():
    """The folder of reference numbers and sample files."""
    return Path(__file__).parent / "fixtures"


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


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("TOCLUSTER_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"This test may not be skipped here: {report.longrepr}"
    return report
