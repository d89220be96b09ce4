"""Print the valley test's measured rates: `python -m benchmarks.valley STUDY`."""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np

import tocluster as tc
from benchmarks.valley import held_out
from benchmarks.valley.populations import HARDEST, ONE_GROUP, SEVERAL_GROUPS, Draw
from tocluster._core.scaling import standardize
from tocluster._core.seeds import stream
from tocluster.clusterability.published import battery
from tocluster.clusterability.valley import valley_test
from tocluster.clusterability.valley.depth import measure
from tocluster.clusterability.valley.groups import default_min_group

ALPHA = 0.05
_LARGE = 100_000  # values; such a population gets a tenth of the runs
_PUBLISHED_ROWS = 300


def _rate(draw: Draw, pvalue: Callable[[np.ndarray], float], runs: int) -> float:
    rng = np.random.default_rng(2)
    runs = max(runs // 10, 10) if draw(rng).size > _LARGE else runs
    return float(np.mean([pvalue(draw(rng)) <= ALPHA for _ in range(runs)]))


def _valley(values: np.ndarray) -> float:
    return valley_test(values, min_group=None, rng=stream(0)).pvalue


def _published(name: str, values: np.ndarray) -> float:
    rng = np.random.default_rng(0)
    return battery.pvalue_of(name, standardize(rng.permutation(values)[:_PUBLISHED_ROWS]), rng)


def rates(runs: int) -> None:
    """How often each test says yes; the published ones get a tenth of the runs."""
    print("| Population | Valley |", " | ".join(battery.RECOMMENDED), "|")
    print("|---|" + "--:|" * (1 + len(battery.RECOMMENDED)))
    for title, populations, summary in (
        ("Worst false-alarm rate", ONE_GROUP, np.max),
        ("Mean power", SEVERAL_GROUPS, np.mean),
    ):
        table = []
        for name, draw in populations.items():
            others = (partial(_published, test) for test in battery.RECOMMENDED)
            row = [_rate(draw, _valley, runs)]
            table.append(row + [_rate(draw, test, runs // 10) for test in others])
            print(_line(name, table[-1]), flush=True)
        print(_line(f"**{title}**", summary(table, axis=0)))


def _line(name: str, rates: list[float]) -> str:
    return f"| {name} | {rates[0]:.3f} | " + " | ".join(f"{r:.2f}" for r in rates[1:]) + " |"


def hardest(runs: int) -> None:
    """False alarms where the test is weakest."""
    _valley_rates(HARDEST, runs)


def fresh(runs: int) -> None:
    """False alarms, then power, on the populations that were written last."""
    _valley_rates(held_out.ONE_GROUP, runs)
    _valley_rates(held_out.SEVERAL_GROUPS, runs)


def _valley_rates(populations: dict[str, Draw], runs: int) -> None:
    print("| Population | Valley |\n|---|--:|")
    for name, draw in populations.items():
        print(f"| {name} | {_rate(draw, _valley, runs):.3f} |", flush=True)


def calibration(runs: int) -> None:
    """How often one uniform view's p-values fall under a level, for the split and the scan."""
    rng, levels = np.random.default_rng(3), (0.05, 0.01, 0.001)
    ways = [f"{way} at {level}" for way in ("Split", "Scan") for level in levels]
    print("| Rows |", " | ".join(ways), "|\n|--:|" + "--:|" * len(ways))
    for n in (10, 20, 50, 200, 1000):
        pvalues = measure(rng.random((20 * runs, n)), default_min_group(n)).pvalues
        shares = [(way <= level).mean() for way in pvalues.T for level in levels]
        print(f"| {n:,} |", " | ".join(f"{share:.4f}" for share in shares), "|")


def seeds(runs: int) -> None:
    """How often another seed gives the verdict of seed 0, where that p is not from 0.01 to 0.2."""
    rng, agreement = np.random.default_rng(4), []
    for draw in (ONE_GROUP | SEVERAL_GROUPS).values():
        for _ in range(runs // 200):
            values = draw(rng)
            if values.size <= _LARGE and (first := tc.check(values)).valley.ties:
                others = (tc.check(values, rng=seed).clusterable for seed in range(1, 21))
                if not 0.01 <= first.pvalue <= 0.2:
                    agreement.append(np.mean([other == first.clusterable for other in others]))
    print(
        f"{len(agreement)} data sets with ties, 20 seeds each: {np.mean(agreement):.1%} agree, "
        f"and {np.min(agreement):.0%} in the worst"
    )


if __name__ == "__main__":
    studies = {study.__name__: study for study in (rates, hardest, fresh, calibration, seeds)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("--runs", type=int, default=1000, help="data sets for each population")
    arguments = parser.parse_args()
    studies[arguments.study](arguments.runs)
