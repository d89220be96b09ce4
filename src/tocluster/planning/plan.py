"""What a solver answers."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tocluster._core.intervals import Interval
from tocluster.planning.power import Simulated
from tocluster.planning.search import Point

if TYPE_CHECKING:
    import pandas as pd

GOALS = {"detection": "power", "k": "found_k", "accuracy": "accuracy"}
"""Each goal, with the outcome that has to reach the target."""


@dataclass(frozen=True)
class Variant:
    """The sample size for another value of an assumption, with a standard error of about 15%."""

    value: float
    mahalanobis: float
    n: int | None


@dataclass(frozen=True)
class WhatIf:
    """Sample sizes for values of "delta" or "correlation"; None stands for more than `limit`."""

    assumption: str
    variants: tuple[Variant, ...]
    limit: int


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Plan(Simulated):
    """The smallest design that reaches a target. Each estimate has a 95% interval.

    Attributes
    ----------
    solved
        Which of `n`, `delta` and `n_features` was sought. That one is None where nothing up to
        `limit` is enough.
    power, false_positive_rate, correct_k, found_k, accuracy
        At that design, as in `PowerResult`. The goal's own is read off a curve through the data
        sets near it. `found_k` is given only where it is the goal.
    needed_delta, needed_n
        Where no n is enough: the separation that would be, and at which size.
    needed_features
        The number of such features that would be enough instead, if any is.
    with_classes
        Where 500 rows are not enough: a quick plan for a class model, which needs no valley. It
        has no `accuracy`, `entropy`, `correct_k` or `falls_at`.
    other_direction
        A quicker plan for differences of alternating sign, where no direction was chosen and it
        changes the separation by more than a tenth.
    what_if
        The sample size for other values of the assumption that matters most.
    n_interval, n_at_estimate
        Where the separation is uncertain, as from a pilot: the sizes for the ends of its 95%
        interval, and for its estimate. None stands for more than `limit`. `n` itself is the size
        whose power, averaged over that uncertainty, reaches the target.
    usable
        False where the rule's false-positive rate was too high wherever it was measured.
    searched, unusable
        What was seen at each setting, and those passed over for their false-positive rate.
    falls_at
        A larger setting at which the outcome is below the target again.
    data_sets
        How many were simulated in all.
    population
        With the separation or number of features that was found.
    """

    power: float | None = None
    power_interval: Interval | None = None
    solved: str
    goal: str
    target: float
    delta: float | None
    n_features: int | None
    needed_delta: float | None = None
    needed_n: int | None = None
    needed_features: int | None = None
    with_classes: "Plan | None" = None
    other_direction: "Plan | None" = None
    what_if: WhatIf | None = None
    n_interval: tuple[int | None, int | None] | None = None
    n_at_estimate: int | None = None
    limit: float
    searched: tuple[Point, ...]
    unusable: tuple[float, ...]
    falls_at: float | None = None
    data_sets: int

    @property
    def answer(self) -> float | None:
        """The value of what was sought."""
        value: float | None = getattr(self, self.solved)
        return value

    @property
    def too_uncertain(self) -> bool:
        """Whether no n is enough on average, though one would be at a plausible separation."""
        return self.n is None and self.usable and any(self.n_interval or ())

    def to_frame(self) -> "pd.DataFrame":
        """One row for each setting that the search tried."""
        import pandas as pd

        rows = [
            (point.setting, point.estimate, *point.interval, point.n_sims)
            for point in self.searched
        ]
        return pd.DataFrame(rows, columns=[self.solved, GOALS[self.goal], "low", "high", "n_sims"])
