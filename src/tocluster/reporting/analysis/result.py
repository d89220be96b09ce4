"""An analysis in words and tables."""

from functools import partial

from tocluster._core.errors import option
from tocluster.analysis.doubts import OVERLAPPING
from tocluster.analysis.result import Analysis
from tocluster.analysis.separation import closest
from tocluster.pipeline.rules import RULES, VERDICTS
from tocluster.reporting.analysis import opening, tables
from tocluster.reporting.analysis.figures import analysis_charts
from tocluster.reporting.analysis.methods import analysis_methods
from tocluster.reporting.analysis.profiles import profile_blocks, uneven_gaps
from tocluster.reporting.analysis.tree import stated_k, tree_blocks
from tocluster.reporting.clusterability.verdict import sole_blocks, verdict_blocks
from tocluster.reporting.covariates import coincidence_blocks
from tocluster.reporting.data import describe_data
from tocluster.reporting.document import (
    Block,
    Bullets,
    Caution,
    Fold,
    Heading,
    Headline,
    Paragraph,
    charts,
    describe,
    methods,
)
from tocluster.reporting.followup.markers import marker_blocks
from tocluster.reporting.followup.result import outcomes_in_brief, outcomes_in_full
from tocluster.reporting.followup.table_one import table_one_blocks
from tocluster.reporting.pipeline import rule_text
from tocluster.reporting.planning import sensitivity  # noqa: F401  (it registers its wording)
from tocluster.reporting.wording import count, p_text

_SEGMENTS = (
    "These segments are a partition of a continuum: they can be useful, but their boundaries are "
    "arbitrary, and they are no evidence of types or subgroups."
)
_OVERLAPPING = (
    "No valley was found between these classes, so rows near a boundary may belong to either: use "
    "the memberships, not only the labels. They could still be stretches of a curved continuum."
)
_GIVEN_WITHOUT_GROUPS = (
    "Your clusters may differ on average, but these features cannot tell them from a partition of "
    "a continuum, so they are no evidence of types or subgroups."
)

_OTHER_GROUPS = 0.3  # an adjusted Rand index under which two groupings have little in common

charts.register(Analysis, analysis_charts)
methods.register(Analysis, analysis_methods)


@describe.register
def _(result: Analysis) -> list[Block]:
    found = result.k > 1
    first = [*(_clusters(result) if found else _one_group(result)), *tables.comparison(result)]
    first += outcomes_in_brief(result)
    first += describe_data(result.data, result.verdict.preparation, cautioned=found)
    if not found:
        return [*first, *_notes(result), Heading("Next"), _instead(result)]
    return [*first, *_notes(result), *opening.next_step(result), Fold(partial(_details, result))]


def _details(result: Analysis) -> list[Block]:
    details = [*outcomes_in_full(result), *profile_blocks(result), *marker_blocks(result)]
    details += [*table_one_blocks(result), *_verdict(result)]
    return details + tables.evidence(result) + tables.trust(result)


def _notes(result: Analysis) -> list[Block]:
    return [Heading("Notes"), Bullets(result.notes)] if result.notes else []


def _one_group(result: Analysis) -> list[Block]:
    if result.pipeline.rule in VERDICTS and not result.detected:
        lead = verdict_blocks(result.verdict)
    elif result.detected:
        title = result.pipeline.clusterer.title
        lead = [Headline(f"No clusters: {title} found fewer than two, though {_answer(result)}.")]
    else:
        lead = [Headline(f"No evidence of clusters ({_test(result)})."), *_dissent(result)]
    if result.sensitivity is not None:
        lead += describe(result.sensitivity)
    return lead


def _instead(result: Analysis) -> Paragraph:
    way = "Another clusterer may give another answer."
    if not result.pipeline.clusterer.finds_k:
        way = (
            f"If you need groups all the same, {option('k', 4)} cuts the rows into 4 segments, "
            "and the classes command fits latent classes; neither is evidence of types."
        )
    if result.verdict.finding == "undecided" and not result.detected:
        lacking = "rows" if result.verdict.too_few_rows else "items"
        return Paragraph(f"No row is assigned to a cluster. It takes more {lacking} to tell. {way}")
    return Paragraph(
        f"No row is assigned to a cluster: treat the features as continuous scores. {way}"
    )


def _clusters(result: Analysis) -> list[Block]:
    blocks: list[Block] = [Headline(_headline(result)), *_dissent(result)]
    sole = [] if result.given else sole_blocks(result.verdict)
    if sole:
        blocks[:1] = [
            *sole,
            Paragraph(f"With all columns: {result.k} clusters, {tables.sizes_text(result)}."),
        ]
    blocks += map(Caution, result.data.cautions)
    if result.pipeline.clusterer.finds_k and "k" in result.pipeline.given:
        title = result.pipeline.clusterer.title
        blocks.append(
            Caution(f"{title} finds its own number of clusters: {option('k')} was not used.")
        )
    if result.segments:
        blocks.append(Caution(_GIVEN_WITHOUT_GROUPS if result.given else _SEGMENTS))
    elif result.overlapping:
        blocks.append(Caution(_OVERLAPPING))
    blocks += coincidence_blocks(result.coincides, tables.nouns(result), result.data)
    blocks += opening.glance(result) + tree_blocks(result)
    return blocks + opening.trust(result) + uneven_gaps(result)


def _verdict(result: Analysis) -> list[Block]:
    said = [] if result.given else sole_blocks(result.verdict)
    blocks = [
        Paragraph(block.text) if isinstance(block, Headline) else block
        for block in verdict_blocks(result.verdict)
        if block not in said
    ]
    return [Heading("Are there groups at all?"), *blocks]


def _headline(result: Analysis) -> str:
    sizes = tables.sizes_text(result)
    if result.given:
        return f"Your {result.k} clusters, {sizes}, {_standing(result)}{_against_the_data(result)}."
    if result.segments:
        return f"{count(result.k, 'segment')} of a continuum, {sizes}: {_answer(result)}."
    if result.pipeline.fixed:
        return f"{result.k} clusters, as asked for, {sizes}; {_answer(result)}."
    if result.holds_classes:
        return (
            f"The analysis finds {'at least ' * result.at_least}{stated_k(result)} clusters"
            f"{f', {sizes}' * (len(result.plausible_k) == 1)}"
            f"{', with doubts' * bool(result.doubts)}. Valleys part some of them "
            f"({_test(result)}); the others are overlapping classes."
        )
    if result.verdict.clusterable and result.at_least:
        return f"The data hold at least {result.k} clusters, {sizes} ({_test(result)})."
    if result.overlapping:
        return (
            f"{result.k} overlapping classes, {sizes}, describe the data far better than one "
            f"group does{', with doubts' if result.doubts else ''}."
        )
    shown = f", {sizes}" if len(result.plausible_k) == 1 else ""
    if result.doubts or not result.verdict.clusterable:
        found = f"The analysis finds {stated_k(result)} clusters{shown}"
        return f"{found}, with doubts; {_answer(result)}."
    return f"The data hold {stated_k(result)} clusters{shown} ({_test(result)})."


def _against_the_data(result: Analysis) -> str:
    """The test speaks for the user's clusters only where they are the groups that the data hold."""
    if not result.detected or not result.doubts:
        return f"; {_answer(result)}"
    if (result.agreement or 0) < _OTHER_GROUPS:
        return f". The data do hold groups ({_test(result)}), but yours are not those groups"
    return f". The data hold groups ({_test(result)}), which these clusters follow only in part"


def _standing(result: Analysis) -> str:
    if result.curved:
        return "lie on either side of a curved valley"
    if not (pair := closest(result.pairs)):
        return "are too small or too tight for a separation to be estimated"
    apart = f"{pair[0]:.1f} SDs apart"
    if pair[0] < OVERLAPPING:
        return f"overlap ({'the closest two are ' * (result.k > 2)}{apart})"
    return f"are {'at least ' * (result.k > 2)}{apart}"


def _test(result: Analysis) -> str:
    rule, value = RULES[result.pipeline.rule], result.rule_statistic
    number = p_text(value) if rule.statistic == "p-value" else f"{rule.statistic} {value:.2f}"
    return f"{'valley test' if result.pipeline.rule in VERDICTS else rule.title}, {number}"


def _answer(result: Analysis) -> str:
    if result.overlapping:
        return f"classes describe the data better than one group, with no valley ({_test(result)})"
    if result.pipeline.rule in VERDICTS and result.verdict.finding == "undecided":
        lacking = "rows" if result.verdict.too_few_rows else "items"
        return f"there are too few {lacking} to tell whether there are groups"
    return f"there is {'' if result.detected else 'no '}evidence of groups ({_test(result)})"


def _dissent(result: Analysis) -> list[Block]:
    """Where another rule decided, and the valley test says otherwise."""
    if result.overlapping or result.detected == result.verdict.clusterable:
        return []
    finding = "does find" if result.verdict.clusterable else "finds no evidence of"
    return [
        Caution(
            f"That is the answer of {rule_text(result.pipeline)}. The valley test, which keeps "
            f"its error rate on more kinds of data, {finding} separated groups "
            f"({p_text(result.verdict.pvalue)})."
        )
    ]
