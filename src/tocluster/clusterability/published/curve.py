"""The principal curve of Hastie and Stuetzle (1989), with the settings of R's princurve."""

import math
from dataclasses import dataclass

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray
from tocluster._kernels.curve import nearest_segments, solve_spline
from tocluster.clusterability.published.components import first_axis

MOST_ITERATIONS = 1000
_DEGREES_OF_FREEDOM = 5
_THRESHOLD = 0.001
_STRETCH = 2


@dataclass(frozen=True)
class CurveFit:
    converged: bool
    iterations: int
    total_squared_distance: float


@dataclass(frozen=True, eq=False)
class Curve:
    points: FloatArray
    """Each row's nearest point of the curve."""
    arc_length: FloatArray
    fit: CurveFit


def principal_curve(values: FloatArray) -> Curve:
    """From the first component, smooth and project in turn until the squared distance settles."""
    mean = values.mean(axis=0)
    centred = values - mean
    axis = first_axis(centred)
    arc = centred @ axis
    points = np.outer(arc, axis)
    history = [_sum_of_squares(centred - points)]
    negligible = 1e-20 * _sum_of_squares(centred)
    converged, roughness, last = history[0] <= negligible, 1e4 / len(values), MOST_ITERATIONS
    with progress.task("Fitting the principal curve") as advance:
        while not converged and len(history) <= last:
            order = np.argsort(arc)
            corners, roughness = smooth(arc[order], centred[order], roughness)
            points, arc = _project(centred, corners)
            distance = _sum_of_squares(centred - points)
            converged = abs(distance - history[-1]) <= _THRESHOLD * history[-1] + negligible
            history.append(distance)
            if last == MOST_ITERATIONS and (period := _period(history)):
                last -= (last + 1 - len(history)) // period * period  # whole turns change nothing
            advance(1)
    iterations = len(history) - 1 if converged else MOST_ITERATIONS
    return Curve(points + mean, arc - arc.min(), CurveFit(converged, iterations, history[-1]))


def smooth(places: FloatArray, values: FloatArray, roughness: float) -> tuple[FloatArray, float]:
    """Each column's cubic smoothing spline with 5 degrees of freedom, at the ascending `places`.

    Returns it with its roughness, which is sought from the one given.
    """
    places = (places - places[0]) / (places[-1] - places[0])
    n, pace, miss = len(places), 4.0, 0.0
    line = np.column_stack([np.ones(n), places])
    for _ in range(100):
        solved = line.copy()
        trace = solve_spline(places, roughness, solved)
        (a, b), (_, c) = (line.T @ solved).tolist()
        line_fit = np.array([[c, -b], [-b, a]]) / (a * c - b * b) @ solved.T
        freedom = n - trace + float(np.vdot(line_fit, solved.T))
        before, miss = miss, math.log((_DEGREES_OF_FREEDOM - 1) / (freedom - 1))
        if abs(miss) < 1e-4 or (miss > 0 and roughness > 1e14):  # too few distinct places
            break
        # The degrees of freedom grow about as the fourth root of the roughness.
        pace /= 2 if miss * before < 0 and abs(miss) > abs(before) / 2 else 1
        roughness *= math.exp(pace * miss)
    residuals = values - line @ (line_fit @ values)
    solve_spline(places, roughness, residuals)
    return values - residuals, roughness


def _project(values: FloatArray, corners: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The rows' nearest points of the stretched line, and the arc length from point to point."""
    corners[0] += _STRETCH * (corners[0] - corners[1])
    corners[-1] += _STRETCH * (corners[-1] - corners[-2])
    starts, steps = corners[:-1], corners[1:] - corners[:-1]
    segments = np.empty((len(steps), 3))
    for column, pair in enumerate([(starts, starts), (starts, steps), (steps, steps)]):
        segments[:, column] = np.einsum("ij,ij->i", *pair)
    nearest, along = np.zeros(len(values), np.int64), np.zeros(len(values))
    nearest_segments(corners @ values.T, segments, nearest, along)
    points = starts[nearest] + along[:, None] * steps[nearest]
    order = np.argsort(nearest + along)
    strides, arc = points[order[1:]] - points[order[:-1]], np.zeros(len(values))
    arc[order[1:]] = np.cumsum(np.sqrt(np.einsum("ij,ij->i", strides, strides)))
    return points, arc


def _period(history: list[float]) -> int:
    """The length of the cycle that the iteration is caught in; 0 if it is in none."""
    for period in range(2, min(len(history) // 2, 24)):
        if all(math.isclose(history[-i], history[-i - period], rel_tol=1e-6) for i in (1, 2)):
            return period
    return 0


def _sum_of_squares(values: FloatArray) -> float:
    return float(np.vdot(values, values))
