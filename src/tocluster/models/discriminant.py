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
        sizes = members.sum(axis=1)
        self.means: FloatArray = members @ values / np.maximum(sizes, 1)[:, None]
        residuals, shrink = self._residuals(values, labels), shrinkage(*values.shape)
        squares = np.einsum("ij,ij->j", residuals, residuals)
        diagonal = shrink * squares + 1e-12 * (squares + sizes @ self.means**2) + 1e-300
        self.normals: FloatArray = self.means / diagonal
        """(k, features): the line from one cluster to another runs along their difference."""
        if shrink < 1:
            scatter = (1 - shrink) * (residuals.T @ residuals) + np.diag(diagonal)
            self.normals = self.means @ np.linalg.inv(scatter)
        products = self.normals @ self.means.T
        lengths = products.diagonal()
        self.apart: FloatArray = np.maximum(lengths[:, None] + lengths - 2 * products, 0)
        """The centres' squared distances, (k, k), in units of the scatter."""

    def places(self, values: FloatArray, labels: IntArray) -> FloatArray:
        """(k, rows), of any rows."""
        along: FloatArray = self.normals @ self._residuals(values, labels).T
        along -= along[labels, np.arange(len(labels))]
        return along / np.maximum(self.apart[:, labels], 1e-100)

    def _residuals(self, values: FloatArray, labels: IntArray) -> FloatArray:
        centres = self.means[labels]
        return np.subtract(values, centres, out=centres)
