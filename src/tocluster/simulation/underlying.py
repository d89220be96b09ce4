"""The normal variables beneath a pilot's items, which differ and correlate more than they do."""

import math

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster.simulation.answers import cut_points
from tocluster.simulation.correlations import LEAST_VARIANCE, floored

_TERMS = 24
_MOST_CORRELATED = 0.98


def underlying_means(ranks: FloatArray, sizes: IntArray, answers: list[list[float]]) -> FloatArray:
    """Groups by items, in within-group SDs: the means that give each group its mean answer.

    `ranks` are those mean answers, counting each item's answers from 0.
    """
    from scipy.special import ndtr

    weights, means = sizes / sizes.sum(), np.zeros_like(ranks)
    if len(sizes) == 1:
        return means
    # One average row more in each group keeps a unanimous group from lying infinitely far out.
    wanted = (sizes[:, None] * ranks + weights @ ranks) / (sizes[:, None] + 1)
    for _ in range(20):
        above = means[..., None] - cut_points(answers, means, np.ones_like(means), weights)
        step = (wanted - ndtr(above).sum(axis=2)) / np.maximum(_density(above).sum(axis=2), 1e-3)
        means += np.clip(step, -0.5, 0.5)
        means -= weights @ means
    return means


def underlying_correlation(
    measured: FloatArray, answers: list[list[float]], means: FloatArray, weights: FloatArray
) -> FloatArray:
    """The polychoric and polyserial correlations that give the `measured` ones, within groups.

    By Mehler's formula, functions of two normal variables covary by a power series in their
    correlation, which is inverted pair by pair. Pairs need not fit together, so directions that
    are left with next to no variance are given a little.
    """
    terms = _hermite_terms(answers, means, weights)
    low = np.full_like(measured, -_MOST_CORRELATED)
    high = -low
    for _ in range(14):
        middle, series = (low + high) / 2, np.zeros_like(measured)
        for term in terms[::-1]:
            series += term.T @ term
            series *= middle
        short = series < measured
        low, high = np.where(short, middle, low), np.where(short, high, middle)
    is_item = np.array([bool(shares) for shares in answers])
    matrix = np.where(is_item | is_item[:, None], (low + high) / 2, measured)
    np.fill_diagonal(matrix, 1)
    return floored(matrix, min(LEAST_VARIANCE, np.linalg.eigvalsh(measured)[0]))


def _hermite_terms(
    answers: list[list[float]], means: FloatArray, weights: FloatArray
) -> FloatArray:
    """Terms by groups by features: each standardised feature in orthonormal Hermite polynomials."""
    from scipy.special import ndtr

    cuts = cut_points(answers, means, np.ones_like(means), weights) - means[..., None]
    cuts = np.clip(cuts, -40, 40)
    beyond = ndtr(-cuts)
    squares = beyond @ (2.0 * np.arange(cuts.shape[2]) + 1)
    variances = weights @ (squares - beyond.sum(axis=2) ** 2)
    terms, before, now = np.empty((_TERMS, *means.shape)), np.zeros_like(cuts), _density(cuts)
    for m in range(_TERMS):
        terms[m] = now.sum(axis=2) / math.sqrt(m + 1)
        before, now = now, (cuts * now - math.sqrt(m) * before) / math.sqrt(m + 1)
    is_item = np.array([bool(shares) for shares in answers])
    terms[..., is_item] /= np.sqrt(variances[is_item])
    terms[0][:, ~is_item] = 1
    return np.asarray(terms * np.sqrt(weights)[:, None])


def _density(z: FloatArray) -> FloatArray:
    return np.asarray(np.exp(-0.5 * z**2) / math.sqrt(2 * math.pi))
