"""The sample size, separation or number of features that a study needs."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from tocluster._core import checks
from tocluster._core.errors import InputError, option
from tocluster._core.seeds import Seed
from tocluster.pipeline.pipeline import Pipeline
from tocluster.planning import duration, variants
from tocluster.planning.aim import N_SIMS, Aim, check_aim
from tocluster.planning.enough import with_class_model, with_what_would_be_enough
from tocluster.planning.outcomes import check_rows
from tocluster.planning.plan import Plan
from tocluster.planning.search import Search
from tocluster.simulation.population import Population


def sample_size(
    population: Population,
    *,
    pipeline: Pipeline | None = None,
    target: float = 0.8,
    goal: str = "k",
    max_n: int = 5000,
    what_if: bool = True,
    n_sims: int = N_SIMS,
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
        What is to be reached: the chance that the groups are found with the right "k", the power
        of "detection" alone, or the mean "accuracy".
    max_n
        The largest size to try. If none is enough, `.n` is None and `.needed_delta` says why.
    what_if
        Also find n for other values of the assumption that matters most.
    n_sims
        The data sets near the answer: 500 put its power within 0.035, 1,500 within 0.02.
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
    aim = check_aim(population, pipeline, target, goal, n_sims, rng, n_jobs, max_hours)
    low, what_if = aim.fewest_rows(population), checks.flag("what_if", what_if)
    high = check_rows(population, checks.integer("max_n", max_n, low=low), "max_n")
    estimate = cache(partial(variants.at_the_estimate, aim, low=low, high=high))

    def over_n(aim: Aim, one: Population) -> Search:
        search = aim.over_n(one, low, high)
        return variants.within_reason(search, estimate(one)) if one.uncertainty else search

    aim.announce(aim.over_n(population, low, high))
    plan, search = _solve(aim, "n", population, over_n)
    if not population.delta and "delta" not in population.settings():
        return plan  # groups that share a centre have no pattern of differences to vary
    if population.uncertainty:
        plan = variants.with_interval(aim, replace(plan, limit=high), estimate(population))
    elif what_if and plan.n is not None and population.delta:
        plan = variants.with_what_if(aim, plan)
    if plan.n is None and not plan.too_uncertain:
        plan = with_what_would_be_enough(aim, plan, search)
    return with_class_model(aim, plan)


def detectable_delta(
    population: Population,
    *,
    n: int,
    pipeline: Pipeline | None = None,
    target: float = 0.8,
    goal: str = "k",
    n_sims: int = N_SIMS,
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
    aim = check_aim(population, pipeline, target, goal, n_sims, rng, n_jobs, max_hours)
    rows = check_rows(population, n)

    def search(aim: Aim, one: Population) -> Search:
        least = 0.5 / max(one.with_delta(1).mahalanobis, 1)
        return aim.over_delta(one, rows, least, guess=least)

    aim.announce(search(aim, population))
    return _solve(aim, "delta", population, search)[0]


def features_needed(
    population: Population,
    *,
    n: int,
    pipeline: Pipeline | None = None,
    target: float = 0.8,
    goal: str = "k",
    max_features: int = 500,
    n_sims: int = N_SIMS,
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
    aim = check_aim(population, pipeline, target, goal, n_sims, rng, n_jobs, max_hours)
    if "delta" in population.settings():
        raise InputError(
            "With Δ fixed, more features only add noise. To find the number of features, give "
            f"each one's effect with {option('effects')} or {option('effect_rate')}.",
            option="effects",
        )
    most = checks.integer("max_features", max_features, low=1)
    n = check_rows(population.with_features(most), n)

    def search(aim: Aim, one: Population) -> Search:
        fewest = next(p for p in range(1, most + 1) if one.can_have(p))
        return aim.over_features(one, n, fewest, most)

    aim.announce(search(aim, population))
    return _solve(aim, "n_features", population, search)[0]


SOLVERS: dict[str, tuple[Callable[..., Plan], tuple[str, ...]]] = {
    "n": (sample_size, ("max_n", "what_if")),
    "delta": (detectable_delta, ("n",)),
    "features": (features_needed, ("n", "max_features")),
}
"""What can be sought, its solver, and the keywords that not every solver has."""


def _solve(
    aim: Aim, solved: str, population: Population, search_of: Callable[[Aim, Population], Search]
) -> tuple[Plan, Search]:
    """The plan, with that for alternating signs where their direction matters and is unsaid."""
    search = search_of(aim, population)
    plan = aim.solve(solved, search)
    if plan.population.other_direction is not None:
        second = replace(aim, n_sims=max(aim.n_sims // 3, 1))
        other = search_of(second, population.replace(direction="alternating"))
        plan = replace(plan, other_direction=second.solve(solved, other))
    return plan, search
