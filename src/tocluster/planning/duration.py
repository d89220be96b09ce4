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
_UNITS = (("days", 86_400), ("hours", 3_600), ("minutes", 60), ("seconds", 1))


def seconds_per_data_set(trial: Trial, n_jobs: int) -> float:
    """With all workers busy. Timed on a few data sets; large ones are timed small and scaled up."""
    (timed, count), seconds = _rehearsal(trial), math.inf
    # Any ratios will do for the timing. Drawing the real ones takes about as long again.
    bootstrap = tests_ratios(trial.pipeline)
    ratios = dict.fromkeys(range(2, MOST_CLUSTERS + 1), np.zeros(1)) if bootstrap else None
    for _ in range(2):  # the first run may have had to import and compile
        progress.stop_if_cancelled()
        start = time.perf_counter()
        timed.simulate(stream(0), count, ratios)
        seconds = min(seconds, (time.perf_counter() - start) / count)
    seconds *= 2 if bootstrap else 1
    return seconds * trial.n / timed.n / workers(n_jobs, trial.threads)


def worth_timing(trial: Trial, n_sims: int) -> bool:
    """Whether the timing adds at most a fiftieth to the run."""
    timed, count = _rehearsal(trial)
    return n_sims * trial.n >= 100 * count * timed.n


def _rehearsal(trial: Trial) -> tuple[Trial, int]:
    """What is timed, and on how many data sets."""
    rows = min(trial.n, max(_MOST_ROWS_TIMED, math.ceil(2 / min(trial.population.weights))))
    timed = replace(trial, n=rows)
    return timed, min(timed.batch, 2 if timed.batch <= 8 else 8)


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
