"""A plan in words: the answer, how sure it is, and a paragraph for a grant."""

from functools import partial
from typing import TYPE_CHECKING

from tocluster.planning.plan import GOALS, Plan
from tocluster.reporting.document import (
    Block,
    Caution,
    Chart,
    Heading,
    Headline,
    Paragraph,
    Quote,
    Table,
    charts,
    describe,
)
from tocluster.reporting.figures import COLORS, GREY
from tocluster.reporting.pipeline import pipeline_sentence
from tocluster.reporting.planning import outcomes
from tocluster.reporting.planning.curves import CONVENTIONAL_POWER
from tocluster.reporting.planning.outcomes import LIMIT, MEANINGS, NAMES, with_interval
from tocluster.reporting.references import references
from tocluster.reporting.simulation.population import (
    figure,
    population_blocks,
    population_sentence,
    separation_text,
    sizes_text,
)
from tocluster.reporting.wording import count, percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_AXES = {"n": "Total sample size", "delta": "Separation Δ", "n_features": "Number of features"}
_SYMBOLS = {"n": "n", "delta": "Δ", "n_features": "number of features"}


@describe.register
def _(result: Plan) -> list[Block]:
    blocks: list[Block] = [Headline(_answer(result)), *map(Caution, _cautions(result))]
    if result.answer is not None:
        rows = [
            (NAMES[name], with_interval(result, name), MEANINGS[name])
            for name in outcomes.shown_outcomes([result])
        ]
        blocks.append(Table(("", "Estimate (95% interval)", "Meaning"), rows, "lrl"))
        blocks.append(Paragraph(_advice(result)))
    blocks += outcomes.remarks([result])
    if "notes" in result.population.settings():
        blocks += [Heading("From the pilot"), *population_blocks(result.population)[1:]]
    grant = grant_paragraph(result)
    return [
        *blocks,
        Heading("For a grant or preregistration"),
        Quote(grant),
        *references(grant),
    ]


@charts.register
def _(result: Plan) -> list[Chart]:
    caption = (
        "What the search saw, with 95% intervals. It spends few data sets far from the target"
        + ("; crosses have too many false positives." if result.unusable else ".")
    )
    return [Chart("search", caption, partial(_draw, result))]


def grant_paragraph(plan: Plan) -> str:
    """Assumptions, result, seed, version and citation."""
    known = plan.answer is not None or plan.solved == "n"
    sentences = [
        population_sentence(plan.population, separation=known or plan.solved == "n_features"),
        pipeline_sentence(plan.pipeline),
        outcomes.simulation_sentence(count(plan.data_sets, "data set"), plan.seed, plan.version),
    ]
    if plan.answer is None:
        return " ".join([*sentences, _answer(plan)])
    design = f"a total of {_sample(plan)}"
    needs = {
        "n": f"we need {design}",
        "delta": f"{design} needs a separation of {separation_text(plan.population)}",
        "n_features": f"{design} needs {count(plan.population.n_features, 'such feature')}",
    }
    outcome, alarms = GOALS[plan.goal], with_interval(plan, "false_positive_rate")
    measure = {"power": "power", "found_k": "that chance", "accuracy": "accuracy"}[outcome]
    sentences.append(
        f"For {_goal(plan)}, {needs[plan.solved]}. There, {measure} is estimated at "
        f"{with_interval(plan, outcome, '95% CI ')}, with a false-positive rate of {alarms}."
    )
    if plan.goal == "accuracy":
        sentences.append(f"The power to detect the groups is {with_interval(plan, 'power')}.")
    return " ".join(sentences + ([_falls(plan)] if plan.falls_at else []))


def _goal(plan: Plan) -> str:
    target = f"{100 * plan.target:g}%"
    return {
        "detection": f"{target} power to detect the groups",
        "k": f"{target} power to detect the groups and select the right k",
        "accuracy": f"a mean accuracy of {target}",
    }[plan.goal]


def _sample(plan: Plan) -> str:
    assert plan.n is not None and plan.group_sizes is not None
    expected = "about " * (plan.population.settings()["sizes"] == "random")
    return f"{count(plan.n, 'observation')} ({expected}{sizes_text(plan.group_sizes)})"


def _answer(plan: Plan) -> str:
    goal, population = _goal(plan), plan.population
    if plan.answer is not None:
        if plan.solved == "n":
            return f"You need {_sample(plan)} for {goal}."
        needed = f"Δ ≥ {figure(population.delta)} (Mahalanobis {figure(population.mahalanobis)})"
        if plan.solved == "n_features":
            needed = f"{count(population.n_features, 'feature')}, or {separation_text(population)},"
        return f"With {_sample(plan)}, you need {needed} for {goal}."
    none = f"No {_SYMBOLS[plan.solved]} is enough"
    tried = f"{goal} is not reached up to {figure(plan.limit)}"
    if not plan.usable:
        return (
            f"{none}: this rule reaches {goal}, if at all, only with a false-positive rate above "
            f"{LIMIT}, so it is unusable for this design."
        )
    if plan.needed_delta is not None:
        needed = separation_text(population.with_delta(plan.needed_delta)).replace("=", "≥")
        return (
            f"{none}; you would need {needed}, with n = {plan.needed_n:,}. "
            f"At {separation_text(population)}, {tried}."
        )
    if plan.solved == "n":
        return f"{none}, at any separation: {tried}."
    return f"{none} with {_sample(plan)}: {tried}."


def _falls(plan: Plan) -> str:
    return (
        f"More is not safer here: at {_SYMBOLS[plan.solved]} = {figure(plan.falls_at or 0)} the "
        "result is below the target again."
    )


def _cautions(plan: Plan) -> list[str]:
    texts = [_falls(plan)] if plan.falls_at else []
    if plan.answer is not None and any(setting < plan.answer for setting in plan.unusable):
        texts.append(
            f"A smaller {_SYMBOLS[plan.solved]} seems to reach the target, but its false-positive "
            f"rate may be above {LIMIT}."
        )
    if plan.goal == "accuracy" and plan.power is not None and plan.power < CONVENTIONAL_POWER:
        texts.append(
            "Accuracy takes the number of groups as known. The groups themselves are detected "
            f"only {percent(plan.power)} of the time."
        )
    return texts


def _advice(plan: Plan) -> str:
    """How far the answer can be leaned on."""
    text = f"Chance accuracy is {percent(plan.chance_accuracy)}."
    if plan.answer == plan.searched[0].setting:
        text += f" No smaller {_SYMBOLS[plan.solved]} was tried."
    if plan.solved == "n":
        text += (
            " The answer is very sensitive to the separation: plan again with the smallest that "
            "you would not want to miss, and add for drop-out."
        )
    return text


def _draw(plan: Plan, canvas: "Figure") -> None:
    from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter, StrMethodFormatter

    axes, outcome = canvas.subplots(), GOALS[plan.goal]
    most = max(point.n_sims for point in plan.searched)
    for point in plan.searched:
        weight = 0.35 + 0.65 * (point.n_sims / most) ** 0.5
        marker = "x" if point.setting in plan.unusable else "o"
        axes.vlines(point.setting, *point.interval, color=COLORS[0], alpha=weight / 2, linewidth=1)
        axes.plot(
            point.setting, point.estimate, marker, color=COLORS[0], alpha=weight, ms=2 + 4 * weight
        )
    axes.axhline(plan.target, color=GREY, linewidth=0.8, zorder=0)
    title = f"The target of {100 * plan.target:g}% is not reached"
    if plan.answer is not None:
        axes.axvline(plan.answer, color=COLORS[1], linestyle="--", linewidth=1)
        where = f"{_SYMBOLS[plan.solved]} = {figure(plan.answer)}"
        title = f"The target of {100 * plan.target:g}% is reached at {where}"
    axes.set(xscale="log", ylim=(-0.04, 1.04), title=title)
    axes.set(xlabel=_AXES[plan.solved], ylabel=NAMES[outcome])
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
