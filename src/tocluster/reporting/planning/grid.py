"""Power over a grid, in tables and as curves; one that is still growing is shown as it stands."""

from collections.abc import Sequence
from functools import partial

from tocluster.pipeline.rules import RULES
from tocluster.planning.grid import PowerGrid
from tocluster.planning.power import PowerResult
from tocluster.reporting.document import (
    Block,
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
from tocluster.reporting.pipeline import pipeline_sentence
from tocluster.reporting.planning import curves, outcomes, power
from tocluster.reporting.planning.outcomes import NAMES, estimate_text, labels_of, with_interval
from tocluster.reporting.references import citing
from tocluster.reporting.simulation.population import (
    assumed,
    figure,
    population_blocks,
    population_sentence,
)
from tocluster.reporting.simulation.profiles import profile_charts
from tocluster.reporting.wording import count, listing, percent

_MOST_SIDE_BY_SIDE = 3
_RATES = ("power", "false_positive_rate")
_SHORT = {
    "continuum_rate": "On a continuum",
    "other_direction_power": "Power, alternating",
    "entropy": "Entropy",
    "correct_k": "Right k",
    "found_k": "Found, right k",
    "accuracy": "Accuracy",
    "adjusted_rand": "Adj. Rand",
    "silhouette": "Silhouette",
    "separation_after": "Δ as clustered",
    "unassigned": "Unassigned",
}


@describe.register
def _(result: PowerGrid) -> list[Block]:
    cells, labels = result.cells, labels_of(result.pipelines)
    if _one_cell(result):
        return describe(cells[0])
    one_design = len(result.n) == len(result.delta) == 1
    blocks = [Headline(_headline(result, labels[0])), *power.cautions(cells)]
    several = len(result.delta) > 1
    blocks.append(Paragraph(assumed(result.population, sized=not several, uses_delta=several)))
    shown = outcomes.shown_outcomes(cells)
    main, rest = ([name for name in shown if (name in power.MAIN) == x] for x in (True, False))
    if one_design and len(labels) <= _MOST_SIDE_BY_SIDE:
        opening, details = ([_by_outcome(cells, labels, x)] if x else [] for x in (main, rest))
    else:
        opening, details = (_by_design(result, labels, x) if x else [] for x in (main, rest))
    blocks += [*opening, Paragraph(f"{power.basis(cells)} 95% intervals are in brackets.")]
    blocks += [*outcomes.remarks(cells), Fold(), *details, Heading("Assumptions")]
    blocks += population_blocks(result.population, separation=len(result.delta) == 1)
    return [*blocks, *map(Paragraph, _pipeline_sentences(result))]


@charts.register
def _(result: PowerGrid) -> list[Chart]:
    if len(result.n) == len(result.delta) == 1:
        return [power.outcomes_chart(result.cells), *profile_charts(result.population)]
    captions = {
        "power": "Power, above its false-positive rate. Bands are 95% intervals, and a hollow "
        f"marker is unusable: its false-positive rate is above {outcomes.LIMIT}.",
        "found_k": "How often groups are found and the true k is selected, with 95% intervals.",
        "accuracy": "The share of rows put in their own group, given the true k.",
    }
    drawn = [
        Chart(
            name.replace("_", "-"),
            caption,
            partial(curves.draw, result, name),
            size=curves.size_of(result, name),
        )
        for name, caption in captions.items()
        if getattr(result.cells[0], name) is not None
    ]
    return drawn + (profile_charts(result.population) if len(result.delta) == 1 else [])


@methods.register
def _(result: PowerGrid) -> list[Block]:
    if _one_cell(result):
        return methods(result.cells[0])
    sets = f"{count(result.n_sims, 'data set')} with the groups and as many without"
    design = f"n = {listing([f'{n:,}' for n in result.n])}"
    if len(result.delta) > 1:
        design += f" and Δ = {listing([figure(delta) for delta in result.delta])}"
    sentences = [
        population_sentence(result.population, separation=len(result.delta) == 1),
        *_pipeline_sentences(result),
        outcomes.simulation_sentence(f"{sets}, at {design},", result.seed, result.version),
    ]
    text = " ".join(sentences)
    return [Heading("Methods"), *citing(text)]


def _one_cell(grid: PowerGrid) -> bool:
    return len(grid.n) == len(grid.delta) == len(grid.pipelines) == 1


def _pipeline_sentences(grid: PowerGrid) -> list[str]:
    sentences = [pipeline_sentence(pipeline) for pipeline in grid.pipelines]
    if len(sentences) == 1:
        return sentences
    return [f"Pipeline {i}: {sentence}" for i, sentence in enumerate(sentences, 1)]


def _headline(grid: PowerGrid, label: str) -> str:
    """Of the first pipeline, which is the planned one."""
    cells = grid.cells[:: len(grid.pipelines)]
    if len(grid.n) == len(grid.delta) == 1:
        return power.headline(cells[0], label)
    text = _smallest(grid, cells, label)
    if cells[0].other_direction_power is None:
        return text
    level = curves.CONVENTIONAL_POWER
    enough = [x for x in cells if x.usable and (x.other_direction_power or 0) >= level]
    other = f"none of these designs{' so far' * (not grid.complete)} has that power"
    if enough:
        least = min(enough, key=lambda cell: (cell.population.delta, cell.n))
        at = f" and Δ = {figure(least.population.delta)}" * (len(grid.delta) > 1)
        other = f"groups are first found {percent(level)} of the time at n = {least.n:,}{at}"
    return outcomes.in_both_directions(text, other)


def _smallest(grid: PowerGrid, cells: Sequence[PowerResult], label: str) -> str:
    # As in a plan, finding two groups of three is not enough.
    counted = cells[0].found_k is not None and cells[0].population.k > 2
    outcome, least_power = "found_k" if counted else "power", curves.CONVENTIONAL_POWER
    enough = [cell for cell in cells if cell.usable and getattr(cell, outcome) >= least_power]
    level = f"{percent(least_power)} power{' to find the right k' * counted} ({label})"
    if not enough:
        so_far = "" if grid.complete else " so far"
        return f"No design in this grid{so_far} has a usable {level}."
    least = min(enough, key=lambda cell: (cell.population.delta, cell.n))
    if len(grid.delta) == 1:
        return f"Of these sample sizes, {least.n:,} is the smallest with {level}."
    return (
        f"In this grid, the smallest separation with {level} is "
        f"Δ = {figure(least.population.delta)}, first at n = {least.n:,}."
    )


def _marked(cell: PowerResult, name: str) -> str:
    return "! " * (name in _RATES and not cell.usable) + with_interval(cell, name)


def _by_outcome(cells: Sequence[PowerResult], labels: list[str], names: list[str]) -> Block:
    """One design: a row for each outcome, and a column for each pipeline."""
    rows = [(NAMES[name], *(_marked(cell, name) for cell in cells)) for name in names]
    return Table(("", *labels[: len(cells)]), rows)


def _by_design(grid: PowerGrid, labels: list[str], wanted: list[str]) -> list[Block]:
    """A row for each n and Δ: the rules side by side, then what each pipeline recovers."""
    step = len(labels)
    rates = [name for name in wanted if name in _RATES]
    columns = ["n", "Δ", *["Mahalanobis"] * (not rates)] if len(grid.delta) > 1 else ["n"]
    recovery = [name for name in wanted if name in _SHORT]
    blocks: list[Block] = []
    rules = [
        label if label == outcomes.DEFAULT else RULES[pipeline.rule].title
        for pipeline, label in zip(grid.pipelines, labels, strict=True)
    ]
    together = rates and 1 < step <= _MOST_SIDE_BY_SIDE
    if together:
        names = rules if len(set(rules)) == step else labels
        header = [text for name in names for text in (f"Power, {name}", "False positives")]
        rows = []
        for at in range(0, len(grid.cells), step):
            cells = grid.cells[at : at + step]
            design = _design(cells[0], len(columns))
            row = [_marked(cell, name) for cell in cells for name in _RATES]
            rows.append((*design, *row, *[""] * (len(header) - len(row))))
        blocks.append(_table((*columns, *header), rows))
    shown = [] if together else rates
    for i, label in enumerate(labels[: len(grid.cells)] if shown or recovery else []):
        header = [*(NAMES[name] for name in shown), *(_SHORT[name] for name in recovery)]
        rows = [
            (
                *_design(cell, len(columns)),
                *(_marked(cell, name) for name in shown),
                *(estimate_text(cell, name) for name in recovery),
            )
            for cell in grid.cells[i::step]
        ]
        blocks += [Heading(f"Pipeline {i + 1}: {label}")] if step > 1 else []
        blocks.append(_table((*columns, *header), rows))
    return blocks


def _design(cell: PowerResult, columns: int) -> tuple[str, ...]:
    population = cell.population
    return (f"{cell.n:,}", figure(population.delta), figure(population.mahalanobis))[:columns]


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    return Table(header, rows, "r" * len(header))
