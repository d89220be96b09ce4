"""The first screen of an analysis: the clusters, how far to trust them, and the next step."""

import numpy as np

from tocluster._core.errors import option
from tocluster.analysis.doubts import OVERLAPPING, STABLE
from tocluster.analysis.result import Analysis
from tocluster.analysis.separation import closest
from tocluster.reporting.analysis.advice import advice
from tocluster.reporting.analysis.profiles import typical_value
from tocluster.reporting.analysis.tables import CLEAR, SURE, noun, nouns
from tocluster.reporting.document import Block, Bullets, Caution, Heading, Paragraph, Table
from tocluster.reporting.labels import short_labels
from tocluster.reporting.wording import count, percent

_MOST_CLUSTERS, _MOST_MARKS = 10, 3
_MARKED = 0.4  # SDs from the mean of the other clusters' rows
_BEYOND_CHANCE = 0.05  # in stability


def glance(result: Analysis) -> list[Block]:
    """Each cluster's size, and the few features that set it apart."""
    names = short_labels(result.data.columns)
    rows = [
        [cluster.name, f"{cluster.size:,}", percent(cluster.share), _marks(result, label, names)]
        for label, cluster in enumerate(result.clusters[:_MOST_CLUSTERS])
    ]
    rows_left = {
        f"{result.k - _MOST_CLUSTERS} more": sum(c.size for c in result.clusters[_MOST_CLUSTERS:]),
        "none": len(result.labels) - sum(c.size for c in result.clusters),
    }
    for name, size in rows_left.items():
        if size:
            rows.append([name, f"{size:,}", percent(size / len(result.labels)), ""])
    header = [noun(result), "Rows", "Share", "What marks it (mean, unless said)"]
    blocks: list[Block] = [Table(header, rows, "lrrl")]
    if result.dataset.weights is not None:
        blocks.append(Paragraph("Shares and profiles use the case weights; the fit does not."))
    return blocks


def _marks(result: Analysis, label: int, names: list[str]) -> str:
    assert result.profiles is not None
    if result.markers and result.markers.of_matrix:
        genes = [one.name for one in result.markers[label][: 2 * _MOST_MARKS]]
        return f"high {', '.join(genes)}" if genes else "nothing stands out"
    means = np.nan_to_num(result.profiles.standardized)
    apart = means[label] - np.average(
        np.delete(means, label, axis=0),
        weights=np.delete([cluster.size for cluster in result.clusters], label),
        axis=0,
    )
    furthest = np.argsort(-np.abs(apart), kind="stable")[:_MOST_MARKS]
    marks = [
        typical_value(result.profiles, int(j), label, names[j], high=bool(apart[j] > 0))
        for j in furthest
        if abs(apart[j]) >= _MARKED
    ]
    return "; ".join(marks) or "near the average on every feature"


def trust(result: Analysis) -> list[Block]:
    """The doubts, or else the three checks in a line each."""
    blocks: list[Block] = [Heading("How far to trust them")]
    if result.doubts:
        blocks.append(
            Caution(
                "Some of these may each hold several clusters."
                if result.at_least
                else "Parts of this solution are in doubt."
            )
        )
    sentences = advice(result)
    doubted = {doubt.kind for doubt in result.doubts}
    checks = [
        *([] if "overlap" in doubted else _apart(result)),
        *([] if "unstable" in doubted else _stable(result)),
        _sure(result),
    ]
    return [
        *blocks,
        Bullets([*sentences[: len(result.doubts)], *checks, *sentences[len(result.doubts) :]]),
    ]


def _apart(result: Analysis) -> list[str]:
    if not (pair := closest(result.pairs)):
        return []
    distance, one, other = pair
    if result.curved and distance < CLEAR:
        return ["A curved gap runs between them, so the distance of their centres says little."]
    which = f"The closest two ({result.names[one]} and {result.names[other]})"
    meaning = "so few rows are misplaced"
    if distance < CLEAR:
        meaning = f"so they overlap {'a great deal' if distance < OVERLAPPING else 'somewhat'}"
    far = "over 100" if distance > 100 else f"{distance:.1f}"
    return [f"{which if result.k > 2 else 'They'} are {far} standard deviations apart, {meaning}."]


def _stable(result: Analysis) -> list[str]:
    stability = result.stability
    if stability is None or not (known := [x for x in stability.jaccard if x is not None]):
        return []
    lowest = min(known)
    figure = f"stability {'at least ' * (max(known) - lowest > 0.005)}{lowest:.2f} of 1"
    if lowest < STABLE:
        return [f"They shift when the rows are resampled ({figure})."]
    text = f"They come back when the rows are resampled ({figure})"
    if stability.reference is not None and lowest < stability.reference + _BEYOND_CHANCE:
        text += f", but slices of one group would too ({stability.reference:.2f})"
    return [f"{text}."]


def _sure(result: Analysis) -> str:
    unsure = int(np.sum(result.certainty < SURE))
    if not unsure:
        return f"Every row belongs clearly to one {noun(result).lower()}."
    return (
        f"{count(unsure, 'row')} ({percent(unsure / len(result.labels))}) could belong to another "
        f"{noun(result).lower()}: their own has a certainty under {SURE:.0%}."
    )


def next_step(result: Analysis) -> list[Block]:
    if result.segments and not result.given:
        text = "Use the segments as a convenience, and the features themselves in any test."
    elif result.outcomes or result.survival:
        text = (
            f"See whether the {nouns(result)} come back in a second sample: save the model, and "
            "replicate it there."
        )
    else:
        text = (
            f"See whether the {nouns(result)} differ on something that took no part in making "
            f"them ({option('outcomes')}), and whether they come back in a second sample."
        )
    return [Heading("Next"), Paragraph(text)]
