"""Power of a pipeline for one population and sample size, beside its false-positive rate."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tocluster._core import checks
from tocluster._core.arrays import IntArray
from tocluster._core.errors import InputError
from tocluster._core.intervals import Interval
from tocluster._core.result import Result
from tocluster._core.seeds import Seed, resolve_seed
from tocluster.pipeline import agreement
from tocluster.pipeline.pipeline import Pipeline
from tocluster.pipeline.rules import RULES
from tocluster.pipeline.run import Run
from tocluster.pipeline.steps import UNASSIGNED
from tocluster.planning.tally import Tally
from tocluster.simulation.population import Population
from tocluster.simulation.replicates import replicate

if TYPE_CHECKING:
    import pandas as pd

USABLE_FALSE_POSITIVE_RATE = 0.10
FEWEST_ROWS = 4
MOST_VALUES = 100_000_000

RATES = ("power", "false_positive_rate", "correct_k", "found_k")
MEANS = {
    "accuracy": (0, 1),
    "adjusted_rand": (-1, 1),
    "silhouette": (-1, 1),
    "separation_after": (0, math.inf),
    "unassigned": (0, 1),
}
"""Each outcome that is a mean, with the values that it can take."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class PowerResult(Result):
    """What a pipeline does on data sets from a population. Each estimate has a 95% interval.

    Attributes
    ----------
    power, false_positive_rate
        How often the rule says "groups", with the groups and without them.
    correct_k
        How often the selected k is the true one, whatever the rule said.
    found_k
        How often the rule says "groups" and the selected k is the true one.
    accuracy, adjusted_rand
        Agreement with the true groups, at the true k; `chance_accuracy` is the largest group.
    silhouette, unassigned
        Of the selected solution: its score, and the share of rows in no cluster.
    separation_after
        The smallest distance between true groups' centroids, after scaling and reduction.
    failures, failure
        Data sets on which the pipeline raised an error, and the first such error. They count
        as misses in the rates and the accuracy.
    usable
        Whether the false-positive rate is at most 0.10.
    """

    power: float
    power_interval: Interval
    false_positive_rate: float | None = None
    false_positive_rate_interval: Interval | None = None
    correct_k: float | None = None
    correct_k_interval: Interval | None = None
    found_k: float | None = None
    found_k_interval: Interval | None = None
    accuracy: float | None = None
    accuracy_interval: Interval | None = None
    chance_accuracy: float
    adjusted_rand: float | None = None
    adjusted_rand_interval: Interval | None = None
    silhouette: float | None = None
    silhouette_interval: Interval | None = None
    separation_after: float | None = None
    separation_after_interval: Interval | None = None
    unassigned: float | None = None
    unassigned_interval: Interval | None = None
    usable: bool
    failures: int
    failure: str | None
    notes: tuple[str, ...]
    n: int
    group_sizes: tuple[int, ...]
    n_sims: int
    seed: int
    population: Population
    pipeline: Pipeline

    def to_frame(self) -> "pd.DataFrame":
        """One row for each estimate, with its interval."""
        import pandas as pd

        rows = [
            (name, getattr(self, name), *getattr(self, f"{name}_interval"))
            for name in (*RATES, *MEANS)
            if getattr(self, name) is not None
        ]
        return pd.DataFrame(rows, columns=["outcome", "estimate", "low", "high"])


def power(
    population: Population,
    *,
    n: int,
    pipeline: Pipeline | None = None,
    n_sims: int = 1000,
    rng: Seed = 0,
    n_jobs: int = -1,
    detection_only: bool = False,
    null: bool = True,
) -> PowerResult:
    """Simulate a study: how often the pipeline finds the groups, and how often it invents them.

    Parameters
    ----------
    population
        The groups that you expect.
    n
        The total sample size.
    pipeline
        The analysis that you plan; by default `Pipeline()`.
    n_sims
        Data sets with the groups; as many are drawn without.
    rng, n_jobs
        The seed, and the number of threads, which does not change the result.
    detection_only
        Estimate only the power and the false-positive rate, which is quicker.
    null
        False skips the data sets without groups, and so the false-positive rate.

    Examples
    --------
    >>> pipeline = Pipeline(scale=False, cluster="kmeans", k=2, rule="silhouette")
    >>> result = power(Population(weights=(0.5, 0.5), delta=5), n=80, pipeline=pipeline)
    >>> result.power > 0.99, result.false_positive_rate < 0.01
    (True, True)
    """
    pipeline = Pipeline() if pipeline is None else pipeline
    if not isinstance(population, Population):
        checks.refuse("population", "a Population", population)
    if not isinstance(pipeline, Pipeline):
        checks.refuse("pipeline", "a Pipeline", pipeline)
    most = max(MOST_VALUES // population.n_features, FEWEST_ROWS)
    n = checks.integer("n", n, low=max(FEWEST_ROWS, population.k + 1), high=most)
    n_sims = checks.integer("n_sims", n_sims, low=1)
    sizes, seed = tuple(map(int, population.group_sizes(n))), resolve_seed(rng)

    without = population.without_groups() if null else None
    simulate = partial(_simulate, population, without, n, pipeline, not detection_only)
    batch = _batch_size(n, population.n_features, pipeline)
    record = _Record()
    for part in replicate(simulate, n_sims, batch=batch, seed=seed, n_jobs=n_jobs):
        record.merge(part)
    if record.failures == n_sims * (1 + null):
        raise InputError(f"The pipeline failed on every data set: {record.failure}")

    estimates = record.estimates()
    return PowerResult(
        **estimates,
        chance_accuracy=max(sizes) / sum(sizes),
        usable=(estimates.get("false_positive_rate") or 0) <= USABLE_FALSE_POSITIVE_RATE,
        failures=record.failures,
        failure=record.failure,
        notes=tuple(record.notes),
        n=n,
        group_sizes=sizes,
        n_sims=n_sims,
        seed=seed,
        population=population,
        pipeline=pipeline,
    )


def _batch_size(n: int, p: int, pipeline: Pipeline) -> int:
    """Enough data sets to hide Python's overhead, and few enough to stop promptly."""
    affordable = max(1, 8_000_000 // (n * (n + 400 * p)))
    if not RULES[pipeline.rule].needs_clusters:
        # The same for every clusterer, which therefore meets the same data sets.
        return min(affordable, 8)
    compiled = pipeline.reduce in (None, "pca") and isinstance(pipeline.cluster, str)
    return min(affordable, 50 if compiled else 4)


@dataclass
class _Record:
    """What has been seen so far, in constant memory."""

    tallies: defaultdict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    failures: int = 0
    failure: str | None = None
    notes: dict[str, None] = field(default_factory=dict)

    def merge(self, other: "_Record") -> None:
        for name, tally in other.tallies.items():
            self.tallies[name].merge(tally)
        self.failures += other.failures
        self.failure = self.failure or other.failure
        self.notes |= other.notes

    def estimates(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for name, tally in self.tallies.items():
            if name in RATES:
                found[name], found[f"{name}_interval"] = tally.rate()
            elif tally.count:
                found[name], found[f"{name}_interval"] = tally.mean(*MEANS[name])
        return found


def _simulate(
    population: Population,
    without: Population | None,
    n: int,
    pipeline: Pipeline,
    recovery: bool,
    rng: np.random.Generator,
    count: int,
) -> _Record:
    record = _Record()
    stack, truth = population.sample_stack(n, count, rng)
    run = Run(
        pipeline, stack, resolve_seed(rng), population.k if recovery and population.k > 1 else None
    )
    _observe(record, "power", run, truth if recovery else None)
    if without is not None:
        stack, _ = without.sample_stack(n, count, rng)
        _observe(record, "false_positive_rate", Run(pipeline, stack, resolve_seed(rng)), None)
    return record


def _observe(record: _Record, rate: str, run: Run, truth: IntArray | None) -> None:
    """Tally a run. If it fails, find the data sets that did it, and count those as misses."""
    try:
        outcomes: dict[str, Any] = {rate: run.decisions.detected}
        if truth is not None:
            outcomes |= _recovery(run, truth)
            record.notes |= dict.fromkeys(run.reduction.notes + run.partitions.notes)
    except (InputError, MemoryError):
        raise
    except Exception as error:
        if len(run.stack) > 1:
            for i in range(len(run.stack)):
                alone = Run(run.pipeline, run.stack[i : i + 1], run.seed + i, run.also_k)
                _observe(record, rate, alone, None if truth is None else truth[i : i + 1])
            return
        record.failures += 1
        record.failure = record.failure or f"{type(error).__name__}: {error}"
        missed = (
            [rate] if truth is None else [rate, "correct_k", "found_k", "accuracy", "adjusted_rand"]
        )
        outcomes = dict.fromkeys(missed, np.zeros(1))
    for name, values in outcomes.items():
        record.tallies[name].add(values)


def _recovery(run: Run, truth: IntArray) -> dict[str, Any]:
    """How well the true groups came back."""
    detected = run.decisions.detected
    outcomes = {"silhouette": run.silhouette, "unassigned": (run.labels == UNASSIGNED).mean(axis=1)}
    if run.also_k is None:  # one group
        return outcomes | {"correct_k": ~detected, "found_k": ~detected}
    labels, correct_k = run.labels_at(run.also_k), run.k == run.also_k
    return outcomes | {
        "correct_k": correct_k,
        "found_k": correct_k & detected,
        "accuracy": agreement.accuracy(truth, labels),
        "adjusted_rand": agreement.adjusted_rand(truth, labels),
        "separation_after": agreement.centroid_separation(run.reduction.values, truth),
    }
