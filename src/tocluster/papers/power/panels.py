"""The grids of small panels that most of the paper's figures are."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def panels(
    figure: "Figure", down: dict[Any, str], across: dict[Any, str], xlabel: str
) -> Iterator[tuple[Any, Any, "Axes"]]:
    """Each key of `down` and of `across` with its panel; their values label the margins."""
    grid = figure.subplots(len(down), len(across), sharex=True, sharey="row", squeeze=False)
    for axes, title in zip(grid[0], across.values(), strict=True):
        axes.set_title(title)
    figure.supxlabel(xlabel, fontsize="medium")
    for line, (row, label) in zip(grid, down.items(), strict=True):
        line[0].set_ylabel(label)
        for axes, key in zip(line, across, strict=True):
            yield row, key, axes


def colour_scale(figure: "Figure", label: str, values: Sequence[float]) -> Any:
    """Add a colour bar that spans `values`, once the panels exist, and return its scale."""
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import Normalize

    scale = ScalarMappable(Normalize(min(values), max(values)), "viridis")
    figure.colorbar(scale, ax=figure.axes, label=label, shrink=0.6, aspect=30)
    return scale
