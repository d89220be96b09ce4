"""A model that was fitted to a few linear combinations of the features."""

from dataclasses import dataclass

from tocluster._core.arrays import FloatArray
from tocluster.models.assigner import Assigner


@dataclass(frozen=True, eq=False)
class Projected:
    centre: FloatArray
    axes: FloatArray
    """(features, dimensions)."""
    assigner: Assigner

    def memberships(self, values: FloatArray) -> FloatArray:
        return self.assigner.memberships((values - self.centre) @ self.axes)
