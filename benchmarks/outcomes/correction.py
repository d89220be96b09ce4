"""Bias, coverage and level with misplaced rows.

`python -m benchmarks.outcomes.correction 400`, the number of samples; further numbers choose rows.
Each sample has several outcomes of each sort.
"""

import sys

import numpy as np

import tocluster as tc
from benchmarks.outcomes.samples import Study, print_header, print_row

EACH = 3
HALVES, UNEQUAL = (0.5, 0.5), (0.7, 0.3)
SHARES, HAZARD_RATIO = np.array([0.2, 0.5]), 2.0


def by_default(data, **asked):
    return tc.analyze(data, pipeline=tc.Pipeline(k=2), resamples=0, n_jobs=1, **asked)


def by_kmeans(data, **asked):
    pipeline = tc.Pipeline(k=2, cluster="kmeans")
    return tc.analyze(data, pipeline=pipeline, resamples=0, n_jobs=1, **asked)


def by_classes(data, **asked):
    return tc.classes(data, k=2, starts=5, blrt=False, n_jobs=1, **asked)


STUDIES = {
    "`analyze`, equal groups": (by_default, Study(n=1000, p=4, shares=HALVES, delta=2.3)),
    "`analyze`, 70% and 30%": (by_default, Study(n=1000, p=4, shares=UNEQUAL, delta=2.2)),
    "`analyze`, 300 rows": (by_default, Study(n=300, p=4, shares=HALVES, delta=2.3)),
    "k-means, correlated features": (
        by_kmeans,
        Study(n=1000, p=4, shares=HALVES, delta=2.4, correlation=-0.15),
    ),
    "`classes`, 8 yes-or-no items": (
        by_classes,
        Study(n=1000, p=8, shares=HALVES, delta=2.9, kind="binary"),
    ),
}


def one_sample(analysis, study, rng):
    data, groups = study.draw(rng)
    n, features = len(data), list(data)
    for i in range(EACH):
        data[f"y{i}"] = groups + rng.standard_normal(n)
        data[f"null{i}"] = rng.standard_normal(n)
        data[f"yes{i}"] = (rng.random(n) < SHARES[groups]) * 1
    lives, ends = rng.exponential(1 / HAZARD_RATIO**groups), rng.uniform(0, 3, n)
    data["years"], data["died"] = np.minimum(lives, ends), (lives < ends) * 1
    outcomes = [name for name in data if name not in (*features, "years", "died")]
    found = analysis(data, outcomes=outcomes, survival=("years", "died"))
    sign = 1 if np.mean(found.labels == groups) > 0.5 else -1

    def judged(name, truth):
        each = [found.outcomes[f"{name}{i}"] for i in range(EACH)]
        contrasts = [one.contrasts[0] for one in each]
        return (
            np.mean([np.diff(one.plain_means)[0] for one in each]) * sign / truth - 1,
            np.mean([one.estimate for one in contrasts]) * sign / truth - 1,
            np.mean([one.interval[0] < sign * truth < one.interval[1] for one in contrasts]),
        )

    ratio = (np.nan, np.nan)
    for one in found.survival.contrasts:
        truth = HAZARD_RATIO**sign
        ratio = np.log(one.estimate) / np.log(truth) - 1, one.interval[0] < truth < one.interval[1]
    level = np.mean([found.outcomes[f"null{i}"].pvalue <= 0.05 for i in range(EACH)])
    wrong = np.mean(found.labels != groups)
    return min(wrong, 1 - wrong), *judged("y", 1), *judged("yes", np.ptp(SHARES))[1:], *ratio, level


def main(samples, *rows):
    print_header(
        "Analysis", "Misplaced", "Means by labels: bias", "Means: bias, coverage",
        "Shares: bias, coverage", "Log hazard ratio: bias, coverage", "Level",
    )  # fmt: skip
    for seed, (name, (analysis, study)) in enumerate(STUDIES.items()):
        if seed in rows or not rows:
            rng = np.random.default_rng(1000 + seed)
            found = [one_sample(analysis, study, rng) for _ in range(samples)]
            wrong, plain, *pairs, level = np.nanmean(found, axis=0)
            cells = [f"{x:+.1%}, {y:.1%}" for x, y in zip(pairs[::2], pairs[1::2], strict=True)]
            print_row(name, f"{wrong:.0%}", f"{plain:+.0%}", *cells, f"{level:.1%}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
