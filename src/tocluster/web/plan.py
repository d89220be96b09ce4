"""Plan a study: the form, and the library calls behind it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from tocluster._core.options import Option, number
from tocluster.pipeline.pipeline import Pipeline
from tocluster.planning.grid import power_grid, side_by_side
from tocluster.planning.solvers import detectable_delta, sample_size
from tocluster.reporting import html, present
from tocluster.reporting.document import Paragraph
from tocluster.reporting.simulation.population import population_sentence
from tocluster.simulation import typed as population_text
from tocluster.simulation.population import Population
from tocluster.web.fields import PIPELINE, SEED, keywords, labels, typed
from tocluster.web.jobs import Job
from tocluster.web.recipes import Code, Recipe, call, command_line, script

SLOTS = ("plan", "curves")
CURVES: dict[str, Any] = {"n_sims": 200, "detection_only": True}
_PICTURED_ROWS = 200

_FIELDS = population_text.OPTIONS
GROUPS = tuple(_FIELDS[name] for name in ("groups", "weights"))
FEATURES = tuple(
    _FIELDS[name]
    for name in ("n_features", "informative", "distribution", "correlation", "missing")
)
SIZES = tuple(_FIELDS[name] for name in ("effects", "delta"))
DIRECTION = _FIELDS["direction"]
MEASURE = Option(
    "measure",
    "What I can estimate",
    value="effects",
    choices={"effects": "The effect size of each feature", "delta": "The overall separation"},
)
AIM = (
    Option(
        "goal",
        "Goal",
        choices={
            "": "Find the groups, and their number",
            "detection": "Only detect that there are groups",
            "accuracy": "Put people in the right group",
        },
    ),
    Option("target", "Target", "Power, or accuracy.", "0.8", read=number),
)
FIXED_N = Option(
    "n", "Fixed sample size", "If yours is fixed, get the smallest Δ it can detect.", read=number
)
LABELS = labels(GROUPS, FEATURES, SIZES, AIM, PIPELINE, (DIRECTION, FIXED_N, SEED))

PRESETS = {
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
"""What each changes from the fields' first values."""


def _population_text(form: Mapping[str, Any]) -> dict[str, str]:
    size = [field for field in SIZES if field.name == form.get("measure")]
    return typed([*GROUPS, *FEATURES, *size, DIRECTION], form)


def picture(form: Mapping[str, Any]) -> str:
    """The population in a sentence, and a sample of it, as HTML."""
    population = Population(**population_text.keywords(_population_text(form)))
    chart = present.charts_of(population.sample(_PICTURED_ROWS, rng=0))[0]
    return html.to_article([Paragraph(population_sentence(population))], [chart])


def prepare(form: Mapping[str, Any]) -> Callable[[Job], None]:
    """Read the form, and return the work."""
    curves, answer = _curves(form), _answer(form)

    def work(job: Job) -> None:
        curves(job)
        answer(job)

    return work


def _curves(form: Mapping[str, Any]) -> Callable[[Job], None]:
    described, settings = _population_text(form), keywords(PIPELINE, form)
    given, options = population_text.keywords(described), CURVES | keywords([SEED], form)
    population = Population(**given)
    rivals = [base.replace(**settings) for base in side_by_side()]
    pipelines = [
        call("Pipeline", **{"cluster": one.cluster, "rule": one.rule} | settings) for one in rivals
    ]
    recipe = Recipe(
        command_line("power", described | typed(PIPELINE, form) | options),
        script(
            call("power_grid", Code("population"), pipelines=Code("pipelines"), **options),
            population=call("Population", **given),
            pipelines=Code(pipelines),
        ),
    )

    def work(job: Job) -> None:
        show = partial(job.show, "curves")
        show(power_grid(population, pipelines=rivals, **options, on_cell=show), recipe)

    return work


def _answer(form: Mapping[str, Any]) -> Callable[[Job], None]:
    described, settings = _population_text(form), keywords(PIPELINE, form)
    options = keywords([*AIM, FIXED_N, SEED], form)
    if "n" in options:
        described.pop("delta", None)  # that is then the question
    solver = detectable_delta if "n" in options else sample_size
    given = population_text.keywords(described)
    population, pipeline = Population(**given), Pipeline(**settings)
    recipe = Recipe(
        command_line("plan", described | typed(PIPELINE, form) | options),
        script(
            call(solver.__name__, Code("population"), pipeline=Code("pipeline"), **options),
            population=call("Population", **given),
            pipeline=call("Pipeline", **settings),
        ),
    )
    return lambda job: job.show("plan", solver(population, pipeline=pipeline, **options), recipe)


def warm_up() -> None:
    grid = power_grid(Population(), n=40, n_sims=2, detection_only=True, n_jobs=1)
    html.to_article(present.blocks_of(grid), present.charts_of(grid))
