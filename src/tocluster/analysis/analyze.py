"""Prepare, test, cluster and validate: Figure 1 of Adolfsson, Ackerman and Brownstein (2017)."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tocluster._core import checks, progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.result import recording_its_call
from tocluster._core.seeds import Seed, resolve_seed, sample_rows
from tocluster._core.stacks import some
from tocluster.analysis.comparison import check_compare, compare_clusterers
from tocluster.analysis.doubts import FEWEST_ROWS, Cluster, Doubt, doubts
from tocluster.analysis.evidence import candidates
from tocluster.analysis.missingness import uneven_gaps
from tocluster.analysis.probabilities import probabilities
from tocluster.analysis.projection import project
from tocluster.analysis.result import Analysis, Drawn
from tocluster.analysis.separation import separations
from tocluster.analysis.solution import fitted, given_by, strays, tree_of
from tocluster.analysis.stability import stability
from tocluster.clusterability.continuum import Classes
from tocluster.clusterability.verdict import Verdict, verdict_of
from tocluster.files.options import Listed
from tocluster.followup.design import Design
from tocluster.followup.follow import follow_up
from tocluster.followup.profiles import Profiles, profiles
from tocluster.followup.table_one import describing, skewed
from tocluster.models.agreement import adjusted_rand
from tocluster.models.neighbours import Neighbours
from tocluster.models.sampling import sample_keeping_groups
from tocluster.pipeline.clusterers.valley_mixture import straddles
from tocluster.pipeline.model import Model
from tocluster.pipeline.pipeline import MOST_CLUSTERS, Pipeline, check_pipeline
from tocluster.pipeline.rules import VERDICTS
from tocluster.pipeline.run import Run
from tocluster.pipeline.scores import SILHOUETTE_ROWS, silhouette_widths
from tocluster.pipeline.steps import UNASSIGNED
from tocluster.planning.sensitivity import what_could_be_found
from tocluster.simulation.replicates import check_jobs, keeping_to_its_jobs
from tocluster.table.dataset import Dataset
from tocluster.table.reading import as_dataset


@recording_its_call
@keeping_to_its_jobs
def analyze(
    data: Any,
    *,
    pipeline: Pipeline | None = None,
    labels: Any = None,
    adjust: Listed | None = None,
    outcomes: Listed | None = None,
    survival: Listed | None = None,
    compare: bool | Sequence[str] = False,
    resamples: int | None = None,
    rng: Seed = 0,
    n_jobs: int = -1,
    on_verdict: Callable[[Verdict], object] | None = None,
    on_clusters: Callable[[Analysis], object] | None = None,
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
    adjust
        Columns such as age, sex or site, whose effects are taken out of the features first.
    outcomes
        Columns to compare across the clusters, allowing for misplaced rows. They are no features.
    survival
        The columns of a time and an event: `("days", "died")`, or `("days", "status=2")`.
    compare
        Also run every other clusterer, or those named.
    resamples
        For the clusters' stability: up to 50, fewer where each is costly or they agree; 0 skips it.
    rng, n_jobs
        The seed, and the number of threads, which does not change the result.
    on_verdict, on_clusters
        Called with the verdict as soon as that is known; and with the analysis as it stands before
        its stability and its doubts are, whose figures are final.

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
    known = labels if isinstance(labels, str) else None
    design = Design.of(
        data if isinstance(data, Dataset) else as_dataset(data, labels=known),
        adjust=adjust,
        outcomes=outcomes,
        survival=survival,
        labels=known,
    )
    dataset = design.dataset
    given = None if labels is None else given_by(labels, dataset)
    pipeline = pipeline.suited_to(dataset)
    settings: dict[str, Any] = {"alpha": pipeline.alpha, "min_group": pipeline.min_group}

    run = Run(pipeline, dataset.values[None], seed, features=dataset.features)
    verdict = verdict_of(dataset, run.tested[0], **settings)
    if on_verdict is not None:
        on_verdict(verdict)
    with progress.task("Clustering"):
        detected = bool(run.knowing((verdict.valley,), verdict.classes).decisions.detected[0])
        model, found_labels, memberships = fitted(run, dataset, given)
        evidence = candidates(run) if given is None and (detected or pipeline.fixed) else ()
    notes = [*run.reduction.notes, *run.partitions.notes] if evidence else []

    if model.k > 1:
        found = _judged(run, model, found_labels, memberships, dataset.weights)
        found["descriptors"] = _descriptors(dataset, found_labels)
        if given is None and run.partitions.parted is not None:
            found["holds_classes"] = model.k > (run.partitions.parted(0) or model.k)
    else:
        found = _one_group(run)
        if pipeline.rule in VERDICTS and not detected:
            found["sensitivity"] = what_could_be_found(dataset, **settings, rng=seed, n_jobs=n_jobs)
    if given is not None:
        found["agreement"] = float(adjusted_rand(given.labels[None], run.but(k=model.k).labels)[0])
        notes += given.notes
    if rivals:
        found["comparison"] = compare_clusterers(
            run, rivals, given.labels if given else None, notes
        )
    chances = partial(probabilities, run, model, found_labels, memberships, dataset.weights)
    result = Analysis(
        **found,
        **follow_up(
            design, found_labels, model.k, chances, seed, segments=model.standing == "segments"
        ),
        k=model.k,
        names=model.names,
        labels=found_labels,
        memberships=memberships,
        model=replace(model, adjustment=design.adjustment),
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
    if on_clusters is not None:
        on_clusters(result)
    if model.placing is None:
        return result
    if resamples != 0:
        classes = isinstance(model.placing.assigner, Classes)
        stable = stability(run, found_labels, resamples, n_jobs, classes=classes)
        each = zip(result.clusters, stable.jaccard, strict=True)
        clusters = tuple(replace(cluster, stability=jaccard) for cluster, jaccard in each)
        result = replace(result, stability=stable, clusters=clusters)
    return replace(result, doubts=_doubts(result))


def _one_group(run: Run) -> dict[str, Any]:
    rng, labels = run.rng("describe"), np.full(run.rows, UNASSIGNED)
    rows = sample_rows(run.rows, SILHOUETTE_ROWS, rng)
    outliers = run.valleys[0].outliers
    projection = project(run, np.setdiff1d(rows, outliers), labels, rng, parting=False)
    return {"outliers": outliers, "drawn": Drawn(labels=labels[rows], projection=projection)}


def _judged(
    run: Run,
    model: Model,
    labels: IntArray,
    memberships: FloatArray,
    weights: FloatArray | None,
) -> dict[str, Any]:
    """The fields of an `Analysis` that describe and validate its clusters."""
    rng, detected = run.rng("describe"), bool(run.decisions.detected[0])
    rows = sample_keeping_groups(labels, SILHOUETTE_ROWS, rng)
    widths = silhouette_widths(some(run.reduction.values[0], rows)[None], labels[None, None, rows])[
        0, 0
    ]
    clusters = tuple(
        Cluster(
            name=name,
            size=int(np.sum(labels == label)),
            share=float(np.average(labels == label, weights=weights)),
            silhouette=float(widths[labels[rows] == label].mean()),
            certainty=float(memberships[labels == label, label].mean()),
            stability=None,
        )
        for label, name in enumerate(model.names)
    )
    sizes = [cluster.size for cluster in clusters]
    # One wild row would decide a cluster's mean, its spread and the axes of the figure.
    outliers = strays(labels, run.valleys[0].outliers)
    kept = np.delete(np.arange(run.rows), outliers) if len(outliers) else slice(None)
    # A plane chosen to part the segments of a continuum would suggest gaps that are not there.
    projection = project(run, np.setdiff1d(rows, outliers), labels, rng, parting=detected)
    values, names = run.stack[0], [feature.name for feature in model.features]
    assert model.placing is not None
    by_rows = isinstance(model.placing.assigner, Neighbours)
    return {
        "outliers": outliers,
        "segments": not detected,
        "tree": tree_of(run, model),
        "certainty_kind": "neighbours" if by_rows else "membership",
        "clusters": clusters,
        "silhouette": float(np.average([c.silhouette for c in clusters], weights=sizes)),
        "pairs": separations(run.prepared[0, kept], labels[kept], rng),
        "profiles": profiles(
            values[kept],
            model.features,
            labels[kept],
            run.tested[0].summary.transformed,
            None if weights is None else weights[kept],
        ),
        "uneven_gaps": uneven_gaps(values, names, labels, model.k),
        "drawn": Drawn(labels=labels[rows], projection=projection, silhouettes=widths),
    }


def _descriptors(dataset: Dataset, labels: IntArray) -> Profiles | None:
    if (described := describing(dataset, ("descriptor",))) is None:
        return None
    columns, values = described
    return profiles(values, columns, labels, skewed(values, columns), dataset.weights)


def _doubts(result: Analysis) -> tuple[Doubt, ...]:
    """Segments claim little, and so are doubted only for their size."""
    pipeline, verdict = result.pipeline, result.verdict
    fewest = FEWEST_ROWS if pipeline.min_group is None else verdict.valley.min_group
    # Along a line, curved clusters seem to overlap; and that classes do is the finding itself.
    pairs = () if result.curved or result.overlapping else result.pairs
    found = list(doubts(result.clusters, pairs, fewest))
    if not result.detected:
        return tuple(doubt for doubt in found if doubt.kind == "small")
    # With more clusters, the valley's straight cut may run through a good one.
    suspect = result.k == 2 or any(doubt.kind != "unassigned" for doubt in found)
    guided = pipeline.clusterer.follows_valley and not result.given
    if suspect and verdict.clusterable and not guided and straddles(result.labels, verdict.valley):
        found.insert(0, Doubt("across the valley"))
    # Clusters that overlap are too many already, so a cap on them hides nothing.
    crowded = any(doubt.kind == "overlap" for doubt in found) and not result.at_least
    if result.capped and result.k < MOST_CLUSTERS and not crowded:
        found.insert(0, Doubt("capped"))
    return tuple(found)
