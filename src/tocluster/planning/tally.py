"""Running sums of an outcome, so that memory does not grow with the number of simulations."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from tocluster._core.intervals import Interval, Z, rate_interval


@dataclass
class Tally:
    count: int = 0
    total: float = 0.0
    squares: float = 0.0

    def add(self, values: ArrayLike) -> None:
        """Count the values that exist; NaN marks an outcome that a data set does not have."""
        numbers = np.asarray(values, dtype=np.float64)
        numbers = numbers[np.isfinite(numbers)]
        self.merge(Tally(len(numbers), float(numbers.sum()), float(numbers @ numbers)))

    def merge(self, other: "Tally") -> None:
        self.count += other.count
        self.total += other.total
        self.squares += other.squares

    def rate(self) -> tuple[float, Interval]:
        """The share of ones, with its 95% interval."""
        return self.total / self.count, rate_interval(self.total, self.count)

    def mean(self, low: float, high: float) -> tuple[float, Interval]:
        """The mean with its 95% interval, kept within the values that are possible."""
        mean, half = self.total / self.count, math.inf
        if self.count > 1:
            variance = max(self.squares - self.total * mean, 0) / (self.count - 1)
            half = Z * math.sqrt(variance / self.count)
        return mean, (max(mean - half, low), min(mean + half, high))
