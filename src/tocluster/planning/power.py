"""Power of a pipeline for one population and sample size, beside its false-positive rate."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tocluster._core import checks, progress
from tocluster._core.intervals import Interval
from tocluster._core.result import Result
from tocluster._core.seeds import Seed, resolve_seed
from tocluster.pipeline.pipeline import Pipeline
from tocluster.planning import duration
from tocluster.planning.outcomes import Trial, check_design, check_rows, check_sims
from tocluster.planning.tally import MEANS, RATES, Record
from tocluster.simulation.population import Population
from tocluster.simulation.replicates import check_jobs

if TYPE_CHECKING:
    import pandas as pd

USABLE_FALSE_POSITIVE_RATE = 0.10


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Simulated(Result):
    """What the power of a design and a plan both hold; `PowerResult` explains each attribute."""

    n: int | None
    group_sizes: tuple[int, ...] | None
    power: float | None
    power_interval: Interval | None
    false_positive_rate: float | None = None
    false_positive_rate_interval: Interval | None = None
    continuum_rate: float | None = None
    continuum_rate_interval: Interval | None = None
    correct_k: float | None = None
    correct_k_interval: Interval | None = None
    found_k: float | None = None
    found_k_interval: Interval | None = None
    accuracy: float | None = None
    accuracy_interval: Interval | None = None
    entropy: float | None = None
    entropy_interval: Interval | None = None
    chance_accuracy: float
    usable: bool
    failures: int
    failure: str | None
    notes: tuple[str, ...]
    n_sims: int
    seed: int
    population: Population
    pipeline: Pipeline


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class PowerResult(Simulated):
    """What a pipeline does on data sets from a population. Each estimate has a 95% interval.

    Attributes
    ----------
    power, false_positive_rate
        How often the rule says "groups", with the groups and without them.
    continuum_rate
        Of a class model: the same in one group whose features correlate as the groups make them.
    other_direction_power
        Where no `direction` was chosen and it matters: the power with alternating signs.
    correct_k
        How often the selected k is the true one, whatever the rule said.
    found_k
        How often the rule says "groups" and the selected k is the true one.
    accuracy, adjusted_rand
        Agreement with the true groups, at the true k; `chance_accuracy` is the largest group.
    entropy
        Of a class model at the true k: how surely it assigns rows, from 0 to 1.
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
    other_direction_power: float | None = None
    other_direction_power_interval: Interval | None = None
    adjusted_rand: float | None = None
    adjusted_rand_interval: Interval | None = None
    silhouette: float | None = None
    silhouette_interval: Interval | None = None
    separation_after: float | None = None
    separation_after_interval: Interval | None = None
    unassigned: float | None = None
    unassigned_interval: Interval | None = None
    n: int
    group_sizes: tuple[int, ...]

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
    max_hours: float = duration.MAX_HOURS,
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
    max_hours
        A run that would take longer is refused before it starts. A long one says how long.

    Examples
    --------
    >>> pipeline = Pipeline(scale=False, cluster="kmeans", k=2, rule="silhouette")
    >>> result = power(Population(weights=(0.5, 0.5), delta=5), n=80, pipeline=pipeline)
    >>> result.power > 0.99, result.false_positive_rate < 0.01
    (True, True)
    """
    pipeline, n_sims = check_design(population, pipeline), check_sims(n_sims)
    recovery = not checks.flag("detection_only", detection_only)
    trial = Trial(population, check_rows(population, n), pipeline, recovery)
    arms = [trial, *trial.in_the_other_direction()]
    if checks.flag("null", null):
        arms += [trial.without_groups(), *trial.on_a_continuum()]
    seed, n_jobs = resolve_seed(rng), check_jobs(n_jobs)
    max_hours = checks.number("max_hours", max_hours, low=0, ends=False)
    if duration.worth_timing(trial, n_sims):
        each = (duration.seconds_per_data_set(arm, n_jobs, n_sims * len(arms)) for arm in arms)
        duration.announce("simulation", n_sims * sum(each), max_hours)
    with progress.task("Simulating", n_sims * len(arms)) as advance:
        records = [arm.run(n_sims, seed=seed, n_jobs=n_jobs, advance=advance) for arm in arms]
    record = Record().merge(*records)
    record.refuse_if_all_failed()
    return result_of(trial, record, seed)


def result_of(trial: Trial, record: Record, seed: int) -> PowerResult:
    """The result of a trial, from the record of both its arms."""
    estimates, sizes = record.estimates(), trial.population.group_sizes(trial.n)
    return PowerResult(
        **estimates,
        chance_accuracy=max(sizes) / sum(sizes),
        usable=estimates.get("false_positive_rate", 0) <= USABLE_FALSE_POSITIVE_RATE,
        failures=record.failures,
        failure=record.failure,
        notes=tuple(record.notes),
        n=trial.n,
        group_sizes=sizes,
        n_sims=record.tallies["power"].count,
        seed=seed,
        population=trial.population,
        pipeline=trial.pipeline,
    )
