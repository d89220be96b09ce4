"""Take strong skew out of a feature, with a logarithm that cannot open a gap.

A plain logarithm stretches the lowest values without limit, which parts a pile at zero from the
rest. This one is shifted to keep the lowest values close to those above them, and below the floor
it goes on as a straight line.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster.table.schema import Column

_FEWEST_VALUES = 20
_QUANTILES = np.array([0.023, 0.159, 0.5, 0.841, 0.977])  # one SD apart in a normal variable
_SIDES = np.array([[1], [-1]])
_STRONG = 2.3
"""How much longer the upper half must be than the lower: as in a lognormal of skewness 1.4."""
_WITHIN_HALF = 1.25
"""The same within each half. A second group skews only one of them, and needs no logarithm."""
_MIDDLE = 1.4  # and between the two middle steps, which a small distant group leaves equal
_CHANCE = 6.0  # over the root of the rows: two standard errors of the lower half's log ratio
_STRAYS = 2  # this many lowest values have no say in where the floor is
_NEAR_THE_FLOOR = 5  # at least this many values lie within a doubling of it
_MOST_DOUBLINGS = 40
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Logarithm:
    """Of the column `feature`. `side` is 1 for a long upper tail, and -1 for a long lower one."""

    feature: int
    side: float
    floor: float
    """Where the straight line turns into the logarithm, in `side` times the feature's units."""
    reach: float
    """How far below the floor the logarithm would fall without end."""

    def apply(self, values: FloatArray) -> FloatArray:
        steps = (self.side * values - self.floor) / self.reach
        bent = np.log1p(np.maximum(steps, 0)) + np.minimum(steps, 0)
        transformed: FloatArray = self.side * (self.floor + self.reach * bent)
        return transformed

    def undo(self, transformed: FloatArray) -> FloatArray:
        bent = (self.side * transformed - self.floor) / self.reach
        steps = np.expm1(np.maximum(bent, 0)) + np.minimum(bent, 0)
        values: FloatArray = self.side * (self.floor + self.reach * steps)
        return values


def logarithms(values: FloatArray, measured: Callable[[int], bool]) -> tuple[Logarithm, ...]:
    """One for each strongly skewed column that is `measured`, as opposed to a category."""
    found, step = [], max(1, _CELLS_AT_ONCE // len(values))
    for first in range(0, values.shape[1], step):
        ordered = np.array(values[:, first : first + step].T, order="C")
        ordered.sort()
        for j, side, quantiles in _skewed(ordered):
            if measured(first + j) and (shape := _shape(np.sort(side * ordered[j]), quantiles)):
                found.append(Logarithm(first + j, side, *shape))
    # Piles at both ends can make a feature look skewed either way. Then it is neither.
    sides = np.bincount([one.feature for one in found])
    return tuple(sorted((x for x in found if sides[x.feature] == 1), key=lambda x: x.feature))


def with_skew(stack: FloatArray, features: Sequence[Column] | None) -> list[int]:
    """The sets of a stack that may need a logarithm, found for all at once."""
    _, rows, width = stack.shape
    measured = [not feature.categorical for feature in features] if features else [True] * width
    if not any(measured):
        return []
    found = logarithms(stack.transpose(1, 0, 2).reshape(rows, -1), lambda j: measured[j % width])
    return sorted({one.feature // width for one in found})


def transformed(values: FloatArray, each: tuple[Logarithm, ...]) -> FloatArray:
    """`values` with these logarithms taken; the array itself if there are none."""
    if each:
        values = values.copy()
    for one in each:
        values[:, one.feature] = one.apply(values[:, one.feature])
    return values


def _skewed(ordered: FloatArray) -> list[tuple[int, float, FloatArray]]:
    """The sorted features with a long tail, its side, and their quantiles past the other end."""
    (count, n), gaps = ordered.shape, np.isnan(ordered)
    each, seen = np.arange(count), np.where(gaps[:, -1], gaps.argmax(axis=1), n)
    ends = np.array([0 * seen, seen - 1])
    lowest, highest = ordered[each, ends][..., None]
    above = np.array([seen - (ordered > lowest).argmax(1), (ordered == highest).argmax(1)])
    inwards = seen - above + (_QUANTILES[:, None, None] * above).astype(np.int64) - (above < 1)
    quantiles = _SIDES * ordered[each, (ends + _SIDES * inwards) % n]
    first, second, third, fourth = np.diff(quantiles / 8, axis=0)
    strong = (third + fourth > _STRONG * (first + second)) & (above >= _FEWEST_VALUES)
    beyond_chance = np.exp(_CHANCE / np.sqrt(np.maximum(above, 1)))
    strong &= second >= np.maximum(beyond_chance, _WITHIN_HALF) * first
    strong &= (third >= _MIDDLE * second) & (fourth >= _WITHIN_HALF * third)
    return [(j, 1.0 - 2 * i, quantiles[:, i, j]) for i, j in np.argwhere(strong).tolist()]


def _shape(ordered: FloatArray, quantiles: FloatArray) -> tuple[float, float] | None:
    """The floor, and the reach that makes the lower half as even as a normal variable's.

    However many rows are piled on the floor, as many more lie within one doubling of it. Where
    that would squeeze the lowest values into a peak with a dip above it, the logarithm is weakened.
    """
    low, middle, median = quantiles[:3].tolist()
    first, second, floor = middle - low, median - middle, ordered[_STRAYS]
    even = first / (second - first) * first - (low - floor) if second else 0.0
    piled, seen = ordered.searchsorted(floor, side="right"), np.count_nonzero(~np.isnan(ordered))
    near = ordered[min(piled + max(piled, _NEAR_THE_FLOOR), (piled + seen) // 2, seen - 1)]
    reach, span = max(even, near - floor), ordered[seen - 1] - floor
    reach = max(reach, span / 2.0**_MOST_DOUBLINGS)
    while 0 < reach < span:
        steps = 2.0 ** np.arange(math.ceil(math.log2(span / reach + 1)) + 1) - 1
        if not _dips(np.diff(ordered[:seen].searchsorted(floor + reach * steps, side="right"))):
            return float(floor), float(reach)
        reach *= 2
    return None


def _dips(counts: IntArray) -> bool:
    """Whether the rows in each doubling fall from the first, and then rise again."""
    if len(counts) < 3 or counts[1] >= counts[0]:
        return False
    falling = counts[: (counts > counts[0]).argmax() or None]
    peaks = np.minimum(counts[0], np.maximum.accumulate(counts[::-1])[::-1][: len(falling)])
    return bool((peaks - falling > np.sqrt(falling + 1)).any())
