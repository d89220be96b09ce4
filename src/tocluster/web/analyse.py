"""Analyse my data: the form, and the library calls behind it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from tocluster._core.errors import InputError
from tocluster._core.options import Option, declared, number, on_forms, ticked
from tocluster._core.prose import quoted
from tocluster._core.result import Result
from tocluster.analysis.analyze import analyze
from tocluster.latent.analysis import classes
from tocluster.latent.options import ClassOptions
from tocluster.planning.checkup import checkup
from tocluster.reporting.recipes import Code, call, script
from tocluster.web.columns import ROLE_TITLES
from tocluster.web.jobs import Request
from tocluster.web.journey import PIPELINE, SEED, Journey, by_name
from tocluster.web.recipes import Recipe, command_line

TASK = Option(
    "task",
    "What do you want to know?",
    value="analyze",
    choices={
        "analyze": "Are there clusters, and who is in which?",
        "classes": "Which latent classes or profiles fit best?",
        "check": "Only whether there are clusters at all",
    },
)
EVENT = Option("event", "The survival event", "The value that says that it happened.")
_OWN = (
    Option("compare", "Also run every other clustering method", read=ticked),
    Option("resamples", "Resamples", "For the clusters' stability; 0 skips it.", read=number),
)
_CLASSES = on_forms(declared(ClassOptions))
_TASKS: dict[str, tuple[str, Callable[..., Result], tuple[Option, ...]]] = {
    "analyze": ("Analyse", analyze, PIPELINE + _OWN),
    "classes": ("Fit the classes", classes, _CLASSES),
    "check": ("Test for clusters", checkup, by_name(PIPELINE, "min_group alpha transform")),
}
"""For each command: its button, its function and its fields."""


class Analyse(Journey):
    name, title = "analyse", "Analyse my data"
    roles = tuple(role for role in ROLE_TITLES if role != "unused")
    question = TASK

    @property
    def task(self) -> str:
        return self.form[TASK]

    @property
    def button(self) -> str:
        return _TASKS[self.task][0]

    @property
    def main(self) -> tuple[Option, ...]:
        return by_name(_CLASSES, "k") if self.task == "classes" else ()

    @property
    def more(self) -> tuple[Option, ...]:
        return (*(field for field in _TASKS[self.task][2] if field not in self.main), SEED)

    @property
    def labels(self) -> dict[str, str]:
        return super().labels if self.task == "analyze" else {}

    def event(self) -> Option | None:
        """The menu of the event's values, once a column has that role."""
        if "event" not in self.columns.roles:
            return None
        values = {key: quoted(value) for key, value in self._events.items()}
        return replace(EVENT, choices={"": "1, or yes"} | values)

    @property
    def _events(self) -> dict[str, str]:
        return self.columns.values_of(self.columns.names[self.columns.roles.index("event")])

    def request(self) -> Request:
        dataset, roles, fields = self.dataset, self._roles(), self.main + self.more
        given = roles | self.form.keywords([x for x in fields if x not in self._of_pipeline])
        run = _TASKS[self.task][1]
        code, work = dict(given), partial(run, dataset, **given)
        if self.task == "analyze":
            pipeline, settings = self.pipeline()
            code |= {"pipeline": call("Pipeline", **settings)} if settings else {}
            work = partial(work, pipeline=pipeline)
        flags = self.read_options | roles | self.form.typed(fields)
        recipe = Recipe(
            command_line(self.task, flags, self.upload.name),
            script(call(run.__name__, Code("data"), **code), data=self.read_call()),
        )
        return Request(
            recipe,
            (self.upload.key,),
            lambda answer: work(on_verdict=answer) if run is analyze else work(),
        )

    @property
    def _of_pipeline(self) -> tuple[Option, ...]:
        return PIPELINE if self.task == "analyze" else ()

    def _roles(self) -> dict[str, Any]:
        """The keywords that name columns. One whose role the task lacks is simply no feature."""
        having = self.columns.having
        named: dict[str, Any] = {"adjust": having("covariate")}
        if self.task != "check":
            named |= {"outcomes": having("outcome"), "survival": self._survival()}
        return {keyword: names for keyword, names in named.items() if names} | self.labels

    def _survival(self) -> list[str]:
        time, event, menu = self.columns.having("time"), self.columns.having("event"), self.event()
        if len(time) != len(event):
            raise InputError(
                f"Survival needs one column with the role “{ROLE_TITLES['time']}”, and one with "
                f"the role “{ROLE_TITLES['event']}”."
            )
        if menu and self.form[menu]:
            event = [f"{event[0]}={self._events[self.form[menu]]}"]
        return time + event
