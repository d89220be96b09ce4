"""Analyse my data: the forms, and the library calls behind them."""

import io
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from starlette.datastructures import FormData

from tocluster._core.errors import InputError
from tocluster._core.options import Option, declared, on_forms, ticked
from tocluster.analysis.analyze import analyze
from tocluster.pipeline.pipeline import Pipeline
from tocluster.planning.checkup import checkup
from tocluster.reporting import html, present
from tocluster.reporting.data import describe_data
from tocluster.reporting.document import Table
from tocluster.table.dataset import Dataset
from tocluster.table.names import as_typed
from tocluster.table.options import ReadOptions
from tocluster.table.reading import read
from tocluster.table.schema import Column
from tocluster.web.fields import PIPELINE, SEED, keywords, labels, typed
from tocluster.web.jobs import Job
from tocluster.web.recipes import Code, Recipe, call, command_line, script

SLOTS = ("analysis",)
MOST_TICK_BOXES = 300
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 8, 12

READING = on_forms(declared(ReadOptions))
COMPARE = Option("compare", "Compare clustering methods", read=ticked)
LABELS = labels(READING, PIPELINE, (COMPARE, SEED)) | {
    "columns": "Features",
    "labels": "Judge my own clusters",
}


@dataclass(frozen=True)
class Source:
    """An uploaded file, which exists in memory only, or an example."""

    name: str
    content: bytes | None = None

    def read(self, **options: Any) -> Dataset:
        if self.content is None:
            return read(self.name, **options)
        file = io.BytesIO(self.content)
        file.name = self.name
        return read(file, **options)


@dataclass(frozen=True)
class Opened:
    """A source as it was read with some options."""

    source: Source
    options: Mapping[str, Any]
    dataset: Dataset

    def account(self) -> str:
        """How it was read, as HTML."""
        return html.to_html(describe_data(self.dataset.summary)[1:])

    def preview(self) -> str:
        """The first rows of the first features, as HTML."""
        names = self.dataset.columns[:_PREVIEW_COLUMNS]
        values = self.dataset.values[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS]
        rows = [
            [
                _cell(column, value)
                for column, value in zip(self.dataset.features, row, strict=False)
            ]
            for row in values
        ]
        return html.to_html([Table(names, rows, "r" * len(names))])


def _cell(column: Column, value: float) -> str:
    named = dict(zip(column.codes, column.levels, strict=True))
    return "" if math.isnan(value) else named.get(value, f"{value:.10g}")


def prepare(opened: Opened, form: FormData) -> Callable[[Job], None]:
    """Read the form, and return the work."""
    checking = form.get("action") == "check"
    chosen = _chosen(opened.dataset, form, with_labels=not checking)
    options, seed = {**opened.options, **chosen}, keywords([SEED], form)
    settings = keywords(PIPELINE, form)
    pipeline, name = Pipeline(**settings), opened.source.name
    program = partial(script, data=call("read", name, **options))

    def dataset() -> Dataset:
        return opened.source.read(**options) if chosen else opened.dataset

    if checking:
        given = {key: settings[key] for key in ("alpha", "min_group") if key in settings} | seed
        recipe = Recipe(
            command_line("check", _as_flags(options) | given, name),
            program(call("checkup", Code("data"), **given)),
        )
        return lambda job: job.show("analysis", checkup(dataset(), **given), recipe)

    given = keywords([COMPARE], form) | seed | {k: v for k, v in chosen.items() if k == "labels"}
    recipe = Recipe(
        command_line("analyze", _as_flags(options) | typed(PIPELINE, form) | given, name),
        program(call("analyze", Code("data"), pipeline=call("Pipeline", **settings), **given)),
    )

    def work(job: Job) -> None:
        show = partial(job.show, "analysis")
        show(analyze(dataset(), pipeline=pipeline, **given, on_verdict=show), recipe)

    return work


def _as_flags(options: Mapping[str, Any]) -> dict[str, Any]:
    return {key: as_typed(x) if key == "columns" else x for key, x in options.items()}


def _chosen(dataset: Dataset, form: FormData, *, with_labels: bool) -> dict[str, Any]:
    """The features and the column of labels, where they differ from what was read.

    The form holds positions, since a browser does not send every name back unchanged.
    """
    names = {str(position): column.name for position, column in enumerate(dataset.inventory)}
    own = names.get(str(form.get("labels")))
    chosen: dict[str, Any] = {"labels": own} if with_labels and own is not None else {}
    if len(names) <= MOST_TICK_BOXES:
        ticks = [name for position, name in names.items() if position in form.getlist("columns")]
        features = [name for name in ticks if name != own]
        if not features:
            raise InputError("Tick at least one feature.", option="columns")
        if features != [name for name in dataset.columns if name != chosen.get("labels")]:
            chosen["columns"] = features
    return chosen


def warm_up() -> None:
    result = analyze("example:faithful", resamples=1, n_jobs=1)
    html.to_article(present.blocks_of(result), present.charts_of(result))
