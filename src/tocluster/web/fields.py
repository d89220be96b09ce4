"""A form's fields, and what was typed into them. The library does the checking."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from tocluster._core import checks, parsing
from tocluster.pipeline.clusterers import CLUSTERERS


def _text(name: str, text: str) -> str:
    return text


def number(name: str, text: str) -> float:
    """One number; a whole one is an `int`."""
    first, *more = parsing.numbers(name, text)
    if more:
        checks.refuse(name, "one number, with a point as its decimal mark", text)
    return int(first) if first.is_integer() else first


def ticked(name: str, text: str) -> bool:
    return True


@dataclass(frozen=True)
class Field:
    name: str
    """The library's keyword."""
    label: str
    hint: str = ""
    value: str = ""
    choices: Mapping[str, str] | None = None
    """Of a menu: each value with its label. The blank value is the library's default."""
    read: Callable[[str, str], Any] = _text

    @property
    def is_checkbox(self) -> bool:
        return self.read is ticked


def typed(fields: Iterable[Field], form: Mapping[str, Any]) -> dict[str, str]:
    """The fields that are not blank."""
    texts = {field.name: str(form.get(field.name, "")).strip() for field in fields}
    return {name: text for name, text in texts.items() if text}


def keywords(fields: Iterable[Field], form: Mapping[str, Any]) -> dict[str, Any]:
    """The same, as the library takes them."""
    by_name = {field.name: field for field in fields}
    texts = typed(by_name.values(), form)
    return {name: by_name[name].read(name, text) for name, text in texts.items()}


def labels(*groups: Iterable[Field]) -> dict[str, str]:
    """What a message calls each field."""
    return {field.name: field.label for fields in groups for field in fields}


_DEFAULT, *_OTHERS = CLUSTERERS
PIPELINE = (
    Field(
        "cluster",
        "Clustering method",
        choices={"": f"{CLUSTERERS[_DEFAULT].title} (recommended)"}
        | {name: CLUSTERERS[name].title for name in _OTHERS},
    ),
    Field(
        "k",
        "Number of clusters",
        "A range to choose from, by default 2-8, or one number to fix it.",
        read=parsing.whole_numbers,
    ),
    Field(
        "min_group",
        "Smallest group",
        "In rows, or as a share such as 0.05. Fewer distant points are outliers.",
        read=number,
    ),
    Field("alpha", "Significance level", "By default 0.05.", read=number),
)
SEED = Field("rng", "Seed", "The same seed gives the same answer; by default 0.", read=number)
