"""Run every command but `app` with random options and small hostile tables.

    python -m benchmarks.fuzz [--first 0] [--cases 500] [--command analyze]

A case passes if it gives a result (strict JSON, or text without NaN, and no warning), or status 2
with a short message. A case is known by its number: `--first N --cases 1` runs it again.
"""

import _thread
import argparse
import io
import json
import random
import re
import shlex
import sys
import tempfile
import threading
import traceback
import warnings
from collections import Counter
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np

from tocluster.cli import run
from tocluster.clusterability.published.battery import NAMES
from tocluster.pipeline.clusterers import CLUSTERERS
from tocluster.pipeline.rules import RULES

SECONDS, MEMORY = 20, 4 * 2**30
NONSENSE = ["0", "-1", "1e-300", "1e300", "nan", "inf", "", " ", "x", "1,", "2-1", "é", "0.5", "1"]
NONSENSE += ["9" * 25, "1,2,3", "[b]", "\x1b[31m"]

# Each option's sensible values, with spaces between them; a switch has none.
READING = {
    "columns": "a a,b a:c b,a,a g",
    "exclude": "a b,c g",
    "missing": "-999 none a=1 0",
    "levels": "low,high",
    "header": "0 1 2",
    "separator": ", ; tab space",
    "decimal": ". ,",
    "encoding": "utf-8 utf-16 cp1250",
    "sheet": "1",
    "transpose": "",
}
PIPELINE = {
    "no-scale": "",
    "reduce": "none pca mds",
    "dimensions": "1 2 3 10",
    "cluster": " ".join(CLUSTERERS),
    "k": "1 2 3 2-4 1-3 7 50",
    "rule": " ".join(RULES),
    "select": "silhouette bic valleys calinski-harabasz",
    "alpha": "0.001 0.1 0.5",
    "threshold": "0.1 0.9",
    "min-group": "1 2 0.1 0.49 30",
    "starts": "1 3",
    "mixture-covariance": "full tied diagonal spherical",
    "neighbors": "1 3 100",
}
POPULATION = {
    "groups": "1 2 3 5",
    "weights": "0.1,0.9 1,1,1 0.001,0.999",
    "features": "1 2 3 12",
    "delta": "0 0.01 3 8 1000",
    "effects": "0.5 0.3x4,2 published 0,0 -1,2",
    "effect-rate": "0.75 12",
    "centroids": "0,0;5,0 0;0 0;3;9 t.csv",
    "informative": "1 2",
    "direction": "same alternating",
    "layout": "line planar equidistant",
    "correlation": "0.5 -0.9 0.999 random factor 1,.5;.5,1 t.csv",
    "strength": "0.1 0.95",
    "factors": "1 5",
    "sd": "1,3 0.001 1000",
    "covariance": "1,0;0,2 1,1;1,1",
    "distribution": "skewed heavy-tailed likert binary normal,binary",
    "categories": "2 7",
    "answers": "0.9,0.1 0.2,0.3,0.5",
    "reliability": "0.05 0.8",
    "sizes": "random fixed",
    "structure-seed": "3",
    "pilot": "t.csv",
    "labels": "g a",
}
PUBLISHED = {
    "all": "",
    "test": " ".join(NAMES),
    "no-scale": "",
    "ties": "keep spread",
    "distance": "cityblock jaccard gower precomputed cosine correlation mahalanobis",
    "modes": "1 2 9",
    "simulate": "",
    "penalty": "0.1 50",
    "exponent": "1 3",
    "max-rows": "4 10",
    "alpha": "0.001 0.5",
    "min-group": "1 2 0.3 30",
}
OUTPUT = {"report": "r.html t.csv", "figures": "figures", "figure-format": "svg", "seed": "1 7"}
TABLES = "o.csv o.xlsx t.csv"

# A command's arguments that keep it quick, and its options. Those listed twice come up more often.
COMMANDS = {
    "check": ("t.csv --resamples 99", [PUBLISHED, PUBLISHED, READING]),
    "analyze": (
        "t.csv --jobs 1 --resamples 3",
        [PIPELINE, PIPELINE, READING, {"out": TABLES, "labels": "g a", "compare": ""}],
    ),
    "power": (
        "--jobs 1 --sims 10 --n 24",
        [POPULATION, PIPELINE, {"n": "3 5 12,30", "detection-only": "", "table": TABLES}],
    ),
    "plan": (
        "--jobs 1 --sims 40 --max-n 60",
        [POPULATION, PIPELINE, {"target": "0.5 0.99", "goal": "k accuracy", "max-n": "5 12"}],
    ),
    "plan --n 30": (
        "--jobs 1 --sims 40",
        [POPULATION, PIPELINE, {"solve": "delta features", "save-study": "s.toml"}],
    ),
    "effect": ("", [POPULATION, {"effects": "0.5 0.3x20,0.8 published"}]),
    "simulate": (
        "",
        [POPULATION, POPULATION, {"n": "1 2 30", "out": TABLES, "scenario": "1 20 31 32"}],
    ),
    "reproduce clusterability": (
        "--jobs 1 --sims 2 --table 1 --rows 1",
        [{"rows": "2 12 29-31 40", "no-curves": "", "out": TABLES, "sims": "1"}],
    ),
    "reproduce power": (
        "--jobs 1 --sims 1 --study fuzzy",
        [{"size": "quick", "out": TABLES, "sims": "2"}],
    ),
}
WEIGHTS = [20, 25, 20, 6, 5, 8, 12, 1, 0.3]

COLUMNS = [
    lambda rng, n: rng.normal(size=n),
    lambda rng, n: rng.normal(size=n) + 12 * (np.arange(n) % 2),
    lambda rng, n: rng.normal(size=n) + 12 * (np.arange(n) % 3),
    lambda rng, n: rng.integers(1, 6, n),
    lambda rng, n: rng.integers(0, 2, n),
    lambda rng, n: np.arange(n) % 2 * 7.5,
    lambda rng, n: (np.arange(n) == 1) * 1.5,
    lambda rng, n: np.arange(n) / 2,
    lambda rng, n: rng.standard_cauchy(n) ** 3,
    lambda rng, n: rng.normal(size=n) * 10.0 ** rng.choice([-300, -160, -20, 20, 160, 300]),
    lambda rng, n: 1e12 + rng.normal(size=n) / 1000,
    lambda rng, n: np.full(n, 3),
]
CELLS = ["", "NA", "inf", "-999", "<5", "x", '"', "1e999", "1,5", "12%", "\0", "Total", "=1+1"]
ODD_NAMES = [
    "",
    "a",
    "$x^$",
    "[/b]",
    "<b>",
    "=1",
    "😀",
    "\x1b[2J",
    "cluster",
    "名",
    "{}",
    "_x",
    "%s",
]


def hostile_table(seed):
    """A small table: awkward numbers, and sometimes awkward names and cells."""
    rng, pick = np.random.default_rng(seed), random.Random(seed)
    n, p = (
        pick.choice([0, 1, 2, 3, 4, 6, 9, 13, 13, 20, 20, 20, 30, 30, 40, 40, 70, 70]),
        pick.choice([1, 2, 3, 3, 26]),
    )
    kinds = pick.choices(COLUMNS, [6, 6, 3] + [1] * (len(COLUMNS) - 3), k=pick.choice([1, p, p]))
    columns = [kinds[j % len(kinds)](rng, n).tolist() for j in range(p)]
    if pick.random() < 0.15:
        columns[-1] = columns[0]
    names = [pick.choice(ODD_NAMES) if pick.random() < 0.15 else chr(97 + j) for j in range(p)]
    groups = pick.choice([["low", "high"], ["$a^$", "<i>", "=1", ""], ["one"], range(100)])
    rows = [[*map(str, row), str(pick.choice(groups))] for row in zip(*columns, strict=True)]
    if pick.random() < 0.1:
        rows = rows[:3] * 8
    for row in rows if pick.random() < 0.2 else ():
        if pick.random() < 0.1:
            row[pick.randrange(p)] = pick.choice(CELLS)
    separator = pick.choice(",,,;\t")
    return "".join(separator.join(row) + "\n" for row in [[*names, "g"], *rows])


def arguments_of(seed, command=None):
    """A command line."""
    pick = random.Random(f"arguments {seed}")
    name = command or pick.choices(list(COMMANDS), WEIGHTS)[0]
    quick, groups = COMMANDS[name]
    fixed, *pairs = f" {name} {quick}".split(" --")
    options = dict(pair.split() for pair in pairs)
    for _ in range(pick.choice([0, 1, 1, 2, 2, 3, 4])):
        group = OUTPUT if pick.random() < 0.06 else pick.choice(groups)
        flag, values = pick.choice(list(group.items()))
        choices = NONSENSE if pick.random() < 0.12 else values.split()
        options[flag] = pick.choice(choices) if values else None
    if pick.random() < 0.4:
        options["json"] = None
    typed = [
        f"--{flag}" + ("" if value is None else f"={value}") for flag, value in options.items()
    ]
    return [*fixed.split(), *typed]


def run_case(seed, command=None, seconds=SECONDS):
    """Run one case in a folder of its own. Returns its outcome, and the fault if there is one."""
    arguments, table = arguments_of(seed, command), hostile_table(seed).encode()
    out, err, timer = io.StringIO(), io.StringIO(), threading.Timer(seconds, _thread.interrupt_main)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("t.csv").write_bytes(table)
        try:
            with redirect_stdout(out), redirect_stderr(err), warnings.catch_warnings():
                warnings.simplefilter("error")
                timer.start()
                status = run(arguments)
            fault = _fault(arguments, status, out.getvalue(), err.getvalue())
        except KeyboardInterrupt:
            if timer.is_alive() and not timer.finished.wait(0.1):
                raise
            status, fault = None, f"It took more than {seconds} s."
        except Exception:
            status, fault = None, traceback.format_exc(limit=-4)
        finally:
            timer.cancel()
        is_input = re.search(r"(?: |pilot=|centroids=|correlation=)t\.csv", " ".join(arguments))
        if is_input and Path("t.csv").read_bytes() != table:
            fault = "The input was overwritten."
    if fault:
        return "fault", f"Case {seed}: tocluster {shlex.join(arguments)}\n{fault}"
    return "refused" if status else "result", ""


def _fault(arguments, status, out, err):
    if "\x1b" in out + err:
        return "A terminal escape was printed."
    if status:
        clear = status == 2 and not out and 10 < len(err.partition("tocluster: ")[2]) < 700
        return "" if clear and "`" not in err else f"Status {status} with: {err}"
    if "--json" in arguments:
        json.loads(out, parse_constant=int)  # which refuses NaN and Infinity
        return ""
    if not out.strip():
        return "Nothing was printed."
    typed_nan = any(argument.endswith(("=nan", "=inf")) for argument in arguments)
    found = re.search(r".*(?<![\w'])(nan|inf)(?![\w']).*", out)
    return f"The result says: {found[0]}" if found and not typed_nan else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--cases", type=int, default=500)
    parser.add_argument("--command", choices=COMMANDS)
    asked = parser.parse_args()
    if sys.platform == "linux":  # other systems do not enforce the limit
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    outcomes = Counter()
    for seed in range(asked.first, asked.first + asked.cases):
        outcome, fault = run_case(seed, asked.command)
        outcomes[outcome] += 1
        if fault:
            print(fault, flush=True)
    print(dict(outcomes))
    sys.exit(bool(outcomes["fault"]))


if __name__ == "__main__":
    main()
