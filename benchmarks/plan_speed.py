"""The time of default plans, and of the sentence after a no, without start-up.

Run `python -m benchmarks.plan_speed [PART_OF_A_NAME ...]`. Each job is done with three seeds, as
the path of a search is a matter of chance, and the median is given: processor time on one thread,
then wall time on all cores.
"""

import sys
import time
from functools import partial
from statistics import median

import tocluster as tc

SEEDS = range(3)
PLANS = {
    "two groups, d = 1.3 on 10 features": {"effects": 1.3, "n_features": 10},
    "three groups, d = 2 on 6 features": {"groups": 3, "effects": 2, "n_features": 6},
    "60/30/10 at Δ = 5": {"weights": (60, 30, 10), "delta": 5},
    "10/90, d = 2.5 on 4 features": {"weights": (10, 90), "effects": 2.5, "n_features": 4},
    "Δ = 4.5 on 50 features": {"delta": 4.5, "n_features": 50},
    "d = 2 on 15 correlated features": {"effects": 2, "n_features": 15, "correlation": 0.2},
    "Δ = 3 on 2 features": {"delta": 3},
    "no n is enough": {"effects": 0.8, "n_features": 10},
    "no n is enough, and both directions": {"effects": 1, "n_features": 15, "correlation": 0.2},
    "10% missing": {"effects": 1.8, "n_features": 6, "missing": 0.1},
    "8 five-point items": {"effects": 1.6, "n_features": 8, "distribution": "likert"},
    "10 yes-no items": {"probabilities": [[0.85] * 10, [0.15] * 10]},
    "items, and no n is enough": {"effects": 0.6, "n_features": 12, "distribution": "likert"},
}
OTHER_QUESTIONS = {
    "an accuracy that is out of reach": (
        partial(tc.sample_size, goal="accuracy"),
        {"delta": 3, "n_features": 15, "correlation": 0.3},
    ),
    "the separation for 150 rows of 10 features": (
        partial(tc.detectable_delta, n=150),
        {"n_features": 10},
    ),
    "the features for 150 rows, d = 1": (partial(tc.features_needed, n=150), {"effects": 1}),
}
SINGLE_GROUPS = {
    "200 x 10": (200, {"n_features": 10}),
    "30,000 x 20": (30_000, {"n_features": 20}),
    "500 x 2,000": (500, {"n_features": 2_000, "correlation": None}),
    "600 x 12, 10% missing": (600, {"n_features": 12, "missing": 0.1}),
    "2,800 x 25 five-point items": (2_800, {"n_features": 25, "distribution": "likert"}),
    "1,000 x 12 yes-no items": (1_000, {"n_features": 12, "distribution": "binary"}),
}


def plan(solver, said):
    population = tc.Population(**said)
    tc.power(population, n=60, n_sims=4, n_jobs=1)  # loads the kernels
    return partial(solver, population)


def sentence(rows, said):
    values = tc.Population(**{"groups": 1, "correlation": 0.3} | said).sample(rows).values
    tc.what_could_be_found(values[:60, :8], n_jobs=1)
    return partial(tc.what_could_be_found, values)


def seconds(job, clock, **options):
    start = clock()
    job(**options)
    return clock() - start


def main() -> None:
    jobs = {f"Plan: {name}": partial(plan, tc.sample_size, said) for name, said in PLANS.items()}
    jobs |= {f"Plan: {name}": partial(plan, *x) for name, x in OTHER_QUESTIONS.items()}
    jobs |= {f"After a no: {name}": partial(sentence, *x) for name, x in SINGLE_GROUPS.items()}
    print("| Job | One thread | All cores |\n|---|--:|--:|")
    for name, prepare in jobs.items():
        if any(part in name for part in sys.argv[1:] or [""]):
            job = prepare()
            one, every = (
                median(seconds(job, clock, rng=seed, n_jobs=n_jobs) for seed in SEEDS)
                for clock, n_jobs in ((time.process_time, 1), (time.perf_counter, -1))
            )
            print(f"| {name} | {one:.2f} s | {every:.2f} s |", flush=True)


if __name__ == "__main__":
    main()
