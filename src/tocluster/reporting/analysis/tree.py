"""How many clusters there are where that is close, and how they nest."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from tocluster._core.errors import option
from tocluster.analysis.result import Analysis
from tocluster.reporting.document import Block, Chart, Paragraph
from tocluster.reporting.figures import GREY
from tocluster.reporting.wording import listing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_SPELLED_OUT, _MOST_NAMED = 12, 40


def stated_k(result: Analysis) -> str:
    """As in "3", "2 or 3" or "4 to 6"."""
    low, high = result.plausible_k[0], result.plausible_k[-1]
    return str(low) if low == high else f"{low} {'or' if high == low + 1 else 'to'} {high}"


def tree_blocks(result: Analysis) -> list[Block]:
    blocks: list[Block] = []
    if others := [k for k in result.plausible_k if k != result.k]:
        blocks.append(
            Paragraph(
                f"The number is a close call. {result.k} clusters are shown; "
                f"{option('k', others[0])} gives the other solution."
            )
        )
    if result.tree is not None and result.tree.levels:
        level = result.tree.levels[0]
        joined, which = result.tree.cut(level), ""
        if result.k <= _MOST_SPELLED_OUT:
            parts = [np.compress(joined == i, result.names).tolist() for i in range(level)]
            which = ", joining " + "; ".join(sorted(listing(x) for x in parts if len(x) > 1))
        gives = "" if level in others[:1] else f" ({option('k', level)})"
        finer = [str(k) for k in result.tree.levels[1:] if k not in others]
        further = f" They also make {listing(finer)} groups." if finer else ""
        blocks.append(
            Paragraph(f"At a coarser level they nest in {level} groups{gives}{which}.{further}")
        )
    return blocks


def tree_charts(result: Analysis) -> list[Chart]:
    if result.tree is None or not result.tree.levels:
        return []
    caption = (
        "How the clusters nest. Two branches join at the separation of their nearest parts; a "
        "dashed line marks a coarser level that stands out."
    )
    return [Chart("tree", caption, partial(_draw, result), (6.4, 3.2))]


def _draw(result: Analysis, figure: "Figure") -> None:
    from scipy.cluster.hierarchy import dendrogram

    assert result.tree is not None
    axes, tree = figure.subplots(), result.tree
    steps = np.column_stack([tree.joins, tree.separations, np.full(len(tree.joins), 2)])
    drawn = dendrogram(steps, no_plot=True)
    for x, y in zip(drawn["icoord"], drawn["dcoord"], strict=True):
        axes.plot(x, y, color="black", linewidth=1)
    for level in tree.levels:
        height = tree.separations[tree.k - level - 1 :][:2].mean()
        axes.axhline(height, color=GREY, linestyle="--", linewidth=0.9)
        axes.annotate(f" {level} groups", (1, height), xycoords=("axes fraction", "data"))
    named = drawn["leaves"] if tree.k <= _MOST_NAMED else []
    axes.set_xticks(5 + 10 * np.arange(len(named)), [result.names[leaf] for leaf in named])
    axes.set(xlabel="Cluster", ylabel="Separation, in SDs", ylim=(0, None))
