"""What every solver is asked, and one search for it."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from tocluster._core import checks, progress
from tocluster._core.errors import InputError, option
from tocluster._core.seeds import Seed, resolve_seed
from tocluster.pipeline.pipeline import Pipeline
from tocluster.planning import duration
from tocluster.planning.outcomes import Trial, check_design, check_sims
from tocluster.planning.plan import GOALS, Plan
from tocluster.planning.power import USABLE_FALSE_POSITIVE_RATE
from tocluster.planning.search import Search, ladder
from tocluster.planning.tally import Record
from tocluster.simulation.population import Population
from tocluster.simulation.replicates import check_jobs

FEWEST_PLANNED = 10
MOST_DELTA = 100
RATIO = 1.5
"""Of each size, or number of features, on the ladder to the one before."""
_DELTA_STEP = 0.01
N_SIMS = 500
"""Near the answer. They put the power there within 0.035, 19 times in 20."""
_ASIDE = 15
"""What is given for orientation gets one data set for so many that the answer gets."""
FEWEST_ASIDE = 12
STEEP = 15
"""Power rises about six times as steeply with the separation as with n."""
_MOST_LUCKY_ROWS = 100
"""A small sample's accuracy can pass the population's ceiling, as labels are matched afterwards."""
_REPORTED = ("false_positive_rate", "correct_k", "accuracy", "entropy", "continuum_rate")


@dataclass(frozen=True)
class Aim:
    pipeline: Pipeline
    target: float
    goal: str
    n_sims: int
    seed: int
    n_jobs: int
    max_hours: float
    guarded: bool = True

    @property
    def quick(self) -> "Aim":
        """For sizes beside the answer, which are spared the checks that it has had."""
        return replace(self, n_sims=max(self.n_sims // _ASIDE, FEWEST_ASIDE), guarded=False)

    @property
    def quickest(self) -> "Aim":
        """For a separation beside the answer: so steep a curve is placed by few data sets."""
        return replace(self.quick, n_sims=max(self.quick.n_sims // 3, FEWEST_ASIDE))

    def search(
        self, design: Callable[[int], tuple[Population, int]], rungs: list[int], **scale: Any
    ) -> Search:
        recovery = self.goal == "accuracy"
        return Search(
            trial_at=cache(lambda x: Trial(*design(x), self.pipeline, recovery, goal=self.goal)),
            rungs=rungs,
            **scale,
            outcome=GOALS[self.goal],
            target=self.target,
            budget=self.n_sims,
            seed=self.seed,
            n_jobs=self.n_jobs,
            guarded=self.guarded,
        )

    def fewest_rows(self, population: Population) -> int:
        """Enough for two rows in the smallest group, and a multiple of equal groups' number."""
        fewest = max(FEWEST_PLANNED, 2 / min(population.weights), self.pipeline.candidates[0] + 1)
        step = _row_step(population)
        return int(-((1e-9 - fewest) // step)) * step

    def over_n(self, population: Population, low: int, high: int, guess: float = 0) -> Search:
        """Given a `guess`, the search starts there, and takes power to rise with n."""
        step = _row_step(population)
        rungs = ladder(int(min(max(guess, low), high)) // step, high // step, RATIO)
        scale: dict[str, Any] = {"unit": step, "floor": low // step}
        if self.goal == "accuracy" and population.accuracy_ceiling < self.target:
            scale["hopeless"] = _MOST_LUCKY_ROWS / step
        return self.search(lambda x: (population, x * step), rungs, **scale)

    def over_delta(self, population: Population, n: int, least: float, guess: float) -> Search:
        high, null = round(MOST_DELTA / _DELTA_STEP), Record()
        floor, start = (min(max(round(x / _DELTA_STEP), 1), high) for x in (least, guess))
        known = population.replace(uncertainty=None)
        return self.search(
            lambda x: (known.with_delta(round(x * _DELTA_STEP, 2)), n),
            ladder(max(start, floor), high, 1.25),
            unit=_DELTA_STEP,
            floor=floor,
            slope=STEEP,
            nulls=defaultdict(lambda: null),  # without groups, there is no Δ to differ in
        )

    def over_features(self, population: Population, n: int, low: int, high: int) -> Search:
        rungs = ladder(low, high, RATIO)
        return self.search(lambda p: (population.with_features(p), n), rungs, slope=STEEP / 2)

    def solve(self, solved: str, search: Search) -> Plan:
        """The plan that a search comes to; `solved` names what it varies."""
        with progress.task("Searching"):
            x, point = search.solve() or (search.rungs[-1], None)
            trial, outcomes = search.trial_at(x), Record()
            found: dict[str, Any] = {}
            if point is not None:
                outcomes = self._other_outcomes(trial)
                found = Record().merge(outcomes, search.seen[x], search.nulls[x]).estimates()
                found = {key: found[key] for key in found if key.startswith(_REPORTED)}
                power = search.read_off("power", x)
                if self.goal == "k" and power.estimate < point.estimate:  # two curves may cross
                    power = point
                for name, one in {"power": power, search.outcome: point}.items():
                    found |= {name: one.estimate, f"{name}_interval": one.interval}
                found["falls_at"] = search.falls_after(x) if self.guarded else None
        everything = search.total().merge(outcomes)
        everything.refuse_if_all_failed()
        population = trial.population
        design: dict[str, Any] = {"n": trial.n, "delta": round(population.delta, 9)}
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

    def _other_outcomes(self, trial: Trial) -> Record:
        count = max(self.n_sims // _ASIDE, 20)
        other = replace(trial, recovery=True) if self.guarded else trial.without_groups()
        arms = [other, *trial.on_a_continuum()]
        records = (arm.run(count, seed=self.seed, key=(0, 0), n_jobs=self.n_jobs) for arm in arms)
        return Record().merge(*records)

    def announce(self, search: Search) -> None:
        """A rough guess, as the answer may lie anywhere on the ladder."""
        typical = search.trial_at(search.rungs[len(search.rungs) // 3])
        sets = 1.7 * self.n_sims
        typical.foresee(sets, self.n_jobs)
        seconds = sets * duration.seconds_per_data_set(typical, self.n_jobs, sets)
        longer = f"A large answer takes longer. A lower {option('n_sims')} is quicker."
        duration.announce("search", seconds, self.max_hours, resume=longer)


def _row_step(population: Population) -> int:
    """Equal groups are kept equal."""
    equal = len(set(population.weights)) == 1 and population.settings()["sizes"] != "random"
    return population.k if equal else 1


def check_aim(
    population: Population,
    pipeline: Pipeline | None,
    target: float,
    goal: str,
    n_sims: int,
    rng: Seed,
    n_jobs: int,
    max_hours: float,
) -> Aim:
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
            f"The right k, {population.k}, is never chosen unless {option('k')} includes it. "
            f"To ask less, use {option('goal', 'detection')}.",
            option="k",
        )
    hours = checks.number("max_hours", max_hours, low=0, ends=False)
    seed, n_jobs = resolve_seed(rng), check_jobs(n_jobs)
    return Aim(pipeline, target, goal, check_sims(n_sims), seed, n_jobs, hours)
