"""Data as the kernel wants them, prepared once for any number of fits."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.axes import principal_axes
from tocluster._core.lazy import lazy
from tocluster._kernels.mixture import loop
from tocluster.models.mixture.form import Form
from tocluster.models.mixture.layout import Features, Layout
from tocluster.table.schema import Column

_TILE = 256  # rows at a time, so that they stay in the cache
_LANES = 16  # a tile is a multiple of this, so that vectorised loops leave no remainder
_AXES = 12
_NO_MEMBERSHIPS, _NO_REPORT = np.empty((0, 0, 0)), np.empty((0, 0))
_NO_PLACES, _NO_PAIRS = np.empty(0, np.int64), np.empty((0, 0), np.int64)
_NO_GAPS = _NO_PAIRS, _NO_PLACES
_NO_CELLS = np.empty((0, 0, 0), np.uint32), _NO_PLACES, _NO_PLACES, np.empty(0), _NO_PAIRS, 0


class Rows:
    """Rows of features of any kinds, with NaN for a missing value, and their weights."""

    def __init__(
        self,
        values: FloatArray,
        features: Features,
        weights: FloatArray | None,
        centre: FloatArray,
        units: FloatArray,
        rounding: FloatArray,
    ) -> None:
        """The last three are of the continuous features; `rounding` is a variance, in `units`."""
        self.values, self.features = values, features
        self.centre, self.units, self.rounding = centre, units, rounding
        self.weights = np.ones(len(values)) if weights is None else weights
        self.total = float(self.weights.sum())
        self._tiles = max(-(-len(values) // _TILE), 1)
        self._length = -(-len(values) // (self._tiles * _LANES)) * _LANES
        self._weights = self._tiled(self.weights)

        p = len(centre)
        numbers = values if p == values.shape[1] else values[:, features.continuous]
        self.standardised: FloatArray = (numbers - centre) / units
        """The continuous features, with 0 in missing cells."""
        self._absent = np.isnan(self.standardised)
        self._missing = _NO_GAPS
        if self._absent.any():
            self.standardised[self._absent] = 0
            ends = np.cumsum(self._tiled(self._absent.sum(axis=1)))
            places = np.arange(self._tiles)[:, None] * self._length + np.arange(self._length + 1)
            self._missing = np.append(0, ends)[places], np.flatnonzero(self._absent) % p
        self._numbers = self._tiled(self.standardised)

    @classmethod
    def of(
        cls,
        values: FloatArray,
        columns: Sequence[Column] | None = None,
        weights: FloatArray | None = None,
        grain: FloatArray | None = None,
    ) -> "Rows":
        """Without `columns`, every feature is continuous.

        `grain` is the step to which each feature was rounded, or 0. With it, one value alone
        makes no component.
        """
        if columns is None:
            features = Features(("continuous",) * values.shape[1], np.empty(0, int), np.empty(0))
            numbers = values
        else:
            features = Features.of(columns)
            numbers = values[:, features.continuous]
        centre, units = _standard(numbers)
        steps = np.zeros(len(units)) if grain is None else grain[features.continuous] / units
        return cls(values, features, weights, centre, units, steps**2 / 12)

    def like(self, values: FloatArray, weights: FloatArray | None = None) -> "Rows":
        """Other rows of these features, to which the same models apply."""
        return Rows(values, self.features, weights, self.centre, self.units, self.rounding)

    def __len__(self) -> int:
        return len(self.values)

    def improve(
        self,
        form: Form,
        models: FloatArray,
        steps: int,
        tolerance: float = 0.0,
        memberships: FloatArray = _NO_MEMBERSHIPS,
        report: FloatArray = _NO_REPORT,
        guarded: bool = True,
    ) -> tuple[FloatArray, IntArray]:
        """Run EM on `models` in place, and return their log-likelihoods and flags."""
        layout = Layout(self.features, form)
        settings = loop.Settings(
            form.structure.shared, layout.width, form.covariance == "proportional",
            form.fixed_shares, float(form.df), float(form.shrinkage), float(form.smoothing),
            self.total if guarded else math.inf,
        )  # fmt: skip
        sphere = self.units[: None if form.covariance == "spherical" else 0]
        crossed = _NO_CELLS
        if self.features.categories or self.features.counts:
            cells, bounds, spans, values, links, count = self._crossed
            at = layout.probabilities.start
            values = np.append(np.zeros(at), values)
            crossed = cells, bounds + at, spans + at, values, links + np.array([0, at]), count
        likelihoods, flags = np.empty(len(models)), np.empty(len(models), dtype=np.int64)
        plain = self._missing is _NO_GAPS and crossed is _NO_CELLS
        loop.improve(
            self._numbers, self._weights, self.rounding, (sphere / sphere[:1]) ** 2,
            None if plain else self._missing, None if plain else crossed, settings, memberships,
            steps, tolerance * self.total, models, likelihoods, flags, report,
        )  # fmt: skip
        constants = self._constants(form.df)
        if len(report):
            report[:, -1] += constants
        shift = constants * self.total if isinstance(constants, float) else constants @ self.weights
        return likelihoods + shift, flags

    def _constants(self, df: float) -> FloatArray | float:
        """What each row's log density has whatever the parameters are."""
        p = len(self.centre)
        if self._missing is _NO_GAPS:
            return _normaliser(p, df) + self._fixed
        normalisers = np.array([_normaliser(p - m, df) for m in range(p + 1)])
        return np.asarray(normalisers[self._absent.sum(axis=1)] + self._fixed)

    @lazy
    def _fixed(self) -> FloatArray | float:
        logs = np.log(self.units)
        fixed = (
            -float(logs.sum()) if self._missing is _NO_GAPS else self._absent @ logs - logs.sum()
        )
        for distinct, levels in self._counted:
            fixed = fixed - np.array([*map(math.lgamma, distinct + 1), 0.0])[levels]
        return fixed

    @lazy
    def answers(self) -> list[IntArray]:
        """Each row's category in each categorical feature; one past the last if it is unknown."""
        found = []
        for f, part in self.features.categories.items():
            codes, column = self.features.codes[part], np.ascontiguousarray(self.values[:, f])
            levels = np.full(len(column), len(codes))
            for level, code in enumerate(codes):
                levels -= (column == code) * (len(codes) - level)
            found.append(levels)
        return found

    @lazy
    def scores(self) -> FloatArray:
        """The rows on the first principal axes of all features, where starts are looked for."""
        parts = [self.standardised]
        for answers, levels in zip(self.answers, self.features.levels, strict=True):
            parts.append(answers[:, None] == np.arange(levels))
        if self.features.counts:
            roots = np.sqrt(np.abs(self.values[:, self.features.counts]))
            centre, units = _standard(roots)
            parts.append(np.nan_to_num((roots - centre) / units))
        numbers = np.hstack(parts)
        numbers -= numbers.mean(axis=0)
        variances, axes = principal_axes(numbers, _AXES)
        return numbers @ axes[:, variances >= 1e-10 * variances[0]]

    @lazy
    def _counted(self) -> list[tuple[FloatArray, IntArray]]:
        """Each count's distinct values, and each row's among them; one past the last if missing."""
        found = []
        for f in self.features.counts:
            column = np.where(self.values[:, f] >= 0, self.values[:, f], np.inf)
            distinct = np.unique(column)
            found.append((distinct[distinct < np.inf], np.searchsorted(distinct, column)))
        return found

    @lazy
    def _crossed(self) -> tuple[NDArray[np.uint32], IntArray, IntArray, FloatArray, IntArray, int]:
        """What the kernel's `discrete` describes, with places counted from the probabilities."""
        bounds = np.append(0, np.cumsum(self.features.levels))
        counted = [distinct for distinct, _ in self._counted]
        spans = np.cumsum([bounds[-1] + 2 * len(counted), *map(len, counted)])
        starts, sizes = [*bounds[:-1], *spans[:-1]], [*np.diff(bounds), *np.diff(spans)]
        features = zip(
            [*self.answers, *(own for _, own in self._counted)], starts, sizes, strict=True
        )
        blocks: list[tuple[IntArray, list[int], list[tuple[int, int]]]] = []
        for levels, start, size in features:
            radix = int(levels.max(initial=0)) + 1
            # A cell costs a step as much for each of its features as a row does.
            if not blocks or 2 * math.prod(blocks[-1][1]) * radix * len(blocks[-1][1]) > min(
                len(self), 20_000
            ):
                blocks.append((np.zeros(len(self), dtype=np.int64), [], []))
            cells, radices, parts = blocks[-1]
            cells *= radix
            cells += levels
            radices.append(radix)
            parts.append((start, size))
        links, count = [], 0
        for cells, radices, parts in blocks:
            grid, (first, size) = np.indices(radices).reshape(len(radices), -1).T, np.array(parts).T
            cell, feature = np.nonzero(grid < size)
            links.append(np.column_stack([cell + count, grid[cell, feature] + first[feature]]))
            cells += count
            count += len(grid)
        stacked = np.array([cells for cells, _, _ in blocks], dtype=np.uint32).T
        values = np.concatenate([np.zeros(spans[0]), *counted])
        return self._tiled(stacked), bounds, spans, values, np.concatenate(links), count

    def _tiled(self, array: np.ndarray) -> np.ndarray:
        """(rows, ...) as (tiles, ..., rows of a tile)."""
        padded = np.zeros((self._tiles * self._length, *array.shape[1:]), dtype=array.dtype)
        padded[: len(array)] = array
        tiles = padded.reshape(self._tiles, self._length, *array.shape[1:])
        return np.ascontiguousarray(tiles.swapaxes(1, -1))


def _standard(numbers: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The mean and SD of each column's observed cells; 1 for the SD of a constant."""
    ones = np.ones(len(numbers))  # products with these sum a tall matrix's columns fastest
    counts: FloatArray | int = max(len(numbers), 1)
    centre = ones @ numbers / counts
    centred = numbers - centre
    if np.isnan(centre).any():
        seen = ~np.isnan(numbers)
        counts = np.maximum(ones @ seen, 1)
        centre = ones @ np.where(seen, numbers, 0) / counts
        centred = np.where(seen, numbers - centre, 0)
    extent = max(float(np.abs(centred).max(initial=0)), 1e-300)  # so that no square overflows
    units = np.sqrt(ones @ np.square(centred / extent) / counts) * extent
    return centre, np.where(units > 1e-14 * np.abs(centre), units, np.maximum(np.abs(centre), 1))


def _normaliser(p: int, df: float) -> float:
    if df == 0:
        return -p / 2 * math.log(2 * math.pi)
    return math.lgamma((df + p) / 2) - math.lgamma(df / 2) - p / 2 * math.log(df * math.pi)
