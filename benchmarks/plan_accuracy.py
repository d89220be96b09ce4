"""How near the target a fresh simulation lands, at the answers of the searches, and their time.

Run `python -m benchmarks.plan_accuracy [--seeds N] [PART_OF_A_NAME ...]`.
"""

import argparse
import time
from functools import cache
from statistics import median

import tocluster as tc

TARGET = 0.8
FRESH_SIMS = 3_000
DESIGNS = {
    "two groups, Δ = 4, 15 features": (tc.Population(delta=4, n_features=15), tc.Pipeline()),
    "10/90, Δ = 5, 5 features at r = 0.3": (
        tc.Population(weights=(0.1, 0.9), delta=5, n_features=5, correlation=0.3),
        tc.Pipeline(),
    ),
    "three groups, Δ = 5, 8 Likert items": (
        tc.Population(groups=3, delta=5, n_features=8, distribution="likert"),
        tc.Pipeline(),
    ),
    "two groups, Δ = 3.4, silhouette rule": (
        tc.Population(delta=3.4),
        tc.Pipeline(cluster="kmeans", k=2, rule="silhouette"),
    ),
}


@cache
def fresh_power(name: str, n: int) -> float:
    population, pipeline = DESIGNS[name]
    options = {"n_sims": FRESH_SIMS, "rng": 10_000, "detection_only": True, "null": False}
    return tc.power(population, n=n, pipeline=pipeline, **options).power


def sensitivity(seeds: int) -> None:
    """The quick estimate after a no, from one-group data of a known population."""
    population = tc.Population(n_features=10, correlation=0.3)
    found, processor = [], []
    for seed in range(seeds):
        values, start = (
            population.without_groups().sample(200, rng=seed).values,
            time.process_time(),
        )
        found.append(tc.what_could_be_found(values, rng=seed).delta)
        processor.append(time.process_time() - start)
    precise = tc.detectable_delta(population, n=200).delta
    print(
        f"what_could_be_found at 200 x 10, r = 0.3: Δ {min(found):.2f}–{max(found):.2f} in "
        f"{median(processor):.1f} processor seconds; detectable_delta gives {precise}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    print("| Design | n | Fresh power | Data sets | Seconds | Processor seconds |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, (population, pipeline) in DESIGNS.items():
        if arguments.names and not any(part in name for part in arguments.names):
            continue
        tc.power(population, n=40, pipeline=pipeline, n_sims=2)
        plans, wall, processor = [], [], []
        for seed in range(arguments.seeds):
            start = time.perf_counter(), time.process_time()
            plans.append(tc.sample_size(population, pipeline=pipeline, target=TARGET, rng=seed))
            wall.append(time.perf_counter() - start[0])
            processor.append(time.process_time() - start[1])
        sizes = [plan.n for plan in plans]
        powers = [fresh_power(name, n) for n in sizes]
        print(
            f"| {name} | {min(sizes)}–{max(sizes)} | {min(powers):.3f}–{max(powers):.3f} "
            f"| {median(plan.data_sets for plan in plans):,.0f} "
            f"| {median(wall):.1f} | {median(processor):.1f} |",
            flush=True,
        )
    if not arguments.names or "sensitivity" in arguments.names:
        sensitivity(arguments.seeds)


if __name__ == "__main__":
    main()
