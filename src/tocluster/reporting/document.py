"""What is said about a result, once, for the terminal, notebooks, reports and the page.

A topic's module registers `describe`, and where they apply `charts` and `methods`, for its
result types. Every string is plain text: each renderer does its own escaping.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import singledispatch
from typing import TYPE_CHECKING, TypeAlias

from tocluster._core.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Headline:
    """The answer in a sentence; a description starts with it."""

    text: str


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Caution:
    """Something the reader must not miss."""

    text: str


@dataclass(frozen=True)
class Quote:
    """A paragraph for the reader to copy into a grant or a paper."""

    text: str


@dataclass(frozen=True)
class Program:
    """Lines of code, which must not be wrapped."""

    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Table:
    """Formatted cells. `align` has an l or r for each column; by default lrrr…"""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str = ""

    def is_right(self, column: int) -> bool:
        return self.align[column] == "r" if self.align else column > 0


@dataclass(frozen=True)
class Fold:
    """Ends what fits one screen. The blocks after it are for the report, and for those who ask."""

    costly: "Callable[[], Sequence[Block]]" = field(default=tuple, compare=False)
    """Gives the first of them, which an opening alone need not work out."""


Block: TypeAlias = (
    Headline | Heading | Paragraph | Caution | Quote | Program | Bullets | Table | Fold
)


def unfolded(blocks: Sequence[Block]) -> tuple[list[Block], list[Block]]:
    """The opening and the details."""
    cut = blocks.index(Fold()) if Fold() in blocks else len(blocks)
    return list(blocks[:cut]), [block for block in blocks[cut:] if block != Fold()]


@dataclass(frozen=True)
class Chart:
    """A figure that is drawn only when asked for; `size` is in inches."""

    name: str
    caption: str
    draw: "Callable[[Figure], None]"
    size: tuple[float, float] = (6.4, 3.6)


@singledispatch
def describe(result: Result) -> list[Block]:
    """The result in words and tables, the answer first."""
    raise TypeError(f"{type(result).__name__} has no description")


@singledispatch
def charts(result: Result) -> list[Chart]:
    """The result's figures, the most telling first."""
    return []


@singledispatch
def methods(result: Result) -> list[Block]:
    """What closes a report: the methods paragraph and its references."""
    return []
