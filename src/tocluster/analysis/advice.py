"""Where a solution validates poorly, and what to try next: the loop of the paper's Figure 1."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tocluster._core.errors import option
from tocluster._core.prose import count, listing
from tocluster.pipeline.clusterers import CLUSTERERS
from tocluster.pipeline.clusterers.valley_mixture import straddles
from tocluster.pipeline.pipeline import MOST_CLUSTERS

if TYPE_CHECKING:
    from tocluster.analysis.result import Analysis

OVERLAPPING = 2.5
"""A separation below which two normal groups have no valley to speak of; at 2 they have none."""
STABLE = 0.75
"""The Jaccard similarity that Hennig (2007) asks of a stable cluster."""
_FEWEST_ROWS, _MOST_UNASSIGNED = 5, 0.25
_DEFAULT = next(iter(CLUSTERERS))


def advise(result: "Analysis") -> tuple[str, ...]:
    """A sentence for each weakness of the clusters. Segments claim little, and get little."""
    if result.k == 1:
        return ()
    if not result.detected:
        return tuple(_too_small(result))
    if at_least(result):
        return (*_capped(result), *_too_small(result))  # until k is right, the rest means little
    weak = [*_overlapping(result), *_unstable(result), *_too_small(result)]
    if weak or result.k == 2:  # with more, the valley's straight cut may run through a good one
        weak = [*_across_the_valley(result), *weak]
    remedy = _another_clusterer(result) if weak else ()
    return (*_capped(result), *weak, *_unassigned(result), *remedy)


def at_least(result: "Analysis") -> bool:
    """Whether valleys divide as many clusters as were allowed, so that k is a lower bound."""
    support = result.evidence[-1].support if result.capped else None
    return support is not None and support >= 0


def _capped(result: "Analysis") -> Iterator[str]:
    if result.capped and result.k < MOST_CLUSTERS:
        yield (
            f"{result.k} was the largest candidate, and there may be more clusters: let "
            f"{option('k')} range further, say from 2 to {min(3 * result.k, MOST_CLUSTERS)}."
        )


def _across_the_valley(result: "Analysis") -> Iterator[str]:
    guided = result.pipeline.clusterer.follows_valley and not result.given
    if (
        result.verdict.clusterable
        and not guided
        and straddles(result.labels, result.verdict.valley)
    ):
        yield (
            "These clusters do not follow the valley that the test found, so its p-value does "
            "not speak for them."
        )


def _overlapping(result: "Analysis") -> Iterator[str]:
    pairs = () if result.curved else result.pairs
    close = [p for p in pairs if p.separation is not None and p.separation < OVERLAPPING]
    if not close:
        return
    worst = min(close, key=lambda pair: pair.separation or 0)
    if result.k == 2:
        remedy = "features that bear more directly on the groups"
    else:
        remedy = "merging them" if result.given else f"fewer clusters ({option('k', result.k - 1)})"
    one, other = (result.clusters[label].name for label in (worst.one, worst.other))
    yield (
        f"Clusters {one} and {other} overlap so much (separation {worst.separation:.1f}) that "
        f"they may be parts of one group. Try {remedy}."
    )


def _unstable(result: "Analysis") -> Iterator[str]:
    shaky = [c.name for c in result.clusters if c.stability is not None and c.stability < STABLE]
    which = f"(stability below {STABLE}): cluster{'s' * (len(shaky) > 1)} {listing(shaky)}."
    if shaky and result.given:
        yield f"Not recovered by this pipeline {which}"
    elif shaky:
        yield (
            f"Not stable under resampling {which} Do not interpret such a cluster on its own. Try "
            f"leaving out features that do not bear on the groups ({option('exclude')}), or "
            "collect more rows."
        )


def _too_small(result: "Analysis") -> Iterator[str]:
    smallest, asked = result.clusters[-1], result.pipeline.min_group is not None
    if smallest.size < (result.verdict.valley.min_group if asked else _FEWEST_ROWS):
        yield (
            f"Cluster {smallest.name} has only {count(smallest.size, 'row')}, too few for a group. "
            "Check for outliers and errors."
        )


def _unassigned(result: "Analysis") -> Iterator[str]:
    if (share := 1 - sum(cluster.share for cluster in result.clusters)) > _MOST_UNASSIGNED:
        yield (
            f"{share:.0%} of the rows are in no cluster, so the clusters describe only the "
            "rest, and look better separated than the data are."
        )


def _another_clusterer(result: "Analysis") -> Iterator[str]:
    if result.given:
        yield f"Leave {option('labels')} out to see the clusters that the data do hold."
    elif not result.comparison:
        default = f", such as {option('cluster', _DEFAULT)}," * (
            result.pipeline.cluster != _DEFAULT
        )
        yield (
            f"Another clusterer{default} may suit these data better: "
            f"{option('compare', True)} runs them all."
        )
