"""A form's fields, and what was typed into them. The library does the checking."""

from collections.abc import Iterable, Mapping
from typing import Any

from tocluster._core.options import Option, number, on_forms
from tocluster.pipeline.pipeline import OPTIONS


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


PIPELINE = on_forms(OPTIONS)
SEED = Option("rng", "Seed", "The same seed gives the same answer; by default 0.", read=number)
