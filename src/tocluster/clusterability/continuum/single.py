"""The best single group: the rival that classes have to beat."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import TypeAlias

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.axes import principal_axes
from tocluster._core.scaling import standardize
from tocluster._core.stacks import in_stacks, some
from tocluster.clusterability.continuum import constants as tuned
from tocluster.clusterability.continuum.answers import Answers, coded
from tocluster.clusterability.continuum.margins import normalised
from tocluster.clusterability.continuum.traits import fit_traits, trait_parameters
from tocluster.models.mixture import Fits, Form, Stack
from tocluster.table.schema import Column, is_item


@dataclass(frozen=True)
class SingleGroup:
    """One continuous group, fitted by maximum likelihood."""

    log_likelihood: float
    """In the data's own units."""
    n_parameters: int
    traits: int | None = None
    """How many latent traits or factors it has; None where the correlations are free."""

    @property
    def score(self) -> float:
        """The log-likelihood that new rows can expect (Akaike 1974)."""
        return self.log_likelihood - self.n_parameters


_Groups: TypeAlias = Iterator[tuple[int, SingleGroup]]
"""Groups, each with the set of a stack that it was fitted to."""


def single_group(
    values: FloatArray,
    features: Sequence[Column],
    weights: FloatArray | None = None,
    price: float = 1.0,
) -> SingleGroup:
    """The best for rows by features of any kinds, with NaN for what is missing.

    A parameter costs `price` in log-likelihood: 1 for AIC, and half the log of n for BIC.
    Measurements and answers are either independent of each other, or linked by traits behind the
    answers and the measurements' quartiles.
    """
    weights = np.ones(len(values)) if weights is None else weights

    def of_columns(columns: FloatArray) -> SingleGroup:
        return of_measurements(columns[None], np.array([math.inf]), weights, price)[0]

    answered = np.array(list(map(_answered, features, values.T)))
    if not answered.any():
        return of_columns(values)
    codes = coded(values, features, banded=False)
    traits = of_answers(Answers.of(codes[:, answered], weights), price=price)
    if answered.all():
        return traits
    measured = values[:, ~answered]
    codes[:, ~answered] = coded(values, features, banded=True)[:, ~answered]
    bands = _independent(Answers.of(codes[:, ~answered], weights))
    within = SingleGroup(-bands.log_likelihood, -bands.n_parameters)
    for column in measured.T:
        within = _both(within, of_columns(column[:, None]))
    linked = _both(of_answers(Answers.of(codes, weights), price=price), within)
    return _best([linked, _both(traits, of_columns(measured))], math.inf, price)


def of_answers(answers: Answers, enough: float = math.inf, price: float = 1.0) -> SingleGroup:
    """Latent traits. The search ends with the first fit whose score is `enough`."""

    def fits() -> Iterator[SingleGroup]:
        yield (last := _independent(answers))
        for count in tuned.TRAITS:
            if count >= len(answers.levels) or (count > 3 and 2 * count > len(answers.levels)):
                return
            # Past three, a trait has to be plainly there, as it would for BIC.
            extra = max(price, math.log(answers.total) / 2 if count > 3 else 1.0) - 1
            least = last.score + extra * (trait_parameters(answers, count) - last.n_parameters)
            group = SingleGroup(*fit_traits(answers, count, max(enough, least)), count)
            if count > 1 and group.score < least:
                return
            yield (last := group)

    return _best(fits(), enough, price)


def of_measurements(
    values: FloatArray,
    enough: FloatArray,
    weights: FloatArray | None = None,
    price: float = 1.0,
    *,
    blended: bool = True,
) -> list[SingleGroup]:
    """For each set of a stack: any margins, correlations and tails, until one is `enough`.

    The sets share their `weights`, and are all complete or not. If `blended`, the features may also
    be blends of skewed causes.
    """
    weights = np.ones(values.shape[1]) if weights is None else weights
    stack, best = _stack(values, weights), [SingleGroup(-math.inf, 0)] * len(values)
    sets = np.arange(len(values))
    for kind in (_elliptical, _factors, _shaped, _sources)[: 3 + blended]:
        for s, group in kind(stack, sets):
            best[s] = _best([best[s], group], math.inf, price)
        sets = np.flatnonzero([one.score for one in best] < enough)
        if not len(sets):
            break
    return best


def _elliptical(stack: Stack, sets: IntArray) -> _Groups:
    """Normal and Student groups, with no or all correlations."""
    _, n, p = stack.values.shape
    for covariance in ("diagonal", "full") if 1 < p < n / 2 else ("diagonal",):
        going, most = sets, np.full(len(sets), -math.inf)
        for df in (0.0, *tuned.DEGREES_OF_FREEDOM):
            form, everyone = Form(covariance, df), np.ones((len(going), 1, n))
            fits = Fits.of(stack, form, everyone, going, tolerance=tuned.TOLERANCE)
            gained = ~((fits.likelihoods < most) | fits.degenerate)
            going, most = going[gained], fits.likelihoods[gained]
            free = stack.features.parameters(form, 1) + (df > 0)
            yield from _each(going, most, free, None if covariance == "full" else 0)
            if not len(going):
                break


def _shaped(stack: Stack, sets: IntArray) -> _Groups:
    """The same and factor models, once each margin has been made normal."""
    values, weights, units = some(stack.values, sets), stack.weights[0], stack.units[sets]
    margins = normalised((values - stack.centre[sets, None]) / units[:, None], weights)
    gains = margins.jacobians - np.vecdot(weights @ ~np.isnan(values), np.log(units))
    if len(bent := np.flatnonzero(margins.n_parameters)):
        shapes = list(_each(sets[bent], gains[bent], margins.n_parameters[bent]))
        normal = _stack(some(margins.scores, bent), weights), np.arange(len(bent))
        for place, group in chain(_elliptical(*normal), _factors(*normal)):
            yield shapes[place][0], _both(group, shapes[place][1])


def _sources(stack: Stack, sets: IntArray) -> _Groups:
    """Features that blend independent causes, each of any skew and tails (Comon 1994)."""
    _, n, p = stack.values.shape
    if not (_plain(stack) and 1 < p <= min(n / tuned.ROWS_A_SOURCE, tuned.MOST_SOURCES)):
        return
    variances, axes = principal_axes(stack.standardised[sets], p)
    if not (full := variances[:, -1] >= 1e-8).any():
        return
    sets, variances = sets[full], variances[full]
    sources = white = (
        stack.standardised[sets] @ (axes[full] / np.sqrt(variances[:, None]))
    ).mT.copy()
    # Towards the most skew and kurtosis (Jones and Sibson 1987).
    for _ in range(tuned.SOURCE_STEPS):
        squares = sources * sources
        skew, excess = (np.vecdot(squares, x)[..., None] / n for x in (sources, squares))
        pull = skew * squares + (excess - 3).clip(-2, 2) / 3 * (squares - 3) * sources
        left, _, right = np.linalg.svd(pull @ white.mT)
        sources = left @ right @ white
    margins = normalised(sources.mT, stack.weights[0])
    spreads = variances * stack.units[sets] ** 2 * margins.scores.var(axis=1)
    volumes = np.log(2 * math.pi * math.e * spreads).sum(axis=1)
    likelihoods = margins.jacobians - stack.totals[0] / 2 * volumes
    yield from _each(sets, likelihoods, p * (p + 1) + margins.n_parameters)


def _factors(stack: Stack, sets: IntArray) -> _Groups:
    """Factor models of rising size, for as long as they gain (Lawley and Maxwell 1971)."""
    (_, n, p), total = stack.values.shape, stack.totals[0]
    if p < 3 or not _plain(stack):
        return
    scaled = standardize(some(stack.values, sets))
    correlations, unique = scaled.mT @ scaled / (n - 1), np.full((len(sets), p), 0.6)
    constants = p * math.log(2 * math.pi) + 2 * np.log(stack.units[sets]).sum(axis=1)
    going, scores = np.arange(len(sets)), np.full(len(sets), -math.inf)
    best: dict[int, tuple[SingleGroup, FloatArray]] = {}
    for count in range(1, min(tuned.MOST_FACTORS, p // 3) + 1):
        deviances, unique, axes = _factored(correlations[going], unique, count, total)
        likelihoods = -total / 2 * (constants[going] + deviances)
        free = p * (2 + count) - count * (count - 1) // 2
        gained = likelihoods - free >= scores
        going, unique, scores = going[gained], unique[gained], likelihoods[gained] - free
        groups = _each(going, likelihoods[gained], free, count)
        for (place, group), own in zip(groups, axes[gained], strict=True):
            best[place] = group, scaled[place] @ own
            yield int(sets[place]), group
        if not len(going):
            break

    def shaped(factors: list[FloatArray]) -> list[SingleGroup]:
        """The factors themselves may be skewed or flat."""
        margins = normalised(standardize(np.array(factors)), stack.weights[0])
        spreads = np.log(margins.scores.var(axis=1, ddof=1)).sum(axis=1)
        gains = margins.jacobians - total / 2 * spreads
        return list(map(SingleGroup, gains.tolist(), margins.n_parameters.tolist()))

    shapes = in_stacks(shaped, [factors for _, factors in best.values()], np.shape)
    for (place, (group, _)), shape in zip(best.items(), shapes, strict=True):
        yield int(sets[place]), _both(group, shape)


def _factored(
    correlations: FloatArray, unique: FloatArray, count: int, total: float
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Each set's deviance for each row, its new `unique` variances, and its factors' weights."""
    deviances, weights = np.full(len(unique), math.inf), np.empty((*unique.shape, count))
    going = np.arange(len(unique))
    for _ in range(tuned.FACTOR_STEPS):
        own = unique[going]
        root = np.sqrt(own)[..., None]
        variances, axes = np.linalg.eigh(correlations[going] / (root * root.mT))
        common, axes = np.maximum(variances[:, -count:], 1), axes[..., -count:]
        now = (np.log(own) + variances).sum(axis=1) + (np.log(common) + 1 - common).sum(axis=1)
        moved = np.abs(deviances[going] - now) * total / 2 > tuned.FACTOR_TOLERANCE
        deviances[going], weights[going] = now, axes / root
        unique[going] = np.maximum(1 - own * np.vecdot(axes**2, common[:, None] - 1), 0.005)
        if not len(going := going[moved]):
            break
    return deviances, unique, weights


def _stack(values: FloatArray, weights: FloatArray) -> Stack:
    return Stack.of(values, weights=np.tile(weights, (len(values), 1)))


def _plain(stack: Stack) -> bool:
    return not np.isnan(stack.values).any() and bool(np.ptp(stack.weights) == 0)


def _each(
    sets: IntArray, likelihoods: FloatArray, free: int | IntArray, traits: int | None = None
) -> _Groups:
    each = sets.tolist(), likelihoods.tolist(), (free + 0 * sets).tolist()
    return ((s, SingleGroup(own, count, traits)) for s, own, count in zip(*each, strict=True))


def _answered(feature: Column, column: FloatArray) -> bool:
    few = feature.kind == "count" and is_item(len(np.unique(column)), len(column))
    return feature.categorical or bool(few)


def _independent(answers: Answers) -> SingleGroup:
    return SingleGroup(float(answers.counts @ np.log(answers.shares)), answers.n_parameters, 0)


def _both(group: SingleGroup, more: SingleGroup) -> SingleGroup:
    return replace(
        group,
        log_likelihood=float(group.log_likelihood + more.log_likelihood),
        n_parameters=group.n_parameters + more.n_parameters,
    )


def _best(fits: Iterable[SingleGroup], enough: float, price: float) -> SingleGroup:
    best = SingleGroup(-math.inf, 0)
    for group in fits:
        more = group.n_parameters - best.n_parameters
        best = group if group.log_likelihood - price * more > best.log_likelihood else best
        if best.score >= enough:
            break
    return best
