"""The output options that commands share, and showing a result."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from cyclopts import Parameter

from tocluster._core import checks
from tocluster._core.errors import InputError
from tocluster._core.files import StrPath, check_target, expanded
from tocluster._core.result import Result
from tocluster._core.text import printable
from tocluster.reporting import figures, present
from tocluster.reporting.document import Block

if TYPE_CHECKING:
    from pandas import DataFrame


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class Output:
    json: Annotated[bool, Parameter(negative=())] = False
    """Print the result as JSON."""
    report: Path | None = None
    """Write a self-contained HTML report to this file."""
    figures: Path | None = None
    """Save the figures in this folder."""
    figure_format: str = "png"
    """png, svg or pdf."""

    def check(self, *inputs: StrPath | None, table: Path | None = None) -> None:
        """Refuse what cannot be written, before the work starts."""
        if table is not None:
            from tocluster.files.writing import check_table_target

            target = check_table_target(table, inputs=inputs)
            if self.report is not None and check_target(self.report) == target:
                raise InputError(f"The table and the report cannot both be {table}.")
        checks.choice("figure_format", self.figure_format, figures.FORMATS)
        if self.report is not None:
            check_target(self.report, inputs=inputs)
        if self.figures is not None and not (folder := expanded(self.figures)).is_dir():
            if folder.exists():
                raise InputError(f"Cannot save figures in {self.figures}: it is not a folder.")
            check_target(folder)

    def show(self, result: Result, *, table: Path | None = None) -> None:
        """Print the result, then write its files, even if a pipe such as `head` has closed."""
        try:
            if self.json:
                print(present.as_json(result))
            else:
                print_blocks(present.blocks_of(result))
        finally:
            if table is not None:
                save_table(cast("Any", result).to_frame(), table)
            self.write(result)

    def write(self, result: Result) -> None:
        """Write the report and the figures that were asked for."""
        if self.report is not None:
            result.report(self.report)
            tell(f"Wrote {self.report}")
        if self.figures is not None:
            expanded(self.figures).mkdir(exist_ok=True)
            for chart in present.charts_of(result):
                path = self.figures / f"{chart.name}.{self.figure_format}"
                figures.save(chart, path)
                tell(f"Wrote {path}")


def save_table(frame: "DataFrame", path: Path) -> None:
    """Write a table to a path that `Output.check` has passed."""
    from tocluster.files.writing import write_table

    write_table(frame, path)
    tell(f"Wrote {path}")


def print_blocks(blocks: Iterable[Block]) -> None:
    from rich.console import Console

    from tocluster.reporting import terminal

    if sys.stdout.isatty():
        terminal.print_blocks(blocks, Console())
    else:
        print(terminal.to_text(blocks), end="\n\n", flush=True)


def tell(text: str) -> None:
    """Say something beside the result, on stderr."""
    print(printable(text), file=sys.stderr)
