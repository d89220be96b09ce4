"""The line that best tells two clusters apart, and where each row falls on it."""

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator


def shrinkage(rows: int, features: int) -> float:
    """How far correlations are drawn to 0: by more, the fewer rows there are to a feature."""
    return min(6 * (features / rows) ** 2 + 0.002, 1.0)


def chance_shrinkage(scatter: FloatArray, rows: int) -> float:
    """The same, by how much of the correlations in `scatter` is what chance would give.

    That share is the estimate of Schäfer and Strimmer (2005). Its cube spares a few strong
    correlations among many chance ones, since groups may differ along the thin direction they make.
    """
    p, squares = len(scatter), 1 / (scatter.diagonal() + 1e-300)
    observed = float(squares @ scatter**2 @ squares) - p
    chance = p * (p - 1) / rows
    return 1.0 if observed <= chance else (chance / observed) ** 3


class Discriminant:
    """Fisher's line between each two clusters, from their pooled covariance.

    A row's place on the line to a cluster is 0 at its own centre and 1 at that cluster's.
    `ridge` is added to the diagonal of the scatter; without it, `shrinkage` steadies that. For
    `searching`, correlations shrink mainly as far as they look like chance.
    """

    def __init__(
        self,
        values: FloatArray,
        labels: IntArray,
        k: int,
        ridge: FloatArray | None = None,
        *,
        searching: bool = False,
    ) -> None:
        members = indicator(labels, k)
        sizes = members.sum(axis=1)
        self.means: FloatArray = members @ values / np.maximum(sizes, 1)[:, None]
        residuals = values - self.means[labels]
        self.shrinkage = shrinkage(*values.shape) if ridge is None else 0.0
        if self.shrinkage < 1:
            scatter = residuals.T @ residuals
            squares = scatter.diagonal()
            if searching:
                self.shrinkage = max(self.shrinkage**2, chance_shrinkage(scatter, len(values)))
        else:
            squares = np.einsum("ij,ij->j", residuals, residuals)
        if ridge is None:
            ridge = 1e-12 * (squares + sizes @ self.means**2) + 1e-300
        diagonal = self.shrinkage * squares + ridge
        self._inverse = (
            np.linalg.inv((1 - self.shrinkage) * scatter + np.diag(diagonal))
            if self.shrinkage < 1
            else 1 / diagonal
        )
        self.normals = self._solve(self.means)
        """(k, features): the line from one cluster to another runs along their difference."""
        products = self.normals @ self.means.T
        self._lengths = products.diagonal()
        self.apart: FloatArray = np.maximum(
            self._lengths[:, None] + self._lengths - 2 * products, 0
        )
        """The centres' squared distances, (k, k), in units of the scatter."""

    def places(self, values: FloatArray, labels: IntArray) -> FloatArray:
        """(k, rows), of any rows."""
        along: FloatArray = self.normals @ (values - self.means[labels]).T
        along -= along[labels, np.arange(len(labels))]
        return along / np.maximum(self.apart[:, labels], 1e-100)

    def distances(self, values: FloatArray) -> FloatArray:
        """(k, rows): squared, from each centre, in the units of `apart`."""
        squares: FloatArray = (-2 * self.normals) @ values.T
        squares += self._lengths[:, None]
        squares += np.einsum("ij,ij->i", self._solve(values), values)
        return np.maximum(squares, 0, out=squares)

    def whitened(self, values: FloatArray) -> FloatArray:
        """The rows where the clusters are round."""
        if self._inverse.ndim == 1:
            return values * np.sqrt(self._inverse)
        return values @ np.linalg.cholesky(self._inverse)

    def _solve(self, rows: FloatArray) -> FloatArray:
        return rows @ self._inverse if self._inverse.ndim == 2 else rows * self._inverse
