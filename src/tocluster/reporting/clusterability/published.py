"""Several published tests side by side."""

from tocluster.clusterability.published.battery import PublishedTests
from tocluster.clusterability.published.hopkins import Hopkins
from tocluster.clusterability.published.modality import ModalityTest
from tocluster.reporting.clusterability import remarks
from tocluster.reporting.clusterability.hopkins import hopkins_charts
from tocluster.reporting.clusterability.modality import view_chart
from tocluster.reporting.data import describe_data
from tocluster.reporting.document import (
    Block,
    Chart,
    Heading,
    Headline,
    Table,
    charts,
    describe,
    methods,
)
from tocluster.reporting.wording import ADOLFSSON, count, p_number


def published_blocks(result: PublishedTests) -> list[Block]:
    """The table of tests and the remarks on them, without a headline or an account of the data."""
    rows = [
        (
            remarks.title(test),
            f"{test.statistic:#.3g}".rstrip("."),
            p_number(test.pvalue),
            "invalid test: see below"
            if remarks.is_invalid(test)
            else remarks.meaning(test, result.alpha),
        )
        for test in result.tests
    ]
    return [
        Heading(f"The tests of {ADOLFSSON}"),
        Table(("Test", "Statistic", "p", f"Meaning at α = {result.alpha:g}"), rows, "lrrl"),
        *remarks.remarks(result.tests),
    ]


@describe.register
def _describe(result: PublishedTests) -> list[Block]:
    rejected = sum(test.pvalue <= result.alpha for test in result.tests)
    of = count(len(result.tests), "published test")
    return [
        Headline(f"Significant at α = {result.alpha:g}: {rejected} of {of}."),
        *published_blocks(result),
        *(describe_data(result.data) if result.data.columns else []),
    ]


@charts.register
def _charts(result: PublishedTests) -> list[Chart]:
    by_view: dict[str, list[ModalityTest]] = {}
    others = []
    for test in result.tests:
        if isinstance(test, ModalityTest):
            by_view.setdefault(test.view, []).append(test)
        elif isinstance(test, Hopkins):
            others += hopkins_charts(test)
    return [*map(view_chart, by_view.values()), *others]


@methods.register
def _methods(result: PublishedTests) -> list[Block]:
    return remarks.methods_blocks(result.tests)
