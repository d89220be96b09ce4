"""What to try where a solution validates poorly."""

from tocluster._core.errors import option
from tocluster.analysis.doubts import STABLE, Doubt
from tocluster.analysis.result import Analysis
from tocluster.pipeline.clusterers import DEFAULT
from tocluster.pipeline.pipeline import MOST_CLUSTERS
from tocluster.reporting.wording import count, listing


def advice(result: Analysis) -> tuple[str, ...]:
    """A sentence for each doubt, and one for what may remove them."""
    sentences = [_sentence(result, doubt) for doubt in result.doubts]
    weak = any(doubt.kind not in ("capped", "unassigned") for doubt in result.doubts)
    if weak and result.detected and not result.at_least:
        if result.given:
            sentences.append(
                f"Leave {option('labels')} out to see the clusters that the data hold."
            )
        elif not result.comparison:
            default = f", such as {option('cluster', DEFAULT)},"
            sentences.append(
                f"Another clusterer{'' if result.pipeline.cluster == DEFAULT else default} may "
                f"suit these data better: {option('compare', True)} runs them all."
            )
    return tuple(sentences)


def _sentence(result: Analysis, doubt: Doubt) -> str:
    names = listing([result.clusters[label].name for label in doubt.clusters])
    match doubt.kind:
        case "capped":
            return (
                f"{result.k} was the largest candidate, and there may be more clusters: let "
                f"{option('k')} range further, say from 2 to {min(3 * result.k, MOST_CLUSTERS)}."
            )
        case "across the valley":
            return (
                "These clusters do not follow the valley that the test found, so its p-value does "
                "not speak for them."
            )
        case "overlap":
            return (
                f"Clusters {names} overlap so much (separation {doubt.value:.1f}) that they may "
                f"be parts of one group.{_against_overlap(result)}"
            )
        case "unstable":
            which = f"cluster{'s' if len(doubt.clusters) > 1 else ''} {names}"
            if result.given:
                return f"Not recovered by this pipeline (stability below {STABLE}): {which}."
            return (
                f"Not stable under resampling (stability below {STABLE}): {which}. Do not "
                "interpret such a cluster on its own. Try leaving out features that do not bear "
                f"on the groups ({option('exclude')}), or collect more rows."
            )
        case "small":
            size = count(result.clusters[doubt.clusters[0]].size, "row")
            return (
                f"Cluster {names} has only {size}, too few for a group. Check for outliers and "
                "errors."
            )
        case "unassigned":
            return (
                f"{doubt.value:.0%} of the rows are in no cluster, so the clusters describe only "
                "the rest, and look better separated than the data are."
            )


def _against_overlap(result: Analysis) -> str:
    if result.k == 2:
        return " Try features that bear more directly on the groups."
    if result.given:
        return " Try merging them."
    if any(doubt.kind == "capped" for doubt in result.doubts):
        return ""  # they have just been told to try more
    return f" Try fewer clusters ({option('k', result.k - 1)})."
