"""Are two of a model's clusters parted in another cohort, or slices of one group there?

A fresh analysis can leave two small groups joined, and can cut a long one in two, as it must if its
number of clusters is fixed. The model says beforehand which rows to look at, and where their valley
should be, so each pair gets a test of its own.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.seeds import stream
from tocluster.clusterability.ties import spread_ties
from tocluster.clusterability.valley import valley_test
from tocluster.clusterability.verdict import classes_after
from tocluster.models.discriminant import Discriminant
from tocluster.models.sampling import sample_keeping_groups
from tocluster.pipeline.model import Model
from tocluster.preparation.prepared import Prepared
from tocluster.preparation.skew import transformed
from tocluster.table.schema import Column
from tocluster.table.variables import is_constant

_KEY = 72  # a stream of the seed that nothing else uses
_WINDOW = 0.4  # of the distance between two centres; about the most telling for groups 4 SDs apart
_FOLDS, _MOST_ROWS = 20, 5_000
_DIP = 0.5  # standard errors
_SMALL = 20  # rows of a cluster
_FEWEST_ROWS = 4  # of a cluster, for a line to be fitted without one of them

Boundaries = dict[tuple[int, int], IntArray | None]
"""For pairs of clusters, the rows on the wrong side of their valley; None if there is none."""


def hosts(labels: IntArray, k: int, own: IntArray) -> IntArray:
    """For each of k clusters, the one of `own` that holds most of its rows; -1 if there is none."""
    table = indicator(labels, k) @ indicator(own, int(own.max(initial=0)) + 1).T
    return np.where(table.any(axis=1), table.argmax(axis=1), -1)


def boundaries(
    model: Model, values: FloatArray, labels: IntArray, own: IntArray, alpha: float, seed: int
) -> Boundaries:
    """Test each pair of the model's clusters, on the rows that have their `labels`.

    `own` are the cohort's clusters by the default. Where it parts a pair that the tests could not,
    as one of them is small or as the model itself has them overlap, its word stands.
    """
    found, host, rng = Boundaries(), hosts(labels, model.k, own), stream(seed, _KEY)
    sample = sample_keeping_groups(labels, _MOST_ROWS, rng)
    drawn = model.draw(len(sample), rng)[0]
    theirs, sizes = model.place(drawn)[0], indicator(labels, model.k).sum(axis=1)
    for a, b in combinations(range(model.k), 2):
        progress.stop_if_cancelled()
        parted = host[a] != host[b]
        if parted and min(sizes[a], sizes[b]) < _SMALL:
            continue
        astray = _astray(model, values[sample], labels[sample], (a, b), alpha, seed)
        if astray is not None:
            found[a, b] = sample[astray]
        elif not parted or _astray(model, drawn, theirs, (a, b), alpha, seed) is not None:
            found[a, b] = None
    return found


def _astray(
    model: Model,
    values: FloatArray,
    labels: IntArray,
    pair: tuple[int, int],
    alpha: float,
    seed: int,
) -> IntArray | None:
    """The rows on the wrong side of the pair's valley; None if it has none."""
    assert model.outline is not None
    rows = np.flatnonzero(np.isin(labels, pair))
    cells = transformed(values[rows], model.outline.logarithms)
    second = (labels[rows] == pair[1]).astype(np.int64)
    for sides in _sides(cells, model.features, second, alpha, seed):
        first_side, second_side = hosts(second, 2, sides)
        if first_side != second_side:
            return np.asarray(rows[np.where(second, sides == first_side, sides == second_side)])
    return None


def _sides(
    cells: FloatArray, features: Sequence[Column], labels: IntArray, alpha: float, seed: int
) -> Iterator[IntArray]:
    """Groups among the rows with labels 0 and 1: on the line between them, then by the verdict.

    Answers take no part in the line, since a sum of them can have two modes in one group.
    """
    varying = np.flatnonzero([not is_constant(column) for column in cells.T])
    if not len(varying) or np.bincount(labels, minlength=2).min() < _FEWEST_ROWS:
        return
    rng, features = stream(seed, _KEY, 1), tuple(features[j] for j in varying.tolist())
    prepared = Prepared(cells[:, varying], features, seed, transform=False)
    measured = np.array([not feature.categorical for feature in features])
    if measured.any():
        places = _places(spread_ties(prepared.numbers[:, measured], rng), labels, rng)
        if _valley_pvalue(places) <= alpha:
            yield (places > 0.5).astype(np.int64)
    valley = valley_test(prepared.numbers, min_group=None, rng=rng, features=features)
    if valley.pvalue <= alpha:
        yield valley.labels
    if classes := classes_after(valley, prepared, alpha, None):
        yield classes.labels


def _places(numbers: FloatArray, labels: IntArray, rng: np.random.Generator) -> FloatArray:
    """Each row on a discriminant that other rows gave, with the clusters' medians at 0 and 1."""
    order, places = np.lexsort((rng.random(len(labels)), labels)), np.empty(len(labels))
    for fold in range(min(_FOLDS, len(order))):
        held = order[fold::_FOLDS]
        line = Discriminant(np.delete(numbers, held, axis=0), np.delete(labels, held), 2)
        places[held] = line.places(numbers[held], np.zeros(len(held), np.int64))[1]
    low, high = np.median(places[labels == 0]), np.median(places[labels == 1])
    return np.asarray((places - low) / max(high - low, 1e-12))


def _valley_pvalue(places: FloatArray) -> float:
    """Are there fewer rows halfway than at 0 and at 1?

    In one log-concave group, be it bell-shaped, skewed or flat, the count halfway is at least the
    geometric mean of the other two, and a likelihood ratio tests that. A shelf beside a peak is no
    valley, so the count must also lie well under the lesser of them. The p-value is two-sided,
    which makes up for the line and its ends having been estimated.
    """
    from scipy.optimize import brentq
    from scipy.special import ndtr

    counts = (np.abs(places[:, None] - [0, 0.5, 1]) < _WINDOW / 2).sum(axis=0) + 0.25
    low, peak, contrast = counts[1], counts[::2].min(), np.array([-1, 2, -1])
    if peak - low < _DIP * np.sqrt(peak + low):
        return 1.0
    moved = brentq(lambda rows: contrast @ np.log(counts + rows * contrast), 0, peak - 1e-6)
    return float(2 * ndtr(-np.sqrt(2 * counts @ np.log(counts / (counts + moved * contrast)))))
