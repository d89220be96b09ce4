"""How often classes are found in one group, and how well they are found where there are some.

`python -m benchmarks.overlapping RUNS [WORD ...]` runs the comparison alone on the populations
whose names hold a word; `python -m benchmarks.overlapping RUNS --traits` runs the whole `check`.
"""

import sys
import time

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

import tocluster as tc
from benchmarks.valley.populations import answers, apart, blobs, factor
from tocluster.models.agreement import adjusted_rand
from tocluster.pipeline.classes_instead import classes_in
from tocluster.preparation.prepared import Prepared

YES_OR_NO, FIVE = [0.0], [-1.5, -0.5, 0.5, 1.5]
SHAPES = {
    "normal": lambda rng, size: rng.normal(size=size),
    "skewed": lambda rng, size: rng.exponential(size=size) - 1,
    "flat": lambda rng, size: rng.uniform(-1.73, 1.73, size),
    "heavy": lambda rng, size: rng.standard_t(4, size) / 1.41,
}


def traits(rng, n, p, count, loading, shape="normal"):
    own = SHAPES[shape](rng, (n, count))[:, np.arange(p) % count]
    return loading * own + np.sqrt(1 - loading**2) * rng.normal(size=(n, p))


def items(rng, n, p, count, loading, cuts, shape="normal"):
    return 1.0 * np.digitize(traits(rng, n, p, count, loading, shape) + rng.normal(0, 0.5, p), cuts)


def chosen(rng, probabilities):
    return (rng.random((*probabilities.shape[:-1], 1)) > probabilities.cumsum(axis=-1)).sum(axis=-1)


def words(codes):
    return pd.DataFrame(np.array(list("abcdefgh"))[codes]).add_prefix("q")


def nominal_traits(rng, n, p, count):
    logits = np.einsum("id,djc->ijc", rng.normal(size=(n, count)), rng.normal(size=(count, p, 4)))
    return words(chosen(rng, softmax(logits, axis=-1)))


def mixed(rng, latent):
    """A third each of measurements, five-point items and yes-or-no items; 5% of cells missing."""
    measured, graded, binary = np.array_split(latent, 3, axis=1)
    values = np.c_[np.exp(measured / 3), np.digitize(graded, FIVE), binary > 0]
    return np.where(rng.random(values.shape) < 0.05, np.nan, values)


def styled(rng, n, p):
    """Some people like extreme answers."""
    return answers(factor(rng, n, p, 0.7) * rng.lognormal(0, 0.4, (n, 1)), [1, 2, 3, 2, 1])


def student(rng, values, df):
    return values / np.sqrt(rng.chisquare(df, (len(values), 1)) / df)


ONE_GROUP = {
    "items: 1 trait, yes or no, 120 x 7": lambda r: items(r, 120, 7, 1, 0.95, YES_OR_NO),
    "items: 1 trait, yes or no, 60 x 15": lambda r: items(r, 60, 15, 1, 0.7, YES_OR_NO),
    "items: 1 trait, yes or no, 5,000 x 6": lambda r: items(r, 5000, 6, 1, 0.9, YES_OR_NO),
    "items: 2 traits, yes or no, 500 x 10": lambda r: items(r, 500, 10, 2, 0.85, YES_OR_NO),
    "items: 3 traits, yes or no, 5,000 x 9": lambda r: items(r, 5000, 9, 3, 0.9, YES_OR_NO),
    "items: 5 traits, yes or no, 1,000 x 10": lambda r: items(r, 1000, 10, 5, 0.9, YES_OR_NO),
    "items: 4 traits, yes or no, 300 x 12": lambda r: items(r, 300, 12, 4, 0.85, YES_OR_NO),
    "items: 6 traits, yes or no, 400 x 12": lambda r: items(r, 400, 12, 6, 0.8, YES_OR_NO),
    "items: a weak trait, five points, 300 x 40": lambda r: items(r, 300, 40, 1, 0.45, FIVE),
    "items: a weak trait, yes or no, 150 x 60": lambda r: items(r, 150, 60, 1, 0.4, YES_OR_NO),
    "items: 1 trait, five points, 5,000 x 4": lambda r: items(r, 5000, 4, 1, 0.9, FIVE),
    "items: 2 traits, five points, 150 x 10": lambda r: items(r, 150, 10, 2, 0.7, FIVE),
    "items: 3 traits, five points, 5,000 x 12": lambda r: items(r, 5000, 12, 3, 0.8, FIVE),
    "items: a skewed trait, 2,000 x 12": lambda r: items(r, 2000, 12, 1, 0.85, [0.3], "skewed"),
    "items: 2 flat traits, 2,000 x 10": lambda r: items(r, 2000, 10, 2, 0.9, YES_OR_NO, "flat"),
    "items: a heavy trait, 1,000 x 8": lambda r: items(r, 1000, 8, 1, 0.8, FIVE, "heavy"),
    "items: extreme answerers, 2,000 x 8": lambda r: styled(r, 2000, 8),
    "items: guessing, 3,000 x 15": lambda r: (
        1.0
        * (
            r.random((3000, 15))
            < 0.25 + 0.75 * expit(2 * (r.normal(size=(3000, 1)) - r.normal(size=15)))
        )
    ),
    "items: nominal, 2 traits, 600 x 8": lambda r: nominal_traits(r, 600, 8, 2),
    "mixed: 2 traits, 400 x 12": lambda r: mixed(r, traits(r, 400, 12, 2, 0.8)),
    "measured: normal, 40 x 4": lambda r: factor(r, 40, 4, 0.5),
    "measured: normal, 40 x 30": lambda r: factor(r, 40, 30, 0.5),
    "measured: uniform, 50 x 2": lambda r: r.random((50, 2)),
    "measured: uniform, 1,000 x 3": lambda r: r.random((1000, 3)),
    "measured: 4 factors, 150 x 16": lambda r: traits(r, 150, 16, 4, 0.8),
    "measured: Student, 2 factors, 200 x 20": lambda r: student(r, traits(r, 200, 20, 2, 0.7), 3),
    "measured: Cauchy, 100 x 4": lambda r: r.standard_cauchy((100, 4)),
    "measured: lognormal, 60 x 6": lambda r: np.exp(factor(r, 60, 6, 0.7)),
    "measured: gamma 0.3, 300 x 3": lambda r: r.gamma(0.3, size=(300, 3)),
    "measured: a skewed trait, 80 x 8": lambda r: traits(r, 80, 8, 1, 0.9, "skewed"),
    "measured: 2 skewed traits, 1,000 x 8": lambda r: traits(r, 1000, 8, 2, 0.9, "skewed"),
    "measured: a flat trait, 100 x 6": lambda r: traits(r, 100, 6, 1, 0.98, "flat"),
    "measured: a flat, noisy trait, 2,000 x 10": lambda r: traits(r, 2000, 10, 1, 0.75, "flat"),
    "measured: 2 flat, noisy traits, 300 x 12": lambda r: traits(r, 300, 12, 2, 0.75, "flat"),
    "measured: a skewed, noisy trait, 300 x 10": lambda r: traits(r, 300, 10, 1, 0.7, "skewed"),
    "measured: 4 skewed causes, blended, 750 x 4": lambda r: (
        r.exponential(size=(750, 4)) @ r.normal(size=(4, 4))
    ),
    "measured: 2 skewed causes, blended, 300 x 2": lambda r: (
        r.exponential(size=(300, 2)) @ r.normal(size=(2, 2))
    ),
    "measured: counts, 500 x 6": lambda r: 1.0 * r.poisson(np.exp(1.5 + factor(r, 500, 6, 0.9))),
    "measured: shares, 300 x 4": lambda r: r.dirichlet([1, 1, 2, 4], 300),
    "measured: floors, 400 x 5": lambda r: np.maximum(factor(r, 400, 5, 0.8), 0),
}


def symptoms(rng, n):
    labels = rng.integers(4, size=n)
    chances = np.repeat([[0.85, 0.85], [0.1, 0.1], [0.85, 0.1], [0.1, 0.85]], 5, axis=1)
    return 1.0 * (rng.random((n, 10)) < chances[labels]), labels


def yes_or_no_classes(rng, n, p, k):
    labels = rng.integers(k, size=n)
    return 1.0 * (rng.random((n, p)) < rng.choice([0.15, 0.85], (k, p))[labels]), labels


def nominal_classes(rng, n, p, k):
    labels = rng.integers(k, size=n)
    return words(chosen(rng, rng.dirichlet([0.6] * 4, (k, p))[labels])), labels


def profiles(rng, each, centres, finish=lambda values: values):
    return finish(blobs(rng, [each] * len(centres), centres)), np.arange(len(centres)).repeat(each)


CLASSES = {
    "4 classes of symptoms, 1,000 x 10": lambda r: symptoms(r, 1000),
    "4 classes of symptoms, 300 x 10": lambda r: symptoms(r, 300),
    "3 classes, yes or no, 500 x 12": lambda r: yes_or_no_classes(r, 500, 12, 3),
    "6 classes, yes or no, 600 x 20": lambda r: yes_or_no_classes(r, 600, 20, 6),
    "4 classes, nominal, 500 x 10": lambda r: nominal_classes(r, 500, 10, 4),
    "3 classes, five points, 600 x 12": lambda r: profiles(
        r, 200, apart(r, 3, 12, 4), lambda values: 1.0 * np.digitize(values, FIVE)
    ),
    "3 classes, mixed, 450 x 12": lambda r: profiles(
        r, 150, apart(r, 3, 12, 4.5), lambda values: mixed(r, values)
    ),
    "3 round groups in 3 features, Δ = 4, 150 x 15": lambda r: profiles(
        r, 50, 2.83 * np.eye(3, 15)
    ),
    "3 round groups, Δ = 4, 150 x 15": lambda r: profiles(r, 50, apart(r, 3, 15, 4)),
    "5 round groups, Δ = 4, 300 x 8": lambda r: profiles(r, 60, apart(r, 5, 8, 4)),
    "3 round groups, Δ = 3.5, 600 x 6": lambda r: profiles(r, 200, apart(r, 3, 6, 3.5)),
}


def classes_of(data):
    dataset = tc.read(data)
    prepared = Prepared(dataset.values, dataset.features, 0)
    return classes_in(prepared, np.random.default_rng(0))


def behind_items(runs):
    """How often `check` finds anything behind 12 items with loadings from 0.5 to 0.9."""
    sizes = (200, 1000, 5000)
    print(f"| Items | Traits | {' | '.join(f'{n:,} rows' for n in sizes)} |\n|---|{'--:|' * 4}")
    for name, cuts in (("Yes or no", YES_OR_NO), ("Five points", FIVE)):
        for count in (1, 2, 3):
            rng, shares = np.random.default_rng(count), []
            for n in sizes:
                tables = (
                    items(rng, n, 12, count, rng.uniform(0.5, 0.9), cuts) for _ in range(runs)
                )
                found = [tc.check(one).finding in ("separated", "overlapping") for one in tables]
                shares.append(f"{np.mean(found):.2f}")
            print(f"| {name} | {count} | {' | '.join(shares)} |", flush=True)


def main(runs, names):
    """The comparison alone, as if the valley test had always said no."""

    def wanted(populations):
        return (pair for pair in populations.items() if any(w in pair[0] for w in names or [""]))

    print("| One group | Classes | ms |\n|---|--:|--:|")
    for name, draw in wanted(ONE_GROUP):
        rng, start = np.random.default_rng(0), time.process_time()
        share = np.mean([classes_of(draw(rng)) is not None for _ in range(runs)])
        took = 1000 * (time.process_time() - start) / runs
        print(f"| {name} | {share:.3f} | {took:.0f} |", flush=True)
    print("\n| Classes | Found | With the right k | Adjusted Rand index |\n|---|--:|--:|--:|")
    for name, draw in wanted(CLASSES):
        rng, right, indices = np.random.default_rng(0), 0, []
        for data, labels in (draw(rng) for _ in range(runs)):
            if found := classes_of(data):
                right += found.k == labels.max() + 1
                indices.append(adjusted_rand(labels[None], found.labels[None]).item())
        index = f"{np.mean(indices):.2f}" if indices else ""
        print(f"| {name} | {len(indices) / runs:.2f} | {right / runs:.2f} | {index} |", flush=True)


if __name__ == "__main__":
    if "--traits" in sys.argv:
        behind_items(int(sys.argv[1]))
    else:
        main(int(sys.argv[1]), sys.argv[2:])
