"""The roles that an analysis gives to columns, settled before anything is clustered."""

from dataclasses import dataclass

from tocluster.files.options import Listed
from tocluster.followup.events import TimeToEvent
from tocluster.preparation.adjustment import Adjustment, adjusted
from tocluster.table.aside import named, set_aside
from tocluster.table.dataset import Dataset
from tocluster.table.reading import as_dataset


@dataclass(frozen=True, kw_only=True, eq=False)
class Design:
    dataset: Dataset
    """What is clustered: without outcomes and covariates, and adjusted."""
    recorded: Dataset
    """The same rows and features before the adjustment."""
    adjustment: Adjustment | None
    outcomes: tuple[str, ...]
    survival: TimeToEvent | None

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        *,
        adjust: Listed | None,
        outcomes: Listed | None,
        survival: Listed | None,
        labels: str | None = None,
        as_cases: bool = True,
    ) -> "Design":
        """Without `as_cases`, rows keep their frequencies unless they are adjusted."""
        covariates, compared = (
            named(dataset, adjust, "adjust"),
            named(dataset, outcomes, "outcomes"),
        )
        timed = None if survival is None else TimeToEvent.named(dataset, survival)
        dataset = set_aside(
            dataset,
            {
                "adjust": ("covariate", covariates),
                "outcomes": ("outcome", compared),
                "survival": ("outcome", (timed.time, timed.event) if timed else ()),
            },
        )
        dataset = as_dataset(dataset, labels=labels)
        recorded = dataset.as_cases() if as_cases or covariates else dataset
        # A column that cannot be used is refused now, and not after the clustering.
        for name in compared:
            recorded.variable(name, keyword="outcomes")
        if timed:
            timed.times(recorded)
            timed.events(recorded)
        dataset, adjustment = adjusted(recorded, covariates)
        return cls(
            dataset=dataset,
            recorded=recorded,
            adjustment=adjustment,
            outcomes=compared,
            survival=timed,
        )
