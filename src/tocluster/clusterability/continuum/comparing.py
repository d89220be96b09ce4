"""Whether classes describe the rows far better than the best single group does.

Both sides are judged by their log-likelihood less their number of parameters. Classes of
measurements also pay for their overlap (Biernacki, Celeux and Govaert 2000): components that only
patch up one group's odd shape overlap so much that they gain nothing.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray
from tocluster._core.axes import principal_axes
from tocluster._core.scaling import standardize
from tocluster.clusterability.continuum import constants as tuned
from tocluster.clusterability.continuum.answers import Answers
from tocluster.clusterability.continuum.margins import normalised
from tocluster.clusterability.continuum.single import SingleGroup, of_answers, of_measurements
from tocluster.models.mixture import Fit, Form, Rows, search

ANSWERED = Form("diagonal", smoothing=tuned.SMOOTHING)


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

    on: Literal["answers", "features", "axes"]
    k: int
    n_rows: int
    lead: float
    needed: float
    traits: int | None


@dataclass(frozen=True)
class Found:
    comparison: Comparison
    memberships: FloatArray
    """Of the rows that were compared."""


def among_answers(answers: Answers, rng: np.random.Generator) -> Found | None:
    """Latent classes against latent traits."""
    classes = by_bic(answers.rows(), ANSWERED, tuned.MOST_CLASSES, rng)
    return classes and beat_traits(answers, classes)


def beat_traits(answers: Answers, classes: Fit) -> Found | None:
    """These classes of the answers' patterns, if they do."""
    needed = tuned.LEAD_OVER_TRAITS + tuned.LEAD_A_ROW_OVER_TRAITS * answers.total
    score = classes.log_likelihood - classes.n_parameters
    found = _ahead("answers", classes, score, needed, lambda enough: of_answers(answers, enough))
    return found and replace(found, memberships=found.memberships[answers.pattern_of])


def among_measurements(values: FloatArray, rng: np.random.Generator) -> Found | None:
    """Classes in the features, or on their principal axes, against one group of any shape."""
    scaled, found = standardize(values), []
    if scaled.shape[1] <= tuned.MOST_PROFILED:
        forms = ("tied-diagonal", "diagonal")
        found.append(_measured("features", scaled, forms, tuned.MOST_PROFILES, rng))
    if (on_axes := _on_axes(scaled, rng)) is not None:
        # Axes mix the features' own shapes, which the single group must be free to take out first.
        margins = normalised(scaled, np.ones(len(scaled)))
        if not margins.n_parameters or _on_axes(standardize(margins.scores), rng):
            found.append(on_axes)
    return max(filter(None, found), key=lambda one: one.comparison.lead, default=None)


def by_bic(
    rows: Rows, form: Form, most: int, rng: np.random.Generator, patience: int = 1
) -> Fit | None:
    """The mixture of best BIC, if that has several classes and none of them is tiny."""
    best = min(_rising(rows, form, most, rng, patience), key=lambda one: one.bic)
    return best if best.k > 1 else None


def _rising(
    rows: Rows, form: Form, most: int, rng: np.random.Generator, patience: int
) -> Iterator[Fit]:
    """Fits of 1, 2 and more classes, until more than `patience` in a row have not bettered BIC."""
    best = last = search(rows, form, 1, rng)
    yield best
    smallest = max(tuned.SMALLEST_CLASS, min(tuned.SMALLEST_SHARE, 0.2 / most) * rows.total)
    for k in range(2, min(most, len(rows)) + 1):
        if k > best.k + 1 + patience:
            return
        progress.stop_if_cancelled()
        fewer = last if k > 2 else None
        last = search(rows, form, k, rng, tuned.STARTS, tolerance=tuned.TOLERANCE, fewer=fewer)
        best = min(best, last, key=lambda one: one.bic)
        if not last.collapsed and (rows.weights @ last.memberships).min() >= smallest - 0.5:
            yield last


def _on_axes(scaled: FloatArray, rng: np.random.Generator) -> Found | None:
    n, p = scaled.shape
    variances, axes = principal_axes(scaled, tuned.MOST_AXES)
    standing = np.count_nonzero(variances > (1 + np.sqrt(p / n)) ** 2)  # Marchenko and Pastur 1967
    scores = scaled @ axes[:, : max(standing, 2)]
    return _measured("axes", scores, ("tied", "full"), tuned.MOST_ON_AXES, rng)


def _measured(
    on: Literal["features", "axes"],
    values: FloatArray,
    covariances: Sequence[str],
    most: int,
    rng: np.random.Generator,
) -> Found | None:
    from scipy.special import entr

    rows, scores = Rows.of(values), []
    for covariance in covariances:
        if (classes := by_bic(rows, Form(covariance), most, rng)) is not None:
            cost = classes.n_parameters + float(entr(classes.memberships).sum())
            scores.append((classes.log_likelihood - cost, classes))
    if not scores:
        return None
    score, classes = max(scores, key=lambda pair: pair[0])
    needed = tuned.LEAD + tuned.LEAD_A_ROW * len(values)
    return _ahead(
        on, classes, score, needed, lambda enough: of_measurements(values, rows.weights, enough)
    )


def _ahead(
    on: Literal["answers", "features", "axes"],
    classes: Fit,
    score: float,
    needed: float,
    rival: Callable[[float], SingleGroup],
) -> Found | None:
    """The classes, if their `score` leads the single group's by what is `needed`."""
    single = rival(score - needed)
    if score - single.score <= needed:
        return None
    n = round(classes.rows.total)
    comparison = Comparison(on, classes.k, n, score - single.score, needed, single.traits)
    return Found(comparison, classes.memberships)
