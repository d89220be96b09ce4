"""Where the groups' centres lie."""

from collections.abc import Callable

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.errors import InputError, option
from tocluster._core.seeds import stream

_BAYES_ROWS = 30_000


def _equidistant(k: int) -> FloatArray:
    """A regular simplex, from Helmert's contrasts."""
    steps = np.arange(1, k)
    contrasts = np.eye(k, k - 1, -1) * steps - np.triu(np.ones((k, k - 1)))
    return np.asarray(contrasts / np.sqrt(2 * steps * (steps + 1)))


def _line(k: int) -> FloatArray:
    return np.arange(k, dtype=np.float64)[:, None] - (k - 1) / 2


def _planar(k: int) -> FloatArray:
    """The most central points of a triangular lattice; the first four are the paper's rhombus."""
    span = range(-k, k + 1)
    points = [(i + (j + 1) % 2 / 2, j * np.sqrt(3) / 2) for i in span for j in span]
    points.sort(key=lambda point: (round(np.hypot(*point), 9), -point[1], point[0]))
    return np.array(points[:k])[:, : min(k - 1, 2)]


LAYOUTS: dict[str, Callable[[int], FloatArray]] = {
    "equidistant": _equidistant,
    "line": _line,
    "planar": _planar,
}
"""k points whose nearest are 1 apart; the first two differ on the first axis alone."""

DIRECTIONS = ("alternating", "same")


def signed(sizes: FloatArray, direction: str) -> FloatArray:
    """Give effect sizes the signs of a direction. Those that are all negative stay so."""
    effects = np.abs(sizes) if sizes.max() > 0 else sizes.copy()
    if direction == "alternating":
        effects[np.flatnonzero(effects)[1::2]] *= -1
    return effects


def place(k: int, layout: str, profile: FloatArray, delta: float) -> FloatArray:
    """Centroids whose nearest are `delta` apart; the second lies along `profile` from the first.

    Further axes are cosine waves over that profile, so that they too are spread over the
    features that differ, and leave the others alone.
    """
    centroids = np.zeros((k, len(profile)))
    if k == 1 or delta == 0:
        return centroids
    points = LAYOUTS[layout](k)
    differing = np.flatnonzero(profile)
    m, needed = len(differing), points.shape[1]
    if m < needed:
        raise InputError(
            f"{k} {layout} groups need at least {needed} features that differ, not {m}. "
            f"Add features, or use {option('layout', 'planar' if m > 1 else 'line')}.",
            option="layout",
        )
    waves = np.cos(np.pi * np.outer(np.arange(m) + 0.5, np.arange(needed)) / m)
    axes, triangle = np.linalg.qr(profile[differing, None] * waves)
    centroids[:, differing] = delta * points @ (axes * np.copysign(1, np.diag(triangle))).T
    return centroids


def distances(points: FloatArray) -> FloatArray:
    """The distance of each pair of points, once."""
    rows = [np.linalg.norm(points[i + 1 :] - point, axis=1) for i, point in enumerate(points)]
    return np.concatenate(rows)


def bayes_accuracy(centres: FloatArray, weights: tuple[float, ...]) -> float:
    """How often a row's likeliest group is its own, for standard normal groups; within 0.002."""
    centres = np.linalg.qr((centres - centres[0]).T)[1].T  # in the space that they span
    rng = stream(0)
    groups = np.repeat(np.arange(len(centres)), rng.multinomial(_BAYES_ROWS, weights))
    rows = centres[groups] + rng.standard_normal((_BAYES_ROWS, centres.shape[1]))
    scores = centres @ rows.T + (np.log(weights) - (centres**2).sum(axis=1) / 2)[:, None]
    return float(np.mean(1 / np.exp(scores - scores.max(axis=0)).sum(axis=0)))


def nearest(points: FloatArray, beyond: FloatArray | float = 0) -> float:
    """The distance of the closest pair, which limits a cluster analysis; 0 for one point.

    `beyond` is added to the square of each pair's distance.
    """
    closest = np.hypot(distances(points), np.sqrt(beyond)).min() if len(points) > 1 else 0
    return float(f"{closest:.12g}")


def nearest_pair(points: FloatArray) -> tuple[int, int]:
    """Which two those are."""
    one, other = np.triu_indices(len(points), 1)
    pair = distances(points).argmin()
    return int(one[pair]), int(other[pair])
