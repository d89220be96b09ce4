"""A form's entries. They are the query of the page's address, so reload and Back keep them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tocluster._core.errors import InputError, as_flag
from tocluster._core.options import Option

SWITCH = {"": "Yes", "no": "No"}
"""The menu of an option that is on by default: an unticked box would leave no entry."""


def key_of(field: Option) -> str:
    return field.flag or field.name


def choices_of(field: Option) -> Mapping[str, str] | None:
    return SWITCH if field.is_checkbox and field.default else field.choices


class Form:
    def __init__(self, entries: Mapping[str, str]) -> None:
        self.entries = dict(entries)
        self._shown: set[str] = set()

    def __getitem__(self, field: Option) -> str:
        """What the field holds. A menu holds its first value, rather than one that it lacks."""
        text, choices = self.entries.get(key_of(field), field.value), choices_of(field)
        return text.strip() if choices is None or text in choices else field.value

    def show(self, key: str, initial: str = "") -> str:
        """An entry exactly as it was typed, for the control that shows it."""
        self._shown.add(key)
        return self.entries.get(key, initial)

    def rest(self) -> dict[str, str]:
        """The entries that no control has shown. The page carries them along, for later."""
        return {key: text for key, text in self.entries.items() if key not in self._shown}

    def typed(self, fields: Iterable[Option]) -> dict[str, Any]:
        """The fields that are not blank, by the names of their flags."""
        typed: dict[str, Any] = {}
        for field in fields:
            if text := self[field]:
                typed[key_of(field)] = not field.default if field.is_checkbox else text
            elif field.value:  # the library would put its own default in, unseen
                first = field.value.splitlines()[0]
                raise InputError(f"Fill in “{field.label}”, such as {first}.", option=field.name)
        return typed

    def keywords(self, fields: Sequence[Option]) -> dict[str, Any]:
        """The same, as the library takes them."""
        typed = self.typed(fields)
        return {
            field.name: x if field.is_checkbox else field.read(field.name, x)
            for field in fields
            if (x := typed.get(key_of(field))) is not None
        }

    def blamed(self, fields: Iterable[Option], error: InputError | None) -> Option | None:
        """The field beside which an error belongs: never one that was rightly left blank."""
        named = (x for x in fields if error and error.option in (x.name, x.flag or x.name))
        return next((field for field in named if self[field] or field.value), None)

    def remedies(self, fields: Iterable[Option], error: InputError) -> dict[str, dict[str, str]]:
        """For each setting that an error proposes, its words and the entry that would make it."""
        found = {}
        for field in fields:
            values = {title: value for value, title in (choices_of(field) or {}).items()}
            for text in re.findall(f"“{re.escape(field.label)}” set to “(.+?)”", str(error)):
                kept = [self[field]] if field.name == "missing" and self[field] else []
                entry = ",".join([*kept, values.get(text, text)])
                if entry != self[field]:
                    found[f"Set “{field.label}” to “{text}”"] = {key_of(field): entry}
        return found


def spell(fields: Iterable[Option], name: str, value: object) -> str:
    """An option as a message on the page names it."""
    field = next((field for field in fields if name in (field.name, field.flag)), None)
    if field is None:
        return f"the command line's {as_flag(name, value)}"
    if value is ... or (value is True and not field.default):
        return f"“{field.label}”"
    if field.is_checkbox:
        value = "" if value else "no"
    elif value == field.default and field.choices:
        value = ""
    text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    return f"“{field.label}” set to “{(choices_of(field) or {}).get(text, text)}”"
