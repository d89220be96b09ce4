"""A table as patterns of categorical answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster.clusterability.continuum import constants as tuned
from tocluster.clusterability.ties import row_keys
from tocluster.models.mixture import Rows
from tocluster.table.schema import Column


@dataclass(frozen=True)
class Answers:
    """Each distinct row once, with its weight, in an order that ignores how the rows came."""

    codes: FloatArray
    """Patterns by features: 0, 1, 2 and so on, or NaN."""
    levels: IntArray
    weights: FloatArray
    pattern_of: IntArray
    """For each row of the table."""
    indicators: FloatArray
    """Patterns by categories, feature after feature; all of a missing cell's are 0."""
    shares: FloatArray
    """Of each category, within its feature."""

    @classmethod
    def of(cls, codes: FloatArray, weights: FloatArray | None = None) -> "Answers":
        keys = row_keys(np.nan_to_num(codes.T, nan=-1).astype(np.int32))
        _, first, pattern_of = np.unique(keys, return_index=True, return_inverse=True)
        codes, weights = codes[first], np.bincount(pattern_of, weights).astype(np.float64)
        levels = np.nan_to_num(codes).max(axis=0).astype(np.int64) + 1
        places = np.concatenate([np.arange(count) for count in levels])
        indicators = (np.repeat(codes, levels, axis=1) == places).astype(np.float64)
        counts = weights @ indicators + 0.01
        return cls(codes, levels, weights, pattern_of, indicators, counts / _sums(counts, levels))

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def total(self) -> float:
        return float(self.weights.sum())

    def by_feature(self, values: FloatArray) -> FloatArray:
        """In each category's place along the last axis, the sum over its feature's categories."""
        return _sums(values, self.levels)

    def rows(self) -> Rows:
        """As a mixture takes them."""
        columns = [Column("", "nominal", codes=tuple(range(count))) for count in self.levels]
        return Rows.of(self.codes, columns, self.weights)


def coded(cells: FloatArray, features: Sequence[Column], *, banded: bool) -> FloatArray:
    """Categories as 0, 1, 2 and so on.

    If `banded`, long scales and measurements are cut into quartiles and rare categories pooled.
    """
    codes = np.full(cells.shape, np.nan)
    for j, feature in enumerate(features):
        seen = ~np.isnan(cells[:, j])
        levels, column = np.unique(cells[seen, j], return_inverse=True)
        if banded and feature.kind != "nominal" and len(levels) > tuned.MOST_CATEGORIES:
            cuts = np.quantile(column, np.arange(1, tuned.BINS) / tuned.BINS)
            column = np.unique(cuts.searchsorted(column), return_inverse=True)[1]
        codes[seen, j] = _pooled(column, ordered=feature.kind != "nominal") if banded else column
    return codes


def _pooled(column: IntArray, *, ordered: bool) -> IntArray:
    """With each rare category joined to the nearest common one, or else to the other rare ones."""
    counts = np.bincount(column)
    each, common = np.arange(len(counts)), np.flatnonzero(counts >= tuned.RARE)
    if ordered and len(common) > 1:
        joined = np.abs(each[:, None] - common).argmin(axis=1)
    else:
        joined = np.where(counts >= tuned.RARE, each, -1)
    return np.unique(joined, return_inverse=True)[1][column]


def _sums(values: FloatArray, levels: IntArray) -> FloatArray:
    return np.repeat(np.add.reduceat(values, levels.cumsum() - levels, axis=-1), levels, axis=-1)
