"""What was read, in words."""

from tocluster.reporting.document import Block, Bullets, Heading, Paragraph
from tocluster.reporting.wording import count, listing
from tocluster.table.dataset import DataSummary


def describe_data(summary: DataSummary) -> list[Block]:
    """The rows and features that were used, then what was left out and why."""
    size = f"{count(summary.n_rows, 'row')} and {count(len(summary.columns), 'feature')}"
    used = Paragraph(f"{size} from {summary.source}: {listing(summary.columns)}.")
    return [Heading("Data"), used, *([Bullets(summary.notes)] if summary.notes else [])]
