"""One table on its way to a test or a clusterer. Each form is worked out when needed."""

from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.lazy import lazy
from tocluster._core.scaling import Scaling
from tocluster._core.seeds import stream
from tocluster.preparation.encoding import Encoding, ranks
from tocluster.preparation.filling import Filler, as_recorded
from tocluster.preparation.record import Preparation
from tocluster.preparation.skew import Logarithm, logarithms, transformed
from tocluster.table.schema import Column, column_of_numbers

_KEY = 50  # streams of the seed that nothing else uses


@dataclass(frozen=True, eq=False)
class Prepared:
    values: FloatArray
    """Rows by features as they were recorded, with NaN for what is missing."""
    declared: tuple[Column, ...] | None
    """What each feature is; None for bare numbers."""
    seed: int
    transform: bool = True

    @lazy
    def features(self) -> tuple[Column, ...]:
        return tuple(map(self._feature, range(self.values.shape[1])))

    @lazy
    def logarithms(self) -> tuple[Logarithm, ...]:
        if not self.transform:
            return ()
        return logarithms(self.values, lambda j: not self._feature(j).categorical)

    @lazy
    def cells(self) -> FloatArray:
        """For a model: strong skew is taken out, and missing cells and nominal codes stay."""
        return transformed(self.values, self.logarithms)

    @lazy
    def complete(self) -> bool:
        return not np.isnan(self.values).any()

    @lazy
    def filler(self) -> Filler:
        return Filler.of(self.cells[self._order], self.features, stream(self.seed, _KEY))

    @lazy
    def filled(self) -> FloatArray:
        """The cells, with one draw for each that is missing."""
        return self.cells if self.complete else self._filled(1)

    def redrawn(self, again: int) -> FloatArray:
        """`numbers` with other draws for the missing cells."""
        return self.ranked.apply(self._filled(1 + again))

    def _filled(self, draw: int) -> FloatArray:
        rng, filled = stream(self.seed, _KEY, draw), self.cells.copy()
        rows = self._order[np.isnan(filled[self._order]).any(axis=1)]
        draws = rng.random(len(rows)), rng.standard_normal((len(rows), self.filler.width))
        filled[rows] = self.filler.complete(filled[rows], *draws)
        return as_recorded(filled, self.cells)

    @property
    def drawn(self) -> float:
        """The share of the cells that were drawn from several components, which deepens a dip."""
        mixture = None if self.complete else self.filler.mixture
        return float(np.isnan(self.values).mean()) if mixture and mixture.k > 1 else 0.0

    @lazy
    def ranked(self) -> Encoding:
        """What gives `numbers`."""
        return Encoding(ranks(self.filled, self.declared or ()))

    @lazy
    def numbers(self) -> FloatArray:
        """For a test: a complete column for each feature, nominal categories in an order."""
        return self.ranked.apply(self.filled)

    @property
    def summary(self) -> Preparation:
        absent = np.isnan(self.values).sum(axis=1)
        return Preparation(
            transformed=tuple(self._feature(one.feature).name for one in self.logarithms),
            missing_cells=int(absent.sum()),
            incomplete_rows=int(np.count_nonzero(absent)),
            nominal=tuple(one.name for one in self.declared or () if one.kind == "nominal"),
        )

    def _feature(self, j: int) -> Column:
        if self.declared is not None:
            return self.declared[j]
        return column_of_numbers(f"x{j + 1}", self.values[:, j])

    @lazy
    def _order(self) -> IntArray:
        """An order that only the values decide, so that a shuffled table gets the same draws."""
        scaled = Scaling.of(self.cells).apply(self.cells)
        np.putmask(scaled, np.isnan(scaled), np.e)
        return np.argsort(scaled @ np.sqrt(np.arange(scaled.shape[1]) + np.pi), kind="stable")
