"""Where no sample size is enough: the separation, features or model that would be."""

from bisect import bisect_left
from dataclasses import replace

import numpy as np

from tocluster._core import progress
from tocluster.pipeline.pipeline import Pipeline
from tocluster.planning.aim import Aim
from tocluster.planning.outcomes import CLASS_RULES
from tocluster.planning.plan import Plan
from tocluster.planning.search import Search
from tocluster.simulation.population import Population

MOST_FEATURES = 200
_MOST_MODELLED = 60
"""Features past which a class model is too slow to be tried unasked."""
_STARTS = 6
"""Of that model. BIC then chooses as it does with the usual 20 in 99 of 100 data sets."""
_USUALLY_ENOUGH = 3.0
"""The Mahalanobis separation at which the search for one starts."""
_MANY = 500
_MOST_ROWS = 1_000
"""More rows are slow to cluster, and hardly lower the separation that is needed."""


def with_what_would_be_enough(aim: Aim, plan: Plan, search: Search) -> Plan:
    """`search` is the one over n that came to nothing."""
    population = plan.population
    with progress.task("No n is enough; finding what would be"):
        top = min(search.rungs[-1], max(int(_MOST_ROWS / search.unit), search.rungs[0]))
        rungs = sorted({top, *search.rungs}, key=lambda x: (x > top, -x))
        # A rule that finds nothing where there are groups does not invent them either.
        silent = search.blank(max(top, *search.seen))
        usable = next((x for x in rungs if silent or search.usable(x)), None)
        if usable is None:
            return replace(plan, usable=False)
        n, plan = round(search.setting(usable)), replace(plan, usable=True)
        guess = _USUALLY_ENOUGH / (population.with_delta(1).mahalanobis or 1)
        if answer := aim.quickest.over_delta(population, n, population.delta, guess).solve():
            delta = answer[1].setting
            features = _features(aim, population, n, population.with_delta(delta).mahalanobis)
            plan = replace(plan, needed_delta=delta, needed_n=n, needed_features=features)
    return plan


def with_class_model(aim: Aim, plan: Plan) -> Plan:
    """Where the plan asks for very many: one by BIC, allowing for correlations within groups."""
    population = plan.population
    if aim.pipeline.rule in CLASS_RULES or population.n_features > _MOST_MODELLED:
        return plan
    if (plan.n or _MANY) < _MANY or plan.too_uncertain or not plan.usable:
        return plan
    covariance, candidates = class_covariance(population), range(1, population.k + 3)
    pipeline = Pipeline(
        cluster="classes", rule="bic", covariance=covariance, k=candidates, starts=_STARTS
    )
    quick = replace(aim.quick, pipeline=pipeline)
    search = quick.over_n(population, aim.fewest_rows(population), plan.n or round(plan.limit))
    return replace(plan, with_classes=quick.solve("n", search))


def class_covariance(population: Population) -> str:
    """A class model can allow for correlations within groups only among a few measurements."""
    if population.n_features > _MOST_MODELLED:
        return "tied-diagonal"
    measured = [feature.kind == "continuous" for feature in population.features]
    among = population.covariance()[np.ix_(measured, measured)]
    return "tied" if np.triu(among, 1).any() else "tied-diagonal"


def more_features_can_be_tried(population: Population) -> bool:
    """Whether the population gives one feature's effect, so that more of them add up."""
    p = population.n_features
    return "delta" not in population.settings() and p < MOST_FEATURES and population.can_have(p + 1)


def _features(aim: Aim, population: Population, n: int, mahalanobis: float) -> int | None:
    """Fewer than reach the Mahalanobis separation cannot be enough, so the search starts there."""
    if not more_features_can_be_tried(population) or not population.can_have(MOST_FEATURES):
        return None
    counts = range(population.n_features + 1, MOST_FEATURES + 1)
    short = bisect_left(counts, mahalanobis, key=lambda p: population.with_features(p).mahalanobis)
    if short == len(counts):
        return None
    answer = aim.quickest.over_features(population, n, counts[short], MOST_FEATURES).solve()
    return answer[0] if answer else None
