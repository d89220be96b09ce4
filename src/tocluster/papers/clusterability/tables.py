"""The paper's simulation and its nine data sets, run with the paper's settings."""

import csv
import math
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tocluster._core import checks, progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.errors import InputError, option
from tocluster._core.intervals import Interval, rate_interval
from tocluster._core.result import Result
from tocluster._core.seeds import Seed, resolve_seed
from tocluster.clusterability.published.battery import PAPER, run_test
from tocluster.clusterability.published.modality import ModalityTest
from tocluster.clusterability.published.settings import Settings
from tocluster.clusterability.published.views import Subject
from tocluster.papers.agreement import same_rate
from tocluster.simulation.replicates import check_jobs, replicate
from tocluster.simulation.scenarios import SCENARIOS, Scenario, scenario
from tocluster.table.reading import read

if TYPE_CHECKING:
    from pandas import DataFrame

ALPHA = 0.05
RATE_TOLERANCE = 0.05
DIP_TOLERANCE = 0.01
_SETTINGS = Settings(scale=False, ties="keep", exponent=1)
_PUBLISHED_HOPKINS_RUNS = 100


@dataclass(frozen=True)
class Cell:
    """A rate (with its interval) or a p-value, beside the paper's as printed."""

    table: int
    row: str
    test: str
    value: float
    interval: Interval | None
    published: str
    agrees: bool | None
    """None where the paper has no value."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ClusterabilityTables(Result):
    cells: tuple[Cell, ...]
    curves_converged: dict[str, float]
    """For each row, the share of its principal curves that converged."""
    n_sims: int
    seed: int

    def to_frame(self) -> "DataFrame":
        """A row for each cell."""
        import pandas as pd

        frame = pd.DataFrame(map(asdict, self.cells)).drop(columns="interval")
        frame[["low", "high"]] = [cell.interval or (math.nan, math.nan) for cell in self.cells]
        return frame


def reproduce(
    *,
    table: int | None = None,
    rows: Iterable[int] | None = None,
    curves: bool = True,
    n_sims: int = 1000,
    rng: Seed = 0,
    n_jobs: int = -1,
) -> ClusterabilityTables:
    """Compute Table 1 (31 scenarios), Table 2 (nine data sets), or by default both.

    Parameters
    ----------
    rows
        Only these rows of Table 1.
    curves
        Include the two columns on the principal curve.
    n_sims
        Data sets for each row of Table 1, and runs of the Hopkins test in Table 2.

    Examples
    --------
    >>> tables = reproduce(rows=[11], n_sims=20)
    >>> {cell.value for cell in tables.cells}
    {1.0}
    """
    if table is not None:
        table = checks.integer("table", table, low=1, high=2)
    if rows is not None and table == 2:
        raise InputError(f"{option('rows')} chooses rows of Table 1, not Table 2.", option="rows")
    numbers = SCENARIOS if rows is None else rows
    chosen = sorted({checks.integer("rows", row, low=1, high=len(SCENARIOS)) for row in numbers})
    if not chosen:
        checks.refuse("rows", "at least one row", rows)
    names = [name for name in PAPER if checks.flag("curves", curves) or "curve" not in name]
    n_sims = checks.integer("n_sims", n_sims, low=1)
    run = _Run(names, n_sims, resolve_seed(rng), check_jobs(n_jobs), {})
    cells: list[Cell] = []
    if table != 2:
        cells += run.table_1([scenario(row) for row in chosen])
    if table != 1 and rows is None:
        cells += run.table_2()
    return ClusterabilityTables(
        cells=tuple(cells), curves_converged=run.converged, n_sims=n_sims, seed=run.seed
    )


@dataclass(frozen=True)
class _Run:
    names: list[str]
    n_sims: int
    seed: int
    n_jobs: int
    converged: dict[str, float]

    def table_1(self, scenarios: list[Scenario]) -> Iterator[Cell]:
        published = _published(1)
        with progress.task("Table 1", len(scenarios)) as advance:
            for one in scenarios:
                row = f"{one.row}. {one.name}"
                *rejections, converged = self._count(one, self.names, (1, one.row))
                if any("curve" in name for name in self.names):
                    self.converged[row] = converged / self.n_sims
                for name, rejected in zip(self.names, rejections, strict=True):
                    printed, rate = published[one.row - 1][name], rejected / self.n_sims
                    near = abs(rate - float(printed)) <= RATE_TOLERANCE + 1e-9 if printed else None
                    interval = rate_interval(rejected, self.n_sims)
                    yield Cell(1, row, name, rate, interval, printed, near)
                advance(1)

    def table_2(self) -> Iterator[Cell]:
        published = _published(2)
        with progress.task("Table 2", len(published)) as advance:
            for number, printed in enumerate(published):
                row = printed["dataset"]
                subject = Subject.of(read(f"example:{row}"), _SETTINGS, self.seed)
                for name in self.names:
                    interval: Interval | None
                    if name == "hopkins":
                        rejected = self._count(subject.values, [name], (2, number))[0]
                        value, interval = (
                            rejected / self.n_sims,
                            rate_interval(rejected, self.n_sims),
                        )
                        agrees = same_rate(
                            value, self.n_sims, float(printed[name]), _PUBLISHED_HOPKINS_RUNS
                        )
                    else:
                        test = run_test(name, subject)
                        assert isinstance(test, ModalityTest)
                        value, interval = test.pvalue, test.pvalue_interval
                        agrees = _same_pvalue(test, float(printed[name].lstrip("<")))
                        if test.curve:
                            self.converged[row] = float(test.curve.converged)
                    yield Cell(2, row, name, value, interval, printed[name], agrees)
                advance(1)

    def _count(
        self, source: Scenario | FloatArray, names: list[str], key: tuple[int, int]
    ) -> list[int]:
        run = partial(_rejections, source, names)
        batches = replicate(run, self.n_sims, batch=10, seed=self.seed, key=key, n_jobs=self.n_jobs)
        counts: list[int] = np.sum(list(batches), axis=0).tolist()
        return counts


def _rejections(
    source: Scenario | FloatArray, names: list[str], rng: np.random.Generator, count: int
) -> IntArray:
    """How often each test rejects, and last how often the principal curve converges."""
    counts = np.zeros(len(names) + 1, np.int64)
    for _ in range(count):
        values = source.draw(rng)[0] if isinstance(source, Scenario) else source
        subject = Subject.of_values(values, _SETTINGS, resolve_seed(rng))
        counts[:-1] += [run_test(name, subject, ALPHA).pvalue < ALPHA for name in names]
        counts[-1] += "curve" in names[-1] and subject.curve.fit.converged
    return counts


def _same_pvalue(test: ModalityTest, published: float) -> bool:
    if test.test == "dip" and not test.curve:
        return abs(test.pvalue - published) <= DIP_TOLERANCE
    return (test.pvalue < ALPHA) == (published < ALPHA)


def _published(table: int) -> list[dict[str, str]]:
    lines = Path(__file__).with_name(f"table_{table}.csv").read_text("utf-8").splitlines()
    return list(csv.DictReader(line for line in lines if not line.startswith("#")))
