"""Fit the null distributions of the valley test's depths, and print them beside those in use."""

import numpy as np
from scipy.optimize import linprog
from scipy.special import ndtri

from tocluster.clusterability.valley import constants, density
from tocluster.clusterability.valley.depth import measure
from tocluster.clusterability.valley.groups import default_min_group

_ROWS = 10, 12, 15, 20, 35, 50, 100, 200, 500, 1000
_LEVELS = np.array([0.05, 0.02, 0.005, 0.001])


def on_a_line(runs: int, rng: np.random.Generator) -> np.ndarray:
    """`MEAN`, `SMALL` and `SD`, as the lowest curves that no quantile of uniform rows exceeds."""
    design, quantiles = [], []
    for n in _ROWS:
        depths = measure(rng.random((runs, n)), default_min_group(n)).depths
        quantiles += list(np.quantile(depths, 1 - _LEVELS, axis=0))
        design += [(1, n**-0.5, -ndtri(level)) for level in _LEVELS]
    terms = np.array(design)
    each = (
        linprog(terms.sum(axis=0), -terms, -way, bounds=(None, None))
        for way in np.array(quantiles).T
    )
    return np.array([solved.x for solved in each]).T


def _curves(rng: np.random.Generator) -> list[np.ndarray]:
    """A line, a band and a ring, each evenly dense."""
    trait = rng.uniform(-1, 1, 450)
    turn, flat = np.pi * trait, np.zeros(450)
    each = (
        (trait, flat, 0.001),
        (trait, flat, 0.03),
        (np.cos(turn), np.sin(turn), 0.03),
    )
    return [rng.normal(np.c_[x, y], noise) for x, y, noise in each]


def in_the_tree(runs: int, rng: np.random.Generator) -> np.ndarray:
    """For each size of ball, the largest `LINK_OFFSET` that holds them to its share of a level."""

    def deepest(curve: np.ndarray) -> list[float]:
        return density.links([curve], constants.A_FEW, 1e-9, [450])[0].surprise.max(axis=1)

    surprises = np.array([[deepest(curve) for curve in _curves(rng)] for _ in range(runs)])
    worst = np.quantile(surprises.clip(-50), 1 - constants.TREE_LEVEL, axis=0).max(axis=0)
    return constants.LINK_OFFSET - worst - np.log(constants.TREE_LEVEL * len(worst))


def fit(runs: int) -> None:
    """The fitted constants, beside those in use."""
    rng = np.random.default_rng(0)
    fitted = [*on_a_line(50 * runs, rng), in_the_tree(runs // 2, rng)]
    for name, values in zip(("MEAN", "SMALL", "SD", "LINK_OFFSET"), fitted, strict=True):
        print(f"{name}: fitted {values.round(2)}, in use {getattr(constants, name)}")
