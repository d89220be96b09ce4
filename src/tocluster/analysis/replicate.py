"""Do a model's clusters turn up again when another cohort is analysed afresh?"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.errors import InputError
from tocluster._core.files import StrPath
from tocluster._core.result import UNSAVED, Result
from tocluster._core.seeds import Seed, resolve_seed, sample_rows, stream
from tocluster.analysis.analyze import analyze
from tocluster.analysis.boundaries import boundaries
from tocluster.analysis.cohort import Space, cohort_for
from tocluster.analysis.counterparts import Match, matched
from tocluster.analysis.result import Analysis
from tocluster.analysis.solution import fitted
from tocluster.models.agreement import adjusted_rand
from tocluster.pipeline.model import Model, check_model
from tocluster.pipeline.one_group import OneGroup
from tocluster.pipeline.pipeline import Pipeline, check_pipeline
from tocluster.pipeline.run import Run
from tocluster.preparation.prepared import Prepared
from tocluster.simulation.replicates import keeping_to_its_jobs
from tocluster.table.dataset import Dataset, DataSummary

_KEY = 71  # a stream of the seed that nothing else uses
_NULL_SETS, _NULL_ROWS = 5, 500


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Replication(Result):
    """A model's clusters, looked for in another cohort.

    Attributes
    ----------
    replicated
        Whether the cohort holds groups by its own evidence, and each of the model's clusters is
        a group there, no slice of one, with the same rows and the same profile.
    reason
        Why not: "no groups", "undecided", "missing", "merged", "other rows" or "other profile".
    finding, pvalue, k
        The verdict on the cohort, and its number of clusters, from `fresh`.
    clusters
        For each of the model's clusters, its shares, its `counterparts` among the cohort's own
        clusters, their `overlap` and the `shift` of its profile.
    new
        The cohort's own clusters that are like none of the model's.
    agreement, agreement_one_group
        The adjusted Rand index between the model's labels and the cohort's own; and the same in
        single groups with the cohort's spread, cut into as many parts as the model has clusters.
    offset
        How far the cohort as a whole lies from the fitted rows on each feature, in their SDs.
    labels, rows
        The model's cluster for each row that was used, and its position in the user's table.
    fresh
        The cohort's own analysis.
    """

    replicated: bool
    reason: str | None
    finding: str
    pvalue: float
    k: int
    clusters: tuple[Match, ...]
    new: tuple[int, ...]
    agreement: float | None
    agreement_one_group: float
    offset: FloatArray
    labels: IntArray
    rows: IntArray
    seed: int
    data: DataSummary
    fresh: Analysis = field(metadata=UNSAVED)
    model: Model = field(metadata=UNSAVED)


@keeping_to_its_jobs
def replicate(
    model: Model | StrPath,
    data: Any,
    *,
    pipeline: Pipeline | None = None,
    rng: Seed = 0,
    n_jobs: int = -1,
    **options: Any,
) -> Replication:
    """Apply a model to another cohort, analyse that cohort afresh, and compare the two.

    Parameters
    ----------
    model
        The `model` of a result, or the file in which one was saved.
    data
        The other cohort: whatever `read` takes or returns. Columns are matched by name.
    pipeline
        For the fresh analysis; by default the one that made the model.
    rng, n_jobs
        The seed, and the number of threads, which does not change the result.
    options
        Those of `read`, unless `data` is what it returned.

    Examples
    --------
    >>> import tocluster as tc
    >>> eruptions = tc.read("example:faithful").table()
    >>> model = tc.analyze(eruptions[:136], resamples=0).model
    >>> tc.replicate(model, eruptions[136:]).replicated
    True
    """
    model, seed = check_model(model), resolve_seed(rng)
    if model.k < 2:
        raise InputError(
            "The analysis behind this model found no clusters, so there are none to replicate.",
            option="model",
        )
    pipeline = model.pipeline if pipeline is None else check_pipeline(pipeline)
    space = Space.of(model, stream(seed, _KEY))
    cohort, usable = cohort_for(model, data, space, **options)
    fresh = analyze(usable, pipeline=pipeline, resamples=0, rng=seed, n_jobs=n_jobs)
    labels = model.place(cohort.values)[0]
    tested = {}
    if fresh.k > 1:
        tested = boundaries(model, cohort.values, labels, _by_default(fresh), pipeline.alpha, seed)
    clusters, new, offset = matched(model, space, cohort.values, labels, fresh.labels, tested)
    with progress.task("Comparing with one group"):
        by_chance = _in_one_group(model, cohort, usable, fresh.pipeline, seed)
    agreement = float(adjusted_rand(labels[None], fresh.labels[None])[0])
    reason = _reason(fresh, clusters)
    return Replication(
        replicated=reason is None,
        reason=reason,
        finding=fresh.verdict.finding,
        pvalue=fresh.verdict.pvalue,
        k=fresh.k,
        clusters=clusters,
        new=new,
        agreement=agreement if fresh.k > 1 else None,
        agreement_one_group=by_chance,
        offset=offset,
        labels=labels,
        rows=cohort.rows,
        seed=seed,
        data=usable.summary,
        fresh=fresh,
        model=model,
    )


def _by_default(fresh: Analysis) -> IntArray:
    """The cohort's clusters by the default, since another pipeline may cut a group into slices."""
    dataset, pipeline = fresh.dataset, fresh.pipeline
    default = Pipeline(alpha=pipeline.alpha, min_group=pipeline.min_group).suited_to(dataset)
    if pipeline == default:
        return fresh.labels
    run = Run(default, dataset.values[None], fresh.seed, features=dataset.features)
    return fitted(run.knowing((fresh.verdict.valley,), fresh.verdict.classes), dataset, None)[1]


def _reason(fresh: Analysis, clusters: tuple[Match, ...]) -> str | None:
    """The verdict decides first, whatever the pipeline's rule: one group is cut alike each time."""
    if fresh.verdict.finding == "undecided":
        return "undecided"
    if fresh.verdict.finding == "none" or fresh.k < 2:
        return "no groups"
    faults = {one.fault for one in clusters}
    return next(
        (x for x in ("missing", "merged", "other rows", "other profile") if x in faults), None
    )


def _in_one_group(
    model: Model, cohort: Dataset, usable: Dataset, pipeline: Pipeline, seed: int
) -> float:
    rng = stream(seed, _KEY, 1)
    rows = sample_rows(len(usable), _NULL_ROWS, rng)
    prepared = Prepared(usable.values[rows], usable.features, seed)
    stack = OneGroup(prepared.filled).draw(_NULL_SETS, rng)
    for j, feature in enumerate(usable.features):
        if feature.kind != "continuous":  # the answers that were given, in the order of the draw
            stack[..., j] = np.sort(prepared.filled[:, j])[stack[..., j].argsort().argsort()]
    for one in prepared.logarithms:
        stack[..., one.feature] = one.undo(stack[..., one.feature])
    whole = np.full((_NULL_SETS, len(rows), len(cohort.features)), np.nan)
    whole[..., [cohort.columns.index(name) for name in usable.columns]] = stack
    cut = pipeline.replace(k=min(model.k, len(rows) - 1), rule="valley")
    own = Run(cut, stack, seed, features=usable.features).labels
    placed = np.array([model.place(values)[0] for values in whole])
    return float(adjusted_rand(placed, own).mean())
