"""What was read, and what was done to it, in words."""

from collections import defaultdict

from tocluster._core.errors import option
from tocluster.preparation.record import Preparation
from tocluster.reporting.document import Block, Bullets, Heading, Paragraph
from tocluster.reporting.wording import count, listing
from tocluster.table.dataset import DataSummary


def describe_data(
    summary: DataSummary, preparation: Preparation | None = None, *, cautioned: bool = False
) -> list[Block]:
    """The rows and features that were used, then what was left out or changed, and why.

    Where the reader has been `cautioned` already, those notes are not repeated.
    """
    size = f"{count(summary.n_rows, 'row')} and {count(len(summary.columns), 'feature')}"
    by_kind = defaultdict(list)
    for feature in summary.features:
        by_kind[feature.kind].append(feature.name)
    kinds = [f"{listing(names)} ({kind})" for kind, names in by_kind.items()]
    used = Paragraph(
        f"{size} from {summary.source}: {'; '.join(kinds) or listing(summary.columns)}."
    )
    notes = [note for note in summary.notes if not (cautioned and note in summary.cautions)]
    notes += _prepared(preparation) if preparation else []
    if preparation is not None and summary.subject is None:
        notes.append(
            "Rows are taken to be independent, unlike a time series or repeated visits "
            f"(see {option('subject')})."
        )
    return [Heading("What was done with the data"), used, *([Bullets(notes)] if notes else [])]


def preparation_methods(preparation: Preparation) -> str:
    """The same for a methods paragraph."""
    parts = []
    if preparation.transformed:
        parts.append(
            f"Strong skew is reduced by a shifted logarithm in {listing(preparation.transformed)}."
        )
    if preparation.missing_cells:
        parts.append(
            f"Missing values ({preparation.missing_cells:,}, in "
            f"{count(preparation.incomplete_rows, 'observation')}) are taken to be missing at "
            "random. Steps that need complete data use one draw from a mixture model of the "
            "observed values."
        )
    if preparation.nominal:
        parts.append(
            f"Where a step needs numbers, the categories of {listing(preparation.nominal)} are "
            "encoded from the data, so that their names and their order play no part."
        )
    return " ".join(parts)


def _prepared(preparation: Preparation) -> list[str]:
    notes = []
    if preparation.transformed:
        notes.append(
            f"Strong skew was taken out of {listing(preparation.transformed)} by a shifted "
            "logarithm. Results are in the original units."
        )
    if preparation.missing_cells:
        notes.append(
            "Missing values are taken to be missing at random: a gap may depend on the row's other "
            "values, but not on the missing value itself. None was replaced by a mean."
        )
    return notes
