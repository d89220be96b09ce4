"""The options that describe a pipeline."""

from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

from tocluster._core import checks, parsing
from tocluster.cli.flags import Flags, flags
from tocluster.pipeline.pipeline import OPTIONS, Pipeline

_LISTS = ("reduce", "cluster", "rule")


@flags("Pipeline", OPTIONS)
class PipelineOptions(Flags):
    if TYPE_CHECKING:
        rule: str | None

    def given(self) -> dict[str, Any]:
        """What was typed, as keywords of `Pipeline`; reduce, cluster and rule are lists."""
        typed = super().given()
        for option in OPTIONS:
            if option.flag and option.name in typed:  # Pipeline would blame another flag
                option.check(option.flag, typed[option.name])
        return typed | {
            name: parsing.names(typed[name]) or [""] for name in _LISTS if name in typed
        }

    def pipelines(self, base: Pipeline | None = None, rules: Sequence[str] = ()) -> list[Pipeline]:
        """`base` with what was typed, for every combination; `rules` stand in for --rule."""
        typed: dict[str, Any] = ({"rule": rules} if rules else {}) | self.given()
        if "cluster" in typed:
            typed.setdefault("select", None)  # the base's score may not suit another clusterer
        varied = {name: typed.pop(name) for name in _LISTS if name in typed}
        return [
            (base or Pipeline()).replace(**typed, **dict(zip(varied, values, strict=True)))
            for values in product(*varied.values())
        ]

    def pipeline(self, base: Pipeline | None = None) -> Pipeline:
        """The same, for a command that runs one pipeline."""
        for name, value in self.given().items():
            if name in _LISTS and len(value) > 1:
                checks.refuse(name, "one name for this command", ",".join(value))
        return self.pipelines(base)[0]
