"""Whether classes describe the rows far better than the best single group does.

Both sides are judged by their log-likelihood less their number of parameters. Classes of
measurements also pay for their overlap (Biernacki, Celeux and Govaert 2000): components that only
patch up one group's odd shape overlap so much that they gain nothing.
"""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Literal, TypeAlias

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.axes import principal_axes
from tocluster._core.lockstep import Search, together
from tocluster._core.scaling import standardize
from tocluster._core.stacks import some
from tocluster.clusterability.continuum import constants as tuned
from tocluster.clusterability.continuum.margins import normalised
from tocluster.clusterability.continuum.single import SingleGroup, of_measurements
from tocluster.clusterability.valley.space import noise_edge
from tocluster.models.mixture import Fit, Fits, Form, Rows, Stack, fit, searches

Compared: TypeAlias = Literal["answers", "features", "axes"]


@dataclass(frozen=True)
class Comparison:
    """Classes against the best single group.

    Attributes
    ----------
    on
        What was compared: the "answers", with measurements cut into quartiles; the measured
        "features"; or their leading principal "axes".
    k, n_rows
        The classes, and the rows that were compared.
    lead, needed
        By how much the classes' log-likelihood is the higher, once each side has paid for its
        parameters and classes of measurements for their overlap; and the lead that it takes.
    traits
        The single group's latent traits or factors; None where its correlations are free.
    """

    on: Compared
    k: int
    n_rows: int
    lead: float
    needed: float
    traits: int | None


@dataclass(frozen=True)
class Profiles:
    """Classes of measurements that beat one group."""

    evidence: Comparison
    memberships: FloatArray


def among_measurements(values: FloatArray, rng: np.random.Generator) -> Search[Profiles | None]:
    """Classes on the principal axes, or else in the features, against one group of any shape.

    The axes come first, since classes without correlations cut correlated groups into slices.
    """
    scaled, correlated = standardize(values), ("tied", "full")
    turned = on_axes(scaled)
    fits = yield from together(_supported, turned, rng, names=correlated, most=tuned.MOST_ON_AXES)
    if found := (yield from _ahead("axes", fits)):
        # Axes mix the features' own shapes, which the single group must be free to take out first.
        margins = normalised(scaled[None], np.ones(len(scaled)))
        if not margins.n_parameters[0]:
            return found
        axes = Rows.of(on_axes(standardize(margins.scores[0])))
        again = [_from(found.memberships, axes, name) for name in correlated]
        sound = [one for one in again if _sound(one, one.memberships.sum(axis=0).min())]
        if (yield from _ahead("axes", sound)):
            return found
    if scaled.shape[1] > tuned.MOST_PROFILED:
        return None
    fits = yield from _profiles(scaled, rng)
    return (yield from _ahead("features", fits))


def rising(
    stack: Stack,
    form: Form,
    most: int,
    rngs: Sequence[np.random.Generator],
    exact: Callable[[Fits], FloatArray] | None = None,
    patience: int = 0,
) -> list[dict[Fit, float]]:
    """Each set's fits of 1, 2 and more classes, but for those with a tiny or collapsed class.

    They end once more than `patience` in a row have bettered neither BIC nor the `exact` criterion,
    whose values they come with. Few classes leave the search little to miss and get less of it,
    but three are always tried.
    """
    found: list[dict[Fit, float]] = [{} for _ in rngs]
    rows, last = np.count_nonzero(stack.weights, axis=1).tolist(), None
    best, at, sets = [[-math.inf, -math.inf] for _ in rngs], [1] * len(rngs), list(range(len(rngs)))
    for k in range(1, most + 1):
        starts = tuned.STARTS * (2 if exact and 3 < k <= tuned.MOST_CLASSES else 1)
        own = stack, np.array(sets), form, k, [rngs[s] for s in sets], starts
        fits = searches(*own, tolerance=tuned.TOLERANCE, fewer=last if k > 2 else None)
        sizes = (some(stack.weights, sets)[:, None] @ fits.report[..., :k]).min(axis=(1, 2))
        criteria, going = exact(fits).tolist() if exact else [0.0] * len(sets), []
        for place, s in enumerate(sets):
            now = -(one := fits[place]).bic, criteria[place]
            if any(map(operator.gt, now, best[s])):
                best[s], at[s] = list(map(max, now, best[s])), k
            if k == 1 or _sound(one, sizes[place], most):
                found[s][one] = criteria[place]
            if k < min(max(at[s] + 1 + min(patience, at[s] // 3), 3), rows[s]):
                going.append(place)
        if not going:
            break
        sets = [sets[place] for place in going]
        last = fits if len(going) == len(fits) else fits.take(np.array(going))
    return found


def ahead(
    on: Compared, classes: Fit, score: float, needed: float, single: SingleGroup
) -> Comparison | None:
    """The comparison, if the classes' `score` leads the single group's by what is `needed`."""
    if score - single.score <= needed:
        return None
    n = round(classes.rows.total)
    return Comparison(on, classes.k, n, score - single.score, needed, single.traits)


def standing(variances: FloatArray, n: int, p: int) -> IntArray:
    """How many principal axes stand above the noise, in one set or in each; at least two."""
    return np.asarray(np.maximum((variances > noise_edge(n, p)).sum(axis=-1), 2))


def on_axes(scaled: FloatArray) -> FloatArray:
    """The rows on the principal axes that stand above the noise."""
    variances, axes = principal_axes(scaled, tuned.MOST_AXES)
    count = int(standing(variances, *scaled.shape))
    # Turning all the features would gain nothing, and mix their shapes.
    return scaled if count >= scaled.shape[1] else scaled @ axes[:, :count]


def _sound(classes: Fit, smallest: float, most: int = tuned.MOST_ON_AXES) -> bool:
    least = max(tuned.SMALLEST_CLASS, tuned.SMALLEST_SHARE / most * classes.rows.total)
    return not classes.collapsed and smallest >= least


def _supported(
    values: FloatArray, rngs: Sequence[np.random.Generator], names: Sequence[str], most: int
) -> list[list[Fit]]:
    """Each set's fits with these covariances, from two classes up to the number of best BIC."""
    stack, found = Stack.of(values), [list[Fit]() for _ in rngs]
    for covariance in names:
        for own, rose in zip(found, rising(stack, Form(covariance), most, rngs), strict=True):
            fits = list(rose)
            own += fits[1 : fits.index(min(fits, key=lambda one: one.bic)) + 1]
    return found


def _profiles(scaled: FloatArray, rng: np.random.Generator) -> Search[list[Fit]]:
    """With equal variances, and with unequal ones unless those gain in none of these classes."""
    supported = partial(together, _supported, scaled, rng, most=tuned.MOST_PROFILES)
    fits = yield from supported(names=("tied-diagonal",))
    if fits and all(_from(one.memberships, one.rows, "diagonal").bic > one.bic for one in fits):
        return fits
    return fits + (yield from supported(names=("diagonal",)))


def _from(memberships: FloatArray, rows: Rows, covariance: str) -> Fit:
    return fit(rows, Form(covariance), memberships.T, tolerance=tuned.TOLERANCE)


def _ahead(on: Compared, fits: list[Fit]) -> Search[Profiles | None]:
    """The best of these classes, if they beat one group."""
    from scipy.special import entr

    @cache
    def score(one: Fit) -> float:
        price = tuned.PLAIN_OVERLAP if one.form.covariance == "tied-diagonal" else 1.0
        return one.log_likelihood - one.n_parameters - price * float(entr(one.memberships).sum())

    if not fits:
        return None
    rows = (classes := max(fits, key=score)).rows
    needed = tuned.LEAD + tuned.LEAD_A_ROW * len(rows)
    # On a few axes a free direction would take two classes for one flat cause.
    blended = on == "features" or classes.k > 2
    enough = score(classes) - needed
    single = yield from together(of_measurements, rows.values, enough, blended=blended)
    # Among those that lead, a further class has to earn its parameters at BIC's price.
    leading = [one for one in fits if score(one) - single.score > needed]
    extra = np.log(len(rows)) / 2 - 1
    classes = max(leading or [classes], key=lambda one: score(one) - extra * one.n_parameters)
    evidence = ahead(on, classes, score(classes), needed, single)
    return None if evidence is None else Profiles(evidence, classes.memberships)
