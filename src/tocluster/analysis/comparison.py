"""Several clusterers on the same data: how good each is, and how far they agree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tocluster._core import checks, parsing, progress
from tocluster._core.arrays import IntArray
from tocluster._core.errors import InputError
from tocluster.analysis.separation import closest, separations
from tocluster.analysis.solution import strays
from tocluster.models.agreement import adjusted_rand
from tocluster.pipeline.clusterers import CLUSTERERS
from tocluster.pipeline.run import Run
from tocluster.pipeline.scores import silhouettes
from tocluster.pipeline.steps import UNASSIGNED, Partitions


@dataclass(frozen=True, kw_only=True)
class Rival:
    """One clusterer's own choice of solution."""

    name: str
    k: int
    silhouette: float
    separation: float | None
    """Of its two closest clusters, corrected."""
    unassigned: float
    agreement: tuple[float, ...]
    """The adjusted Rand index with each rival, in order."""


def check_compare(compare: object) -> tuple[str, ...]:
    """The clusterers to compare: all for True, or those named."""
    if isinstance(compare, str):
        compare = parsing.names(compare)
    if isinstance(compare, list | tuple):
        return tuple(checks.choice("compare", name, CLUSTERERS) for name in compare)
    return tuple(CLUSTERERS) if checks.flag("compare", compare) else ()


def compare_clusterers(
    run: Run, names: Sequence[str], given: IntArray | None, notes: list[str]
) -> tuple[Rival, ...]:
    """The user's labels if any, the pipeline's clusterer, then the others on the same values."""
    own = run.pipeline.cluster
    found = {} if given is None else {"your labels": given}
    found[own if isinstance(own, str) else run.pipeline.clusterer.title] = run.labels[0]
    others = [name for name in dict.fromkeys(names) if name not in found]
    with progress.task("Comparing clusterers", len(others)) as advance:
        for name in others:
            other = run.but(cluster=name, select=None)
            try:
                found[name] = other.labels[0]
                notes += other.partitions.notes
            except InputError as error:
                notes.append(f"{name} is left out of the comparison. {error}")
            advance(1)
    every = np.array(list(found.values()))
    scores = silhouettes(run.reduction.values, Partitions(labels=every[None]), run.rng("score"))[0]
    return tuple(
        Rival(
            name=name,
            k=len(np.setdiff1d(labels, [UNASSIGNED])),
            silhouette=float(score),
            separation=_closest(run, labels),
            unassigned=float(np.mean(labels == UNASSIGNED)),
            agreement=tuple(adjusted_rand(every, np.broadcast_to(labels, every.shape)).tolist()),
        )
        for name, labels, score in zip(found, every, scores, strict=True)
    )


def _closest(run: Run, labels: IntArray) -> float | None:
    kept = np.delete(np.arange(run.rows), strays(labels, run.valleys[0].outliers))
    pair = closest(separations(run.prepared[0, kept], labels[kept], run.rng("score")))
    return pair[0] if pair else None
