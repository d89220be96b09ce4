"""From values as they were recorded and prepared to values as they may have been measured."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from operator import attrgetter

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.lazy import lazy
from tocluster._core.seeds import sample_rows, stream
from tocluster._core.stacks import in_stacks, some
from tocluster.clusterability.ties import (
    Levels,
    find_levels,
    levels_of_rows,
    row_keys,
    spread_columns,
)
from tocluster.clusterability.valley import constants, groups
from tocluster.clusterability.valley.depth import Depths, measure
from tocluster.clusterability.valley.grids import on_grids
from tocluster.clusterability.valley.measured import Ties, find_ties
from tocluster.clusterability.valley.replicates import near_copies
from tocluster.clusterability.valley.rows import free_columns, repeated_rows
from tocluster.table.schema import Column, is_item


@dataclass(frozen=True, eq=False)
class _Stack:
    """Sets in which as many rows count. What a `Recording` gives is worked out for all at once."""

    values: FloatArray
    rows: IntArray
    levels: Levels
    _depths: dict[int, Depths] = field(default_factory=dict)
    _ties: dict[tuple[str, ...], list[Ties]] = field(default_factory=dict)

    @classmethod
    def of_one(cls, values: FloatArray, rows: IntArray) -> "_Stack":
        return cls(values[None], rows[None], find_levels(values[None, rows]))

    @lazy
    def distinct(self) -> IntArray:
        return np.array(self.levels.max(axis=2) + 1, np.int64)

    @lazy
    def units(self) -> tuple[FloatArray, FloatArray]:
        return groups.robust_units(self._counted(self.values) / 2)

    @lazy
    def scaled(self) -> FloatArray:
        return groups.in_units(self.values / 2, *self.units)

    @lazy
    def columns(self) -> FloatArray:
        # Not from `scaled`, which would then be kept all through the search.
        counted = groups.in_units(self._counted(self.values) / 2, *self.units)
        return np.ascontiguousarray(counted.swapaxes(1, 2))

    @lazy
    def free(self) -> BoolArray:
        return free_columns(self.columns, self.distinct)

    def depths(self, least: int) -> Depths:
        if least not in self._depths:
            self._depths[least] = measure(self.columns, least)
        return self._depths[least]

    def ties(self, kinds: tuple[str, ...]) -> list[Ties]:
        if kinds not in self._ties:
            self._ties[kinds] = find_ties(self.columns, self.levels, self.distinct, kinds)
        return self._ties[kinds]

    def _counted(self, values: FloatArray) -> FloatArray:
        return values[np.arange(len(values))[:, None], self.rows]


@dataclass(eq=False, slots=True)
class Recording:
    """Which rows and columns of one data set count, and what was done to them."""

    stack: _Stack
    index: int
    keys: IntArray
    """Of all rows; equal for equal rows."""
    copies: int = 0
    """How many rows were left out as copies or near-copies of others."""
    piles: IntArray | None = None
    """Each row's pile, where the rows are a few piles of identical ones."""
    filled: tuple[int, ...] = ()
    blurred: tuple[int, ...] = ()

    @property
    def values(self) -> FloatArray:
        """All rows and columns, with filled cells and blurred items back on their grids."""
        return np.asarray(self.stack.values[self.index])

    @property
    def rows(self) -> IntArray:
        """The rows that count, or a sample of them, in an order that ignores how they came."""
        return np.asarray(self.stack.rows[self.index])

    @property
    def distinct(self) -> IntArray:
        """The number of each column's levels in those rows."""
        return np.asarray(self.stack.distinct[self.index])

    @property
    def units(self) -> tuple[FloatArray, FloatArray]:
        """The `robust_units` of half the values, whose differences cannot overflow."""
        origins, units = self.stack.units
        return origins[self.index], units[self.index]

    @property
    def scaled(self) -> FloatArray:
        """All rows, in those units."""
        return np.asarray(self.stack.scaled[self.index])

    @property
    def columns(self) -> FloatArray:
        """Features by the rows that count, in those units."""
        return np.asarray(self.stack.columns[self.index])

    def depths(self, least: int) -> Depths:
        """Of the `columns` as they are."""
        return self.stack.depths(least)[self.index]

    def forget(self) -> None:
        """Let go of the copies of the table, which are made again if they are needed."""
        for name in ("scaled", "columns"):
            vars(self.stack).pop(name, None)
        self.stack._ties.clear()

    def free(self) -> BoolArray:
        """The columns that vary and do not follow from the others."""
        return np.array(self.stack.free[self.index])

    def ties(self, chosen: BoolArray, features: Sequence[Column] | None) -> Ties:
        """The ties of the `chosen` columns, in the rows that count."""
        ties = self.stack.ties(_kinds(features))[self.index].of(chosen)
        if not (self.filled or self.blurred):
            return ties
        # A hole among the answers of a prepared item may be a trace of the preparation.
        prepared = np.isin(np.flatnonzero(chosen), self.filled + self.blurred)
        prepared |= prepared.mean() > 0.5
        items = {j: (1.0 if prepared[j] else own, cut) for j, (own, cut) in ties.items.items()}
        return replace(ties, items=items)


def find_recordings(
    stack: FloatArray, rng: np.random.Generator, min_group: int | None = None
) -> list[Recording]:
    """Examine finite values, (sets, rows, features); `min_group` is in rows."""
    n, levels = stack.shape[1], find_levels(stack)
    keys, least = row_keys(levels), min_group or groups.default_min_group(n)
    order = keys.argsort()
    piles, fewer = repeated_rows(stack, levels, keys, order, least)
    if n > constants.MOST_ROWS:
        fewer = {s: fewer.get(s, order[s]) for s in range(len(stack)) if s not in piles}
    found = {}
    for s, rows in fewer.items():
        sample = rows[sample_rows(len(rows), constants.MOST_ROWS, rng)]
        found[s] = Recording(_Stack.of_one(stack[s], sample), 0, keys[s], n - len(rows))
    if whole := [s for s in range(len(stack)) if s not in fewer]:
        order, levels = some(order, whole), some(levels, whole)
        levels = levels_of_rows(levels, order)
        shared = _Stack(some(stack, whole), order, levels)
        found |= {s: Recording(shared, i, keys[s], 0, piles.get(s)) for i, s in enumerate(whole)}
    del levels
    sets = [s for s in sorted(found) if s not in piles]
    sets = [s for s in sets if found[s].stack.rows.shape[1] >= constants.FEWEST_ROWS]
    each, shares = [found[s] for s in sets], attrgetter("stack")
    each = in_stacks(partial(_on_grids, least), each, shares)
    each = in_stacks(partial(_without_near_copies, min_group or groups.A_FEW), each, shares)
    found.update(zip(sets, each, strict=True))
    return [found[s] for s in range(len(stack))]


def find_recording(
    values: FloatArray, rng: np.random.Generator, min_group: int | None = None
) -> Recording:
    """Of one data set, rows by features."""
    return find_recordings(values[None], rng, min_group)[0]


def ties_of(recordings: Sequence[Recording], features: Sequence[Column] | None) -> list[Ties]:
    """The ties of each recording's free columns."""
    return [one.ties(one.stack.free[one.index], features) for one in recordings]


def as_measured(
    values: FloatArray, rng: np.random.Generator, features: Sequence[Column] | None = None
) -> FloatArray:
    """One draw of all rows and columns with ties, combs and filled cells undone.

    Items and censored features become normal scores; the other features keep their units.
    """
    recording = find_recording(values, rng)
    if recording.piles is not None:
        return values
    levels = find_levels(recording.values)
    order = np.argsort(row_keys(levels))
    columns = np.ascontiguousarray(recording.values[order].T)[None]
    levels, measured = levels.take(order, axis=1)[None], np.empty(values.shape)
    (ties,) = find_ties(columns, levels, levels.max(axis=2) + 1, _kinds(features))
    measured[order] = ties.undo(rng)[0].T
    return measured


def _kinds(features: Sequence[Column] | None) -> tuple[str, ...]:
    return tuple([feature.kind for feature in features or ()])


def _on_grids(least: int, found: list[Recording]) -> list[Recording]:
    """With filled cells and blurred items put back on their grids."""
    stack, sets = found[0].stack, [one.index for one in found]
    parts = some(stack.columns, sets), some(stack.levels, sets), some(stack.distinct, sets)
    filled, blurred = on_grids(*parts, least, lambda least: stack.depths(least)[sets])
    for i in filled.keys() | blurred.keys():
        one, sharp = found[i], blurred.get(i, {})
        values, moved = one.values.copy(), filled.get(i, {}) | sharp
        for j, column in moved.items():
            values[:, j] = _moved_alike(values[:, j], one.rows, column)
        found[i] = replace(
            one,
            stack=_Stack.of_one(values, one.rows),
            index=0,
            filled=tuple(sorted(moved.keys() - sharp.keys())),
            blurred=tuple(sharp),
        )
    return found


def _moved_alike(column: FloatArray, rows: IntArray, moved: FloatArray) -> FloatArray:
    """All of a column, in its own units, given where some `rows` were moved to in robust units."""
    origin, unit = groups.robust_units(column[rows, None] / 2)
    order = np.argsort(column[rows])
    nearest = np.minimum(column[rows[order]].searchsorted(column), len(rows) - 1)
    whole: FloatArray = 2 * (origin + unit * moved[order[nearest]])
    return whole


def _without_near_copies(least: int, found: list[Recording]) -> list[Recording]:
    stack = found[0].stack
    (_, p, n), distinct = stack.levels.shape, stack.distinct
    fine = (distinct > n / 4) & ~is_item(distinct, n)
    # Rows that are near in a few of many columns are near by chance.
    enough = (2 * fine.sum(axis=1) >= p).tolist()
    if not (places := [i for i, one in enumerate(found) if enough[one.index]]):
        return found
    sets = [found[i].index for i in places]
    columns, fine = some(stack.columns, sets), some(fine, sets)
    if some(distinct, sets).min() < n:
        columns = columns * fine[..., None]
        spread_columns(columns, some(stack.levels, sets), stream(0), fine)
    for i, near in near_copies(columns, least).items():
        one = found[places[i]]
        fewer, copies = _Stack.of_one(one.values, one.rows[~near]), int(np.count_nonzero(near))
        found[places[i]] = replace(one, stack=fewer, index=0, copies=one.copies + copies)
    return found
