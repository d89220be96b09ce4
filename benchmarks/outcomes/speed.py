"""What outcomes and an adjustment add at 10,000 rows: `python -m benchmarks.outcomes.speed`."""

import time
from statistics import median

import numpy as np

import tocluster as tc
from benchmarks.outcomes.samples import Study, print_header, print_row

ASKED = {
    "One outcome": {"outcomes": "score"},
    "Three outcomes and survival": {"outcomes": "score,yes,drug", "survival": "years,died"},
    "Adjusting for age and site": {"adjust": "age,site"},
}
STUDIES = {
    "2 groups that overlap": Study(n=10_000, p=10, shares=(0.6, 0.4), delta=2.8),
    "5 groups": Study(n=10_000, p=10, shares=(0.3, 0.25, 0.2, 0.15, 0.1), delta=4.5),
}


def table(study, rng):
    data, groups = study.draw(rng)
    features, n = list(data), len(data)
    data = data.assign(
        score=groups + rng.standard_normal(n),
        yes=rng.random(n) < 0.2 + 0.1 * groups,
        drug=rng.choice(list("abc"), n),
        years=rng.exponential(1 / (1 + groups)),
        died=rng.random(n) < 0.6,
        age=rng.normal(50, 10, n),
        site=rng.choice(list("ABCD"), n),
    )
    return tc.read(data, columns=features)


def seconds(data, k, **asked):
    times = []
    for _ in range(3):
        start = time.process_time()
        tc.analyze(data, pipeline=tc.Pipeline(k=k), resamples=0, n_jobs=1, **asked)
        times.append(time.process_time() - start)
    return median(times)


def main():
    print_header("Seconds of CPU", "The analysis alone", *ASKED)
    for name, study in STUDIES.items():
        data, k = table(study, np.random.default_rng(0)), len(study.shares)
        alone = seconds(data, k)
        added = [seconds(data, k, **asked) - alone for asked in ASKED.values()]
        print_row(name, f"{alone:.2f}", *(f"{x:+.2f}" for x in added))


if __name__ == "__main__":
    main()
