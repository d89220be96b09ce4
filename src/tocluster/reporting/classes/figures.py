"""The figures of a latent class analysis."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tocluster.latent.result import LatentClasses
from tocluster.reporting.classes.profiles import Line, most_telling, profile_lines
from tocluster.reporting.document import Chart
from tocluster.reporting.figures import COLORS, GREY, series_style
from tocluster.reporting.followup.figures import follow_up_charts
from tocluster.reporting.wording import percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure, SubFigure

_MOST_FEATURES, _LINE = 30, 0.26


_Panel = tuple[Callable[[LatentClasses, list[Line], "SubFigure"], None], list[Line]]


def class_charts(result: LatentClasses) -> list[Chart]:
    means, binary, categories = profile_lines(result)
    kinds: list[_Panel] = [
        (partial(_points, "Mean, in SDs from the mean of all rows", None), means),
        (partial(_points, "Probability", (-0.02, 1.02)), binary),
        (_bars, categories),
    ]
    panels = [(draw, most_telling(lines, _MOST_FEATURES)) for draw, lines in kinds if lines]
    heights = [0.8 + _LINE * len(lines) for _, lines in panels]
    caption = "What each class is like."
    if means or binary:
        caption += " Whiskers span 1.96 standard errors to each side."
    if any(len(lines) > _MOST_FEATURES for _, lines in kinds):
        caption += f" A panel shows the {_MOST_FEATURES} features on which classes differ most."
    size = (min(max(6.4, 2 + result.k * bool(categories)), 12), max(sum(heights) + 0.4, 2.4))
    criteria = (
        "Information criteria for each number of classes; lower is better. The level line is the "
        "BIC of the best single continuous group. Hollow marks are models that cannot be chosen."
    )
    return [
        Chart("profiles", caption, partial(_profiles, result, panels, heights), size),
        *follow_up_charts(result),
        Chart("criteria", criteria, partial(_criteria, result)),
    ]


def _names(result: LatentClasses) -> list[str]:
    return [f"Class {j} ({percent(share)})" for j, share in enumerate(result.shares)]


def _profiles(
    result: LatentClasses, panels: list[_Panel], heights: list[float], figure: "Figure"
) -> None:
    parts = figure.subfigures(len(panels), squeeze=False, height_ratios=heights)[:, 0]
    for (draw, lines), part in zip(panels, parts, strict=True):
        draw(result, lines, part)


def _points(
    title: str,
    limits: tuple[float, float] | None,
    result: LatentClasses,
    lines: list[Line],
    figure: "SubFigure",
) -> None:
    axes, places = figure.subplots(), np.arange(len(lines))
    values, errors = np.array([(line.values, line.errors) for line in lines]).transpose(1, 2, 0)
    handles: list[Any] = []
    for j, shift in enumerate(np.linspace(-0.15, 0.15, result.k) * (result.k > 1)):
        style = series_style(j)
        reach = 1.96 * errors[j]
        axes.hlines(places + shift, values[j] - reach, values[j] + reach, style["color"], alpha=0.5)
        handles += axes.plot(values[j], places + shift, **style, linewidth=0.9, markersize=4.5)
    if limits is None:
        axes.axvline(0, color=GREY, linewidth=0.6)
    axes.set_yticks(places, [line.name for line in lines])
    axes.set(xlabel=title, xlim=limits, ylim=(len(lines) - 0.5, -0.5))
    figure.legend(handles, _names(result), loc="outside right upper")


def _bars(result: LatentClasses, lines: list[Line], figure: "SubFigure") -> None:
    """Each class's probabilities of each feature's categories, end to end."""
    from matplotlib import colormaps

    panels = figure.subplots(1, result.k, sharey=True, squeeze=False)[0]
    one_scale = len({line.levels for line in lines}) == 1
    for j, (axes, name) in enumerate(zip(panels, _names(result), strict=True)):
        for place, line in enumerate(lines):
            widths, shades = line.values[:, j], np.linspace(0.1, 0.9, len(line.levels))
            ends, colors = np.cumsum(widths), colormaps["Blues"](shades)
            bars = axes.barh(place, widths, left=ends - widths, color=colors, edgecolor="white")
            for level, width, end, shade in zip(line.levels, widths, ends, shades, strict=True):
                room = int(width * 80 / result.k)  # characters
                if not one_scale and room >= min(len(level), 4):
                    text = level if len(level) <= room else level[: room - 1] + "…"
                    ink = "white" if shade > 0.55 else "black"
                    axes.text(
                        end - width / 2, place, text, ha="center", va="center", size=6.5, color=ink
                    )
        axes.set(title=name, xlim=(0, 1), ylim=(len(lines) - 0.5, -0.5))
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
        axes.tick_params(axis="y", length=0)
    panels[0].set_yticks(range(len(lines)), [line.name for line in lines])
    figure.supxlabel("Probability of each category", size=9)
    if one_scale:
        figure.legend(list(bars), lines[0].levels, loc="outside right upper")


def _criteria(result: LatentClasses, figure: "Figure") -> None:
    axes, ks = figure.subplots(), np.arange(1, len(result.table) + 1)
    unsound = np.array([not row.sound for row in result.table])
    for index, (name, title) in enumerate({"bic": "BIC", "sabic": "aBIC", "aic": "AIC"}.items()):
        scores, style = np.array([getattr(row, name) for row in result.table]), series_style(index)
        axes.plot(ks, scores, **style, label=title, linewidth=1, markersize=5)
        style |= {"linestyle": "none", "markerfacecolor": "white", "markersize": 5}
        axes.plot(ks[unsound], scores[unsound], **style)
    axes.axhline(result.one_group.bic, color=COLORS[0], alpha=0.4, label="BIC of a continuum")
    axes.axvline(result.k, color=GREY, linewidth=0.6, label="Chosen")
    axes.set(xlabel="Number of classes", xticks=ks[:: -(-len(ks) // 20)])
    figure.legend(loc="outside right upper")
