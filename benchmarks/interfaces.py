"""Wall time, processor time and peak memory of whole commands, and the page's waiting times.

    python -m benchmarks.interfaces [PART_OF_A_NAME ...]
    python -m benchmarks.interfaces --tables FOLDER       # analyze with a report, on each file

Memory is the process's peak resident size, so this needs Linux or macOS. Memory and processor time
leave out worker processes, such as the one that draws a small table's figures.
"""

import argparse
import os
import re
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
    "analyze 500x20000.npy --report report.html",
    "analyze 500x20000.csv --report report.html",
    "analyze 500x20000-one.npy --report report.html",
    "analyze 500x20000-one.csv --report report.html",
    "check 600x20-mixed.csv",
    "check 30000x30-mixed.csv",
    "analyze 600x20-mixed.xlsx --report report.html --out rows.xlsx --table1 table1.xlsx",
    "analyze 600x20-mixed.csv --adjust age,sex --outcomes score --survival days,died",
    "analyze 600x20-mixed.csv --figures figures",
    "analyze 2500x24-items.csv --report report.html",
    "analyze 30000x30-mixed.csv --report report.html --out rows.csv",
    "analyze 30000x30-mixed.xlsx --out rows.xlsx",
    "analyze 30000x30-mixed.csv --adjust age,sex --outcomes score --survival days,died",
    "predict 600x20-mixed.json 600x20-mixed.csv --out rows.csv",
    "predict 30000x30-mixed.json 1000000x30-mixed.csv --out rows.csv",
    "replicate 600x20-mixed.json 800x20-mixed.csv --report report.html",
    "replicate 30000x30-mixed.json 40000x30-mixed.csv",
    "classes 600x20-mixed.csv --report report.html",
    "classes 2500x24-items.csv",
    "effect 0.3x20 0.5x12 --correlation 0.3",
    "power --delta 4 --n 160 --features 10",
    "power --delta 4 --n 160 --cluster kmeans --rule silhouette --sims 10000",
    "classes 1000x15.csv",
    "plan --delta 4 --features 15",
    "plan --delta 3 --features 15 --correlation 0.3 --goal accuracy",
    "simulate --n 100000 --features 20 --out sample.csv",
    "simulate --n 1000000 --features 10 --distribution likert --missing 0.1 --out sample.csv",
]
FILE = re.compile(r"(\d+)x(\d+)(?:-(\w+))?\.\w+")
FIRST_RUNS = [
    "check example:iris",
    "analyze example:iris",
    "analyze 300x12-items.csv",
    "analyze 300x12-mixed.csv",
    "power --n 80 --sims 10",
    "plan --delta 4 --features 10",
]


def _table(n, p, kind):
    """Groups of 60%, 39% and 1%; "one" group; two in five-point "items"; or "mixed" patients."""
    import pandas as pd

    import tocluster as tc
    from benchmarks.mixed_scale import patients

    if kind == "items":
        items = tc.Population(delta=5, n_features=p, distribution="likert", missing=0.05)
        return pd.DataFrame(items.sample(n, rng=0).values).add_prefix("q")
    if kind == "mixed":
        (frame, group), rng = patients(n, seed=n, categories=10), np.random.default_rng(0)
        about = {
            "patient": [f"P{i:07}" for i in range(n)],
            "age": rng.integers(18, 90, n),
            "sex": rng.choice(["f", "m"], n),
            "score": group + rng.normal(size=n),
            "days": rng.exponential(300 + 100 * group).round() + 1,
            "died": rng.integers(2, size=n),
        }
        return pd.DataFrame(about).join(frame.iloc[:, np.arange(p) * 50 // p])
    delta = 0 if kind == "one" else 8 if p < 1000 else 25
    population = tc.Population(weights=(0.6, 0.39, 0.01), delta=delta, n_features=p)
    return pd.DataFrame(population.sample(n, rng=0).values).add_prefix("x")


def _write(path):
    """ROWSxFEATURES-KIND.csv, .xlsx or .npy; as .json, the model of such a table."""
    import tocluster as tc

    n, p, kind = FILE.fullmatch(path.name).groups()
    frame = _table(int(n), int(p), kind)
    if path.suffix == ".npy":
        np.save(path, np.ascontiguousarray(frame))
    elif path.suffix == ".json":
        data = tc.read(frame, columns=list(frame.filter(regex="^v")))
        tc.analyze(data, resamples=0).model.save(path, include_rows=True)
    elif path.suffix == ".xlsx":
        frame.round(4).to_excel(path, index=False)
    else:
        frame.round(4).to_csv(path, index=False)


def _arguments(line):
    """A command's words, once the files that they name are there."""
    arguments, root = shlex.split(line), str(Path(__file__).resolve().parent.parent)
    for name in filter(FILE.fullmatch, arguments):
        if not Path(name).exists():  # in its own process: a child's peak counts from its parent's
            code = f"import sys; sys.path[0] = {root!r}; from benchmarks import interfaces as x"
            _measure([sys.executable, "-c", f"{code}; x._write(x.Path({name!r}))"])
    if arguments[0] in ("analyze", "check", "classes") and "-mixed" in line:
        p = int(FILE.fullmatch(arguments[1])[2])
        arguments += ["--columns", ",".join(f"v{j * 50 // p}" for j in range(p))]
    return arguments


def _measure(command, **environment):
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | environment, **quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{shlex.join(command)} failed")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes


def _warm(command, repeats):
    """The median of some runs after a first; of one, where a run takes over three seconds."""
    first = _measure(command)
    runs = [_measure(command) for _ in range(repeats if first[0] < 3 else min(repeats, 1))]
    return map(median, zip(*runs or [first], strict=True))


def _row(name, seconds, processor=None, megabytes=None):
    rest = " | " if processor is None else f"{processor:.2f} s | {megabytes:,.0f} MB"
    print(f"| {name} | {seconds:.2f} s | {rest} |", flush=True)


def _page(repeats):
    from playwright.sync_api import sync_playwright

    command = [*TOCLUSTER, "app", "--no-browser"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app,
        sync_playwright() as p,
    ):
        try:
            address = app.stdout.readline().strip()
            page = p.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.set_default_timeout(90_000)
            seeds = range(1 + min(repeats, 3))
            rounds = [dict(_journeys(page, address, seed)) for seed in seeds][bool(repeats) :]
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

    def uploads(name, title, selector):
        start = time.perf_counter()
        page.set_input_files("#upload-file", name)
        page.wait_for_selector(selector)
        yield title, time.perf_counter() - start

    def downloads(*titles):
        for title in titles:
            start = time.perf_counter()
            with page.expect_download() as download:
                page.get_by_role("link", name=title, exact=True).click()
            download.value.path()
            yield title, time.perf_counter() - start

    for name in "600x20-mixed.csv", "30000x30-mixed.csv":
        _arguments(name)
        page.goto(f"{address}analyse?rng={seed}")
        yield from uploads(name, f"{name} is read", ".account")
        stages = {f"{name}, verdict": ".headline", f"{name}, whole analysis": ".downloads"}
        yield from waits("Analyse", stages)
        page.wait_for_load_state("networkidle")
        files = "Report", "Your rows (Excel)", "Your rows (CSV)", "Table 1", "Figures", "JSON"
        yield from ((f"{name}, {title}", seconds) for title, seconds in downloads(*files))
        page.get_by_role("button", name="Use this model on another file").click()
        page.wait_for_selector("#model .account")
        yield from uploads(name, f"{name} is read for its model", "#task")
        yield from waits("Assign the rows", {f"{name}, rows assigned": ".downloads"})
    page.goto(f"{address}analyse?rng={seed}")
    yield from waits("iris", {"iris is read": ".account"})
    yield from waits("Analyse", {"its verdict": ".headline", "its whole analysis": ".downloads"})
    page.wait_for_load_state("networkidle")
    page.goto(f"{address}plan?rng={seed}")
    yield from waits("Find the sample size", {"the default plan": ".headline"})
    page.wait_for_load_state("networkidle")


def main(parts, tables, repeats):
    def wanted(name):
        return any(part in name for part in parts) if parts else not tables

    print("| What | Time | Processor time | Peak memory |\n|---|--:|--:|--:|")
    if wanted("import"):
        code = "import sklearn.cluster, pandas"
        _row(f'For scale: `python -c "{code}"`', *_warm([sys.executable, "-c", code], repeats))
    for line in filter(wanted, COMMANDS):
        _row(f"`{line}`", *_warm([*TOCLUSTER, *_arguments(line)], repeats))
    for path in tables:
        command = [*TOCLUSTER, "analyze", str(path), "--report", "report.html"]
        _row(f"`analyze {path.name} --report report.html`", *_warm(command, repeats))
    for line in FIRST_RUNS if wanted("first") else []:
        cache = tempfile.mkdtemp(dir=".")
        _row(
            f"First run ever: `{line}`",
            *_measure([*TOCLUSTER, *_arguments(line)], NUMBA_CACHE_DIR=cache),
        )
    if wanted("page"):
        _page(repeats)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help="only the rows whose name holds one of these")
    parser.add_argument("--tables", type=Path, help="a folder of data files to analyse")
    parser.add_argument("--repeats", type=int, default=5, help="after a first run; 0 times that")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the generated files")
    asked = parser.parse_args()
    tables = sorted(asked.tables.resolve().iterdir()) if asked.tables else []
    with tempfile.TemporaryDirectory() as folder, chdir(asked.keep or folder):
        main(asked.parts, tables, asked.repeats)
