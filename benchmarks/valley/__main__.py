"""Print the valley test's measured rates: `python -m benchmarks.valley STUDY`."""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score

import tocluster as tc
from benchmarks.valley import further, populations, prepared
from benchmarks.valley.fit import fit
from benchmarks.valley.populations import ONE_GROUP, SEVERAL_GROUPS, Draw
from benchmarks.valley.rules import RULES, is_found
from benchmarks.valley.shapes import SHAPES
from tocluster._core.scaling import standardize
from tocluster.clusterability.published import battery
from tocluster.clusterability.valley.depth import measure
from tocluster.clusterability.valley.groups import default_min_group

ALPHA = 0.05
_LARGE = 100_000  # values; such a population gets a tenth of the runs
_PUBLISHED_ROWS = 300
_SETS = {
    "Shapes, tails, items and recording": (ONE_GROUP, SEVERAL_GROUPS),
    "Clinic records, sliders, ranks, counts": (further.ONE_GROUP, further.SEVERAL_GROUPS),
    "Prepared by an analyst": (prepared.ONE_GROUP, prepared.SEVERAL_GROUPS),
    "The hardest that we know": (populations.HARDEST, {}),
}


def _rate(draw: Draw, says_yes: Callable[[np.ndarray], bool], runs: int, seed: int = 2) -> float:
    rng = np.random.default_rng(seed)
    runs = max(runs // 10, 5) if draw(rng).size > _LARGE else runs
    return float(np.mean([says_yes(draw(rng)) for _ in range(runs)]))


def rates(runs: int) -> None:
    """Each population gets a tenth of the runs; a single group that looks doubtful, all afresh."""
    summary = "| Populations | Single groups | Mean false alarms | Over 0.065 | Several groups |"
    summary += " Mean power |\n|---|--:|--:|---|--:|--:|"
    for title, (single, several) in _SETS.items():
        found = {}
        for name, draw in (single | several).items():
            found[name] = _rate(draw, is_found, runs // 10)
            if name in single and found[name] > 0.7 * ALPHA:
                found[name] = _rate(draw, is_found, runs, seed=3)
            print(f"{name}: {found[name]:.3f}", flush=True)
        over = "; ".join(f"{name} ({found[name]:.2f})" for name in single if found[name] > 0.065)
        power = f"{np.mean([found[name] for name in several]):.2f}" if several else ""
        summary += f"\n| {title} | {len(single)} | {np.mean([found[x] for x in single]):.3f} |"
        summary += f" {over or 'None'} | {len(several) or ''} | {power} |"
    print(summary)


def published(runs: int) -> None:
    """The published tests on the first set of populations, with a tenth of the runs."""

    def says_yes(name: str, values: np.ndarray) -> bool:
        rng = np.random.default_rng(0)
        some = standardize(rng.permutation(values)[:_PUBLISHED_ROWS])
        return battery.pvalue_of(name, some, rng) <= ALPHA

    print("| Test | Worst false-alarm rate | Mean power |\n|---|--:|--:|")
    for name in battery.RECOMMENDED:
        single, several = (
            [_rate(draw, partial(says_yes, name), runs // 10) for draw in each.values()]
            for each in (ONE_GROUP, SEVERAL_GROUPS)
        )
        print(f"| {name} | {max(single):.2f} | {np.mean(several):.2f} |", flush=True)


def rules(runs: int) -> None:
    """How often the answer is right with each rule and without it, in a tenth of the runs."""
    print("| Rule | Population | With | Without |\n|---|---|--:|--:|")
    for name, rule in RULES.items():
        shares = (f"{rule.share(runs // 10, on=on):.2f}" for on in (True, False))
        print(f"| {name} | {rule.population} |", " | ".join(shares), "|", flush=True)


def shapes(runs: int) -> None:
    """The adjusted Rand index of the default and of HDBSCAN, in a hundredth of the runs."""
    print("| Shape | Default | HDBSCAN |\n|---|--:|--:|")
    methods, table = (tc.Clustering(), HDBSCAN(15, copy=True)), []
    for name, draw in SHAPES.items():
        scores = []
        for values, truth in map(draw, map(np.random.default_rng, range(100, 100 + runs // 100))):
            labels = (method.fit_predict(standardize(values)) for method in methods)
            scores.append([adjusted_rand_score(truth[truth >= 0], x[truth >= 0]) for x in labels])
        table.append(np.mean(scores, axis=0))
        print(f"| {name} | {table[-1][0]:.2f} | {table[-1][1]:.2f} |", flush=True)
    print("| **Mean** | {:.2f} | {:.2f} |".format(*np.mean(table, axis=0)))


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
    studies = {x.__name__: x for x in (rates, published, shapes, rules, fit, calibration, seeds)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("--runs", type=int, default=1000, help="data sets for each population")
    arguments = parser.parse_args()
    studies[arguments.study](arguments.runs)
