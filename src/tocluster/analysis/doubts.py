"""Where a solution validates poorly: the loop of Adolfsson, Ackerman and Brownstein's Figure 1."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from tocluster.analysis.separation import Pair, closest

OVERLAPPING = 2.5
"""A separation below which two normal groups have no valley to speak of; at 2 they have none."""
STABLE = 0.75
"""The Jaccard similarity that Hennig (2007) asks of a stable cluster."""
FEWEST_ROWS = 5
_MOST_UNASSIGNED = 0.25


@dataclass(frozen=True, kw_only=True)
class Cluster:
    """One cluster. Its position in `Analysis.clusters` is its label."""

    name: str
    size: int
    share: float
    silhouette: float
    certainty: float
    stability: float | None


@dataclass(frozen=True)
class Doubt:
    kind: Literal["capped", "across the valley", "overlap", "unstable", "small", "unassigned"]
    clusters: tuple[int, ...] = ()
    value: float | None = None
    """The separation of an overlap, or the share of rows that are unassigned."""


def doubts(clusters: Sequence[Cluster], pairs: Sequence[Pair], fewest: int) -> Iterator[Doubt]:
    """What the clusters' own figures give cause to doubt."""
    if (pair := closest(pairs)) and pair[0] < OVERLAPPING:
        yield Doubt("overlap", pair[1:], pair[0])
    stabilities = enumerate(cluster.stability for cluster in clusters)
    if shaky := tuple(i for i, x in stabilities if x is not None and x < STABLE):
        yield Doubt("unstable", shaky)
    if clusters[-1].size < fewest:
        yield Doubt("small", (len(clusters) - 1,))
    if (share := 1 - sum(cluster.share for cluster in clusters)) > _MOST_UNASSIGNED:
        yield Doubt("unassigned", value=share)
