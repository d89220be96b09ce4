"""The sample size, separation or number of features that a study needs."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from tocluster._core import checks, progress
from tocluster._core.errors import InputError, option
from tocluster._core.seeds import Seed, resolve_seed
from tocluster.pipeline.pipeline import Pipeline
from tocluster.pipeline.rules import RULES
from tocluster.planning import duration
from tocluster.planning.outcomes import Trial, check_design, check_rows, check_sims
from tocluster.planning.plan import GOALS, Plan
from tocluster.planning.power import USABLE_FALSE_POSITIVE_RATE
from tocluster.planning.search import Search, ladder
from tocluster.planning.tally import Record
from tocluster.simulation.population import Population
from tocluster.simulation.replicates import check_jobs

FEWEST_PLANNED = 10
MOST_DELTA = 100
_DELTA_STEP = 0.01
_MOST_ROWS_STRETCHED = 1_000
"""Where a rule scores clusters, more rows cost their square and hardly lower the Δ needed."""
_RATIO = 1.5
_REPORTED = ("power", "false_positive_rate", "correct_k", "accuracy")


def sample_size(
    population: Population,
    *,
    pipeline: Pipeline | None = None,
    target: float = 0.8,
    goal: str = "detection",
    max_n: int = 5000,
    n_sims: int = 1500,
    rng: Seed = 0,
    n_jobs: int = -1,
    max_hours: float = duration.MAX_HOURS,
) -> Plan:
    """The smallest total sample size that reaches a target, with a usable false-positive rate.

    Parameters
    ----------
    population
        The groups that you expect.
    pipeline
        The analysis that you plan; by default `Pipeline()`.
    target, goal
        What is to be reached: the power of "detection", the chance of detection with the right
        "k", or the mean "accuracy".
    max_n
        The largest size to try. If none is enough, `.n` is None and `.needed_delta` says why.
    n_sims
        The data sets to simulate near the answer; 1,500 put a power within about 0.02.
    rng, n_jobs
        The seed, and the number of threads, which does not change the result.
    max_hours
        A search that would take longer is refused before it starts.

    Examples
    --------
    >>> pipeline = Pipeline(cluster="kmeans", k=2, rule="silhouette")
    >>> 10 < sample_size(Population(delta=4), pipeline=pipeline, n_sims=200).n < 40
    True
    """
    aim = _aim(population, pipeline, target, goal, n_sims, rng, n_jobs, max_hours)
    equal = len(set(population.weights)) == 1 and population.settings()["sizes"] != "random"
    step = population.k if equal else 1
    fewest = max(FEWEST_PLANNED, 2 / min(population.weights), aim.pipeline.candidates[0] + 1)
    low = math.ceil(fewest / step - 1e-9)
    checks.integer("max_n", max_n, low=low * step)
    high = check_rows(population, max_n, "max_n") // step
    search = aim.search(lambda x: (population, x * step), ladder(low, high, _RATIO), step)
    plan = aim.solve("n", search)
    if plan.n is not None:
        return plan
    with progress.task("No n is enough; finding the Δ that would be"):
        rungs = search.rungs[::-1]
        if RULES[aim.pipeline.rule].needs_clusters:
            rungs.sort(key=lambda x: x * step > _MOST_ROWS_STRETCHED)
        x = next((x for x in rungs if search.usable(x)), None)
        if x is None:
            return replace(plan, usable=False)
        # At a large n the curve is steep, so few data sets place it well.
        quick = replace(aim, n_sims=max(aim.n_sims // 15, 1))
        stretched = quick.over_delta(population, x * step, population.delta, search.nulls[x])
        answer = stretched.solve()
    data_sets = search.total().merge(*stretched.seen.values()).data_sets
    needed = (answer[1].setting, x * step) if answer else (None, None)
    return replace(
        plan, usable=True, needed_delta=needed[0], needed_n=needed[1], data_sets=data_sets
    )


def detectable_delta(
    population: Population,
    *,
    n: int,
    pipeline: Pipeline | None = None,
    target: float = 0.8,
    goal: str = "detection",
    n_sims: int = 1500,
    rng: Seed = 0,
    n_jobs: int = -1,
    max_hours: float = duration.MAX_HOURS,
) -> Plan:
    """The smallest separation Δ at which `n` observations reach a target.

    The population's pattern of differences is kept, and stretched. The other parameters are those
    of `sample_size`.

    Examples
    --------
    >>> pipeline = Pipeline(cluster="kmeans", k=2, rule="silhouette")
    >>> 3 < detectable_delta(Population(), n=80, pipeline=pipeline, n_sims=200).delta < 4
    True
    """
    aim = _aim(population, pipeline, target, goal, n_sims, rng, n_jobs, max_hours)
    least = 0.5 / max(population.with_delta(1).mahalanobis, 1)
    return aim.solve(
        "delta", aim.over_delta(population, check_rows(population, n), least, Record())
    )


def features_needed(
    population: Population,
    *,
    n: int,
    pipeline: Pipeline | None = None,
    target: float = 0.8,
    goal: str = "detection",
    max_features: int = 500,
    n_sims: int = 1500,
    rng: Seed = 0,
    n_jobs: int = -1,
    max_hours: float = duration.MAX_HOURS,
) -> Plan:
    """The fewest features, up to `max_features`, with which `n` observations reach a target.

    The population gives the effect of a feature, as one number or as a rate; the share of features
    that differ is kept. The other parameters are those of `sample_size`.

    Examples
    --------
    >>> pipeline = Pipeline(reduce="pca", cluster="kmeans", k=2, rule="silhouette")
    >>> plan = features_needed(Population(effects=1.5), n=80, pipeline=pipeline, n_sims=100)
    >>> 4 < plan.n_features < 10
    True
    """
    aim = _aim(population, pipeline, target, goal, n_sims, rng, n_jobs, max_hours)
    if "delta" in population.settings():
        raise InputError(
            "With Δ fixed, more features only add noise. To find the number of features, give "
            f"each one's effect with {option('effects')} or {option('effect_rate')}.",
            option="effects",
        )
    most = checks.integer("max_features", max_features, low=1)
    n = check_rows(population.with_features(most), n)
    fewest = next(p for p in range(1, most + 1) if _can_have(population, p))
    search = aim.search(lambda p: (population.with_features(p), n), ladder(fewest, most, _RATIO))
    return aim.solve("n_features", search)


SOLVERS: dict[str, tuple[Callable[..., Plan], tuple[str, ...]]] = {
    "n": (sample_size, ("max_n",)),
    "delta": (detectable_delta, ("n",)),
    "features": (features_needed, ("n", "max_features")),
}
"""What can be sought, its solver, and the keywords that not every solver has."""


def _can_have(population: Population, n_features: int) -> bool:
    """Several groups, or several factors, need several features."""
    try:
        population.with_features(n_features)
    except InputError:
        return False
    return True


@dataclass(frozen=True)
class _Aim:
    """What all three solvers are asked."""

    pipeline: Pipeline
    target: float
    goal: str
    n_sims: int
    seed: int
    n_jobs: int
    max_hours: float

    def search(
        self, design: Callable[[int], tuple[Population, int]], rungs: list[int], unit: float = 1
    ) -> Search:
        return Search(
            trial_at=cache(lambda x: Trial(*design(x), self.pipeline, self.goal != "detection")),
            rungs=rungs,
            unit=unit,
            outcome=GOALS[self.goal],
            target=self.target,
            budget=self.n_sims,
            seed=self.seed,
            n_jobs=self.n_jobs,
        )

    def over_delta(self, population: Population, n: int, least: float, null: Record) -> Search:
        high = round(MOST_DELTA / _DELTA_STEP)
        rungs = ladder(min(max(round(least / _DELTA_STEP), 1), high), high, 1.3)
        search = self.search(
            lambda x: (population.with_delta(round(x * _DELTA_STEP, 2)), n), rungs, _DELTA_STEP
        )
        search.nulls = defaultdict(lambda: null)  # without groups, there is no Δ to differ in
        return search

    def solve(self, solved: str, search: Search) -> Plan:
        with progress.task("Searching"):
            self._announce(search)
            x, point = search.solve() or (search.rungs[-1], None)
            trial, outcomes = search.trial_at(x), Record()
            found: dict[str, Any] = {}
            if point is not None:
                # The other outcomes are given for orientation, so a few data sets will do.
                outcomes = replace(trial, recovery=True).run(
                    max(self.n_sims // 15, 20), seed=self.seed, key=(0, 0), n_jobs=self.n_jobs
                )
                found = Record().merge(outcomes, search.seen[x], search.nulls[x]).estimates()
                found = {key: found[key] for key in found if key.startswith(_REPORTED)}
                found[search.outcome] = point.estimate
                found[f"{search.outcome}_interval"] = point.interval
                found["falls_at"] = search.falls_after(x)
        everything = search.total().merge(outcomes)
        everything.refuse_if_all_failed()
        population = trial.population
        design: dict[str, Any] = {"n": trial.n, "delta": population.delta}
        design |= {"n_features": population.n_features, **({} if point else {solved: None})}
        return Plan(
            **design,
            **found,
            solved=solved,
            group_sizes=population.group_sizes(trial.n) if design["n"] else None,
            goal=self.goal,
            target=self.target,
            chance_accuracy=max(population.weights),
            usable=point is not None or not search.unusable,
            limit=search.setting(search.rungs[-1]),
            searched=tuple(search.points()),
            unusable=tuple(map(search.setting, sorted(search.unusable))),
            failures=everything.failures,
            failure=everything.failure,
            notes=tuple(everything.notes),
            data_sets=everything.data_sets,
            n_sims=self.n_sims,
            seed=self.seed,
            population=population,
            pipeline=self.pipeline,
        )

    def _announce(self, search: Search) -> None:
        """A rough guess, as the answer may lie anywhere on the ladder."""
        typical = search.trial_at(search.rungs[len(search.rungs) // 3])
        seconds = 2 * self.n_sims * duration.seconds_per_data_set(typical, self.n_jobs)
        longer = f"A large answer takes longer. A lower {option('n_sims')} is quicker."
        duration.announce("search", seconds, self.max_hours, resume=longer)


def _aim(
    population: Population,
    pipeline: Pipeline | None,
    target: float,
    goal: str,
    n_sims: int,
    rng: Seed,
    n_jobs: int,
    max_hours: float,
) -> _Aim:
    pipeline, goal = check_design(population, pipeline), checks.choice("goal", goal, GOALS)
    if population.k < 2:
        raise InputError(
            "There is nothing to find in one group: give two or more.", option="groups"
        )
    target = checks.number("target", target, low=USABLE_FALSE_POSITIVE_RATE, high=1, ends=False)
    if goal == "accuracy" and target <= max(population.weights):
        raise InputError(
            f"Putting everyone in the largest group is already {max(population.weights):.0%} "
            f"accurate, so {option('target')} must be above that.",
            option="target",
        )
    if goal == "k" and population.k not in pipeline.candidates and not pipeline.clusterer.finds_k:
        raise InputError(
            f"The right k, {population.k}, is never chosen unless {option('k')} includes it.",
            option="k",
        )
    hours = checks.number("max_hours", max_hours, low=0, ends=False)
    seed, n_jobs = resolve_seed(rng), check_jobs(n_jobs)
    return _Aim(pipeline, target, goal, check_sims(n_sims), seed, n_jobs, hours)
