"""How busy a Dask cluster's workers are across the cells of a grid, and that results are the same.

Run `python -m benchmarks.dask_grid [PART_OF_A_NAME ...] [--workers 2]`. It starts a cluster of its
own on this computer. A worker is busy while it runs a batch, from the grid's first to its last.
"Working" is the workers' processor time. "Sending" is that of the caller and the scheduler, which
no number of workers can shorten.
"""

import argparse
import time

from distributed import Client, LocalCluster

import tocluster as tc

KMEANS = tc.Pipeline(cluster="kmeans", rule="silhouette")
GRIDS = {
    "default and k-means, 10 cells": (
        tc.Population(n_features=10),
        {"n_sims": 400},
    ),
    "60 cells of 10 data sets": (
        tc.Population(n_features=10),
        {"n": range(100, 300, 10), "delta": (3, 4, 5), "pipelines": tc.Pipeline(), "n_sims": 10},
    ),
    "k-means alone, 2 features": (
        tc.Population(),
        {"delta": (2, 3, 4), "pipelines": KMEANS, "n_sims": 2_000},
    ),
    "small and large cells": (
        tc.Population(n_features=15),
        {"n": (30, 100, 300, 3_000), "pipelines": tc.Pipeline(), "n_sims": 60},
    ),
    "bootstrap tests of classes": (
        tc.Population(probabilities=[[0.75] * 6, [0.25] * 6]),
        {
            "n": (60, 100, 140),
            "pipelines": tc.Pipeline(cluster="classes", rule="blrt"),
            "n_sims": 20,
        },
    ),
}


def warm_up(name):
    population, options = GRIDS[name]
    tc.power_grid(population, **options | {"n": 60, "delta": None, "n_sims": 4}, n_jobs=1)


def measure(name, client):
    population, options = GRIDS[name]
    warm_up(name)
    client.run(warm_up, name)
    start = time.process_time()
    alone = tc.power_grid(population, **options, n_jobs=1)
    one_thread, start = time.process_time() - start, time.perf_counter()
    work = -sum(client.run(time.process_time).values())
    since, own = time.time(), time.process_time()
    client.get_task_stream(count=1)  # starts the record
    spread = tc.power_grid(population, **options, dask=client.scheduler.address)
    on_dask, own = time.perf_counter() - start, time.process_time() - own
    work += sum(client.run(time.process_time).values())
    spans = {worker: [] for worker in client.nthreads()}
    for task in client.get_task_stream(start=since):
        runs = (x for x in task["startstops"] if x["action"] == "compute" and x["start"] > since)
        spans[task["worker"]] += [(run["start"], run["stop"]) for run in runs]
    moments = [moment for runs in spans.values() for span in runs for moment in span]
    busy = [sum(b - a for a, b in runs) / (max(moments) - min(moments)) for runs in spans.values()]
    same = "yes" if spread.to_dict() == alone.to_dict() else "NO"
    times = " | ".join(f"{seconds:.1f} s" for seconds in (one_thread, on_dask, work, own))
    return f"{name} | {times} | {min(busy):.0%} | {same}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--workers", type=int, default=2)
    asked = parser.parse_args()
    here = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=asked.workers, scheduler_kwargs=scheduler, **here) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        print("| Grid | One thread | Dask | Working | Sending | Least busy | Same results |")
        print("|---|--:|--:|--:|--:|--:|---|")
        for name in GRIDS:
            if any(part in name for part in asked.names or [""]):
                print(f"| {measure(name, client)} |", flush=True)


if __name__ == "__main__":
    main()
