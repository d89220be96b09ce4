"""What outcomes and an adjustment add at 10,000 rows: `python -m benchmarks.outcomes.speed`."""

import time
from statistics import median

import numpy as np
import pandas as pd

import tocluster as tc
from benchmarks.outcomes.samples import Study, print_header, print_row
from benchmarks.timing import Race, run
from tocluster.followup.survival import Survival, compare_survival
from tocluster.followup.weights import Weighting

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


def beside_peers(rng):
    """Needs lifelines and StepMix."""
    from lifelines import CoxPHFitter, KaplanMeierFitter
    from lifelines.statistics import multivariate_logrank_test
    from stepmix import StepMix

    items, groups = Study(n=10_000, p=8, shares=(0.5, 0.5), delta=2.9, kind="binary").draw(rng)
    y, n = groups + rng.standard_normal(len(groups)), len(groups)
    times, events = rng.exponential(1 / (1 + groups)), (rng.random(n) < 0.6) * 1.0
    frame = pd.DataFrame({"t": times, "e": events, "x": groups})
    plain, named = Weighting.plain(groups, 2, np.ones(n)), Survival(time="t", event="e")

    def lifelines():
        CoxPHFitter().fit(frame, "t", "e")
        multivariate_logrank_test(times, groups, events)
        return [KaplanMeierFitter().fit(x["t"], x["e"]) for _, x in frame.groupby("x")]

    stepmix = StepMix(
        2, n_steps=3, correction="BCH", measurement="binary", structural="gaussian_unit",
        n_init=10, random_state=0, progress_bar=0,
    )  # fmt: skip
    options = {"k": 2, "starts": 10, "blrt": False, "outcomes": "y"}
    races = {
        "Curves, log-rank test and Cox's model": Race(
            "lifelines",
            lambda: compare_survival(named, times, events, plain),
            lifelines,
            2,
            rounds=2,
        ),
        "Two classes from 10 starts, and an outcome": Race(
            "StepMix",
            lambda: tc.classes(items.assign(y=y), **options),
            lambda: stepmix.fit(items, y[:, None]),
            2,
            rounds=2,
        ),
    }
    print_header("Job", "tocluster", "Peer")
    for name, race in races.items():
        ours, theirs = run(race, time.process_time)
        print_row(name, f"{ours:.2f}", f"{theirs:.2f} ({race.peer_name})")


def main():
    print_header("Ten features", "The analysis alone", *ASKED)
    for name, study in STUDIES.items():
        data, k = table(study, np.random.default_rng(0)), len(study.shares)
        alone = seconds(data, k)
        added = [seconds(data, k, **asked) - alone for asked in ASKED.values()]
        print_row(name, f"{alone:.2f}", *(f"{x:+.2f}" for x in added))
    beside_peers(np.random.default_rng(0))


if __name__ == "__main__":
    main()
