"""The evidence for each number of clusters."""

from dataclasses import dataclass

import numpy as np

from tocluster.pipeline.run import Run
from tocluster.pipeline.steps import UNASSIGNED


@dataclass(frozen=True)
class Candidate:
    """One solution of the clusterer. `support` is at least 0 where valleys divide its clusters."""

    k: int
    silhouette: float
    smallest: int
    """The rows in its smallest cluster."""
    bic: float | None = None
    support: float | None = None
    selected: bool = False


def candidates(run: Run) -> tuple[Candidate, ...]:
    """Every solution that the pipeline chose from."""
    partitions, found = run.partitions, []
    for index, labels in enumerate(partitions.labels[0]):
        sizes = np.unique(labels[labels != UNASSIGNED], return_counts=True)[1]
        scores = {
            name: float(score[0, index])
            for name, score in (("bic", partitions.bic), ("support", partitions.support))
            if score is not None and np.isfinite(score[0, index])
        }
        found.append(
            Candidate(
                k=run.fitted_ks[index] or len(sizes),
                silhouette=float(run.silhouettes[0, index]),
                smallest=int(min(sizes, default=0)),
                selected=bool(index == run.choice[0]),
                **scores,
            )
        )
    return tuple(found)
