"""How observations scatter around their group's centre."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster.simulation import correlations


@dataclass(frozen=True)
class Spread:
    """Within-group covariances: one for all groups, or one for each."""

    matrices: FloatArray
    """(1 or k, p, p), or only the variances, (1 or k, p), where no features correlate."""

    @property
    def correlated(self) -> bool:
        return self.matrices.ndim == 3

    def pooled(self, weights: tuple[float, ...]) -> "Spread":
        if len(self.matrices) == 1:
            return self
        return Spread(np.average(self.matrices, axis=0, weights=weights)[None])

    def variances(self) -> FloatArray:
        """(1 or k, p)."""
        return np.diagonal(self.matrices, axis1=1, axis2=2) if self.correlated else self.matrices

    def sd(self) -> FloatArray:
        """Of the first group; pool first."""
        return np.sqrt(self.variances()[0, :])

    def plus(self, variances: FloatArray) -> "Spread":
        return Spread(self.matrices + (np.diag(variances) if self.correlated else variances))

    def spread_out(self, noise: FloatArray, labels: IntArray) -> FloatArray:
        """Give independent standard normal rows their groups' covariance; may reuse `noise`."""
        mix = np.matmul if self.correlated else np.multiply
        if len(self._roots) == 1:
            return np.asarray(mix(noise, self._roots[0]))
        for group, root in enumerate(self._roots):
            noise[..., labels == group, :] = mix(noise[..., labels == group, :], root)
        return noise

    @cached_property
    def _roots(self) -> FloatArray:
        """What turns rows of independent normals into each group's: a factor, or the SDs."""
        if not self.correlated:
            return np.sqrt(self.matrices)
        return np.ascontiguousarray(np.linalg.cholesky(self.matrices).transpose(0, 2, 1))

    def whiten(self, points: FloatArray) -> FloatArray:
        """Coordinates in which distances are Mahalanobis distances; pool first."""
        if not self.correlated:
            return points / self.sd()
        root = np.linalg.cholesky(correlations.to_correlation(self.matrices[0]))
        return np.asarray(np.linalg.solve(root, (points / self.sd()).T).T, dtype=np.float64)
