"""How often `replicate` says yes: `python -m benchmarks.outcomes.replication 100`, the samples."""

import sys

import numpy as np

import tocluster as tc
from benchmarks.outcomes.samples import Study, print_header, print_row

TWO, THREE = (0.6, 0.4), (0.5, 0.3, 0.2)
STUDIES = {
    "Two groups 5 SDs apart, 200 rows": Study(n=200, shares=TWO, delta=5),
    "Two groups 4 SDs apart, 300 rows": Study(shares=TWO, delta=4),
    "Three groups 6 SDs apart, correlated features": Study(shares=THREE, delta=6, correlation=0.4),
    "Three groups, skewed, 10% missing": Study(
        shares=THREE, delta=7, kind="lognormal", missing=0.1
    ),
    "Two groups on ten five-point items": Study(p=10, shares=TWO, delta=6, kind="likert"),
    "Two groups, adjusted, and three new sites": Study(shares=TWO, delta=5, sites=3),
}


def cohorts(study, rng):
    """The same groups; one with their spread; other groups; and, of three, the first two as one."""
    same = study.draw(rng)[0]
    scores, groups = study.scores(rng)
    one = rng.multivariate_normal(scores.mean(axis=0), np.cov(scores.T), study.n)
    other = scores * np.where(np.arange(study.p) % 4 < 2, 1, -1)
    tables = [same, *(study.recorded(x, rng) for x in (one, other))]
    if len(study.shares) > 2:
        two = scores[groups < 2]
        scores[groups < 2] = rng.multivariate_normal(two.mean(axis=0), np.cov(two.T), len(two))
        tables.append(study.recorded(scores, rng))
    return [table.assign(site="new " + same["site"]) if study.sites else table for table in tables]


def main(samples):
    print_header(
        "First cohort",
        "The same groups",
        "One group of the same spread",
        "Other groups",
        "Two merged",
    )
    for seed, (name, study) in enumerate(STUDIES.items()):
        rng, found = np.random.default_rng(seed), []
        while len(found) < samples:
            adjust = "site" if study.sites else None
            model = tc.analyze(study.draw(rng)[0], adjust=adjust, resamples=0, n_jobs=1).model
            if model.k > 1:
                found.append(
                    [tc.replicate(model, x, n_jobs=1).replicated for x in cohorts(study, rng)]
                )
        print_row(name, *(f"{x:.0%}" for x in np.mean(found, axis=0)), *"–" * (4 - len(found[0])))


if __name__ == "__main__":
    main(int(sys.argv[1]))
