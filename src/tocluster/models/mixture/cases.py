"""Rows that are alike as one row with a count, which is what makes item data quick to fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster.models.mixture.model import Mixture
from tocluster.models.mixture.rows import Rows
from tocluster.table.schema import Column


@dataclass(frozen=True, eq=False)
class Cases:
    """The distinct rows of a table, in an order that does not depend on the table's."""

    rows: Rows
    """Their weights are `counts` times `weights`."""
    counts: FloatArray
    weights: FloatArray
    """The sampling weight of one case; over all cases, these average 1."""
    of_row: IntArray
    """Which of them each row of the table is."""

    @classmethod
    def of(
        cls,
        values: FloatArray,
        columns: Sequence[Column] | None = None,
        weights: FloatArray | None = None,
        frequencies: FloatArray | None = None,
    ) -> "Cases":
        weights = np.ones(len(values)) if weights is None else weights
        first, of_row = _distinct(values, weights)
        counts = np.bincount(of_row, frequencies).astype(np.float64)
        own = weights[first] / np.average(weights[first], weights=counts)
        values = values[first]
        seen = columns and list(map(_as_seen, columns, values.T))
        return cls(Rows.of(values, seen, counts * own), counts, own, of_row)

    @property
    def n(self) -> int:
        return round(float(self.counts.sum()))

    @property
    def design_effect(self) -> float:
        """By what factor unequal weights multiply a variance (Kish 1965)."""
        return float(np.average(self.weights**2, weights=self.counts))

    def redrawn(self, mixture: Mixture, most: int, rng: np.random.Generator) -> Rows:
        """Rows from `mixture` with these cases' weights and missing cells, for at most so many."""
        if self.n <= most:
            like = np.repeat(np.arange(len(self.rows)), self.counts.astype(np.int64))
        else:
            like = rng.choice(len(self.rows), most, p=self.counts / self.counts.sum())
        values, weights = mixture.draw(len(like), rng)[0], self.weights[like]
        values[np.isnan(self.rows.values)[like]] = np.nan
        if mixture.continuous:
            return self.rows.like(values, weights)
        first, of_row = _distinct(values, weights)
        return self.rows.like(values[first], np.bincount(of_row, weights).astype(np.float64))


def _as_seen(column: Column, values: FloatArray) -> Column:
    """A category that no one chose takes no parameter."""
    chosen = tuple(code for code in column.codes if code in values)
    return replace(column, codes=chosen or column.codes[:1])


def _distinct(values: FloatArray, weights: FloatArray) -> tuple[IntArray, IntArray]:
    """The first row of each kind, and each row's kind."""
    keys = np.ascontiguousarray(np.column_stack([values, weights]))
    whole_rows = keys.view(f"V{keys[0].nbytes}")[:, 0]
    _, first, of_row = np.unique(whole_rows, return_index=True, return_inverse=True)
    return first, of_row
