"""What to adjust for and what to compare, for Python, the command line and the page."""

from dataclasses import dataclass

from tocluster._core.options import declare
from tocluster.files.options import Listed


@dataclass(frozen=True, kw_only=True)
class AdjustOptions:
    adjust: Listed | None = declare(
        None,
        "Take the effects of these columns, such as age,sex,site, out of the features first.",
        label="Adjust for",
    )


@dataclass(frozen=True, kw_only=True)
class FollowUpOptions(AdjustOptions):
    outcomes: Listed | None = declare(
        None,
        "Compare these columns across the clusters; they take no part in the clustering.",
        label="Outcomes",
    )
    survival: Listed | None = declare(
        None,
        "The columns of a time and of an event, such as days,died. Where the event is one of "
        "several values, say which: days,status=2.",
        label="Survival: time and event",
    )
