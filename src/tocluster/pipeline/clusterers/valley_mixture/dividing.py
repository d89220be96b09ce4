"""Divide rows until no part holds a valley."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.scaling import standardize
from tocluster.clusterability.valley import constants, density
from tocluster.clusterability.valley.cells import Boundaries
from tocluster.models.mixture import Fit
from tocluster.pipeline.clusterers.valley_mixture.choosing import Grouping, most_divided
from tocluster.pipeline.clusterers.valley_mixture.fits import mixtures, score


@dataclass
class Division:
    """Clusters of rows, and how sure the valleys between them are."""

    values: FloatArray
    labels: IntArray
    margins: list[float] = field(default_factory=list)
    """Each valley's p-value, as a share of the level that it had to reach."""
    missed: float = np.inf
    """The least such share of a boundary that was no valley."""
    fits: list[Fit] = field(default_factory=list)
    """The mixtures of all the rows, if the density tree left them whole."""
    whole: Grouping | None = None
    """The one of these, if any, whose components make the clusters."""
    axes: FloatArray | None = None
    """Where the density tree alone made the clusters, in fewer dimensions: the way to those."""

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def alternatives(self) -> tuple[int, ...]:
        """The k without the valleys that only just count, and with one that only just does not."""
        fewer = max(self.k - sum(margin > constants.CLEAR for margin in self.margins), 2)
        more = self.k + (self.missed <= constants.CLOSE)
        return tuple(sorted({fewer, more} - {self.k})) if self.k > 1 else ()


def divide(
    values: FloatArray, sides: IntArray | None, least: int, items: Sequence[int]
) -> Division:
    """First along the gaps of the density tree, then along valleys between components."""
    found, scaled = Division(values, np.zeros(len(values), np.int64)), standardize(values)
    clusters = []
    axes, waiting = density.tree_axes(scaled[None])[0], [np.arange(len(values))]
    if axes is not None:
        waiting, pvalues = density.dense_parts([scaled @ axes], least, constants.TREE_LEVEL)[0]
        found.margins += [pvalue / constants.TREE_LEVEL for pvalue in pvalues]
        if pvalues and axes.shape[1] < values.shape[1]:
            found.axes = axes / np.maximum(values.std(axis=0), 1e-100)[:, None]
    while waiting:
        progress.stop_if_cancelled()
        rows = waiting.pop()
        if len(rows) < 2 * least:
            clusters.append(rows)
            continue
        everything = len(rows) == len(values)
        thin = axes is not None and density.are_thin([scaled[rows] @ axes])[0]
        if thin and not _are_lines(values[rows], least):
            clusters.append(rows)
            continue
        fits = mixtures(values[rows], sides if everything else None)
        best, missed = most_divided(fits, least, len(rows) / len(values), items)
        found.margins += best.margins
        group = best.group_of[best.fit.memberships.argmax(axis=1)]
        if everything:
            found.fits, found.whole = fits, best
        elif best.margins:
            found.whole = found.axes = None
        found.missed = min(found.missed, missed)
        for one, cells in enumerate(np.bincount(best.group_of).tolist()):
            # A cell that lies in a valley joins its two sides; by themselves, they may part.
            again = best.margins and (cells > 1 or best.fit.k > 10)
            (waiting if again else clusters).append(rows[group == one])
    for cluster, rows in enumerate(clusters):
        found.labels[rows] = cluster
    if found.whole is None and max(found.margins, default=0) > constants.CLEAR:
        # Between small round groups, a line is far surer of a valley than the tree's balls were.
        links = Boundaries(np.ascontiguousarray(values.T)[None], found.labels[None], found.k, least)
        pvalues = links.checked(constants.TREE_LEVEL)[0].tolist()
        margins = [pvalue / constants.TREE_LEVEL for pvalue in pvalues]
        found.margins = min(found.margins, margins, key=max)
    return found


def _are_lines(values: FloatArray, least: int) -> bool:
    """Whether thin rows are a few straight groups: valleys part all components but a spare one."""
    likeliest = max(mixtures(values, None, constants.MOST_LINES + 1), key=score)
    if not 1 < likeliest.k <= constants.MOST_LINES:
        return False
    cell = likeliest.memberships.argmax(axis=1)
    links = Boundaries(np.ascontiguousarray(values.T)[None], cell[None], likeliest.k, least)
    faint = sum(pvalue >= constants.PLAIN for pvalue in links.pvalues[0].tolist())
    return faint <= (likeliest.k > 2)
