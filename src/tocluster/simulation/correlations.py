"""Within-group correlations: valid by construction, or refused. Only estimates are repaired."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tocluster._core import checks
from tocluster._core.arrays import FloatArray
from tocluster._core.errors import InputError, option
from tocluster._core.seeds import stream
from tocluster.simulation import inputs

MOST_CORRELATED = 2_000
LEAST_VARIANCE = 0.02
_SINGULAR = 1e-10


def _random(p: int, strength: float, factors: int, rng: np.random.Generator) -> FloatArray:
    """Loadings that point anywhere, so that correlations have root mean square `strength`."""
    rank = int(np.clip((0.9 / strength) ** 2, 1, 1000))
    loadings = rng.standard_normal((p, rank))
    loadings /= np.linalg.norm(loadings, axis=1, keepdims=True)
    return np.asarray(loadings * np.sqrt(strength * np.sqrt(rank)))


def _factor(p: int, strength: float, factors: int, rng: np.random.Generator) -> FloatArray:
    """Runs of features that share a factor and correlate ±`strength`."""
    if factors >= p:
        checks.refuse("factors", f"fewer than the {p} features", factors)
    loadings = np.zeros((p, factors))
    loadings[np.arange(p), np.arange(p) * factors // p] = rng.choice([-1, 1], p) * strength**0.5
    return loadings


STRUCTURES: dict[str, Callable[[int, float, int, np.random.Generator], FloatArray]] = {
    "random": _random,
    "factor": _factor,
}
"""Each gives signed loadings, and so a positive definite matrix at any number of features."""


def per_group(correlation: Any, k: int) -> list[Any]:
    """One number, name or matrix for all groups, or one for each, as a list of plain values."""
    if hasattr(correlation, "__array__"):
        correlation = np.asarray(correlation).tolist()
    if not isinstance(correlation, list | tuple) or not correlation:
        return [correlation]
    items = [np.asarray(x).tolist() if hasattr(x, "__array__") else x for x in correlation]
    rows = [item for item in items if isinstance(item, list | tuple) and item]
    if len(rows) == len(items) and np.isscalar(rows[0][0]):
        return [items]
    if len(items) not in (1, k):
        checks.refuse("correlation", f"one setting, or one for each of the {k} groups", items)
    return items


def build(items: list[Any], p: int, *, strength: float, factors: int, seed: int) -> FloatArray:
    """The correlation matrix of each item, stacked."""
    if p > MOST_CORRELATED:
        checks.refuse("n_features", f"at most {MOST_CORRELATED:,} when features correlate", p)
    matrices = []
    for group, item in enumerate(items):
        if isinstance(item, list | tuple):
            matrices.append(_given(item, p))
            continue
        if isinstance(item, str):
            structure = STRUCTURES[checks.choice("correlation", item, STRUCTURES)]
            loadings = structure(p, strength, factors, stream(seed, 0, group))
            matrix = loadings @ loadings.T
        else:
            matrix = np.full((p, p), _constant(item, p))
        np.fill_diagonal(matrix, 1)
        matrices.append(matrix)
    return np.array(matrices)


def _constant(value: object, p: int) -> float:
    r = checks.number("correlation", value, low=-1, high=1, ends=False)
    if min(1 + (p - 1) * r, 1 - r) < _SINGULAR:
        allowed = f"above {-1 / max(p - 1, 1):.3g} and below 1 for every pair of {p} features"
        checks.refuse("correlation", allowed, value)
    return r


def _given(value: Any, p: int) -> FloatArray:
    matrix = inputs.array("correlation", value, dimensions=(2,), allowed="a square matrix")
    if not np.allclose(np.diag(matrix), 1, atol=1e-6):
        raise InputError(
            f"{option('correlation')} must have ones on its diagonal; "
            f"for a covariance matrix use {option('covariance')}.",
            option="correlation",
        )
    return _valid("correlation", matrix, p)


def covariances(value: Any, k: int, p: int) -> FloatArray:
    """One covariance matrix for all groups, or one for each, stacked."""
    allowed = f"a square matrix, or one for each of the {k} groups"
    given = inputs.array("covariance", value, dimensions=(2, 3), allowed=allowed)
    stack = given.reshape(-1, *given.shape[-2:])
    if len(stack) not in (1, k):
        checks.refuse("covariance", allowed, len(stack))
    return np.array([_valid("covariance", matrix, p) for matrix in stack])


def to_correlation(covariance: FloatArray) -> FloatArray:
    sd = np.sqrt(np.diag(covariance))
    return np.asarray(covariance / np.outer(sd, sd))


def floored(estimated: FloatArray, least: float = LEAST_VARIANCE) -> FloatArray:
    """Correlations that were estimated pair by pair, with some variance in every direction."""
    variances, axes = np.linalg.eigh(estimated)
    return to_correlation((axes * np.maximum(variances, least)) @ axes.T)


def is_singular(covariance: FloatArray) -> bool:
    return bool(np.linalg.eigvalsh(to_correlation(covariance))[0] < _SINGULAR)


def _valid(name: str, matrix: FloatArray, p: int) -> FloatArray:
    if matrix.shape != (p, p):
        fault = "is {} x {}, but there are {} features".format(*matrix.shape, p)
    elif np.diag(matrix).min() < 1e-100:
        fault = "needs positive variances on its diagonal"
    elif not np.allclose(unit := to_correlation(matrix), unit.T, atol=1e-6):
        fault = "is not symmetric"
    elif np.abs(unit).max() > 1 + 1e-6:
        fault = f"holds a correlation of {unit.flat[np.abs(unit).argmax()]:.3g}, beyond ±1"
    elif is_singular(matrix):
        fault = (
            f"is not positive definite (smallest eigenvalue {np.linalg.eigvalsh(unit)[0]:.2g}): "
            "its correlations contradict each other, or one feature repeats others"
        )
    else:
        return (matrix + matrix.T) / 2
    raise InputError(f"The {option(name)} matrix {fault}.", option=name)
