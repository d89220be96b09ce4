"""The dip test and Silverman's test, in words and figures."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from tocluster.clusterability.published.modality import ModalityTest
from tocluster.clusterability.published.silverman import density
from tocluster.reporting.clusterability import remarks
from tocluster.reporting.data import describe_data
from tocluster.reporting.document import (
    Block,
    Chart,
    Headline,
    Paragraph,
    charts,
    describe,
    methods,
)
from tocluster.reporting.figures import COLORS, GREY
from tocluster.reporting.wording import count, p_number, p_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@describe.register
def _describe(test: ModalityTest) -> list[Block]:
    values = count(test.n_values, "value")
    if test.modal_interval:
        low, high = test.modal_interval
        detail = (
            f"The dip of the {values} is {test.statistic:.4g}: their distance from the closest "
            f"distribution with one mode, which has it between {low:.4g} and {high:.4g}."
        )
    else:
        detail = (
            f"The critical bandwidth of the {values} is {test.statistic:.4g}: the least smoothing "
            f"that leaves at most {count(test.modes, 'mode')}."
        )
    if test.pvalue_interval:
        least, most = map(p_number, test.pvalue_interval)
        detail += f" With {test.resamples:,} resamples, p's 95% interval is {least} to {most}."
    return [
        Headline(f"{remarks.title(test)}: {remarks.meaning(test, 0.05)} ({p_text(test.pvalue)})."),
        Paragraph(detail),
        *remarks.remarks([test]),
        *(describe_data(test.data) if test.data.columns else []),
    ]


@charts.register
def _charts(test: ModalityTest) -> list[Chart]:
    return [view_chart([test])]


@methods.register
def _methods(test: ModalityTest) -> list[Block]:
    return remarks.methods_blocks([test])


def view_chart(tests: Sequence[ModalityTest]) -> Chart:
    """The histogram of the view that `tests` share, with what each of them saw in it."""
    shown = {
        "dip": "The band is the dip's modal interval.",
        "silverman": "The curve is the density at the critical bandwidth: any less smoothing "
        "would add a mode.",
    }
    caption = [f"The {remarks.view_name(tests[0])}.", *(shown[test.test] for test in tests)]
    return Chart(tests[0].view, " ".join(caption), partial(_draw, tests))


def _draw(tests: Sequence[ModalityTest], figure: "Figure") -> None:
    axes, line = figure.subplots(), tests[0].line
    bins = int(np.clip(2 * line.n**0.4, 8, 100))
    heights, edges = np.histogram(line.points, bins, weights=line.weights, density=True)
    axes.stairs(heights, edges, fill=True, color=GREY, alpha=0.45)
    for test in tests:
        p = p_text(test.pvalue)
        if test.modal_interval:
            label = f"modal interval (dip, {p})"
            axes.axvspan(*test.modal_interval, color=COLORS[0], alpha=0.25, label=label)
        elif (bandwidth := test.statistic) > 0:
            at = np.linspace(edges[0] - bandwidth, edges[-1] + bandwidth, 400)
            label = f"density at bandwidth {bandwidth:.3g} (Silverman, {p})"
            axes.plot(at, density(line, bandwidth, at), color=COLORS[1], label=label)
    axes.set(xlabel=remarks.view_name(tests[0]).capitalize(), ylabel="Density")
    if axes.get_legend_handles_labels()[0]:
        figure.legend(loc="outside upper center", ncols=2, fontsize=8)
