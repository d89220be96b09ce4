"""Wall time and peak memory of whole commands, and the page's waiting times.

    python -m benchmarks.interfaces [PART_OF_A_NAME ...]

Memory is the process's peak resident size, so this needs Linux or macOS.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path
from statistics import median

import numpy as np

TOCLUSTER = [sys.executable, "-m", "tocluster"]
COMMANDS = [
    "--help",
    "check example:iris",
    "check example:attitude",
    "check 200x10-one.csv",
    "check 10000x10.csv --all",
    "check 1000000x20.npy",
    "check 500x20000.npy",
    "analyze example:iris",
    "analyze 1000x15.csv --report report.html",
    "analyze 1000x15.csv --compare",
    "analyze 10000x15.csv --report report.html",
    "analyze 100000x50.csv --out rows.csv",
    "analyze 1000000x20.npy",
    "analyze 500x20000.npy",
    "power --delta 4 --n 160 --features 10",
    "power --delta 4 --n 160 --cluster kmeans --rule silhouette --sims 10000",
    "classes 1000x15.csv",
    "plan --delta 4 --features 15",
    "plan --delta 3 --features 15 --correlation 0.3 --goal accuracy",
    "simulate --n 100000 --features 20 --out sample.csv",
]
FIRST_RUNS = ["check example:iris", "power --n 80 --sims 10", "analyze example:iris"]


def _write(path):
    """ROWSxFEATURES.csv or .npy: groups of 60%, 39% and 1%, or with "-one" a single group."""
    import pandas as pd

    import tocluster as tc

    n, p = map(int, path.stem.removesuffix("-one").split("x"))
    delta = 0 if path.stem.endswith("-one") else 8 if p < 1000 else 25
    population = tc.Population(weights=(0.6, 0.39, 0.01), delta=delta, n_features=p)
    values = population.sample(n, rng=0).values
    if path.suffix == ".npy":
        np.save(path, values)
    else:
        pd.DataFrame(values).add_prefix("x").to_csv(path, index=False, float_format="%.4f")


def _measure(command, **environment):
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | environment, **quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{shlex.join(command)} failed")
    return time.perf_counter() - start, usage.ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def _warm(command):
    """The median of five runs after a first; of one, where a run takes over three seconds."""
    repeats = 5 if _measure(command)[0] < 3 else 1
    return map(median, zip(*(_measure(command) for _ in range(repeats)), strict=True))


def _row(name, seconds, megabytes=None):
    memory = "" if megabytes is None else f"{megabytes:,.0f} MB"
    print(f"| {name} | {seconds:.2f} s | {memory} |", flush=True)


def _page():
    from playwright.sync_api import sync_playwright

    command = [*TOCLUSTER, "app", "--no-browser"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app,
        sync_playwright() as p,
    ):
        try:
            address = app.stdout.readline().strip()
            page = p.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.set_default_timeout(300_000)
            rounds = [dict(_journeys(page, address, seed)) for seed in range(4)][1:]
        finally:
            app.terminate()
    for name in rounds[0]:
        _row(f"Page: {name}", median(times[name] for times in rounds))


def _journeys(page, address, seed):
    """Each round has its own seed, since the page remembers what it has worked out."""

    def waits(button, selectors):
        start = time.perf_counter()
        page.get_by_role("button", name=button, exact=True).click()
        for name, selector in selectors.items():
            page.wait_for_selector(selector)
            yield name, time.perf_counter() - start

    page.goto(f"{address}analyse?rng={seed}")
    yield from waits("iris", {"iris is read": ".account"})
    yield from waits("Analyse", {"its verdict": ".headline", "its whole analysis": ".downloads"})
    page.wait_for_load_state("networkidle")
    page.goto(f"{address}plan?rng={seed}")
    yield from waits("Find the sample size", {"the default plan": ".headline"})
    page.wait_for_load_state("networkidle")


def main(*parts):
    def wanted(name):
        return not parts or any(part in name for part in parts)

    print("| What | Time | Peak memory |\n|---|--:|--:|")
    if wanted("import"):
        code = "import sklearn.cluster, pandas"
        _row(f'For scale: `python -c "{code}"`', *_warm([sys.executable, "-c", code]))
    for line in filter(wanted, COMMANDS):
        arguments = shlex.split(line)
        if arguments[1:] and arguments[1][0].isdigit() and not Path(arguments[1]).exists():
            # In its own process: a child's peak memory counts from its parent's size.
            code = f"from benchmarks.interfaces import Path, _write; _write(Path({arguments[1]!r}))"
            root = str(Path(__file__).resolve().parent.parent)
            _measure([sys.executable, "-c", code], PYTHONPATH=root)
        _row(f"`{line}`", *_warm([*TOCLUSTER, *arguments]))
    for line in FIRST_RUNS if wanted("first") else []:
        cache = tempfile.mkdtemp(dir=".")
        _row(
            f"First run ever: `{line}`",
            *_measure([*TOCLUSTER, *line.split()], NUMBA_CACHE_DIR=cache),
        )
    if wanted("page"):
        _page()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        main(*sys.argv[1:])
