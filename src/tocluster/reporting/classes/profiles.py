"""What each class is like, feature by feature."""

from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.scaling import Scaling
from tocluster.latent.estimates import Estimate
from tocluster.latent.result import LatentClasses
from tocluster.reporting.classes.tables import cells
from tocluster.reporting.document import Block, Heading, Paragraph, Table
from tocluster.reporting.labels import short_labels
from tocluster.reporting.wording import percent

_MOST_LINES, _MOST_CLASSES = 12, 10
_AS_PROBABILITY = 0.3  # for a difference of one SD in means, near the middle of a normal curve


@dataclass(frozen=True)
class Line:
    """One feature, in each class."""

    name: str
    values: FloatArray
    """(k,): means in SDs, or probabilities; for several categories (categories, k)."""
    errors: FloatArray
    contrast: float
    """How far the classes differ, on the scale of a probability."""
    summary: list[str]
    """The row of a short table."""
    levels: tuple[str, ...] = ()


def profile_lines(result: LatentClasses) -> tuple[list[Line], list[Line], list[Line]]:
    """Those of numbers, of binary features, and of other categories."""
    by_feature: dict[str, list[Estimate]] = {}
    for one in result.estimates:
        if one.parameter in ("mean", "probability"):
            by_feature.setdefault(one.feature, []).append(one)
    means, binary, categories = [], [], []
    data = result.dataset
    names = short_labels(data.columns)
    for feature, name, column in zip(data.features, names, data.values.T, strict=True):
        own = by_feature[feature.name]
        levels = tuple(short_labels([one.level for one in own]))
        values, errors = np.array([(one.values, one.errors) for one in own]).swapaxes(0, 1)
        if not feature.categorical:
            ends = Scaling.of(column[:, None]).apply(np.array([values, values + errors]).T)[:, 0]
            contrast = _AS_PROBABILITY * float(np.ptp(ends[:, 0]))
            row = [name, "mean", *cells(own[0])[0]]
            means.append(Line(name, ends[:, 0], ends[:, 1] - ends[:, 0], contrast, row))
            continue
        shown, chances = _telling_answers(values, levels, feature.kind)
        contrast, row = float(np.ptp(chances)), [name, shown, *map(percent, chances)]
        if feature.kind == "binary":
            binary.append(Line(f"{name}: {shown}", chances, errors[-1], contrast, row))
        else:
            categories.append(Line(name, values, errors, contrast, row, levels))
    return means, binary, categories


def _telling_answers(
    values: FloatArray, levels: tuple[str, ...], kind: str
) -> tuple[str, FloatArray]:
    """The answer on which classes differ most, or the top of a scale; and its probabilities."""
    if kind == "binary" or len(levels) == 1:
        return levels[-1], values[-1]
    if kind == "nominal":
        level = int(np.ptp(values, axis=1).argmax())
        return levels[level], values[level]
    upwards = values[::-1].cumsum(axis=0)[::-1]
    level = 1 + int(np.ptp(upwards[1:], axis=1).argmax())
    return levels[level] + " or above" * (level < len(levels) - 1), upwards[level]


def most_telling(lines: list[Line], most: int) -> list[Line]:
    """Those on which the classes differ most, in their own order."""
    order = np.argsort([-line.contrast for line in lines], kind="stable")
    return [lines[i] for i in np.sort(order[:most])]


def glance(result: LatentClasses) -> list[Block]:
    """A line for each of the features that tell the classes apart."""
    if not 1 < result.k <= _MOST_CLASSES:
        return []
    lines = [line for kind in profile_lines(result) for line in kind]
    rows = [["Share", "", *map(percent, result.shares)]]
    rows += [line.summary for line in most_telling(lines, _MOST_LINES)]
    header = ["", "", *(f"Class {j}" for j in range(result.k))]
    notes = [
        "A percentage is the probability of that answer in the class."
        * any(feature.categorical for feature in result.data.features),
        f"These are the {_MOST_LINES} of {len(lines):,} features on which the classes differ most."
        * (len(lines) > _MOST_LINES),
    ]
    note = [Paragraph(text)] if (text := " ".join(filter(None, notes))) else []
    return [Heading("What the classes are like"), Table(header, rows, "ll" + "r" * result.k), *note]
