"""What `analyze` and `classes` both add to their clusters."""

from dataclasses import dataclass, field

from tocluster._core.result import UNSAVED
from tocluster.followup.outcomes import Outcome
from tocluster.followup.survival import Survival
from tocluster.pipeline.assigned import Assigned
from tocluster.pipeline.model import Model
from tocluster.preparation.coincidence import Coincidence
from tocluster.table.dataset import Dataset


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class FollowedUp(Assigned):
    """Clusters, beside the columns that took no part in making them.

    Attributes
    ----------
    outcomes, survival
        By name, each outcome's `means`, `errors` and `pvalue`; and the time to an event.
    misplaced
        The expected share of rows with a wrong label, which those comparisons allow for. None where
        the labels were taken as they stand.
    coincides
        The descriptors, such as a site, that the clusters largely follow.
    """

    outcomes: dict[str, Outcome] = field(default_factory=dict)
    survival: Survival | None = None
    misplaced: float | None = None
    coincides: tuple[Coincidence, ...] = ()
    model: Model = field(metadata=UNSAVED)
    recorded: Dataset = field(metadata=UNSAVED)
    """`dataset` before any adjustment."""
