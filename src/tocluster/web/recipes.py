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


def command_line(name: str, options: Mapping[str, Any], *files: str) -> str:
    """Quoted, so that a file's or a column's name stays text."""
    flags = [as_flag(keyword, _as_typed(value)) for keyword, value in options.items()]
    paths = [quote(f"./{file}" if file.startswith("-") else file) for file in files]
    return " ".join(["tocluster", name, *paths, *flags])


def _as_typed(value: object) -> object:
    return as_typed(map(str, value)) if isinstance(value, list | tuple) else value
