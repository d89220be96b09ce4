"""Beyond the paper: what changes when correlations are as strong as it says."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tocluster._core.seeds import stream
from tocluster.papers.power import protocol
from tocluster.papers.power.protocol import FEATURES, Effort, Row, column
from tocluster.pipeline.pipeline import Pipeline
from tocluster.planning.power import power
from tocluster.reporting.document import Block, Chart, Heading, Paragraph, Table
from tocluster.reporting.figures import series_style
from tocluster.reporting.wording import percent
from tocluster.simulation.population import Population

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ROWS, DELTA = 160, 4
_SERIES = {
    "adjusted_rand": "k-means: adjusted Rand index",
    "power": "silhouette rule: power",
    "false_positive_rate": "silhouette rule: false positives",
    "mixture_adjusted_rand": "tied mixture: adjusted Rand index",
}


def run(effort: Effort) -> list[Row]:
    """The same two groups under each structure; a tied mixture, which models it, for contrast."""
    shrunk = protocol.repaired(protocol.recipe(3, stream(effort.seed)))
    structures: dict[str, dict[str, Any]] = {
        "none": {},
        "3 factors, repaired": {"correlation": shrunk},
        **{f"3 factors, {r}": {"correlation": "factor", "strength": r} for r in (0.4, 0.65, 0.9)},
        **{f"all pairs, {r}": {"correlation": r} for r in (0.3, 0.6, 0.8)},
    }
    mixture = Pipeline(scale=False, cluster="gmm", covariance="tied", k=2, rule="bic")
    n_sims, rows = effort.sims(quick=100, full=1_000), []
    for name, seed in effort.each("Correlations", list(structures)):
        population = Population(
            delta=DELTA, n_features=FEATURES, direction="alternating", **structures[name]
        )
        simulate = partial(power, population, n=ROWS, n_sims=n_sims, rng=seed, n_jobs=effort.n_jobs)
        found = simulate(pipeline=protocol.pipeline("kmeans", 2, reduce="pca"))
        modelled = protocol.estimates(simulate(pipeline=mixture, null=False), "adjusted_rand")
        largest = np.abs(np.triu(population.covariance(), 1)).max().item()
        rows.append(
            {"correlations": name, "largest": largest, "mahalanobis": population.mahalanobis}
            | protocol.estimates(found, "adjusted_rand", "power", "false_positive_rate")
            | {f"mixture_{key}": value for key, value in modelled.items()}
            | {"n_sims": n_sims}
        )
    return rows


def describe(rows: list[Row]) -> list[Block]:
    header = ["correlations", "largest r", "Mahalanobis", "power", "false positives"]
    body = [
        [
            *(row["correlations"], f"{row['largest']:.2f}", f"{row['mahalanobis']:.1f}"),
            *(percent(row["power"]), percent(row["false_positive_rate"])),
            *(f"{row['adjusted_rand']:z.2f}", f"{row['mixture_adjusted_rand']:z.2f}"),
        ]
        for row in rows
    ]
    return [
        Heading("Beyond the paper: correlations that are not shrunk"),
        Paragraph(
            "The paper finds that covariance does not matter, but its repair of invalid matrices "
            f"leaves almost none. Here two equal groups, Δ = {DELTA}, {ROWS} x {FEATURES}, go "
            "through PCA to two dimensions, k-means and the silhouette rule, "
            f"{rows[0]['n_sims']:,} times. ARI is the adjusted Rand index; the mixture has tied "
            "covariance and sees all features."
        ),
        Table([*header, "k-means ARI", "mixture ARI"], body),
    ]


def charts(rows: list[Row]) -> list[Chart]:
    caption = "The same separation under each correlation structure, with 95% intervals."
    return [Chart("correlations", caption, partial(_draw, rows), (7, 4.6))]


def _draw(rows: list[Row], figure: "Figure") -> None:
    axes = figure.subplots()
    for index, (name, label) in enumerate(_SERIES.items()):
        places, style = np.arange(len(rows)) + 0.17 * (index - 1.5), series_style(index)
        ends = column(rows, f"{name}_low"), column(rows, f"{name}_high")
        axes.hlines(places, *ends, color=style["color"])
        style["linestyle"] = "none"
        axes.plot(column(rows, name), places, label=label, **style)
    for line in range(1, len(rows), 2):
        axes.axhspan(line - 0.5, line + 0.5, color="black", alpha=0.04, linewidth=0)
    axes.set_yticks(range(len(rows)), labels=[row["correlations"] for row in rows])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    figure.legend(loc="outside upper center", ncols=2)
