"""Figures 7-9: silhouette, power, the right k and accuracy, by sample size and separation."""

from functools import partial
from itertools import product
from typing import TYPE_CHECKING

from tocluster.papers.power import protocol
from tocluster.papers.power.panels import colour_scale, panels
from tocluster.papers.power.protocol import SHARES, Effort, Row, column, levels, where
from tocluster.papers.power.tables import METHODS
from tocluster.pipeline.clusterers import CLUSTERERS
from tocluster.planning.power import power
from tocluster.reporting.document import Block, Chart, Heading, Paragraph, Table
from tocluster.reporting.figures import GREY
from tocluster.reporting.wording import percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SIZES = (10, 20, 40, 80, 160)
_OUTCOMES = {
    "silhouette": "Silhouette",
    "power": "Power",
    "correct_k": "Right k",
    "accuracy": "Accuracy",
}


def run(effort: Effort) -> list[Row]:
    """The right k is chosen from 2 to 5; the other outcomes are at the true k."""
    deltas = range(1, 11) if effort.full else (2, 4, 6)
    n_sims, rows = effort.sims(quick=40, full=100), []
    cells = list(product(METHODS, SHARES, SIZES, deltas))
    for (method, groups, n, delta), seed in effort.each("Figures 7-9", cells):
        population = protocol.planar(SHARES[groups], delta)
        simulate = partial(power, population, n=n, n_sims=n_sims, rng=seed, n_jobs=effort.n_jobs)
        told = chosen = simulate(pipeline=protocol.pipeline(method, population.k))
        if not CLUSTERERS[method].finds_k:
            chosen = simulate(pipeline=protocol.pipeline(method, range(2, 6)), null=False)
        rows.append(
            {"cluster": method, "groups": groups, "n": n, "delta": delta, "n_sims": n_sims}
            | protocol.estimates(told, "silhouette", "power", "false_positive_rate", "accuracy")
            | protocol.estimates(chosen, "correct_k")
            | {"chance_accuracy": told.chance_accuracy}
        )
    return rows


def describe(rows: list[Row]) -> list[Block]:
    rates = ("power", "false_positive_rate", "correct_k", "accuracy", "chance_accuracy")
    header = ["method", "groups", "silhouette", "power", "false positives", "right k", "accuracy"]
    body = [
        [CLUSTERERS[row["cluster"]].title, row["groups"], f"{row['silhouette']:.2f}"]
        + [percent(row[name]) for name in rates]
        for row in where(rows, n=80, delta=4)
    ]
    return [
        Heading("Figures 7-9: power, the right k and accuracy"),
        Paragraph(f"At N = 80 and Δ = 4, from {rows[0]['n_sims']:,} data sets a cell:"),
        Table([*header, "chance"], body, align="llrrrrrr"),
    ]


def charts(rows: list[Row]) -> list[Chart]:
    return [
        Chart(
            f"figure-{number}",
            f"Figure {number}: {CLUSTERERS[method].title}. Dashed lines mark the threshold, the "
            "false-positive rate and the accuracy of chance.",
            partial(_draw, where(rows, cluster=method)),
            (9, 7.5),
        )
        for number, method in enumerate(METHODS, start=7)
    ]


def _draw(rows: list[Row], figure: "Figure") -> None:
    grid = list(panels(figure, _OUTCOMES, {groups: groups for groups in SHARES}, "Sample size"))
    scale = colour_scale(figure, "Separation Δ", levels(rows, "delta"))
    for outcome, groups, axes in grid:
        for delta in levels(rows, "delta"):
            line, colour = where(rows, groups=groups, delta=delta), scale.to_rgba(delta)
            low, high = (column(line, f"{outcome}_{end}") for end in ("low", "high"))
            axes.fill_between(SIZES, low, high, color=colour, alpha=0.15, linewidth=0)
            axes.plot(SIZES, column(line, outcome), ".-", color=colour)
        baseline = {"power": "false_positive_rate", "accuracy": "chance_accuracy"}.get(outcome)
        if baseline:
            means = [column(where(rows, groups=groups, n=n), baseline).mean() for n in SIZES]
            axes.plot(SIZES, means, "--", color=GREY)
        elif outcome == "silhouette":
            axes.axhline(protocol.THRESHOLD, linestyle="--", color=GREY)
        axes.set(xscale="log", ylim=(-0.03, 1.03))
        axes.set_xticks(SIZES, labels=map(str, SIZES))
        axes.minorticks_off()
