"""A simulated data set, in words and as a picture."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from tocluster._core.scaling import standardize
from tocluster._core.seeds import stream
from tocluster.pipeline.reducers.pca import pca
from tocluster.reporting.document import Block, Chart, Headline, charts, describe
from tocluster.reporting.figures import COLORS, MARKERS
from tocluster.reporting.simulation.population import population_blocks, sizes_text
from tocluster.reporting.simulation.profiles import profile_charts
from tocluster.reporting.wording import count
from tocluster.simulation.population import Sample

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_DRAWN = 2_000
_MOST_NAMED = 8


@describe.register
def _(result: Sample) -> list[Block]:
    rows, features = result.values.shape
    sizes = np.bincount(result.labels, minlength=result.population.k).tolist()
    size = f"{count(rows, 'row')} ({sizes_text(sizes)}) and {count(features, 'feature')}"
    headline = Headline(f"A sample of {size}, drawn with seed {result.seed}.")
    return [headline, *population_blocks(result.population)]


@charts.register
def _(result: Sample) -> list[Chart]:
    caption = "One sample, as the analyst would see it and with its true groups."
    chart = Chart("sample", caption, partial(_draw, result), size=(6.4, 3.2))
    return [chart, *profile_charts(result.population)]


def _draw(sample: Sample, figure: "Figure") -> None:
    values, labels = sample.values[:_MOST_DRAWN], sample.labels[:_MOST_DRAWN]
    names = sample.population.names
    # Only the picture leaves a missing cell at the mean.
    values = np.where(
        np.isnan(values),
        np.nansum(values, axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1),
        values,
    )
    if values.shape[1] > 2:
        scores = pca(standardize(values)[None], 2, stream(0)).values[0]
        values = np.pad(scores, ((0, 0), (0, 1)))
        names = ("First principal component", "Second principal component")
    elif values.shape[1] == 1:
        values, names = np.column_stack([values, np.arange(len(values))]), (*names, "Row")
    blind, known = figure.subplots(1, 2, sharex=True, sharey=True)
    blind.scatter(values[:, 0], values[:, 1], s=12, color="#4A4F57", alpha=0.7, linewidths=0)
    for group in np.unique(labels):
        x, y = values[labels == group, :2].T
        color, marker = COLORS[group % len(COLORS)], MARKERS[group % len(MARKERS)]
        label = f"Group {group + 1}"
        known.scatter(x, y, s=14, color=color, marker=marker, alpha=0.8, linewidths=0, label=label)
    blind.set(title="What you would see", xlabel=names[0], ylabel=names[1])
    known.set(title="The true groups", xlabel=names[0])
    if 1 < sample.population.k <= _MOST_NAMED:
        figure.legend(loc="outside lower center", ncols=4)
