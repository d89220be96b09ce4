"""Prepare, test, cluster and validate: Figure 1 of Adolfsson, Ackerman and Brownstein (2017)."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tocluster._core import checks, progress
from tocluster._core.arrays import FloatArray
from tocluster._core.seeds import Seed, resolve_seed, sample_rows
from tocluster.analysis.advice import advise
from tocluster.analysis.certainty import neighbour_agreement
from tocluster.analysis.comparison import check_compare, compare_clusterers
from tocluster.analysis.evidence import candidates
from tocluster.analysis.profiles import profiles
from tocluster.analysis.projection import project
from tocluster.analysis.result import Analysis, Cluster, Drawn
from tocluster.analysis.separation import separations
from tocluster.analysis.solution import Solution, given_by, is_fixed, selected_by, strays
from tocluster.analysis.stability import stability, usual_resamples
from tocluster.clusterability.verdict import Verdict, check
from tocluster.models.agreement import adjusted_rand
from tocluster.models.sampling import sample_keeping_groups
from tocluster.pipeline.pipeline import Pipeline, check_pipeline
from tocluster.pipeline.run import Run
from tocluster.pipeline.scores import SILHOUETTE_ROWS, silhouette_widths
from tocluster.pipeline.steps import UNASSIGNED
from tocluster.planning.sensitivity import what_could_be_found
from tocluster.simulation.replicates import check_jobs
from tocluster.table.reading import as_dataset


def analyze(
    data: Any,
    *,
    pipeline: Pipeline | None = None,
    labels: Any = None,
    compare: bool | Sequence[str] = False,
    resamples: int | None = None,
    rng: Seed = 0,
    n_jobs: int = -1,
    on_verdict: Callable[[Verdict], object] | None = None,
) -> Analysis:
    """Find out whether there are clusters, how many, who is in which, and how far to trust them.

    Parameters
    ----------
    data
        What `read` returns, an array, or a pandas or polars frame.
    pipeline
        The analysis, as `power` simulates it; by default `Pipeline()`. With one fixed `k` it gives
        that many segments even where there is no evidence of clusters.
    labels
        Judge these clusters instead: a column's name, or a label for each row.
    compare
        Also run every other clusterer, or those named.
    resamples
        For the clusters' stability: by default 50, or fewer where each is costly; 0 skips it.
    rng, n_jobs
        The seed, and the number of threads, which does not change the result.
    on_verdict
        Called with the verdict as soon as that is known.

    Examples
    --------
    >>> result = analyze("example:faithful", resamples=0)
    >>> result.k, [cluster.size for cluster in result.clusters]
    (2, [175, 97])
    """
    pipeline = check_pipeline(pipeline)
    if resamples is not None:
        resamples = checks.integer("resamples", resamples, low=0, high=100_000)
    rivals, seed, n_jobs = check_compare(compare), resolve_seed(rng), check_jobs(n_jobs)
    dataset = as_dataset(data, labels=labels if isinstance(labels, str) else None)
    given = None if labels is None else given_by(labels, dataset)
    settings: dict[str, Any] = {"alpha": pipeline.alpha, "min_group": pipeline.min_group}

    verdict = check(dataset, **settings, rng=seed)
    if on_verdict is not None:
        on_verdict(verdict)
    run = Run(pipeline, dataset.values[None], seed, known_valleys=(verdict.valley,))
    with progress.task("Clustering"):
        detected = bool(run.decisions.detected[0])
        solution = given or (selected_by(run) if detected or is_fixed(pipeline) else None)
        evidence = candidates(run) if given is None and solution else ()
    notes = [*run.reduction.notes, *run.partitions.notes] if evidence else []

    if solution is not None and len(solution.names) > 1:
        found = _judged(run, solution, detected, resamples, n_jobs)
    else:
        found = _one_group(run)
        if pipeline.rule == "valley" and not detected:
            found["sensitivity"] = what_could_be_found(dataset, **settings, rng=seed, n_jobs=n_jobs)
    if given is not None:
        at_k = replace(
            run, pipeline=replace(pipeline, k=len(given.names)), known_valleys=run.valleys
        )
        found["agreement"] = float(adjusted_rand(given.labels[None], at_k.labels)[0])
    if rivals:
        found["comparison"] = compare_clusterers(
            run, rivals, given.labels if given else None, notes
        )
    result = Analysis(
        **found,
        verdict=verdict,
        detected=detected,
        rule_statistic=float(run.decisions.statistic[0]),
        given=given is not None,
        evidence=evidence,
        notes=tuple(dict.fromkeys(notes)),
        pipeline=pipeline,
        seed=seed,
        data=dataset.summary,
        rows=dataset.rows,
        dataset=dataset,
    )
    return replace(result, advice=advise(result))


def _one_group(run: Run) -> dict[str, Any]:
    rng, labels = run.rng("describe"), np.full(run.rows, UNASSIGNED)
    rows = sample_rows(run.rows, SILHOUETTE_ROWS, rng)
    outliers = run.valleys[0].outliers
    projection = project(run, np.setdiff1d(rows, outliers), labels, rng, parting=False)
    return {
        "k": 1,
        "labels": labels,
        "certainty": np.full(run.rows, np.nan),
        "outliers": outliers,
        "drawn": Drawn(labels=labels[rows], projection=projection),
    }


def _judged(
    run: Run, solution: Solution, detected: bool, resamples: int | None, n_jobs: int
) -> dict[str, Any]:
    """The fields of an `Analysis` that describe and validate its clusters."""
    labels, k, rng = solution.labels, len(solution.names), run.rng("describe")
    rows = sample_keeping_groups(labels, SILHOUETTE_ROWS, rng)
    widths = silhouette_widths(run.reduction.values[:, rows], labels[None, None, rows])[0, 0]
    certainty = _certainty(run, solution, rng)
    resamples = usual_resamples(run) if resamples is None else resamples
    stable = stability(run, labels, resamples, n_jobs) if resamples else None
    clusters = tuple(
        Cluster(
            name=name,
            size=int(np.sum(labels == label)),
            share=float(np.mean(labels == label)),
            silhouette=float(widths[labels[rows] == label].mean()),
            certainty=float(certainty[labels == label].mean()),
            stability=None if stable is None else stable.jaccard[label],
        )
        for label, name in enumerate(solution.names)
    )
    sizes = [cluster.size for cluster in clusters]
    # One wild row would decide a cluster's mean, its spread and the axes of the figure.
    outliers = strays(labels, run.valleys[0].outliers)
    kept = np.delete(np.arange(run.rows), outliers) if len(outliers) else slice(None)
    # A plane chosen to part the segments of a continuum would suggest gaps that are not there.
    projection = project(run, np.setdiff1d(rows, outliers), labels, rng, parting=detected)
    return {
        "k": k,
        "labels": labels,
        "outliers": outliers,
        "segments": not detected,
        "certainty": certainty,
        "certainty_kind": "neighbours" if solution.membership is None else "membership",
        "clusters": clusters,
        "silhouette": float(np.average([c.silhouette for c in clusters], weights=sizes)),
        "pairs": separations(run.prepared[0, kept], labels[kept], rng),
        "stability": stable,
        "profiles": profiles(run.stack[0, kept], labels[kept], k),
        "drawn": Drawn(labels=labels[rows], projection=projection, silhouettes=widths),
    }


def _certainty(run: Run, solution: Solution, rng: np.random.Generator) -> FloatArray:
    certainty = solution.membership
    if certainty is None:
        certainty = neighbour_agreement(run.reduction.values[0], solution.labels, rng)
    return np.where(solution.labels == UNASSIGNED, np.nan, certainty.clip(0, 1))
