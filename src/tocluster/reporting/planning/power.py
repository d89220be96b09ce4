"""The power of one design, in words and as a figure."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from tocluster._core.errors import option
from tocluster.pipeline.rules import VERDICTS
from tocluster.planning.enough import class_covariance
from tocluster.planning.power import USABLE_FALSE_POSITIVE_RATE, PowerResult
from tocluster.planning.tally import ARMS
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
    methods,
)
from tocluster.reporting.figures import GREY, series_style
from tocluster.reporting.pipeline import pipeline_sentence
from tocluster.reporting.planning import outcomes
from tocluster.reporting.planning.outcomes import LIMIT, MEANINGS, NAMES, estimate_text, labels_of
from tocluster.reporting.references import citing
from tocluster.reporting.simulation.population import (
    assumed,
    population_blocks,
    population_sentence,
    sizes_text,
)
from tocluster.reporting.simulation.profiles import profile_charts
from tocluster.reporting.wording import count, percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAIN = (*ARMS, "found_k", "accuracy", "entropy")
"""The outcomes that a result opens with."""
_DRAWN = ("power", "false_positive_rate", "continuum_rate", "correct_k", "accuracy")


@describe.register
def _(result: PowerResult) -> list[Block]:
    shown = outcomes.shown_outcomes([result])
    main = [name for name in shown if name in MAIN]
    return [
        Headline(headline(result)),
        *cautions([result]),
        Paragraph(assumed(result.population)),
        _table(result, main),
        Paragraph(basis([result])),
        *outcomes.remarks([result]),
        Fold(),
        *([_table(result, rest)] if (rest := [x for x in shown if x not in main]) else []),
        Heading("Assumptions"),
        *population_blocks(result.population),
        Paragraph(pipeline_sentence(result.pipeline)),
    ]


def _table(result: PowerResult, names: list[str]) -> Table:
    rows = [
        (NAMES[x], estimate_text(result, x), outcomes.interval_text(result, x), MEANINGS[x])
        for x in names
    ]
    return Table(("", "Estimate", "95% interval", "Meaning"), rows, "lrrl")


@charts.register
def _(result: PowerResult) -> list[Chart]:
    return [outcomes_chart([result]), *profile_charts(result.population)]


@methods.register
def _(result: PowerResult) -> list[Block]:
    null = result.false_positive_rate is not None
    sets = f"{count(result.n_sims, 'data set')} with the groups" + " and as many without" * null
    found = f"With {_size(result)}, power is {outcomes.with_interval(result, 'power', '95% CI ')}"
    if null:
        rate = outcomes.with_interval(result, "false_positive_rate")
        found += f" and the false-positive rate is {rate}"
    sentences = [
        population_sentence(result.population),
        pipeline_sentence(result.pipeline),
        outcomes.simulation_sentence(sets, result.seed, result.version),
        found + ("." if result.usable else ", which makes the rule unusable for this design."),
        *outcomes.class_sentences(result),
    ]
    text = " ".join(sentences)
    return [Heading("Methods"), *citing(text)]


def _size(result: PowerResult) -> str:
    return f"{count(sum(result.group_sizes), 'observation')} ({sizes_text(result.group_sizes)})"


def headline(result: PowerResult, label: str = "") -> str:
    """For both directions where the user has not chosen and it matters."""
    text = _answer(result) + f" ({label})" * bool(label) + "."
    if (other := result.other_direction_power) is None:
        return text
    return outcomes.in_both_directions(text, f"they are found {percent(other)} of the time")


def _answer(result: PowerResult) -> str:
    """Power, never without its false-positive rate."""
    power, alarms = percent(result.power), result.false_positive_rate
    if result.population.k == 1:
        return f"With {_size(result)}, groups are invented {power} of the time"
    found = f"With {_size(result)}, groups are found {power} of the time"
    if alarms is None:
        return f"{found}; false positives were not measured"
    link = "and" if result.usable else "but also"
    return f"{found}, {link} {percent(alarms)} of the time when there are none"


def cautions(cells: Sequence[PowerResult]) -> list[Block]:
    """What would mislead a reader who looked at the power alone."""
    texts = []
    for cell in cells:
        pipeline, k = cell.pipeline, cell.population.k
        if not cell.usable:
            where = "this design" if len({one.n for one in cells}) == 1 else "the sizes marked !"
            texts.append(
                f"Unusable for {where}: {pipeline.title}. Its false-positive rate is above "
                f"{LIMIT}, so a yes from it says little, however high its power."
            )
        fixed = cell.correct_k is not None and k > 1 and not pipeline.clusterer.finds_k
        if fixed and k not in pipeline.candidates:
            texts.append(f"The true k, {k}, is no candidate, so it is never selected.")
    if any(
        x.found_k is not None and x.population.k > 1 and x.found_k < x.power - 0.15 for x in cells
    ):
        texts.append(
            "Groups are often found in the wrong number. If their number matters, go by “Found, "
            "with the right k” and not by the power."
        )
    own = [cell for cell in cells if cell.pipeline.rule in VERDICTS and cell.population.k > 1]
    if own and all(x.power < 0.5 and (x.accuracy or 0) > (1 + x.chance_accuracy) / 2 for x in own):
        covariance = class_covariance(own[0].population)
        texts.append(
            "Power is low although most people can be put in their own group, because this "
            "analysis asks for evidence that the groups are more than a continuum. A latent class "
            "model does not; to see whether it has more power here, try "
            f"{outcomes.class_model_options(covariance)}."
        )
    if any(cell.other_direction_power is not None for cell in cells):
        texts.append(
            "Because the features correlate, the direction matters: state it with "
            f"{option('direction', 'same')} or {option('direction', 'alternating')}. Unless marked "
            "“alternating”, the figures below are for the same direction."
        )
    return [Caution(text) for text in dict.fromkeys(texts)]


def basis(cells: Sequence[PowerResult]) -> str:
    """What the estimates rest on, and what accuracy is to be held against."""
    cell = cells[-1]
    text = f"Each estimate is from {count(cell.n_sims, 'simulated data set')}, seed {cell.seed}."
    if cell.accuracy is None:
        return text
    chance = percent(cell.chance_accuracy)
    return f"{text} Chance accuracy, from putting everyone in the largest group, is {chance}."


def outcomes_chart(cells: Sequence[PowerResult]) -> Chart:
    """The outcomes of one design, for each pipeline."""
    caption = "Each outcome with its 95% interval. Grey lines: the limit for false positives"
    caption += ", and chance accuracy." if cells[0].accuracy is not None else "."
    height = 2.2 + 0.35 * len(cells)
    return Chart("outcomes", caption, partial(_draw, cells), size=(6.4, min(height, 12)))


def _draw(cells: Sequence[PowerResult], figure: "Figure") -> None:
    from matplotlib.ticker import PercentFormatter

    axes = figure.subplots()
    names = [name for name in _DRAWN if getattr(cells[0], name) is not None]
    for i, (cell, label) in enumerate(
        zip(cells, labels_of([c.pipeline for c in cells]), strict=True)
    ):
        rows = [row + 0.6 * ((i + 0.5) / len(cells) - 0.5) for row in range(len(names))]
        style: dict[str, Any] = series_style(i) | {"linestyle": "none"}
        lows, highs = zip(*(getattr(cell, f"{name}_interval") for name in names), strict=True)
        axes.hlines(rows, lows, highs, color=style["color"], clip_on=False)
        label += "" if cell.usable else " (unusable)"
        axes.plot(
            [getattr(cell, name) for name in names], rows, label=label, clip_on=False, **style
        )
    marks = {
        "false_positive_rate": USABLE_FALSE_POSITIVE_RATE,
        "accuracy": cells[0].chance_accuracy,
    }
    for row, name in enumerate(names):
        if name in marks:
            axes.vlines(marks[name], row - 0.4, row + 0.4, color=GREY)
    axes.set_yticks(range(len(names)), [NAMES[name] for name in names])
    axes.set(xlim=(0, 1), ylim=(len(names) - 0.5, -0.5), title=f"n = {cells[0].n:,}")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x", alpha=0.25)
    figure.legend(loc="outside lower center", ncols=min(len(cells), 2))
