"""The line that best tells two clusters apart, and where each row falls on it."""

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray


def shrinkage(rows: int, features: int) -> float:
    """How far correlations are drawn to 0: by more, the fewer rows there are to a feature."""
    return min(6 * (features / rows) ** 2 + 0.002, 1.0)


def indicator(labels: IntArray, k: int) -> FloatArray:
    """Labels as a membership, (k, rows)."""
    membership: FloatArray = (labels == np.arange(k)[:, None]).astype(np.float64)
    return membership


def discriminant_scores(
    values: FloatArray, labels: IntArray, k: int, *, leave_out: bool = True
) -> tuple[FloatArray, FloatArray]:
    """Each row's place on Fisher's line from its own centre (0) to each cluster's (1).

    A row is placed by the line that the other rows give: without that, clusters cut from noise
    in many dimensions look far apart. Returns the places (k, rows), and the centres' squared
    distances (k, k) up to a factor.
    """
    members, shrink = indicator(labels, k), shrinkage(*values.shape)
    sizes = members.sum(axis=1)
    means = members @ values / np.maximum(sizes, 1)[:, None]
    residuals = values - means[labels]
    squares = np.einsum("ij,ij->j", residuals, residuals)
    diagonal = shrink * squares + 1e-12 * (squares + sizes @ means**2) + 1e-300
    if shrink < 1:
        inverse = np.linalg.inv((1 - shrink) * (residuals.T @ residuals) + np.diag(diagonal))
        scaled, normals = residuals @ inverse, means @ inverse
    else:
        scaled, normals = residuals / diagonal, means / diagonal
    leverage = np.einsum("ij,ij->i", scaled, residuals)
    along, products = normals @ residuals.T, normals @ means.T
    along -= along[labels, np.arange(len(labels))]
    apart = products.diagonal()[:, None] + products.diagonal() - 2 * products
    if not leave_out:
        return along / np.maximum(apart[:, labels], 1e-100), apart
    # Leaving a row out moves its centre, and changes the scatter by rank one.
    spare = (1 / np.maximum(sizes - 1, 1))[labels]
    moved, weight = along + spare * leverage, (1 + spare) * (1 - shrink)
    gain = weight / np.maximum(1 - weight * leverage, 1e-9)
    length = apart[:, labels] + spare * (along + moved) + gain * moved**2
    return (1 + spare) * (1 + gain * leverage) * moved / np.maximum(length, 1e-100), apart
