"""Whether a default plan keeps its promise when the default analysis meets independent data.

Run `python -m benchmarks.plan_promises designs|pilots|bootstrap [PART_OF_A_NAME ...]`.
Each design is said twice: in the keywords that a user would give, and as a generator that is
written from the manual's words and shares no code with `Population`.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd

import tocluster as tc
from tocluster.planning.aim import N_SIMS

TARGET = 0.8


@dataclass(frozen=True)
class Design:
    said: dict[str, Any]
    shares: tuple[float, ...]
    rows: Callable[[np.ndarray, np.random.Generator], Any]
    """From each row's group to its features."""

    def study(self, n: int, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
        groups = rng.permutation(np.digitize((np.arange(n) + 0.5) / n, np.cumsum(self.shares)))
        return pd.DataFrame(self.rows(groups, rng)).add_prefix("v"), groups


def normal(means, r=0.0, then=lambda x, rng: x):
    """One common factor gives every pair of features the correlation r."""
    means = np.asarray(means, dtype=float)

    def rows(groups, rng):
        common, own = rng.normal(size=(len(groups), 1)), rng.normal(size=means[groups].shape)
        return then(means[groups] + r**0.5 * common + (1 - r) ** 0.5 * own, rng)

    return rows


def steps(effects, k=2):
    return np.outer(np.arange(k) - (k - 1) / 2, effects)


def triangle(side, p):
    """In a plane that is turned at random, as the manual does not say where it lies."""
    plane = np.linalg.qr(np.random.default_rng(0).normal(size=(p, 2)))[0]
    return side * np.array([[0, 0], [1, 0], [0.5, 0.75**0.5]]) @ plane.T


def five_points(x, rng):
    return np.digitize(x, [-1.5, -0.5, 0.5, 1.5]) + 1


def with_gaps(x, rng):
    return np.where(rng.random(x.shape) < 0.1, np.nan, x)


def heavy(means):
    def rows(groups, rng):
        noise = rng.normal(size=means[groups].shape)
        return means[groups] + noise / np.sqrt(rng.gamma(2.5, 0.4, (len(groups), 1)))

    return rows


def yes_no(chances):
    return lambda groups, rng: rng.binomial(1, np.asarray(chances)[groups])


def mixed(groups, rng):
    measures = normal(steps([2.0] * 3))(groups, rng)
    return np.column_stack([measures, yes_no([[0.85] * 4, [0.15] * 4])(groups, rng)])


HALVES, THIRDS = (0.5, 0.5), (1 / 3,) * 3
UNEVEN = [0.5] * 6 + [1.5] * 3 + [2.5]
DESIGNS = {
    "d = 1.3 on 10 features": Design(
        {"effects": 1.3, "n_features": 10}, HALVES, normal(steps([1.3] * 10))
    ),
    "d = 2 on 15 features, r = 0.2": Design(
        {"effects": 2, "n_features": 15, "correlation": 0.2}, HALVES, normal(steps([2] * 15), 0.2)
    ),
    "d = 1 on 14 features, r = 0.2, alternating": Design(
        {"effects": 1, "n_features": 14, "correlation": 0.2, "direction": "alternating"},
        HALVES,
        normal(steps([1, -1] * 7), 0.2),
    ),
    "60/30/10 at Δ = 5": Design(
        {"weights": (60, 30, 10), "delta": 5}, (0.6, 0.3, 0.1), normal(triangle(5, 2))
    ),
    "mild, moderate, severe: d = 2 on 6": Design(
        {"groups": 3, "effects": 2, "n_features": 6}, THIRDS, normal(steps([2] * 6, 3))
    ),
    "10/90, d = 2.5 on 4 features": Design(
        {"weights": (10, 90), "effects": 2.5, "n_features": 4}, (0.1, 0.9), normal(steps([2.5] * 4))
    ),
    "d = 2.5 on 3 of 12 features": Design(
        {"effects": 2.5, "informative": 3, "n_features": 12},
        HALVES,
        normal(steps([2.5] * 3 + [0] * 9)),
    ),
    "30/70, uneven effects": Design(
        {"weights": (30, 70), "effects": UNEVEN}, (0.3, 0.7), normal(steps(UNEVEN))
    ),
    "8 five-point items, d = 1.6": Design(
        {"effects": 1.6, "n_features": 8, "distribution": "likert"},
        HALVES,
        normal(steps([1.6] * 8), then=five_points),
    ),
    "5 skewed features, d = 2": Design(
        {"effects": 2, "n_features": 5, "distribution": "skewed"},
        HALVES,
        normal(steps([2] * 5), then=lambda x, rng: 40 * np.exp(x / 2)),
    ),
    "4 heavy-tailed features, d = 2.3": Design(
        {"effects": 2.3, "n_features": 4, "distribution": "heavy-tailed"},
        HALVES,
        heavy(steps([2.3] * 4)),
    ),
    "d = 1.8 on 6 features, 10% missing": Design(
        {"effects": 1.8, "n_features": 6, "missing": 0.1},
        HALVES,
        normal(steps([1.8] * 6), then=with_gaps),
    ),
    "60/40, 10 yes-no items, 0.85 or 0.15": Design(
        {"weights": (60, 40), "probabilities": [[0.85] * 10, [0.15] * 10]},
        (0.6, 0.4),
        yes_no([[0.85] * 10, [0.15] * 10]),
    ),
    "3 measures and 4 yes-no items": Design(
        {"effects": [2] * 3, "probabilities": [[0.85] * 4, [0.15] * 4]}, HALVES, mixed
    ),
}


def successes(design: Design, n: int, studies: int, rng: np.random.Generator) -> list[bool]:
    """Whether `analyze` finds the right number of clusters, in each of several studies."""
    found = (
        tc.analyze(design.study(n, rng)[0], resamples=0, rng=rng, n_jobs=1) for _ in range(studies)
    )
    # What could have been found takes most of the time after a no, and has no bearing on k.
    with mock.patch("tocluster.analysis.analyze.what_could_be_found", return_value=None):
        return [one.k == len(design.shares) for one in found]


def answer_alone(population: tc.Population, **options: Any) -> Any:
    """The default plan, less the figures beside its answer, which have no bearing on n."""
    with (
        mock.patch("tocluster.planning.variants.with_interval", lambda *given: given[1]),
        mock.patch("tocluster.planning.solvers.with_class_model", lambda aim, plan: plan),
        mock.patch("tocluster.planning.solvers.with_what_would_be_enough", lambda *given: given[1]),
    ):
        return tc.sample_size(population, what_if=False, n_jobs=1, **options)


def check_design(name: str, sims: int, studies: int) -> str:
    population = tc.Population(**DESIGNS[name].said)
    plan = answer_alone(population, n_sims=sims)
    if plan.n is None:
        return f"{name} | none | "
    real = np.mean(successes(DESIGNS[name], plan.n, studies, np.random.default_rng(1)))
    return f"{name} | {plan.n} | {real:.3f}"


def check_pilots(name: str, rows: int, pilots: int, sims: int, studies: int) -> str:
    design, rng, sizes, powers = DESIGNS[name], np.random.default_rng(rows), [], []
    for seed in range(pilots):
        data, groups = design.study(rows, rng)
        try:
            population = tc.Population.from_pilot(data, labels=groups)
        except tc.InputError:
            continue
        plan = answer_alone(population, n_sims=sims, rng=seed)
        if plan.n is not None:
            sizes.append(plan.n)
            powers.append(np.mean(successes(design, plan.n, studies, rng)))
    error = np.std(powers, ddof=1) / len(powers) ** 0.5
    return (
        f"{name} | {rows} | {pilots - len(sizes)} of {pilots} | {min(sizes)}–{max(sizes)} "
        f"| {np.mean(powers):.2f} ± {error:.2f}"
    )


CLASSES = {
    "two classes, 6 items": ((0.6, 0.4), [[0.68] * 6, [0.32] * 6], 100),
    "three classes, 8 items": (THIRDS, [[0.75] * 8, [0.25] * 8, [0.75] * 4 + [0.25] * 4], 100),
}


def check_bootstrap(name: str, sims: int, studies: int) -> str:
    """One null distribution for the design, against a bootstrap inside every study."""
    shares, chances, n = CLASSES[name]
    said, rng, k = (
        {"weights": shares, "probabilities": chances},
        np.random.default_rng(1),
        len(shares),
    )
    pipeline = tc.Pipeline(cluster="classes", rule="blrt")
    planned = tc.power(
        tc.Population(**said), n=n, pipeline=pipeline, n_sims=sims, null=False, n_jobs=1
    )
    nested = [
        tc.classes(
            Design(said, shares, yes_no(chances)).study(n, rng)[0],
            k=range(1, k + 2),
            starts=20,
            blrt=True,
            select="blrt",
            rng=rng,
            n_jobs=1,
        ).k
        for _ in range(studies)
    ]
    return f"{name} | {n} | {planned.found_k:.3f} | {np.mean(np.equal(nested, k)):.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["designs", "pilots", "bootstrap"])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--sims", type=int, default=N_SIMS, help="for each plan")
    parser.add_argument("--studies", type=int, default=1000, help="analysed at each planned n")
    parser.add_argument("--pilots", type=int, default=40)
    parser.add_argument("--rows", type=int, nargs="+", default=[30, 100], help="of a pilot")
    asked = parser.parse_args()
    names = [
        name
        for name in (CLASSES if asked.part == "bootstrap" else DESIGNS)
        if any(part in name for part in asked.names or [""])
    ]
    for name in names:
        for rows in asked.rows if asked.part == "pilots" else [0]:
            start = time.process_time()
            if rows:
                line = check_pilots(name, rows, asked.pilots, asked.sims, asked.studies)
            else:
                check = check_design if asked.part == "designs" else check_bootstrap
                line = check(name, asked.sims, asked.studies)
            print(f"| {line} | {time.process_time() - start:.0f} s |", flush=True)


if __name__ == "__main__":
    main()
