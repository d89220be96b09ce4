"""Figures 1 and 10: single data sets, clustered and drawn."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.seeds import stream
from tocluster.models import agreement
from tocluster.papers.power import protocol
from tocluster.papers.power.protocol import Effort, Row, where
from tocluster.pipeline.clusterers import CLUSTERERS
from tocluster.pipeline.run import Run
from tocluster.pipeline.scores import silhouette_widths
from tocluster.reporting.document import Block, Chart, Heading, Paragraph, Table
from tocluster.reporting.figures import COLORS, GREY, MARKERS
from tocluster.reporting.wording import percent
from tocluster.simulation.population import Population
from tocluster.table.reading import read

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

GROUPS = 3


def run(effort: Effort) -> list[Row]:
    """The paper does not give these separations; ours are chosen to make the same point."""
    rng, rows = stream(effort.seed), []
    blobs, overlapping = (
        Population(groups=GROUPS, delta=d, n_features=4, direction="alternating") for d in (12, 3)
    )
    iris = read("example:iris").values[None], np.repeat(np.arange(GROUPS), 50)[None]
    for name, (stack, truth) in {
        "blobs, Δ = 12": blobs.sample_stack(150, 1, rng),
        "iris": iris,
        "overlapping, Δ = 3": overlapping.sample_stack(150, 1, rng),
    }.items():
        found = Run(protocol.pipeline("kmeans", GROUPS, reduce="mds"), stack, effort.seed)
        rows.append(_row(1, name, found, truth))
    stack, truth = protocol.planar([1 / GROUPS] * GROUPS, 3).sample_stack(600, 1, rng)
    for method in ("kmeans", "cmeans"):
        found = Run(protocol.pipeline(method, GROUPS), stack, effort.seed)
        rows.append(_row(10, "two features, Δ = 3", found, truth))
    return rows


def _row(figure: int, data: str, found: Run, truth: IntArray) -> Row:
    points, membership = found.reduction.values, found.partitions.membership
    clarity = np.ones(found.rows)
    if membership is not None:
        clarity = np.diff(np.sort(membership[0, 0]))[:, -1]
    return {
        "figure": figure,
        "data": data,
        "cluster": found.pipeline.cluster,
        "silhouette": found.silhouette.item(),
        "accuracy": agreement.accuracy(truth, found.labels).item(),
        "points": points[0],
        "truth": truth[0],
        "labels": found.labels[0],
        "widths": silhouette_widths(points, found.labels[:, None])[0, 0],
        "weights": clarity / clarity.mean(),
    }


def describe(rows: list[Row]) -> list[Block]:
    body = [
        [
            *(str(row["figure"]), row["data"], CLUSTERERS[row["cluster"]].title),
            *(f"{row['silhouette']:.2f}", percent(row["accuracy"])),
        ]
        for row in rows
    ]
    return [
        Heading("Figures 1 and 10: single data sets"),
        Paragraph("Three groups each. A clustering can be accurate and still miss the threshold."),
        Table(["figure", "data", "method", "silhouette", "accuracy"], body, align="lllrr"),
    ]


def charts(rows: list[Row]) -> list[Chart]:
    first = "Figure 1: three data sets after MDS; the true groups above, k-means below."
    tenth = (
        "Figure 10: k-means and c-means on one data set. Grey is each row's silhouette width, and "
        "colour the same after weighting by how clearly the row is assigned."
    )
    return [
        Chart("figure-1", first, partial(_draw_first, where(rows, figure=1)), (8.4, 5.4)),
        Chart("figure-10", tenth, partial(_draw_tenth, where(rows, figure=10)), (8.4, 5.4)),
    ]


def _scatter(axes: "Axes", points: FloatArray, labels: IntArray, title: str) -> None:
    for group in range(GROUPS):
        x, y = points[labels == group].T
        axes.plot(x, y, MARKERS[group], color=COLORS[group], markersize=2.5, alpha=0.7)
    axes.set_title(title)
    axes.set_aspect("equal", adjustable="datalim")


def _draw_first(rows: list[Row], figure: "Figure") -> None:
    for row, (above, below) in zip(rows, figure.subplots(2, len(rows)).T, strict=True):
        _scatter(above, row["points"], row["truth"], row["data"])
        score = f"silhouette {row['silhouette']:.2f}, accuracy {percent(row['accuracy'])}"
        _scatter(below, row["points"], row["labels"], score)


def _draw_tenth(rows: list[Row], figure: "Figure") -> None:
    grid = figure.subplots(len(rows), 3)
    _scatter(grid[0, 0], rows[0]["points"], rows[0]["truth"], "True groups")
    grid[1, 0].set_axis_off()
    for row, (_, clusters, bars) in zip(rows, grid, strict=True):
        _scatter(clusters, row["points"], row["labels"], CLUSTERERS[row["cluster"]].title)
        order = np.lexsort((row["widths"], row["labels"]))
        places, weighted = np.arange(len(order)), (row["widths"] * row["weights"])[order]
        for group in range(GROUPS):
            own = row["labels"][order] == group
            bars.fill_betweenx(places[own], weighted[own], color=COLORS[group], linewidth=0)
            bars.plot(row["widths"][order][own], places[own], color=GREY, linewidth=1.5)
        bars.axvline(row["silhouette"], color="black", linestyle="--", linewidth=1)
        bars.set(title=f"silhouette {row['silhouette']:.2f}", xlim=(-0.1, 1.05), yticks=[])
