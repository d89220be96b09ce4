"""What a search saw, as a figure."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster.planning.aim import STEEP
from tocluster.planning.logistic import logistic
from tocluster.planning.plan import GOALS, Plan
from tocluster.planning.tally import Tally
from tocluster.reporting.document import Chart
from tocluster.reporting.figures import COLORS, GREY
from tocluster.reporting.planning.answer import SYMBOLS, own_terms
from tocluster.reporting.planning.outcomes import NAMES
from tocluster.reporting.simulation.population import figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_AXES = {"n": "Total sample size", "delta": "Separation Δ", "n_features": "Number of features"}


def search_chart(plan: Plan) -> Chart:
    caption = (
        "The points are simulated, with 95% intervals. Those far from the target rest on few data "
        "sets" + ("; crosses have too many false positives." if plan.unusable else ".")
    )
    return Chart("search", caption, partial(_draw, plan))


def _line(plan: Plan) -> tuple[FloatArray, FloatArray]:
    """A logistic curve where the outcome rises to the target and stays; else point to point."""
    points = plan.searched
    settings, seen = np.array([(point.setting, point.estimate) for point in points]).T
    if plan.answer is None or plan.falls_at or plan.goal == "accuracy":
        return settings, seen
    at = np.geomspace(settings[0], settings[-1], 200)
    tallies = [Tally(point.n_sims, point.n_sims * point.estimate) for point in points]
    return at, logistic(settings, tallies, at, slope=STEEP, binomial=True).fitted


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
    axes.plot(*_line(plan), color=COLORS[0], linewidth=1.5, zorder=1)
    axes.axhline(plan.target, color=GREY, linewidth=0.8, zorder=0)
    title = f"The target of {100 * plan.target:g}% is not reached"
    if plan.answer is not None:
        axes.axvline(plan.answer, color=COLORS[1], linestyle="--", linewidth=1)
        where = f"{SYMBOLS[plan.solved]} = {figure(plan.answer)}"
        if plan.solved == "delta" and (own := own_terms(plan.population)) != where:
            where += f" ({own})"
        title = f"The target of {100 * plan.target:g}% is reached at {where}"
    axes.set(xscale="log", ylim=(-0.04, 1.04), title=title)
    axes.set(xlabel=_AXES[plan.solved], ylabel=NAMES[outcome])
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
