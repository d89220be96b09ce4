"""Plan a study: the form, and the library calls behind it."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from tocluster._core.errors import InputError
from tocluster._core.options import Option, declared, number
from tocluster._core.result import Result
from tocluster.planning.power import power
from tocluster.planning.solvers import detectable_delta, sample_size
from tocluster.reporting import html, present
from tocluster.reporting.document import Chart, Paragraph
from tocluster.reporting.recipes import Code, call, script
from tocluster.reporting.simulation.population import assumed
from tocluster.simulation.options import PopulationOptions
from tocluster.simulation.population import Population
from tocluster.web.form import Form, key_of
from tocluster.web.jobs import Request
from tocluster.web.journey import PIPELINE, SEED, Journey, by_name
from tocluster.web.recipes import Recipe, command_line

QUESTION = Option(
    "question",
    "What do you want to know?",
    value="n",
    choices={
        "n": "How many people do I need?",
        "delta": "What can I detect with those I have?",
        "power": "What is my power?",
    },
)
_ANSWERS: dict[str, tuple[str, str, Callable[..., Result]]] = {
    "n": ("Find the sample size", "plan", sample_size),
    "delta": ("Find what I can detect", "plan", detectable_delta),
    "power": ("Find my power", "power", power),
}
"""For each question: its button, its command and its function."""
MEASURE = Option(
    "measure",
    "The groups differ by",
    value="effects",
    choices={
        "effects": "An effect size on each feature",
        "delta": "An overall separation",
        "probabilities": "Their chances of a yes to each item",
        "pilot": "What my pilot data show",
    },
)
N = Option("n", "People in all", "The total sample size that you have.", "120", read=number)
_AIM = (
    Option(
        "goal",
        "Goal",
        choices={
            "": "Find the groups, and their number",
            "detection": "Only detect that there are groups",
            "accuracy": "Put people in the right group",
        },
    ),
    Option("target", "Target", "The power or accuracy to reach.", "0.8", read=number),
)
_MAX_N = Option("max_n", "Largest sample", "To try; 5,000 by default.", read=number)
_EFFORT = (
    Option("n_sims", "Simulations", "More are more exact, and slower.", read=number),
    Option("max_hours", "Longest wait", "In hours; 12 by default.", read=number),
    SEED,
)
_POPULATION = tuple(
    replace(
        field,
        hint="A line for each group, and a number for each item. You can paste a table.",
        value="0.8, 0.8, 0.8, 0.8, 0.8, 0.8\n0.2, 0.2, 0.2, 0.2, 0.2, 0.2",
    )
    if field.name == "probabilities"
    else field
    for field in declared(PopulationOptions)
)
_STRETCH = replace(*by_name(_POPULATION, "delta"), hint="By default the pilot's own.", value="")
_FEATURES = "groups weights n_features informative distribution correlation direction"
_PICTURED_ROWS = 200

_PRESETS = {
    "Two clear subtypes": {},
    "A rare subtype": {"weights": "0.1, 0.9", "n_features": "5", "effects": "2.7"},
    "Three questionnaire profiles": {
        "groups": "3",
        "n_features": "12",
        "distribution": "likert",
        "correlation": "0.2",
        "direction": "alternating",
        "measure": "delta",
        "delta": "5",
    },
    "Many small effects": {"n_features": "36", "effects": "0.3x20, 0.5x12, 0.8x4"},
}
"""What each changes from the first values of the fields that describe the groups."""


class Plan(Journey):
    name, title = "plan", "Plan a study"
    roles = ("feature", "descriptor", "labels", "subject", "frequency")
    question, measure = QUESTION, MEASURE

    @cached_property
    def known_groups(self) -> bool:
        """Whether a pilot has them, so that they need no description."""
        with suppress(InputError):
            return self.takes_a_file and "labels" in self.columns.roles
        return False

    @property
    def button(self) -> str:
        return _ANSWERS[self.form[QUESTION]][0]

    @property
    def takes_a_file(self) -> bool:
        return self.form[MEASURE] == "pilot"

    @property
    def seeks_separation(self) -> bool:
        return self.form[QUESTION] == "delta"

    @property
    def size(self) -> tuple[Option, ...]:
        return () if self.form[QUESTION] == "n" else (N,)

    @property
    def main(self) -> tuple[Option, ...]:
        return (*self.size, MEASURE, *self.groups)

    @property
    def groups(self) -> tuple[Option, ...]:
        """The fields that describe them. Where the separation is the question, none gives it."""
        measure = self.form[MEASURE]
        if measure == "probabilities":
            return by_name(_POPULATION, "probabilities weights")
        if self.known_groups:
            return (*by_name(_POPULATION, "weights"), *[_STRETCH] * (not self.seeks_separation))
        size = "" if self.seeks_separation else "delta" if measure == "delta" else "effects"
        others = "groups weights informative direction" if self.takes_a_file else _FEATURES
        return by_name(_POPULATION, f"{size} {others}")

    @property
    def more(self) -> tuple[Option, ...]:
        return (*self._aim, *self._rarer, *PIPELINE, *_EFFORT)

    @property
    def _aim(self) -> tuple[Option, ...]:
        return {"n": (*_AIM, _MAX_N), "delta": _AIM, "power": ()}[self.form[QUESTION]]

    @property
    def _rarer(self) -> tuple[Option, ...]:
        placed = self.form[MEASURE] == "probabilities" or self.known_groups
        return by_name(_POPULATION, "layout " * (not placed) + "missing" * (not self.takes_a_file))

    def spell(self, name: str, value: object) -> str:
        """Another way to describe the groups is reached through their menu."""
        if name in (MEASURE.choices or {}) and all(field.name != name for field in self.fields):
            name, value = MEASURE.name, name
        return super().spell(name, value)

    @staticmethod
    def presets() -> dict[str, dict[str, str]]:
        fields = (MEASURE, *by_name(_POPULATION, f"effects {_FEATURES}"))
        first = {key_of(field): field.value for field in fields}
        return {title: first | changes for title, changes in _PRESETS.items()}

    @cached_property
    def _described(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The population's options, as flags and as keywords."""
        form, fields = Form(self.form.entries), self.groups + self._rarer
        if self.form[MEASURE] == "probabilities":
            form.entries["probabilities"] = _on_one_line(form[fields[0]])
        flags, keywords = form.typed(fields), form.keywords(fields)
        extra: dict[str, Any] = {}
        if self.known_groups:
            extra = self.labels
        elif self.seeks_separation and self.form[MEASURE] in ("effects", "pilot"):
            extra = {"effects": 1.0}  # only a pattern, so that the answer comes as Cohen's d
        return flags | extra, keywords | extra

    @cached_property
    def population(self) -> Population:
        keywords = self._described[1]
        if self.takes_a_file:
            return Population.from_pilot(self.dataset, **keywords)
        return Population(**keywords)

    def picture(self, address: Callable[[Chart], str]) -> str:
        """The population in a sentence, and a sample of it, as HTML."""
        chart = present.charts_of(self.population.sample(_PICTURED_ROWS, rng=0))[0]
        return html.to_article([Paragraph(assumed(self.population))], [chart], address)

    def request(self) -> Request:
        (flags, keywords), population = self._described, self.population
        _, command, answer = _ANSWERS[self.form[QUESTION]]
        own = (*self.size, *self._aim, *_EFFORT)
        options, (pipeline, settings) = self.form.keywords(own), self.pipeline()
        flags = flags | self.form.typed((*own, *PIPELINE))
        built = call("Population", **keywords)
        if self.takes_a_file:
            flags = {"pilot": self.upload.name} | self.read_options | flags
            built = call("Population.from_pilot", self.read_call(), **keywords)
        if answer is power:
            flags["rule"] = pipeline.rule  # or else the command sets two rules side by side
        chosen = {"pipeline": call("Pipeline", **settings)} if settings else {}
        recipe = Recipe(
            command_line(command, flags),
            script(
                call(answer.__name__, Code("population"), **chosen, **options), population=built
            ),
        )
        return Request(
            recipe,
            (self.upload.key,) if self.takes_a_file else (),
            lambda _: answer(population, pipeline=pipeline, **options),
            "" if self.takes_a_file else self._link(),
        )

    def _link(self) -> str:
        entries = {key_of(x): self.form[x] for x in (QUESTION, *self.fields) if self.form[x]}
        return f"{self.name}?{urlencode(entries | {'result': 'new'})}"


def _on_one_line(table: str) -> str:
    """Lines of numbers, with tabs or spaces between them, as the command line takes a matrix."""
    lines = (re.sub(r"(?<=[\d%])\s+(?=[\d.])", ",", line.strip()) for line in table.splitlines())
    return ";".join(filter(None, lines))
