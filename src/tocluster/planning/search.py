"""Find where a simulated outcome first reaches a target, on as few data sets as will do.

Nothing is assumed of the curve's shape. A ladder of settings is climbed from the bottom, and a
rung is left as soon as it is clearly short of the target. Once one reaches it, the remaining data
sets are spent where a logistic curve through the nearby results crosses the target (Wu 1985).
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.intervals import Interval, Z
from tocluster.planning.outcomes import Trial
from tocluster.planning.power import USABLE_FALSE_POSITIVE_RATE
from tocluster.planning.tally import RATES, Record, Tally

_CLEAR = 2.6
"""Standard errors from the target that settle a setting: more than 2, as we keep looking."""
_FIRST_LOOK = 8
_ROUNDS = 12
_FIRST_NULL_LOOK = 40
_MOST_NULLS = (400, 1000)
"""The budget decides, within these limits."""


@dataclass(frozen=True)
class Point:
    """An outcome at one setting, with its 95% interval and the data sets behind it."""

    setting: float
    estimate: float
    interval: Interval
    n_sims: int


def ladder(low: int, high: int, ratio: float) -> list[int]:
    """From `low` to `high`, each about `ratio` times the last."""
    steps = math.ceil(math.log(high / low) / math.log(ratio))
    return sorted({round(rung) for rung in np.geomspace(low, high, steps + 1).tolist()})


@dataclass(kw_only=True)
class Search:
    """Settings are whole multiples of `unit`, and are held as those whole numbers."""

    trial_at: Callable[[int], Trial]
    rungs: list[int]
    unit: float = 1
    outcome: str = "power"
    target: float
    budget: int
    """The data sets to spend near the answer."""
    seed: int
    n_jobs: int
    guarded: bool = True
    """Whether to pass over settings at which the rule's false-positive rate is too high."""
    seen: defaultdict[int, Record] = field(default_factory=lambda: defaultdict(Record))
    nulls: defaultdict[int, Record] = field(default_factory=lambda: defaultdict(Record))
    unusable: set[int] = field(default_factory=set)

    def solve(self) -> tuple[int, Point] | None:
        """The smallest setting that reaches the target, and the outcome there."""
        floor = self.rungs[0]
        for rung, ceiling in zip(self.rungs, [*self.rungs[1:], self.rungs[-1]], strict=True):
            self.settle(rung, 2 * self._round)
            if self._tally(rung).mean < self.target:
                continue
            if not self.usable(rung):
                floor = rung + 1
            elif answer := self._refine(floor, rung, ceiling):
                return answer
        return None

    def settle(self, x: int, most: int) -> None:
        """Simulate at `x` until it is clearly on one side, or has `most` data sets."""
        while not self._side(x) and (count := self._tally(x).count) < most:
            self.simulate(x, min(max(count, _FIRST_LOOK), most - count))

    def simulate(self, x: int, count: int) -> None:
        self._extend(self.seen[x], self.trial_at(x), x, count)

    def usable(self, x: int, least: int = _FIRST_NULL_LOOK) -> bool:
        """Whether the false-positive rate is shown to be low enough. In doubt, it is not."""
        if not self.guarded:
            return True
        alarms = self.nulls[x].tallies["false_positive_rate"]
        most = int(np.clip(self.budget, *_MOST_NULLS))
        while True:
            if alarms.count >= least:
                low, high = alarms.interval("false_positive_rate")
                if high <= USABLE_FALSE_POSITIVE_RATE:
                    return True
                if low > USABLE_FALSE_POSITIVE_RATE or alarms.count >= most:
                    self.unusable.add(x)
                    return False
            count = max(least, min(2 * alarms.count, most)) - alarms.count
            self._extend(self.nulls[x], self.trial_at(x).without_groups(), x, count)

    def points(self) -> Iterator[Point]:
        """What was seen at each setting."""
        return (self._point(x) for x in sorted(self.seen) if self._tally(x).count)

    def total(self) -> Record:
        """All that was simulated. Settings may share their data sets without groups."""
        nulls = {id(record): record for record in self.nulls.values()}
        return Record().merge(*self.seen.values(), *nulls.values())

    def falls_after(self, x: int) -> float | None:
        """A setting beyond `x` that is clearly short again, before any that is clearly not."""
        for rung in [rung for rung in self.rungs if rung > x][1::2]:
            self.settle(rung, 4 * _FIRST_LOOK)
            if self._side(rung) < 0:
                return self.setting(rung)
            if self._side(rung) > 0 or self._tally(rung).mean > (3 + self.target) / 4:
                break
        return None

    @property
    def _round(self) -> int:
        return max(self.budget // _ROUNDS, 2 * _FIRST_LOOK)

    def _extend(self, record: Record, trial: Trial, x: int, count: int) -> None:
        key = (x, record.data_sets)
        record.merge(trial.run(count, seed=self.seed, key=key, n_jobs=self.n_jobs))

    def _tally(self, x: int) -> Tally:
        return self.seen[x].tallies[self.outcome]

    def _point(self, x: int) -> Point:
        tally = self._tally(x)
        return Point(self.setting(x), tally.mean, tally.interval(self.outcome), tally.count)

    def setting(self, x: int) -> float:
        return round(x * self.unit, 10)

    def _side(self, x: int) -> int:
        """1 where `x` clearly reaches the target, -1 where it clearly does not, else 0."""
        tally = self._tally(x)
        if tally.count < _FIRST_LOOK:
            return 0
        variance = self.target * (1 - self.target)
        if self.outcome not in RATES:  # a few data sets may all have missed the rare bad one
            variance = tally.variance + variance / tally.count
        gap = tally.mean - self.target
        clear = abs(gap) - 0.5 / tally.count > _CLEAR * math.sqrt(variance / tally.count)
        return int(math.copysign(clear, gap))

    def _refine(self, floor: int, rung: int, ceiling: int) -> tuple[int, Point] | None:
        """Close in on the crossing. None where the target turns out to be out of reach here."""
        rounds = 0
        while True:
            low, high = self._bracket(floor, ceiling)
            x, point = self._crossing(low, high)
            count = self._tally(x).count
            if rounds * self._round > 4 * self.budget:  # on a flat curve, x never comes to rest
                self.simulate(x, max(self.budget - count, 1))
                point, count = self._point(x), self.budget
            if point.n_sims >= self.budget / 3 and self._tally(low).count < self._round // 2:
                self.simulate(low, self._round // 2)  # a first look may have dismissed it wrongly
            elif point.n_sims < 0.9 * self.budget or count < min(2 * self._round, self.budget // 4):
                rounds += 1
                if self._side(x):
                    self.simulate(x, self._round)
                else:
                    self.settle(x, count + self._round)
            elif point.estimate < self.target:
                return None
            elif self.usable(x, max(self.budget // 4, _FIRST_NULL_LOOK)):
                return x, point
            elif x < rung:
                floor = self._first_usable(x, rung)
            else:
                return None

    def _first_usable(self, unusable: int, usable: int) -> int:
        """By bisection, to within 5%."""
        while usable - unusable > max(1, usable // 20):
            middle = (unusable + usable) // 2
            unusable, usable = (unusable, middle) if self.usable(middle) else (middle, usable)
        return usable

    def _tried(self, low: int, high: int) -> list[int]:
        return [x for x in sorted(self.seen) if low <= x <= high and self._tally(x).count]

    def _bracket(self, floor: int, ceiling: int) -> tuple[int, int]:
        """The last setting that is clearly short, and the first that clearly reaches the target."""
        tried = self._tried(floor, ceiling)
        high = min((x for x in tried if self._side(x) > 0), default=ceiling)
        return max((x for x in tried if x < high and self._side(x) < 0), default=floor), high

    def _crossing(self, low: int, high: int) -> tuple[int, Point]:
        """The smallest setting that now seems to reach the target, or else the most promising."""
        near = self._tried(low, high)
        if low not in near:
            return low, Point(self.setting(low), 0, (0, 1), 0)
        candidates = np.arange(low + (low < high and self._side(low) < 0), high + 1)
        if len(near) == 1:
            return low, self._point(low)
        tallies = [self._tally(x) for x in near]
        fitted, lower, upper, worth = _logistic(near, tallies, candidates, self.outcome in RATES)
        reaches = fitted >= self.target
        if self._side(high) > 0 and not reaches[:-1].any():
            return high, self._point(high)
        best = reaches.argmax() if reaches.any() else fitted.argmax()
        x, interval = int(candidates[best]), (float(lower[best]), float(upper[best]))
        return x, Point(self.setting(x), float(fitted[best]), interval, round(worth[best]))


def _logistic(
    settings: list[int], tallies: list[Tally], at: IntArray, binomial: bool
) -> tuple[FloatArray, ...]:
    """A logistic curve in the log of the setting.

    Returns its values `at`, their 95% limits, and how many data sets at that very setting would
    give each as precisely.
    """
    counts = np.array([tally.count for tally in tallies])
    # A tenth of a yes and of a no keep the curve finite where all answers were the same.
    means = (np.array([tally.total for tally in tallies]) + 0.1) / (counts + 0.2)
    centre = np.average(np.log(settings), weights=counts)
    design, wanted = (np.vander(np.log(x) - centre, 2) for x in (settings, at))
    logits, fitted = np.log(means / (1 - means)), means
    for _ in range(20):
        weights = counts * fitted * (1 - fitted)
        covariance = np.linalg.pinv(design.T * weights @ design)
        coefficients = covariance @ design.T @ (weights * logits + counts * (means - fitted))
        logits = np.clip(design @ coefficients, -15, 15)
        fitted = _expit(logits)
    middle, variance = wanted @ coefficients, np.einsum("ij,jk,ik->i", wanted, covariance, wanted)
    worth = np.minimum((2 + 2 * np.cosh(np.clip(middle, -15, 15))) / variance, counts.sum())
    if not binomial:
        scatter = sum(tally.variance * tally.count for tally in tallies if tally.count > 1)
        variance *= scatter / weights.sum()
    half = Z * np.sqrt(variance)
    return _expit(middle), _expit(middle - half), _expit(middle + half), worth


def _expit(logits: FloatArray) -> FloatArray:
    return np.asarray((1 + np.tanh(logits / 2)) / 2)
