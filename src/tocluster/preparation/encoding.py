"""Nominal features as numbers, and all features on one scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.axes import principal_axes
from tocluster._core.scaling import Scaling
from tocluster.table.schema import Column

_ORDERING_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Categories:
    """The numbers that stand for each category of the column `feature`, (categories, numbers)."""

    feature: int
    numbers: FloatArray

    def apply(self, codes: FloatArray) -> FloatArray:
        padded = np.vstack([self.numbers, np.full(self.numbers.shape[1], np.nan)])
        return padded[np.nan_to_num(codes, nan=-1).astype(np.int64)]


@dataclass(frozen=True, eq=False)
class Encoding:
    """A nominal feature's first number takes its place, and any others follow the last feature."""

    categories: tuple[Categories, ...] = ()
    scaling: Scaling | None = None

    def apply(self, cells: FloatArray) -> FloatArray:
        """A missing cell stays missing."""
        numbers = cells if self.scaling is None else self.scaling.apply(cells)
        if not self.categories:
            return numbers
        blocks = [one.apply(cells[:, one.feature]) for one in self.categories]
        numbers = np.hstack([numbers, *(block[:, 1:] for block in blocks)])
        for one, block in zip(self.categories, blocks, strict=True):
            numbers[:, one.feature] = block[:, 0]
        return numbers


def indicators(filled: FloatArray, features: Sequence[Column]) -> tuple[Categories, ...]:
    """Each nominal feature's categories equally far apart, with a total variance of 1."""
    found = []
    for j, codes in _nominal(filled, features):
        from scipy.linalg import helmert

        shares = np.bincount(codes, minlength=len(features[j].levels)) / len(codes)
        corners = helmert(len(shares)).T
        spread = np.sqrt(1 - shares @ shares) or 1.0
        found.append(Categories(j, (corners - shares @ corners) / spread))
    return tuple(found)


def ranks(filled: FloatArray, features: Sequence[Column]) -> tuple[Categories, ...]:
    """Each nominal feature as one standardised number, for a method that wants one column each.

    Its categories take the order of their means on the first principal component of all features,
    as in multiple correspondence analysis.
    """
    if not (spread_out := indicators(filled, features)):
        return ()
    some = filled[:: len(filled) // _ORDERING_ROWS + 1]
    numbers = Encoding(spread_out, Scaling.of(some)).apply(some)
    numbers -= numbers.mean(axis=0)
    scores = numbers @ principal_axes(numbers, 1)[1][:, 0]
    found = []
    for j, codes in _nominal(some, features):
        sizes = np.bincount(codes, minlength=len(features[j].levels))
        means = np.bincount(codes, scores, len(sizes)) / np.maximum(sizes, 1)
        rank = means.argsort(kind="stable").argsort().astype(np.float64)
        found.append(Categories(j, Scaling.of(rank[codes, None]).apply(rank[:, None])))
    return tuple(found)


def _nominal(filled: FloatArray, features: Sequence[Column]) -> list[tuple[int, IntArray]]:
    nominal = (j for j, feature in enumerate(features) if feature.kind == "nominal")
    return [(j, filled[:, j].astype(np.int64)) for j in nominal]
