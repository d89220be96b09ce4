"""The figures of outcomes and of survival."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tocluster.followup.outcomes import Outcome
from tocluster.followup.result import FollowedUp
from tocluster.followup.survival import Survival
from tocluster.reporting.document import Chart
from tocluster.reporting.figures import GREY, series_style
from tocluster.reporting.followup.parts import Parts
from tocluster.reporting.followup.survival import time_text
from tocluster.reporting.labels import short_labels
from tocluster.reporting.wording import p_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_PANELS, _ACROSS, _MOST_BANDS, _MOST_CURVES = 12, 3, 4, 12
_Panel = tuple[str, Outcome, int]


def follow_up_charts(result: FollowedUp) -> list[Chart]:
    parts, found = Parts.of(result), []
    if panels := [one for outcome in result.outcomes.values() for one in _panels(outcome)]:
        caption = f"Each outcome by {parts.noun}, with its 95% interval."
        if any(outcome.corrected for _, outcome, _ in panels):
            caption += " A grey stroke is the estimate before misplaced rows are allowed for."
        caption += f" The first {_MOST_PANELS} are drawn." * (len(panels) > _MOST_PANELS)
        panels = panels[:_MOST_PANELS]
        height = -(-len(panels) // _ACROSS) * min(1.0 + 0.28 * len(parts.names), 8)
        draw = partial(_outcomes, panels, parts)
        found.append(Chart("outcomes", caption, draw, (6.4, height)))
    if result.survival and result.survival.curves:
        drawn = min(len(parts.names), _MOST_CURVES)
        caption = f"Kaplan-Meier curves by {parts.noun}"
        caption += ", allowing for misplaced rows" * result.survival.corrected
        caption += ", with 95% intervals." if drawn <= _MOST_BANDS else "."
        caption += f" The {drawn} largest are drawn." * (drawn < len(parts.names))
        draw_curves = partial(_curves, result.survival, parts)
        found.append(Chart("survival", caption, draw_curves, (6.4, 3.9 + 0.19 * drawn)))
    return found


def _panels(outcome: Outcome) -> list[_Panel]:
    column = outcome.column
    if outcome.pvalue is None:
        return []
    if not outcome.in_shares:
        return [("Mean", outcome, 0)]
    levels = short_labels(column.levels)[-1 if column.kind == "binary" else 0 :]
    return [(f"% “{level}”", outcome, j) for j, level in enumerate(levels)]


def _outcomes(panels: list[_Panel], parts: Parts, figure: "Figure") -> None:
    k, across = len(parts.names), min(len(panels), _ACROSS)
    grid = figure.subplots(-(-len(panels) // across), across, sharey=True, squeeze=False).ravel()
    names = list(dict.fromkeys(outcome.column.name for _, outcome, _ in panels))
    titles = dict(zip(names, short_labels(names), strict=True))
    for axes, (label, outcome, j) in zip(grid, panels, strict=False):
        assert outcome.pvalue is not None
        figures = np.array([outcome.means, outcome.lower, outcome.upper, outcome.plain_means])
        figures = figures.reshape(4, k, -1)[..., j] * (100 if outcome.in_shares else 1)
        for c, (mean, low, high, plain) in enumerate(figures.T):
            style = series_style(c) | {"linestyle": "none"}
            axes.hlines(c, low, high, style["color"])
            if outcome.corrected:
                axes.plot(plain, c, marker="|", color=GREY, markersize=11)
            axes.plot(mean, c, **style, markersize=5.5)
        axes.set(title=f"{titles[outcome.column.name]}\n{p_text(outcome.pvalue)}", xlabel=label)
        axes.locator_params(axis="x", nbins=12 // (across + 1))
        axes.tick_params(axis="y", length=0)
    for axes in grid[len(panels) :]:
        axes.set_visible(False)
    grid[0].set_yticks(range(k), short_labels([parts.title(c) for c in range(k)]))
    grid[0].set_ylim(k - 0.5, -0.5)


def _curves(survival: Survival, parts: Parts, figure: "Figure") -> None:
    assert survival.pvalue is not None
    curves = survival.curves[:_MOST_CURVES]
    axes, table = figure.subplots(2, sharex=True, height_ratios=[3, 0.19 * len(curves)])
    names = short_labels([parts.title(c) for c in range(len(curves))])
    handles: list[Any] = []
    for c, curve in enumerate(curves):
        style = series_style(c) | {"marker": None}
        handles += axes.step(curve.times, 100 * curve.survival, where="post", **style)
        if len(curves) <= _MOST_BANDS:
            band = {"step": "post", "color": style["color"], "alpha": 0.13, "linewidth": 0}
            axes.fill_between(curve.times, 100 * curve.lower, 100 * curve.upper, **band)
        for time, size in zip(survival.ticks, survival.at_risk[c], strict=True):
            table.text(time, c, f"{size:,}", ha="center", va="center", size=8)
    axes.set(ylim=(0, 102), xlabel=short_labels([survival.time])[0], ylabel="Without the event, %")
    axes.set_title(f"Log-rank test, {p_text(survival.pvalue)}")
    axes.set_xticks(survival.ticks, list(map(time_text, survival.ticks)))
    axes.tick_params(labelbottom=True)
    table.set_yticks(range(len(curves)), names, size=8)
    table.set_ylim(len(curves) - 0.5, -0.5)
    table.set_title("At risk", size=8)
    table.tick_params(length=0, labelbottom=False, pad=8)
    table.spines[:].set_visible(False)
    figure.legend(handles, names, loc="outside right upper")
