"""Whether classes describe the rows far better than the best single group does.

Both sides are judged by their log-likelihood less their number of parameters. Classes of
measurements also pay for their overlap (Biernacki, Celeux and Govaert 2000): components that only
patch up one group's odd shape overlap so much that they gain nothing.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray
from tocluster._core.axes import principal_axes
from tocluster._core.scaling import standardize
from tocluster.clusterability.continuum import constants as tuned
from tocluster.clusterability.continuum.margins import normalised
from tocluster.clusterability.continuum.single import SingleGroup, of_measurements
from tocluster.models.mixture import Fit, Form, Rows, search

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

    @property
    def lead_a_row(self) -> float:
        return self.lead / self.n_rows


@dataclass(frozen=True)
class Profiles:
    """Classes of measurements that beat one group."""

    evidence: Comparison
    memberships: FloatArray


def among_measurements(values: FloatArray, rng: np.random.Generator) -> Profiles | None:
    """Classes on the principal axes, or else in the features, against one group of any shape.

    The axes come first, since classes without correlations cut correlated groups into slices.
    """
    scaled = standardize(values)
    if (found := _on_axes(scaled, rng)) is not None:
        # Axes mix the features' own shapes, which the single group must be free to take out first.
        margins = normalised(scaled, np.ones(len(scaled)))
        if not margins.n_parameters or _on_axes(standardize(margins.scores), rng):
            return found
    if scaled.shape[1] > tuned.MOST_PROFILED:
        return None
    return _measured("features", scaled, ("tied-diagonal", "diagonal"), tuned.MOST_PROFILES, rng)


def rising(
    rows: Rows,
    form: Form,
    most: int,
    rng: np.random.Generator,
    criteria: Callable[[Fit], tuple[float, ...]] = lambda one: (-one.bic,),
    patience: int = 1,
) -> list[Fit]:
    """Fits of 1, 2 and more classes, but for those in which a class is tiny or has collapsed.

    They end once more than `patience` in a row have raised none of the `criteria`.
    """
    fits = [last := search(rows, form, 1, rng)]
    best, at = np.array(criteria(last)), 1
    smallest = max(tuned.SMALLEST_CLASS, tuned.SMALLEST_SHARE / most * rows.total)
    for k in range(2, min(most, len(rows)) + 1):
        if k > at + 1 + patience:
            break
        progress.stop_if_cancelled()
        fewer = last if k > 2 else None
        last = search(rows, form, k, rng, tuned.STARTS, tolerance=tuned.TOLERANCE, fewer=fewer)
        if ((now := criteria(last)) > best).any():
            best, at = np.maximum(best, now), k
        if not last.collapsed and (rows.weights @ last.memberships).min() >= smallest:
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


def on_axes(scaled: FloatArray) -> FloatArray:
    """The rows on the principal axes that stand above the noise (Marchenko and Pastur 1967)."""
    n, p = scaled.shape
    variances, axes = principal_axes(scaled, tuned.MOST_AXES)
    standing = int(np.count_nonzero(variances > (1 + np.sqrt(p / n)) ** 2))
    # Turning all the features would gain nothing, and mix their shapes.
    return scaled if max(standing, 2) >= p else scaled @ axes[:, : max(standing, 2)]


def _on_axes(scaled: FloatArray, rng: np.random.Generator) -> Profiles | None:
    return _measured("axes", on_axes(scaled), ("tied", "full"), tuned.MOST_ON_AXES, rng)


def _measured(
    on: Compared,
    values: FloatArray,
    covariances: Sequence[str],
    most: int,
    rng: np.random.Generator,
) -> Profiles | None:
    from scipy.special import entr

    rows, scores = Rows.of(values), []
    for covariance in covariances:
        classes = min(rising(rows, Form(covariance), most, rng), key=lambda one: one.bic)
        if classes.k > 1:
            price = tuned.PLAIN_OVERLAP if covariance == "tied-diagonal" else 1.0
            cost = classes.n_parameters + price * float(entr(classes.memberships).sum())
            scores.append((classes.log_likelihood - cost, classes))
    if not scores:
        return None
    score, classes = max(scores, key=lambda pair: pair[0])
    needed = tuned.LEAD + tuned.LEAD_A_ROW * len(values)
    single = of_measurements(values, rows.weights, score - needed)
    evidence = ahead(on, classes, score, needed, single)
    return None if evidence is None else Profiles(evidence, classes.memberships)
