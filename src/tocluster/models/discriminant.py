"""The line that best tells two clusters apart, and where each row falls on it."""

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator


def shrinkage(rows: int, features: int) -> float:
    """How far correlations are drawn to 0: by more, the fewer rows there are to a feature."""
    return min(6 * (features / rows) ** 2 + 0.002, 1.0)


class Discriminant:
    """Fisher's line between each two clusters, from their pooled covariance.

    A row's place on the line to a cluster is 0 at its own centre and 1 at that cluster's.
    """

    def __init__(self, values: FloatArray, labels: IntArray, k: int) -> None:
        members = indicator(labels, k)
        self._labels, self._sizes = labels, members.sum(axis=1)
        self._means = members @ values / np.maximum(self._sizes, 1)[:, None]
        self._residuals = residuals = values - self._means[labels]
        self._shrink = shrink = shrinkage(*values.shape)
        squares = np.einsum("ij,ij->j", residuals, residuals)
        diagonal = shrink * squares + 1e-12 * (squares + self._sizes @ self._means**2) + 1e-300
        self._inverse = (
            np.linalg.inv((1 - shrink) * (residuals.T @ residuals) + np.diag(diagonal))
            if shrink < 1
            else 1 / diagonal
        )
        self._normals = self._solve(self._means)
        products = self._normals @ self._means.T
        self.apart: FloatArray = products.diagonal()[:, None] + products.diagonal() - 2 * products
        """The centres' squared distances, (k, k), up to a factor."""

    def places(self, values: FloatArray, labels: IntArray) -> FloatArray:
        """(k, rows), of any rows."""
        along = self._along(values - self._means[labels], labels)
        return along / np.maximum(self.apart[:, labels], 1e-100)

    def left_out_places(self) -> FloatArray:
        """(k, rows), of the fitted rows, each by the line that the other rows give.

        Without that, clusters cut from noise in many dimensions look far apart.
        """
        residuals, labels = self._residuals, self._labels
        along = self._along(residuals, labels)
        leverage = np.einsum("ij,ij->i", self._solve(residuals), residuals)
        # Leaving a row out moves its centre, and changes the scatter by rank one.
        spare = (1 / np.maximum(self._sizes - 1, 1))[labels]
        moved, weight = along + spare * leverage, (1 + spare) * (1 - self._shrink)
        gain = weight / np.maximum(1 - weight * leverage, 1e-9)
        length = np.maximum(
            self.apart[:, labels] + spare * (along + moved) + gain * moved**2, 1e-100
        )
        places: FloatArray = (1 + spare) * (1 + gain * leverage) * moved / length
        return places

    def _solve(self, rows: FloatArray) -> FloatArray:
        return rows @ self._inverse if self._inverse.ndim == 2 else rows * self._inverse

    def _along(self, residuals: FloatArray, labels: IntArray) -> FloatArray:
        along: FloatArray = self._normals @ residuals.T
        along -= along[labels, np.arange(len(labels))]
        return along
