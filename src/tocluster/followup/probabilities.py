"""How likely each row is to belong to each cluster, and how well the data settle that."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster.models.mixture import Fit, Form, Rows, fit
from tocluster.table.schema import Column

# EM creeps where classes overlap, and stopped early it finds them further apart than they are.
_STEPS, _TOLERANCE = 1000, 1e-7
_REFITS, _REFITTED_ROWS, _REFITTED_IN_A_CLUSTER = 40, 1000, 100


@dataclass(frozen=True, eq=False)
class ClassModel:
    """A mixture with a component for each cluster, and the rows that it describes."""

    form: Form
    values: FloatArray
    features: tuple[Column, ...]

    def fitted(self, start: FloatArray, weights: FloatArray, rows: np.ndarray) -> Fit:
        """To some of the rows, by maximum likelihood from their memberships `start`."""
        own = Rows.of(self.values[rows], self.features, weights[rows])
        return fit(own, self.form, start[rows].T, _STEPS, _TOLERANCE)


@dataclass(frozen=True, eq=False)
class Probabilities:
    values: FloatArray
    """(rows, clusters)."""
    model: ClassModel | None = None
    """What gave them, if it can be fitted again."""

    def of_rows(self, rows: np.ndarray) -> "Probabilities":
        model = self.model and replace(self.model, values=self.model.values[rows])
        return Probabilities(self.values[rows], model)

    @property
    def refitted_rows(self) -> int:
        rarest = max(float(self.values.mean(axis=0).min()), 1e-9)
        return min(len(self.values), max(_REFITTED_ROWS, int(_REFITTED_IN_A_CLUSTER / rarest)))

    def resampled(
        self, weights: FloatArray, rows: np.ndarray, rng: np.random.Generator
    ) -> Iterator[FloatArray]:
        """Those of `rows` under models that are fitted to bootstrap samples of `refitted_rows`."""
        if self.model is None:
            return
        # In an order that only the values decide, so that a shuffled table gets the same samples.
        order = np.lexsort(self.values.round(6).T)
        for _ in range(_REFITS):
            drawn = rng.choice(order, self.refitted_rows)
            again = self.model.fitted(self.values, weights, drawn)
            if not again.degenerate:
                yield again.mixture.memberships(self.model.values[rows])
