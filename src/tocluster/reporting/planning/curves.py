"""Power curves."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tocluster.planning.grid import PowerGrid
from tocluster.planning.power import USABLE_FALSE_POSITIVE_RATE, PowerResult
from tocluster.reporting.figures import GREY, series_style
from tocluster.reporting.planning.outcomes import NAMES, labels_of
from tocluster.reporting.simulation.population import figure as separation_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

CONVENTIONAL_POWER = 0.8
_PANELS_IN_A_ROW = 3
_MOST_TICKS = 8


def _panels(grid: PowerGrid) -> tuple[int, int]:
    """Rows and columns: a panel for each pipeline where both n and Δ vary, else one for all."""
    panels = len(grid.pipelines) if len(grid.n) > 1 and len(grid.delta) > 1 else 1
    columns = min(panels, _PANELS_IN_A_ROW)
    return math.ceil(panels / columns), columns


def size_of(grid: PowerGrid, outcome: str) -> tuple[float, float]:
    rows, columns = _panels(grid)
    return max(6.4, 3.2 * columns), 0.6 + rows * (3.8 if outcome == "power" else 2.8)


def draw(grid: PowerGrid, outcome: str, figure: "Figure") -> None:
    """The axes span the whole grid, so that they stay put while it grows."""
    (rows, columns), step = _panels(grid), len(grid.pipelines)
    labels = labels_of(grid.pipelines)
    by_pipeline = [grid.cells[i::step] for i in range(step)]
    panels: dict[str, dict[str, Sequence[PowerResult]]]
    if len(grid.n) > 1 and len(grid.delta) > 1:
        names = [f"Δ = {separation_figure(delta)}" for delta in grid.delta]
        panels = {
            label: {name: cells[j :: len(names)] for j, name in enumerate(names)}
            for label, cells in zip(labels, by_pipeline, strict=True)
        }
    else:
        panels = {"": dict(zip(labels, by_pipeline, strict=True))}
    drawn = [outcome, "false_positive_rate"] if outcome == "power" else [outcome]
    layout = figure.add_gridspec(
        rows * len(drawn), columns, height_ratios=[3, 1][: len(drawn)] * rows
    )
    for i, (title, series) in enumerate(panels.items()):
        for j, name in enumerate(drawn):
            axes = figure.add_subplot(layout[i // columns * len(drawn) + j, i % columns])
            for index, (label, cells) in enumerate(series.items()):
                xs = [cell.n if len(grid.n) > 1 else cell.population.delta for cell in cells]
                style = series_style(index) | {"label": label if i == j == 0 else None}
                if name == "false_positive_rate" and title:  # the same for every Δ
                    style |= {"color": "#4A4F57", "marker": "o", "linestyle": "-"}
                if name != "false_positive_rate" or not (title and index):
                    _curve(axes, xs, cells, name, style)
            _frame(axes, grid, name, last=j == len(drawn) - 1)
            axes.set_ylabel(NAMES[name] if i % columns == 0 else "")
            axes.set_title(title if j == 0 else "", fontsize=9)
    in_a_row = 2 if "" in panels else 6
    figure.legend(loc="outside lower center", ncols=in_a_row)


def _curve(
    axes: "Axes", xs: list[float], cells: Sequence[PowerResult], name: str, style: dict[str, Any]
) -> None:
    ys = [getattr(cell, name) for cell in cells]
    lows, highs = ([getattr(cell, f"{name}_interval")[end] for cell in cells] for end in (0, 1))
    axes.fill_between(xs, lows, highs, color=style["color"], alpha=0.15, linewidth=0)
    axes.plot(xs, ys, markersize=5, **style)
    hollow: dict[str, Any] = style | {
        "linestyle": "none",
        "markerfacecolor": "white",
        "label": None,
    }
    unusable = [i for i, cell in enumerate(cells) if not cell.usable]
    axes.plot([xs[i] for i in unusable], [ys[i] for i in unusable], markersize=5, **hollow)


def _frame(axes: "Axes", grid: PowerGrid, name: str, *, last: bool) -> None:
    from matplotlib.ticker import PercentFormatter

    if len(grid.n) > 1:
        axes.set_xscale("log")
        ticks = grid.n[:: math.ceil(len(grid.n) / _MOST_TICKS)]
        axes.set_xticks(ticks, [f"{n:,}" for n in ticks])
        axes.minorticks_off()
        axes.set_xlim(grid.n[0] / 1.1, grid.n[-1] * 1.1)
    else:
        margin = (grid.delta[-1] - grid.delta[0]) / 25
        axes.set_xlim(grid.delta[0] - margin, grid.delta[-1] + margin)
    axes.set_xlabel(("Total sample size" if len(grid.n) > 1 else "Separation Δ") if last else "")
    axes.tick_params(labelbottom=last)
    top = 1.0
    if name == "false_positive_rate":
        highs = (getattr(cell, f"{name}_interval")[1] for cell in grid.cells)
        top = max(2 * USABLE_FALSE_POSITIVE_RATE, *highs)
    axes.set_ylim(-0.06 * top, 1.06 * top)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    levels = {
        "false_positive_rate": USABLE_FALSE_POSITIVE_RATE,
        "accuracy": max(grid.population.weights),
    }
    axes.axhline(levels.get(name, CONVENTIONAL_POWER), color=GREY, linewidth=0.8, zorder=0)
