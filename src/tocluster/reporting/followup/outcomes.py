"""An outcome across the clusters, in words and tables."""

from collections.abc import Callable

import numpy as np

from tocluster._core.errors import option
from tocluster.followup.outcomes import ALPHA, FEWEST_VALUES, Contrast, Outcome
from tocluster.reporting.document import Block, Heading, Paragraph, Table
from tocluster.reporting.followup.added_value import added_sentence
from tocluster.reporting.followup.parts import Parts, style_for
from tocluster.reporting.wording import count, listing, p_number, p_text, percent

_MOST_PAIRS = 28


def outcome_sentence(outcome: Outcome, parts: Parts) -> str:
    name = outcome.column.name
    if outcome.problem or outcome.pvalue is None:
        return f"{name} is not compared: {why_not(outcome.problem, outcome.observed, parts)}."
    said = [f"{name} {differs(outcome.pvalue, parts)}: {_extremes(outcome, parts)}."]
    if outcome.sparse:
        said.append("Some counts are so small that the p-value is rough.")
    said += [*lacking(outcome.n_missing), added_sentence(outcome.added_value, parts)]
    return " ".join(said)


def differs(pvalue: float, parts: Parts) -> str:
    verb = "differs" if pvalue <= ALPHA else "does not clearly differ"
    return f"{verb} between the {parts.nouns} ({p_text(pvalue)})"


def lacking(n_missing: int) -> list[str]:
    return [f"This leaves out {count(n_missing, 'row')} with no value."] if n_missing else []


def why_not(problem: str | None, observed: tuple[int, ...], parts: Parts) -> str:
    match problem:
        case "no clusters":
            return f"there are no {parts.nouns}"
        case "constant":
            return "it has the same value in every row"
        case "no events":
            return "no row has the event"
        case "too many levels":
            return (
                "it has too many categories. Merge them, or if they are ordered, list them in "
                f"{option('levels')}"
            )
    if not sum(observed):
        return "it has no values"
    fewest = max(FEWEST_VALUES - 1, min(observed))
    names = [name for name, size in zip(parts.names, observed, strict=True) if size <= fewest]
    return f"it has too few values in {listing(names)}"


def _extremes(outcome: Outcome, parts: Parts) -> str:
    """The lowest cluster and the highest; of a nominal outcome, in its most telling category."""
    means, level = outcome.means, len(outcome.column.levels) - 1
    if means.ndim == 2:
        level = int(np.ptp(means, axis=0).argmax())
        means = means[:, level]
    low, high = np.argsort(means, kind="stable")[[0, -1]].tolist()
    show, what = _shown(outcome), "the mean"
    if outcome.in_shares:
        what = f"the share of “{outcome.column.levels[level]}”"
    ends = [f"{show(means[c])} in {parts.names[c]}" for c in (low, high)]
    if len(means) > 2:
        return f"{what} runs from {ends[0]} to {ends[1]}"
    text, contrast = f"{what} is {ends[0]} and {ends[1]}", outcome.contrasts[0]
    if contrast.estimate is None or contrast.interval is None:
        return text
    step, sign = _stepped(outcome), 1 if high == contrast.second else -1
    least, most = sorted(sign * end for end in contrast.interval)
    return (
        f"{text}, a difference of {step(abs(contrast.estimate))}{' points' * outcome.in_shares} "
        f"(95% interval {step(least)} to {step(most)})"
    )


def _shown(outcome: Outcome) -> Callable[[float], str]:
    style = style_for(outcome.errors.ravel())
    return percent if outcome.in_shares else lambda value: f"{value:{style}}"


def _stepped(outcome: Outcome) -> Callable[[float], str]:
    return (lambda step: f"{100 * step:z.0f}") if outcome.in_shares else _shown(outcome)


def outcome_blocks(outcome: Outcome, parts: Parts) -> list[Block]:
    if outcome.pvalue is None:
        return []
    column, show, corrected, rows = outcome.column, _shown(outcome), outcome.corrected, []
    figures = np.array([outcome.means, outcome.lower, outcome.upper, outcome.plain_means])
    by_level = figures.reshape(4, len(parts.names), -1)
    levels = column.levels[-by_level.shape[2] :] if outcome.in_shares else ("",)
    for c, size in enumerate(outcome.observed):
        for j, level in enumerate(levels):
            mean, low, high, plain = map(show, by_level[:, c, j])
            first = ["", ""] if j else [parts.title(c), f"{size:,}"]
            cells = [mean, f"{low} to {high}", *[plain] * corrected]
            rows.append([*first, *[level] * outcome.in_shares, *cells])
    what = ["Category", "Share"] if outcome.in_shares else ["Mean"]
    header = ["", "Rows", *what, "95% interval", *["By the labels"] * corrected]
    title = "Difference, in points" if outcome.in_shares else "Difference"
    blocks: list[Block] = [Heading(f"Outcome: {column.name}"), Table(header, rows)]
    if column.kind == "ordinal" and not all(x.lstrip("-")[:1].isdigit() for x in column.levels):
        pairs = zip(column.levels, column.codes, strict=True)
        blocks.append(Paragraph(f"Scored {listing([f'{x} = {code:g}' for x, code in pairs])}."))
    return blocks + contrast_blocks(outcome.contrasts, parts, title, _stepped(outcome))


def contrast_blocks(
    contrasts: tuple[Contrast, ...],
    parts: Parts,
    title: str,
    show: Callable[[float], str],
    plain: tuple[Contrast, ...] = (),
) -> list[Block]:
    shown = contrasts
    if len(contrasts) > _MOST_PAIRS:
        shown = tuple(sorted(contrasts, key=lambda one: one.pvalue)[:_MOST_PAIRS])
    rows, by_labels = [], {(x.first, x.second): show(x.estimate) for x in plain if x.estimate}
    for one in shown:
        cells = [f"{parts.title(one.second)} against {parts.names[one.first]}"]
        if one.estimate is not None and one.interval is not None:
            cells += [show(one.estimate), " to ".join(map(show, one.interval))]
        rows.append(
            [
                *cells,
                p_number(one.pvalue),
                *[by_labels.get((one.first, one.second), "–")] * bool(plain),
            ]
        )
    if not rows:
        return []
    header = [
        "",
        *[title, "95% interval"] * (len(rows[0]) > 2),
        "p",
        *["By the labels"] * bool(plain),
    ]
    blocks: list[Block] = [Table(header, rows)]
    if len(contrasts) > 1:
        some = f" These {len(shown)} differ most clearly." * (len(shown) < len(contrasts))
        blocks.append(Paragraph(f"The table allows for all {len(contrasts)} comparisons.{some}"))
    return blocks
