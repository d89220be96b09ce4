"""A result as text, HTML, a figure or a report."""

import json
from typing import TYPE_CHECKING

from tocluster._core import checks
from tocluster._core.errors import InputError
from tocluster._core.files import StrPath, atomic
from tocluster._core.result import Result
from tocluster._core.text import printable
from tocluster.reporting import document, figures, topics
from tocluster.reporting.document import Block, Chart, Fold, Paragraph, unfolded

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

    from tocluster.analysis.result import Analysis
    from tocluster.followup.result import FollowedUp
    from tocluster.pipeline.model import Model, Prediction


def blocks_of(result: Result) -> list[Block]:
    topics.load(result)
    blocks: list[Block] = []
    for block in document.describe(result):
        blocks += [block, *block.costly()] if isinstance(block, Fold) else [block]
    return blocks


def charts_of(result: Result) -> list[Chart]:
    topics.load(result)
    return document.charts(result)


def methods_of(result: Result) -> list[Block]:
    topics.load(result)
    return document.methods(result)


def opening(result: Result, way_to_details: str) -> list[Block]:
    """What fits one screen, and how to see the rest."""
    topics.load(result)
    blocks = document.describe(result)
    more = f"{way_to_details} the full tables, and how all this was worked out."
    return [*unfolded(blocks)[0], Paragraph(more)] if Fold() in blocks else blocks


def in_full(result: Result) -> list[Block]:
    from tocluster.reporting.recipes import how_to_reproduce

    return [*blocks_of(result), *methods_of(result), *how_to_reproduce(result)]


def as_text(result: Result, *, details: bool = False) -> str:
    from tocluster.reporting.terminal import to_text

    if details:
        return to_text(in_full(result))
    return to_text(opening(result, "The result's `details()` and `report(path)` give"))


def as_html(result: Result) -> str:
    from tocluster.reporting.html import to_html

    return to_html(blocks_of(result))


def as_json(result: Result) -> str:
    return json.dumps(result.to_dict(), indent=2, allow_nan=False)


def as_report(result: Result, image: figures.Render = figures.render) -> str:
    from tocluster.reporting.html import to_report

    return to_report(in_full(result), charts_of(result), image, version=result.version)


def write_report(result: Result, path: StrPath, image: figures.Render = figures.render) -> None:
    source = getattr(getattr(result, "data", None), "path", None)
    with atomic(path, inputs=[source]) as scratch:
        scratch.write_text(as_report(result, image), encoding="utf-8")


def plot(result: Result, name: str | None = None) -> "Figure":
    by_name = {chart.name: chart for chart in charts_of(result)}
    if not by_name:
        raise InputError(f"This {type(result).__name__} has no figure.")
    chosen = next(iter(by_name)) if name is None else checks.choice("name", name, by_name)
    return figures.draw(by_name[chosen])


def advice(result: "Analysis") -> tuple[str, ...]:
    from tocluster.reporting.analysis import advice

    return advice.advice(result)


def model_text(model: "Model") -> str:
    from tocluster.reporting.model import model_text

    return printable(model_text(model))


def cautions(prediction: "Prediction") -> list[str]:
    from tocluster.reporting.model import cautions

    return [printable(text) for text in cautions(prediction)]


def table_one_frame(result: "FollowedUp") -> "DataFrame":
    from tocluster.reporting.followup.table_one import table_one_frame

    return table_one_frame(result)


def table_one_bytes(result: "FollowedUp", suffix: str) -> bytes:
    from tocluster.reporting.followup.table_one import table_one_bytes

    return table_one_bytes(result, suffix)
