"""What `classes` returns."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from tocluster._core.arrays import BoolArray, FloatArray
from tocluster.followup.result import FollowedUp
from tocluster.latent.criteria import OneGroup, Solution
from tocluster.latent.estimates import Estimate
from tocluster.latent.options import ClassOptions
from tocluster.latent.residuals import PatternFit, Residual
from tocluster.pipeline.steps import UNASSIGNED

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class LatentClasses(FollowedUp):
    """A latent class or profile analysis.

    Attributes
    ----------
    k, shares
        The number of classes that was chosen, and their estimated shares, largest first.
    labels, memberships, certainty
        For each row: its likeliest class, counted from 0, or -1 where k is 1; its probability of
        each class; and that of its own.
    model
        Assigns new rows (`predict`, `predict_proba`), and can be saved.
    table, one_group
        The fit of each number of classes from 1, and that of the best single continuous group.
    finding
        As `check` gives it: "separated", "overlapping", "none" or "undecided".
    estimates
        Each parameter in each class, with its standard error.
    assigned, average_posteriors
        For each class, the cases whose likeliest class it is, and their mean probability of each.
    residuals, pattern_fit
        The bivariate residuals, largest first; for complete categories, G² and chi-square.
    outcomes, survival, misplaced, coincides
        The columns that were compared across the classes; see `FollowedUp`.
    n, design_effect
        The number of cases, and by what factor their unequal weights multiply a variance.
    """

    k: int
    finding: str
    table: tuple[Solution, ...]
    one_group: OneGroup
    estimates: tuple[Estimate, ...]
    flat: bool
    """Whether the likelihood is flat in some direction, so that there are no standard errors."""
    assigned: FloatArray
    average_posteriors: FloatArray
    residuals: tuple[Residual, ...]
    pattern_fit: PatternFit | None
    n: int
    design_effect: float
    missing_cells: int
    options: ClassOptions
    seed: int

    @property
    def solution(self) -> Solution:
        """The chosen row of the table."""
        return self.table[self.k - 1]

    @property
    def shares(self) -> tuple[float, ...]:
        return self.estimates[0].values

    def to_frame(self) -> "DataFrame":
        """A row for each number of classes."""
        from pandas import DataFrame

        frame = DataFrame([{"k": row.k} | vars(row) for row in self.table])
        place, tests = list(frame).index("blrt"), frame.pop("blrt")
        for offset, name in enumerate(("statistic", "pvalue", "draws")):
            values = [getattr(test, name, float("nan")) for test in tests]
            frame.insert(place + offset, f"blrt_{name}", values)
        return frame

    def estimates_frame(self) -> "DataFrame":
        """A row for each parameter and class."""
        from pandas import DataFrame

        frame = DataFrame([asdict(one) | {"class": range(self.k)} for one in self.estimates])
        frame = frame.explode(["class", "values", "errors"], ignore_index=True).infer_objects()
        frame = frame.rename(columns={"values": "estimate", "errors": "se"})
        return frame[["feature", "parameter", "level", "class", "estimate", "se"]]

    def rows_frame(self) -> "DataFrame":
        """The user's rows with their classes, as `save` writes them."""
        return super().to_frame()

    def row_notes(self) -> list[tuple[BoolArray, str]]:
        return [(self.labels == UNASSIGNED, "one class")]
