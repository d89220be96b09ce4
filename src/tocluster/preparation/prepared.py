"""One table on its way to a test or a clusterer. Each form is worked out when needed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.lazy import lazy
from tocluster._core.scaling import Scaling
from tocluster._core.seeds import stream
from tocluster._core.stacks import stacked
from tocluster.preparation.encoding import Encoding, ranks
from tocluster.preparation.filling import Filler, as_recorded, fillers, with_draws
from tocluster.preparation.record import Preparation
from tocluster.preparation.skew import Logarithm, logarithms, transformed
from tocluster.table.schema import Column, column_of_numbers, columns_of_numbers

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
        names = (f"x{j + 1}" for j in range(self.values.shape[1]))
        return self.declared or columns_of_numbers(list(names), self.values)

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
        return _fillers([self])[0]

    @lazy
    def filled(self) -> FloatArray:
        """The cells, with one draw for each that is missing."""
        return self.cells if self.complete else np.asarray(_filled([self], 1)[0])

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
        return np.asarray(_orders(self.cells[None])[0])


def together(tables: Sequence[Prepared]) -> Sequence[Prepared]:
    """Tables of one shape and declaration, with their missing cells `filled` at once."""
    if gapped := [one for one in tables if not one.complete and "filled" not in vars(one)]:
        if bare := [one for one in gapped if "filler" not in vars(one)]:
            for table, order in zip(bare, _orders(stacked([x.cells for x in bare])), strict=True):
                vars(table)["_order"] = order
            for table, filler in zip(bare, _fillers(bare), strict=True):
                vars(table)["filler"] = filler
        for table, filled in zip(gapped, _filled(gapped, 1), strict=True):
            vars(table)["filled"] = filled
    return tables


def redrawn(tables: Sequence[Prepared], again: int) -> FloatArray:
    """A stack of the `numbers` of incomplete tables, with other draws for the missing cells."""
    filled = zip(tables, _filled(tables, 1 + again), strict=True)
    return stacked([table.ranked.apply(cells) for table, cells in filled])


def _orders(cells: FloatArray) -> IntArray:
    """The emptiest rows come first, as the EM is quickest where like rows are together."""
    scaled, gaps = Scaling.of(cells).apply(cells), np.isnan(cells)
    np.putmask(scaled, gaps, np.e)
    return np.lexsort((scaled @ np.sqrt(np.arange(cells.shape[2]) + np.pi), -gaps.sum(axis=2)))


def _fillers(tables: Sequence[Prepared]) -> list[Filler]:
    cells = stacked([table.cells.take(table._order, axis=0) for table in tables])
    rngs = [stream(table.seed, _KEY) for table in tables]
    return fillers(cells, [table.features for table in tables], rngs)


def _filled(tables: Sequence[Prepared], draw: int) -> FloatArray:
    each = [table.filler for table in tables]
    cells, orders = stacked([x.cells for x in tables]), stacked([x._order for x in tables])
    counts = np.isnan(cells).any(axis=2).sum(axis=1).tolist()
    sets, rows = np.arange(len(tables))[:, None], orders[:, : max(counts)]
    uniforms, normals = np.zeros(rows.shape), np.zeros((*rows.shape, max(x.width for x in each)))
    for s, (table, count) in enumerate(zip(tables, counts, strict=True)):
        rng, width = stream(table.seed, _KEY, draw), each[s].width
        uniforms[s, :count] = rng.random(count)
        normals[s, :count, :width] = rng.standard_normal((count, width))
    drawn, filled = with_draws(each, cells[sets, rows], uniforms, normals), cells.copy()
    filled[sets, rows] = drawn
    as_recorded(filled, cells)
    return filled
