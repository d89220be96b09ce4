"""The look of every figure, and turning a `Chart` into one."""

import io
import threading
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, cast

from tocluster._core import checks
from tocluster._core.files import StrPath, atomic
from tocluster.reporting import fonts
from tocluster.reporting.document import Chart

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from matplotlib.layout_engine import LayoutEngine

# Okabe and Ito's palette is safe for colour-blind readers; markers and dashes carry it in print.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<")
DASHES = ("-", "--", "-.", ":")
GREY = "#8A8F98"
SIDES = ("#44505E", "#A9B4C2")
"""Of a valley: neutral, as its sides need not be two of the clusters."""
FORMATS = ("png", "svg", "pdf")

Render = Callable[[Chart, str], bytes]
"""`render`, or something that has its answer already."""

_STYLE: dict[Any, Any] = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "font.size": 9,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse the Type 3 fonts of the default
    "svg.hashsalt": "tocluster",
    "text.parse_math": False,  # a column called "$a$" is a name
}
_drawing = threading.RLock()  # matplotlib's settings are global


def series_style(index: int) -> dict[str, Any]:
    """Colour, marker and dashes of the `index`th series, as keywords for `Axes.plot`."""
    return {
        "color": COLORS[index % len(COLORS)],
        "marker": MARKERS[index % len(MARKERS)],
        "linestyle": DASHES[index % len(DASHES)],
    }


@contextmanager
def _styled() -> Iterator[None]:
    import matplotlib

    with _drawing, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Glyph .* missing from font")
        yield


def draw(chart: Chart) -> "Figure":
    """The chart as a matplotlib figure, which needs no display and shows itself in a notebook."""
    from matplotlib import rcParams
    from matplotlib.figure import Figure

    with _styled():
        figure = Figure(figsize=chart.size, layout="constrained")
        chart.draw(figure)
        if lacking := fonts.lacking(figure):
            families, boxes = fonts.fallbacks(lacking)
            rcParams["font.family"] = [*rcParams["font.family"], *families]
            figure.clear()
            chart.draw(figure)
            if boxes:
                line = 0.16 / chart.size[1]
                figure.set_layout_engine("constrained", rect=(0, line, 1, 1 - line))
                figure.text(0.99, 0.005, fonts.NO_FONT, ha="right", va="bottom", size=7)
    figure._repr_png_ = lambda: _encode(figure, "png", dpi=110)  # type: ignore[attr-defined]
    return figure


def render(chart: Chart, image_format: str) -> bytes:
    """The chart as the bytes of a PNG, SVG or PDF file."""
    figure = draw(chart)
    with _styled():  # saving would draw the whole figure once more, only to lay it out
        cast("LayoutEngine", figure.get_layout_engine()).execute(figure)
    figure.set_layout_engine(None)
    return _encode(figure, image_format, dpi=300)


def save(chart: Chart, path: StrPath, image: Render = render) -> None:
    """Write the chart in the format that the file's suffix names."""
    with atomic(path) as scratch:
        image_format = checks.choice("figure_format", scratch.suffix[1:].lower(), FORMATS)
        scratch.write_bytes(image(chart, image_format))


def archive(charts: Iterable[Chart], image: Render = render) -> bytes:
    """A zip file of the charts, each in every format."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as files:
        for chart in charts:
            for image_format in FORMATS:
                files.writestr(f"{chart.name}.{image_format}", image(chart, image_format))
    return buffer.getvalue()


def _encode(figure: "Figure", image_format: str, *, dpi: int) -> bytes:
    buffer = io.BytesIO()
    with _styled():
        figure.savefig(buffer, format=image_format, dpi=dpi)
    return buffer.getvalue()
