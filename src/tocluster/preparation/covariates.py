"""A covariate as the columns of a regression."""

from dataclasses import dataclass, replace

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.scaling import Scaling
from tocluster.table.schema import Column

_KNOTS = {3: (0.1, 0.5, 0.9), 5: (0.05, 0.275, 0.5, 0.725, 0.95)}  # Harrell (2015)
_ROWS_FOR_KNOTS = {3: 50, 5: 200}
_CANDIDATES = 40


@dataclass(frozen=True, eq=False)
class Covariate:
    """Categories get an indicator each, and a measurement a restricted cubic spline."""

    column: Column
    knots: FloatArray
    """Of a measurement; with only two, its effect is a straight line."""
    candidates: FloatArray
    """What a missing value could be."""
    shares: FloatArray
    """How common each candidate is."""
    scaling: Scaling

    @classmethod
    def of(cls, column: Column, values: FloatArray) -> "Covariate":
        seen = values[~np.isnan(values)]
        if column.categorical:
            knots, (candidates, counts) = np.zeros(0), np.unique(seen, return_counts=True)
        else:
            enough = [count for count, rows in _ROWS_FOR_KNOTS.items() if len(seen) >= rows]
            knots = np.unique(np.quantile(seen, _KNOTS[max(enough)] if enough else (0, 1)))
            knots = knots if len(knots) > 2 else np.array([seen.min(), seen.max()])
            candidates = np.quantile(seen, (np.arange(_CANDIDATES) + 0.5) / _CANDIDATES)
            counts = np.ones(_CANDIDATES, np.int64)
        made = cls(column, knots, candidates, counts / counts.sum(), Scaling.none(1))
        return replace(made, scaling=Scaling.of(made.design(seen)))

    def design(self, values: FloatArray) -> FloatArray:
        """(rows, columns), standardised; the average, which is 0, for a missing value."""
        if self.column.categorical:
            known = np.isin(values, self.candidates)
            columns = (values[:, None] == self.candidates[1:]).astype(np.float64)
        else:
            known = ~np.isnan(values)
            columns = _spline(np.where(known, values, self.knots[0]), self.knots)
        return np.where(known[:, None], self.scaling.apply(columns), 0)


def _spline(values: FloatArray, knots: FloatArray) -> FloatArray:
    """Cubic between the knots, and straight beyond them."""
    x, at = ((one - knots[0]) / (knots[-1] - knots[0]) for one in (values, knots))
    cubes = np.maximum(x[:, None] - at, 0) ** 3
    slopes = (cubes[:, :-1] - cubes[:, -1:]) / (1 - at[:-1])
    return np.column_stack([x, slopes[:, :-1] - slopes[:, -1:]])
