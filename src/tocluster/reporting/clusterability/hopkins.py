"""The Hopkins test, in words and a figure."""

from typing import TYPE_CHECKING

import numpy as np

from tocluster.clusterability.published.hopkins import Hopkins
from tocluster.reporting.clusterability import remarks
from tocluster.reporting.data import describe_data
from tocluster.reporting.document import Block, Chart, Headline, charts, describe, methods
from tocluster.reporting.figures import COLORS, DASHES
from tocluster.reporting.wording import p_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@describe.register
def _describe(test: Hopkins) -> list[Block]:
    answer = f"{remarks.meaning(test, 0.05)} ({p_text(test.pvalue)})"
    return [
        Headline(f"Hopkins statistic {test.statistic:.2f}: {answer}."),
        *remarks.remarks([test]),
        *describe_data(test.data),
    ]


@charts.register
def hopkins_charts(test: Hopkins) -> list[Chart]:
    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        kinds = {"rows": test.row_distances, "uniform points": test.probe_distances}
        for i, (name, distances) in enumerate(kinds.items()):
            places, shares = np.r_[0, np.sort(distances)], np.linspace(0, 1, distances.size + 1)
            axes.step(places, shares, where="post", color=COLORS[i], ls=DASHES[i], label=name)
        axes.set(xlabel="Distance to the nearest row", ylabel="Share at most this far")
        axes.set_title(f"H = {test.statistic:.2f}, {p_text(test.pvalue)}")
        axes.legend(loc="lower right")

    caption = "Distances to the nearest row. For uniform data the two curves coincide."
    return [Chart("hopkins", caption, draw)]


@methods.register
def _methods(test: Hopkins) -> list[Block]:
    return remarks.methods_blocks([test])
