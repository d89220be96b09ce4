"""How the sample size changes with what was assumed."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from tocluster._core import progress
from tocluster._core.errors import InputError
from tocluster.planning.aim import Aim
from tocluster.planning.plan import Plan, Variant, WhatIf
from tocluster.planning.search import Search
from tocluster.simulation import uncertainty
from tocluster.simulation.population import Population

_STRETCHES = (0.8, 0.9, 1.2)
_CORRELATION_SHIFTS = (-0.1, 0.1, 0.2)
"""A correlation that is off by 0.1 is taken to be as likely as effects that are off by a fifth."""
_POWER_LAW = 5
"""n falls with about this power of the Mahalanobis separation. A search starts from that."""
_MOST_TIMES = 10
"""A sample so many times the planned one is another study, and slow to simulate."""
_ALWAYS_REASONABLE = 300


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
    planned, floor = Variant(own, population.mahalanobis, n), _floor(aim, plan)
    with progress.task("Varying the assumptions"):
        variants = [planned]
        for ordered in (harder, easier):
            variants += _onwards(aim, planned, ordered, floor, limit)
    variants.sort(key=lambda variant: variant.value)
    return replace(plan, what_if=WhatIf(name, tuple(variants), limit))


def at_the_estimate(aim: Aim, population: Population, low: int, high: int) -> Variant:
    """The size that would do, were an uncertain population just as it was estimated."""
    with progress.task("Taking the estimates at face value"):
        return _variant(aim, population.delta, _certain(population), low, high, guess=0)


def within_reason(search: Search, estimate: Variant) -> Search:
    """Where doubt alone asks for many times the sample, a larger pilot is the better study."""
    if estimate.n is None:
        return replace(search, rungs=search.rungs[-1:])
    most = max(_MOST_TIMES * estimate.n, _ALWAYS_REASONABLE, search.setting(search.rungs[0]))
    return replace(search, rungs=[x for x in search.rungs if search.setting(x) <= most])


def with_interval(aim: Aim, plan: Plan, middle: Variant) -> Plan:
    """The sizes at the ends of the separation's 95% interval, around that at its estimate."""
    known, limit = _certain(plan.population), round(plan.limit)
    deltas = known.delta * uncertainty.factors(plan.population.uncertainty, (0.975, 0.025))
    with progress.task("Finding an interval for n"):
        floor = min(_floor(aim, plan), limit)
        middle = replace(middle, n=middle.n and max(middle.n, floor))
        best, worst = (
            _onwards(aim, middle, [(delta, known.with_delta(delta))], floor, limit)[0]
            for delta in deltas.tolist()
        )
    # The ends are rough, and may have fallen on the wrong side of the answer.
    least = min(filter(None, (best.n, plan.n)), default=None)
    most = worst.n and max(worst.n, plan.n or 0)
    return replace(
        plan,
        what_if=WhatIf("delta", (worst, middle, best), limit),
        n_interval=(least, most),
        n_at_estimate=middle.n,
    )


def _certain(population: Population) -> Population:
    return population.replace(uncertainty=None, shares_from=None)


def _other_correlations(population: Population, r: float) -> dict[float, Population]:
    others = {}
    for value in (round(r + shift, 10) for shift in _CORRELATION_SHIFTS):
        if value >= min(r, 0):
            with suppress(InputError):  # no correlation can be that high
                others[value] = population.replace(correlation=value)
    return others


def _onwards(
    aim: Aim, last: Variant, others: Sequence[tuple[float, Population]], floor: int, limit: int
) -> list[Variant]:
    """For ever harder or ever easier populations, so that each size bounds the next."""
    variants = []
    for value, one in others:
        if one.mahalanobis >= last.mahalanobis:
            found = _variant(aim, value, one, floor, last.n or limit, _guess(last, one))
            last = replace(found, n=found.n or last.n)
        elif last.n:
            last = _variant(aim, value, one, last.n, limit, _guess(last, one))
        else:
            last = Variant(value, one.mahalanobis, None)
        variants.append(last)
    return variants


def _guess(last: Variant, population: Population) -> float:
    if not (last.n and population.mahalanobis):
        return 0
    return float(last.n * (last.mahalanobis / population.mahalanobis) ** _POWER_LAW)


def _floor(aim: Aim, plan: Plan) -> int:
    """The smallest size at which the rule was not found to invent groups."""
    if not any(size < (plan.n or plan.limit) for size in plan.unusable):
        return aim.fewest_rows(plan.population)
    last = max(size for size in plan.unusable if size < (plan.n or plan.limit))
    return round(min(point.setting for point in plan.searched if point.setting > last))


def _variant(
    aim: Aim, value: float, population: Population, low: int, high: int, guess: float
) -> Variant:
    answer = aim.quick.over_n(population, min(low, high), high, guess).solve()
    return Variant(value, population.mahalanobis, round(answer[1].setting) if answer else None)
