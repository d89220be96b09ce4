"""What the page's three tasks share: a form, perhaps a file, and the request that they come to."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

from tocluster._core.errors import InputError, option, spelled_by
from tocluster._core.options import Option, declared, number, on_forms
from tocluster.files.options import FileOptions
from tocluster.pipeline.pipeline import OPTIONS, Pipeline
from tocluster.reporting import html
from tocluster.reporting.data import describe_data
from tocluster.reporting.recipes import Code, call
from tocluster.table.dataset import Dataset
from tocluster.table.options import ColumnOptions
from tocluster.web import columns, form
from tocluster.web.jobs import Request
from tocluster.web.memory import Upload, Uploads

PIPELINE = on_forms(OPTIONS)
READING = on_forms(declared(FileOptions))
SEED = Option("rng", "Seed", "The same seed gives the same answer; 0 by default.", read=number)


def by_name(options: Sequence[Option], names: str) -> tuple[Option, ...]:
    known = {one.name: one for one in options}
    return tuple(known[name] for name in names.split())


class Journey(ABC):
    name: ClassVar[str]
    """Its address, and its template."""
    title: ClassVar[str]
    roles: ClassVar[Sequence[str]] = ()
    """What its table of columns offers; none, if it has no such table."""
    reading: ClassVar[Sequence[Option]] = READING + by_name(declared(ColumnOptions), "incomplete")

    def __init__(self, entries: form.Form, uploads: Uploads) -> None:
        self.form, self.uploads = entries, uploads

    @property
    @abstractmethod
    def main(self) -> tuple[Option, ...]:
        """The fields that are in plain view, as the form now stands."""

    @property
    @abstractmethod
    def more(self) -> tuple[Option, ...]:
        """Those that few users need."""

    @abstractmethod
    def request(self) -> Request:
        """What the form asks for. The library does the checking."""

    @property
    def takes_a_file(self) -> bool:
        return True

    @property
    def has_table(self) -> bool:
        return bool(self.roles) and self.takes_a_file

    @property
    def fields(self) -> tuple[Option, ...]:
        return (*self.main, *self.more, *(self.reading if self.takes_a_file else ()))

    def spell(self, name: str, value: object) -> str:
        in_table = columns.spell(name, value) if self.has_table else None
        return in_table or form.spell(self.fields, name, value)

    def uploaded(self, entry: str) -> Upload | None:
        return self.uploads.get(self.form.entries.get(entry, ""))

    def with_new_file(self) -> dict[str, str]:
        """The entries that another file clears: one's codes and sheet do not hold for the next."""
        return dict.fromkeys([*map(form.key_of, self.reading), "find", "page", "result"], "")

    def needed(self, entry: str, what: str) -> Upload:
        if upload := self.uploaded(entry):
            return upload
        gone = "It is no longer in memory. " if self.form.entries.get(entry) else ""
        raise InputError(f"{gone}Choose {what}{' again' * bool(gone)}.", option=entry)

    @cached_property
    def upload(self) -> Upload:
        return self.needed("file", "a file of data")

    @cached_property
    def columns(self) -> columns.Columns:
        # Not by `spell`, since which fields there are may depend on the columns.
        with spelled_by(lambda *it: columns.spell(*it) or form.spell(self.reading, *it)):
            return columns.Columns(self.form, self.upload, self.form.keywords(self.reading))

    @property
    def labels(self) -> dict[str, str]:
        """The keyword for the column of known groups, if there is one."""
        names = self.columns.having("labels")
        return {"labels": names[0]} if names else {}

    @property
    def read_options(self) -> dict[str, Any]:
        return self.columns.options() | self.labels

    @cached_property
    def dataset(self) -> Dataset:
        return self.upload.survey(self.read_options).dataset

    def account(self) -> str:
        """How the file was read, as HTML."""
        return html.to_html(describe_data(self.dataset.summary)[1:])

    def read_call(self) -> Code:
        return call("read", self.upload.name, **self.read_options)

    def pipeline(self) -> tuple[Pipeline, dict[str, Any]]:
        """With the keywords that were given for it."""
        settings = self.form.keywords(PIPELINE)
        pipeline = Pipeline(**settings)
        if "k" in settings and pipeline.clusterer.finds_k:
            raise InputError(
                f"{pipeline.clusterer.title} finds its own number of clusters. Leave "
                f"{option('k')} blank, or choose another method.",
                option="k",
            )
        return pipeline, settings
