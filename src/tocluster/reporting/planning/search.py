"""What a search saw, as a figure."""

from functools import partial
from typing import TYPE_CHECKING

from tocluster.planning.plan import GOALS, Plan
from tocluster.reporting.document import Chart
from tocluster.reporting.figures import COLORS, GREY
from tocluster.reporting.planning.answer import SYMBOLS
from tocluster.reporting.planning.outcomes import NAMES
from tocluster.reporting.simulation.population import figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_AXES = {"n": "Total sample size", "delta": "Separation Δ", "n_features": "Number of features"}


def search_chart(plan: Plan) -> Chart:
    caption = (
        "What the search saw, with 95% intervals. It spends few data sets far from the target"
        + ("; crosses have too many false positives." if plan.unusable else ".")
    )
    return Chart("search", caption, partial(_draw, plan))


def _draw(plan: Plan, canvas: "Figure") -> None:
    from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter, StrMethodFormatter

    axes, outcome = canvas.subplots(), GOALS[plan.goal]
    most = max(point.n_sims for point in plan.searched)
    for point in plan.searched:
        weight = 0.35 + 0.65 * (point.n_sims / most) ** 0.5
        marker = "x" if point.setting in plan.unusable else "o"
        axes.vlines(point.setting, *point.interval, color=COLORS[0], alpha=weight / 2, linewidth=1)
        axes.plot(
            point.setting, point.estimate, marker, color=COLORS[0], alpha=weight, ms=2 + 4 * weight
        )
    axes.axhline(plan.target, color=GREY, linewidth=0.8, zorder=0)
    title = f"The target of {100 * plan.target:g}% is not reached"
    if plan.answer is not None:
        axes.axvline(plan.answer, color=COLORS[1], linestyle="--", linewidth=1)
        where = f"{SYMBOLS[plan.solved]} = {figure(plan.answer)}"
        title = f"The target of {100 * plan.target:g}% is reached at {where}"
    axes.set(xscale="log", ylim=(-0.04, 1.04), title=title)
    axes.set(xlabel=_AXES[plan.solved], ylabel=NAMES[outcome])
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
