"""A sample of one of the clusterability paper's scenarios."""

from typing import TYPE_CHECKING

import numpy as np

from tocluster.reporting.document import Block, Chart, Headline, Paragraph, charts, describe
from tocluster.reporting.figures import GREY, series_style
from tocluster.reporting.wording import ADOLFSSON, count
from tocluster.simulation.scenarios import ScenarioSample

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@describe.register
def _describe(sample: ScenarioSample) -> list[Block]:
    scenario, (n, p) = sample.scenario, sample.values.shape
    origin = "the paper's" if scenario.published else "reconstructed: the paper does not give them"
    return [
        Headline(f"{count(n, 'row')} and {count(p, 'feature')} of “{scenario.name}”."),
        Paragraph(
            f"This is row {scenario.row} of Table 1 in {ADOLFSSON}, with seed {sample.seed}. "
            f"Its parameters are {origin}."
        ),
    ]


@charts.register
def _charts(sample: ScenarioSample) -> list[Chart]:
    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        for label in np.unique(sample.labels):
            style = series_style(label)
            style.update(linestyle="", color=style["color"] if label >= 0 else GREY)
            name = f"group {label + 1}" if label >= 0 else "stray"
            axes.plot(*sample.values[sample.labels == label, :2].T, ms=3, label=name, **style)
        axes.set(xlabel="x1", ylabel="x2", title=sample.scenario.name)
        axes.set_aspect("equal", adjustable="datalim")
        figure.legend(loc="outside right upper")

    return [Chart("sample", "The first two features, by true group.", draw, (5.6, 4.2))]
