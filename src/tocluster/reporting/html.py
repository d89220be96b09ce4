"""Blocks and charts as HTML. The templates escape everything."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from functools import cache, partial

import jinja2

from tocluster._core.text import printable
from tocluster.reporting import figures
from tocluster.reporting.document import Block, Chart, Heading, unfolded


@cache
def templates(package: str = "tocluster.reporting") -> jinja2.Environment:
    """Those in a package's folder of templates."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"kind": lambda block: type(block).__name__, "printable": printable}
    return environment


def to_html(blocks: Sequence[Block]) -> str:
    """A fragment, for a notebook or a page."""
    return to_article(blocks, [])


def _embedded(chart: Chart, image: figures.Render = figures.render) -> str:
    return "data:image/svg+xml;base64," + b64encode(image(chart, "svg")).decode()


def to_article(
    blocks: Sequence[Block],
    charts: Sequence[Chart],
    address: Callable[[Chart], str] = _embedded,
    *,
    folded: bool = True,
) -> str:
    """A fragment with the figures in it, before the first heading.

    Where `folded`, details open on a click. An opening that has them is parted by one figure only.
    """
    images = [(chart, address(chart)) for chart in charts]
    blocks, details = unfolded(blocks)
    cut = next((i for i, block in enumerate(blocks) if isinstance(block, Heading)), len(blocks))
    template = templates().get_template("article.html")
    return template.render(
        lead=blocks[:cut], images=images, rest=blocks[cut:], details=details, folded=folded
    )


def to_report(
    blocks: Sequence[Block], charts: Sequence[Chart], image: figures.Render, *, version: str
) -> str:
    """A whole document that needs no other file, and no network."""
    template = templates().get_template("report.html")
    article = to_article(blocks, charts, partial(_embedded, image=image), folded=False)
    return template.render(first=blocks[0], article=article, version=version)
