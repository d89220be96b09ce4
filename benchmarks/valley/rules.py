"""Each rule of the valley test and the default clusterer, and a population that fails without it.

The test suite holds every rule to this, so a rule that stops mattering has to go.
"""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np
from sklearn.datasets import load_iris

import tocluster as tc
from benchmarks import missing_values, prepared
from benchmarks.valley import held_out, populations, shapes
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
    runs: int = 6
    """Enough to show the difference."""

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


def _labelled(rng, sizes, centres, change=lambda values: values):
    return change(blobs(rng, sizes, centres)), np.repeat(np.arange(len(sizes)), sizes)


def _drawn(n, **population):
    def draw(rng):
        sample = tc.Population(**population).sample(n, rng=rng)
        return sample.values, sample.labels

    return draw


def _beside_an_item(rng):
    values, labels = _labelled(rng, [1200] * 2, apart(rng, 2, 7, 8))
    return np.c_[values, answers(factor(rng, 2400, 1), [40, 16, 44])], labels


def _almost_derived(rng):
    values, labels = _labelled(rng, [70] * 3, 20 + apart(rng, 3, 4, 4.8))
    ratios = values[:, :2] / values[:, 2:] ** 2
    return np.c_[values, ratios], labels


POPULATIONS = {
    **populations.ONE_GROUP,
    **populations.SEVERAL_GROUPS,
    **populations.HARDEST,
    **held_out.ONE_GROUP,
    **held_out.SEVERAL_GROUPS,
    **prepared.ONE_GROUP,
    **prepared.SEVERAL_GROUPS,
    **shapes.SHAPES,
    "a total of two-valued items, 400 x 7": lambda r: populations.with_total(
        answers(factor(r, 400, 6, 0.9), [1, 1])
    ),
    "closely related yes or no, 400 x 12": lambda r: answers(factor(r, 400, 12, 0.93), [1, 1]),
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
    "eight on a line, 200 x 1": lambda r: blobs(r, [25] * 8, 8 * np.arange(8)[:, None]),
    "2 groups, Δ = 4, 80 x 15": lambda r: blobs(r, [40] * 2, apart(r, 2, 15, 4)),
    "2 groups, Δ = 3, 300 x 2": lambda r: blobs(r, [150] * 2, apart(r, 2, 2, 3)),
    "uniform, 200 x 8": lambda r: r.random((200, 8)),
    "20 variable genes, 40 x 1,500": lambda r: populations.telling(r, 40, 1500, 20, 2.0),
    "two skewed groups, 3,000 x 3": lambda r: r.gamma(4, size=(3000, 3))
    * np.repeat([[1], [1.2]], 1500, axis=0)
    + np.repeat([[0], [4.5]], 1500, axis=0),
    "two discs on a neck, 612 x 2": lambda r: shapes.SHAPES["two discs on a neck"](r)[0],
    "two moons among noise, 400 x 8": lambda r: np.c_[
        populations.crescents(r, 400, 0.06), r.normal(size=(400, 6))
    ],
    "a curved trait with 30% missing, 300 x 3": lambda r: missing_values.with_gaps(
        r, missing_values.curved(r, 300), 0.3, dependent=False
    ),
    "two spirals and a core, 900 x 3": lambda r: np.c_[
        shapes.SHAPES["two spirals"](r)[0][:900], r.random(900)
    ],
    "20 far from 1,500, 1,520 x 4": lambda r: blobs(r, [1500, 20], np.outer([0, 7.5], [1] * 4)),
    "2 groups and a rare answer, 2,400 x 8": _beside_an_item,
    "3 groups and two ratios, 210 x 6": _almost_derived,
    "3 groups, Δ = 4.5, 150 x 10": _drawn(150, groups=3, delta=4.5, n_features=10),
    "2 skewed groups, 400 x 3": _drawn(400, delta=6, n_features=3, distribution="skewed"),
    "3 heavy-tailed groups, 600 x 6": _drawn(
        600, groups=3, delta=7, n_features=6, distribution="heavy-tailed"
    ),
    "four fifths of iris": lambda r: tuple(
        x[rows] for rows in [r.permutation(150)[:120]] for x in load_iris(return_X_y=True)
    ),
}

RULES = {
    "Copies count once": Rule(
        {"rows._are_copies": lambda *_: False, "MOST_REPLICATES": 0},
        "drawn with replacement, 300 x 4",
        stays_one,
    ),
    "Near-copies count once": Rule({"MOST_REPLICATES": 0}, "replicates: threes, 90 x 6", stays_one),
    "Piles of identical rows": Rule({"IN_PILES": _INF}, "two piles, 60 x 2", is_found),
    "Derived columns are dropped": Rule(
        {"recording.free_columns": lambda _, counts: counts > 1},
        "a total of two-valued items, 400 x 7",
        stays_one,
    ),
    "Filled cells go back on the grid": Rule(
        {"recording.regridded": lambda *_: None}, "filled: one cell, 200 x 6", stays_one
    ),
    "Combs are items": Rule({"FALSE_COMBS": 0}, "comb: jittered yes or no, 300 x 10", stays_one),
    "A comb's teeth follow its period": Rule(
        {"RIPPLE_ERRORS": 1e3}, "comb: jittered by 0.1, 300 x 4", stays_one
    ),
    "Irregular levels have no order": Rule(
        {"combs.irregular": lambda *_: False, "combs.gathered": lambda _: False},
        "comb: three sites, yes or no, 400 x 10",
        stays_one,
    ),
    "Well-filled cells are no comb": Rule({"THIN_CELLS": 0, "IN_THIN_CELLS": 0}, "a 5 by 5 grid, 500 x 2", is_found),
    "Teeth that other columns show are no comb": Rule(
        {"PREDICTED": _INF}, "20 far from 1,500, 1,520 x 4", is_found
    ),
    "A few soft teeth are no comb": Rule({"SHARP": 0}, "two spirals and a core, 900 x 3", is_found),
    "Items are drawn given the others": Rule(
        {"SWEEPS": 0}, "closely related yes or no, 400 x 12", stays_one
    ),
    "A deep valley in one item": Rule({"DEEP": 0}, "a polarised item, 215 x 1", is_found),
    "A floor is censored": Rule(
        {"recording._piled_ends": lambda _: (False, False)},
        "zeros: logged spending, 300 x 1",
        stays_one,
    ),
    "Many floors are counts": Rule(
        {"MANY_FLOORS": _INF}, "zeros: log-normalised, even depth, 400 x 60", stays_one
    ),
    "Drawn cells lessen a depth": Rule(
        {"run.discounted": lambda pvalue, _: pvalue},
        "a curved trait with 30% missing, 300 x 3",
        stays_one,
    ),
    "Outliers are set aside": Rule(
        {"FAR_OUT": _INF}, "2 groups with four gross errors, 120 x 5", is_found
    ),
    "The valley lies towards the smaller group": Rule(
        _windows(shift=0.0), "a 10% group, Δ = 6, 200 x 5", is_found
    ),
    "The sides' spreads are pooled": Rule(_windows(pooling=1e-9), "2 groups, Δ = 8, 14 x 2", is_found),
    "A peak counts for 300 rows at most": Rule(
        _windows(full_peak=1e9), "a dip of a tenth, 20,000 x 1", stays_one
    ),
    "A shelf is no valley": Rule(_windows(shelf=0.0), "a peak on a long shelf, 400 x 1", stays_one),
    "The scan": Rule({"SHARES": np.array([1, 1e-30])}, "eight on a line, 200 x 1", is_found),
    "Narrow moats do not count": Rule(
        {"NARROWEST": {}}, "shares of counts near 4, 5,000 x 3", stays_one
    ),
    "The most variable features": Rule(
        {"space._most_variable": lambda scaled, _: np.zeros((scaled.shape[1], 0))},
        "20 variable genes, 40 x 1,500",
        is_found,
    ),
    "Views of neighbours": Rule({"CELLS": {}}, "3 groups, Δ = 4.5, 150 x 10", lambda x: is_found(x[0])),
    "A boundary's view ends near it": Rule({"REACH": _INF}, "a sine wave, 400 x 2", stays_one),
    "A search from a feature weighs less": Rule({"FEATURE_START": 1.0}, "uniform, 200 x 8", stays_one),
    "A repeated view weighs less": Rule({"COPY_WEIGHT": 1.0}, "2 groups, Δ = 3, 300 x 2", is_found),
    "A bell-shaped view takes no level": Rule(
        {"BELL_SHAPED": -100, "FLAT": -99}, "2 groups, Δ = 4, 80 x 15", is_found
    ),
    "A bridge undoes a valley": Rule({"CHANCE": 1e9, "CERTAIN": 2e9}, "horseshoe, 500 x 2", stays_one),
    "Groups need not be normal": Rule({"TOLERANCE": 0.0}, "two skewed groups, 3,000 x 3", is_found),
    "A neck is no bridge": Rule({"NECK": _INF}, "two discs on a neck, 612 x 2", is_found),
    "Shadows raise the bar": Rule(
        {"SHADOW_FACTOR": 1.0}, "bell-shaped responses to a gradient, 200 x 12", stays_one
    ),
    "A long gap is deeper": Rule({"GAIN": np.zeros(5)}, "two shells, 500 x 3", is_found),
    "A curve is denser at its bends": Rule({"RIPPLE": 0.0}, "dose and response, 300 x 2", stays_one),
    "The tree takes related features": Rule(
        {"RELATED": _INF}, "two moons among noise, 400 x 8", is_found
    ),
    "The tree's distances are evened": Rule({"METRIC_ROUNDS": 0}, "three tilted cigars", is_recovered),
    "Only the tree cuts a curve": Rule({"THIN": 0.01}, "three spirals", is_recovered),
    "Classes need less of a valley": Rule(
        {"CLASS_LEVEL": 0.01}, "3 groups, Δ = 4.5, 150 x 10", is_recovered
    ),
    "A faint last class needs more": Rule({"LAST_GAIN": -_INF}, "2 skewed groups, 400 x 3", is_recovered),
    "Classes are bell-shaped": Rule({"BELL": 0}, "five bars", is_recovered),
    "Components have heavy tails": Rule(
        {"DEGREES_OF_FREEDOM": 0.0}, "3 heavy-tailed groups, 600 x 6", is_recovered
    ),
    "Correlations always shrink a little": Rule(
        {"LEAST_SHRINKAGE": 0.0}, "3 groups and two ratios, 210 x 6", is_recovered
    ),
    "One item splits no cluster": Rule(
        {"BESIDE_AN_ITEM": -1.0}, "2 groups and a rare answer, 2,400 x 8", is_recovered
    ),
}
