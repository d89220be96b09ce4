"""How far a pilot's separation may be from its population's, from pilots simulated like it."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from tocluster._core.arrays import FloatArray
from tocluster._core.seeds import stream
from tocluster.simulation import correlations
from tocluster.simulation.estimates import Estimates, shrink
from tocluster.simulation.uncertainty import stretch_to

_PILOTS = (20, 400)
"""Fewer where there are hundreds of features, each of which then costs their cube."""


def of_means(found: Estimates) -> tuple[float, float]:
    """The factor by which to stretch the pilot's differences, and its relative standard error.

    Chance adds to every distance, and the nearest of several pairs is near partly by chance. So
    each simulated pilot is asked at which factor it would have shown the real one's Mahalanobis
    separation. Their median is unbiased, and their spread is a confidence distribution.
    """
    rng, (one, other) = stream(0, 1), np.triu_indices(len(found.sizes), 1)
    differences, root = (found.means[one] - found.means[other]).T, np.linalg.cholesky(found.shrunk)
    squares = (differences**2).sum(axis=0)
    shown, factors, plain = (_whitened(found.shrunk, differences) ** 2).sum(axis=0).min(), [], []
    for correlation, sd in _pilots(found):
        errors = root @ rng.standard_normal(found.means.T.shape) / np.sqrt(found.seen * found.sizes)
        both = np.hstack([differences, errors[:, one] - errors[:, other]]) / sd[:, None]
        white = _whitened(correlation, both)
        factors.append(stretch_to(shown, *np.hsplit(white, 2)).max(initial=0))
        plain.append(stretch_to(squares.min(), *np.hsplit(both, 2)).max(initial=0))
    # Chance adds p(1/n1 + 1/n2) to the square of Δ.
    chance = len(root) * (1 / found.sizes[one] + 1 / found.sizes[other]) / found.seen
    if (squares * (1 - 2 / found.freedom) <= chance).any():
        return 0, 1
    factor, error = _middle_and_error(factors)
    return min(factor, float(np.mean(plain))), error  # one factor has to serve Δ as well


def of_correlations(found: Estimates, effects: FloatArray) -> float:
    """The relative standard error of the Mahalanobis separation of given standardised `effects`."""
    true = np.linalg.norm(_whitened(found.shrunk, effects))
    ratios = [true / np.linalg.norm(_whitened(matrix, effects)) for matrix, _ in _pilots(found)]
    return _middle_and_error(ratios)[1]


def _pilots(found: Estimates) -> Iterator[tuple[FloatArray, FloatArray]]:
    """The shrunk correlations and the SDs that other pilots of this size would give."""
    rng, p, freedom = stream(0), len(found.shrunk), round(found.freedom)
    root, rows = np.linalg.cholesky(found.shrunk), min(p, freedom)
    for _ in range(int(np.clip(10**9 // p**3, *_PILOTS))):
        # Bartlett's triangle has the scatter of `freedom` normal rows, however many those are.
        triangle = np.triu(rng.standard_normal((rows, p)), 1)
        np.fill_diagonal(triangle, np.sqrt(rng.chisquare(freedom - np.arange(rows))))
        mixed = triangle @ root.T
        covariance = mixed.T @ mixed / freedom
        shrunk = shrink(correlations.to_correlation(covariance), found.seen * found.freedom)[0]
        yield shrunk, np.sqrt(np.diag(covariance))


def _whitened(correlation: FloatArray, columns: FloatArray) -> FloatArray:
    from scipy.linalg import solve_triangular

    return np.asarray(solve_triangular(np.linalg.cholesky(correlation), columns, lower=True))


def _middle_and_error(factors: ArrayLike) -> tuple[float, float]:
    """From the lower half, which is the one that costs power."""
    low, middle = np.quantile(np.asarray(factors), (0.159, 0.5)).tolist()
    return middle, 1 - low / middle if middle else 1
