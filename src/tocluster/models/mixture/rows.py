"""One data set of a stack."""

from collections.abc import Sequence

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.lazy import lazy
from tocluster.models.mixture.stack import Stack
from tocluster.table.schema import Column


class Rows:
    """Rows of features of any kinds, with NaN for a missing value, and their weights."""

    def __init__(self, stack: Stack, place: int = 0) -> None:
        self.stack, self.place, self.features = stack, place, stack.features
        self.values: FloatArray = stack.values[place]
        self.weights: FloatArray = stack.weights[place]
        self.centre: FloatArray = stack.centre[place]
        self.units: FloatArray = stack.units[place]
        self.rounding: FloatArray = stack.rounding[place]
        self.standardised: FloatArray = stack.standardised[place]
        self.total = float(stack.totals[place])

    @classmethod
    def of(
        cls,
        values: FloatArray,
        columns: Sequence[Column] | None = None,
        weights: FloatArray | None = None,
        grain: FloatArray | None = None,
    ) -> "Rows":
        """As `Stack.of`, for a stack of one."""
        return cls(Stack.of(values[None], columns, _one(weights), _one(grain)))

    def like(self, values: FloatArray, weights: FloatArray | None = None) -> "Rows":
        """Other rows of these features, to which the same models apply."""
        return Rows(self.stack.like(values[None], [self.place], _one(weights)))

    def __len__(self) -> int:
        return len(self.values)

    @lazy
    def answers(self) -> list[IntArray]:
        return [levels[self.place] for levels in self.stack.answers]


def _one(array: FloatArray | None) -> FloatArray | None:
    return None if array is None else array[None]
