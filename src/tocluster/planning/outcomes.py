"""Run a pipeline on data sets from one population, and tally what comes of it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from tocluster._core import checks
from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.errors import InputError
from tocluster._core.seeds import resolve_seed
from tocluster.models import agreement
from tocluster.pipeline.pipeline import Pipeline, check_pipeline
from tocluster.pipeline.rules import RULES, VERDICTS
from tocluster.pipeline.run import Run, useful_threads
from tocluster.pipeline.steps import UNASSIGNED
from tocluster.planning import nulls
from tocluster.planning.tally import ARMS, Record
from tocluster.simulation.correlations import MOST_CORRELATED
from tocluster.simulation.population import Population
from tocluster.simulation.replicates import Batch, foresee, replicate, with_processes

FEWEST_ROWS = 4
MOST_VALUES = 100_000_000
CLASS_RULES = ("bic", "blrt")
_STREAMS = dict(zip(ARMS, (0, 1, 2, 0), strict=True))
"""The other direction meets the data sets that it would meet had it been asked for."""
_STREAM_OF_NULLS = 3
_MOST_STACKED = 50
_MOST_WORK, _LEAST_WORK = 200_000, 6_000
"""Of a batch of valley tests, in rows times ten more than the features. The most takes a twentieth
of a second; less than the least gains less from a second core than its calls cost."""
_SECONDS_A_SET = 0.002
"""Of the default, roughly, at a size where it finds the groups only most of the time."""
_MISSED = ("correct_k", "found_k", "accuracy", "adjusted_rand")


def check_design(population: object, pipeline: object) -> Pipeline:
    """Refuse what is no population or no pipeline. Returns the pipeline, by default the usual."""
    if not isinstance(population, Population):
        checks.refuse("population", "a Population", population)
    return check_pipeline(pipeline)


def check_rows(population: Population, n: object, name: str = "n") -> int:
    """A sample size that gives every group a row, and fits in memory."""
    most = max(MOST_VALUES // population.n_features, FEWEST_ROWS)
    rows = checks.integer(name, n, low=FEWEST_ROWS, high=most)
    if rows <= population.k:
        checks.refuse(name, f"more than the {population.k} groups", rows)
    population.group_sizes(rows)
    return rows


def check_sims(n_sims: object) -> int:
    return checks.integer("n_sims", n_sims, low=1, high=10**9)


@dataclass(frozen=True)
class Trial:
    """One arm of a simulated study: data sets with the groups, or without them."""

    population: Population
    n: int
    pipeline: Pipeline
    recovery: bool = False
    """Whether to cluster and compare with the truth, beyond asking the rule."""
    rate: str = "power"
    """What the share of yeses is called; one of `ARMS`."""
    goal: str | None = None
    """That of the plan which it serves. A plan reports fewer outcomes than `power` does."""

    @property
    def number(self) -> bool:
        """Whether to ask, short of `recovery`, if the number of clusters is right."""
        return self.goal == "k"

    @property
    def null(self) -> bool:
        return self.rate in ARMS[1:3]

    def without_groups(self) -> "Trial":
        return Trial(self.population.without_groups(), self.n, self.pipeline, rate=ARMS[1])

    def on_a_continuum(self) -> "list[Trial]":
        """One arm for a class model, which takes mere correlations for classes; else none."""
        population = self.population
        possible = population.k > 1 and 1 < population.n_features <= MOST_CORRELATED
        if not (possible and self.pipeline.rule in CLASS_RULES):
            return []
        return [Trial(population.continuum, self.n, self.pipeline, rate=ARMS[2])]

    def in_the_other_direction(self) -> "list[Trial]":
        """One arm where no direction was chosen and it matters; else none."""
        other = self.population.other_direction
        return [] if other is None else [Trial(other, self.n, self.pipeline, rate=ARMS[3])]

    @property
    def batch(self) -> int:
        """Enough data sets to hide Python's overhead, and few enough to stop promptly."""
        if self._stacked:
            return min(max(_MOST_WORK // self._work, 1), _MOST_STACKED)
        affordable = max(1, 8_000_000 // (self.n * (self.n + 400 * self.population.n_features)))
        if not RULES[self.pipeline.rule].needs_clusters:
            return min(affordable, 8)
        return min(affordable, _MOST_STACKED if self._compiled else 4)

    @property
    def _stacked(self) -> bool:
        """In `power` the rule alone decides, so that every clusterer meets the same data sets."""
        return self.pipeline.rule in VERDICTS and (self.goal is None or self._compiled)

    @property
    def _compiled(self) -> bool:
        return self.pipeline.reduce in (None, "pca") and isinstance(self.pipeline.cluster, str)

    @property
    def _work(self) -> int:
        return self.n * (self.population.n_features + 10)

    def _batch_for(self, count: int) -> int:
        """A short run still makes two batches, and valley tests an even number of equal ones."""
        if not self._stacked:
            return min(self.batch, (count + 1) // 2)
        if count <= self.batch and count * self._work < 2 * _LEAST_WORK:
            return count
        return math.ceil(count / (2 * math.ceil(count / (2 * self.batch))))

    @property
    def threads(self) -> int | None:
        values = self.n * self.population.n_features
        return None if self._in_processes else useful_threads(self.pipeline, values)

    @property
    def _in_processes(self) -> bool:
        """Large data sets leave the interpreter free, and steps of the user's own stay here."""
        interpreted = self._stacked or self.pipeline.cluster == "classes"
        return interpreted and self._compiled and self.batch > 1

    def foresee(self, sets: float, n_jobs: int) -> None:
        """Say that so many data sets like these are to come."""
        if self._in_processes:
            foresee(self.simulate, sets * _SECONDS_A_SET, n_jobs)

    def run(
        self,
        count: int,
        *,
        seed: int,
        key: tuple[int, ...] = (),
        n_jobs: int = -1,
        advance: Callable[[float], None] = lambda sets: None,
    ) -> Record:
        """Simulate `count` data sets. Another `key` gives independent ones."""
        record, (simulate, loop) = Record(), self.loop(count, seed, key, n_jobs)
        for part in replicate(simulate, count, **loop, n_jobs=n_jobs, useful_threads=self.threads):
            record.merge(part)
            advance(part.data_sets)
        return record

    def loop(
        self, count: int, seed: int, key: tuple[int, ...], n_jobs: int
    ) -> tuple[Batch[Record], dict[str, Any]]:
        """What simulates a batch, and the keywords that cut `count` data sets into batches."""
        key, ratios = (_STREAMS[self.rate], *key), None
        if nulls.tests_ratios(self.pipeline):
            ratios = nulls.shared(
                lambda rng: self._run(rng, 1)[0],
                self.pipeline.alpha,
                count,
                seed=seed,
                key=(_STREAM_OF_NULLS, *key),
                n_jobs=n_jobs,
            )
        simulate: Batch[Record] = partial(self.simulate, ratios=ratios)
        if self._in_processes:
            simulate = with_processes(simulate, n_jobs)
        return simulate, {"batch": self._batch_for(count), "seed": seed, "key": key}

    def simulate(
        self, rng: np.random.Generator, count: int, ratios: Mapping[int, FloatArray] | None = None
    ) -> Record:
        """One batch. `ratios` are the design's null distributions, for the bootstrap test."""
        (run, truth), record = self._run(rng, count), Record()
        self._observe(record, replace(run, nulls=ratios), truth)
        return record

    def _run(self, rng: np.random.Generator, count: int) -> tuple[Run, IntArray]:
        population, k = self.population, self.population.k
        stack, truth = population.sample_stack(self.n, count, rng)
        pipeline = nulls.as_far_as_needed(self.pipeline, k if self.recovery or self.number else 1)
        also_k = k if self.recovery and k > 1 else None
        return Run(pipeline, stack, resolve_seed(rng), also_k, population.features), truth

    def _observe(self, record: Record, run: Run, truth: IntArray) -> None:
        """Tally a run. If it fails, find the data sets that did it, and count those as misses."""
        try:
            outcomes: dict[str, Any] = {self.rate: run.decisions.detected}
            if self.recovery:
                outcomes |= _recovery(run, truth, in_full=self.goal is None)
                record.notes |= dict.fromkeys(run.reduction.notes + run.partitions.notes)
            elif self.number:
                outcomes["found_k"] = _found_k(run, self.population.k)
        except (InputError, MemoryError):
            raise
        except Exception as error:
            if len(run.stack) > 1:
                for i in range(len(run.stack)):
                    alone = replace(run, stack=run.stack[i : i + 1], seed=run.seed + i)
                    self._observe(record, alone, truth[i : i + 1])
                return
            record.failures += 1
            record.failure = record.failure or f"{type(error).__name__}: {error}"
            missed = _MISSED if self.recovery else ("found_k",) if self.number else ()
            outcomes = dict.fromkeys((self.rate, *missed), (0.0,))
        for name, values in outcomes.items():
            record.tallies[name].add(values)


def _found_k(run: Run, k: int) -> BoolArray:
    """Without clustering, where that cannot change the answer."""
    found = run.decisions.detected.copy()
    if found.any() and not run.pipeline.fixed:
        clustered = RULES[run.pipeline.rule].needs_clusters
        found[found] = (run.k[found] if clustered else run.among(np.flatnonzero(found)).k) == k
    return found


def _recovery(run: Run, truth: IntArray, *, in_full: bool) -> dict[str, Any]:
    """How well the true groups came back."""
    detected, outcomes = run.decisions.detected, {}
    if in_full:
        outcomes["silhouette"] = run.silhouette
        outcomes["unassigned"] = (run.labels == UNASSIGNED).mean(axis=1)
    if run.also_k is None:  # one group
        return outcomes | {"correct_k": ~detected, "found_k": ~detected}
    if (series := run.partitions.series) is not None:
        outcomes["entropy"] = np.array([one.fits[run.also_k - 1].entropy for one in series])
    labels, correct_k = run.labels_at(run.also_k), run.k == run.also_k
    if in_full:
        outcomes["adjusted_rand"] = agreement.adjusted_rand(truth, labels)
        outcomes["separation_after"] = agreement.centroid_separation(run.reduction.values, truth)
    outcomes["accuracy"] = agreement.accuracy(truth, labels)
    return outcomes | {"correct_k": correct_k, "found_k": correct_k & detected}
