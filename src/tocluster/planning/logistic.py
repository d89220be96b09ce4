"""A logistic curve through simulated outcomes, in the log of the setting."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from tocluster._core.arrays import FloatArray
from tocluster._core.intervals import Interval, Z, rate_interval
from tocluster.planning.tally import Tally

_MOST_LOGIT = 15


@dataclass(frozen=True)
class Curve:
    """Its values at some settings."""

    fitted: FloatArray
    worth: FloatArray
    """How many data sets at that very setting would give each value as precisely."""
    errors: FloatArray | None = None
    """Of the log odds, for an outcome that is a mean and no rate."""

    def at(self, index: int) -> tuple[float, Interval, int]:
        """One value, its 95% interval, and its worth."""
        value, worth = float(self.fitted[index]), max(round(self.worth[index]), 1)
        if self.errors is None:
            return value, rate_interval(value * worth, worth), worth
        low, high = _expit(np.log(value / (1 - value)) + self.errors[index] * np.array([-Z, Z]))
        return value, (float(low), float(high)), worth


def logistic(
    settings: ArrayLike, tallies: list[Tally], at: ArrayLike, *, slope: float, binomial: bool
) -> Curve:
    """`slope` is a guess, give or take as much again, so that a few data sets place the curve."""
    counts = np.array([tally.count for tally in tallies])
    # A tenth of a yes and of a no keep the curve finite where all answers were the same.
    share = 0.1 / len(counts)
    means = (np.array([tally.total for tally in tallies]) + share) / (counts + 2 * share)
    centre = np.average(np.log(settings), weights=counts)
    design, wanted = (np.vander(np.log(x) - centre, 2) for x in (settings, at))
    scatter = sum(tally.variance * tally.count for tally in tallies if tally.count > 1)
    # Means that scatter less than rates would say more about the slope, and the guess less.
    dispersion = 1 if binomial else np.clip(scatter / (counts @ (means * (1 - means))), 0.01, 1)
    prior, guess = np.diag([dispersion / slope**2, 0]), np.array([slope, 0])
    fitted = (means * counts + 0.5) / (counts + 1)
    logits = np.log(fitted / (1 - fitted))
    for _ in range(20):
        weights = counts * fitted * (1 - fitted)
        covariance = np.linalg.inv(design.T * weights @ design + prior)
        pull = design.T @ (weights * logits + counts * (means - fitted)) + prior @ guess
        coefficients, last = covariance @ pull, logits
        logits = np.clip(design @ coefficients, -_MOST_LOGIT, _MOST_LOGIT)
        fitted = _expit(logits)
        if np.abs(logits - last).max() < 1e-6:
            break
    middle = np.clip(wanted @ coefficients, -_MOST_LOGIT, _MOST_LOGIT)
    variance = np.einsum("ij,jk,ik->i", wanted, covariance, wanted)
    worth = np.minimum((2 + 2 * np.cosh(middle)) / variance, counts.sum())
    if binomial:
        return Curve(_expit(middle), worth)
    return Curve(_expit(middle), worth, np.sqrt(variance * scatter / weights.sum()))


def _expit(logits: FloatArray) -> FloatArray:
    return np.asarray((1 + np.tanh(logits / 2)) / 2)
