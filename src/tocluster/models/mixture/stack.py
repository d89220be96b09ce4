"""Data sets of one shape as the kernel wants them, prepared once for any number of fits."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tocluster._core.arrays import FloatArray, IntArray, aligned
from tocluster._core.axes import principal_axes
from tocluster._core.lazy import lazy
from tocluster._kernels.lanes import LANES
from tocluster._kernels.mixture import loop
from tocluster.models.mixture.form import Form
from tocluster.models.mixture.layout import Features, Layout
from tocluster.table.schema import Column

_AXES = 12
_TILE = 256  # rows at a time, so that they stay in the cache
NO_ROWS = np.empty((0, 0, 0))
_NO_PLACES, _NO_PAIRS = np.empty(0, np.int64), np.empty((0, 0), np.int64)
_NO_GAPS = np.empty((0, 0, 0), np.int64), _NO_PLACES, 0
_NO_CELLS = np.empty((0, 0, 0, 0), np.uint32), _NO_PLACES, _NO_PLACES, np.empty(0), _NO_PAIRS, 0
_Described = tuple[FloatArray, Any, Any, loop.Settings]


class Stack:
    """(sets, rows, features) of any kinds, with NaN for a missing value, and the rows' weights."""

    def __init__(
        self,
        values: FloatArray,
        features: Features,
        weights: FloatArray | None,
        centre: FloatArray,
        units: FloatArray,
        rounding: FloatArray,
    ) -> None:
        """The last three are (sets, continuous features); `rounding` is a variance, in `units`."""
        (sets, n, every), p = values.shape, centre.shape[1]
        self.values, self.features, self.rows = values, features, n
        self.centre, self.units, self.rounding = centre, units, rounding
        self.weights = np.ones((sets, n)) if weights is None else weights
        self.totals: FloatArray = np.add.reduce(self.weights, axis=1, dtype=np.float64)
        self._tiles = max(-(-n // _TILE), 1)
        self._length = -(-n // (self._tiles * LANES)) * LANES
        self._weights = self._tiled(self.weights)
        self._arguments: dict[Form, tuple[_Described, FloatArray]] = {}

        numbers = values if p == every else values[..., features.continuous]
        self.standardised: FloatArray = numbers - centre[:, None]
        """The continuous features, with 0 in missing cells."""
        self.standardised /= units[:, None]
        self._absent = np.isnan(self.standardised)
        self._missing = _NO_GAPS
        if np.count_nonzero(self._absent):
            self.standardised[self._absent] = 0
            self._missing = self._gaps()
        self._numbers = self._tiled(self.standardised)

    @classmethod
    def of(
        cls,
        values: FloatArray,
        columns: Sequence[Column] | None = None,
        weights: FloatArray | None = None,
        grain: FloatArray | None = None,
    ) -> "Stack":
        """Without `columns`, every feature is continuous.

        `grain`, (sets, features), is the step to which each feature was rounded, or 0. With it,
        one value alone makes no component.
        """
        if columns is None:
            features, numbers = Features.plain(values.shape[2]), values
        else:
            features = Features.of(columns)
            every = len(features.continuous) == len(columns)
            numbers = values if every else values[..., features.continuous]
        centre, units = standard(numbers)
        rounding = np.zeros(units.shape)
        if grain is not None:
            rounding += (grain[:, features.continuous] / units) ** 2 / 12
        return cls(values, features, weights, centre, units, rounding)

    def like(
        self, values: FloatArray, sets: Sequence[int] | IntArray, weights: FloatArray | None = None
    ) -> "Stack":
        """Other rows for these `sets`, to which the same models apply."""
        scale = (part.take(sets, axis=0) for part in (self.centre, self.units, self.rounding))
        return Stack(values, self.features, weights, *scale)

    def __len__(self) -> int:
        return len(self.values)

    def applied(self, form: Form, models: FloatArray) -> FloatArray:
        """(sets, rows, 2k + 1): memberships, squared distances and log densities in each model."""
        report, sets = np.empty((len(self), self.rows, 2 * models.shape[1] + 1)), len(self)
        self.improve(form, models, np.arange(sets), np.zeros(sets), 0, report=report, guarded=False)
        report[:, :, -1] += self.constants(form.df)
        return report

    def improve(
        self,
        form: Form,
        models: FloatArray,
        owners: IntArray,
        shrinkages: FloatArray,
        steps: int,
        tolerance: float = 0.0,
        memberships: FloatArray = NO_ROWS,
        report: FloatArray = NO_ROWS,
        guarded: bool = True,
    ) -> tuple[FloatArray, IntArray]:
        """Run EM in place on `models` of the sets `owners`; return log-likelihoods and flags."""
        if (known := self._arguments.get(form)) is None:
            shifts = np.add.reduce(self.constants(form.df) * self.weights, axis=1)
            known = self._arguments[form] = self._described(form), shifts
        (described, shifts), count = known, len(models)
        likelihoods, flags = shifts[owners], np.empty(count, np.int64)
        loop.improve(
            self._numbers, self._weights, self.totals if guarded else self.totals + math.inf,
            self.rounding, *described, owners, shrinkages, memberships, steps, float(tolerance),
            models, likelihoods, flags, report,
        )  # fmt: skip
        return likelihoods, flags

    def _described(self, form: Form) -> _Described:
        """The kernel's `spheres`, `missing`, `crossed` and `settings`."""
        shared, correlated = form.structure
        settings = loop.Settings(
            shared, max(self.centre.shape[1] * correlated, 1), form.covariance == "proportional",
            form.fixed_shares, float(form.df), float(form.smoothing),
        )  # fmt: skip
        spheres = np.empty((len(self), 0))
        if form.covariance == "spherical":
            spheres = np.ascontiguousarray(self.units / self.units[:, :1]) ** 2
        crossed = _NO_CELLS
        if self.features.categories or self.features.counts:
            cells, bounds, spans, values, links, count = self._crossed
            at = Layout(self.features, form).probabilities.start
            values = np.append(np.zeros(at), values)
            crossed = cells, bounds + at, spans + at, values, links + np.array([0, at]), count
        if self._missing is _NO_GAPS and crossed is _NO_CELLS:
            return spheres, None, None, settings
        return spheres, self._missing, crossed, settings

    def constants(self, df: float) -> FloatArray:
        """(sets, rows or 1): what a log density has whatever the parameters, and reports lack."""
        p = self.centre.shape[1]
        if self._missing is _NO_GAPS:
            return _normaliser(p, df) + self._fixed
        normalisers = np.array([_normaliser(p - m, df) for m in range(p + 1)])
        return np.asarray(normalisers[self._absent.sum(axis=2)] + self._fixed)

    @lazy
    def scores(self) -> FloatArray:
        """The rows on the first principal axes of all features, where starts are looked for.

        Along an axis that a set lacks they are 0.
        """
        parts = [self.standardised]
        for answers, levels in zip(self.answers, self.features.levels, strict=True):
            parts.append(answers[..., None] == np.arange(levels))
        if self.features.counts:
            roots = np.sqrt(np.abs(self.values[..., self.features.counts]))
            centre, units = standard(roots)
            parts.append(np.nan_to_num((roots - centre[:, None]) / units[:, None]))
        numbers = np.concatenate(parts, axis=2)
        numbers -= np.ones((1, self.rows)) @ numbers / self.rows
        variances, axes = principal_axes(numbers, _AXES)
        kept = variances >= 1e-10 * variances[:, :1]
        return np.asarray(numbers @ (axes * kept[:, None])[..., kept.any(axis=0)])

    @lazy
    def _fixed(self) -> FloatArray:
        logs = np.log(self.units)
        fixed: FloatArray = -np.add.reduce(logs, axis=1, keepdims=True)
        if self._missing is not _NO_GAPS:
            fixed = fixed + (self._absent @ logs[..., None])[..., 0]
        for distinct, levels in self._counted:
            fixed = fixed - np.array([*map(math.lgamma, distinct + 1), 0.0])[levels]
        return fixed

    @lazy
    def answers(self) -> list[IntArray]:
        """Each row's category in each categorical feature; one past the last if it is unknown."""
        found = []
        for f, part in self.features.categories.items():
            codes, column = self.features.codes[part], np.ascontiguousarray(self.values[..., f])
            levels = np.full(column.shape, len(codes))
            for level, code in enumerate(codes):
                levels -= (column == code) * (len(codes) - level)
            found.append(levels)
        return found

    @lazy
    def _counted(self) -> list[tuple[FloatArray, IntArray]]:
        """Each count's distinct values, and each row's among them; one past the last if missing."""
        found = []
        for f in self.features.counts:
            column = np.where(self.values[..., f] >= 0, self.values[..., f], np.inf)
            distinct = np.unique(column)
            found.append((distinct[distinct < np.inf], np.searchsorted(distinct, column)))
        return found

    @lazy
    def _crossed(self) -> tuple[NDArray[np.uint32], IntArray, IntArray, FloatArray, IntArray, int]:
        """What the kernel's `discrete` describes, with places counted from the probabilities."""
        bounds = np.append(0, np.cumsum(self.features.levels))
        counted = [distinct for distinct, _ in self._counted]
        spans = np.cumsum([bounds[-1] + 2 * len(counted), *map(len, counted)])
        starts = [*bounds[:-1].tolist(), *spans[:-1].tolist()]
        sizes = [*self.features.levels.tolist(), *map(len, counted)]
        features = zip(
            [*self.answers, *(own for _, own in self._counted)], starts, sizes, strict=True
        )
        blocks: list[tuple[IntArray, list[int], list[tuple[int, int]]]] = []
        for levels, start, size in features:
            radix = int(levels.max(initial=0)) + 1
            # A cell costs a step as much for each of its features as a row does.
            if not blocks or 2 * math.prod(blocks[-1][1]) * radix * len(blocks[-1][1]) > min(
                self.rows, 20_000
            ):
                blocks.append((np.zeros(self.weights.shape, dtype=np.int64), [], []))
            cells, radices, parts = blocks[-1]
            cells *= radix
            cells += levels
            radices.append(radix)
            parts.append((start, size))
        links, count = [], 0
        for cells, radices, parts in blocks:
            links.append(_links(tuple(radices), tuple(parts), count))
            cells += count
            count += math.prod(radices)
        stacked = np.array([cells for cells, _, _ in blocks], dtype=np.uint32).transpose(1, 2, 0)
        values = np.concatenate([np.zeros(spans[0]), *counted])
        return self._tiled(stacked), bounds, spans, values, np.concatenate(links), count

    def _gaps(self) -> tuple[IntArray, IntArray, int]:
        """What the kernel's `gaps` describes, and the most cells that a row lacks."""
        (sets, n, p), blocks = self._absent.shape, self._length // LANES
        cells, counts = np.flatnonzero(self._absent), self._tiled(self._absent.sum(axis=2))
        starts = np.append(0, LANES * counts.reshape(-1, LANES).max(axis=1).cumsum())
        rows, features = np.divmod(cells, p)
        rows += rows // n * (self._tiles * self._length - n)
        earlier = np.arange(len(cells)) - (counts.cumsum() - counts.ravel())[rows]
        which = np.full(starts[-1], p)
        which[starts[rows // LANES] + LANES * earlier + rows % LANES] = features
        tiles = np.arange(sets * self._tiles).reshape(sets, -1, 1)
        return starts[tiles * blocks + np.arange(blocks + 1)], which, int(counts.max())

    def _tiled(self, array: np.ndarray) -> np.ndarray:
        """(sets, rows, ...) as (sets, tiles, ..., rows of a tile)."""
        (sets, n, *more), length = array.shape, self._length
        tiled = aligned((sets, self._tiles, *more, length), array.dtype)
        by_row, whole = tiled.swapaxes(2, -1), n // max(length, 1)
        if whole:
            by_row[:, :whole] = array[:, : whole * length].reshape(sets, whole, length, *more)
        if whole < self._tiles:
            tiled[:, whole:] = 0
            by_row[:, whole, : n - whole * length] = array[:, whole * length :]
        return tiled


@lru_cache(256)
def _links(radices: tuple[int, ...], parts: tuple[tuple[int, int], ...], count: int) -> IntArray:
    """Of a block whose cells are numbered from `count`; `parts` are (first place, places)."""
    grid, (first, size) = np.indices(radices).reshape(len(radices), -1).T, np.array(parts).T
    cell, feature = np.nonzero(grid < size)
    return np.column_stack([cell + count, grid[cell, feature] + first[feature]])


def standard(numbers: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The mean and SD of each set's columns, over their observed cells; an SD is never 0."""
    ones = np.ones(numbers.shape[1])  # products with these sum a tall matrix's columns fastest
    counts: FloatArray | int = max(len(ones), 1)
    centre = ones @ numbers / counts
    centred = numbers - centre[:, None]
    if np.count_nonzero(np.isnan(centre)):
        seen = ~np.isnan(numbers)
        counts = np.maximum(ones @ seen, 1)
        centre = ones @ np.where(seen, numbers, 0) / counts
        centred = np.where(seen, numbers - centre[:, None], 0)
    extent = np.maximum.reduce(np.abs(centred, out=centred), (1, 2), initial=1e-300)[:, None]
    centred /= extent[:, None]  # so that no square overflows
    units, size = np.sqrt(ones @ np.square(centred, out=centred) / counts) * extent, np.abs(centre)
    return centre, np.where(units > 1e-14 * size, units, np.maximum(size, 1))


def _normaliser(p: int, df: float) -> float:
    if df == 0:
        return -p / 2 * math.log(2 * math.pi)
    return math.lgamma((df + p) / 2) - math.lgamma(df / 2) - p / 2 * math.log(df * math.pi)
