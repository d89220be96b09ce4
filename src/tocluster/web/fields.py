"""A form's fields, and what was typed into them. The library does the checking."""

from collections.abc import Iterable, Mapping
from typing import Any

from tocluster._core import parsing
from tocluster._core.options import Option, number
from tocluster.pipeline.clusterers import CLUSTERERS


def typed(fields: Iterable[Option], form: Mapping[str, Any]) -> dict[str, str]:
    """The fields that are not blank."""
    texts = {field.name: str(form.get(field.name, "")).strip() for field in fields}
    return {name: text for name, text in texts.items() if text}


def keywords(fields: Iterable[Option], form: Mapping[str, Any]) -> dict[str, Any]:
    """The same, as the library takes them."""
    by_name = {field.name: field for field in fields}
    texts = typed(by_name.values(), form)
    return {name: by_name[name].read(name, text) for name, text in texts.items()}


def labels(*groups: Iterable[Option]) -> dict[str, str]:
    """What a message calls each field."""
    return {field.name: field.label for fields in groups for field in fields}


_DEFAULT, *_OTHERS = CLUSTERERS
PIPELINE = (
    Option(
        "cluster",
        "Clustering method",
        choices={"": f"{CLUSTERERS[_DEFAULT].title} (recommended)"}
        | {name: CLUSTERERS[name].title for name in _OTHERS},
    ),
    Option(
        "k",
        "Number of clusters",
        "A range to choose from, by default 2-8, or one number to fix it.",
        read=parsing.whole_numbers,
    ),
    Option(
        "min_group",
        "Smallest group",
        "In rows, or as a share such as 0.05. Fewer distant points are outliers.",
        read=number,
    ),
    Option("alpha", "Significance level", "By default 0.05.", read=number),
)
SEED = Option("rng", "Seed", "The same seed gives the same answer; by default 0.", read=number)
