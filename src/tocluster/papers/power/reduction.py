"""Figures 2-6: what MDS and UMAP do to separation and to clustering, on 15 features."""

from functools import partial
from importlib.util import find_spec
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.seeds import stream
from tocluster.models import agreement
from tocluster.papers.power import protocol
from tocluster.papers.power.panels import colour_scale, panels
from tocluster.papers.power.protocol import FEATURES, SHARES, Effort, Row, column, levels, where
from tocluster.pipeline.run import Run
from tocluster.reporting.document import Block, Caution, Chart, Heading, Paragraph, Table
from tocluster.reporting.figures import GREY, series_style
from tocluster.simulation.population import Population

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GROUPS = ("10/90", "50/50", "33/34/33")
COVARIANCES = ("mixed", "random", "no")
REDUCTIONS = {"none": "No reduction", "mds": "MDS", "umap": "UMAP"}
METHODS = {"kmeans": "k-means", "ward": "Ward", "average-cosine": "Cosine", "hdbscan": "HDBSCAN"}
FULL = (1_000, (0.3, 0.5, 0.8, 1.3, 2.1), (1, 5, 10, 15))
QUICK = (200, (0.3, 0.8, 2.1), (1, 5, 15))
"""Rows, Cohen's d, and the number of features that differ."""
_BANDS = {"under 3": (0, 3), "3 to 4": (3, 4), "over 4": (4, np.inf)}


def run(effort: Effort) -> list[Row]:
    """One data set for each design, as in the paper; a row for each reduction of it."""
    n, effects, differing = FULL if effort.full else QUICK
    reductions = [name for name in REDUCTIONS if name != "umap" or find_spec("umap")]
    designs, rows = list(product(COVARIANCES, GROUPS, effects, differing)), []
    for (covariance, groups, d, m), seed in effort.each("Figures 2-6", designs):
        rng = stream(seed)
        population = _population(covariance, groups, d, m, rng)
        stack, truth = population.sample_stack(n, 1, rng)
        design = {"covariance": covariance, "groups": groups, "d": d, "differing": m, "n": n}
        for name in reductions:
            steps = protocol.pipeline("kmeans", population.k, reduce=name)
            reduced = Run(steps, stack, seed).reduction.values
            after = agreement.centroid_separation(reduced, truth).item()
            rows.append(
                design
                | {"reduce": name, "delta": population.delta, "separation_after": after}
                | _clusterings(reduced, truth, seed)
            )
    return rows


def _population(
    covariance: str, groups: str, d: float, m: int, rng: np.random.Generator
) -> Population:
    """Groups in a line. "mixed" gives them 3 factors, 4 factors and, a third, no correlations."""
    weights, correlation = SHARES[groups], list[FloatArray]()
    if covariance != "no":
        recipes = (3, 4) if covariance == "mixed" else (0,)
        correlation += [protocol.repaired(protocol.recipe(factors, rng)) for factors in recipes]
    if covariance == "no" or (covariance == "mixed" and len(weights) == 3):
        correlation.append(np.eye(FEATURES))
    effects = d * rng.choice([-1, 1], FEATURES) * (rng.permutation(FEATURES) < m)
    return Population(weights=weights, effects=effects, layout="line", correlation=correlation)


def _clusterings(reduced: FloatArray, truth: IntArray, seed: int) -> Row:
    row = {}
    for method in METHODS:
        graph = {"neighbors": 10} if method == "ward" else {}
        found = Run(protocol.pipeline(method, int(truth.max()) + 1, **graph), reduced, seed)
        row[f"{method}_adjusted_rand"] = agreement.adjusted_rand(truth, found.labels).item()
        row[f"{method}_silhouette"] = found.silhouette.item()
    return row


def describe(rows: list[Row]) -> list[Block]:
    reductions, body = levels(rows, "reduce"), []
    for band, (low, high) in _BANDS.items():
        if inside := [row for row in rows if low <= row["delta"] < high]:
            parts = [where(inside, reduce=name) for name in reductions]
            body.append([band, str(len(parts[0])), *map(_change, parts)])
    blocks: list[Block] = [
        Heading("Figures 2-6: what a reduction does to separation"),
        Paragraph(
            f"The mean change from the population's Δ to the distance between centroids, in data "
            f"sets of {rows[0]['n']:,} x {FEATURES}, and in how many of them it grew. The paper "
            "found that MDS adds about 1 throughout, and that UMAP shrinks a Δ under 3 and "
            "stretches one over 4. Neither adds information: the groups' spread changes too."
        ),
        Table(["Δ", "data sets", *(REDUCTIONS[name] for name in reductions)], body),
    ]
    if "umap" not in reductions:
        blocks.append(Caution("UMAP was left out: it needs tocluster's 'umap' extra."))
    return blocks


def _change(rows: list[Row]) -> str:
    change = column(rows, "separation_after") - column(rows, "delta")
    return f"{change.mean():+.2f} ({(change > 0).sum()})"


def charts(rows: list[Row]) -> list[Chart]:
    reductions = {name: REDUCTIONS[name] for name in levels(rows, "reduce")}
    found = []
    for number, name in enumerate(list(reductions)[1:], start=2):
        cells = {
            (covariance, groups): where(rows, reduce=name, covariance=covariance, groups=groups)
            for covariance, groups in product(COVARIANCES, GROUPS)
        }
        values = {key: column(part, "separation_after") for key, part in cells.items()}
        down, across = {c: f"{c} covariance" for c in COVARIANCES}, {g: g for g in GROUPS}
        label = f"Separation after {reductions[name]}"
        draw = partial(_draw_maps, rows, values, down, across, label)
        found.append(Chart(f"figure-{number}", f"Figure {number}: {label}.", draw, (8, 6.5)))
    pair = where(rows, covariance="mixed", groups="50/50")
    scores = ((4, "adjusted_rand", "Adjusted Rand index"), (5, "silhouette", "Silhouette"))
    for number, outcome, label in scores:
        values = {
            (name, method): column(where(pair, reduce=name), f"{method}_{outcome}")
            for name, method in product(reductions, METHODS)
        }
        caption = f"Figure {number}: {label}, for two equal groups with 3 and 4 factors."
        draw = partial(_draw_maps, rows, values, reductions, METHODS, label)
        found.append(Chart(f"figure-{number}", caption, draw, (9.5, 6.5)))
    caption = "Figure 6: separation in each data set, against that of its population."
    return [*found, Chart("figure-6", caption, partial(_draw_separations, rows), (6.4, 4.8))]


def _draw_maps(
    rows: list[Row],
    values: dict[Any, FloatArray],
    down: dict[str, str],
    across: dict[str, str],
    label: str,
    figure: "Figure",
) -> None:
    effects, differing = levels(rows, "d"), levels(rows, "differing")
    margins = {key: f"{title}\nfeatures that differ" for key, title in down.items()}
    grid = list(panels(figure, margins, across, "Cohen's d"))
    scale = colour_scale(figure, label, np.concatenate(list(values.values())).tolist())
    for row, key, axes in grid:
        cells = values[row, key].reshape(len(effects), len(differing)).T
        axes.imshow(cells, origin="lower", aspect="auto", cmap=scale.cmap, norm=scale.norm)
        axes.set_xticks(range(len(effects)), labels=map(str, effects))
        axes.set_yticks(range(len(differing)), labels=map(str, differing))
        for (y, x), value in np.ndenumerate(cells):
            text = f"{value:z.{1 if scale.norm.vmax > 1 else 2}f}"
            ink = "black" if scale.norm(value) > 0.55 else "white"
            axes.text(x, y, text, color=ink, ha="center", va="center", fontsize=7)


def _draw_separations(rows: list[Row], figure: "Figure") -> None:
    axes = figure.subplots()
    axes.axline((0, 0), slope=1, color=GREY, linestyle=":")
    for index, name in enumerate(levels(rows, "reduce")):
        part, style = where(rows, reduce=name), series_style(index)
        style["linestyle"] = "none"
        x, y = column(part, "delta"), column(part, "separation_after")
        axes.plot(x, y, markersize=3, alpha=0.6, label=REDUCTIONS[name], **style)
    axes.set(xlabel="Δ in the population", ylabel="Distance between centroids in the data")
    axes.legend()
