"""The tables of an analysis, each with the words that it needs."""

import math

import numpy as np

from tocluster.analysis.doubts import OVERLAPPING, STABLE
from tocluster.analysis.result import Analysis
from tocluster.models.neighbours import NEIGHBOURS
from tocluster.reporting.document import Block, Heading, Paragraph, Table
from tocluster.reporting.pipeline import selection_text
from tocluster.reporting.wording import count, listing, percent

_MOST_PAIRS, _MOST_SIZES = 15, 6
CLEAR = 4.0
"""A separation at which few rows are misplaced."""
_SATURATED = 0.93
SURE = 0.8
"""A certainty under which a row counts as doubtful."""


def noun(result: Analysis) -> str:
    """What the parts are called."""
    if result.given:
        return "Cluster"
    return "Segment" if result.segments else "Class" if result.overlapping else "Cluster"


def nouns(result: Analysis) -> str:
    """The same in the plural, within a sentence."""
    return "classes" if noun(result) == "Class" else f"{noun(result).lower()}s"


def sizes_text(result: Analysis) -> str:
    """The sizes of the clusters, as in: of 50, 30 and 20 rows."""
    sizes = [f"{cluster.size:,}" for cluster in result.clusters]
    if len(set(sizes)) == 1:
        return f"of {count(result.clusters[0].size, 'row')} each"
    return f"of {listing(sizes) if result.k <= _MOST_SIZES else f'{sizes[-1]} to {sizes[0]}'} rows"


def outliers_text(result: Analysis) -> str:
    """A sentence, with a space before it, for what leaves the outliers out."""
    number = len(result.outliers)
    return f" {count(number, 'outlier')} {'is' if number == 1 else 'are'} left out." * bool(number)


def _clusters(result: Analysis) -> Table:
    header = [noun(result), "Rows", "Share", "Silhouette", "Certainty"]
    rows = [
        [c.name, f"{c.size:,}", percent(c.share), _two(c.silhouette), _two(c.certainty)]
        for c in result.clusters
    ]
    if result.stability is not None:
        header += ["Stability", "Stability if one group"]
        for row, cluster in zip(rows, result.clusters, strict=True):
            row += [_two(cluster.stability), _two(result.stability.reference)]
    return Table(header, rows)


def evidence(result: Analysis) -> list[Block]:
    if len(result.evidence) < 2:
        return []
    fuzzy = result.pipeline.selection == "fuzzy-silhouette"
    columns = {
        "k": [f"{c.k}{' (chosen)' * c.selected}" for c in result.evidence],
        "Valley support": [_signed(c.support) for c in result.evidence],
        "BIC": ["–" if c.bic is None else f"{c.bic:,.1f}" for c in result.evidence],
        "Fuzzy silhouette" if fuzzy else "Silhouette": [
            _two(c.silhouette) for c in result.evidence
        ],
        "Smallest cluster": [f"{c.smallest:,}" for c in result.evidence],
    }
    if result.holds_classes or result.overlapping:  # no valley supports their number
        del columns["Valley support"]
    columns = {name: cells for name, cells in columns.items() if set(cells) != {"–"}}
    text = f"Given that there are groups, k is chosen by {selection_text(result.pipeline)}."
    if "Valley support" in columns and result.pipeline.selection == "valleys":
        text += (
            " The support is the depth of the shallowest valley beyond what is required, in "
            "standard errors, and the largest k with a support of at least 0 is chosen. A dash "
            "means that the model's fit does not call for so many."
        )
    table = Table(list(columns), list(zip(*columns.values(), strict=True)))
    return [Heading("How many?"), table, Paragraph(text)]


def trust(result: Analysis) -> list[Block]:
    names = [cluster.name for cluster in result.clusters]
    pairs = sorted(result.pairs, key=lambda p: math.inf if p.separation is None else p.separation)
    rows = [
        [f"{names[p.one]} and {names[p.other]}", _one(p.separation), _one(p.apparent)]
        for p in pairs[:_MOST_PAIRS]
    ]
    closest = f" These are the {_MOST_PAIRS} closest pairs." * (len(pairs) > _MOST_PAIRS)
    separation = (
        "Separation is the distance between two centres in within-cluster SDs, along the line "
        "that best parts them. Clustering inflates the apparent value: the two halves of one "
        f"normal group score 2.7 or more. Corrected, under {OVERLAPPING} means no real valley, "
        f"and {CLEAR:g} or more means that few rows are misplaced.{closest}"
        f"{outliers_text(result)}"
    )
    if result.curved:
        separation += (
            " A valley between these is not a straight cut, so a separation along a line "
            "and the silhouette may understate it."
        )
    certainty = (
        "the fitted model's membership of the row's own cluster"
        if result.certainty_kind == "membership"
        else f"the share of a row's {NEIGHBOURS} nearest neighbours that are in its cluster"
    )
    below = int(np.sum(result.certainty < SURE))
    doubtful = count(below, "row") if below else "no row"
    return [
        Heading("Separation, stability and certainty"),
        _clusters(result),
        Table([nouns(result).capitalize(), "Separation", "Apparent"], rows),
        Paragraph(separation),
        *_stability(result),
        Paragraph(
            f"Certainty is {certainty}; it is under {SURE} for {doubtful}. The mean "
            f"silhouette is {_two(result.silhouette)}; it falls with every feature that does not "
            "tell the clusters apart, so a low one alone is no fault."
        ),
    ]


def _stability(result: Analysis) -> list[Block]:
    stability = result.stability
    if stability is None:
        return []
    of = f" of a sample of {stability.rows:,} rows" * (stability.rows < len(result.labels))
    text = (
        "Stability is a cluster's mean overlap (Jaccard) with its best match when the pipeline "
        f"is run on {count(stability.resamples, 'resample')}{of}; {STABLE} or more is "
        "usually called stable."
    )
    if stability.reference is not None and stability.reference_interval is not None:
        low, high = stability.reference_interval
        meaning = (
            "here even a high stability is no evidence either way: judge by the separations"
            if stability.reference > _SATURATED
            else "only stability above that speaks for the clusters"
        )
        text += (
            " But cuts through one normal group with these data's covariance score "
            f"{stability.reference:.2f} (95% interval {low:.2f} to {high:.2f}), so {meaning}."
        )
    if result.agreement is not None:
        text += (
            " For your clusters it shows how well this pipeline recovers them; on all rows it "
            f"agrees with them at an adjusted Rand index of {result.agreement:.2f}."
        )
    return [Paragraph(text)]


def comparison(result: Analysis) -> list[Block]:
    rivals = result.comparison
    if not rivals:
        return []
    quality = [
        [r.name, str(r.k), _two(r.silhouette), _one(r.separation), percent(r.unassigned)]
        for r in rivals
    ]
    agreement = [[rival.name, *map(_two, rival.agreement)] for rival in rivals]
    text = (
        "The second table holds the adjusted Rand index of each two solutions: 1 is identical, 0 "
        "is chance. Clusters that unlike methods agree on deserve more trust."
    )
    if not result.detected:
        text += " Most clusterers return clusters whether or not there are any, as they did here."
    return [
        Heading("Other clusterers"),
        Table(["Clusterer", "k", "Silhouette", "Closest pair's separation", "Unassigned"], quality),
        Table(["Agreement", *(rival.name for rival in rivals)], agreement),
        Paragraph(text),
    ]


def _one(value: float | None) -> str:
    return "–" if value is None else f"{value:.1f}"


def _two(value: float | None) -> str:
    return "–" if value is None else f"{value:z.2f}"


def _signed(value: float | None) -> str:
    return "–" if value is None else f"{value:+.1f}"
