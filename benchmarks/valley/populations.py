"""Populations whose truth is known."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

Draw = Callable[[Generator], np.ndarray]


def factor(rng: Generator, n: int, p: int, loading: float = 0.0) -> np.ndarray:
    """Standard normal features that load, with random signs, on one trait."""
    loadings = loading * rng.choice([-1, 1], p)
    return rng.normal(size=(n, 1)) * loadings + rng.normal(0, np.sqrt(1 - loading**2), (n, p))


def blobs(
    rng: Generator, sizes: Sequence[int], centres: np.ndarray, sds: float | Sequence[float] = 1
) -> np.ndarray:
    spread = np.repeat(np.broadcast_to(sds, len(sizes)), sizes)[:, None]
    means = np.repeat(np.asarray(centres, float), sizes, axis=0)
    return means + spread * rng.normal(size=means.shape)


def apart(rng: Generator, k: int, p: int, delta: float) -> np.ndarray:
    """`k` centres, each `delta` from every other, at a random angle to the features."""
    return np.linalg.qr(rng.normal(size=(p, k)))[0].T * delta / np.sqrt(2)


def answers(latent: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    from scipy.special import ndtri

    return 1.0 + np.digitize(latent, ndtri(np.cumsum(shares)[:-1] / np.sum(shares)))


def curve(rng: Generator, trait: np.ndarray, noise: float, *features: np.ufunc) -> np.ndarray:
    values = np.column_stack([feature(trait) for feature in features])
    return values + rng.normal(0, noise, values.shape)


def heaps(rng: Generator, values: np.ndarray, steps: list[float], odds: list[float]) -> np.ndarray:
    step = rng.choice(steps, values.shape, p=odds)
    return np.round(values / step) * step


def with_total(values: np.ndarray) -> np.ndarray:
    return np.column_stack([values, values.sum(axis=1)])


def shares(values: np.ndarray) -> np.ndarray:
    return values / values.sum(axis=1, keepdims=True)


def with_typos(rng: Generator, values: np.ndarray, count: int) -> np.ndarray:
    values[rng.choice(len(values), count), rng.choice(values.shape[1], count)] *= 10
    return values


def crescents(rng: Generator, n: int, noise: float) -> np.ndarray:
    upper, lower = (curve(rng, np.pi * rng.random(n // 2), noise, np.cos, np.sin) for _ in "ul")
    return np.vstack([upper, [1, 0.5] - lower])


def core_and_ring(rng: Generator, n: int) -> np.ndarray:
    ring = 4 * curve(rng, 2 * np.pi * rng.random(2 * n // 3), 0.1, np.cos, np.sin)
    return np.vstack([ring, rng.normal(0, 0.7, (n // 3, 2))])


def telling(rng: Generator, n: int, p: int, count: int, effect: float) -> np.ndarray:
    return blobs(rng, [n // 2] * 2, np.outer([0, effect], rng.permutation(p) < count))


ONE_GROUP: dict[str, Draw] = {
    "normal, 10 x 3": lambda r: factor(r, 10, 3),
    "uniform, 15 x 1": lambda r: r.random((15, 1)),
    "uniform, 50 x 3": lambda r: r.random((50, 3)),
    "uniform, 500 x 5": lambda r: r.random((500, 5)),
    "uniform disc, 300 x 2": lambda r: (
        np.sqrt(r.random((300, 1))) * curve(r, 2 * np.pi * r.random(300), 0, np.cos, np.sin)
    ),
    "normal, 45 x 25": lambda r: factor(r, 45, 25),
    "one trait, 30 x 1,000": lambda r: factor(r, 30, 1000, 0.4),
    "lognormal, 40 x 500": lambda r: np.exp(factor(r, 40, 500, 0.3)),
    "skewed, 100,000 x 5": lambda r: np.exp(0.6 * factor(r, 100_000, 5, 0.6)),
    "exponential, 60 x 3": lambda r: r.exponential(size=(60, 3)),
    "Pareto, 400 x 3": lambda r: r.pareto(1.2, (400, 3)),
    "Cauchy, 150 x 6": lambda r: r.standard_cauchy((150, 6)),
    "four typing errors, 120 x 5": lambda r: with_typos(r, 10 + factor(r, 120, 5, 0.6), 4),
    "floor and ceiling, 600 x 5": lambda r: np.clip(factor(r, 600, 5, 0.8), -0.6, 0.9),
    "detection limit, 250 x 3": lambda r: np.where((z := factor(r, 250, 3, 0.6)) < -0.3, -0.8, z),
    "heaped on 5 and 10, 2,000 x 3": lambda r: heaps(
        r, 45 + 14 * factor(r, 2000, 3, 0.6), [1, 5, 10], [0.4, 0.3, 0.3]
    ),
    "heaped incomes, 5,000 x 1": lambda r: heaps(
        r, np.exp(3.5 + 0.6 * factor(r, 5000, 1)), [0.1, 5, 10], [0.3, 0.3, 0.4]
    ),
    "uneven items, 1,000 x 8": lambda r: answers(factor(r, 1000, 8, 0.75), [25, 12, 30, 12, 21]),
    "seven-point items, 80 x 20": lambda r: answers(factor(r, 80, 20, 0.6), [1, 2, 4, 2, 6, 8, 5]),
    "yes or no, 400 x 30": lambda r: answers(factor(r, 400, 30, 0.8), [3, 2]),
    "overdispersed counts, 400 x 4": lambda r: (
        r.poisson(np.exp(1.5 + factor(r, 400, 4, 0.7))) * 1.0
    ),
    "repeated rows, 240 x 3": lambda r: np.repeat(factor(r, 80, 3), r.integers(1, 6, 80), axis=0),
    "items and their total, 300 x 7": lambda r: with_total(answers(factor(r, 300, 6), [1, 2, 1])),
    "shares of a whole, 300 x 5": lambda r: shares(r.gamma(1.5, size=(300, 5))),
    "growth curve, 300 x 3": lambda r: curve(
        r, r.normal(size=300), 0.2, np.positive, np.exp, np.abs
    ),
    "horseshoe, 500 x 2": lambda r: curve(r, r.uniform(-2, 2, 500), 0.12, np.sin, np.cos),
    "closed loop, 400 x 3": lambda r: curve(
        r, r.uniform(0, 2 * np.pi, 400), 0.2, np.sin, np.cos, np.cos
    ),
}

SEVERAL_GROUPS: dict[str, Draw] = {
    "2 groups, Δ = 8, 14 x 2": lambda r: blobs(r, [7, 7], apart(r, 2, 2, 8)),
    "2 groups, Δ = 4, 100 x 5": lambda r: blobs(r, [50, 50], apart(r, 2, 5, 4)),
    "2 groups, Δ = 3, 1,500 x 6": lambda r: blobs(r, [750, 750], apart(r, 2, 6, 3)),
    "2 groups, Δ = 12, 40 x 1,000": lambda r: blobs(r, [20, 20], apart(r, 2, 1000, 12)),
    "a 5% group, Δ = 7, 400 x 6": lambda r: blobs(r, [380, 20], apart(r, 2, 6, 7)),
    "a 1% group, Δ = 7, 100,000 x 10": lambda r: blobs(r, [99_000, 1000], apart(r, 2, 10, 7)),
    "4 unequal groups, Δ = 5, 250 x 8": lambda r: blobs(r, [100, 70, 50, 30], apart(r, 4, 8, 5)),
    "12 groups, Δ = 7, 360 x 15": lambda r: blobs(r, [30] * 12, apart(r, 12, 15, 7)),
    "16 groups on a grid, 480 x 2": lambda r: blobs(r, [30] * 16, 6 * np.argwhere(np.ones((4, 4)))),
    "SDs 1 and 3, Δ = 9, 200 x 4": lambda r: blobs(r, [100, 100], apart(r, 2, 4, 9), [1, 3]),
    "skewed groups, Δ = 5, 300 x 4": lambda r: np.exp(blobs(r, [150] * 2, apart(r, 2, 4, 5)) / 3),
    "two crescents, 400 x 2": lambda r: crescents(r, 400, 0.08),
    "a core in a ring, 240 x 2": lambda r: core_and_ring(r, 240),
    "4 telling features, 120 x 300": lambda r: telling(r, 120, 300, 4, 2.8),
    "1 telling feature, 200 x 50": lambda r: telling(r, 200, 50, 1, 4.5),
    "items, Δ = 5, 200 x 8": lambda r: answers(0.7 * telling(r, 200, 8, 8, 1.77) - 0.6, [1] * 5),
    "counts, 200 x 5": lambda r: (
        r.poisson(np.repeat([[2, 2, 9, 3, 8], [7, 8, 3, 9, 2]], 100, 0)) * 1.0
    ),
    "a polarised item, 215 x 1": lambda r: answers(factor(r, 215, 1), [90, 15, 5, 15, 90]),
}

# The hardest single groups that were met while the test was designed.
HARDEST: dict[str, Draw] = {
    "a peak beside a flat shelf, 300 x 1": lambda r: np.where(
        r.random((300, 1)) < 0.5, r.uniform(0, 8, (300, 1)), r.normal(0, 0.7, (300, 1))
    ),
    "a ring, 60 x 2": lambda r: curve(r, r.uniform(0, 2 * np.pi, 60), 0.1, np.sin, np.cos),
    "a sine wave, 400 x 2": lambda r: (
        np.c_[(t := r.uniform(-3.5, 3.5, 400)) / 2, np.sin(t)] + r.normal(0, 0.2, (400, 2))
    ),
    "bell-shaped responses to a gradient, 200 x 12": lambda r: r.normal(
        np.exp(-((r.uniform(0, 10, (200, 1)) - np.linspace(0, 10, 12)) ** 2) / 8), 0.1
    ),
    "shares of counts near 4, 5,000 x 3": lambda r: shares(1.0 + r.poisson(3, (5000, 3))),
}
