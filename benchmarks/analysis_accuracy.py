"""How well the default clusterer recovers known groups, beside the usual choices.

    python -m benchmarks.analysis_accuracy [DATA_SETS] [FILE:LABEL_COLUMN ...]

Nobody is told k. Each cell is the share with the right k, then the mean adjusted Rand index; the
first column is how often the valley test says yes, without which `analyze` assigns no clusters.
"""

import sys
from functools import partial

import numpy as np
from sklearn.datasets import load_iris, load_wine, make_circles, make_moons

import tocluster as tc
from tocluster.models.agreement import adjusted_rand
from tocluster.pipeline.run import Run

PIPELINES = {
    "Default": tc.Pipeline(),
    "k-means, silhouette": tc.Pipeline(cluster="kmeans"),
    "Full mixture, BIC": tc.Pipeline(cluster="gmm"),
    "Tied mixture, BIC": tc.Pipeline(cluster="gmm", covariance="tied"),
}


def _drawn(n, seed, **population):
    sample = tc.Population(**population).sample(n, rng=seed)
    return sample.values, sample.labels


def _design(n, **population):
    return partial(_drawn, n, **population)


DESIGNS = {
    **{
        f"{k} groups of 40, Δ 6, 10 features": _design(40 * k, groups=k, delta=6, n_features=10)
        for k in range(2, 7)
    },
    "2 of 100, Δ 3, 10 features at r = 0.6": _design(
        200, delta=3, n_features=10, correlation=0.6, direction="alternating"
    ),
    "3 of 50, Δ 4, 15 features": _design(150, groups=3, delta=4, n_features=15),
    "2 of 75, Δ 5 in 1 of 10 features": _design(150, delta=5, n_features=10, informative=1),
    "15, 75 and 210, Δ 7, 6 features": _design(
        300, weights=(0.05, 0.25, 0.7), delta=7, n_features=6
    ),
    "3 of 100, SDs 0.5, 1 and 2": _design(300, groups=3, delta=7, n_features=3, sd=(0.5, 1, 2)),
    **{
        f"3 of 200, Δ 7, 6 {kind} features": _design(
            600, groups=3, delta=7, n_features=6, distribution=kind
        )
        for kind in ("skewed", "heavy-tailed", "likert")
    },
    "4 of 30, Δ 10, 300 features": _design(120, groups=4, delta=10, n_features=300),
    "Two rings of 150": lambda seed: make_circles(300, noise=0.05, factor=0.4, random_state=seed),
    "Two moons of 150": lambda seed: make_moons(300, noise=0.07, random_state=seed),
    "Iris": lambda seed: load_iris(return_X_y=True),
    "Wine": lambda seed: load_wine(return_X_y=True),
}


def _file(argument, seed):
    path, column = argument.rsplit(":", 1)
    data = tc.read(path, labels=column)
    return data.values, np.unique(data.column(column), return_inverse=True)[1]


def _scores(values, truth, seed):
    runs = [Run(pipeline, values[None], seed) for pipeline in PIPELINES.values()]
    pairs = [
        (run.k[0] == len(set(truth)), adjusted_rand(truth[None], run.labels)[0]) for run in runs
    ]
    return [runs[0].decisions.detected[0], *np.ravel(pairs)]


def main(repeats="200", *files):
    print("| Groups | Detected | " + " | ".join(PIPELINES) + " |")
    print("|---" + "|--:" * (1 + len(PIPELINES)) + "|")
    for name, draw in ({file: partial(_file, file) for file in files} or DESIGNS).items():
        detected, *means = np.mean([_scores(*draw(s), s) for s in range(int(repeats))], axis=0)
        cells = [f"{right:.0%}, {rand:.2f}" for right, rand in np.reshape(means, (-1, 2))]
        print(f"| {name} | {detected:.0%} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
