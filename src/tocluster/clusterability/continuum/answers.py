"""A table as patterns of categorical answers."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.axes import principal_axes
from tocluster._core.lazy import lazy
from tocluster._kernels.lanes import LANES
from tocluster.clusterability.continuum import constants as tuned
from tocluster.clusterability.ties import Levels, find_levels, row_keys
from tocluster.models.mixture import Stack
from tocluster.models.mixture.layout import Features
from tocluster.table.schema import Column


@dataclass(frozen=True, eq=False)
class Answers:
    """Each distinct row once, with its weight, in an order that ignores how the rows came.

    The first few come again with no weight, to make up a number that many data sets share.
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
        weights = np.bincount(pattern_of, weights, len(first) + -len(first) % LANES).astype(float)
        patterns = codes.take(first.take(np.arange(len(weights)), mode="wrap"), axis=0)
        levels = whole.max(axis=1, initial=0).astype(np.int64) + 1
        return cls(patterns, levels, np.concatenate([[0], levels.cumsum()]), weights, pattern_of)

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def n_parameters(self) -> int:
        """Of one set of probabilities."""
        return len(self.shares) - len(self.levels)

    @lazy
    def total(self) -> float:
        return float(self.weights.sum())

    @lazy
    def places(self) -> NDArray[np.uint32]:
        """The codes among all categories; a missing one is past the last."""
        return np.array(
            np.fmin(self.codes + self.bounds[:-1], self.bounds[-1]), np.uint32, order="C"
        )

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

    @property
    def sort(self) -> Hashable:
        """Equal for answers that can be in one `stack`."""
        return len(self), self.total, self.levels.tobytes()

    def stack(self, codes: FloatArray, weights: FloatArray) -> Stack:
        """Sets of answers to these features, as a mixture takes them."""
        places = np.arange(self.bounds[-1], dtype=np.float64) - self.bounds[:-1].repeat(self.levels)
        features = Features(("categorical",) * len(self.levels), self.levels, places)
        return Stack(codes, features, weights, *np.empty((3, len(codes), 0)))


def coded(cells: FloatArray, features: Sequence[Column], *, banded: bool) -> FloatArray:
    """Categories as 0, 1, 2 and so on.

    If `banded`, long scales and measurements are cut into quartiles and rare categories pooled.
    """
    seen = ~np.isnan(cells.T)
    if not seen.all():  # a missing cell joins the highest category, so that it adds none
        cells = np.fmin(cells, np.fmax.reduce(cells, initial=np.finfo(float).min))
    codes = find_levels(cells)
    if banded:
        ordered = np.array([feature.kind != "nominal" for feature in features])
        for j in np.flatnonzero(ordered & (codes.max(axis=1) >= tuned.MOST_CATEGORIES)):
            cuts = np.quantile(codes[j, seen[j]], np.arange(1, tuned.BINS) / tuned.BINS)
            codes[j] = np.unique(cuts.searchsorted(codes[j]), return_inverse=True)[1]
        codes = _pooled(codes, seen, ordered)
    return np.where(seen, codes, np.nan).T


def _pooled(codes: Levels, seen: BoolArray, ordered: BoolArray) -> Levels:
    """With each rare category joined to the nearest common one, or else to the other rare ones."""
    width = int(codes.max()) + 1
    places = codes + np.arange(0, len(codes) * width, width)[:, None]
    counts = np.bincount(places[seen], minlength=len(codes) * width).reshape(-1, width)
    common = counts >= tuned.RARE
    rare = (counts > 0) & ~common
    if not rare.any():
        return codes
    each, passed = np.arange(width), common.cumsum(axis=1)
    below = np.maximum.accumulate(np.where(common, each, -2 * width), axis=1)
    above = np.minimum.accumulate(np.where(common, each, 3 * width)[:, ::-1], axis=1)[:, ::-1]
    nearest = passed - (each - below <= above - each)
    apart = common * (passed - 1 + rare.any(axis=1, keepdims=True))
    joined = np.where(ordered[:, None] & (passed[:, -1:] > 1), nearest, apart)
    return np.asarray(joined.take(places), np.int32)
