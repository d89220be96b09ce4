"""Find where a simulated outcome first reaches a target, on as few data sets as will do.

The curve need not rise. A ladder of settings is climbed from the bottom, and a rung is left as soon
as it is clearly short of the target. Once one reaches it, the remaining data sets are spent where a
logistic curve through the nearby results crosses the target (Wu 1985).
"""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from tocluster._core.arrays import IntArray
from tocluster._core.intervals import Interval
from tocluster.planning.logistic import Curve, logistic
from tocluster.planning.outcomes import Trial
from tocluster.planning.power import USABLE_FALSE_POSITIVE_RATE
from tocluster.planning.tally import RATES, Record, Tally

_CLEAR = 2.6
"""Standard errors from the target that settle a setting: more than 2, as we keep looking."""
_FIRST_LOOK = 4
"""Four misses in a row have a chance of 1 in 625 at a power of 0.8."""
_GLANCE = 16
_ROUNDS = 12
_NEAR = 1.5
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
    floor: int | None = None
    """The least setting, where the ladder starts above it at a guess."""
    unit: float = 1
    slope: float = 2.5
    """Of the outcome's log odds on the log of the setting, until the data sets show otherwise."""
    outcome: str = "power"
    target: float
    budget: int
    """The data sets to spend near the answer."""
    seed: int
    n_jobs: int
    hopeless: float = math.inf
    """A setting past which theory says that none reaches the target."""
    guarded: bool = True
    """Whether to pass over settings at which the rule's false-positive rate is too high."""
    seen: defaultdict[int, Record] = field(default_factory=lambda: defaultdict(Record))
    nulls: defaultdict[int, Record] = field(default_factory=lambda: defaultdict(Record))
    unusable: set[int] = field(default_factory=set)

    def solve(self) -> tuple[int, Point] | None:
        """The smallest setting that reaches the target, and the outcome there."""
        return self._climb(again=False) or self._climb(again=True)

    def _climb(self, *, again: bool) -> tuple[int, Point] | None:
        """A rung in doubt gets only a glance, unless no later one has led to an answer."""
        floor, last = self.floor or self.rungs[0], len(self.rungs) - 1
        for step in self._steps():
            rung, ceiling = self.rungs[step], self.rungs[min(step + 1, last)]
            self.settle(rung, min(_GLANCE, 2 * self._round))
            while again and self._close(rung) and self._tally(rung).count < 2 * self._round:
                self.simulate(rung, min(_GLANCE, self._round))
            if self._tally(rung).mean < self.target:
                continue
            hopeful = not self._suspect(rung) or self.usable(rung)
            if hopeful and (answer := self._refine(floor, rung, ceiling)):
                return answer
            floor = max((x + 1 for x in self.unusable if x <= ceiling), default=floor)
        return None

    def _steps(self) -> Iterator[int]:
        """Up the ladder, in ever longer leaps for as long as nothing is found at either end."""
        step, leap, last = 0, 2, max(bisect(self.rungs, self.hopeless) - 1, 0)
        while step <= last:
            yield step
            # A landing just short of the top would cost nearly as much as the top, which follows.
            landing = step + leap if step + leap + leap // 2 < last else last
            if step < landing and self.blank(self.rungs[step]) and self.blank(self.rungs[landing]):
                step, leap = landing, leap + 1
            else:
                step, leap = step + 1, 1 if self._found(self.rungs[landing]) else 2

    def blank(self, x: int) -> bool:
        """Whether no data set at `x` shows any groups, and the outcome is short."""
        if not self._tally(x).count:
            self.simulate(x, _FIRST_LOOK)
        return not self._found(x)

    def _found(self, x: int) -> bool:
        tally = self._tally(x)
        return self.seen[x].tallies["power"].total > 0 or tally.total > self.target * tally.count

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

    def _suspect(self, x: int) -> bool:
        """Whether a glance shows enough false positives to measure them before going on."""
        alarms = self.nulls[x].tallies["false_positive_rate"]
        if self.guarded and not alarms.count:
            self._extend(self.nulls[x], self.trial_at(x).without_groups(), x, _GLANCE // 2)
        return alarms.total > 1 + USABLE_FALSE_POSITIVE_RATE * alarms.count

    def points(self) -> Iterator[Point]:
        """What was seen at each setting."""
        return (self._point(x) for x in sorted(self.seen) if self._tally(x).count)

    def total(self) -> Record:
        """All that was simulated. Settings may share their data sets without groups."""
        nulls = {id(record): record for record in self.nulls.values()}
        return Record().merge(*self.seen.values(), *nulls.values())

    def falls_after(self, x: int) -> float | None:
        """A setting beyond `x` that is clearly short again, before any that is clearly not."""
        for rung in [rung for rung in self.rungs if rung > 2 * x][::2]:
            for most in (_GLANCE, 2 * _GLANCE):
                self.settle(rung, most)
                if self._side(rung) > 0 or self._tally(rung).mean > (3 + self.target) / 4:
                    return None
            if self._side(rung) < 0:
                return self.setting(rung)
        return None

    @property
    def _round(self) -> int:
        return max(self.budget // _ROUNDS, _FIRST_LOOK)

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

    def _side(self, x: int, errors: float = _CLEAR) -> int:
        """1 where `x` clearly reaches the target, -1 where it clearly does not, else 0."""
        tally = self._tally(x)
        if tally.count < _FIRST_LOOK:
            return 0
        variance = self.target * (1 - self.target)
        if self.outcome not in RATES:  # a few data sets may all have missed the rare bad one
            variance = tally.variance + variance / tally.count
        gap = tally.mean - self.target
        clear = abs(gap) - 0.5 / tally.count > errors * math.sqrt(variance / tally.count)
        return int(math.copysign(clear, gap))

    def _close(self, x: int) -> bool:
        return not self._side(x, _CLEAR / 2)

    def _refine(self, floor: int, rung: int, ceiling: int) -> tuple[int, Point] | None:
        """Close in on the crossing. None where the target turns out to be out of reach here."""
        spent = 0
        while True:
            low, high = self._bracket(floor, ceiling)
            x, point = self._crossing(low, high)
            count = self._tally(x).count
            if spent > 3 * self.budget:  # on a flat curve, x never comes to rest
                self.simulate(x, max(self.budget - count, 1))
                point = replace(self._point(x), n_sims=self.budget)
            certain = self._side(x) > 0 and (x == floor or self._side(x - 1) < 0)
            enough = (0.35 if certain else 0.9) * self.budget
            if point.n_sims >= 2 * _GLANCE and point.interval[1] < self.target:
                return None
            if point.n_sims >= self.budget / 3 and 0 < self._tally(low).count < self._round // 4:
                self.simulate(low, self._round // 4)  # a first look may have dismissed it wrongly
            elif point.n_sims < enough:
                # A long round costs less for each data set, but needs the crossing nearly known.
                longest = self._round * (1 if point.n_sims < self.budget / 2 else 2)
                wanting = enough + 0.05 * self.budget - point.n_sims
                more = max(round(min(point.n_sims, longest, wanting)), _FIRST_LOOK)
                self.simulate(x, more)
                spent += more
            elif point.estimate < self.target:
                return None
            elif self.usable(x, max(self.budget // 5, _FIRST_NULL_LOOK)):
                return x, point
            elif x < rung and self.usable(rung):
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
        candidates = np.arange(low + (low < high and self._side(low) < 0), high + 1)
        if not self._tried(low, high):
            return low, Point(self.setting(low), 0, (0, 1), 0)
        curve = self._curve(self.outcome, low, high, candidates)
        reaches = curve.fitted >= self.target
        if self._side(high) > 0 and not reaches[:-1].any():
            return high, self._point(high)
        best = int(reaches.argmax() if reaches.any() else curve.fitted.argmax())
        x = int(candidates[best])
        return x, Point(self.setting(x), *curve.at(best))

    def _curve(self, outcome: str, low: int, high: int, at: IntArray) -> Curve:
        near = self._tried(low, high)
        tallies = [self.seen[x].tallies[outcome] for x in near]
        return logistic(near, tallies, at, slope=self.slope, binomial=outcome in RATES)

    def read_off(self, outcome: str, x: int) -> Point:
        """Another outcome at the answer, from the same data sets as the one that was sought."""
        tried = [one for one in self._tried(0, self.rungs[-1]) if x / _NEAR <= one <= x * _NEAR]
        low, high = min(tried, default=0), max(tried, default=self.rungs[-1])
        return Point(self.setting(x), *self._curve(outcome, low, high, np.array([x])).at(0))
