"""A replication in words, tables and a figure."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tocluster._core.errors import option
from tocluster.analysis.counterparts import SAME_PROFILE, SAME_ROWS, Match
from tocluster.analysis.replicate import Replication
from tocluster.reporting.covariates import coincidence_blocks
from tocluster.reporting.data import describe_data
from tocluster.reporting.document import (
    Block,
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
from tocluster.reporting.figures import GREY, series_style
from tocluster.reporting.labels import short_labels
from tocluster.reporting.pipeline import pipeline_sentence
from tocluster.reporting.planning import sensitivity  # noqa: F401  (it registers its wording)
from tocluster.reporting.references import citing
from tocluster.reporting.wording import count, listing, p_text, percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_OFFSET = 0.5  # SDs
_MOST_FEATURES, _MOST_PANELS, _ACROSS = 15, 12, 4


@describe.register
def _describe(result: Replication) -> list[Block]:
    fresh = result.fresh
    blocks: list[Block] = [Headline(conclusion(result)), *map(Caution, _cautions(result))]
    blocks += coincidence_blocks(fresh.coincides, "cohort's own clusters", result.data)
    blocks += [Paragraph(_verdict(result)), _table(result), Paragraph(_agreement(result))]
    if fresh.sensitivity is not None:
        blocks += describe(fresh.sensitivity)
    return blocks + describe_data(result.data, fresh.verdict.preparation)


def conclusion(result: Replication) -> str:
    """One sentence."""
    k, faulty = len(result.clusters), [x.name for x in result.clusters if x.fault == result.reason]
    which = f"cluster{'s' * (len(faulty) > 1)} {listing(faulty)}"
    match result.reason:
        case None:
            each = "both" if k == 2 else f"all {k}"
            return f"Replicated: analysed afresh, this cohort holds {each} of the model's clusters."
        case "undecided":
            lacking = "rows" if result.fresh.verdict.too_few_rows else "items"
            why = f"this cohort has too few {lacking} to tell whether it holds groups"
        case "no groups":
            why = "analysed afresh, this cohort shows no evidence of groups"
        case "missing":
            why = f"this cohort holds groups, but none of them corresponds to {which}"
        case "merged":
            why = f"this cohort holds groups, but does not set {which} apart from the others"
        case "other rows":
            why = f"this cohort holds groups, but they divide the rows of {which} differently"
        case _:
            why = f"this cohort holds groups, but with another profile for {which}"
    found = [one.name for one in result.clusters if one.fault is None]
    if found and result.reason not in ("undecided", "no groups"):
        why += f"; {'only cluster' if len(found) == 1 else 'clusters'} {listing(found)} came back"
    return f"Not replicated: {why}."


def _cautions(result: Replication) -> list[str]:
    furthest = int(np.abs(result.offset).argmax())
    if abs(offset := result.offset[furthest]) < _OFFSET:
        return []
    return [
        f"Within its clusters, this cohort lies {abs(offset):.1f} SDs "
        f"{'above' if offset > 0 else 'below'} the model's rows on "
        f"{result.model.features[furthest].name}. Check that units and instruments are the same. "
        f"If the cohorts differ by a batch effect, analyse them together with {option('adjust')}."
    ]


def _verdict(result: Replication) -> str:
    test = f"(valley test, {p_text(result.pvalue)})"
    text = {
        "separated": f"By its own evidence the cohort holds separated groups {test}",
        "overlapping": f"By its own evidence the cohort holds classes that overlap {test}",
        "none": f"One group describes the cohort as well as several do {test}",
        "undecided": "The cohort is too small for a verdict",
    }[result.finding]
    if result.k > 1:
        text += f", and the pipeline {'cuts it into' if result.fresh.segments else 'finds'} "
        text += count(result.k, "cluster")
    if result.new:
        text += f", of which {len(result.new)} {'lie' if result.new[1:] else 'lies'} far from all"
        text += " of the model's"
    if parted := [one.name for one in result.clusters if one.parted_from]:
        text += (
            f". That analysis does not tell all of the model's clusters {listing(parted)} from "
            "one another, but a test where the model expects their valley finds it"
        )
    return f"{text}."


def _table(result: Replication) -> Table:
    header = ["Cluster", "Share when fitted", "Share here"]
    rows = [[x.name, percent(x.fitted_share), percent(x.share)] for x in result.clusters]
    if result.k > 1:
        header += ["Cohort's own cluster", "Rows in common", "Profile"]
        for row, one in zip(rows, result.clusters, strict=True):
            row += _counterpart(one)
    return Table(header, rows)


def _counterpart(match: Match) -> list[str]:
    if match.overlap is None or match.shift is None:
        return ["none", "–", "–"]
    profile = "alike" if match.shift <= SAME_PROFILE else "differs"
    return [listing(list(map(str, match.counterparts)), 4), percent(match.overlap), profile]


def _agreement(result: Replication) -> str:
    chance = (
        f"One group with this cohort's spread, cut into {len(result.clusters)}, would agree with "
        f"the model at {result.agreement_one_group:z.2f}"
    )
    if result.agreement is None:
        return (
            "A model assigns rows whether or not they hold its clusters, so these shares are no "
            f"evidence. {chance} (adjusted Rand index)."
        )
    return (
        f"The model's labels and the cohort's own agree at {result.agreement:z.2f} (adjusted Rand "
        f"index). {chance}. Since agreement can come so cheaply, the cohort must also show groups "
        "by itself."
    )


@methods.register
def _methods(result: Replication) -> list[Block]:
    parts = [
        f"We assign a second cohort of {count(result.data.n_rows, 'observation')} by the model of "
        f"the first, and analyse it afresh with tocluster {result.version} (seed {result.seed}).",
        pipeline_sentence(result.fresh.pipeline),
        "The clusters count as replicated if the second cohort shows groups by its own evidence, "
        "and each cluster has counterparts there with a Jaccard similarity of at least "
        f"{SAME_ROWS} (Hennig 2007), whose centre has moved by no more than "
        f"{percent(SAME_PROFILE)} of the distance to the nearest other cluster. Each pair "
        "of clusters must also be apart by a test on its own rows in the second cohort, unless one "
        "is small or the model has them overlap, and the default analysis parts them.",
        conclusion(result),
    ]
    text = " ".join(parts)
    return [Heading("Methods"), *citing(text)]


@charts.register
def _charts(result: Replication) -> list[Chart]:
    if result.k < 2:
        return charts(result.fresh.verdict)
    spreads = np.ptp([one.fitted_profile for one in result.clusters], axis=0)
    order = np.argsort(-spreads, kind="stable").tolist()
    features = [j for j in order if result.model.features[j].kind != "nominal"][:_MOST_FEATURES]
    if not features:
        return charts(result.fresh.verdict)
    caption = (
        "Each cluster's means when the model was fitted (hollow), and those of its counterparts "
        "in this cohort (filled), on the features that differ most."
    )
    down = -(-min(len(result.clusters), _MOST_PANELS) // _ACROSS)
    size = (6.4, 0.5 + down * (0.7 + 0.22 * len(features)))
    profiles = Chart("replication", caption, partial(_profiles, result, features), size)
    return [profiles, *charts(result.fresh.verdict)]


def _profiles(result: Replication, features: list[int], figure: "Figure") -> None:
    matches, places = result.clusters[:_MOST_PANELS], np.arange(len(features))
    across = min(len(matches), _ACROSS)
    shape = -(-len(matches) // across), across
    grid = figure.subplots(*shape, sharex=True, sharey=True, squeeze=False).ravel()
    names = short_labels([match.name for match in matches])
    for c, (axes, match) in enumerate(zip(grid, matches, strict=False)):
        style: dict[str, Any] = series_style(c) | {"linestyle": "none", "markersize": 4.5}
        axes.axvline(0, color=GREY, linewidth=0.6)
        fitted = match.fitted_profile[features]
        axes.plot(fitted, places, **style | {"markersize": 8}, markerfacecolor="none")
        if match.profile is not None:
            axes.hlines(places, fitted, match.profile[features], style["color"], linewidth=0.7)
            axes.plot(match.profile[features], places, **style)
        axes.set_title(f"Cluster {names[c]}{', not found' * (match.profile is None)}")
        axes.grid(axis="y", linewidth=0.4, alpha=0.5)
    for axes in grid[len(matches) :]:
        axes.set_visible(False)
    grid[0].set_yticks(places, short_labels([result.model.features[j].name for j in features]))
    grid[0].set_ylim(len(features) - 0.5, -0.5)
    figure.supxlabel("Mean, in SDs of the rows that the model was fitted to", size=9)
