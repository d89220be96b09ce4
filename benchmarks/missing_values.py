"""False alarms and recovery where cells are missing: `python -m benchmarks.missing_values [RUNS]`.

Cells go missing completely at random, or with a chance that rises with the first feature, which
itself stays complete.
"""

import sys

import numpy as np
from sklearn.metrics import adjusted_rand_score

import tocluster as tc


def normal(rng, n, p, rho=0.0):
    return np.sqrt(rho) * rng.normal(size=(n, 1)) + np.sqrt(1 - rho) * rng.normal(size=(n, p))


def curved(rng, n):
    trait = rng.normal(size=n)
    return np.c_[trait, trait**2 / 2, np.tanh(2 * trait)] + 0.3 * normal(rng, n, 3)


def horseshoe(rng, n):
    angle = rng.uniform(0, 1.2 * np.pi, n)
    return np.c_[np.cos(angle), np.sin(angle)] + 0.15 * normal(rng, n, 2)


def blobs(rng, centres, each, rho=0.0):
    labels = np.repeat(np.arange(len(centres)), each)
    return centres[labels] + normal(rng, len(labels), centres.shape[1], rho), labels


def then(change, drawn):
    return change(drawn[0]), drawn[1]


def likert(values):
    return np.digitize(values, (-1.5, -0.5, 0.5, 1.5)) + 1.0


ONE_GROUP = {
    "normal, 200 x 10": lambda r: normal(r, 200, 10),
    "correlated, 300 x 6": lambda r: normal(r, 300, 6, 0.7),
    "small, 40 x 4": lambda r: normal(r, 40, 4, 0.3),
    "wide, 60 x 200": lambda r: normal(r, 60, 200, 0.3),
    "uniform, 300 x 2": lambda r: r.random((300, 2)),
    "uniform trait, 300 x 6": lambda r: 6 * r.random((300, 1)) + 0.3 * normal(r, 300, 6),
    "curved trait, 300 x 3": lambda r: curved(r, 300),
    "horseshoe, 400 x 2": lambda r: horseshoe(r, 400),
    "heavy tails, 200 x 4": lambda r: normal(r, 200, 4) / np.sqrt(r.chisquare(3, (200, 1)) / 3),
    "lognormal, 300 x 5": lambda r: np.exp(normal(r, 300, 5, 0.4)),
    "rounded, 500 x 3": lambda r: np.round(3 * normal(r, 500, 3, 0.4)),
    "floor effect, 400 x 4": lambda r: np.maximum(normal(r, 400, 4, 0.4), -0.5),
    "Likert, 400 x 8": lambda r: likert(normal(r, 400, 8, 0.5)),
    "yes or no, 400 x 10": lambda r: 1.0 * (normal(r, 400, 10, 0.4) > 0.4),
}
GROUPS = {
    "3 groups, 360 x 9": lambda r: blobs(r, 3 * np.repeat(np.eye(3), 3, axis=1), 120),
    "2 groups, 120 x 5": lambda r: blobs(r, np.outer([0, 3], np.ones(5)), 60),
    "correlated, 200 x 8": lambda r: blobs(r, np.outer([0, 1.5], [1, -1] * 4), 100, 0.5),
    "5 groups, 400 x 15": lambda r: blobs(r, 3.5 * np.repeat(np.eye(5), 3, axis=1), 80),
    "far apart, 300 x 6": lambda r: blobs(r, 15 * np.repeat(np.eye(3), 2, axis=1), 100),
    "lognormal, 300 x 6": lambda r: then(np.exp, blobs(r, 4 * np.eye(3).repeat(2, 1), 100)),
    "Likert, 300 x 12": lambda r: then(likert, blobs(r, np.outer([-1, 1], [1, -1] * 6), 150)),
    "wide, 90 x 300": lambda r: blobs(r, np.repeat(np.eye(3), 100, axis=1), 30),
}


def with_gaps(rng, values, share, *, dependent):
    chance = np.full(values.shape, share)
    if dependent:
        ranks = (values[:, 0] + 1e-9 * rng.random(len(values))).argsort().argsort() / len(values)
        chance = np.outer(2 * ranks, chance[0] * values.shape[1] / (values.shape[1] - 1))
        chance[:, 0] = 0
    return np.where(rng.random(values.shape) < np.minimum(chance, 0.9), np.nan, values)


def false_alarms(draw, share, dependent, runs):
    rng, findings = np.random.default_rng(1), []
    for _ in range(runs):
        findings.append(tc.check(with_gaps(rng, draw(rng), share, dependent=dependent)).finding)
    separated = findings.count("separated") / runs
    return f"{separated:.3f} ({separated + findings.count('overlapping') / runs:.3f})"


def recovery(draw, share, dependent, runs):
    rng, scores = np.random.default_rng(1), []
    for seed in range(runs):
        values, truth = draw(np.random.default_rng(seed))
        labels = tc.Clustering().fit_predict(with_gaps(rng, values, share, dependent=dependent))
        scores.append(adjusted_rand_score(truth, labels))
    return f"{np.mean(scores):.2f}"


def main(runs=200):
    cases = [(0, False)]
    cases += [(share, dependent) for dependent in (False, True) for share in (0.05, 0.15, 0.3)]
    names = [f"{share:.0%}{' dependent' if dependent else ''}" for share, dependent in cases]
    print("| Separated (or overlapping) |", " | ".join(names), "|")
    for name, draw in ONE_GROUP.items():
        cells = (false_alarms(draw, *case, runs) for case in cases)
        print(f"| {name} |", " | ".join(cells), "|", flush=True)
    print("\n| Adjusted Rand index | Complete | 15% | 15% dependent |")
    for name, draw in GROUPS.items():
        cases = (0, False), (0.15, False), (0.15, True)
        cells = (recovery(draw, *case, max(runs // 10, 2)) for case in cases)
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
