"""How long simulations will take, said before they start."""

import math
import time
from dataclasses import replace

import numpy as np

from tocluster._core import progress
from tocluster._core.errors import InputError, option
from tocluster._core.seeds import stream
from tocluster.pipeline.pipeline import MOST_CLUSTERS
from tocluster.planning.nulls import tests_ratios
from tocluster.planning.outcomes import Trial
from tocluster.simulation.replicates import workers

WORTH_SAYING_SECONDS = 10
MAX_HOURS = 12
_MOST_ROWS_TIMED = 1_000
_MOST_SECONDS_TIMED = 0.1
_UNITS = (("days", 86_400), ("hours", 3_600), ("minutes", 60), ("seconds", 1))


def seconds_per_data_set(trial: Trial, n_jobs: int, sets: float) -> float:
    """With all workers busy. Timed on a few data sets; large ones are timed small and scaled up.

    A full batch is quicker for each, and is timed too where so many `sets` would take long.
    """
    timed, count = _rehearsal(trial)
    # Drawing the bootstrap's ratios takes about as long again.
    scale = (2 if tests_ratios(trial.pipeline) else 1) * trial.n / timed.n
    # The first run may have had to import and compile.
    seconds = min(_seconds_each(timed, count) for _ in range(2))
    many = min(timed.batch, int(_MOST_SECONDS_TIMED / seconds))
    if many > count and sets * seconds * scale >= WORTH_SAYING_SECONDS:
        seconds = min(seconds, _seconds_each(timed, many))
    return seconds * scale / workers(n_jobs, trial.threads)


def worth_timing(trial: Trial, n_sims: int) -> bool:
    """Whether the timing adds at most a fiftieth to the run."""
    timed, count = _rehearsal(trial)
    return n_sims * trial.n >= 100 * count * timed.n


def _rehearsal(trial: Trial) -> tuple[Trial, int]:
    """What is timed, and on how many data sets."""
    rows = min(trial.n, max(_MOST_ROWS_TIMED, math.ceil(2 / min(trial.population.weights))))
    timed = replace(trial, n=rows)
    return timed, min(timed.batch, 2)


def _seconds_each(trial: Trial, count: int) -> float:
    bootstrap = tests_ratios(trial.pipeline)  # for which any ratios will do
    ratios = dict.fromkeys(range(2, MOST_CLUSTERS + 1), np.zeros(1)) if bootstrap else None
    progress.stop_if_cancelled()
    start = time.perf_counter()
    trial.simulate(stream(0), count, ratios)
    return (time.perf_counter() - start) / count


def announce(work: str, seconds: float, max_hours: float, *, resume: str = "") -> None:
    """Say how long the `work` takes, if that is long; refuse it if that is over `max_hours`."""
    estimate = f"This {work} takes roughly {in_words(seconds)}."
    if seconds > max_hours * 3600:
        raise InputError(
            f"{estimate} Make it smaller, lower {option('n_sims')}, or allow the time with "
            f"{option('max_hours', int(seconds / 3600 * 2) + 1)}.",
            option="max_hours",
        )
    if seconds >= WORTH_SAYING_SECONDS:
        progress.notice(f"{estimate} {resume}".strip())


def in_words(seconds: float) -> str:
    """A length of time, to the nearest unit of which it has two or more."""
    unit, length = next((pair for pair in _UNITS if seconds >= 2 * pair[1]), _UNITS[-1])
    return f"{max(round(seconds / length), 2):,} {unit}"
