"""Sites and age, taken out: `python -m benchmarks.outcomes.adjustment 100`, the samples.

Any further word picks the rows whose names have it.
"""

import sys
from dataclasses import replace

import numpy as np
from sklearn.metrics import adjusted_rand_score

import tocluster as tc
from benchmarks.outcomes.samples import Study, print_header, print_row

# Each with the separation of its two groups, where it has any.
STUDIES = {
    "Three sites": Study(sites=3, delta=5),
    "One group commoner at one site": Study(sites=3, delta=5, uneven=0.5),
    "Twelve sites, correlated features": Study(sites=12, delta=5, correlation=0.5),
    "A curved effect of age, in young and old": Study(age_slope=3, delta=5),
    "15% of the values missing": Study(sites=3, delta=6, missing=0.15),
    "Skewed features": Study(sites=3, delta=5, kind="lognormal", site_sd=1.5),
    "Whole-number scores, 1,000 rows": Study(n=1000, p=3, sites=3, delta=5, kind="score"),
    "Counts": Study(sites=3, p=8, delta=7, kind="count", site_sd=1),
    "Five-point items": Study(sites=3, p=10, delta=6, kind="likert", site_sd=1, correlation=0.3),
    "Yes-or-no items": Study(sites=3, p=12, delta=8, kind="binary", site_sd=1),
    "200 features, 120 rows": Study(n=120, p=200, sites=3, delta=10, site_sd=0.7),
}


def main(samples, word=""):
    print_header(
        "Data",
        "One group: groups found",
        "The same, adjusted",
        "Two groups: ARI",
        "The same, adjusted",
    )
    for seed, (name, study) in enumerate(STUDIES.items()):
        if word not in name:
            continue
        rng, found = np.random.default_rng(seed), []
        covariate = "site" if study.sites else "age"
        for _ in range(samples):
            one, _ = replace(study, delta=0).draw(rng)
            two, groups = replace(study, shares=(0.6, 0.4)).draw(rng)
            row = []
            for data, adjust in ((one.drop(columns=covariate), None), (one, covariate)):
                row.append(tc.check(data, adjust=adjust).finding in ("separated", "overlapping"))
            plain = tc.Clustering().fit(two.drop(columns=covariate)).labels_
            adjusted = tc.analyze(two, adjust=covariate, resamples=0, n_jobs=1).labels
            found.append(row + [adjusted_rand_score(groups, x) for x in (plain, adjusted)])
        means = np.mean(found, axis=0)
        print_row(name, *(f"{x:.0%}" for x in means[:2]), *(f"{x:.2f}" for x in means[2:]))


if __name__ == "__main__":
    main(int(sys.argv[1]), *sys.argv[2:3])
