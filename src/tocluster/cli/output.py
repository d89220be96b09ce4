"""The output options that commands share, and showing a result."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from cyclopts import Parameter

from tocluster._core import checks
from tocluster._core.errors import InputError
from tocluster._core.files import StrPath, check_target, expanded, is_same_file, try_writing
from tocluster._core.result import Result
from tocluster._core.text import printable
from tocluster.reporting import figures, present
from tocluster.reporting.document import Block, Chart
from tocluster.reporting.gallery import Gallery

File: TypeAlias = tuple[Path | None, Callable[[Path], object]]
"""A path, or None where none was asked for, and what writes it."""


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class Output:
    details: Annotated[bool, Parameter(negative=())] = False
    """Also print the full tables, and how the result was worked out."""
    json: Annotated[bool, Parameter(negative=())] = False
    """Print the result as JSON."""
    report: Path | None = None
    """Write a self-contained HTML report to this file."""
    figures: Path | None = None
    """Save the figures in this folder."""
    figure_format: str = "png"
    """png, svg or pdf."""

    @cached_property
    def gallery(self) -> Gallery:
        return Gallery()

    @property
    def image_formats(self) -> list[str]:
        wanted = ("svg", self.report), (self.figure_format, self.figures)
        return sorted({image_format for image_format, path in wanted if path})

    def check(
        self,
        *inputs: StrPath | None,
        table: Path | None = None,
        tables: Iterable[Path | None] = (),
        also: Iterable[Path | None] = (),
    ) -> None:
        """Try every output before the work starts: tables, the files `also`, and our own."""
        checks.choice("figure_format", self.figure_format, figures.FORMATS)
        tables = [table, *tables]
        for one in filter(None, tables):
            from tocluster.files.writing import check_table_target

            check_table_target(one)
        taken: list[Path] = []
        for path in filter(None, (*tables, *also, self.report)):
            target = check_target(path, inputs=inputs)
            _claim(path, target, taken)
            try_writing(path)
        if self.figures is not None:
            folder = expanded(self.figures).resolve()
            _claim(self.figures, folder, taken)
            if folder.exists() and not folder.is_dir():
                raise InputError(f"Cannot save figures in {self.figures}: it is not a folder.")
            try_writing(self.figures / "figure" if folder.exists() else check_target(folder))

    def show(self, result: Result, *, table: Path | None = None, also: Iterable[File] = ()) -> None:
        """Print the result, then write its files, even if a pipe such as `head` has closed.

        `table` gets the result's `to_frame()`. `also` pairs each further path with its writer.
        """
        try:
            if self.json:
                print(present.as_json(result))
            elif self.details:
                print_blocks(present.in_full(result))
            else:
                print_blocks(present.opening(result, "--details or --report FILE.html gives"))
        finally:
            self.write(result, also=[(table, partial(_write_frame, result)), *also])

    def write(self, result: Result, *, also: Iterable[File] = ()) -> None:
        """Write every file that can be written, and only then refuse for those that cannot."""
        report = partial(present.write_report, result, image=self.gallery.image)
        files: list[File] = [*also, (self.report, report)]
        faults = []
        if self.figures is not None:
            for chart in present.charts_of(result):
                path = self.figures / f"{chart.name}.{self.figure_format}"
                files.append((path, partial(_write_figure, chart, self.gallery)))
        for target, write in files:
            if target is None:
                continue
            replaced = ", in place of the file that was there" if expanded(target).exists() else ""
            try:
                write(target)
            except (InputError, OSError) as error:
                faults.append(str(error))
            else:
                tell(f"Wrote {target}{replaced}")
        if faults:
            raise InputError("\n".join(faults))


def _claim(path: Path, target: Path, taken: list[Path]) -> None:
    """Names that differ only in case are one file on Windows and macOS."""
    shared = any(str(target).casefold() == str(other).casefold() for other in taken)
    if shared or is_same_file(target, sys.stdout):
        raise InputError(f"Two outputs cannot both be {path}. Choose another name for one.")
    taken.append(target)


def _write_frame(result: Any, path: Path) -> None:
    from tocluster.files.writing import write_table

    write_table(result.to_frame(), path)


def _write_figure(chart: Chart, gallery: Gallery, path: Path) -> None:
    expanded(path).parent.mkdir(exist_ok=True)
    figures.save(chart, path, gallery.image)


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
