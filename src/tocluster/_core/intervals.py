"""95% intervals for what a simulation estimates."""

import math
from statistics import NormalDist
from typing import TypeAlias

Interval: TypeAlias = tuple[float, float]

Z = NormalDist().inv_cdf(0.975)


def rate_interval(successes: float, trials: int) -> Interval:
    """The score interval of Wilson (1927), which stays honest at rates of 0 and 1."""
    centre = (successes + Z**2 / 2) / (trials + Z**2)
    half = Z * math.sqrt(successes * (1 - successes / trials) + Z**2 / 4) / (trials + Z**2)
    return (
        0.0 if successes == 0 else centre - half,
        1.0 if successes == trials else centre + half,
    )
