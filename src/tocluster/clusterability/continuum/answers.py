"""A table as patterns of categorical answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.axes import principal_axes
from tocluster._core.lazy import lazy
from tocluster._kernels.lanes import LANES
from tocluster.clusterability.continuum import constants as tuned
from tocluster.clusterability.ties import row_keys
from tocluster.models.mixture import Rows
from tocluster.table.schema import Column


@dataclass(frozen=True, eq=False)
class Answers:
    """Each distinct row once, with its weight, in an order that ignores how the rows came.

    Repeats of no weight round the patterns up to a number that many data sets share.
    """

    codes: FloatArray
    """Patterns by features: 0, 1, 2 and so on, or NaN."""
    levels: IntArray
    bounds: IntArray
    """Among all categories, feature f has `bounds[f]:bounds[f + 1]`."""
    weights: FloatArray
    pattern_of: IntArray
    """For each row of the table."""

    @classmethod
    def of(cls, codes: FloatArray, weights: FloatArray | None = None) -> "Answers":
        whole = np.fmax(codes.T, -1).astype(np.int32)
        _, first, pattern_of = np.unique(row_keys(whole), return_index=True, return_inverse=True)
        count = len(first) + -len(first) % LANES
        weights = np.bincount(pattern_of, weights, count).astype(np.float64)
        levels = whole.max(axis=1, initial=0).astype(np.int64) + 1
        bounds = np.concatenate([[0], levels.cumsum()])
        return cls(
            codes[first.take(np.arange(count), mode="wrap")], levels, bounds, weights, pattern_of
        )

    def __len__(self) -> int:
        return len(self.codes)

    @lazy
    def total(self) -> float:
        return float(self.weights.sum())

    @lazy
    def places(self) -> NDArray[np.uint32]:
        """The codes among all categories; a missing one is past the last."""
        return np.fmin(self.codes + self.bounds[:-1], self.bounds[-1]).astype(np.uint32, order="C")

    @lazy
    def indicators(self) -> FloatArray:
        """Patterns by categories, feature after feature; all of a missing cell's are 0."""
        indicators = np.zeros((len(self), self.bounds[-1] + 1))
        indicators[np.arange(len(self))[:, None], self.places] = 1
        return indicators[:, :-1]

    @lazy
    def counts(self) -> FloatArray:
        return self.weights @ self.indicators

    @lazy
    def shares(self) -> FloatArray:
        """Of each category, within its feature."""
        return (self.counts + 0.01) / self.by_feature(self.counts + 0.01)

    def by_feature(self, values: FloatArray) -> FloatArray:
        """In each category's place along the last axis, the sum over its feature's categories."""
        return np.add.reduceat(values, self.bounds[:-1], axis=-1).repeat(self.levels, axis=-1)

    @lazy
    def first_slopes(self) -> FloatArray:
        """For the most traits: from principal axes, as in multiple correspondence analysis."""
        residuals = self.indicators - self.by_feature(self.indicators) * self.shares
        scale = np.sqrt(self.weights[:, None] * len(self) / self.total / self.shares)
        variances, axes = principal_axes(residuals * scale, max(tuned.TRAITS))
        strengths = np.sqrt(np.maximum(variances - 0.8, 0.05))
        slopes = np.zeros((max(tuned.TRAITS), len(self.shares)))
        slopes[: len(variances)] = 1.2 * strengths[:, None] * axes.T / np.sqrt(self.shares)
        return np.clip(slopes, -2.5, 2.5)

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
