"""What `analyze` and `classes` both add to their clusters."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tocluster._core.files import StrPath
from tocluster._core.result import UNSAVED, Result
from tocluster.files import writing
from tocluster.followup.markers import Markers
from tocluster.followup.outcomes import Outcome
from tocluster.followup.survival import Survival
from tocluster.pipeline.assigned import Assigned
from tocluster.pipeline.model import Model
from tocluster.preparation.coincidence import Coincidence
from tocluster.table.dataset import Dataset

if TYPE_CHECKING:
    from pandas import DataFrame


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
    markers
        For each cluster, the features or genes that set it apart.
    coincides
        The descriptors, such as a site, that the clusters largely follow.
    """

    outcomes: dict[str, Outcome] = field(default_factory=dict)
    survival: Survival | None = None
    misplaced: float | None = None
    markers: Markers | None = None
    coincides: tuple[Coincidence, ...] = ()
    model: Model = field(metadata=UNSAVED)
    recorded: Dataset = field(metadata=UNSAVED)
    """`dataset` before any adjustment."""

    def table1(self) -> "DataFrame":
        """A paper's Table 1: the features and the other columns, overall and by cluster."""
        frame: DataFrame = Result.presenter().table_one_frame(self)
        return frame

    def table1_bytes(self, suffix: str) -> bytes:
        """What `save_table1` writes to a file whose name ends so."""
        return bytes(Result.presenter().table_one_bytes(self, suffix))

    def save_table1(self, path: StrPath) -> None:
        """Write Table 1 as CSV, or as a workbook that also has the outcomes and the markers."""
        target = writing.check_table_target(path, inputs=[self.data.path])
        writing.write_bytes(self.table1_bytes(writing.suffix_of(path)), target)
