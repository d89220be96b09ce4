"""What `analyze` returns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.files import StrPath
from tocluster._core.result import UNSAVED, Result
from tocluster.analysis.comparison import Rival
from tocluster.analysis.evidence import Candidate
from tocluster.analysis.profiles import Profiles
from tocluster.analysis.projection import Projection
from tocluster.analysis.separation import Pair
from tocluster.analysis.stability import Stability
from tocluster.clusterability.verdict import Verdict
from tocluster.files.writing import write_table
from tocluster.models.agreement import adjusted_rand
from tocluster.pipeline.pipeline import Pipeline
from tocluster.pipeline.steps import UNASSIGNED
from tocluster.planning.sensitivity import Sensitivity
from tocluster.table.dataset import Dataset, DataSummary

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True)
class Cluster:
    """One cluster. Its position in `Analysis.clusters` is its label."""

    name: str
    size: int
    share: float
    silhouette: float
    certainty: float
    stability: float | None


@dataclass(frozen=True, kw_only=True, eq=False)
class Drawn:
    """The rows that the figures show: all of them, or a sample of large data."""

    labels: IntArray
    projection: Projection
    silhouettes: FloatArray | None = None


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Analysis(Result):
    """Whether there are clusters, which they are, and how far to trust them.

    Attributes
    ----------
    k
        The number of clusters; 1 where there is no evidence of any.
    labels, certainty, rows
        For each row that was used: its cluster, counted from 0 by falling size, or -1 for none;
        how clearly it belongs there, from 0 to 1; and its position in the user's table.
    outliers
        The positions in `labels` of the few rows that lie far from all others. They keep their
        cluster, but take no part in the separations, the profiles or the projection.
    verdict
        The valley test, as `check` gives it.
    detected, rule_statistic
        The answer of the pipeline's rule, which by default is the verdict, and its number.
    segments
        Whether the clusters only partition a continuum: the rule said no, but k was fixed.
    given, agreement
        Whether the clusters are the user's own; if so, their adjusted Rand index with the
        pipeline's at the same k.
    certainty_kind
        "membership" from a model, or "neighbours": the share of nearest neighbours that agree.
    clusters, silhouette, pairs, stability, profiles
        The description and validation of the clusters.
    evidence
        Each candidate k with its scores.
    comparison
        Each clusterer's solution, if `compare` asked for them.
    sensitivity
        After a no from the valley test, what it could have found.
    advice, notes
        What to try where the solution validates poorly; remarks on how it was computed.
    """

    k: int
    verdict: Verdict
    detected: bool
    rule_statistic: float
    segments: bool = False
    given: bool = False
    agreement: float | None = None
    clusters: tuple[Cluster, ...] = ()
    silhouette: float | None = None
    pairs: tuple[Pair, ...] = ()
    stability: Stability | None = None
    evidence: tuple[Candidate, ...] = ()
    comparison: tuple[Rival, ...] = ()
    sensitivity: Sensitivity | None = None
    advice: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    pipeline: Pipeline
    seed: int
    data: DataSummary
    profiles: Profiles | None = None
    certainty_kind: str | None = None
    labels: IntArray
    certainty: FloatArray
    rows: IntArray
    outliers: IntArray
    dataset: Dataset = field(metadata=UNSAVED)
    drawn: Drawn = field(metadata=UNSAVED)

    @property
    def curved(self) -> bool:
        """Whether the clusters are the sides of a valley that no straight cut follows."""
        valley = self.verdict.valley
        if self.k != 2 or valley.straight or not self.verdict.clusterable:
            return False
        return bool(adjusted_rand(self.labels[None], valley.labels[None])[0] > 0.9)

    @property
    def capped(self) -> bool:
        """Whether the largest of several candidates was chosen, so that there may be more."""
        return len(self.evidence) > 1 and self.evidence[-1].selected

    def to_frame(self) -> "pd.DataFrame":
        """The user's rows, all of them and in order, with a cluster, a certainty and a note."""
        import pandas as pd

        table = self.dataset.table()
        label, certainty = np.full(len(table), UNASSIGNED), np.full(len(table), np.nan)
        label[self.rows], certainty[self.rows] = self.labels, self.certainty.round(4)
        note = np.full(len(table), "left out: a missing value", dtype=object)
        none = "no evidence of clusters" if self.k == 1 else "in no cluster"
        note[self.rows] = np.array(["", none], dtype=object)[1 * (self.labels == UNASSIGNED)]
        if self.k > 1:
            distant = self.verdict.valley.outliers
            note[self.rows[distant[self.labels[distant] != UNASSIGNED]]] = "outlier"
        names = np.array([*(cluster.name for cluster in self.clusters), None], dtype=object)
        added = {
            "cluster": names[label] if self.given else pd.arrays.IntegerArray(label, label < 0),
            "certainty": certainty,
            "cluster_note": note,
        }
        taken, prefix = {str(name).casefold() for name in table.columns}, ""
        while any(prefix + name in taken for name in added):
            prefix += "new_"
        return table.assign(**{prefix + name: cells for name, cells in added.items()})

    def save(self, path: StrPath) -> None:
        """Write `to_frame()` as CSV or xlsx; never over the file that was analysed."""
        write_table(self.to_frame(), path, inputs=[self.data.path])
