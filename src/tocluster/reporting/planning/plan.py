"""A plan in words: the answer, how sure it is, and a paragraph for a grant."""

from tocluster._core.errors import option
from tocluster.planning.plan import GOALS, Plan, WhatIf
from tocluster.reporting.document import (
    Block,
    Caution,
    Chart,
    Heading,
    Headline,
    Paragraph,
    Table,
    charts,
    describe,
)
from tocluster.reporting.pipeline import pipeline_sentence
from tocluster.reporting.planning import outcomes
from tocluster.reporting.planning.answer import (
    SYMBOLS,
    answer_text,
    by_classes,
    goal_text,
    headline,
    own_terms,
    sample_text,
    shortfall,
)
from tocluster.reporting.planning.curves import CONVENTIONAL_POWER
from tocluster.reporting.planning.outcomes import LIMIT, MEANINGS, NAMES, with_interval
from tocluster.reporting.planning.search import search_chart
from tocluster.reporting.references import citing
from tocluster.reporting.simulation.population import (
    figure,
    population_blocks,
    population_sentence,
    separation_text,
)
from tocluster.reporting.simulation.profiles import profile_charts
from tocluster.reporting.wording import count, percent


@describe.register
def _(result: Plan) -> list[Block]:
    blocks: list[Block] = [Headline(headline(result)), *map(Caution, _cautions(result))]
    if result.answer is not None:
        rows = [
            (NAMES[name], with_interval(result, name), MEANINGS[name])
            for name in outcomes.shown_outcomes([result])
        ]
        blocks.append(Table(("", "Estimate (95% interval)", "Meaning"), rows, "lrl"))
        blocks.append(Paragraph(_advice(result)))
    elif result.needed_delta is not None:
        blocks.append(Paragraph(shortfall(result)))
    if result.with_classes is not None:
        blocks.append(Paragraph(by_classes(result.with_classes)))
    if result.what_if is not None:
        blocks += _what_if(result, result.what_if)
    blocks += outcomes.remarks([result])
    if "notes" in result.population.settings():
        blocks += [
            Heading("Where the numbers come from"),
            *population_blocks(result.population)[1:],
        ]
    if result.too_uncertain:
        return blocks
    grant = grant_paragraph(result)
    return [
        *blocks,
        Heading("For a grant or preregistration"),
        *citing(grant),
    ]


@charts.register
def _(result: Plan) -> list[Chart]:
    return [search_chart(result), *profile_charts(result.population)]


def grant_paragraph(plan: Plan) -> str:
    """Assumptions, result, seed, version and citation."""
    known = plan.answer is not None or plan.solved == "n"
    sentences = [
        population_sentence(plan.population, separation=known or plan.solved == "n_features"),
        pipeline_sentence(plan.pipeline),
        outcomes.simulation_sentence(count(plan.data_sets, "data set"), plan.seed, plan.version),
    ]
    if plan.answer is None:
        return " ".join([*sentences, answer_text(plan)])
    design = f"a total of {sample_text(plan)}"
    needs = {
        "n": f"we need {design}",
        "delta": f"{design} needs a separation of {separation_text(plan.population)}",
        "n_features": f"{design} needs {count(plan.population.n_features, 'such feature')}",
    }
    outcome, alarms = GOALS[plan.goal], with_interval(plan, "false_positive_rate")
    measure = {"power": "power", "found_k": "that power", "accuracy": "accuracy"}[outcome]
    sentences.append(
        f"For {goal_text(plan)}, {needs[plan.solved]}. There, {measure} is estimated at "
        f"{with_interval(plan, outcome, '95% CI ')}, with a false-positive rate of {alarms}."
    )
    sentences += outcomes.class_sentences(plan)
    if plan.goal == "accuracy":
        sentences.append(f"The power to detect the groups is {with_interval(plan, 'power')}.")
    return " ".join(sentences + ([_falls(plan)] if plan.falls_at else []))


def _falls(plan: Plan) -> str:
    return (
        f"More is not safer here: at {SYMBOLS[plan.solved]} = {figure(plan.falls_at or 0)} the "
        "result is below the target again."
    )


def _cautions(plan: Plan) -> list[str]:
    texts = [_falls(plan)] if plan.falls_at else []
    if plan.other_direction is not None:
        texts.append(
            "The features correlate, so the direction matters. What follows is for one group being "
            f"higher on all of them, as with severity. For the other, use "
            f"{option('direction', 'alternating')}."
        )
    if plan.too_uncertain:
        texts.append(
            "Collect a larger pilot, or state the smallest separation that you would not want to "
            f"miss, with {option('delta')}."
        )
    if plan.answer is not None and any(setting < plan.answer for setting in plan.unusable):
        texts.append(
            f"A smaller {SYMBOLS[plan.solved]} seems to reach the target, but its false-positive "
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
        text += f" No smaller {SYMBOLS[plan.solved]} was tried."
    return text + " Add to the sample for drop-out." * (plan.solved == "n")


def _what_if(plan: Plan, table: WhatIf) -> list[Block]:
    """The sample size against the assumption that matters most."""
    population, by_delta = plan.population, table.assumption == "delta"
    own = population.delta if by_delta else population.settings()["correlation"]
    rows = []
    for variant in table.variants:
        value = figure(variant.value)
        if by_delta:
            value = own_terms(population.with_delta(variant.value)) or f"Δ = {value}"
        size = f"over {table.limit:,}" if variant.n is None else f"{variant.n:,}"
        mark = ("as estimated" if population.uncertainty else "as planned") * (variant.value == own)
        rows.append((value, f"{variant.mahalanobis:.1f}", size, mark))
    name = "separation" if by_delta else "correlation"
    advice = "Plan for the hardest case that you would not want to miss."
    if population.uncertainty:
        advice = (
            "These are for the ends of the separation's 95% interval, and its estimate. The "
            "recommended n is the one whose power, averaged over all of it, reaches the target."
        )
    return [
        Heading(f"If the {name} is not what you expect"),
        Table((name.capitalize(), "Mahalanobis", "n needed", ""), rows, "lrrl"),
        Paragraph(f"{advice} The other sizes are good to about 15%."),
    ]
