"""Each cluster's centre and spread, whatever found it: enough to tell a row that is like none."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray, indicator
from tocluster._core.scaling import Scaling
from tocluster._core.stacks import some
from tocluster.models.discriminant import shrinkage
from tocluster.models.mixture import Form, Mixture, Rows, fit
from tocluster.models.sampling import sample_keeping_groups
from tocluster.preparation.skew import Logarithm, transformed
from tocluster.table.schema import Column

_ROWS, _MOST_CORRELATED = 5_000, 100
_FAR, _BEYOND_THE_FITTED = 4.5, 1.5  # in SDs of a distance that was made normal
_ROWS_AT_ONCE = 100_000


@dataclass(frozen=True, eq=False)
class Outline:
    logarithms: tuple[Logarithm, ...]
    scaling: Scaling
    mixture: Mixture
    """A component for each cluster."""
    limit: float

    @classmethod
    def of(
        cls,
        values: FloatArray,
        features: Sequence[Column],
        logarithms: tuple[Logarithm, ...],
        labels: IntArray,
    ) -> "Outline":
        rows = sample_keeping_groups(labels, _ROWS, np.random.default_rng(0))
        rows = rows[labels[rows] >= 0]
        cells = transformed(some(values, rows), logarithms)
        categorical = np.array([feature.categorical for feature in features])
        scaling = Scaling.of(cells)
        scaling.centre[categorical], scaling.spread[categorical] = 0, 1
        columns = [x if x.categorical else Column(x.name, "continuous") for x in features]
        p = int(np.count_nonzero(~categorical))
        covariance = "proportional" if p <= _MOST_CORRELATED else "tied-diagonal"
        form = Form(covariance, shrinkage=shrinkage(len(rows), p), smoothing=0.5)
        start = indicator(labels[rows], int(labels.max()) + 1)
        scaled = scaling.apply(cells)
        mixture = fit(Rows.of(scaled, columns), form, start, steps=1).mixture
        fitted = _remoteness(mixture, scaled)
        limit = max(_FAR, float(np.quantile(fitted, 0.99)) + _BEYOND_THE_FITTED)
        return cls(logarithms, scaling, mixture, limit)

    def unlike(self, values: FloatArray) -> BoolArray:
        """Which rows lie, on their measurements, far beyond the rows of every cluster."""
        blocks = np.array_split(values, len(values) // _ROWS_AT_ONCE + 1)
        scaled = (self.scaling.apply(transformed(block, self.logarithms)) for block in blocks)
        return np.concatenate([_remoteness(self.mixture, one) for one in scaled]) > self.limit

    def draw(self, n: int, rng: np.random.Generator) -> tuple[FloatArray, IntArray]:
        scaled, labels = self.mixture.draw(n, rng)
        values = self.scaling.undo(scaled)
        for one in self.logarithms:
            values[:, one.feature] = one.undo(values[:, one.feature])
        return values, labels


def _remoteness(mixture: Mixture, scaled: FloatArray) -> FloatArray:
    """The distance to the nearest component as a normal deviate (Wilson and Hilferty 1931)."""
    measured = np.array(mixture.kinds) == "continuous"
    cells = np.maximum((~np.isnan(scaled) & measured).sum(axis=1), 1)
    squares, variance = mixture.squared_distances(scaled).min(axis=1), 2 / (9 * cells)
    return np.asarray((np.cbrt(squares / cells) - 1 + variance) / np.sqrt(variance))
