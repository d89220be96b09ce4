"""Divide rows until no part holds a valley."""

from dataclasses import dataclass, field
from itertools import count

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.lazy import lazy
from tocluster._core.lockstep import Search, together
from tocluster._core.scaling import standardize
from tocluster.clusterability.valley import constants, density
from tocluster.pipeline.clusterers.valley_mixture.boundaries import boundaries
from tocluster.pipeline.clusterers.valley_mixture.candidates import Candidate, Grouping, likeliest
from tocluster.pipeline.clusterers.valley_mixture.choosing import most_divided
from tocluster.pipeline.clusterers.valley_mixture.fits import mixtures


@dataclass
class Division:
    """Clusters of rows, and how sure the valleys between them are."""

    values: FloatArray
    labels: IntArray
    margins: list[float] = field(default_factory=list)
    """Each valley's p-value, as a share of the level that it had to reach."""
    missed: float = np.inf
    """The least such share of a boundary that was no valley."""
    fits: list[Candidate] = field(default_factory=list)
    """The mixtures of all the rows, if the density tree left them whole."""
    whole: Grouping | None = None
    """The one of these, if any, whose components make the clusters."""
    axes: FloatArray | None = None
    """Where the density tree alone made the clusters, in fewer dimensions: the way to those."""

    @lazy
    def k(self) -> int:
        return int(self.labels[self.labels.argmax()]) + 1

    @property
    def alternatives(self) -> tuple[int, ...]:
        """The k without the valleys that only just count, and with one that only just does not."""
        fewer = max(self.k - sum(margin > constants.CLEAR for margin in self.margins), 2)
        more = self.k + (self.missed <= constants.CLOSE)
        return tuple(sorted({fewer, more} - {self.k})) if self.k > 1 else ()


def divide(
    values: FloatArray, sides: IntArray, least: int, items: tuple[int, ...]
) -> Search[Division]:
    """First along the gaps of the density tree, then along valleys between components.

    The `sides` of a valley are a start for the mixtures; all 0 where there is none.
    """
    found, clusters = Division(values, np.empty(len(values), np.int64)), count()
    scaled, axes = yield from together(_for_the_tree, values)
    waiting = [np.arange(len(values))]
    if axes is not None:
        points, level = scaled @ axes, constants.TREE_LEVEL
        waiting, pvalues = yield from together(
            density.dense_parts, points, least=least, level=level
        )
        found.margins += [pvalue / level for pvalue in pvalues]
        if pvalues and axes.shape[1] < values.shape[1]:
            found.axes = axes / np.maximum(values.std(axis=0), 1e-100)[:, None]
    while waiting:
        rows = waiting.pop()
        if len(rows) < 2 * least:
            found.labels[rows] = next(clusters)
            continue
        everything = len(rows) == len(values)
        thin = axes is not None and (yield from together(density.are_thin, points[rows]))
        part = values if everything else values.take(rows, axis=0)
        if thin and not (yield from _are_lines(part, least)):
            found.labels[rows] = next(clusters)
            continue
        fits = yield from together(mixtures, part, *[sides] * everything)
        best, missed = yield from most_divided(part, fits, least, len(rows) / len(values), items)
        found.margins += best.margins
        if everything:
            found.fits, found.whole = fits, best
        elif best.margins:
            found.whole = found.axes = None
        found.missed = min(found.missed, missed)
        numbers, cells = [], best.candidate.labels if best.margins else 0
        for one in range(len(best.margins) + 1):
            # A cell that lies in a valley joins its two sides; by themselves, they may part.
            again = best.margins and (best.group_of.count(one) > 1 or best.candidate.k > 10)
            numbers.append(0 if again else next(clusters))
            if again:
                waiting.append(rows[np.take(best.group_of, cells) == one])
        found.labels[rows] = np.array([numbers[one] for one in best.group_of])[cells]
    if found.whole is None and max(found.margins, default=0) > constants.CLEAR:
        # Between small round groups, a line is far surer of a valley than the tree's balls were.
        links = yield from together(boundaries, values, found.labels, k=found.k, least=least)
        pvalues = yield from links.checked(constants.TREE_LEVEL)
        margins = [pvalue / constants.TREE_LEVEL for pvalue in pvalues]
        found.margins = min(found.margins, margins, key=max)
    return found


def _for_the_tree(values: FloatArray) -> list[tuple[FloatArray, FloatArray | None]]:
    scaled = standardize(values)
    return list(zip(scaled, density.tree_axes(scaled), strict=True))


def _are_lines(values: FloatArray, least: int) -> Search[bool]:
    """Whether thin rows are a few straight groups: valleys part all components but a spare one."""
    top = likeliest((yield from together(mixtures, values, most=constants.MOST_LINES + 1)))
    if not 1 < top.k <= constants.MOST_LINES:
        return False
    links = yield from together(boundaries, values, top.labels, k=top.k, least=least)
    return sum(pvalue >= constants.PLAIN for pvalue in links.pvalues) <= (top.k > 2)
