"""What a column is, and what it is used for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray

Kind: TypeAlias = Literal[
    "continuous", "count", "ordinal", "binary", "nominal",
    "identifier", "date", "text", "metadata", "constant", "empty",
]  # fmt: skip
KINDS: tuple[Kind, ...] = ("continuous", "count", "ordinal", "binary", "nominal")
"""The kinds of a feature or a descriptor. The others say why a column is neither."""
Role: TypeAlias = Literal[
    "feature", "descriptor", "subject", "weight", "frequency", "outcome", "covariate", "unused"
]

MOST_LEVELS = 12
"""Numbers with no more distinct values than this, and twice as many rows, are ordinal."""
_LEAST_SKEW = 0.5  # of a count; a test score that happens to start at 0 has less
_GLANCE = 40  # rows enough to show that most continuous columns are so


@dataclass(frozen=True)
class Column:
    """One column of the user's table."""

    name: str
    kind: Kind
    role: Role = "feature"
    levels: tuple[str, ...] = ()
    """Of an ordinal, binary or nominal column: its categories as the user reads them, in order."""
    codes: tuple[float, ...] = ()
    """The ascending values that stand for them; a nominal column's are 0, 1, 2 and so on."""
    stored: tuple[float, ...] = ()
    """Where a file keeps nominal levels as labelled numbers, those numbers."""
    basis: str = ""
    """Of a component that reading made of a large matrix: what tells it from any other data's."""
    missing: tuple[str, ...] = field(default=(), compare=False)
    """What the user declared to mean "missing" in it, which holds for new rows too."""
    subject: str = field(default="", compare=False)
    """The column by which each subject's rows became one, as new rows' will."""
    reason: str = ""
    """Why it is no feature."""
    excluded: bool = False
    """Whether the user left it out."""

    @property
    def categorical(self) -> bool:
        return self.kind in ("ordinal", "binary", "nominal")

    @property
    def used(self) -> bool:
        return self.role == "feature"

    @property
    def usable(self) -> bool:
        """Whether it is worth offering as a feature."""
        return self.kind not in ("text", "constant", "empty")


def is_item(levels: IntArray | int, rows: IntArray | int) -> np.ndarray:
    """Whether numbers with so many distinct values in so many rows are ordinal or binary."""
    return np.asarray(levels <= np.minimum(MOST_LEVELS, rows // 2))


def column_of_numbers(name: str, values: FloatArray) -> Column:
    """The kind of a column of which nothing is known but its numbers; NaN is missing."""
    return columns_of_numbers([name], values[:, None])[0]


def columns_of_numbers(names: Sequence[str], values: FloatArray) -> tuple[Column, ...]:
    """The same for each column of a matrix."""
    top = np.sort(values[:_GLANCE], axis=0)
    varied = (top[1:] > top[:-1]).sum(axis=0) >= MOST_LEVELS
    settled = varied & ((top < 0) | (np.floor(top) < top)).any(axis=0)
    return tuple(
        Column(name, "continuous") if is_settled else _examined(name, values[:, j])
        for j, (name, is_settled) in enumerate(zip(names, settled.tolist(), strict=True))
    )


def are_whole(values: FloatArray) -> bool:
    """Whether none has a fraction; NaN has none."""
    return not any((np.floor(some) < some).any() for some in (values[:_GLANCE], values))


def item(name: str, codes: FloatArray, labels: Mapping[float, str] | None = None) -> Column:
    """An ordinal or binary column with these ascending values."""
    levels = tuple((labels or {}).get(code) or f"{code:.12g}" for code in codes.tolist())
    kind: Kind = "binary" if len(codes) <= 2 else "ordinal"
    return Column(name, kind, levels=levels, codes=tuple(codes.tolist()))


def _examined(name: str, values: FloatArray) -> Column:
    seen = values[~np.isnan(values)]
    codes = np.unique(seen)
    if is_item(len(codes), len(seen)):
        return item(name, codes)
    if len(codes) > 2 and codes[0] in (0, 1) and codes[-1] < 1e15 and are_whole(codes):
        centred = seen - seen.mean()
        squares = centred * centred
        if (squares * centred).mean() > _LEAST_SKEW * squares.mean() ** 1.5:
            return Column(name, "count")
    return Column(name, "continuous")
