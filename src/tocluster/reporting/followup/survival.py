"""Time to an event across the clusters, in words and tables."""

from tocluster.followup.survival import PROPORTIONAL, Survival
from tocluster.reporting.document import Block, Heading, Paragraph, Table
from tocluster.reporting.followup.added_value import added_sentence
from tocluster.reporting.followup.outcomes import contrast_blocks, differs, lacking, why_not
from tocluster.reporting.followup.parts import Parts
from tocluster.reporting.wording import listing, p_text, percent


def survival_sentence(survival: Survival, parts: Parts) -> str:
    level = f" = {survival.event_level}" * bool(survival.event_level)
    name = f"Survival ({survival.time} until {survival.event}{level})"
    if survival.pvalue is None:
        return f"{name} is not compared: {why_not(survival.problem, survival.observed, parts)}."
    said = [f"{name} {differs(survival.pvalue, parts)}{_widest(survival, parts)}."]
    said += [*_without_ratio(survival, parts), *_changing(survival), *lacking(survival.n_missing)]
    return " ".join([*said, added_sentence(survival.added_value, parts)])


def _widest(survival: Survival, parts: Parts) -> str:
    ratios = []
    for one in survival.contrasts:
        assert one.estimate is not None and one.interval is not None
        low, high = one.interval
        ratios.append((one.estimate, low, high, one.second, one.first))
        ratios.append((1 / one.estimate, 1 / high, 1 / low, one.first, one.second))
    if not ratios:
        return ""
    ratio, low, high, worse, better = max(ratios)
    return (
        f": the {'largest ' * (len(ratios) > 2)}hazard ratio is {_ratio(ratio)} (95% interval "
        f"{_ratio(low)} to {_ratio(high)}), for {parts.names[worse]} against {parts.names[better]}"
    )


def _without_ratio(survival: Survival, parts: Parts) -> list[str]:
    compared = {label for one in survival.contrasts for label in (one.first, one.second)}
    none = [c for c, events in enumerate(survival.events) if not events]
    others = [c for c in range(len(parts.names)) if c not in compared and c not in none]
    said = []
    if none:
        names = listing([parts.names[c] for c in none])
        said.append(f"There are no events in {names}, and so no hazard ratio.")
    if others and len(none) + 1 < len(parts.names):
        allowing = ", once misplaced rows are allowed for" * survival.corrected
        said.append(
            f"No hazard ratio can be given for {listing([parts.names[c] for c in others])}: nearly "
            f"all events fall on one side{allowing}."
        )
    return said


def _changing(survival: Survival) -> list[str]:
    pvalue = survival.proportional_pvalue
    if pvalue is None or pvalue > PROPORTIONAL:
        return []
    return [
        f"The hazards are not proportional ({p_text(pvalue)}), so a ratio is an average over time: "
        "see the curves."
    ]


def _ratio(value: float) -> str:
    return (
        f"{value:.2f}" if 0.1 <= value < 100 else f"{value:,.0f}" if value > 1 else f"{value:.2g}"
    )


def survival_blocks(survival: Survival, parts: Parts) -> list[Block]:
    if survival.pvalue is None:
        return []
    times, rows = survival.ticks[1::2][:2], []
    for c, curve in enumerate(survival.curves):
        median = "not reached" if curve.median is None else time_text(curve.median)
        cells = [parts.title(c), f"{survival.observed[c]:,}", f"{survival.events[c]:,}", median]
        for time in times:
            cells.append(_share(curve.at(time)))
        rows.append(cells)
    header = ["", "Rows", "Events", "Median", *(f"Event-free at {time_text(t)}" for t in times)]
    return [
        Heading(f"Survival: {survival.time} until {survival.event}"),
        Table(header, rows),
        Paragraph("Rows and events are counted by the labels. In brackets are 95% intervals."),
        *_ratios(survival, parts),
    ]


def _share(found: tuple[float, float, float] | None) -> str:
    if found is None:
        return "not followed"
    share, low, high = map(percent, found)
    return share if low == high else f"{share} ({low} to {high})"


def _ratios(survival: Survival, parts: Parts) -> list[Block]:
    plain = survival.plain_contrasts if survival.corrected else ()
    if not survival.contrasts:
        return contrast_blocks(plain, parts, "Hazard ratio by the labels", _ratio)
    return contrast_blocks(survival.contrasts, parts, "Hazard ratio", _ratio, plain)


def time_text(time: float) -> str:
    return f"{time:,.0f}" if 100 <= time < 1e12 else f"{time:.3g}"
