"""The methods paragraph of an analysis."""

from tocluster.analysis.result import Analysis
from tocluster.reporting.analysis.tables import nouns, sizes_text
from tocluster.reporting.analysis.tree import stated_k
from tocluster.reporting.covariates import adjustment_methods
from tocluster.reporting.data import preparation_methods
from tocluster.reporting.document import Block, Heading
from tocluster.reporting.followup.result import outcome_methods
from tocluster.reporting.pipeline import pipeline_sentence
from tocluster.reporting.references import citing
from tocluster.reporting.wording import ADOLFSSON, count, p_text


def analysis_methods(result: Analysis) -> list[Block]:
    data, verdict = result.data, result.verdict
    left_out = f", leaving out {count(data.n_rows_left_out, 'incomplete row')}"
    finding = f"{'' if verdict.clusterable else 'no '}evidence of separated groups"
    parts = [
        f"We analyse {count(data.n_rows, 'observation')} of {count(len(data.columns), 'feature')}"
        f"{left_out * bool(data.n_rows_left_out)}, with tocluster {result.version} (seed "
        f"{result.seed}). Following {ADOLFSSON}, clusterability is tested before clustering.",
        adjustment_methods(data),
        preparation_methods(result.verdict.preparation),
        pipeline_sentence(result.pipeline),
        "There are too few observations for the valley test."
        if verdict.too_few_rows
        else f"The valley test finds {finding} ({p_text(verdict.pvalue)}).",
        *(["No clusters are assigned."] if result.k == 1 else _solution(result)),
        outcome_methods(result),
    ]
    text = " ".join(filter(None, parts))
    return [Heading("Methods"), *citing(text)]


def _solution(result: Analysis) -> list[str]:
    parts = f"{result.k} {nouns(result)}, {sizes_text(result)}"
    if result.given:
        made = f"The {parts}, were made beforehand, and are judged against this pipeline."
    elif result.segments:
        made = f"The data are cut all the same into {parts}, which partition a continuum."
    elif result.overlapping:
        made = f"A mixture of {parts}, fits far better than the best single group"
        made += ", and takes the clustering method's place" * result.pipeline.assigns_classes + "."
    elif len(result.plausible_k) > 1:
        made = f"The data support {stated_k(result)} clusters; we report {parts}."
    else:
        made = f"The pipeline selects {parts}{', the most that it allows' * result.at_least}."
    resamples = result.stability.resamples if result.stability else 0
    return [
        made,
        (
            "No valley was shown between some of them: there, a mixture of overlapping classes "
            "fits far better than the best single group."
        )
        * result.holds_classes,
        "The solution is validated by silhouette widths (Rousseeuw 1987), and by the Mahalanobis "
        "separation of each pair of clusters, estimated from a two-component normal mixture on "
        "cross-fitted discriminant scores to remove the bias of clustering first.",
        (
            "Stability is each cluster's mean Jaccard similarity over "
            f"{count(resamples, 'random subset')} of 63% of the rows (Hennig 2007), beside that "
            "of clusters cut from one normal group with the data's covariance."
        )
        * bool(resamples),
        f"Separations and profiles leave out {count(len(result.outliers), 'outlier')}."
        * bool(len(result.outliers)),
        "Differences on the clustered features are described, not tested.",
    ]
