"""The verdict first, then the published tests, and why they differ where they do."""

from tocluster._core.result import Result
from tocluster.clusterability.published.modality import ModalityTest
from tocluster.planning.checkup import Checkup
from tocluster.reporting.clusterability import published as _published  # noqa: F401
from tocluster.reporting.clusterability import remarks
from tocluster.reporting.clusterability.published import published_blocks
from tocluster.reporting.clusterability.verdict import answer_blocks, detail_blocks
from tocluster.reporting.covariates import coincidence_blocks
from tocluster.reporting.data import describe_data
from tocluster.reporting.document import Block, Chart, Paragraph, charts, describe, methods
from tocluster.reporting.planning import sensitivity as _sensitivity  # noqa: F401
from tocluster.reporting.wording import count, listing


@describe.register
def _describe(result: Checkup) -> list[Block]:
    published = published_blocks(result.published) if result.published else []
    return [
        *answer_blocks(result.verdict),
        *coincidence_blocks(result.verdict.coincides, "groups", result.data),
        *(describe(result.sensitivity) if result.sensitivity else []),
        *detail_blocks(result.verdict),
        *published[:2],
        *map(Paragraph, _disagreement(result)),
        *published[2:],
        *describe_data(result.data, result.verdict.preparation),
    ]


def _disagreement(result: Checkup) -> list[str]:
    """A sentence on the valid tests of modality that say otherwise than the verdict."""
    differing = [
        test
        for test in result.published or ()
        if isinstance(test, ModalityTest)
        and not remarks.is_invalid(test)
        and test.modes == 1
        and (test.pvalue <= result.verdict.alpha) != result.clusterable
    ]
    if not differing or result.verdict.too_few_rows:
        return []
    one = len(differing) == 1
    which = remarks.title(differing[0]) if one else f"Of these tests, {len(differing)}"
    if result.clusterable:
        return [
            f"{which} {'misses' if one else 'miss'} the valley. That does not contradict it: each "
            "looks along one view only, and needs groups farther apart."
        ]
    opening = f"{which} {'finds' if one else 'find'} several modes where the valley test finds none"
    if causes := _causes(result):
        return [f"{opening}. The likely cause is {listing(causes)}, which it takes for no groups."]
    return [
        f"{opening}, and ties, outliers and skew do not explain it. The published tests do not "
        "keep their error rate on all kinds of data, so look at their figures first."
    ]


def _causes(result: Checkup) -> list[str]:
    outliers, tied, skewed = (
        result.verdict.outlier_rows,
        result.tied_features,
        result.skewed_features,
    )
    causes = {
        count(len(outliers), "outlier"): outliers,
        f"skew (in {listing(skewed, most=3)})": skewed,
        f"ties (in {listing(tied, most=3)})": tied,
        "repeated rows": result.verdict.valley.n_copies,
        "a curve in the data": result.verdict.valley.bridged,
    }
    return [cause for cause, seen in causes.items() if seen]


@charts.register
def _charts(result: Checkup) -> list[Chart]:
    return [chart for part in _parts(result) for chart in charts(part)]


@methods.register
def _methods(result: Checkup) -> list[Block]:
    return [block for part in _parts(result) for block in methods(part)]


def _parts(result: Checkup) -> list[Result]:
    return [part for part in (result.verdict, result.published) if part is not None]
