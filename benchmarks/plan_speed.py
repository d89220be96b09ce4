"""The processor time, on one thread, of default plans and of the sentence after a no.

Run `python -m benchmarks.plan_speed [PART_OF_A_NAME ...]`.
"""

import sys
import time
from functools import partial

import tocluster as tc

PLANS = {
    "two groups, d = 1.3 on 10 features": {"effects": 1.3, "n_features": 10},
    "three groups, d = 2 on 6 features": {"groups": 3, "effects": 2, "n_features": 6},
    "60/30/10 at Δ = 5": {"weights": (60, 30, 10), "delta": 5},
    "no n is enough": {"effects": 0.8, "n_features": 10},
    "no n is enough, and both directions": {"effects": 1, "n_features": 15, "correlation": 0.2},
    "10% missing": {"effects": 1.8, "n_features": 6, "missing": 0.1},
    "8 five-point items": {"effects": 1.6, "n_features": 8, "distribution": "likert"},
    "10 yes-no items": {"probabilities": [[0.85] * 10, [0.15] * 10]},
}
SINGLE_GROUPS = {
    "200 x 10": (200, {"n_features": 10}),
    "30,000 x 20": (30_000, {"n_features": 20}),
    "500 x 2,000": (500, {"n_features": 2_000, "correlation": None}),
    "600 x 12, 10% missing": (600, {"n_features": 12, "missing": 0.1}),
    "2,800 x 25 five-point items": (2_800, {"n_features": 25, "distribution": "likert"}),
    "1,000 x 12 yes-no items": (1_000, {"n_features": 12, "distribution": "binary"}),
}


def plan(said):
    population = tc.Population(**said)
    tc.power(population, n=60, n_sims=4, n_jobs=1)  # loads the kernels
    return partial(tc.sample_size, population, n_jobs=1)


def sentence(rows, said):
    values = tc.Population(**{"groups": 1, "correlation": 0.3} | said).sample(rows).values
    tc.what_could_be_found(values[:60, :8], n_jobs=1)
    return partial(tc.what_could_be_found, values, n_jobs=1)


def main() -> None:
    jobs = {f"Plan: {name}": partial(plan, said) for name, said in PLANS.items()}
    jobs |= {f"After a no: {name}": partial(sentence, *x) for name, x in SINGLE_GROUPS.items()}
    print("| Job | Seconds |\n|---|--:|")
    for name, prepare in jobs.items():
        if any(part in name for part in sys.argv[1:] or [""]):
            job = prepare()
            start = time.process_time()
            job()
            print(f"| {name} | {time.process_time() - start:.2f} |", flush=True)


if __name__ == "__main__":
    main()
