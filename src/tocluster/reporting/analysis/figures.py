"""The figures of an analysis."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster.analysis.result import Analysis
from tocluster.pipeline.steps import UNASSIGNED
from tocluster.reporting.analysis.profiles import most_telling
from tocluster.reporting.analysis.tables import noun, outliers_text
from tocluster.reporting.analysis.tree import tree_charts
from tocluster.reporting.document import Chart, charts
from tocluster.reporting.figures import COLORS, GREY, series_style
from tocluster.reporting.followup.figures import follow_up_charts
from tocluster.reporting.labels import short_labels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_NAMED, _MOST_LINES, _FEW_VALUES = 20, 5, 12
_PLANES = {
    "features": ("", "The rows as they were recorded."),
    "reduction": ("Dimension", "The rows in the reduced space that was clustered."),
    "components": ("Principal component", "The rows on the first two principal components."),
    "discriminants": (
        "Discriminant",
        "The rows in the plane that parts the clusters best, in within-cluster SDs. Being chosen "
        "for that, it flatters them: judge by the corrected separations.",
    ),
}


def analysis_charts(result: Analysis) -> list[Chart]:
    plane = result.drawn.projection
    caption = _PLANES[plane.kind][1]
    if plane.kind == "discriminants" and result.k > 3:
        caption += " Clusters that overlap here may lie apart in other directions."
    if plane.kind == "features" and any(map(_step, plane.points.T)):
        caption += " Equal values are jittered, so that each row shows."
    if result.k > _MOST_NAMED:
        caption += " Each cluster's number stands at its middle."
    if len(result.drawn.labels) < len(result.labels):
        caption += f" A sample of {len(result.drawn.labels):,} rows is drawn."
    if result.verdict.preparation.missing_cells and plane.kind == "features":
        caption += " Rows with a missing value are not drawn."
    elif result.verdict.preparation.missing_cells:
        caption += " A missing value is drawn from a model, so its row may stray from its cluster."
    caption += outliers_text(result)
    projection = Chart("projection", caption, partial(_projection, result), (6.4, 4.2))
    found = [projection, *charts(result.verdict)]
    if result.k == 1:
        return found
    silhouettes = (
        "Each row's silhouette: near 1 it lies deep in its own cluster, below 0 it is nearer to "
        "another. The dashed line is the mean."
    )
    profiles = (
        "Each cluster's mean on the features that differ most, in SDs from the mean of all rows. "
        "The table of profiles has the original units."
    )
    height = max(1.3 + 0.24 * len(most_telling(result.profiles)), 2.4)
    draw_profiles = _profile_lines if result.k <= _MOST_LINES else _profile_grid
    return [
        found[0],
        *follow_up_charts(result),
        *found[1:],
        *tree_charts(result),
        Chart("silhouettes", silhouettes, partial(_silhouettes, result), (6.4, 3.2)),
        Chart("profiles", profiles, partial(draw_profiles, result), (6.4, height)),
    ]


def _features(result: Analysis, chosen: list[int]) -> list[str]:
    assert result.profiles is not None
    labels, levels = short_labels([result.data.columns[j] for j in chosen]), result.profiles.telling
    for i, j in enumerate(chosen):
        if (level := levels.get(result.data.columns[j])) is not None:
            labels[i] += f": {short_labels([level])[0]}"
    return labels


def _names(result: Analysis) -> list[str]:
    prefix = "" if result.given else f"{noun(result)} "
    return [prefix + name for name in short_labels(result.names)]


def _legend(figure: "Figure", handles: list[Any], names: list[str], scale: float = 1) -> None:
    if len(handles) > 1:
        figure.legend(handles, names, loc="outside right upper", markerscale=scale)


def _step(values: FloatArray) -> float:
    """The smallest gap in a feature with few values, each of them repeated; else 0."""
    levels = np.unique(values)
    few = 1 < len(levels) <= min(_FEW_VALUES, len(values) // 2)
    return float(np.diff(levels).min()) if few else 0.0


def _projection(result: Analysis, figure: "Figure") -> None:
    axes, plane = figure.subplots(), result.drawn.projection
    features = plane.kind == "features"
    titles = result.data.columns if features else [f"{_PLANES[plane.kind][0]} {i}" for i in (1, 2)]
    titles, called = short_labels(titles[:2]), _names(result)
    rng, points = np.random.default_rng(0), plane.points
    if features:
        points = points + rng.uniform(-0.3, 0.3, points.shape) * list(map(_step, points.T))
    x, y = points[:, 0], points[:, -1]
    axes.set_xlabel(titles[0])
    if plane.points.shape[1] == 1:
        y = rng.random(len(x))
        axes.set(yticks=[], ylabel="Spread at random, to show each row")
    else:
        axes.set_ylabel(titles[1])
    if plane.kind in ("components", "discriminants"):  # both axes have one unit
        axes.set_aspect("equal", adjustable="datalim")
    size = float(np.clip(60 / len(x) ** 0.45, 2, 5))
    handles: list[Any] = []
    names = []
    for label in np.unique(plane.labels):
        style: dict[str, Any] = (
            series_style(label) if label >= 0 else {"color": GREY, "marker": "o"}
        )
        style |= {"linestyle": "none", "markersize": size, "markeredgewidth": 0, "alpha": 0.75}
        rows = plane.labels == label
        handles += axes.plot(x[rows], y[rows], **style, rasterized=len(x) > 1500)
        total = np.count_nonzero(result.labels == label)
        names.append(f"{'None' if label == UNASSIGNED else called[label]} ({total:,})")
        if result.k > len(COLORS) and label != UNASSIGNED:  # the colours repeat
            box = {"boxstyle": "round,pad=0.15", "facecolor": "white", "alpha": 0.8, "linewidth": 0}
            centre, name = (np.median(x[rows]), np.median(y[rows])), called[label]
            axes.annotate(
                name.removeprefix(f"{noun(result)} "),
                centre,
                ha="center",
                va="center",
                bbox=box,
                fontsize=8,
            )
    if result.k <= _MOST_NAMED:
        _legend(figure, handles, names, 6 / size)


def _silhouettes(result: Analysis, figure: "Figure") -> None:
    assert result.drawn.silhouettes is not None and result.silhouette is not None
    axes, labels = figure.subplots(), result.drawn.labels
    top, gap, middles = 0.0, 0.02 * len(labels), []
    for label in range(result.k):
        widths = -np.sort(-result.drawn.silhouettes[labels == label])
        steps = min(len(widths), 200)
        shown = widths[np.linspace(0, len(widths) - 1, steps).round().astype(int)]
        edges = top + np.linspace(0, len(widths), steps + 1)
        color = series_style(label)["color"]
        axes.stairs(shown, edges, orientation="horizontal", fill=True, color=color, alpha=0.85)
        middles.append(top + len(widths) / 2)
        top += len(widths) + gap
    axes.axvline(result.silhouette, color="black", linestyle="--", linewidth=0.9)
    axes.axvline(0, color=GREY, linewidth=0.6)
    named = range(min(result.k, _MOST_NAMED))
    axes.set_yticks([middles[i] for i in named], _names(result)[:_MOST_NAMED])
    lowest = min(float(result.drawn.silhouettes.min()), 0) - 0.03
    axes.set(xlabel="Silhouette width", xlim=(lowest, 1), ylim=(top, -gap))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def _profile_lines(result: Analysis, figure: "Figure") -> None:
    assert result.profiles is not None
    axes, features = figure.subplots(), most_telling(result.profiles)
    places = np.arange(len(features))
    axes.axvline(0, color=GREY, linewidth=0.6)
    handles: list[Any] = []
    for label, means in enumerate(result.profiles.standardized[:, features]):
        handles += axes.plot(means, places, **series_style(label), linewidth=0.8, markersize=5)
    axes.set_yticks(places, _features(result, features))
    axes.set(xlabel="Mean, in SDs from the mean of all rows", ylim=(len(features) - 0.5, -0.5))
    axes.grid(axis="y", linewidth=0.4, alpha=0.5)
    _legend(figure, handles, _names(result))


def _profile_grid(result: Analysis, figure: "Figure") -> None:
    """For so many clusters that their lines would tangle."""
    assert result.profiles is not None
    axes, features = figure.subplots(), most_telling(result.profiles)
    means = result.profiles.standardized[:, features].T
    most = float(np.abs(np.nan_to_num(means)).max()) or 1.0
    cells = axes.pcolormesh(means, cmap="RdBu_r", vmin=-most, vmax=most)
    if result.k <= _MOST_NAMED:  # in print, both ends of the scale are dark
        for (row, column), mean in np.ndenumerate(means):
            ink = "white" if abs(mean) > 0.6 * most else "black"
            text = f"{mean:z.1f}".replace("nan", "–")
            style: dict[str, Any] = {"ha": "center", "va": "center", "color": ink, "size": 6.5}
            axes.text(column + 0.5, row + 0.5, text, **style, in_layout=False)
    named = np.arange(0, result.k, -(-result.k // _MOST_NAMED))
    names = short_labels([result.names[label] for label in named])
    axes.set_xticks(named + 0.5, names, rotation=90 * (max(map(len, names)) > 3))
    axes.set_yticks(np.arange(len(features)) + 0.5, _features(result, features))
    axes.set(xlabel=noun(result), ylim=(len(features), 0))
    figure.colorbar(cells, label="Mean, in SDs")
