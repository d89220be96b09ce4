"""A plan in words: the answer, how sure it is, and a paragraph for a grant."""

from tocluster._core.errors import option
from tocluster.planning.plan import GOALS, Plan, WhatIf
from tocluster.reporting.document import (
    Block,
    Caution,
    Chart,
    Fold,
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
    NOUNS,
    SYMBOLS,
    answer_text,
    by_classes,
    doubt,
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
    assumed,
    figure,
    population_blocks,
    population_sentence,
    separation_text,
)
from tocluster.reporting.simulation.profiles import profile_charts
from tocluster.reporting.wording import count, percent

_ESTIMATES = ("", "Estimate (95% interval)", "Meaning")


@describe.register
def _(result: Plan) -> list[Block]:
    opening = _opening(result) + outcomes.remarks([result])
    details: list[Block] = []
    uncertain = result.what_if is not None and result.population.uncertainty
    if result.what_if is not None:
        (details if uncertain else opening).extend(_what_if(result, result.what_if))
    if result.answer is not None:
        rows = [
            (NAMES[name], with_interval(result, name), MEANINGS[name])
            for name in outcomes.shown_outcomes([result])
            if name != "correct_k" or result.goal != "k"
        ]
        details += [Heading("What to expect"), Table(_ESTIMATES, rows, "lrl")]
    if "notes" in result.population.settings():
        details += [Heading("Where the numbers come from")]
        details += population_blocks(result.population)[1:]
    if not result.too_uncertain:
        grant = grant_paragraph(result)
        opening += [Paragraph("The details end with a paragraph for a grant or preregistration.")]
        details += [Heading("For a grant or preregistration"), *citing(grant)]
    return [*opening, Fold(), *details]


def _opening(plan: Plan) -> list[Block]:
    """The answer, what it assumes, and how far it can be leaned on."""
    sized = plan.solved != "delta" and "centroids" not in plan.population.settings()
    tabled = plan.what_if is not None and not plan.population.uncertainty
    uses_delta = "Δ" in headline(plan) + own_terms(plan.population) * tabled
    texts = [assumed(plan.population, sized=sized, uses_delta=uses_delta)]
    if plan.other_direction is not None:
        texts[0] += (
            " Because the features correlate, the direction matters: state it with "
            f"{option('direction', 'same')} or {option('direction', 'alternating')}."
        )
    if plan.n_interval is not None and (plan.n or plan.too_uncertain):
        texts.insert(0, doubt(plan))
    if plan.answer is not None:
        texts.append(_at_the_answer(plan))
    elif plan.needed_delta is not None:
        texts.append(shortfall(plan))
    if plan.with_classes is not None and (plan.n is None or plan.with_classes.n):
        texts.append(by_classes(plan.with_classes))
    return [Headline(headline(plan)), *map(Caution, _cautions(plan)), *map(Paragraph, texts)]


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
    if plan.answer is not None and any(setting < plan.answer for setting in plan.unusable):
        texts.append(
            f"A smaller {NOUNS[plan.solved]} seems to reach the target, but its false-positive "
            f"rate may be above {LIMIT}."
        )
    if plan.goal == "accuracy" and plan.power is not None and plan.power < CONVENTIONAL_POWER:
        texts.append(
            "Accuracy takes the number of groups as known. The groups themselves are detected "
            f"only {percent(plan.power)} of the time."
        )
    return texts


def _at_the_answer(plan: Plan) -> str:
    text = (
        f"With this design, {outcomes.estimate_text(plan, 'accuracy')} of people are put in their "
        f"own group ({percent(plan.chance_accuracy)} would be by chance), and the analysis reports "
        f"groups in {with_interval(plan, 'false_positive_rate')} of samples that have none."
    )
    if plan.entropy is not None:
        text += f" The expected entropy is {plan.entropy:.2f}."
    if plan.answer == plan.searched[0].setting:
        text += f" No smaller {NOUNS[plan.solved]} was tried."
    return text + " Add to the sample for drop-out." * (plan.solved == "n")


def _what_if(plan: Plan, table: WhatIf) -> list[Block]:
    """The sample size against the assumption that matters most."""
    population, by_delta = plan.population, table.assumption == "delta"
    own = population.delta if by_delta else population.settings()["correlation"]
    rows = []
    for variant in table.variants:
        value = figure(variant.value)
        if by_delta:
            value = own_terms(population.with_delta(variant.value))
        size = f"over {table.limit:,}" if variant.n is None else f"{variant.n:,}"
        mark = ("as estimated" if population.uncertainty else "as planned") * (variant.value == own)
        rows.append((value, size, mark))
    name = "difference between groups" if by_delta else "correlation"
    advice = "Plan for the hardest case that you would not want to miss."
    if population.uncertainty:
        advice = "These are for the estimated separation, and the ends of its 95% interval."
    return [
        Heading(f"If the {name} is not what you expect"),
        Table((name.split()[0].capitalize(), "Sample size", ""), rows, "lrl"),
        Paragraph(f"{advice} The other sizes are rough: they can be off by a quarter."),
    ]
