"""Figure 11: the silhouette of k-means against the fuzzy silhouette of c-means."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.seeds import resolve_seed
from tocluster.papers.power import protocol
from tocluster.papers.power.panels import colour_scale, panels
from tocluster.papers.power.protocol import THRESHOLD, Effort, Row, column, levels, where
from tocluster.pipeline.run import Run
from tocluster.planning.tally import Record
from tocluster.reporting.document import Block, Chart, Heading, Paragraph, Table
from tocluster.reporting.figures import GREY
from tocluster.reporting.wording import count, percent, percent_range
from tocluster.simulation.population import Population
from tocluster.simulation.replicates import replicate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ROWS = 120
GUESSES = range(2, 8)
METHODS = {"kmeans": "Silhouette of k-means", "cmeans": "Fuzzy silhouette of c-means"}


def run(effort: Effort) -> list[Row]:
    """Both methods on the same data sets; a row for each guess of k."""
    deltas = np.arange(1, 10.5, 0.5).tolist() if effort.full else [1, 2, 3, 4, 6, 10]
    n_sims, rows = effort.sims(quick=100, full=1_000), []
    cells = [(1, 0), *((groups, delta) for groups in (2, 3, 4) for delta in deltas)]
    for (groups, delta), seed in effort.each("Figure 11", cells):
        batch = partial(_silhouettes, protocol.planar([1 / groups] * groups, delta))
        parts = replicate(batch, n_sims, batch=25, seed=seed, n_jobs=effort.n_jobs)
        for method, scores in zip(METHODS, np.concatenate(list(parts), axis=1), strict=True):
            for k, at_k in zip(GUESSES, scores.T, strict=True):
                record = Record()
                record.tallies["silhouette"].add(at_k)
                record.tallies["power"].add(scores.max(axis=1) >= THRESHOLD)
                record.tallies["correct_k"].add(GUESSES[0] + scores.argmax(axis=1) == groups)
                cell = {"cluster": method, "groups": groups, "delta": delta, "k": k}
                rows.append(cell | {"n_sims": n_sims} | protocol.tidy(record.estimates()))
    return rows


def _silhouettes(population: Population, rng: np.random.Generator, sets: int) -> FloatArray:
    """(methods, sets, guesses)."""
    stack, seed = population.sample_stack(ROWS, sets, rng)[0], resolve_seed(rng)
    return np.array([Run(protocol.pipeline(m, GUESSES), stack, seed).silhouettes for m in METHODS])


def describe(rows: list[Row]) -> list[Block]:
    body = []
    for cell in where(rows, cluster="kmeans", k=GUESSES[0]):
        if cell["delta"] in (0, 2, 3, 4):
            both = where(rows, groups=cell["groups"], delta=cell["delta"], k=GUESSES[0])
            body.append([str(cell["groups"]), f"{cell['delta']:g}", *map(_detected, both)])
    return [
        Heading("Figure 11: k-means against c-means"),
        Paragraph(
            "How often the best silhouette for k from 2 to 7 reaches 0.5, in "
            f"{rows[0]['n_sims']:,} data sets of {ROWS} x 2. With one group that is the "
            "false-positive rate, for which the paper gives 0% and 1%."
        ),
        Table(["groups", "Δ", "k-means", "c-means"], body),
    ]


def _detected(row: Row) -> str:
    return f"{percent(row['power'])} ({percent_range((row['power_low'], row['power_high']))})"


def charts(rows: list[Row]) -> list[Chart]:
    caption = "Figure 11: mean silhouettes, with 95% intervals, for each guess of k."
    return [Chart("figure-11", caption, partial(_draw, rows), (9, 4.8))]


def _draw(rows: list[Row], figure: "Figure") -> None:
    across = {groups: count(groups, "group") for groups in levels(rows, "groups")}
    grid = list(panels(figure, METHODS, across, "Guess of k"))
    scale = colour_scale(figure, "Separation Δ", levels(rows, "delta"))
    for method, groups, axes in grid:
        part = where(rows, cluster=method, groups=groups)
        for delta in levels(part, "delta"):
            line, colour = where(part, delta=delta), scale.to_rgba(delta)
            low, high = column(line, "silhouette_low"), column(line, "silhouette_high")
            axes.fill_between(GUESSES, low, high, color=colour, alpha=0.3, linewidth=0)
            axes.plot(GUESSES, column(line, "silhouette"), color=colour, linewidth=1)
        axes.axhline(THRESHOLD, linestyle="--", color=GREY)
        axes.set(xticks=GUESSES, ylim=(0.25, 0.9))
