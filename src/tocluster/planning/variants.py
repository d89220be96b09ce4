"""How the sample size changes with what was assumed."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from tocluster._core import progress
from tocluster._core.errors import InputError
from tocluster.planning.aim import Aim
from tocluster.planning.plan import Plan, Variant, WhatIf
from tocluster.simulation import uncertainty
from tocluster.simulation.population import Population

_STRETCHES = (0.8, 0.9, 1.1, 1.25)
_CORRELATION_SHIFTS = (-0.1, 0.1, 0.2)
"""A correlation that is off by 0.1 is taken to be as likely as effects that are off by a fifth."""
_MOST_TIMES = 10
"""A sample so many times the planned one is another study, and slow to simulate."""


def with_what_if(aim: Aim, plan: Plan) -> Plan:
    """For the separation or the correlation, whichever moves the Mahalanobis separation more."""
    population, n = plan.population, plan.n
    assert n is not None
    name, own = "delta", population.delta
    others = {own * x: population.with_delta(own * x) for x in _STRETCHES}
    r = population.settings().get("correlation")
    if isinstance(r, float) and (correlated := _other_correlations(population, r)):
        near = (one for value, one in correlated.items() if abs(value - r) < 0.11)
        least = min((one.mahalanobis for one in near), default=population.mahalanobis)
        if least < _STRETCHES[0] * population.mahalanobis:
            name, own, others = "correlation", r, correlated
    limit = min(round(plan.limit), _MOST_TIMES * n)
    ordered = sorted(others.items(), key=lambda pair: pair[1].mahalanobis)
    harder = [pair for pair in ordered[::-1] if pair[1].mahalanobis < population.mahalanobis]
    easier = [pair for pair in ordered if pair not in harder]
    with progress.task("Varying the assumptions"):
        variants = [Variant(own, population.mahalanobis, n), *_rising(aim, harder, n, limit)]
        for value, one in easier:
            n = _size(aim, one, min(_floor(aim, plan), n), n) or n
            variants.append(Variant(value, one.mahalanobis, n))
    variants.sort(key=lambda variant: variant.value)
    return replace(plan, what_if=WhatIf(name, tuple(variants), limit))


def with_interval(aim: Aim, plan: Plan) -> Plan:
    """The sizes at the estimated separation, and at the ends of its 95% interval."""
    known = plan.population.replace(uncertainty=None, shares_from=None)
    high, low = uncertainty.factors(plan.population.uncertainty, (0.975, 0.025)).tolist()
    deltas = [known.delta * factor for factor in (high, 1, low)]
    others, limit = [(delta, known.with_delta(delta)) for delta in deltas], round(plan.limit)
    with progress.task("Finding an interval for n"):
        best, middle, worst = _rising(aim, others, min(_floor(aim, plan), limit), limit)
    return replace(
        plan,
        what_if=WhatIf("delta", (worst, middle, best), limit),
        n_interval=(best.n, worst.n),
        n_at_estimate=middle.n,
    )


def _other_correlations(population: Population, r: float) -> dict[float, Population]:
    others = {}
    for value in (round(r + shift, 10) for shift in _CORRELATION_SHIFTS):
        if value >= min(r, 0):
            with suppress(InputError):  # no correlation can be that high
                others[value] = population.replace(correlation=value)
    return others


def _rising(
    aim: Aim, others: Sequence[tuple[float, Population]], low: int, limit: int
) -> list[Variant]:
    """For ever harder populations, so that each search starts where the last one ended."""
    variants, n = [], low
    for value, population in others:
        n = n and (_size(aim, population, n, limit) or 0)
        variants.append(Variant(value, population.mahalanobis, n or None))
    return variants


def _floor(aim: Aim, plan: Plan) -> int:
    """The smallest size at which the rule was not found to invent groups."""
    if not any(size < (plan.n or plan.limit) for size in plan.unusable):
        return aim.fewest_rows(plan.population)
    last = max(size for size in plan.unusable if size < (plan.n or plan.limit))
    return round(min(point.setting for point in plan.searched if point.setting > last))


def _size(aim: Aim, population: Population, low: int, high: int) -> int | None:
    answer = aim.quick.over_n(population, low, high).solve()
    return round(answer[1].setting) if answer else None
