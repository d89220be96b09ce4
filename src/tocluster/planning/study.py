"""Study files: a population, its pipelines and how to simulate them, in TOML."""

import tomllib
from collections.abc import Collection, Sequence
from contextvars import Context
from dataclasses import dataclass, field, fields, replace
from typing import Any

from tocluster._core import checks, progress
from tocluster._core.errors import InputError, option
from tocluster._core.files import StrPath, atomic, expanded
from tocluster._core.result import plain
from tocluster._core.version import __version__
from tocluster.pipeline.pipeline import OPTIONS, Pipeline
from tocluster.simulation.effects import as_effects
from tocluster.simulation.inputs import array
from tocluster.simulation.options import PopulationOptions
from tocluster.simulation.population import Population
from tocluster.simulation.typed import SEPARATIONS, overlay

FORMAT = 2
SETTINGS = (
    *("n", "delta", "n_sims", "seed", "detection_only"),
    *("solve", "target", "goal", "max_n", "max_features", "what_if"),
)
_PIPELINE_OF_FORMAT_1 = {"transform": False, "rule": "valley", "k": range(2, 9)}
_TOP = ("format", "version", "population", "pipeline", *SETTINGS)


@dataclass(frozen=True)
class Study:
    """What a study file holds.

    Attributes
    ----------
    population_options
        Keywords of `Population`, as the file gives them.
    pipelines
        `plan` and `analyze` use the first.
    settings
        Those of `SETTINGS` that the file gives.
    """

    population_options: dict[str, Any] = field(default_factory=dict)
    pipelines: tuple[Pipeline, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)

    @property
    def population(self) -> Population:
        return self.population_with()

    def population_with(self, **changes: Any) -> Population:
        """The population, with some of its options changed."""
        if "delta" in self.settings and not {"delta", *SEPARATIONS} & changes.keys():
            deltas = self.settings["delta"]
            if len(deltas) != 1:
                raise InputError(
                    f"The study lists {len(deltas)} separations: choose one with {option('delta')}."
                )
            changes["delta"] = deltas[0]
        return Population(**overlay(self.population_options, changes))

    def without_deltas(self) -> "Study":
        """For work that stretches the population itself."""
        return replace(self, settings={x: y for x, y in self.settings.items() if x != "delta"})

    @property
    def pipeline(self) -> Pipeline:
        """The analysis that is planned."""
        return self.pipelines[0] if self.pipelines else Pipeline()


def load_study(path: StrPath) -> Study:
    """Read and check a study file; see docs/study-files.md."""
    try:
        content = tomllib.loads(expanded(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not a study file, which is text saved as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not a study file in TOML: {error}.") from error
    try:
        study = Context().run(_study, content)  # so that messages name keys, not flags
    except InputError as error:
        raise InputError(f"In {path}: {error}", option="study") from error
    if "format" not in content:
        progress.notice(
            f"{path} names no format, so it is read as format 1, with the defaults of release "
            "0.1.0: alternating signs, the valley test alone, and detection as the goal. For "
            f"today's defaults, put format = {FORMAT} on its first line."
        )
    return study


def load_pipeline(path: StrPath) -> Pipeline:
    """The analysis that a study file plans: its first pipeline."""
    return load_study(path).pipeline


def save_study(
    path: StrPath,
    population: Population,
    pipelines: Sequence[Pipeline],
    **settings: Any,
) -> None:
    """Write a study file with every setting resolved, so that no later default can change it."""
    import tomli_w

    _known("setting", settings, SETTINGS)
    for pipeline in pipelines:
        if not (isinstance(pipeline.reduce, str | None) and isinstance(pipeline.cluster, str)):
            raise InputError("A study file cannot hold a scikit-learn object.")
    content = {"format": FORMAT, "version": __version__, **_present(settings)}
    content["population"] = population.settings()
    content["pipeline"] = [
        _present(pipeline.to_dict() | {"reduce": pipeline.reduce or "none"})
        for pipeline in pipelines
    ]
    with atomic(path) as scratch:
        scratch.write_text(tomli_w.dumps(content), encoding="utf-8")


def _present(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: plain(value) for name, value in settings.items() if value is not None}


def _study(content: dict[str, Any]) -> Study:
    written = checks.integer("format", content.get("format", 1), low=1)
    if written > FORMAT:
        raise InputError(f"Format {content['format']} needs a newer tocluster than {__version__}.")
    _known("key", content, _TOP)
    options, tables = content.get("population", {}), content.get("pipeline", [])
    tables = tables if isinstance(tables, list) else [tables]
    for name, table in [("population", options), *(("pipeline", table) for table in tables)]:
        if not isinstance(table, dict):
            checks.refuse(name, f"a table that starts with [{name}]", table)
    _known("population key", options, [one.name for one in fields(PopulationOptions)])
    for table in tables:
        _known("pipeline key", table, [one.name for one in OPTIONS])
    if written == 1:
        content, options = {"goal": "detection"} | content, _population_of_format_1(options)
        tables = tables or [{}, {"cluster": "kmeans", "rule": "silhouette"}]
        tables = [_PIPELINE_OF_FORMAT_1 | table for table in tables]
    Population(**options)
    settings = {name: content[name] for name in SETTINGS if name in content}
    if "delta" in settings:
        allowed = "a number or a list of numbers"
        deltas = array("delta", settings["delta"], dimensions=(0, 1), allowed=allowed)
        settings["delta"] = deltas.ravel().tolist()
    return Study(options, tuple(Pipeline(**table) for table in tables), settings)


def _population_of_format_1(options: dict[str, Any]) -> dict[str, Any]:
    """What it left unsaid was alternating signs and equidistant groups."""
    if {"centroids", "probabilities", "rates"} & options.keys():
        return options
    options, effects = {"layout": "equidistant"} | options, options.get("effects")
    if not isinstance(effects, list):
        options.setdefault("direction", "alternating")
    if "direction" in options and not isinstance(effects, str | None):  # it set every sign
        options["effects"] = abs(as_effects(effects)).tolist()
    return options


def _known(noun: str, given: Collection[str], allowed: Collection[str]) -> None:
    """A mistyped key would otherwise leave a default in its place."""
    for key in given:
        if key not in allowed:
            misplaced = key in _TOP and f" Put {key!r} above the first [table]."
            hint = misplaced or checks.did_you_mean(key, allowed)
            raise InputError(f"There is no {noun} {key!r}.{hint}")
