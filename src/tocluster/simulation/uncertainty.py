"""What a population may really be like, when its numbers are estimates."""

from typing import Any

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray


def factors(error: float, levels: Any) -> FloatArray:
    """Quantiles of the true separation over its estimate, whose relative standard error is `error`.

    A standardised distance divides by an estimated SD, so the ratio has a scaled chi distribution.
    """
    from scipy.special import gammaincinv

    shape = 1 / (4 * error**2)
    return np.asarray(np.sqrt(gammaincinv(shape, levels) / gammaincinv(shape, 0.5)))


def stretch_to(shown: Any, signal: FloatArray, noise: FloatArray) -> FloatArray:
    """The factor on each column of `signal` at which, with `noise`, its square length is `shown`.

    Over draws of the noise, these factors are a confidence distribution. Negative ones mean none.
    """
    a, b, c = ((x * y).sum(axis=0) for x, y in ((signal, signal), (signal, noise), (noise, noise)))
    square = b**2 - a * (c - shown)
    roots = (np.sqrt(np.maximum(square, 0)) - b) / np.maximum(a, 1e-300)
    return np.where(square > 0, roots, 0)


def shares(seen: FloatArray, count: int, rng: np.random.Generator) -> FloatArray:
    """Unequal groups cost power, and chance makes a sample's groups less equal than they are.

    So the departure from equal shares is stretched to where chance would give the one seen.
    """
    counted, equal = seen / seen.sum(), 1 / len(seen)
    departure, noise = (counted - equal)[:, None], (counted - rng.dirichlet(seen, count)).T
    shown = (departure**2).sum()
    factor = np.where((noise**2).sum(axis=0) < shown, stretch_to(shown, departure, noise), 0)
    drawn = np.maximum(equal + factor * departure, counted[:, None] / 4).T
    return np.asarray(drawn / drawn.sum(axis=1, keepdims=True))


def labels(
    seen: FloatArray, count: int, n: int, rng: np.random.Generator, *, at_random: bool
) -> IntArray:
    """For `count` data sets, each with its own plausible shares for groups of `seen` rows."""
    ends = shares(seen, count, rng).cumsum(axis=1)[:, None, :-1]
    places = np.sort(rng.random((count, n))) if at_random else (np.arange(n) + 0.5) / n
    return np.asarray((places[..., None] > ends).sum(axis=2))
