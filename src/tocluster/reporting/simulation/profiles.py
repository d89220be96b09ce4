"""The groups that a population assumes, as a profile plot."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tocluster.reporting.document import Chart
from tocluster.reporting.figures import GREY, series_style
from tocluster.reporting.wording import percent
from tocluster.simulation.population import Population

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_NAMED = 30
_MOST_IN_LEGEND = 12


def profile_charts(population: Population) -> list[Chart]:
    """One chart, or none where there are no groups."""
    caption = "The groups that are assumed. Check that these are the profiles that you mean."
    return [Chart("profiles", caption, partial(_draw, population))] if population.k > 1 else []


def _draw(population: Population, figure: "Figure") -> None:
    axes, p, settings = figure.subplots(), population.n_features, population.settings()
    chances = (
        settings["distribution"] == "binary" and len(settings.get("probabilities", [[]])[0]) == p
    )
    profiles = settings["probabilities"] if chances else population.profiles
    for group, (profile, share) in enumerate(zip(profiles, population.weights, strict=True)):
        style: dict[str, Any] = series_style(group) | ({} if p <= _MOST_NAMED else {"marker": ""})
        axes.plot(
            np.arange(1, p + 1), profile, label=f"Group {group + 1} ({percent(share)})", **style
        )
    if chances:
        axes.set(ylabel="Chance of a yes", ylim=(-0.03, 1.03))
    else:
        axes.axhline(0, color=GREY, linewidth=0.8, zorder=0)
        underlying = "Mean" if population.observed is None else "Underlying mean"
        axes.set_ylabel(f"{underlying}, in within-group SDs")
    if p <= _MOST_NAMED:
        names = [name if len(name) <= 20 else name[:19] + "…" for name in population.names]
        slant = {"rotation": 40, "ha": "right"} if sum(map(len, names)) > 60 else {}
        axes.set_xticks(np.arange(1, p + 1), names, minor=False, **slant)
    axes.set_xlabel("Feature")
    if population.k <= _MOST_IN_LEGEND:
        figure.legend(loc="outside lower center", ncols=4)
