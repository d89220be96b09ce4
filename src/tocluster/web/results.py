"""A result on the page: its words, its figures and its files, all of them the library's."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tocluster._core.result import Result
from tocluster.followup.result import FollowedUp
from tocluster.pipeline import model_file
from tocluster.pipeline.assigned import Assigned
from tocluster.pipeline.model import Model
from tocluster.reporting import figures, html, present
from tocluster.reporting.gallery import Gallery

MODEL = "model.json"


class Download(NamedTuple):
    title: str
    content: Callable[[], str | bytes]


class Shown:
    def __init__(self, result: Result, address: str) -> None:
        self.result, self.address = result, address
        charts = present.charts_of(result)
        # The browser asks for the figures later, so the words do not wait for their drawing.
        image = Gallery().image
        self.figures = {f"{x.name}.svg": partial(image, x, "svg") for x in charts}
        self.article = html.to_article(
            [*present.blocks_of(result), *present.methods_of(result)],
            charts,
            lambda chart: f"{address}/{chart.name}.svg",
        )
        report = partial(present.as_report, result, image)
        self.downloads = {"report.html": Download("Report", report)}
        if isinstance(result, Assigned):
            for suffix, title in (".xlsx", "Your rows (Excel)"), (".csv", "Your rows (CSV)"):
                self.downloads[f"rows{suffix}"] = Download(title, partial(result.to_bytes, suffix))
        if self.model and isinstance(result, FollowedUp):
            table = partial(result.table1_bytes, ".xlsx")
            self.downloads["table1.xlsx"] = Download("Table 1", table)
        if charts:
            self.downloads["figures.zip"] = Download(
                "Figures", partial(figures.archive, charts, image)
            )
        if self.model:
            title = "Model, with rows of your data in it" if self.model.holds_rows else "Model"
            self.downloads[MODEL] = Download(title, partial(model_file.as_bytes, self.model))
        self.downloads["result.json"] = Download("JSON", partial(present.as_json, result))

    @property
    def model(self) -> Model | None:
        """The model that was fitted, if it has clusters to assign."""
        model = getattr(self.result, "model", None)
        fitted = isinstance(self.result, Assigned) and isinstance(model, Model) and model.names
        return model if fitted else None
