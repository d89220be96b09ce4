"""Blocks as terminal text."""

import io
from collections.abc import Iterable

from rich import box
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table as Grid
from rich.text import Text

from tocluster._core.text import printable
from tocluster.reporting.document import (
    Block,
    Bullets,
    Caution,
    Fold,
    Heading,
    Headline,
    Program,
    Quote,
    Table,
)

WIDTH = 100
_STYLES: dict[type, str] = {Headline: "bold", Heading: "bold underline", Caution: "bold yellow"}


def print_blocks(blocks: Iterable[Block], console: Console) -> None:
    """Print with a blank line after each block but a heading. Prose wraps; no cell is cut."""
    for block in blocks:
        if isinstance(block, Fold):
            continue
        shown = _renderable(block)
        width = min(console.width, WIDTH)
        if isinstance(shown, Grid) and isinstance(block, Table):
            roomy = console.options.update(max_width=10_000)
            needed = console.measure(shown, options=roomy).minimum
            shown.width = needed if needed > console.width else None
            console.print(shown, crop=False)
        elif isinstance(block, Program):
            for line in block.text.splitlines():
                console.print(_text(line), soft_wrap=True)
        else:
            console.print(shown, width=width)
        if not isinstance(block, Heading):
            console.print()


def to_text(blocks: Iterable[Block]) -> str:
    """The same without colours."""
    buffer = io.StringIO()
    print_blocks(blocks, Console(file=buffer, width=WIDTH, color_system=None, force_jupyter=False))
    return "\n".join(line.rstrip() for line in buffer.getvalue().splitlines()).rstrip()


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style=style, overflow="fold")


def _renderable(block: Block) -> RenderableType:
    if isinstance(block, Table):
        grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for i, name in enumerate(block.header):
            grid.add_column(_text(name), justify="right" if block.is_right(i) else "left")
        for row in block.rows:
            grid.add_row(*map(_text, row))
        return grid
    if isinstance(block, Bullets):
        grid = Grid.grid(padding=(0, 1))
        for item in block.items:
            grid.add_row("-", _text(item))
        return grid
    assert not isinstance(block, Fold)
    text = _text(block.text, _STYLES.get(type(block), ""))
    return Padding(text, (0, 0, 0, 2), expand=False) if isinstance(block, Quote) else text
