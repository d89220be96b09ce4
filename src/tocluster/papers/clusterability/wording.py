"""The reproduced tables beside the published ones."""

import textwrap
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

from tocluster.papers.clusterability.tables import (
    ALPHA,
    DIP_TOLERANCE,
    RATE_TOLERANCE,
    Cell,
    ClusterabilityTables,
)
from tocluster.reporting.document import (
    Block,
    Bullets,
    Chart,
    Heading,
    Headline,
    Paragraph,
    Table,
    charts,
    describe,
)
from tocluster.reporting.figures import GREY, series_style
from tocluster.reporting.wording import ADOLFSSON, count, listing, percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NAME_WIDTH = 26  # what the nine columns leave of a line
_HEADS = {
    "dip-distances": "D dist",
    "silverman-distances": "S dist",
    "dip-pca": "D pca",
    "silverman-pca": "S pca",
    "hopkins": "Hopk.",
    "dip-pooled": "D pool",
    "silverman-pooled": "S pool",
    "dip-curve-coordinate": "D curv",
    "silverman-curve-coordinate": "S curv",
}


@describe.register
def _describe(result: ClusterabilityTables) -> list[Block]:
    blocks: list[Block] = [
        Headline(f"{_agreement(result.cells)} cells agree with {ADOLFSSON}."),
        Paragraph(
            "Raw data with ties kept, and the Hopkins statistic with exponent 1, as in the paper; "
            f"seed {result.seed}. Under each row is the paper's; * marks a difference. D is the "
            "dip test and S is "
            "Silverman's, on distances, the first component, pooled values or the principal curve."
        ),
    ]
    for table, words in (1, _table_1), (2, _table_2):
        if cells := [cell for cell in result.cells if cell.table == table]:
            blocks += words(cells, result)
    return blocks


def _table_1(cells: Sequence[Cell], result: ClusterabilityTables) -> list[Block]:
    curves = [cell for cell in cells if "curve" in cell.test]
    others = [cell for cell in cells if "curve" not in cell.test]
    notes = [
        f"Within {RATE_TOLERANCE} of the paper: {_agreement(others)} cells outside the principal "
        f"curve's columns{f', and {_agreement(curves)} in them' if curves else ''}. A rate's 95% "
        f"interval reaches at most {min(0.98 / result.n_sims**0.5, 1):.2f} to either side.",
        "The paper gives the parameters of rows 1-5 and 12 only. The other rows are reconstructed, "
        "and were fitted to its dip and Hopkins rates: agreement there is no independent check.",
    ]
    return [
        Heading(f"Table 1: the share of {count(result.n_sims, 'data set')} with p < {ALPHA}"),
        _table(cells, digits=3),
        Bullets([*notes, *_convergence(cells, result)]),
    ]


def _table_2(cells: Sequence[Cell], result: ClusterabilityTables) -> list[Block]:
    claims: dict[str, list[Cell]] = {}
    for cell in cells:
        claim = {
            "dip": f"Dip p-values within {DIP_TOLERANCE}",
            "silverman": f"Silverman's decisions at {ALPHA} the same",
            "hopkins": f"Hopkins (the share of {count(result.n_sims, 'run')} with p < {ALPHA}) "
            "within three standard errors",
        }[cell.test.partition("-")[0]]
        on_curve = "Decisions on the principal curve the same"
        claims.setdefault(on_curve if "curve" in cell.test else claim, []).append(cell)
    notes = [f"{claim}: {_agreement(judged)}." for claim, judged in claims.items()]
    return [
        Heading("Table 2: p-values on nine data sets"),
        _table(cells, digits=4),
        Bullets([*notes, *_convergence(cells, result)]),
    ]


def _agreement(cells: Sequence[Cell]) -> str:
    judged = [cell.agrees for cell in cells if cell.agrees is not None]
    return f"{sum(judged)} of {len(judged)}"


def _convergence(cells: Sequence[Cell], result: ClusterabilityTables) -> list[str]:
    rows = dict.fromkeys(cell.row for cell in cells if "curve" in cell.test)
    shares = {row: result.curves_converged[row] for row in rows}
    poor = [f"{row} ({percent(share)})" for row, share in shares.items() if share < 0.9]
    if not poor:
        return ["In every row, 90% or more of the principal curves converged."] if rows else []
    return [f"Fewer than 90% of the principal curves converged in: {listing(poor, most=31)}."]


def _table(cells: Sequence[Cell], *, digits: int) -> Table:
    def shown(cell: Cell) -> str:
        tiny = cell.table == 2 and cell.test != "hopkins" and cell.value < 0.0001
        return "*" * (cell.agrees is False) + ("<0.0001" if tiny else f"{cell.value:.{digits}f}")

    rows = []
    for name, group in groupby(cells, key=lambda cell: cell.row):
        row = list(group)
        first, second, *_ = *textwrap.wrap(name, _NAME_WIDTH), ""
        paper = " ".join(["   ", *second.split(), "(paper)"])
        rows += [[first, *map(shown, row)], [paper, *(cell.published or "N/A" for cell in row)]]
    return Table(["", *dict.fromkeys(_HEADS[cell.test] for cell in cells)], rows)


@charts.register
def _charts(result: ClusterabilityTables) -> list[Chart]:
    tables = {t: [c for c in result.cells if c.table == t and c.published] for t in (1, 2)}
    return [
        Chart(
            f"table-{t}",
            f"Table {t}: each cell against the paper's.",
            partial(_draw, c),
            (6.8, 4.4),
        )
        for t, c in tables.items()
        if c
    ]


def _draw(cells: Sequence[Cell], figure: "Figure") -> None:
    axes = figure.subplots()
    axes.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
    for i, name in enumerate(_HEADS):
        if points := [(float(c.published.lstrip("<")), c.value) for c in cells if c.test == name]:
            style = series_style(i)
            style.update(linestyle="", markersize=5, fillstyle="none")
            axes.plot(*zip(*points, strict=True), label=name, **style)
    axes.set(xlabel="The paper", ylabel="Computed here", xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    figure.legend(loc="outside right upper")
