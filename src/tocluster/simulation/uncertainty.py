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


def labels(
    seen: FloatArray, count: int, n: int, rng: np.random.Generator, *, at_random: bool
) -> IntArray:
    """For `count` data sets, each with shares from the posterior of groups of `seen` rows."""
    ends = rng.dirichlet(seen, count).cumsum(axis=1)[:, None, :-1]
    places = np.sort(rng.random((count, n))) if at_random else (np.arange(n) + 0.5) / n
    return np.asarray((places[..., None] > ends).sum(axis=2))
