"""The markers of each cluster, where there are too many columns to show them all."""

from tocluster.followup.markers import MOST_MARKERS, Marker, Markers
from tocluster.followup.result import FollowedUp
from tocluster.reporting.document import Block, Heading, Paragraph, Table
from tocluster.reporting.followup.parts import Parts
from tocluster.reporting.wording import percent

_WIDE = 20


def marker_blocks(result: FollowedUp) -> list[Block]:
    found, parts = result.markers, Parts.of(result)
    if found is None or not (found.of_matrix or found.n_columns > _WIDE):
        return []
    rows = []
    for c, own in enumerate(found.by_cluster):
        cells = [_cells(one) for one in own] or [["none stands out"]]
        rows += [["" if i else parts.title(c), *row] for i, row in enumerate(cells)]
    header = ["", "Marker", "Cohen's d", "Mean", "Elsewhere", "Detected", "Elsewhere"]
    header = header[: max(map(len, rows))]
    table = Table(header, [row + [""] * (len(header) - len(row)) for row in rows], "llrrrrr")
    return [Heading(f"What marks each {parts.noun}"), table, Paragraph(_note(found, parts))]


def _cells(marker: Marker) -> list[str]:
    means = (f"{mean:z.3g}" for mean in (marker.mean, marker.mean_elsewhere))
    shares = (percent(x) for x in (marker.detected, marker.detected_elsewhere) if x is not None)
    return [marker.name, f"{marker.effect:+.1f}", *means, *shares]


def _note(found: Markers, parts: Parts) -> str:
    which = f"{found.n_columns:,} features, these differ most"
    if found.of_matrix:
        which = f"{found.n_columns:,} columns behind the components, these are most raised"
    logged = " Counts were scaled to one total for each row, and logged." * found.logged
    return (
        f"Of the {which} in each {parts.noun}, against all other rows (up to {MOST_MARKERS})."
        f"{logged} They describe the {parts.nouns}, and are no evidence for them."
    )
