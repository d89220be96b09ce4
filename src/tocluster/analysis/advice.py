"""Where a solution validates poorly, and what to try next: the loop of the paper's Figure 1."""

from typing import TYPE_CHECKING

from tocluster._core.errors import option
from tocluster.pipeline.clusterers import CLUSTERERS
from tocluster.pipeline.pipeline import MOST_CLUSTERS

if TYPE_CHECKING:
    from tocluster.analysis.result import Analysis

OVERLAPPING = 2.5
"""A separation below which two normal groups have no valley to speak of; at 2 they have none."""
STABLE = 0.75
"""The Jaccard similarity that Hennig (2007) asks of a stable cluster."""
_DEFAULT = next(iter(CLUSTERERS))


def advise(result: "Analysis") -> tuple[str, ...]:
    """A sentence for each weakness of clusters that claim to be groups."""
    if result.k == 1 or not result.detected:
        return ()
    names = [cluster.name for cluster in result.clusters]
    pipeline, advice = result.pipeline, []
    pairs = () if result.curved else result.pairs
    close = [p for p in pairs if p.separation is not None and p.separation < OVERLAPPING]
    if close:
        worst = min(close, key=lambda pair: pair.separation or 0)
        fewer = f"fewer clusters ({option('k', result.k - 1)})"
        remedy = fewer if result.k > 2 else "features that bear more directly on the groups"
        advice.append(
            f"Clusters {names[worst.one]} and {names[worst.other]} overlap so much (separation "
            f"{worst.separation:.1f}) that they may be parts of one group. Try {remedy}."
        )
    shaky = [c.name for c in result.clusters if c.stability is not None and c.stability < STABLE]
    if shaky:
        advice.append(
            f"Not stable under resampling (below {STABLE}): cluster {', '.join(shaky)}. Do not "
            "interpret such a cluster on its own. Try leaving out features that do not bear on "
            f"the groups ({option('exclude')}), or collect more rows."
        )
    if (close or shaky) and not result.comparison:
        default = f", such as {option('cluster', _DEFAULT)}," * (pipeline.cluster != _DEFAULT)
        advice.append(
            f"Another clusterer{default} may suit these data better: "
            f"{option('compare', True)} runs them all."
        )
    smallest = result.clusters[-1]
    if smallest.size < 5:
        advice.append(
            f"Cluster {smallest.name} has only {smallest.size} of the rows, which may be outliers. "
            "Check them for errors."
        )
    if (unassigned := 1 - sum(cluster.share for cluster in result.clusters)) > 0.25:
        advice.append(
            f"{unassigned:.0%} of the rows are in no cluster, so the clusters describe only the "
            "rest, and look better separated than the data are."
        )
    chosen = not (result.given or pipeline.clusterer.finds_k) and len(pipeline.candidates) > 1
    if chosen and result.k == pipeline.candidates[-1] < MOST_CLUSTERS:
        advice.append(
            f"{result.k} was the largest candidate, and there may be more clusters: let "
            f"{option('k')} range further, say from 2 to {min(2 * result.k, MOST_CLUSTERS)}."
        )
    return tuple(advice)
