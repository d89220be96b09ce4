"""An analysis in words and tables."""

from tocluster.analysis.result import Analysis
from tocluster.pipeline.rules import RULES
from tocluster.reporting import present
from tocluster.reporting.analysis import tables
from tocluster.reporting.analysis.figures import analysis_charts
from tocluster.reporting.analysis.methods import analysis_methods
from tocluster.reporting.clusterability.verdict import verdict_blocks
from tocluster.reporting.data import describe_data
from tocluster.reporting.document import (
    Block,
    Bullets,
    Caution,
    Heading,
    Headline,
    Paragraph,
    charts,
    describe,
    methods,
)
from tocluster.reporting.pipeline import rule_text
from tocluster.reporting.wording import count, listing, p_text

charts.register(Analysis, analysis_charts)
methods.register(Analysis, analysis_methods)


@describe.register
def _(result: Analysis) -> list[Block]:
    blocks = _one_group(result) if result.k == 1 else _clusters(result)
    blocks += tables.comparison(result)
    blocks += describe_data(result.data)
    return blocks + ([Heading("Notes"), Bullets(result.notes)] if result.notes else [])


def _one_group(result: Analysis) -> list[Block]:
    if result.pipeline.rule == "valley" and not result.detected:
        lead = verdict_blocks(result.verdict)
    elif result.detected:
        title = result.pipeline.clusterer.title
        lead = [Headline(f"No clusters: {title} found fewer than two, though {_answer(result)}.")]
    else:
        lead = [Headline(f"No evidence of clusters: {_answer(result)}."), *_dissent(result)]
    if result.sensitivity is not None:
        lead += present.blocks_of(result.sensitivity)
    segments = (
        "Set k to one number, such as 4, to cut the data into segments all the same."
        if not result.pipeline.clusterer.finds_k
        else "Another clusterer may give another answer."
    )
    return [*lead, Paragraph(f"So k = 1, and no row is assigned to a cluster. {segments}")]


def _clusters(result: Analysis) -> list[Block]:
    blocks: list[Block] = [Headline(_headline(result)), *_dissent(result)]
    if result.segments:
        blocks.append(
            Caution(
                "These segments are a partition of a continuum: they can be useful, but their "
                "boundaries are arbitrary, and they are no evidence of types or subgroups."
            )
        )
    blocks += tables.clusters(result)
    if result.advice:
        blocks += [Caution("This solution validates poorly in places."), Bullets(result.advice)]
    blocks.append(Heading("Are there groups at all?"))
    for block in verdict_blocks(result.verdict):
        blocks.append(Paragraph(block.text) if isinstance(block, Headline) else block)
    return blocks + tables.evidence(result) + tables.trust(result) + tables.profiles(result)


def _headline(result: Analysis) -> str:
    sizes = listing([f"{cluster.size:,}" for cluster in result.clusters], most=8)
    if result.given:
        yours = f"Your {result.k} clusters, of {sizes} rows,"
        if result.segments:
            return f"{yours} partition a continuum: {_answer(result)}."
        return f"{yours} {_standing(result)}; {_answer(result)}."
    if result.segments:
        return f"{count(result.k, 'segment')} of a continuum, of {sizes} rows: {_answer(result)}."
    if len(result.pipeline.candidates) == 1 and not result.pipeline.clusterer.finds_k:
        return f"{result.k} clusters, as asked for, of {sizes} rows; {_answer(result)}."
    return f"The data hold {result.k} clusters, of {sizes} rows ({_test(result)})."


def _standing(result: Analysis) -> str:
    known = [pair.separation for pair in result.pairs if pair.separation is not None]
    if not known:
        return "are too small or too tight for a separation to be estimated"
    return f"are at least {min(known):.1f} SDs apart"


def _test(result: Analysis) -> str:
    rule, value = RULES[result.pipeline.rule], result.rule_statistic
    number = p_text(value) if rule.statistic == "p-value" else f"{rule.statistic} {value:.2f}"
    return f"{'valley test' if result.pipeline.rule == 'valley' else rule.title}, {number}"


def _answer(result: Analysis) -> str:
    return f"there is {'' if result.detected else 'no '}evidence of groups ({_test(result)})"


def _dissent(result: Analysis) -> list[Block]:
    """Where another rule decided, and the valley test says otherwise."""
    if result.detected == result.verdict.clusterable:
        return []
    finding = "does find" if result.verdict.clusterable else "finds no evidence of"
    return [
        Caution(
            f"That is the answer of {rule_text(result.pipeline)}. The valley test, which keeps "
            f"its error rate on more kinds of data, {finding} separated groups "
            f"({p_text(result.verdict.pvalue)})."
        )
    ]
