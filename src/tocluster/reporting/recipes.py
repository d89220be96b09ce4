"""The Python that reproduces a result."""

from pathlib import PurePath

import numpy as np

from tocluster._core.result import Result
from tocluster.pipeline.pipeline import Pipeline
from tocluster.reporting.document import Block, Heading, Paragraph, Program
from tocluster.table.dataset import DataSummary


class Code(str):
    """An argument that stands in a call as it is, without quotes."""

    def __repr__(self) -> str:
        return str(self)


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


def how_to_reproduce(result: Result) -> list[Block]:
    """How the data were read and what was asked, for a result that recorded its call."""
    if result.call is None:
        return []
    data: DataSummary = result.data  # type: ignore[attr-defined]
    function, keywords = result.call
    written = {name: _written(name, value) for name, value in keywords.items()}
    written = {name: value for name, value in written.items() if value != call("Pipeline")}
    named = data.path or PurePath(data.source).suffix  # an upload has a name, but no path
    read = call("read", data.source if named else Code("your_data"), **data.read_with)
    return [
        Heading("To reproduce it"),
        Paragraph(f"With tocluster {result.version}, in the folder of the data:"),
        Program(script(call(function, Code("data"), **written), data=read)),
    ]


def _written(name: str, value: object) -> object:
    """A value as source text can hold it; anything bulky or foreign gets a name to fill in."""
    if isinstance(value, Pipeline):
        return call("Pipeline", **{key: _written(key, x) for key, x in value.given.items()})
    if isinstance(value, list | tuple) and name != "labels":
        return [_written(name, item) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    return value if isinstance(value, str | int | float | range | None) else Code(f"your_{name}")
