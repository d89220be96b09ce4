"""What a column is, and what it is used for."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray

Kind: TypeAlias = Literal["continuous", "count", "ordinal", "binary", "nominal"]
Role: TypeAlias = Literal[
    "feature", "descriptor", "subject", "weight", "frequency", "outcome", "covariate", "unused"
]
KINDS: tuple[Kind, ...] = get_args(Kind)

MOST_LEVELS = 12
"""Numbers with no more distinct values than this, and twice as many rows, are ordinal."""


@dataclass(frozen=True)
class Column:
    """A column whose values mean something."""

    name: str
    kind: Kind
    role: Role = "feature"
    levels: tuple[str, ...] = ()
    """Of an ordinal, binary or nominal column: its categories as the user reads them, in order."""
    codes: tuple[float, ...] = ()
    """The ascending values that stand for them; a nominal column's are 0, 1, 2 and so on."""

    @property
    def categorical(self) -> bool:
        return self.kind in ("ordinal", "binary", "nominal")


def is_item(levels: IntArray | int, rows: IntArray | int) -> np.ndarray:
    """Whether numbers with so many distinct values in so many rows are ordinal or binary."""
    return np.asarray(levels <= np.minimum(MOST_LEVELS, rows // 2))


def column_of_numbers(name: str, values: FloatArray) -> Column:
    """The kind of a column of which nothing is known but its numbers; NaN is missing."""
    seen = values[~np.isnan(values)]
    codes = np.unique(seen)
    if not is_item(len(codes), len(seen)):
        return Column(name, "continuous")
    levels = tuple(f"{code:.6g}" for code in codes)
    kind: Kind = "binary" if len(codes) <= 2 else "ordinal"
    return Column(name, kind, levels=levels, codes=tuple(codes.tolist()))
