"""The methods paragraph of an analysis."""

from tocluster.analysis.result import Analysis
from tocluster.reporting.document import Block, Heading, Quote
from tocluster.reporting.pipeline import pipeline_sentence
from tocluster.reporting.wording import ADOLFSSON, count, p_text


def analysis_methods(result: Analysis) -> list[Block]:
    data = result.data
    left_out = f", leaving out {count(data.n_rows_left_out, 'incomplete row')}"
    parts = [
        f"We analyse {count(data.n_rows, 'observation')} of {count(len(data.columns), 'feature')}"
        f"{left_out * bool(data.n_rows_left_out)}, with tocluster {result.version} (seed "
        f"{result.seed}). Following {ADOLFSSON}, clusterability is tested before clustering.",
        pipeline_sentence(result.pipeline),
        f"The valley test gives {p_text(result.verdict.pvalue)}.",
    ]
    if result.k == 1:
        parts.append("No clusters are assigned.")
        return [Heading("Methods"), Quote(" ".join(parts))]
    if result.given:
        parts.append(f"The {result.k} clusters that are judged were made beforehand.")
    if result.segments:
        parts.append(f"With no evidence of groups, the {result.k} parts partition a continuum.")
    parts.append(
        "The solution is validated by silhouette widths (Rousseeuw 1987), and by the Mahalanobis "
        "separation of each pair of clusters, estimated from a two-component normal mixture on "
        "cross-fitted discriminant scores to remove the bias of clustering first."
    )
    if result.stability is not None:
        parts.append(
            "Stability is each cluster's mean Jaccard similarity over "
            f"{count(result.stability.resamples, 'bootstrap resample')} (Hennig 2007), beside "
            "that of clusters cut from one normal group with the data's covariance."
        )
    parts.append("Differences on the clustered features are described, not tested.")
    return [Heading("Methods"), Quote(" ".join(parts))]
