"""Divide rows until no part holds a valley."""

from dataclasses import dataclass, field

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.scaling import standardize
from tocluster.clusterability.valley import constants, density
from tocluster.clusterability.valley.cells import Boundaries, Joined
from tocluster.models.cluster_mixture import ClusterMixture
from tocluster.models.mixture import Fit
from tocluster.pipeline.clusterers.valley_mixture.fits import mixtures, score


@dataclass
class Division:
    """Clusters of rows, and how sure the valleys between them are."""

    labels: IntArray
    margins: list[float] = field(default_factory=list)
    """Each valley's p-value, as a share of the level that it had to reach."""
    missed: float = np.inf
    """The least such share of a boundary that was no valley."""
    fits: list[Fit] = field(default_factory=list)
    """The mixtures of all the rows, if the density tree left them whole."""
    whole: ClusterMixture | None = None
    """The one of these, if any, whose components make the clusters."""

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
    values: FloatArray, sides: IntArray | None, least: int, rng: np.random.Generator
) -> Division:
    """First along the gaps of the density tree, then along valleys between components."""
    found, scaled = Division(np.zeros(len(values), np.int64)), standardize(values)
    clusters = []
    axes, waiting = density.tree_axes(scaled), [np.arange(len(values))]
    if axes is not None:
        waiting, pvalues = density.dense_parts(scaled @ axes, least, constants.TREE_LEVEL)
        found.margins += [pvalue / constants.TREE_LEVEL for pvalue in pvalues]
    while waiting:
        progress.stop_if_cancelled()
        rows = waiting.pop()
        if len(rows) < 2 * least:
            clusters.append(rows)
            continue
        everything = len(rows) == len(values)
        part = values[rows]
        fits = mixtures(part, sides if everything else None, rng)
        chosen, joined, level, missed = _most_divided(part, fits, least, len(rows) / len(values))
        found.margins += [pvalue / level for pvalue in joined.kept]
        group = joined.group_of[chosen.memberships.argmax(axis=1)]
        if everything:
            found.fits, found.whole = fits, ClusterMixture(chosen.mixture, joined.group_of)
        elif joined.kept:
            found.whole = None
        found.missed = min(found.missed, missed)
        for one, cells in enumerate(np.bincount(joined.group_of).tolist()):
            # A cell that lies in a valley joins its two sides; by themselves, they may part.
            again = joined.kept and (cells > 1 or chosen.k > 10)
            (waiting if again else clusters).append(rows[group == one])
    for cluster, rows in enumerate(clusters):
        found.labels[rows] = cluster
    return found


def _most_divided(
    values: FloatArray, fits: list[Fit], least: int, share: float
) -> tuple[Fit, Joined, float, float]:
    """The fit whose components make the most groups, with the level of their valleys."""
    best, missed = (fits[0], Joined(np.zeros(1, np.int64), [], 1.0), 1.0), {}
    likeliest = max(fits, key=score)
    if _like_classes(likeliest, likeliest):
        fits = fits[: [one.k for one in fits].index(likeliest.k) + 1]
    strict = constants.CELL_LEVEL * share / max(sum(one.k - 1 for one in fits), 1)
    for one in fits[:0:-1]:
        if one.k <= len(best[1].kept):
            break
        links = Boundaries(values, one.memberships.argmax(axis=1), one.k, least)
        tries = [(strict, max(len(best[1].kept), 1))]
        if one.k <= likeliest.k and _like_classes(one, likeliest):
            tries.insert(0, (constants.CLASS_LEVEL * share, one.k - 1))
        for level, needed in tries:
            if np.count_nonzero(links.pvalues <= level * constants.CLOSE) < needed:
                continue
            joined = links.joined(
                level,
                constants.TOLERANCE
                if len(tries) == 1
                else None
                if one is likeliest
                else constants.CLASS_TOLERANCE,
            )
            if len(joined.kept) >= needed:
                best = one, joined, level
                break
            if len(joined.kept) == needed - 1:
                missed[needed] = min(missed.get(needed, np.inf), joined.missed / level)
    return *best, missed.get(len(best[1].kept) + 1, np.inf)


def _like_classes(one: Fit, best: Fit) -> bool:
    """Whether the components are bell-shaped, and more of them would add little."""
    n, p = one.rows.values.shape
    squares = one.squared_distances[np.arange(n), one.memberships.argmax(axis=1)]
    kurtosis = squares @ squares / n / (squares.mean() ** 2 + 1e-300) * p / (p + 2)
    gain = (score(best) - score(one)) / n
    return bool(kurtosis > constants.BELL and gain < constants.SPARE_GAIN * p)
