"""Do the clusters predict an outcome better than the features do as continuous scores?

Three regressions are cross-validated: on the memberships, on the features, and on both. The
clusters were made without the outcome, so they need not be made afresh in each fold.
"""

from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.axes import principal_axes
from tocluster._core.scaling import Scaling
from tocluster._core.seeds import sample_rows
from tocluster.models.regression import Loss, fit_ridge, multinomial, squared
from tocluster.preparation.encoding import Encoding, indicators
from tocluster.preparation.skew import logarithms, transformed
from tocluster.table.dataset import Dataset

FOLDS = 5
_FEWEST_ROWS, _MOST_ROWS = 30, 20_000
_FEWEST_EVENTS = 10
_MOST_SCORES, _ROWS_A_SCORE = 30, 10
_FURTHEST = 4.0  # SDs; one wild value would spoil the scores, and so flatter the clusters
_CLEAR = 1.96  # standard errors, of the difference in held-out loss
_PRIOR = 1.0  # the precision of a prediction, in SDs of the outcome or in log odds


@dataclass(frozen=True, kw_only=True)
class AddedValue:
    """Out-of-sample R² of three predictions; for categories and survival, a pseudo-R²."""

    clusters: float
    features: float
    both: float
    predicts: bool
    """Whether any of them is clearly better than the average."""
    winner: str | None
    """"clusters" or "features", if one of them is clearly the better alone."""
    adds: bool
    """Whether the clusters clearly improve on the features when both are used."""
    graded: bool
    """Whether the features clearly improve on the clusters. The outcome then rises along them
    within a cluster too, and the correction for misplaced rows takes that for a difference."""


def feature_scores(dataset: Dataset) -> FloatArray:
    """The features as numbers with a total variance of 1; of many, the principal components.

    A skewed feature comes as it is and as its logarithm, so that neither is the clusters' gain.
    """
    values, features = dataset.values, dataset.features
    skewed = logarithms(values, lambda j: not features[j].categorical)
    cells = np.hstack([transformed(values, skewed), values[:, [one.feature for one in skewed]]])
    scaling = None if dataset.components else Scaling.of(cells)
    numbers = Encoding(indicators(np.nan_to_num(values), features), scaling).apply(cells)
    numbers = np.nan_to_num(numbers - np.nanmean(numbers, axis=0))
    numbers = numbers.clip(-(reach := _FURTHEST * numbers.std(axis=0)), reach)
    most = max(min(_MOST_SCORES, len(values) // _ROWS_A_SCORE), 3)
    if numbers.shape[1] > most:
        numbers = numbers @ principal_axes(numbers[:: len(numbers) // _MOST_ROWS + 1], most)[1]
    return np.asarray(numbers / (np.sqrt(numbers.var(axis=0).sum()) or 1.0))


def partial_likelihood(
    predicted: FloatArray, responses: FloatArray, weights: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Cox's, shared out among the rows. `responses` holds each time's rank, and the event."""
    when, events = responses[:, 0].astype(np.int64), responses[:, 1]
    risks = np.exp(predicted[:, 0].clip(-30, 30))
    at_risk = np.bincount(when, weights * risks)[::-1].cumsum()[::-1]
    hazard = np.bincount(when, weights * events) / np.maximum(at_risk, 1e-300)
    expected = risks * hazard.cumsum()[when]
    losses = expected - events * np.log(risks * hazard[when] + 1e-300)
    return losses, (weights * (expected - events))[:, None]


def added_value(
    loss: Loss,
    responses: FloatArray,
    scores: FloatArray,
    memberships: FloatArray,
    weights: FloatArray,
    rng: np.random.Generator,
) -> AddedValue | None:
    """None where there are too few rows or events to tell."""
    # In an order that only the values decide, so that a shuffled table gets the same folds.
    order = np.argsort(scores @ np.sqrt(np.arange(scores.shape[1]) + np.pi), kind="stable")
    rows = rng.permutation(order[sample_rows(len(order), _MOST_ROWS, rng)])
    responses, weights = responses[rows], weights[rows] / weights[rows].mean()
    if loss is squared:
        responses, informative = Scaling.of(responses).apply(responses), float(len(rows))
    elif loss is multinomial:
        informative = len(rows) - responses.sum(axis=0).max()
    else:
        informative = responses[:, 1].sum()
    if len(rows) < _FEWEST_ROWS or informative < _FEWEST_EVENTS:
        return None
    shares, scores = memberships[rows] - memberships[rows].mean(axis=0), scores[rows]
    none, clusters, features, both = (
        _held_out(loss, predictors, responses, weights)
        for predictors in (shares[:, :0], shares, scores, np.hstack([shares, scores]))
    )

    def explained(losses: FloatArray) -> float:
        if loss is partial_likelihood:  # O'Quigley, Xu and Stare (2005)
            return float(1 - np.exp(-2 * weights @ (none - losses) / (weights @ responses[:, 1])))
        return float(1 - weights @ losses / (weights @ none))

    def beats(losses: FloatArray, rival: FloatArray) -> bool:
        gains = weights * (rival - losses)
        return bool(gains.mean() > _CLEAR * gains.std() / np.sqrt(len(gains)))

    winner = None
    if beats(clusters, features) and beats(clusters, none):
        winner = "clusters"
    elif beats(features, clusters) and beats(features, none):
        winner = "features"
    return AddedValue(
        clusters=explained(clusters),
        features=explained(features),
        both=explained(both),
        predicts=any(beats(losses, none) for losses in (clusters, features, both)),
        winner=winner,
        graded=beats(both, clusters) and beats(both, none),
        adds=beats(both, features) and beats(both, none),
    )


def _held_out(
    loss: Loss, predictors: FloatArray, responses: FloatArray, weights: FloatArray
) -> FloatArray:
    """Each row's loss, under the fit to the folds that it is not in."""
    design = np.column_stack([np.ones(len(predictors)), predictors])
    penalties = np.r_[1e-3, np.full(predictors.shape[1], _PRIOR)]
    width = responses.shape[1] if loss is multinomial else 1
    predicted, folds = np.empty((len(design), width)), np.arange(len(design)) % FOLDS
    for fold in range(FOLDS):
        fitted = folds != fold
        slopes = fit_ridge(
            loss, design[fitted], responses[fitted], weights[fitted], penalties, width
        )
        if loss is partial_likelihood:
            slopes[0] = 0  # it has no level, and the folds must share one
        predicted[~fitted] = design[~fitted] @ slopes
    return loss(predicted, responses, weights)[0]
