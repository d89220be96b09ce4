"""Running sums of outcomes, so that memory does not grow with the number of simulations."""

import math
from collections import defaultdict
from dataclasses import astuple, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tocluster._core.errors import InputError
from tocluster._core.intervals import Interval, Z, rate_interval

ARMS = ("power", "false_positive_rate", "continuum_rate", "other_direction_power")
"""How often the rule says "groups": with them, without them, on a continuum like them, and with
groups whose differences alternate in sign."""
RATES = (*ARMS, "correct_k", "found_k")
MEANS = {
    "accuracy": (0, 1),
    "entropy": (0, 1),
    "adjusted_rand": (-1, 1),
    "silhouette": (-1, 1),
    "separation_after": (0, math.inf),
    "unassigned": (0, 1),
}
"""Each outcome that is a mean, with the values that it can take."""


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

    @property
    def mean(self) -> float:
        return self.total / self.count

    @property
    def variance(self) -> float:
        """Of one value."""
        if self.count < 2:
            return math.inf
        return max(self.squares - self.total * self.mean, 0) / (self.count - 1)

    def interval(self, outcome: str) -> Interval:
        """The 95% interval of the mean, kept within the values that the outcome can take."""
        if outcome in RATES:
            return rate_interval(self.total, self.count)
        return self.mean_interval(*MEANS[outcome])

    def mean_interval(self, low: float, high: float) -> Interval:
        """The normal interval, kept from `low` to `high`."""
        half = Z * math.sqrt(self.variance / self.count)
        return max(self.mean - half, low), min(self.mean + half, high)


@dataclass
class Record:
    """All that has been seen of one design so far."""

    tallies: defaultdict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    failures: int = 0
    failure: str | None = None
    notes: dict[str, None] = field(default_factory=dict)

    def merge(self, *others: "Record") -> "Record":
        for other in others:
            for name, tally in other.tallies.items():
                self.tallies[name].merge(tally)
            self.failures += other.failures
            self.failure = self.failure or other.failure
            self.notes |= other.notes
        return self

    @property
    def data_sets(self) -> int:
        """With the groups and without them."""
        return sum(self.tallies[name].count for name in ARMS)

    def refuse_if_all_failed(self) -> None:
        if self.failures and self.failures == self.data_sets:
            raise InputError(f"The pipeline failed on every data set: {self.failure}")

    def estimates(self) -> dict[str, Any]:
        """Each outcome that was seen, and its interval, under the names that results use."""
        found: dict[str, Any] = {}
        for name, tally in self.tallies.items():
            if tally.count:
                found[name], found[f"{name}_interval"] = tally.mean, tally.interval(name)
        return found

    def to_list(self) -> list[Any]:
        """For a checkpoint. JSON keeps every digit of a float, so nothing is lost."""
        tallies = {name: astuple(tally) for name, tally in self.tallies.items()}
        return [tallies, self.failures, self.failure, list(self.notes)]

    @classmethod
    def from_list(cls, saved: list[Any]) -> "Record":
        sums, failures, failure, notes = saved
        tallies = defaultdict(Tally, {name: Tally(*three) for name, three in sums.items()})
        return cls(tallies, failures, failure, dict.fromkeys(notes))
