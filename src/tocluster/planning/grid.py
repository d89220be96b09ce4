"""Power over sample sizes, separations and pipelines."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby, islice
from typing import TYPE_CHECKING, Any

import numpy as np

from tocluster._core import checks, progress
from tocluster._core.errors import InputError
from tocluster._core.files import StrPath
from tocluster._core.result import Result
from tocluster._core.seeds import Seed, resolve_seed
from tocluster.pipeline.pipeline import Pipeline
from tocluster.planning import duration
from tocluster.planning.checkpoint import Checkpoint, fingerprint
from tocluster.planning.outcomes import Trial, check_design, check_rows, check_sims
from tocluster.planning.power import PowerResult, result_of
from tocluster.planning.remote import on_cluster
from tocluster.planning.tally import MEANS, RATES, Record
from tocluster.simulation.population import Population
from tocluster.simulation.replicates import batches, check_jobs, in_order, workers

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_SIZES = (20, 40, 80, 160, 320)
MOST_CELLS = 20_000
_JOB_SECONDS = 0.2
"""Short batches go to a worker together, as a Dask scheduler takes milliseconds over each job."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class PowerGrid(Result):
    """A `PowerResult` for each sample size, separation and pipeline.

    Attributes
    ----------
    cells
        In the order of `n`, then `delta`, then `pipelines`. Each is what `power` gives.
    complete
        False while cells are still to come.
    """

    cells: tuple[PowerResult, ...]
    complete: bool
    n: tuple[int, ...]
    delta: tuple[float, ...]
    pipelines: tuple[Pipeline, ...]
    population: Population
    n_sims: int
    seed: int

    def to_frame(self) -> "pd.DataFrame":
        """One row for each cell: its design, then each estimate with its interval."""
        import pandas as pd

        return pd.DataFrame([_row(cell) for cell in self.cells])

    def to_dict(self) -> dict[str, Any]:
        """As plain data. With one n and one Δ, the first cell's keys stand at the top as well."""
        single = self.cells and len(self.n) == len(self.delta) == 1
        return (self.cells[0].to_dict() if single else {}) | super().to_dict()


def _row(cell: PowerResult) -> dict[str, Any]:
    population, settings = cell.population, cell.pipeline.to_dict()
    row: dict[str, Any] = {"n": cell.n, "delta": population.delta}
    row |= {"mahalanobis": population.mahalanobis, "pipeline": cell.pipeline.title}
    row |= {"usable": cell.usable}
    for name in (*RATES, *MEANS):
        if (estimate := getattr(cell, name)) is not None:
            low, high = getattr(cell, f"{name}_interval")
            row |= {name: estimate, f"{name}_low": low, f"{name}_high": high}
    counts = ("chance_accuracy", "failures", "n_sims", "seed", "version")
    row |= {name: getattr(cell, name) for name in counts}
    return row | settings | {"k": " ".join(map(str, settings["k"] or ()))}


def side_by_side() -> list[Pipeline]:
    """The default pipeline, and the paper's k-means with its silhouette rule."""
    return [Pipeline(), Pipeline(cluster="kmeans", rule="silhouette")]


def default_sizes(population: Population) -> tuple[int, ...]:
    """Five sample sizes, each twice the last; the first gives the smallest group two rows."""
    factor = max(1, int(np.ceil(2 / min(population.weights) / DEFAULT_SIZES[0] - 1e-9)))
    return tuple(factor * n for n in DEFAULT_SIZES)


def power_grid(
    population: Population,
    *,
    n: int | Iterable[int] | None = None,
    delta: float | Iterable[float] | None = None,
    pipelines: Pipeline | Iterable[Pipeline] | None = None,
    n_sims: int = 1000,
    rng: Seed = 0,
    n_jobs: int = -1,
    detection_only: bool = False,
    checkpoint: StrPath | Checkpoint | None = None,
    dask: str | None = None,
    max_hours: float = duration.MAX_HOURS,
    on_cell: Callable[[PowerGrid], object] | None = None,
) -> PowerGrid:
    """`power` for every combination of sample size, separation and pipeline.

    Parameters
    ----------
    population
        The groups that you expect.
    n
        The total sample sizes; by default 20, 40, 80, 160 and 320.
    delta
        Separations to which the population is stretched; by default its own.
    pipelines
        By default the default analysis, beside k-means with the silhouette rule.
    n_sims, rng, n_jobs, detection_only
        As for `power`.
    checkpoint
        A file that keeps each finished cell, so that the same call goes on where it stopped. Given
        a folder, the file is named after the grid and is removed when that is done.
    dask
        The address of a Dask scheduler, whose workers then run the simulations.
    max_hours
        A grid that would take longer is refused before it starts.
    on_cell
        Called after each cell, with the grid so far.

    Examples
    --------
    >>> pipeline = Pipeline(cluster="kmeans", k=2, rule="silhouette")
    >>> grid = power_grid(Population(), n=80, delta=[2, 6], pipelines=pipeline, n_sims=50)
    >>> [round(cell.power, 1) for cell in grid.cells]
    [0.0, 1.0]
    """
    listed = side_by_side() if pipelines is None else _axis("pipelines", pipelines)
    listed = [check_design(population, pipeline) for pipeline in listed]
    sizes = default_sizes(population) if n is None else _axis("n", n)
    sizes = sorted({check_rows(population, size) for size in sizes})
    deltas = [] if delta is None else _axis("delta", delta)
    deltas = sorted({checks.number("delta", one, low=0) for one in deltas})
    if (cells := len(sizes) * max(len(deltas), 1) * len(listed)) > MOST_CELLS:
        raise InputError(f"A grid may have {MOST_CELLS:,} cells, and this one has {cells:,}.")
    populations = [population.with_delta(one) for one in deltas] or [population]
    max_hours = checks.number("max_hours", max_hours, low=0, ends=False)
    recovery, n_jobs = not checks.flag("detection_only", detection_only), check_jobs(n_jobs)
    grid = PowerGrid(
        cells=(),
        complete=False,
        n=tuple(sizes),
        delta=tuple(one.delta for one in populations),
        pipelines=tuple(one for i, one in enumerate(listed) if one not in listed[:i]),
        population=populations[0] if len(populations) == 1 else population,
        n_sims=check_sims(n_sims),
        seed=resolve_seed(rng),
    )
    parts, cell_parts = _parts(grid, populations, recovery)
    saved = checkpoint if isinstance(checkpoint, Checkpoint) else Checkpoint(checkpoint)
    saved.open(list(parts))
    left = [trial for part, trial in parts.items() if part not in saved.records]
    if len(left) < len(parts):
        progress.notice(f"Going on from {saved.path}: {1 - len(left) / len(parts):.0%} is done.")
    with on_cluster(dask, resume=saved.resuming):
        seconds = _seconds_each(left, n_jobs, grid.n_sims * len(left))
        total = grid.n_sims * sum(map(seconds, left))
        duration.announce("grid", total, max_hours, resume=saved.resuming)
        task = progress.task("Simulating", total)
        with task as advance, closing(_records(left, grid, n_jobs, seconds, advance)) as new:
            for pair in cell_parts:
                for part in pair:
                    if part not in saved.records:
                        saved.save(part, next(new))
                record = Record().merge(*(saved.records[part] for part in pair))
                cell = result_of(parts[pair[0]], record, grid.seed)
                complete = len(grid.cells) + 1 == len(cell_parts)
                grid = replace(grid, cells=(*grid.cells, cell), complete=complete)
                if on_cell is not None:
                    on_cell(grid)
    if saved is not checkpoint:  # whoever made it may still have files to write
        saved.finish()
    Record().merge(*(saved.records[part] for part in parts)).refuse_if_all_failed()
    return grid


def _axis(name: str, values: Any) -> Sequence[Any]:
    several = isinstance(values, Iterable) and not isinstance(values, str)
    items = list(values) if several else [values]
    if not items:
        checks.refuse(name, "one or more values", values)
    return items


def _parts(
    grid: PowerGrid, populations: list[Population], recovery: bool
) -> tuple[dict[str, Trial], list[tuple[str, ...]]]:
    """What is to be simulated, by fingerprint, and each cell's parts.

    Cells that differ only in Δ share their data sets without groups.
    """
    parts: dict[str, Trial] = {}
    cells = []
    withouts = [population.without_groups() for population in populations]
    for n in grid.n:
        for population, without in zip(populations, withouts, strict=True):
            for pipeline in grid.pipelines:
                trial = Trial(population, n, pipeline, recovery)
                null = Trial(without, n, pipeline, rate="false_positive_rate")
                arms = (trial, null, *trial.on_a_continuum(), *trial.in_the_other_direction())
                pair = {fingerprint(arm, grid.n_sims, grid.seed): arm for arm in arms}
                parts |= pair
                cells.append(tuple(pair))
    return parts, cells


def _records(
    trials: list[Trial],
    grid: PowerGrid,
    n_jobs: int,
    seconds: Callable[[Trial], float],
    advance: Callable[[float], None],
) -> Generator[Record, None, None]:
    """Each trial's record. Workers go on to the next trials while one is being finished."""

    def jobs(trial: Trial) -> Iterator[Callable[[], list[Record]]]:
        simulate, loop = trial.loop(grid.n_sims, grid.seed, (), n_jobs)
        each = loop["batch"] * seconds(trial) * workers(n_jobs, trial.threads)
        left = batches(simulate, grid.n_sims, **loop)
        while some := list(islice(left, math.ceil(_JOB_SECONDS / each))):
            yield partial(_one_by_one, some)

    for threads, alike in groupby(trials, lambda trial: workers(n_jobs, trial.threads)):
        group = list(alike)
        with in_order(chain.from_iterable(map(jobs, group)), threads) as results:
            parts = chain.from_iterable(results)
            for trial in group:
                record = Record()
                while record.data_sets < grid.n_sims:
                    record.merge(part := next(parts))
                    advance(part.data_sets * seconds(trial))
                yield record


def _one_by_one(jobs: list[Callable[[], Record]]) -> list[Record]:
    return [job() for job in jobs]


def _seconds_each(trials: list[Trial], n_jobs: int, sets: int) -> Callable[[Trial], float]:
    """The time of a data set: measured for each kind of trial at its extreme sizes."""
    kinds: dict[tuple[int, bool], dict[int, Trial]] = {}
    for trial in trials:
        kinds.setdefault((id(trial.pipeline), trial.null), {})[trial.n] = trial
    curves = {}
    with progress.task("Estimating the time", len(kinds)) as advance:
        for kind, by_size in kinds.items():
            ends = sorted({min(by_size), max(by_size)})
            times = [duration.seconds_per_data_set(by_size[n], n_jobs, sets) for n in ends]
            curves[kind] = ends, times
            advance(1)
    return lambda trial: float(np.interp(trial.n, *curves[id(trial.pipeline), trial.null]))
