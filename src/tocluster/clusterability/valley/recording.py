"""From values as they were recorded and prepared to values as they may have been measured."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.lazy import lazy
from tocluster._core.seeds import sample_rows, stream
from tocluster.clusterability.ties import Levels, find_levels, row_keys, spread_columns
from tocluster.clusterability.valley import combs, constants, groups
from tocluster.clusterability.valley.depth import Depths, measure
from tocluster.clusterability.valley.filled import regridded
from tocluster.clusterability.valley.items import item_valley
from tocluster.clusterability.valley.latent import latent_draws
from tocluster.clusterability.valley.replicates import near_copies
from tocluster.clusterability.valley.rows import distinct_rows, find_piles, free_columns
from tocluster.table.schema import Column, is_item


@dataclass(frozen=True)
class Ties:
    """The ties of some features. Arrays are features by rows."""

    columns: FloatArray
    levels: Levels
    tied: bool
    items: dict[int, tuple[float, float]] = field(default_factory=dict)
    """Each ordinal or two-valued feature's `item_valley`."""
    censored: dict[int, BoolArray] = field(default_factory=dict)
    """For each feature with a floor or a ceiling, the rows that say nothing of its shape."""
    floors: list[int] = field(default_factory=list)
    """The features whose floor stands apart from their other values."""

    def undo(self, rng: np.random.Generator) -> tuple[FloatArray, FloatArray]:
        """The first of the `draws`."""
        return next(self.draws(rng))

    def draws(self, rng: np.random.Generator) -> Iterator[tuple[FloatArray, FloatArray]]:
        """Draws of the measured values, and of what each feature shows on its own.

        There, a value that says nothing of the feature's shape is infinite.
        """
        coarse, latent = np.array(sorted([*self.items, *self.censored]), dtype=np.int64), None
        rounded = [j for j in range(len(self.columns)) if j not in self.items]
        while not self.tied:
            yield self.columns, self.columns
        while True:
            joint, own = self.columns.copy(), np.full(self.columns.shape, np.inf)
            if rounded:
                own[rounded] = joint[rounded] = _spread(joint[rounded], self.levels[rounded], rng)
            for j, on_edge in self.censored.items():
                own[j, on_edge] = np.inf
            if len(coarse):
                latent = latent or latent_draws(joint, coarse, self.levels[coarse], rng)
                joint[coarse] = next(latent)
            yield joint, own


@dataclass(frozen=True, kw_only=True)
class Recording:
    """Which rows and columns count, and what was done to them."""

    values: FloatArray
    """All rows and columns, with filled cells and blurred items back on their grids."""
    rows: IntArray
    """The rows that count, or a sample of them, in an order that ignores how they came."""
    levels: Levels
    """Of those rows."""
    copies: int
    """How many rows were left out as copies or near-copies of others."""
    keys: IntArray
    """Of all rows; equal for equal rows."""
    piles: IntArray | None = None
    """Each row's pile, where the rows are a few piles of identical ones."""
    filled: tuple[int, ...] = ()
    blurred: tuple[int, ...] = ()

    @lazy
    def distinct(self) -> IntArray:
        """The number of each column's levels."""
        return np.array(self.levels.max(axis=1) + 1, np.int64)

    @lazy
    def units(self) -> tuple[FloatArray, FloatArray]:
        """The `robust_units` of half the values, whose differences cannot overflow."""
        return groups.robust_units(self.values[self.rows] / 2)

    @lazy
    def scaled(self) -> FloatArray:
        """All rows, in those units."""
        return groups.in_units(self.values / 2, *self.units)

    @lazy
    def columns(self) -> FloatArray:
        """Features by the rows that count, in those units."""
        return np.ascontiguousarray(self.scaled[self.rows].T)

    def depths(self, least: int) -> Depths:
        """Of the `columns` as they are."""
        if least not in self._depths:
            self._depths[least] = measure(self.columns, least)
        return self._depths[least]

    @lazy
    def _depths(self) -> dict[int, Depths]:
        return {}

    def free(self) -> BoolArray:
        """The columns that vary and do not follow from the others."""
        return self._free.copy()

    @lazy
    def _free(self) -> BoolArray:
        tied = self.distinct.min() < len(self.rows)
        return free_columns(self.columns.T, self.distinct) if tied else self.distinct > 1

    def ties(self, chosen: BoolArray, features: Sequence[Column] | None) -> Ties:
        """The ties of the `chosen` columns, in the rows that count."""
        declared = None if features is None else list(compress(features, chosen))
        ties = find_ties(self.columns[chosen], self.levels[chosen], declared)
        if not (self.filled or self.blurred):
            return ties
        # A hole among the answers of a prepared item may be a trace of the preparation.
        prepared = np.isin(np.flatnonzero(chosen), self.filled + self.blurred)
        for j, (_, cut) in ties.items.items():
            if prepared[j] or prepared.mean() > 0.5:
                ties.items[j] = 1.0, cut
        return ties


class Draws:
    """Draws of the measured values behind some `Ties` whose columns have one shape."""

    def __init__(self, ties: Sequence[Ties], rng: np.random.Generator) -> None:
        self._each = [one.draws(rng) for one in ties]

    def next(self, sets: list[int]) -> tuple[FloatArray, FloatArray]:
        """The next of the `Ties.draws` of these sets, each (sets, features, rows)."""
        joint, own = zip(*(next(self._each[i]) for i in sets), strict=True)
        return np.array(joint), np.array(own)


def ties_of(recordings: Sequence[Recording], features: Sequence[Column] | None) -> list[Ties]:
    """The ties of each recording's free columns."""
    return [one.ties(one.free(), features) for one in recordings]


def find_recordings(
    stack: FloatArray, rng: np.random.Generator, min_group: int | None = None
) -> list[Recording]:
    """Examine finite values, sets by rows by features; `min_group` is in rows."""
    return [find_recording(values, rng, min_group) for values in stack]


def find_recording(
    values: FloatArray, rng: np.random.Generator, min_group: int | None = None
) -> Recording:
    """Examine finite values, rows by features; `min_group` is in rows."""
    n, levels = len(values), find_levels(values)
    keys = row_keys(levels)
    least = min_group or groups.default_min_group(n)
    if levels.max() < n // 2 and (piles := find_piles(levels, keys, least)) is not None:
        rows = np.argsort(keys)
        return Recording(
            values=values, rows=rows, levels=levels[:, rows], copies=0, keys=keys, piles=piles
        )
    rows = distinct_rows(values, levels, keys)
    copies = n - len(rows)
    rows = rows[sample_rows(len(rows), constants.MOST_ROWS, rng)]
    levels = find_levels(values[rows]) if len(rows) < n else levels.take(rows, axis=1)
    found = Recording(values=values, rows=rows, levels=levels, copies=copies, keys=keys)
    if len(rows) < constants.FEWEST_ROWS:
        return found
    return _without_near_copies(_on_grids(found, least), min_group or groups.A_FEW)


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
    columns = np.ascontiguousarray(recording.values[order].T)
    measured = np.empty(values.shape)
    measured[order] = find_ties(columns, levels[:, order].copy(), features).undo(rng)[0].T
    return measured


def find_ties(columns: FloatArray, levels: Levels, features: Sequence[Column] | None) -> Ties:
    """Tell items, floors and ceilings from plain rounding."""
    n, highest = columns.shape[1], levels.max(axis=1)
    tied = np.flatnonzero((highest > 0) & (highest < n - 1)).tolist()
    ties = Ties(columns, levels, bool(tied))
    few = is_item(highest + 1, n).tolist() if tied else []
    for j in tied:
        counts, values = _tally(columns[j], levels[j])
        kind = features[j].kind if features else "continuous"
        item = kind == "ordinal" or few[j]
        if kind == "nominal" or (not item and _coarse(counts) and combs.irregular(counts, values)):
            ties.items[j] = 1.0, float(values[0])  # the order of its levels tells nothing
        elif item:
            ties.items[j] = item_valley(counts, values)
        elif any(ends := _piled_ends(counts)):
            ties.censored[j] = (levels[j] < ends[0]) | (levels[j] >= len(counts) - ends[1])
            if ends[0] and values[1] - values[0] > (values[len(values) // 2] - values[1]) / 2:
                ties.floors.append(j)
    if len(ties.floors) >= constants.MANY_FLOORS:
        ties.censored.update(dict.fromkeys(ties.floors, np.ones(n, np.bool_)))
    return ties


def _on_grids(found: Recording, least: int) -> Recording:
    """With filled cells and blurred items put back on their grids."""
    n, distinct, columns, filled = len(found.rows), found.distinct, found.columns, {}
    suspects, rounded = distinct > 2, []
    tied = suspects & (distinct < n - 2)
    if tied.any():
        # Plain answers, a step apart. Of three, the middle one may be a mean.
        ordered = np.sort(columns)
        even = np.diff(ordered).max(axis=1) * (distinct - 1) < 1.001 * np.ptp(ordered, axis=1)
        suspects &= ~(even & (distinct > 3) & is_item(distinct, n))
    for j in (suspects & tied).nonzero()[0].tolist():
        counts, values = _tally(columns[j], found.levels[j])
        if (moved := regridded(counts, values)) is not None:
            filled[j] = moved[found.levels[j]]
            # Several common values off the grid are more likely those of several sites.
            suspects[j] = np.count_nonzero(counts > 2) > len(np.unique(moved)) + 1
        elif is_item(len(counts), n):
            suspects[j] = combs.irregular(counts, values) or combs.gathered(values)
        elif any(_piled_ends(counts)) and max(counts[0], counts[-1]) > n / 10:
            suspects[j] = False
        elif counts.max() > 3 and not (_coarse(counts) and combs.irregular(counts, values)):
            rounded.append(j)
    spread = columns.copy() if rounded else columns
    if rounded:
        spread[rounded] = _spread(columns[rounded], found.levels[rounded], stream(0))
    least = min(least, constants.MOST_REPLICATES + 1)
    plain = not rounded and n <= constants.MOST_ROWS_COMBED and suspects.all()
    blurred = combs.uncentred(columns, found.levels) if tied.all() else {}
    known = found.depths(least) if plain else None
    blurred = blurred or combs.sharpened(columns, spread, suspects, least, known)
    if not filled and not blurred:
        return found
    values = found.values.copy()
    for j, column in (filled | blurred).items():
        values[:, j] = _moved_alike(values[:, j], found.rows, column)
    return replace(
        found,
        values=values,
        levels=find_levels(values[found.rows]),
        filled=tuple(j for j in filled if j not in blurred),
        blurred=tuple(blurred),
    )


def _moved_alike(column: FloatArray, rows: IntArray, moved: FloatArray) -> FloatArray:
    """All of a column, in its own units, given where some `rows` were moved to in robust units."""
    origin, unit = groups.robust_units(column[rows, None] / 2)
    order = np.argsort(column[rows])
    nearest = np.minimum(column[rows[order]].searchsorted(column), len(rows) - 1)
    whole: FloatArray = 2 * (origin + unit * moved[order[nearest]])
    return whole


def _without_near_copies(found: Recording, least: int) -> Recording:
    n = len(found.rows)
    fine = (found.distinct > n / 4) & ~is_item(found.distinct, n)
    # Rows that are near in a few of many columns are near by chance.
    if 2 * np.count_nonzero(fine) < len(fine):
        return found
    columns = found.columns[fine]
    if found.distinct.min() < n:
        columns = _spread(columns, found.levels[fine], stream(0))
    near = near_copies(columns.T, least)
    if not near.any():
        return found
    rows, copies = found.rows[~near], found.copies + int(np.count_nonzero(near))
    return replace(found, rows=rows, levels=find_levels(found.values[rows]), copies=copies)


def _spread(columns: FloatArray, levels: Levels, rng: np.random.Generator) -> FloatArray:
    """`columns`, which is overwritten, with its ties spread."""
    columns = np.ascontiguousarray(columns)
    spread_columns(columns, np.ascontiguousarray(levels), rng)
    return columns


def _tally(column: FloatArray, levels: Levels) -> tuple[IntArray, FloatArray]:
    """The rows at each level, and its value."""
    counts = np.bincount(levels)
    values = np.empty(len(counts))
    values[levels] = column
    return counts, values


def _coarse(counts: IntArray) -> bool:
    """Whether a column has few levels, and nearly every row shares its own."""
    n = counts.sum()
    return bool(len(counts) <= min(n / 2, 100) and np.count_nonzero(counts == 1) < n / 15)


def _piled_ends(counts: IntArray) -> tuple[bool, bool]:
    """Whether the lowest level is a pile, and whether the highest is."""
    return bool(counts[0] > 2 * counts[1] + 2), bool(counts[-1] > 2 * counts[-2] + 2)
