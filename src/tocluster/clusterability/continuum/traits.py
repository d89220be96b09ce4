"""One group behind categorical answers: latent traits (Bock 1972).

The log odds of each category are linear in the traits. No order of the categories is assumed, so
a taste for extreme answers is a trait like any other. A trait has one peak, but may be skewed or
flat.
"""

from functools import cache

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray
from tocluster._core.axes import principal_axes
from tocluster.clusterability.continuum import constants as tuned
from tocluster.clusterability.continuum.answers import Answers


def fit_traits(answers: Answers, count: int, enough: float = np.inf) -> tuple[float, int]:
    """The log-likelihood of `count` traits, and their number of parameters.

    The search ends early once the first less the second is `enough`, or plainly never will be.
    """
    from scipy.optimize import minimize

    model, n_parameters = _Model(answers, count), trait_parameters(answers, count)
    gaps: list[float] = []

    def loss(flat: FloatArray) -> tuple[float, FloatArray]:
        progress.stop_if_cancelled()
        value, gradient = model.evaluate(flat)
        gaps.append(gap := enough - model.best + n_parameters)
        closed = gaps[-1 - tuned.RECENT] - gap if len(gaps) > 2 * tuned.RECENT else np.inf
        if gap <= 0 or closed < tuned.HOPELESS * gap:
            return -np.inf, 0 * gradient  # which tells the optimiser that it has arrived
        return -value, -gradient

    options = {"maxfun": tuned.TRAIT_STEPS, "ftol": tuned.TRAIT_TOLERANCE}
    minimize(loss, model.start, jac=True, method="L-BFGS-B", options=options)
    return model.best, n_parameters


def trait_parameters(answers: Answers, count: int) -> int:
    """Intercepts, slopes but for their rotation, and each trait's skew and flatness."""
    return int((answers.levels - 1).sum()) * (count + 1) + 2 * count - count * (count - 1) // 2


class _Model:
    """The likelihood on a grid of the traits, in units that make its curvature about even."""

    def __init__(self, answers: Answers, count: int) -> None:
        self.answers, self.count, self.best = answers, count, -np.inf
        self.normal, self.flatter, priors = _grid(count)
        # What is as large as points times patterns is in single precision, for half the time.
        self.priors = priors[:, None].astype(np.float32)
        self.indicators = answers.indicators.astype(np.float32)
        self.units = 1 / np.sqrt(answers.weights @ answers.indicators + 1)
        self.unit = 1 / np.sqrt(answers.total)
        weights = np.vstack([np.log(answers.shares), _first_slopes(answers, count)])
        self.start = np.append(weights / self.units, np.repeat([0, 0.5], count) / self.unit)

    def evaluate(self, flat: FloatArray) -> tuple[float, FloatArray]:
        """The log-likelihood, less a faint penalty on the slopes, and its gradient."""
        answers, shapes = self.answers, 2 * self.count
        weights = flat[:-shapes].reshape(1 + self.count, -1) * self.units
        nodes, by_skew, by_flatness = self._nodes(*flat[-shapes:].reshape(2, -1) * self.unit)
        slopes = weights[1:]

        logits = np.clip(weights[0] + nodes @ slopes, -300, 300)
        odds = np.exp(logits)
        sums = answers.by_feature(odds)
        joint = (logits - np.log(sums)).astype(np.float32) @ self.indicators.T
        joint += self.priors
        top = joint.max(axis=0)
        joint -= top
        np.exp(np.maximum(joint, -40, out=joint), out=joint)  # tiny numbers are slow to multiply
        densities = joint.sum(axis=0)
        likelihood = float(answers.weights @ (top + np.log(densities, dtype=np.float64)))
        self.best = max(self.best, likelihood)

        joint *= (answers.weights / densities).astype(np.float32)
        chosen = (joint @ self.indicators).astype(np.float64)
        surplus = chosen - answers.by_feature(chosen) * odds / sums
        pull, by_node = slopes / tuned.SLOPE_SD**2, surplus @ slopes.T
        by_weight = np.vstack([surplus.sum(axis=0), nodes.T @ surplus - pull])
        by_shape = np.array([by_node * by_skew, by_node * by_flatness]).sum(axis=1)
        gradient = np.append(by_weight * self.units, by_shape * self.unit)
        return likelihood - float((pull * slopes).sum()) / 2, gradient

    def _nodes(self, skews: FloatArray, flats: FloatArray) -> tuple[FloatArray, ...]:
        """The traits' values at the grid's points, and their derivatives by the two shapes.

        A normal trait is blended with a uniform one, and then bent like a lognormal one.
        """
        blended = self.normal + np.sin(flats) ** 2 * self.flatter
        bend = tuned.MOST_SKEW * np.sin(skews) + 1e-6
        grown = np.expm1(bend * blended)
        by_bend = ((grown + 1) * blended - grown / bend) / bend
        by_blend = (grown + 1) * self.flatter * np.sin(2 * flats)
        return grown / bend, by_bend * tuned.MOST_SKEW * np.cos(skews), by_blend


def _first_slopes(answers: Answers, count: int) -> FloatArray:
    """From the principal axes of the indicators, as in multiple correspondence analysis."""
    residuals = answers.indicators - answers.by_feature(answers.indicators) * answers.shares
    scale = np.sqrt(answers.weights[:, None] * len(answers) / answers.total / answers.shares)
    variances, axes = principal_axes(residuals * scale, count)
    strengths = np.sqrt(np.maximum(variances - 0.8, 0.05))
    slopes = np.zeros((count, len(answers.shares)))
    slopes[: len(variances)] = 1.2 * strengths[:, None] * axes.T / np.sqrt(answers.shares)
    return np.clip(slopes, -2.5, 2.5)


@cache
def _grid(count: int) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Points for normal traits, the way from each to a uniform one, and their log weights."""
    from scipy.special import erf, ndtri

    if count in tuned.GRIDS:
        step, radius = tuned.GRIDS[count]
        line = step * np.arange(-int(radius / step), int(radius / step) + 1)
        points = np.stack(np.meshgrid(*[line] * count), axis=-1).reshape(-1, count)
        points = points[(points**2).sum(axis=1) <= radius**2]
        logs = -(points**2).sum(axis=1) / 2
    else:
        from scipy.stats.qmc import Sobol

        evenly = Sobol(count, scramble=False).random(tuned.POINTS) + 0.5 / tuned.POINTS
        points, logs = ndtri(evenly), np.zeros(tuned.POINTS)
    return points, 3**0.5 * erf(points / 2**0.5) - points, logs - np.logaddexp.reduce(logs)
