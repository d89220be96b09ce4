"""What a fitted clusterer leaves behind: a way to place any rows."""

from typing import Protocol

from tocluster._core.arrays import FloatArray


class Assigner(Protocol):
    """A frozen dataclass of arrays, numbers and text, so that it can be saved."""

    def memberships(self, values: FloatArray) -> FloatArray:
        """(rows, clusters), each row summing to 1; the largest is the row's cluster."""
        ...
