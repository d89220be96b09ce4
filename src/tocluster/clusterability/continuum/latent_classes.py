"""Latent classes of answers: how many there are, and whether they beat latent traits."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.lockstep import Search, together
from tocluster._core.stacks import some, stacked
from tocluster.clusterability.continuum import constants as tuned
from tocluster.clusterability.continuum.answers import Answers
from tocluster.clusterability.continuum.comparing import Comparison, ahead, rising
from tocluster.clusterability.continuum.single import of_answers
from tocluster.models.mixture import Fit, Fits, Form, searches

ANSWERED = Form("diagonal", smoothing=tuned.SMOOTHING)


@dataclass(frozen=True)
class LatentClasses:
    evidence: Comparison | None
    """None if traits do as well."""
    memberships: FloatArray
    """Rows by components."""
    class_of: IntArray
    """Each component's class."""


def latent_classes(
    answers: Answers, rng: np.random.Generator, *, separated: bool
) -> Search[LatentClasses | None]:
    """The classes that beat traits; or for `separated` groups, those that can assign the rows.

    BIC and AIC charge for every probability, even one that is plainly 0. Where answers all but
    decide the class, that hides classes, so exact criteria have their say too.
    """
    exact = yield from together(_rising, answers, rng, sort=answers.sort, separated=separated)
    fits = list(exact)
    plain, finest = min(fits, key=lambda one: one.bic), max(fits, key=exact.__getitem__)
    by_plain, by_sharp = (None, None) if separated else _against_traits(answers, plain, fits, rng)
    if not (separated or by_plain or by_sharp):
        return None
    chosen, class_of = finest, _merged(answers, finest)
    if (
        separated
        and plain.k > class_of.max()
        and (plain is not finest or plain.k > class_of.max() + 1)
    ):
        by_plain = _against_traits(answers, plain, [], rng)[0]
    sliced = 2 * (class_of.max() + 1) <= finest.k  # the answers are correlated within the groups
    if (by_plain or (sliced and not separated)) and plain.k > class_of.max():
        chosen, class_of = plain, np.arange(plain.k)
    elif separated and sliced:
        return None
    if not class_of.any():
        return None
    return LatentClasses(by_plain or by_sharp, chosen.memberships[answers.pattern_of], class_of)


def _rising(
    each: Sequence[Answers], rngs: Sequence[np.random.Generator], sort: Hashable, separated: bool
) -> list[dict[Fit, float]]:
    """The fits of answers of one `sort`, each with its `_integrated` likelihood."""
    stack = each[0].stack(stacked([x.codes for x in each]), stacked([x.weights for x in each]))
    indicators, shares = stacked([x.indicators for x in each]), stacked([x.shares for x in each])

    def exact(fits: Fits) -> FloatArray:
        return _integrated(fits, each[0], some(indicators, fits.owners), shares[fits.owners])

    most = tuned.MOST_SEPARATED if separated else tuned.MOST_CLASSES
    return rising(stack, ANSWERED, most, rngs, exact, patience=2 if separated else 1)


def _against_traits(
    answers: Answers, plain: Fit, fits: list[Fit], rng: np.random.Generator
) -> tuple[Comparison | None, Comparison | None]:
    """By AIC for the classes of best BIC, and by leaving one out for the best of the sharp ones."""
    if plain.k == 1 or plain.k > tuned.MOST_CLASSES:
        return None, None
    rows = tuned.LEAD_A_ROW_OVER_TRAITS * answers.total
    claims = [(plain, plain.log_likelihood - plain.n_parameters, tuned.LEAD_OVER_TRAITS + rows)]
    sharp = [one for one in fits[1:] if one.k <= tuned.MOST_CLASSES and _is_sharp(one)]
    if sharp:
        score, best = max(((_left_out(answers, one), one) for one in sharp), key=lambda x: x[0])
        claims.append((best, score, tuned.SHARP_LEAD + 2 * rows))
    single = of_answers(answers, max(score - needed for _, score, needed in claims))
    by_plain, *by_sharp = (ahead("answers", *claim, single) for claim in claims)
    if by_plain or not any(by_sharp):
        return by_plain, None
    # With many answers for each row, classes that were fitted to noise look sharp too.
    real = best.k <= plain.k or _predicts_better(answers, best.k, plain.k, rng)
    return None, by_sharp[0] if real else None


def _predicts_better(answers: Answers, more: int, fewer: int, rng: np.random.Generator) -> bool:
    """Whether `more` classes give a higher likelihood than `fewer` to rows that they never saw."""
    gains = [_gain(answers, more, fewer, rng)]
    while len(gains) < tuned.SPLITS and abs(sum(gains)) < tuned.CLEAR_GAIN:
        gains.append(_gain(answers, more, fewer, rng))
    return sum(gains) > 0


def _gain(answers: Answers, more: int, fewer: int, rng: np.random.Generator) -> float:
    """In one split into folds."""
    held = rng.multinomial(answers.weights.astype(np.int64), [1 / tuned.FOLDS] * tuned.FOLDS).T
    seen = answers.stack(np.array([answers.codes] * tuned.FOLDS), answers.weights - held)
    folds, rngs = np.arange(tuned.FOLDS), [rng] * tuned.FOLDS
    with_more, with_fewer = (
        searches(seen, folds, ANSWERED, k, rngs, tuned.STARTS, tolerance=tuned.TOLERANCE).report
        for k in (more, fewer)
    )
    return float((held * (with_more[..., -1] - with_fewer[..., -1])).sum())


def _is_sharp(classes: Fit) -> bool:
    from scipy.special import entr

    weights, total = classes.rows.weights, classes.rows.total
    doubt = weights @ entr(classes.memberships).sum(axis=1) / total
    return bool(doubt < (1 - tuned.SHARP) * entr(weights @ classes.memberships / total).sum())


def _left_out(answers: Answers, classes: Fit) -> float:
    """The log-likelihood of each row under the classes of the others, their memberships kept."""
    own = np.ascontiguousarray(classes.memberships.T)
    counts, asked = np.full((2, classes.k, len(answers.shares) + 1), 2.0)  # 2 of 2 if it is missing
    counts[:, :-1] = (own * answers.weights) @ answers.indicators + answers.shares
    asked[:, :-1] = answers.by_feature(counts[:, :-1])
    sizes, places = (own @ answers.weights + 0.5)[:, None] - own, answers.places.T.astype(np.intp)
    joint = np.log(sizes / (answers.total - 1 + classes.k / 2))
    for j, row in enumerate(own):
        chances = np.maximum(counts[j][places] - row, 1e-12) / (asked[j][places] - row)
        joint[j] += np.log(chances).sum(axis=0)
    top = joint.max(axis=0)
    return float(answers.weights @ (top + np.log(np.exp(joint - top).sum(axis=0))))


def _integrated(
    fits: Fits, like: Answers, indicators: FloatArray, shares: FloatArray
) -> FloatArray:
    """The exact integrated complete likelihood (Biernacki, Celeux and Govaert 2010) of each fit."""
    from scipy.special import gammaln

    k, levels = fits.models.shape[1], like.levels
    members = indicator(fits.report[..., :k].argmax(axis=2), k)
    members *= fits.stack.weights[fits.owners, None]
    prior = levels.repeat(levels) * shares[:, None]
    counts = members @ indicators + prior
    chosen = (gammaln(counts) - gammaln(prior)).sum(axis=2)
    asked = (gammaln(np.add.reduceat(counts, like.bounds[:-1], 2)) - gammaln(levels)).sum(axis=2)
    sizes = gammaln(members.sum(axis=2) + 0.5) - math.lgamma(0.5)
    constant = math.lgamma(k / 2) - math.lgamma(like.total + k / 2)
    return np.asarray((chosen - asked + sizes).sum(axis=1) + constant)


def _merged(answers: Answers, classes: Fit) -> IntArray:
    """Each component's class, once those that are slices of one group have been joined."""
    if classes.k < 3:
        return np.arange(classes.k)
    labels, class_of = classes.memberships.argmax(axis=1), np.arange(classes.k)
    places = answers.indicators + (1 - answers.by_feature(answers.indicators)) * answers.shares
    while class_of.max() > 1:
        members = indicator(class_of[labels], int(class_of.max()) + 1) * answers.weights
        sizes = np.maximum(members.sum(axis=1), 2)[:, None]
        centres = members @ places / sizes
        squares = (
            (centres**2).sum(axis=1)[:, None] - 2 * centres @ places.T + (places**2).sum(axis=1)
        )
        squares *= np.where(members > 0, sizes / (sizes - 1), 1) ** 2  # as if the row were left out
        apart, first, second = min(
            (_explained(squares[a] - squares[b], members[[a, b]] / sizes[[a, b]]), a, b)
            for a, b in combinations(range(len(members)), 2)
        )
        if apart > tuned.STANDS_APART:
            break
        class_of = np.unique(np.where(class_of == second, first, class_of), return_inverse=True)[1]
    return class_of


def _explained(scores: FloatArray, averaging: FloatArray) -> float:
    """The share of the scores' variance that lies between two classes, were they equally large."""
    means = averaging @ scores
    between = (means[0] - means[1]) ** 2 / 2
    return float(between / (between + (averaging @ scores**2 - means**2).sum() + 1e-300))
