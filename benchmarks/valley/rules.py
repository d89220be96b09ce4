"""Each rule of the valley test and the default clusterer, and a population that fails without it.

The test suite holds every rule to this, so a rule that stops mattering has to go. Two answer to
public data that are not bundled: `SHARP` to the spirals "mk4" of Gagolewski (2022), and
`LEAST_SHRINKAGE` to the wheat seeds of Charytanowicz and others (2010).
"""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np
from sklearn.datasets import load_wine

import tocluster as tc
from benchmarks import missing_values
from benchmarks.valley import further, populations, prepared, shapes
from benchmarks.valley.populations import answers, apart, blobs, factor
from tocluster.clusterability.valley import constants
from tocluster.models.agreement import adjusted_rand
from tocluster.pipeline.run import Run

_VALLEY = "tocluster.clusterability.valley."
_INF = np.inf


def _run(values):
    return Run(tc.Pipeline(rule="valley"), np.asarray(values, float)[None], 0)


def stays_one(values):
    return not _run(values).decisions.detected[0]


def is_found(values):
    return _run(values).decisions.detected[0]


def is_plain(values):
    return tc.check(values).pvalue < 1e-6


def is_recovered(drawn):
    """Whether the groups come back, and no others."""
    run, truth = _run(drawn[0]), drawn[1]
    return run.k[0] == truth.max() + 1 and adjusted_rand(truth[None], run.labels)[0] > 0.7


@dataclass(frozen=True)
class Rule:
    off: dict[str, object]
    """What switches it off: constants by name, or functions by module and name."""
    population: str
    right: Callable[..., bool]
    runs: int
    """Enough to show a difference."""

    def share(self, runs: int, *, on: bool) -> float:
        """How often the answer is right."""
        rng, draw = np.random.default_rng(0), POPULATIONS[self.population]
        with ExitStack() as patches:
            for name, value in () if on else self.off.items():
                where = name if "." in name else "constants." + name
                patches.enter_context(patch(_VALLEY + where, value))
            return float(np.mean([self.right(draw(rng)) for _ in range(runs)]))


def _windows(**changes):
    return {"WINDOWS": constants.WINDOWS._replace(**changes)}


def _labelled(rng, sizes, centres):
    return blobs(rng, sizes, centres), np.repeat(np.arange(len(sizes)), sizes)


def _drawn(n, **population):
    def draw(rng):
        sample = tc.Population(**population).sample(n, rng=rng)
        return sample.values, sample.labels

    return draw


def _beside_an_item(rng):
    values, labels = _labelled(rng, [1200] * 2, apart(rng, 2, 7, 8))
    return np.c_[values, answers(factor(rng, 2400, 1), [40, 16, 44])], labels


def _long_tailed(rng):
    """Student's, on two degrees of freedom."""
    labels, centres = np.repeat(np.arange(3), 100), apart(rng, 3, 8, 7)
    noise = rng.normal(size=(300, 8)) / np.sqrt(rng.chisquare(2, (300, 1)) / 2)
    return centres[labels] + noise, labels


def _bent_groups(rng, n, k, unrelated):
    """Arcs in three features; in the others the groups differ only in their spread."""
    group, t = rng.integers(k, size=n), rng.uniform(-1, 1, (n, 1))
    centre, slope, bend = rng.normal(size=(3, k, 3))[:, group]
    spread = rng.choice([0.3, 1, 3], size=k)[group, None]
    arcs = centre + t * slope + t**2 * bend + 0.1 * rng.normal(size=(n, 3))
    return np.c_[arcs, spread * rng.normal(size=(n, unrelated))]


POPULATIONS = {
    **populations.ONE_GROUP,
    **populations.SEVERAL_GROUPS,
    **populations.HARDEST,
    **further.ONE_GROUP,
    **further.SEVERAL_GROUPS,
    **prepared.ONE_GROUP,
    **prepared.SEVERAL_GROUPS,
    **shapes.SHAPES,
    "a measurement and two flags, 300 x 3": lambda r: np.c_[(x := r.random(300)), x > 0.5, x > 0.5],
    "closely related yes or no, 600 x 30": lambda r: answers(factor(r, 600, 30, 0.9), [1, 1]),
    "2 groups with four gross errors, 120 x 5": lambda r: populations.with_typos(
        r, 30 + blobs(r, [60, 60], apart(r, 2, 5, 5)), 4
    ),
    "a 10% group, Δ = 6, 200 x 5": lambda r: blobs(r, [180, 20], apart(r, 2, 5, 6)),
    "a dip of a tenth, 20,000 x 1": lambda r: np.interp(
        r.random((20_000, 1)), [0, 0.345, 0.655, 1], [0, 1, 2, 3]
    ),
    "a peak on a long shelf, 400 x 1": lambda r: np.where(
        r.random((400, 1)) < 0.3, r.uniform(0, 10, (400, 1)), r.normal(0, 0.5, (400, 1))
    ),
    "eight along one axis, 400 x 2": lambda r: blobs(r, [50] * 8, np.outer(range(8), [8, 0])),
    "3 bent groups, 700 x 11": lambda r: _bent_groups(r, 700, 3, 8),
    "eight on a line, 200 x 1": lambda r: blobs(r, [25] * 8, 8 * np.arange(8)[:, None]),
    "2 groups, Δ = 4, 80 x 15": lambda r: blobs(r, [40] * 2, apart(r, 2, 15, 4)),
    "2 groups, Δ = 3, 300 x 2": lambda r: blobs(r, [150] * 2, apart(r, 2, 2, 3)),
    "uniform, 100 x 12": lambda r: r.random((100, 12)),
    "20 variable genes, 40 x 1,500": lambda r: populations.telling(r, 40, 1500, 20, 2.0),
    "2 heavy-tailed groups, 4,000 x 3": lambda r: (
        r.normal(size=(4000, 3)) / np.sqrt(r.chisquare(8, (4000, 1)) / 8)
        + np.repeat([[0], [2]], 2000, axis=0)
    ),
    "two discs on a neck, 612 x 2": lambda r: shapes.SHAPES["two discs on a neck"](r)[0],
    "two moons among noise, 400 x 8": lambda r: np.c_[
        populations.crescents(r, 400, 0.06), r.normal(size=(400, 6))
    ],
    "a curved trait with 30% missing, 300 x 3": lambda r: missing_values.with_gaps(
        r, missing_values.curved(r, 300), 0.3, dependent=False
    ),
    "even log-normalised counts, 600 x 80": lambda r: prepared.log_normalised(r, 600, 80, 0.05),
    "logged spending and age, 400 x 2": lambda r: np.c_[
        prepared.spending(r, 400, 1, 0.4), r.normal(size=400)
    ],
    "6 scattered groups of 30, 180 x 10": lambda r: _labelled(r, [30] * 6, r.normal(0, 4, (6, 10))),
    "yes or no, filled to two decimals, 1,500 x 3": lambda r: prepared.filled(
        r, prepared.items(r, 1500, 3, [1, 1]), 0.05
    ).round(2),
    "2 groups and a rare answer, 2,400 x 8": _beside_an_item,
    "two thin waves, 400 x 2": lambda r: shapes.waves(r, 2, 200, 4, 0.02),
    "three long cigars, 300 x 2": lambda r: shapes.cigars(r, 100, 60, 7),
    "3 groups, Δ = 4.5, 150 x 10": _drawn(150, groups=3, delta=4.5, n_features=10),
    "2 groups, Δ = 8, 80 x 2": _drawn(80, delta=8, n_features=2),
    "3 groups, Δ = 4.3, 150 x 15": _drawn(150, groups=3, delta=4.3, n_features=15),
    "shares of larger counts, 5,000 x 3": lambda r: populations.shares(
        1.0 + r.poisson(10, (5000, 3))
    ),
    "items centred by row, 1,500 x 6": lambda r: prepared.ipsatised(prepared.items(r, 1500, 6)),
    "175 of the wines": lambda r: r.permutation(load_wine().data)[:175],
    "3 groups with long tails, 300 x 8": _long_tailed,
    "wine": lambda _: load_wine(return_X_y=True),
}

RULES = {
    "Copies count once": Rule(
        {"rows._are_copies": lambda stack, *_: np.zeros(len(stack), bool), "MOST_REPLICATES": 0},
        "drawn with replacement, 300 x 4",
        stays_one,
        3,
    ),
    "Near-copies count once": Rule(
        {"MOST_REPLICATES": 0}, "replicates: threes, 90 x 6", stays_one, 3
    ),
    "Piles of identical rows": Rule({"IN_PILES": _INF}, "two piles, 60 x 2", is_found, 3),
    "Derived columns are dropped": Rule(
        {"recording.free_columns": lambda _, counts: counts > 1},
        "a measurement and two flags, 300 x 3",
        stays_one,
        3,
    ),
    "Filled cells go back on the grid": Rule(
        {"grids.regridded": lambda _: {}}, "filled: one cell, 200 x 6", stays_one, 3
    ),
    "Combs are items": Rule({"FALSE_COMBS": 0}, "comb: jittered yes or no, 300 x 10", stays_one, 3),
    "A comb's teeth follow its period": Rule(
        {"RIPPLE_ERRORS": 1e3}, "comb: jittered by 0.1, 300 x 4", stays_one, 3
    ),
    "Irregular levels have no order": Rule(
        {"UNEVEN_SHARE": 1.0, "combs.gathered": lambda _: False},
        "comb: three sites, yes or no, 400 x 10",
        stays_one,
        3,
    ),
    "Items centred by row are items": Rule(
        {"combs.uncentred": lambda *_: {}}, "items centred by row, 1,500 x 6", stays_one, 10
    ),
    "Well-filled cells are no comb": Rule(
        {"THIN_CELLS": 0, "IN_THIN_CELLS": 0}, "a 5 by 5 grid, 500 x 2", is_found, 3
    ),
    "Teeth that other columns show are no comb": Rule(
        {"PREDICTED": _INF}, "6 scattered groups of 30, 180 x 10", is_recovered, 7
    ),
    "A middle value at the mean was filled in": Rule(
        {"AT_THE_MEAN": 0.0}, "yes or no, filled to two decimals, 1,500 x 3", stays_one, 3
    ),
    "Items are drawn given the others": Rule(
        {"SWEEPS": 0}, "closely related yes or no, 600 x 30", stays_one, 3
    ),
    "A deep valley in one item": Rule({"DEEP": 0}, "a polarised item, 215 x 1", is_found, 3),
    "A floor is censored": Rule(
        {"tally.Tally.piled_ends": lambda tally: np.zeros((2, len(tally.sizes)), bool)},
        "logged spending and age, 400 x 2",
        stays_one,
        3,
    ),
    "Many floors are counts": Rule(
        {"MANY_FLOORS": _INF}, "even log-normalised counts, 600 x 80", stays_one, 3
    ),
    "Drawn cells lessen a depth": Rule(
        {"run.discounted": lambda pvalues, _: np.array(pvalues)},
        "a curved trait with 30% missing, 300 x 3",
        stays_one,
        12,
    ),
    "Outliers are set aside": Rule(
        {"FAR_OUT": _INF}, "2 groups with four gross errors, 120 x 5", is_found, 3
    ),
    "The valley lies towards the smaller group": Rule(
        _windows(shift=0.0), "a 10% group, Δ = 6, 200 x 5", is_found, 11
    ),
    "The sides' spreads are pooled": Rule(
        _windows(pooling=1e-9), "2 groups, Δ = 8, 14 x 2", is_found, 12
    ),
    "A peak counts for 300 rows at most": Rule(
        _windows(full_peak=1e9), "a dip of a tenth, 20,000 x 1", stays_one, 3
    ),
    "A shelf is no valley": Rule(
        _windows(shelf=0.0), "a peak on a long shelf, 400 x 1", stays_one, 6
    ),
    "The scan": Rule({"SHARES": np.array([1, 1e-30])}, "eight on a line, 200 x 1", is_found, 3),
    "Narrow moats do not count": Rule(
        {"NARROWEST": {}}, "shares of counts near 4, 5,000 x 3", stays_one, 3
    ),
    "The most variable features": Rule(
        {"space._most_variable": lambda scaled, _: np.zeros((scaled.shape[1], 0))},
        "20 variable genes, 40 x 1,500",
        is_found,
        3,
    ),
    "Views of neighbours": Rule(
        {"CELLS": {}}, "3 groups, Δ = 4.5, 150 x 10", lambda x: is_found(x[0]), 3
    ),
    "Less ridge within cells": Rule({"CELLS_RIDGE": 1.0}, "175 of the wines", is_found, 12),
    "A boundary's view ends near it": Rule({"REACH": _INF}, "a sine wave, 400 x 2", stays_one, 3),
    "A search from a feature weighs less": Rule(
        {"FEATURE_START": 1.0}, "uniform, 100 x 12", stays_one, 100
    ),
    "A search among few rows weighs less": Rule(
        {"ROWS_FOR_A_SEARCH": 1e-9}, "2 groups, Δ = 4, 80 x 15", is_found, 30
    ),
    "A repeated view weighs less": Rule(
        {"COPY_WEIGHT": 1.0}, "2 groups, Δ = 3, 300 x 2", is_found, 23
    ),
    "A bell-shaped view takes no level": Rule(
        {"BELL_SHAPED": -100, "FLAT": -99}, "2 groups, Δ = 4, 80 x 15", is_found, 7
    ),
    "A bridge undoes a valley": Rule(
        {"CHANCE": 1e9, "CERTAIN": 2e9}, "horseshoe, 500 x 2", stays_one, 3
    ),
    "Groups need not be normal": Rule(
        {"TOLERANCE": 0.0}, "2 heavy-tailed groups, 4,000 x 3", is_found, 3
    ),
    "A neck is no bridge": Rule({"NECK": _INF}, "two discs on a neck, 612 x 2", is_found, 3),
    "Shadows raise the bar": Rule(
        {"SHADOW_FACTOR": 1.0}, "bell-shaped responses to a gradient, 200 x 12", stays_one, 48
    ),
    "Only piles have moats": Rule({"PILED": _INF}, "eight along one axis, 400 x 2", is_plain, 2),
    "Shadows are seen together": Rule(
        {"SHADOWS_TOGETHER": _INF}, "3 bent groups, 700 x 11", is_found, 9
    ),
    "A long gap is deeper": Rule({"GAIN": np.zeros(5)}, "two shells, 500 x 3", is_found, 18),
    "A curve is denser at its bends": Rule(
        {"RIPPLE": 0.0}, "dose and response, 300 x 2", stays_one, 3
    ),
    "The tree takes related features": Rule(
        {"RELATED": _INF}, "two moons among noise, 400 x 8", is_found, 3
    ),
    "The tree's distances are evened": Rule(
        {"METRIC_ROUNDS": 0}, "three tilted cigars", is_recovered, 25
    ),
    "Only the tree cuts a curve": Rule({"THIN": 0.01}, "two thin waves, 400 x 2", is_recovered, 3),
    "Classes need less of a valley": Rule(
        {"CLASS_LEVEL": 1e-9}, "3 groups, Δ = 4.5, 150 x 10", is_recovered, 3
    ),
    "A faint last class needs more": Rule(
        {"LAST_GAIN": -_INF}, "2 groups, Δ = 8, 80 x 2", is_recovered, 47
    ),
    "Classes are bell-shaped": Rule({"BELL": 0}, "five bars", is_recovered, 7),
    "Components have heavy tails": Rule(
        {"DEGREES_OF_FREEDOM": 0.0}, "3 groups with long tails, 300 x 8", is_recovered, 5
    ),
    "Long straight groups are no curve": Rule(
        {"MOST_LINES": 1}, "three long cigars, 300 x 2", is_recovered, 6
    ),
    "A valley must lie on the boundary": Rule(
        {"OFF_CENTRE": 1e9}, "shares of larger counts, 5,000 x 3", stays_one, 6
    ),
    "Less than BIC's penalty": Rule(
        {"PENALTY": 1.0}, "3 groups, Δ = 4.3, 150 x 15", is_recovered, 5
    ),
    "Unlikelier classes need more": Rule({"SHORTFALL": 1e9}, "wine", is_recovered, 1),
    "One item splits no cluster": Rule(
        {"BESIDE_AN_ITEM": -1.0}, "2 groups and a rare answer, 2,400 x 8", is_recovered, 3
    ),
}
