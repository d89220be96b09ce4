"""One group behind categorical answers: latent traits (Bock 1972).

The log odds of each category are linear in the traits. No order of the categories is assumed, so
a taste for extreme answers is a trait like any other. A trait has one peak, but may be skewed or
flat.
"""

from functools import cache

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray
from tocluster._kernels.lanes import LANES
from tocluster._kernels.traits import PAIRS, Problem, climb
from tocluster.clusterability.continuum import constants as tuned
from tocluster.clusterability.continuum.answers import Answers

_WORK_AT_A_TIME = 200_000_000  # answers times nodes, between two looks at the cancel switch


def fit_traits(answers: Answers, count: int, enough: float = np.inf) -> tuple[float, int]:
    """The log-likelihood of `count` traits, and their number of parameters.

    The search ends early once the first less the second is `enough`, or plainly never will be.
    """
    (problem, start), n_parameters = _problem(answers, count), trait_parameters(answers, count)
    ending = enough + n_parameters, tuned.HOPELESS, tuned.RECENT, tuned.TRAIT_TOLERANCE
    trail, memory = np.zeros((4, len(start))), np.zeros((2, PAIRS, len(start) + 1))
    trail[:2], bests = start, np.full(tuned.TRAIT_STEPS + 1, -np.inf)
    piece = max(_WORK_AT_A_TIME // (problem.places.size * len(problem.priors)), 1)
    for first in range(0, tuned.TRAIT_STEPS, piece):
        progress.stop_if_cancelled()
        last = min(first + piece, tuned.TRAIT_STEPS)
        if climb(problem, ending, first, last, trail, memory, bests) < last:
            break
    return float(bests.max()), n_parameters


def trait_parameters(answers: Answers, count: int) -> int:
    """Intercepts, slopes but for their rotation, and each trait's skew and flatness."""
    return answers.n_parameters * (count + 1) + 2 * count - count * (count - 1) // 2


def _problem(answers: Answers, count: int) -> tuple[Problem, FloatArray]:
    """As the kernel takes it, and the point to start from."""
    weights = np.concatenate([np.log(answers.shares)[None], answers.first_slopes[:count]])
    roots = np.sqrt(np.concatenate([answers.counts + 1, [answers.total]]))
    start = np.concatenate([weights * roots[:-1], [0] * count, [roots[-1] / 2] * count], axis=None)
    patterns = answers.places, answers.weights, answers.counts, answers.bounds
    return Problem(*patterns, 1 / roots, *_grid(count), tuned.MOST_SKEW, tuned.SLOPE_SD**-2), start


@cache
def _grid(count: int) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Nodes for normal traits, the way from each to a uniform one, and their log weights."""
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
    more = -len(logs) % LANES  # of no weight
    logs = np.append(logs - np.logaddexp.reduce(logs), [-1000.0] * more)
    points = np.ascontiguousarray(np.pad(points, ((0, more), (0, 0))).T)
    return points, 3**0.5 * erf(points / 2**0.5) - points, logs
