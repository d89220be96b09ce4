"""Do the clusters come back when the rows are drawn again? Hennig (2007), with a reference."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.intervals import Interval
from tocluster._core.seeds import resolve_seed, stream
from tocluster.analysis.condensing import condensed, is_very_wide
from tocluster.models.agreement import cross_table
from tocluster.models.sampling import sample_keeping_groups
from tocluster.pipeline.classes_instead import classes_in
from tocluster.pipeline.one_group import OneGroup
from tocluster.pipeline.pipeline import Pipeline
from tocluster.pipeline.run import Run, useful_threads
from tocluster.planning.tally import Tally
from tocluster.preparation.prepared import Prepared
from tocluster.simulation.replicates import replicate
from tocluster.table.schema import Column

Features = tuple[Column, ...] | None
Cluster = Callable[[FloatArray, Features, int], IntArray]

STABILITY_ROWS = 5_000
"""Past this many rows, the resamples are drawn from a sample of this size."""
_FEWEST, _ENOUGH, _MOST = 10, 15, 50
_PRECISE = 0.015  # a standard error of every cluster's mean at which `_ENOUGH` resamples are enough
_FEWEST_REFERENCES = 4
_KEY = 100  # streams of the analysis's seed that no stage of the pipeline uses


@dataclass(frozen=True, kw_only=True)
class Stability:
    """Mean Jaccard similarity of each cluster to its best match in a resample; 1 is identical."""

    jaccard: tuple[float | None, ...]
    jaccard_intervals: tuple[Interval | None, ...]
    reference: float | None
    """The same, averaged over the clusters that the pipeline cuts from one normal group."""
    reference_interval: Interval | None
    resamples: int
    rows: int


def stability(
    run: Run, labels: IntArray, resamples: int | None, n_jobs: int, *, classes: bool = False
) -> Stability:
    """Run the whole pipeline, at the k of `labels`, on resamples of the data and of one group.

    Without a number of `resamples` there are up to 50: fewer where each is costly, or they agree.
    Where the labels are `classes`, it is the class model that is fitted again.
    """
    k = int(labels.max()) + 1
    rows = sample_keeping_groups(labels, STABILITY_ROWS, stream(run.seed, _KEY))
    share = None if run.min_group is None else min(run.min_group / run.rows, 0.49)
    pipeline = run.pipeline.replace(k=k, min_group=share, transform=False, rule="valley")
    # Missing cells are drawn once, not for each resample.
    values, features, numbers = run.tables[0].filled, run.features, run.prepared[0]
    if pipeline.clusterer.follows_valley and not classes and is_very_wide(numbers):
        values = numbers = condensed(numbers, labels, stream(run.seed, _KEY, 1))
        features, pipeline = None, pipeline.replace(scale=False)
    cluster = partial(_classes if classes else _clusters, pipeline)
    threads = useful_threads(pipeline, len(rows) * values.shape[1])
    loop = partial(replicate, seed=run.seed, n_jobs=n_jobs, useful_threads=threads)

    again = partial(_recovered, cluster, values[rows], features, labels[rows])
    most = resamples or _affordable(run, len(rows), k)
    found: list[FloatArray] = []
    with closing(loop(again, most, batch=1, key=(_KEY + 1,), label="Resampling")) as batches:
        for similarities in batches:
            found.extend(similarities)
            if resamples is None and len(found) >= _ENOUGH and _settled(np.array(found)):
                break
    clusters = [_mean(column) for column in np.array(found).T]
    one_group = partial(_of_one_group, cluster, OneGroup(numbers[rows]))
    references = max(len(found) // 4, _FEWEST_REFERENCES)
    null = loop(one_group, references, batch=1, key=(_KEY + 2,), label="One group")
    reference = _mean(np.concatenate([*null]))
    return Stability(
        jaccard=tuple(mean for mean, _ in clusters),
        jaccard_intervals=tuple(interval for _, interval in clusters),
        reference=reference[0],
        reference_interval=reference[1],
        resamples=len(found),
        rows=len(rows),
    )


def _affordable(run: Run, rows: int, k: int) -> int:
    if run.pipeline.reduce not in (None, "pca"):
        return 2 * _FEWEST
    searching = run.pipeline.clusterer.follows_valley or run.pipeline.cluster == "classes"
    work = rows * run.stack.shape[2] * k * (20 if searching else 1)
    return int(np.clip(10_000_000 // work, _FEWEST, _MOST))


def _settled(similarities: FloatArray) -> bool:
    return bool((similarities.std(axis=0) <= _PRECISE * np.sqrt(len(similarities) - 1)).all())


def jaccard(labels: IntArray, found: IntArray, k: int) -> FloatArray:
    """For each of `k` clusters, the share of rows in common with its best match; NaN if absent."""
    table = cross_table(labels[None], found[None])[0]
    unions = table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table
    best = (table / np.maximum(unions, 1))[1:, 1:].max(axis=1, initial=0)
    similarity = np.full(k, np.nan)
    similarity[: len(best)] = np.where(table[1:].any(axis=1), best, np.nan)
    return similarity


def _clusters(pipeline: Pipeline, values: FloatArray, features: Features, seed: int) -> IntArray:
    labels: IntArray = Run(pipeline, values[None], seed, features=features).labels[0]
    return labels


def _classes(pipeline: Pipeline, values: FloatArray, features: Features, seed: int) -> IntArray:
    table = Prepared(values, features, seed, transform=False)
    found = classes_in(table, stream(seed), k=pipeline.candidates[0])
    return _clusters(pipeline, values, features, seed) if found is None else found.labels


def _recovered(
    cluster: Cluster,
    values: FloatArray,
    features: Features,
    labels: IntArray,
    rng: np.random.Generator,
    count: int,
) -> FloatArray:
    """(count, clusters). A row drawn twice is used once: copies would look like tight clusters."""
    k = int(labels.max()) + 1
    similarities = np.full((count, k), np.nan)
    for similarity in similarities:
        rows = np.unique(rng.integers(len(values), size=len(values)))
        if len(rows) > k + 1:
            found = cluster(values[rows], features, resolve_seed(rng))
            similarity[:] = jaccard(labels[rows], found, k)
    return similarities


def _of_one_group(
    cluster: Cluster, one_group: OneGroup, rng: np.random.Generator, count: int
) -> FloatArray:
    """The mean over the clusters, in one resample of each of `count` one-group data sets."""
    means = np.full(count, np.nan)
    for index, values in enumerate(one_group.draw(count, rng)):
        labels = cluster(values, None, resolve_seed(rng))
        similarities = _recovered(cluster, values, None, labels, rng, 1)
        if np.isfinite(similarities).any():
            means[index] = np.nanmean(similarities)
    return means


def _mean(similarities: FloatArray) -> tuple[float | None, Interval | None]:
    tally = Tally()
    tally.add(similarities)
    return (tally.mean, tally.mean_interval(0.0, 1.0)) if tally.count else (None, None)
