"""The best single group: the rival that classes have to beat."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.axes import principal_axes
from tocluster._core.scaling import standardize
from tocluster.clusterability.continuum import constants as tuned
from tocluster.clusterability.continuum.answers import Answers, coded
from tocluster.clusterability.continuum.margins import normalised
from tocluster.clusterability.continuum.traits import fit_traits, trait_parameters
from tocluster.models.mixture import Form, Rows, fit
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
    answered = np.array(list(map(_answered, features, values.T)))
    if not answered.any():
        return of_measurements(values, weights, price=price)
    codes = coded(values, features, banded=False)
    traits = of_answers(Answers.of(codes[:, answered], weights), price=price)
    if answered.all():
        return traits
    measured = values[:, ~answered]
    codes[:, ~answered] = coded(values, features, banded=True)[:, ~answered]
    bands = _independent(Answers.of(codes[:, ~answered], weights))
    within = SingleGroup(-bands.log_likelihood, -bands.n_parameters)
    for column in measured.T:
        within = _both(within, of_measurements(column[:, None], weights, price=price))
    linked = _both(of_answers(Answers.of(codes, weights), price=price), within)
    apart = _both(traits, of_measurements(measured, weights, price=price))
    return _best(iter([linked, apart]), math.inf, price)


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
    weights: FloatArray,
    enough: float = math.inf,
    price: float = 1.0,
    *,
    blended: bool = True,
) -> SingleGroup:
    """Any margins, correlations and tails. The search ends with the first that is `enough`.

    If `blended`, the features may also be blends of skewed causes.
    """

    def fits() -> Iterator[SingleGroup]:
        rows = Rows.of(values, weights=weights)
        yield from _elliptical(rows)
        margins = normalised((values - rows.centre) / rows.units, weights)
        if margins.n_parameters:
            scaling = weights @ ~np.isnan(values) @ np.log(rows.units)
            shapes = SingleGroup(margins.jacobian - float(scaling), margins.n_parameters)
            for group in _elliptical(Rows.of(margins.scores, weights=weights)):
                yield _both(group, shapes)
        most = min(len(rows) / tuned.ROWS_A_SOURCE, tuned.MOST_SOURCES)
        if blended and _plain(rows) and 1 < values.shape[1] <= most:
            yield from _sources(rows)

    return _best(fits(), enough, price)


def _elliptical(rows: Rows) -> Iterator[SingleGroup]:
    """Normal and Student groups, with no, all or a few factors' correlations."""
    (n, p), everyone = rows.values.shape, np.ones((1, len(rows)))
    for covariance in ("diagonal", "full") if 1 < p < n / 2 else ("diagonal",):
        most = -math.inf
        for df in (0.0, *tuned.DEGREES_OF_FREEDOM):
            one = fit(rows, Form(covariance, df), everyone, tolerance=tuned.TOLERANCE)
            if one.log_likelihood < most or one.degenerate:
                break
            most = one.log_likelihood
            yield SingleGroup(
                most, one.n_parameters + (df > 0), None if covariance == "full" else 0
            )
    if _plain(rows):
        yield from _factors(rows)


def _plain(rows: Rows) -> bool:
    return not np.isnan(rows.values).any() and bool(np.ptp(rows.weights) == 0)


def _sources(rows: Rows) -> Iterator[SingleGroup]:
    """Features that blend independent causes, each of any skew and tails (Comon 1994)."""
    p = rows.values.shape[1]
    variances, axes = principal_axes(rows.standardised, p)
    if variances[-1] < 1e-8:
        return
    sources = white = rows.standardised @ axes / np.sqrt(variances)
    for _ in range(
        tuned.SOURCE_STEPS
    ):  # towards the most skew and kurtosis (Jones and Sibson 1987)
        squares = sources * sources
        skew, excess = (squares * sources).mean(axis=0), (squares * squares).mean(axis=0) - 3
        pull = skew * squares + excess.clip(-2, 2) / 3 * (squares - 3) * sources
        left, _, right = np.linalg.svd(white.T @ pull)
        sources = white @ (left @ right)
    margins = normalised(sources, rows.weights)
    volume = np.log(2 * math.pi * math.e * variances * rows.units**2 * margins.scores.var(axis=0))
    likelihood = margins.jacobian - rows.total / 2 * float(volume.sum())
    yield SingleGroup(likelihood, p * (p + 1) + margins.n_parameters)


def _factors(rows: Rows) -> Iterator[SingleGroup]:
    """Factor models of rising size, for as long as they gain (Lawley and Maxwell 1971)."""
    (n, p), scaled = rows.values.shape, standardize(rows.values)
    correlations = scaled.T @ scaled / (n - 1)
    constant = p * math.log(2 * math.pi) + 2 * np.log(rows.units).sum()
    unique, best = np.full(p, 0.6), SingleGroup(-math.inf, 0)
    for count in range(1, min(tuned.MOST_FACTORS, p // 3) + 1):
        for _ in range(tuned.FACTOR_STEPS):
            root = np.sqrt(unique)
            variances, axes = np.linalg.eigh(correlations / np.outer(root, root))
            common = np.maximum(variances[-count:], 1)
            deviance = np.log(unique).sum() + variances.sum() + (np.log(common) + 1 - common).sum()
            unique = np.maximum(1 - unique * (axes[:, -count:] ** 2 @ (common - 1)), 0.005)
        free = p * (2 + count) - count * (count - 1) // 2
        group = SingleGroup(-rows.total / 2 * float(constant + deviance), free, count)
        if group.score < best.score:
            break
        best, scores = group, scaled / root @ axes[:, -count:]
        yield group
    if best.traits:  # the factors themselves may be skewed or flat
        margins = normalised(standardize(scores), rows.weights)
        gain = margins.jacobian - rows.total / 2 * np.log(margins.scores.var(axis=0, ddof=1)).sum()
        yield _both(best, SingleGroup(gain, margins.n_parameters))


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


def _best(fits: Iterator[SingleGroup], enough: float, price: float) -> SingleGroup:
    best = SingleGroup(-math.inf, 0)
    for group in fits:
        more = group.n_parameters - best.n_parameters
        best = group if group.log_likelihood - price * more > best.log_likelihood else best
        if best.score >= enough:
            break
    return best
