"""What `analyze` returns."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.result import UNSAVED, Result
from tocluster.analysis.comparison import Rival
from tocluster.analysis.doubts import Cluster, Doubt
from tocluster.analysis.evidence import Candidate
from tocluster.analysis.missingness import UnevenGaps
from tocluster.analysis.projection import Projection
from tocluster.analysis.separation import Pair, closest
from tocluster.analysis.stability import Stability
from tocluster.clusterability.verdict import Verdict
from tocluster.followup.profiles import Profiles
from tocluster.followup.result import FollowedUp
from tocluster.models.agreement import cross_table
from tocluster.models.cluster_tree import ClusterTree
from tocluster.pipeline.pipeline import Pipeline
from tocluster.pipeline.rules import FINDING
from tocluster.pipeline.steps import UNASSIGNED
from tocluster.planning.sensitivity import Sensitivity

_ASTRAY = 0.05  # of the rows on a valley's smaller side


@dataclass(frozen=True, kw_only=True, eq=False)
class Drawn:
    """The rows that the figures show: all of them, or a sample of large data."""

    labels: IntArray
    projection: Projection
    silhouettes: FloatArray | None = None


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Analysis(FollowedUp):
    """Whether there are clusters, which they are, and how far to trust them.

    Attributes
    ----------
    k
        The number of clusters; 1 where there is no evidence of any.
    labels, certainty, rows
        For each row that was used: its cluster, counted from 0 by falling size, or -1 for none;
        how clearly it belongs there, from 0 to 1; and its position in the user's table.
    memberships
        Rows by clusters: how far each row belongs to each.
    model
        Assigns new rows (`predict`, `predict_proba`), and can be saved.
    outliers
        The positions in `labels` of the few rows that lie far from all others. They keep their
        cluster, but take no part in the separations, the profiles or the projection.
    verdict
        The valley test, as `check` gives it.
    detected, rule_statistic
        The answer of the pipeline's rule, which by default is the verdict, and its number.
    segments
        Whether the clusters only partition a continuum: the rule said no, but k was fixed.
    holds_classes
        Whether valleys part only some of the clusters, the others being overlapping classes.
    given, agreement
        Whether the clusters are the user's own; if so, their adjusted Rand index with the
        pipeline's at the same k.
    certainty_kind
        "membership" from a model, or "neighbours": the share of nearest neighbours that agree.
    clusters, silhouette, pairs, stability, profiles
        The description and validation of the clusters.
    descriptors
        The profiles on the columns that describe the rows, and took no part in the clustering.
    outcomes, survival, misplaced, coincides
        The columns that were compared across the clusters; see `FollowedUp`.
    uneven_gaps
        Where the clusters differ in how many of their values are missing.
    tree, plausible_k
        How the clusters nest, with the coarser `levels` that stand out; and `k` together with any
        other number that the data support about as well.
    evidence
        Each candidate k with its scores.
    comparison
        Each clusterer's solution, if `compare` asked for them.
    sensitivity
        After a no from the valley test, what it could have found.
    doubts, advice, notes
        Where the solution validates poorly, and what to try then; remarks on how it was computed.
    """

    k: int
    verdict: Verdict
    detected: bool
    rule_statistic: float
    segments: bool = False
    holds_classes: bool = False
    given: bool = False
    agreement: float | None = None
    clusters: tuple[Cluster, ...] = ()
    silhouette: float | None = None
    pairs: tuple[Pair, ...] = ()
    stability: Stability | None = None
    tree: ClusterTree | None = None
    evidence: tuple[Candidate, ...] = ()
    comparison: tuple[Rival, ...] = ()
    sensitivity: Sensitivity | None = None
    doubts: tuple[Doubt, ...] = ()
    notes: tuple[str, ...] = ()
    pipeline: Pipeline
    seed: int
    uneven_gaps: UnevenGaps | None = None
    profiles: Profiles | None = None
    descriptors: Profiles | None = None
    certainty_kind: str | None = None
    outliers: IntArray
    drawn: Drawn = field(metadata=UNSAVED)

    @property
    def plausible_k(self) -> tuple[int, ...]:
        return tuple(sorted({self.k, *(self.tree.alternatives if self.tree else ())}))

    @property
    def overlapping(self) -> bool:
        """Whether it was overlapping classes that were found, with no valley between them."""
        by_finding = self.pipeline.rule == FINDING
        return by_finding and self.detected and not self.verdict.clusterable

    @property
    def curved(self) -> bool:
        """Whether a valley that no straight cut follows runs between the clusters."""
        valley = self.verdict.valley
        if valley.straight or not self.verdict.clusterable:
            return False
        table = cross_table(self.labels[None], valley.labels[None])[0, 1:, 1:]
        if table.min(axis=1).sum() >= _ASTRAY * table.sum(axis=0).min():
            return False
        # Round groups, too, can be found by a bent cut; but they overlap as their distance says.
        pair = closest(self.pairs)
        overlap = math.erfc((pair[0] if pair else 0) / math.sqrt(8)) / 2
        return bool(np.nanmean(1 - self.certainty) < overlap / (2 * self.k))

    @property
    def capped(self) -> bool:
        """Whether the largest of several candidates was chosen, so that there may be more."""
        return len(self.evidence) > 1 and self.evidence[-1].selected

    @property
    def at_least(self) -> bool:
        """Whether valleys divide as many clusters as were allowed, so that k is a lower bound."""
        support = self.evidence[-1].support if self.capped else None
        return support is not None and support >= 0

    @property
    def advice(self) -> tuple[str, ...]:
        return tuple(Result.presenter().advice(self))

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "advice": list(self.advice),
            "plausible_k": list(self.plausible_k),
        }

    def row_notes(self) -> list[tuple[BoolArray, str]]:
        distant = np.isin(np.arange(len(self.labels)), self.verdict.valley.outliers)
        return [*super().row_notes(), (distant & (self.labels != UNASSIGNED), "outlier")]
