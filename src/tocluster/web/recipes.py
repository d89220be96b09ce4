"""The command and the Python that reproduce a result."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tocluster._core.errors import as_flag
from tocluster._core.shell import quote
from tocluster.table.names import as_typed


@dataclass(frozen=True)
class Recipe:
    command: str
    python: str


class Code(str):
    """An argument that stands in a call as it is, without quotes."""

    def __repr__(self) -> str:
        return str(self)


def command_line(name: str, options: Mapping[str, Any], *files: str) -> str:
    """Quoted, so that a file's or a column's name stays text."""
    flags = [as_flag(keyword, _as_typed(value)) for keyword, value in options.items()]
    paths = [quote(f"./{file}" if file.startswith("-") else file) for file in files]
    return " ".join(["tocluster", name, *paths, *flags])


def _as_typed(value: object) -> object:
    return as_typed(map(str, value)) if isinstance(value, list | tuple) else value


def call(name: str, *arguments: object, **keywords: object) -> Code:
    """`tc.NAME(...)` as source text."""
    parts = [*map(repr, arguments), *(f"{key}={_tidy(value)!r}" for key, value in keywords.items())]
    return Code(f"tc.{name}({', '.join(parts)})")


def script(result: Code, **steps: Code) -> str:
    """A program that names each step, and prints the result."""
    lines = [f"{name} = {code}" for name, code in steps.items()]
    return "\n".join(["import tocluster as tc", "", *lines, f"result = {result}", "print(result)"])


def _tidy(value: object) -> object:
    if isinstance(value, list):
        return [_tidy(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
