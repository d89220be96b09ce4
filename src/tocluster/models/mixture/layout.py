"""Which feature is of which kind, and where the kernel keeps its parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.lazy import lazy
from tocluster._kernels.mixture.elementary import MEANS
from tocluster.models.mixture.form import Form
from tocluster.table.schema import Column


@dataclass(frozen=True, eq=False)
class Features:
    """The features of a mixture, in the order of the data's columns."""

    kinds: tuple[str, ...]
    """Each is continuous, categorical or count; or unused, if its column has that role."""
    levels: IntArray
    """The number of categories of each categorical feature."""
    codes: FloatArray
    """The values that stand for those categories, feature after feature."""

    @staticmethod
    def of(columns: Sequence[Column]) -> "Features":
        kinds = tuple(map(_kind, columns))
        coded = [column.codes for column in columns if _kind(column) == "categorical"]
        levels = np.array([len(codes) for codes in coded], dtype=np.int64)
        return Features(kinds, levels, np.array([code for codes in coded for code in codes], float))

    @staticmethod
    @lru_cache(64)
    def plain(count: int) -> "Features":
        """So many continuous ones."""
        return Features(("continuous",) * count, np.empty(0, int), np.empty(0))

    def columns_of(self, kind: str) -> list[int]:
        return [f for f, own in enumerate(self.kinds) if own == kind]

    @lazy
    def continuous(self) -> list[int]:
        return self.columns_of("continuous")

    @lazy
    def counts(self) -> list[int]:
        return self.columns_of("count")

    @lazy
    def categories(self) -> dict[int, slice]:
        """For each categorical feature, its part of `codes` and of a mixture's probabilities."""
        ends = np.cumsum(self.levels).tolist()
        parts = zip(self.columns_of("categorical"), [0, *ends], ends, strict=False)
        return {f: slice(start, end) for f, start, end in parts}

    def parameters(self, form: Form, k: int) -> int:
        """How many of a mixture's parameters are free."""
        p, (shared, correlated) = len(self.continuous), form.structure
        spread = (1 if shared else k) * (p * (p + 1) // 2 if correlated else p)
        if p and form.covariance == "spherical":
            spread = k
        if p and form.covariance == "proportional":
            spread += k - 1
        each = p + len(self.codes) - len(self.levels) + len(self.counts)
        return k - 1 + k * each + spread + (len(self.counts) if form.overdispersed else 0)


class Layout:
    """The parts of a component's row in the kernel's model."""

    def __init__(self, features: Features, form: Form) -> None:
        p, q = len(features.continuous), len(features.counts)
        self.width = max(p, 1) if form.structure.correlated else 1
        self.means = slice(MEANS, MEANS + p)
        self.shape = _after(self.means, p * self.width)
        self.variances = slice(
            self.shape.start, self.shape.stop, self.width + 1 if self.width > 1 else 1
        )
        self.probabilities = _after(self.shape, len(features.codes))
        self.rates = _after(self.probabilities, q)
        self.dispersions = _after(self.rates, q)
        self.length: int = self.dispersions.stop


def _kind(column: Column) -> str:
    if column.role == "unused":
        return "unused"
    return "categorical" if column.categorical else column.kind


def _after(part: slice, length: int) -> slice:
    return slice(part.stop, part.stop + length)
