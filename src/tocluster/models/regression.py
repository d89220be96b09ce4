"""Ridge regressions, each known only by its loss, so that one optimiser fits them all."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from tocluster._core.arrays import FloatArray

Loss: TypeAlias = Callable[[FloatArray, FloatArray, FloatArray], tuple[FloatArray, FloatArray]]
"""From predictions, responses and weights to each row's loss, and the slope of its weighted sum."""


def squared(
    predicted: FloatArray, responses: FloatArray, weights: FloatArray
) -> tuple[FloatArray, FloatArray]:
    errors = predicted - responses
    return (errors**2).sum(axis=1) / 2, errors * weights[:, None]


def multinomial(
    predicted: FloatArray, responses: FloatArray, weights: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Both have a column for each category; a row of `responses` sums to 1."""
    shares = softmax(predicted)
    losses = -np.einsum("ij,ij->i", np.log(shares + 1e-300), responses)
    return losses, (shares - responses) * weights[:, None]


def softmax(predicted: FloatArray) -> FloatArray:
    across = np.array(predicted.T, order="C")  # numpy is slow along a short last axis
    odds = np.exp(across - across.max(axis=0))
    return np.asarray((odds / odds.sum(axis=0)).T)


def fit_ridge(
    loss: Loss,
    design: FloatArray,
    responses: FloatArray,
    weights: FloatArray,
    penalties: FloatArray,
    width: int,
) -> FloatArray:
    """Coefficients, (columns of `design`, `width`). A penalty is the precision of a prior."""
    from scipy.linalg import solve_triangular
    from scipy.optimize import minimize

    # In coordinates that make the columns orthonormal, a few steps reach the minimum.
    gram = (design.T * weights) @ design + np.diag(penalties + 1e-9)
    back = solve_triangular(np.linalg.cholesky(gram), np.eye(len(gram)), lower=True).T

    def objective(flat: FloatArray) -> tuple[float, FloatArray]:
        slopes = back @ flat.reshape(-1, width)
        losses, gradient = loss(design @ slopes, responses, weights)
        pull = penalties[:, None] * slopes
        total = weights @ losses + (pull * slopes).sum() / 2
        return float(total), (back.T @ (design.T @ gradient + pull)).ravel()

    start = np.zeros(len(gram) * width)
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options={"gtol": 0.01})
    return np.asarray(back @ found.x.reshape(-1, width))
