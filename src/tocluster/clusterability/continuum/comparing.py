"""Whether classes describe the rows far better than the best single group does.

Both sides are judged by their log-likelihood less their number of parameters. Classes of
measurements also pay for their overlap (Biernacki, Celeux and Govaert 2000): components that only
patch up one group's odd shape overlap so much that they gain nothing.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.axes import principal_axes
from tocluster._core.scaling import standardize
from tocluster.clusterability.continuum import constants as tuned
from tocluster.clusterability.continuum.margins import normalised
from tocluster.clusterability.continuum.single import SingleGroup, of_measurements
from tocluster.clusterability.valley.space import noise_edge
from tocluster.models.mixture import Fit, Form, Rows, fit, search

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


def among_measurements(values: FloatArray, rng: np.random.Generator) -> Profiles | None:
    """Classes on the principal axes, or else in the features, against one group of any shape.

    The axes come first, since classes without correlations cut correlated groups into slices.
    """
    scaled, correlated = standardize(values), ("tied", "full")
    axes = Rows.of(on_axes(scaled))
    fits = [one for name in correlated for one in _supported(axes, name, tuned.MOST_ON_AXES, rng)]
    if found := _ahead("axes", fits):
        # Axes mix the features' own shapes, which the single group must be free to take out first.
        margins = normalised(scaled, np.ones(len(scaled)))
        if not margins.n_parameters:
            return found
        axes = Rows.of(on_axes(standardize(margins.scores)))
        again = (_from(found.memberships, axes, name) for name in correlated)
        if _ahead("axes", list(filter(_sound, again))):
            return found
    if scaled.shape[1] > tuned.MOST_PROFILED:
        return None
    return _ahead("features", _profiles(Rows.of(scaled), rng))


def rising(
    rows: Rows,
    form: Form,
    most: int,
    rng: np.random.Generator,
    criteria: Callable[[Fit], tuple[float, ...]] = lambda one: (-one.bic,),
    patience: int = 0,
) -> list[Fit]:
    """Fits of 1, 2 and more classes, but for those in which a class is tiny or has collapsed.

    They end once more than `patience` in a row have raised none of the `criteria`. Few classes
    leave the search little to miss and get less of it, but three are always tried.
    """
    fits = [last := search(rows, form, 1, rng)]
    best, at = np.array(criteria(last)), 1
    for k in range(2, min(most, int(np.count_nonzero(rows.weights))) + 1):
        if k > max(at + 1 + min(patience, at // 3), 3):
            break
        progress.stop_if_cancelled()
        fewer = last if k > 2 else None
        starts = tuned.STARTS * (2 if rows.answers and 3 < k <= tuned.MOST_CLASSES else 1)
        last = search(rows, form, k, rng, starts, tolerance=tuned.TOLERANCE, fewer=fewer)
        if ((now := criteria(last)) > best).any():
            best, at = np.maximum(best, now), k
        if _sound(last, most):
            fits.append(last)
    return fits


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


def _sound(classes: Fit, most: int = tuned.MOST_ON_AXES) -> bool:
    smallest = max(tuned.SMALLEST_CLASS, tuned.SMALLEST_SHARE / most * classes.rows.total)
    return not classes.collapsed and (classes.rows.weights @ classes.memberships).min() >= smallest


def _supported(rows: Rows, covariance: str, most: int, rng: np.random.Generator) -> list[Fit]:
    """Fits from two classes up to the number of best BIC."""
    fits = rising(rows, Form(covariance), most, rng)
    return fits[1 : int(np.argmin([one.bic for one in fits])) + 1]


def _profiles(rows: Rows, rng: np.random.Generator) -> list[Fit]:
    """With equal variances, and with unequal ones unless those gain in none of these classes."""
    fits = _supported(rows, "tied-diagonal", tuned.MOST_PROFILES, rng)
    if fits and all(_from(one.memberships, rows, "diagonal").bic > one.bic for one in fits):
        return fits
    return fits + _supported(rows, "diagonal", tuned.MOST_PROFILES, rng)


def _from(memberships: FloatArray, rows: Rows, covariance: str) -> Fit:
    return fit(rows, Form(covariance), memberships.T, tolerance=tuned.TOLERANCE)


def _ahead(on: Compared, fits: list[Fit]) -> Profiles | None:
    """The best of these classes, if they beat one group."""
    from scipy.special import entr

    def score(one: Fit) -> float:
        price = tuned.PLAIN_OVERLAP if one.form.covariance == "tied-diagonal" else 1.0
        return one.log_likelihood - one.n_parameters - price * float(entr(one.memberships).sum())

    if not fits:
        return None
    rows = (classes := max(fits, key=score)).rows
    needed = tuned.LEAD + tuned.LEAD_A_ROW * len(rows)
    # On a few axes a free direction would take two classes for one flat cause.
    blended = on == "features" or classes.k > 2
    single = of_measurements(rows.values, rows.weights, score(classes) - needed, blended=blended)
    # Among those that lead, a further class has to earn its parameters at BIC's price.
    leading = [one for one in fits if score(one) - single.score > needed]
    extra = np.log(len(rows)) / 2 - 1
    classes = max(leading or [classes], key=lambda one: score(one) - extra * one.n_parameters)
    evidence = ahead(on, classes, score(classes), needed, single)
    return None if evidence is None else Profiles(evidence, classes.memberships)
