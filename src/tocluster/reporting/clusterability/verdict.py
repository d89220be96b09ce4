"""The verdict in words and in a figure."""

import math
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from tocluster._core.errors import option
from tocluster._core.prose import naming
from tocluster.clusterability.valley import FEWEST_ROWS
from tocluster.clusterability.valley.evidence import Evidence
from tocluster.clusterability.verdict import Verdict
from tocluster.reporting.clusterability.overlap import overlap_blocks, overlap_methods
from tocluster.reporting.covariates import adjustment_methods, coincidence_blocks
from tocluster.reporting.data import describe_data, preparation_methods
from tocluster.reporting.document import (
    Block,
    Bullets,
    Caution,
    Chart,
    Heading,
    Headline,
    Paragraph,
    Table,
    charts,
    describe,
    methods,
)
from tocluster.reporting.figures import GREY, SIDES
from tocluster.reporting.references import citing
from tocluster.reporting.wording import count, listing, p_text
from tocluster.table.options import ReadOptions

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# For each view: where the valley lies, and the label of its axis. {} is the feature's name.
_VIEWS = {
    "feature": ("along {}", "{}"),
    "item": ("between the low and the high answers to {}", "{}"),
    "combination": ("along a combination of the features", "Combination of features, in SDs"),
    "neighbours": (
        "between two neighbouring parts of the data, where the two sides come closest",
        "Position along the line through two neighbouring centres, at ±0.5",
    ),
    "radius": (
        "between an inner and an outer group",
        "Volume within a row's distance from the centre",
    ),
    "gap": (
        "along a gap that no straight line follows",
        "Distance to one side of the gap, less distance to the other",
    ),
    "distant": ("between a few distant rows and the rest", "Distance from the centre"),
}


def verdict_blocks(verdict: Verdict) -> list[Block]:
    """The answer and its evidence, without the account of the data."""
    return answer_blocks(verdict) + detail_blocks(verdict)


def answer_blocks(verdict: Verdict) -> list[Block]:
    """The headline, and what it means."""
    test = f"(valley test, {p_text(verdict.pvalue)})"
    if verdict.too_few_rows:
        return [Headline("Too few rows to tell whether there are groups."), _needed(verdict)]
    if verdict.finding == "undecided":
        return [
            Headline("Too few items to tell whether there are groups."),
            Paragraph(
                "With so few categories, answers that come from groups look just like answers "
                "that come from one continuous trait. It takes at least four yes-or-no items, or "
                "a measurement."
            ),
        ]
    if verdict.overlap is not None and verdict.classes is not None:
        return overlap_blocks(verdict.overlap, verdict.classes, test)
    if verdict.evidence is None:
        return [
            Headline(f"No evidence of separated groups {test}."),
            *_pile_at_zero(verdict),
            Paragraph(
                "That does not show that there is only one: groups that are small, or overlap "
                "much, leave no valley between them and look like one continuous group."
            ),
        ]
    evidence = verdict.evidence
    return [
        *(sole_blocks(verdict) or [Headline(f"The data hold separated groups {test}.")]),
        Paragraph(f"{_finding(verdict, evidence)} Either side may hold further groups."),
        *([] if evidence.separation is None else [_features(evidence)]),
    ]


def sole_blocks(verdict: Verdict) -> list[Block]:
    """The headline where a few columns carry the whole verdict; otherwise nothing."""
    if (sole := verdict.sole_features) is None:
        return []
    excluded = ReadOptions(exclude=verdict.data.read_with.get("exclude"))
    columns, them = ("one column", "it") if len(sole.names) == 1 else ("a few columns", "them")
    doubt = (
        "that column is a code, a date or a record number and no measurement"
        if len(sole.names) == 1
        else "those columns are codes, dates or record numbers and no measurements"
    )
    return [
        Headline(
            f"The rows split on {columns} alone, {naming(sole.names)} (valley test, "
            f"{p_text(verdict.pvalue)}). Without {them} there is no evidence of separated groups "
            f"({p_text(sole.pvalue_without)}){', only of classes that overlap' * sole.overlapping}."
        ),
        Caution(
            f"If {doubt}, these groups mean nothing: leave {them} out with "
            f"{excluded.adding('exclude', *sole.names)}."
        ),
    ]


def _needed(verdict: Verdict) -> Paragraph:
    valley = verdict.valley
    have = f"these data have {count(verdict.data.n_rows - valley.n_copies, 'distinct row')}"
    if valley.view is not None:
        return Paragraph(
            f"Even two groups very far apart would not reach α = {verdict.alpha:g}, as {have}."
        )
    if 2 * valley.min_group > FEWEST_ROWS:
        return Paragraph(
            f"Two groups of at least {valley.min_group:,} rows were asked for "
            f"({option('min_group')}), and {have}."
        )
    return Paragraph(f"The valley test needs at least {FEWEST_ROWS} rows, and {have}.")


def _pile_at_zero(verdict: Verdict) -> list[Block]:
    if not verdict.valley.floors:
        return []
    return [
        Paragraph(
            f"In {_columns(verdict, verdict.valley.floors)}, a pile of rows at zero, or at the "
            "lowest value, stands apart from the rest. Whether a value is zero was counted like "
            "a yes-or-no item, so that gap alone makes no groups. To ask whether the other rows "
            "form groups, test them by themselves."
        )
    ]


def _columns(verdict: Verdict, positions: tuple[int, ...]) -> str:
    return listing([verdict.data.columns[j] for j in positions])


def _named(verdict: Verdict, text: str) -> str:
    return text.format(verdict.data.columns[int(np.abs(verdict.valley.direction).argmax())])


def _finding(verdict: Verdict, evidence: Evidence) -> str:
    where = _named(verdict, _VIEWS[str(verdict.valley.view)][0])
    first, second = evidence.sizes
    text = f"The clearest valley lies {where}, and parts {count(first, 'row')} from {second:,}."
    if evidence.separation is None:
        return text
    apart = "over 100" if evidence.separation > 100 else f"about {evidence.separation:.1f}"
    return f"{text} Across it, the groups are {apart} within-group SDs apart."


def _features(evidence: Evidence) -> Table:
    rows = [
        (
            feature.name,
            *(f"{mean:.4g}" if math.isfinite(mean) else "–" for mean in feature.means),
            f"{feature.difference:+.1f}" if math.isfinite(feature.difference) else "complete",
        )
        for feature in evidence.features
    ]
    sides = (f"Mean of the {size:,}" for size in evidence.sizes)
    return Table(("Carried by", *sides, "Difference (SDs)"), rows)


def detail_blocks(verdict: Verdict) -> list[Block]:
    """What was set aside."""
    valley, outliers, notes = verdict.valley, verdict.outlier_rows, []
    if outliers:
        rows = listing([str(row) for row in outliers])
        notes.append(
            f"Set aside as far out: data row{'s' * (len(outliers) > 1)} {rows}. A group needs "
            f"{count(valley.min_group, 'row')}; to count fewer as a small cluster, lower "
            f"{option('min_group')}."
        )
    if valley.n_copies:
        notes.append(
            f"Rows that repeat others, exactly or very nearly ({valley.n_copies:,}), were not "
            "counted again."
        )
    for positions, text in (
        (valley.derived, "Left out of the test, as worked out from other features: {}."),
        (
            valley.filled,
            "Some values of {} lie between the usual ones, as cells filled in with a mean do. "
            "They were tested as the nearest usual value.",
        ),
        (
            valley.blurred,
            "The values of {} gather round a few levels, as items do once they are jittered, "
            "residualised or standardised by site. They were tested as items.",
        ),
    ):
        if positions:
            notes.append(text.format(_columns(verdict, positions)))
    if _sampled(verdict):
        notes.append(
            f"A random sample of {valley.n_rows_tested:,} rows was tested (seed {verdict.seed})."
        )
    if valley.bridged and not verdict.clusterable:
        notes.append(
            "The data are curved. Some views of them have two peaks, but a bridge of rows joins "
            "those, as in one bent continuum."
        )
    return [Bullets(notes)] if notes else []


def _sampled(verdict: Verdict) -> bool:
    valley = verdict.valley
    return valley.n_rows_tested + valley.n_copies + len(valley.outliers) < verdict.data.n_rows


@describe.register
def _describe(verdict: Verdict) -> list[Block]:
    headline, *rest = verdict_blocks(verdict)
    found = verdict.finding in ("separated", "overlapping")
    cautions = map(Caution, verdict.data.cautions if found else ())
    data = describe_data(verdict.data, verdict.preparation, cautioned=found)
    coinciding = coincidence_blocks(verdict.coincides, "groups", verdict.data)
    return [headline, *cautions, *coinciding, *rest, *data]


@charts.register
def _charts(verdict: Verdict) -> list[Chart]:
    if verdict.too_few_rows:
        return []
    caption = (
        "The rows along the view with the clearest valley; the line marks its bottom."
        if verdict.clusterable
        else "The rows along the view that comes nearest to a valley. It was picked from many, so "
        "a dip of this size is no evidence."
    )
    if verdict.valley.view == "neighbours":
        caption += " Only the rows that face this boundary are shown."
    return [Chart("valley", caption, partial(_draw, verdict))]


def _draw(verdict: Verdict, figure: "Figure") -> None:
    valley, axes = verdict.valley, figure.subplots()
    origin, step = valley.unit
    scores, cut = origin + step * valley.scores, origin + step * valley.cut
    if valley.view == "item":
        levels, counts = np.unique(valley.scores.round(9), return_counts=True)
        levels = origin + step * levels
        colors = [SIDES[int(level > cut)] if verdict.clusterable else GREY for level in levels]
        axes.bar(levels, counts, width=0.8 * np.diff(levels).min(), color=colors)
        axes.set_xticks(levels, [f"{round(level / step, 9) * step + 0:.4g}" for level in levels])
    else:
        width = np.ptp(scores) / min(max(2.5 * len(scores) ** 0.4, 10), 80)
        steps = np.floor((np.array([scores.min(), scores.max()]) - cut) / width)
        edges = (cut + width * np.arange(steps[0], steps[1] + 2)).tolist()
        if verdict.clusterable:
            sides = [scores[scores <= cut], scores[scores > cut]]
            axes.hist(sides, edges, stacked=True, color=SIDES, edgecolor="white")
        else:
            axes.hist(scores, edges, color=GREY, edgecolor="white")
    if verdict.clusterable:
        axes.axvline(cut, color="black", linestyle="--", linewidth=1)
    label = _named(verdict, _VIEWS[str(valley.view)][1])
    axes.set_xlabel(
        f"{label}, skew taken out" if label in verdict.preparation.transformed else label
    )
    axes.set_ylabel("Rows")
    axes.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    answer = "A valley between groups" if verdict.clusterable else "No evidence of a valley"
    axes.set_title(f"{answer} ({p_text(verdict.pvalue)})")


@methods.register
def _methods(verdict: Verdict) -> list[Block]:
    if verdict.too_few_rows:
        return []
    valley, data = verdict.valley, verdict.data
    text = [
        f"We tested whether {count(data.n_rows, 'observation')} of "
        f"{count(len(data.columns), 'feature')} form one group, with the valley test of tocluster "
        f"{verdict.version} (α = {verdict.alpha:g}, seed {verdict.seed}). It searches single "
        "features, discriminant directions and the boundaries between neighbouring k-means cells "
        "for a valley of low density, compares its depth with that in uniform samples, and "
        "corrects for the search.",
        adjustment_methods(verdict.data),
        preparation_methods(verdict.preparation),
        "Tied values were spread over their rounding interval, and ordinal or censored features "
        "replaced by draws from a latent normal model." * valley.ties,
        f"A random sample of {valley.n_rows_tested:,} was tested." * _sampled(verdict),
        f"Repeated observations ({valley.n_copies:,}) were left out." * bool(valley.n_copies),
        f"A group had to hold at least {count(valley.min_group, 'observation')}"
        + f", which left out {count(len(valley.outliers), 'outlier')}" * bool(len(valley.outliers))
        + ".",
        f"There was {'' if verdict.clusterable else 'no '}evidence of separated groups "
        f"({p_text(verdict.pvalue)}).",
        _finding(verdict, verdict.evidence) if verdict.evidence else "",
        overlap_methods(verdict.overlap) if verdict.overlap else "",
    ]
    return [Heading("Methods"), *citing(" ".join(filter(None, text)))]
