"""`power`, per data set, against the same simulation written with the usual libraries.

Both sides draw the data, cluster them for k from 2 to 5, choose k, apply the silhouette rule (BIC
for mixtures) and score the true k by the adjusted Rand index.
"""

from collections.abc import Callable
from functools import partial
from unittest.mock import patch

import numpy as np
import skfuzzy
from hdbscan import HDBSCAN
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE, smacof
from sklearn.metrics import (
    adjusted_rand_score,
    pairwise_distances,
    silhouette_samples,
    silhouette_score,
)
from sklearn.mixture import GaussianMixture

import tocluster as tc
from benchmarks.timing import Race
from tocluster._core.arrays import FloatArray, IntArray
from tocluster.simulation import processes

KS = range(2, 6)
Scored = tuple[float, IntArray]
Analysis = Callable[[FloatArray], list[Scored]]
"""Gives each candidate's score and labels."""


def _scored(values: FloatArray, labels: IntArray) -> Scored:
    assigned = labels >= 0
    if len(set(labels[assigned])) < 2:
        return 0, labels
    return silhouette_score(values[assigned], labels[assigned]), labels


def _kmeans(values: FloatArray) -> list[Scored]:
    return [_scored(values, KMeans(k, n_init=10).fit_predict(values)) for k in KS]


def _agglomerative(method: str, metric: str, values: FloatArray) -> list[Scored]:
    models = (AgglomerativeClustering(k, linkage=method, metric=metric) for k in KS)
    return [_scored(values, model.fit_predict(values)) for model in models]


def _one_tree(values: FloatArray) -> list[Scored]:
    tree, distances = linkage(values, "ward"), pairwise_distances(values)
    cuts = (fcluster(tree, k, "maxclust") for k in KS)
    return [(silhouette_score(distances, labels, metric="precomputed"), labels) for labels in cuts]


def _hdbscan(values: FloatArray) -> list[Scored]:
    model = HDBSCAN(max(5, round(0.05 * len(values))), core_dist_n_jobs=1)
    return [_scored(values, model.fit_predict(values))]


def _cmeans(values: FloatArray) -> list[Scored]:
    found = []
    for k in KS:
        membership = skfuzzy.cmeans(values.T, k, 2, 0.005, 1000)[1]
        labels, (second, first) = membership.argmax(axis=0), np.sort(membership, axis=0)[-2:]
        widths = silhouette_samples(values, labels)
        found.append((np.average(widths, weights=first - second), labels))
    return found


def _mixtures(starts: int, values: FloatArray) -> list[Scored]:
    GaussianMixture(1).fit(values).bic(values)
    models = [GaussianMixture(k, n_init=starts).fit(values) for k in KS]
    found = [(-model.bic(values), model.predict(values)) for model in models]
    _scored(values, max(found, key=lambda one: one[0])[1])
    return found


def _mds(values: FloatArray) -> list[Scored]:
    start = PCA(2).fit_transform(values)
    return _kmeans(smacof(pairwise_distances(values), init=start, n_init=1, eps=1e-6)[0])


def _tsne(values: FloatArray) -> list[Scored]:
    return _kmeans(TSNE().fit_transform(values))


def _loop(analysis: Analysis, population: tc.Population, n: int, count: int) -> list[tuple]:
    outcomes = []
    for values, truth in zip(
        *population.sample_stack(n, count, np.random.default_rng(0)), strict=True
    ):
        scores, labels = zip(*analysis(values), strict=True)
        outcomes.append((max(scores), np.argmax(scores), adjusted_rand_score(truth, labels[0])))
    return outcomes


def _simulation(n: int, p: int, count: int, jobs: int = 1, **steps: object) -> Callable[[], object]:
    pipeline = tc.Pipeline(**{"scale": False, "k": KS, "rule": "silhouette"} | steps)
    population = tc.Population(delta=4, n_features=p)
    return partial(
        tc.power, population, n=n, pipeline=pipeline, n_sims=count, n_jobs=jobs, null=False
    )


def _race(peer: str, analysis: Analysis, n: int, p: int, target: float, **steps: object) -> Race:
    theirs = 5 if n <= 200 and "reduce" not in steps else 1
    ours = theirs * max(1, round(2 * target))
    loop = partial(_loop, analysis, tc.Population(delta=4, n_features=p), n, theirs)
    return Race(peer, _simulation(n, p, ours, **steps), loop, target, ours, theirs, rounds=3)


def _mds_alone(n: int, p: int, target: float) -> Race:
    """From the same start; the tests show that our stress is no higher."""
    from tocluster.pipeline.reducers.mds import mds

    rng = np.random.default_rng(0)
    stack, _ = tc.Population(delta=4, n_features=p).sample_stack(n, 1_000 // n or 1, rng)

    def peer() -> None:
        for values in stack:
            smacof(
                pairwise_distances(values), init=PCA(2).fit_transform(values), eps=1e-6, n_init=1
            )

    sets = len(stack)
    return Race("scikit-learn", partial(mds, stack, 2, rng), peer, target, sets, sets, rounds=3)


def _two_threads() -> Race:
    """Meaningful only by the wall clock, with two cores idle."""
    one, two = (_simulation(160, 2, 3_000, jobs, cluster="kmeans") for jobs in (1, 2))
    return Race("one thread", two, one, 1.7, 3_000, 3_000)


def _default(n: int, p: int, target: float, **items: object) -> Race:
    """At a separation that a plan would settle on."""
    population, ours = tc.Population(delta=4.5, n_features=p, **items), 30_000 // n
    power = partial(tc.power, population, n=n, n_sims=ours, n_jobs=1, null=False)
    loop = partial(_loop, _kmeans, population, n, 5)
    return Race(_SKLEARN, power, loop, target, ours, 5, rounds=3)


def _default_on_two_cores(seconds_before: float) -> Race:
    """With the worker process that so many seconds of simulating start, or on threads alone."""
    population, team = tc.Population(delta=4.5, n_features=10), processes.Team()

    def power(jobs: int) -> None:
        with patch.multiple(processes, SECONDS_BEFORE=seconds_before, team=lambda: team):
            tc.power(population, n=150, n_sims=500, n_jobs=jobs)

    for _ in range(4):
        power(2)
    return Race("one thread", partial(power, 2), partial(power, 1), 1.7, 1_000, 1_000, rounds=3)


_SKLEARN = "scikit-learn"
_JOBS = {  # the peer, its analysis, our steps, and the features and target at 160 rows
    "k-means": (_SKLEARN, _kmeans, {"cluster": "kmeans"}, 2, 100),
    "c-means": ("scikit-fuzzy", _cmeans, {"cluster": "cmeans"}, 2, 20),
    "Ward": (_SKLEARN, partial(_agglomerative, "ward", "euclidean"), {"cluster": "ward"}, 2, 10),
    "Ward from one tree": ("scipy", _one_tree, {"cluster": "ward"}, 2, 2),
    "average linkage": (
        _SKLEARN,
        partial(_agglomerative, "average", "cosine"),
        {"cluster": "average-cosine"},
        2,
        10,
    ),
    "full mixture": (_SKLEARN, partial(_mixtures, 10), {"cluster": "gmm", "rule": "bic"}, 2, 10),
    "full mixture from one start": (
        _SKLEARN,
        partial(_mixtures, 1),
        {"cluster": "gmm", "rule": "bic", "starts": 1},
        2,
        10,
    ),
    "HDBSCAN": ("hdbscan", _hdbscan, {"cluster": "hdbscan"}, 2, 5),
    "MDS and k-means": (_SKLEARN, _mds, {"reduce": "mds", "cluster": "kmeans"}, 15, 5),
    "t-SNE and k-means": (_SKLEARN, _tsne, {"reduce": "tsne", "cluster": "kmeans"}, 15, 5),
}

RACES: dict[str, Callable[[], Race]] = {
    "power, default, 150 x 10": partial(_default, 150, 10, 10),
    "power, default, 150 x 10 Likert items": partial(_default, 150, 10, 8, distribution="likert"),
    "power, default, 150 x 10 yes-or-no items": partial(
        _default, 150, 10, 8, distribution="binary"
    ),
    "power, default, 1,000 x 15": partial(_default, 1_000, 15, 5),
    "power, default, two cores": partial(_default_on_two_cores, processes.SECONDS_BEFORE),
    "power, default, two threads alone": partial(_default_on_two_cores, np.inf),
    **{
        f"power, {name}, {n:,} x {p}": partial(_race, peer, analysis, n, p, target, **steps)
        for name, (peer, analysis, steps, *small) in _JOBS.items()
        for n, p, target in ((160, *small), (1_500, 23, 2))
    },
    "power, k-means, 1,000 x 15": partial(
        _race, _SKLEARN, _kmeans, 1_000, 15, 10, cluster="kmeans"
    ),
    "power, k-means, two threads": _two_threads,
    "MDS alone, 160 x 15": partial(_mds_alone, 160, 15, 5),
    "MDS alone, 1,500 x 23": partial(_mds_alone, 1_500, 23, 2),
}
