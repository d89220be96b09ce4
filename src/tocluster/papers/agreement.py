"""Whether a simulated rate reproduces a published one."""

import math


def same_rate(rate: float, runs: int, published: float, published_runs: int) -> bool:
    """Whether two rates are within three standard errors of their difference."""
    pooled = (rate * runs + published * published_runs) / (runs + published_runs)
    error = math.sqrt(pooled * (1 - pooled) * (1 / runs + 1 / published_runs))
    return abs(rate - published) <= 3 * error
