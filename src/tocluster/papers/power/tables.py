"""Tables 1-3: the power of k-means, HDBSCAN and c-means, beside the published values."""

import csv
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tocluster.papers.agreement import same_rate
from tocluster.papers.power import protocol
from tocluster.papers.power.protocol import Effort, Row, column, levels, where
from tocluster.pipeline.clusterers import CLUSTERERS
from tocluster.planning.power import power
from tocluster.reporting.document import Block, Chart, Heading, Paragraph, Table
from tocluster.reporting.figures import COLORS, GREY
from tocluster.reporting.wording import percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

METHODS = ("kmeans", "hdbscan", "cmeans")
PUBLISHED_SIMS = 100


def published() -> list[Row]:
    """The 600 cells."""
    lines = Path(__file__).with_name("published.csv").read_text(encoding="utf-8").splitlines()
    return [
        {
            "cluster": cluster,
            "groups": groups,
            "n": int(n),
            "delta": int(delta),
            "published": float(p),
        }
        for cluster, groups, n, delta, p in csv.reader(lines[2:])
    ]


def run(effort: Effort, methods: tuple[str, ...] = METHODS) -> list[Row]:
    """Each cell at the true k, with the false-positive rate of its line of the table."""
    n_sims, rows, alarms = effort.sims(quick=PUBLISHED_SIMS, full=1_000), [], {}
    cells = [cell for cell in published() if cell["cluster"] in methods]
    for cell, seed in effort.each("Tables 1-3", cells):
        line, weights = (
            (cell["cluster"], cell["groups"], cell["n"]),
            protocol.SHARES[cell["groups"]],
        )
        result = power(
            protocol.planar(weights, cell["delta"]),
            n=cell["n"],
            pipeline=protocol.pipeline(cell["cluster"], len(weights)),
            n_sims=n_sims,
            rng=seed,
            n_jobs=effort.n_jobs,
            detection_only=True,
            null=line not in alarms,
        )
        if line not in alarms:
            alarms[line] = protocol.estimates(result, "false_positive_rate")
        agrees = same_rate(result.power, n_sims, cell["published"], PUBLISHED_SIMS)
        verdict = {"agrees": agrees, "n_sims": n_sims}
        rows.append(cell | protocol.estimates(result, "power") | alarms[line] | verdict)
    return rows


def summary(rows: list[Row]) -> str:
    agreeing = len(where(rows, agrees=True))
    return (
        f"{agreeing} of {len(rows)} cells ({percent(agreeing / len(rows), 1)}) are within three "
        "standard errors of the published power."
    )


def describe(rows: list[Row]) -> list[Block]:
    blocks: list[Block] = [
        Paragraph(
            f"Each cell is the percentage of {rows[0]['n_sims']:,} data sets whose silhouette "
            "reaches 0.5 at the true k, then the published one: ours/theirs, or one number where "
            "they are equal. A * marks a difference of over three standard errors. The column "
            "'none' is the false-positive rate, which the paper leaves out."
        )
    ]
    for method in levels(rows, "cluster"):
        cells, body = where(rows, cluster=method), []
        for groups in levels(cells, "groups"):
            for n in levels(cells, "n"):
                line = where(cells, groups=groups, n=n)
                alarms = f"{100 * line[0]['false_positive_rate']:.0f}"
                body.append(
                    [groups if n == cells[0]["n"] else "", str(n), alarms, *map(_cell, line)]
                )
        header = ["groups", "N", "none", *(f"Δ={delta}" for delta in levels(cells, "delta"))]
        title = f"Table {METHODS.index(method) + 1}: {CLUSTERERS[method].title}"
        blocks += [Heading(title), Table(header, body), Paragraph(summary(cells))]
    if where(rows, cluster="cmeans", groups="10/90", n=10, agrees=False):
        blocks.append(
            Paragraph(
                "The published power of c-means for 10/90 at N = 10 falls to 0% as Δ grows. That "
                "is what comes of counting a solution with a cluster of one as a miss. Here its "
                "one member has a silhouette width of 0, as under k-means."
            )
        )
    return blocks


def _cell(row: Row) -> str:
    both = dict.fromkeys(f"{100 * row[name]:.0f}" for name in ("power", "published"))
    return ("" if row["agrees"] else "*") + "/".join(both)


def charts(rows: list[Row]) -> list[Chart]:
    caption = "Each cell of Tables 1-3 against its published value."
    return [Chart("tables", caption, partial(_draw, rows), (8.4, 3.1))]


def _draw(rows: list[Row], figure: "Figure") -> None:
    methods = levels(rows, "cluster")
    grid = figure.subplots(1, len(methods), sharey=True, squeeze=False)[0]
    for axes, method in zip(grid, methods, strict=True):
        axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
        for close, marker, label in ((True, ".", "within 3 SE"), (False, "x", "beyond")):
            cells = where(rows, cluster=method, agrees=close)
            x, y = column(cells, "published"), column(cells, "power")
            axes.plot(x, y, marker, color=COLORS[not close], alpha=0.7, label=label)
        axes.set(title=CLUSTERERS[method].title, xlabel="Published power")
    grid[0].set_ylabel("Our power")
    grid[0].legend()
