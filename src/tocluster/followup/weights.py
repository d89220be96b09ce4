"""Weights that undo misplaced rows (Bolck, Croon and Hagenaars 2004; Vermunt 2010).

Each label holds some rows of the other clusters. The memberships say how many, and the inverse of
that table gives every row a weight in every cluster: over 1 in its own, and below 0 in the others.
"""

from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator

_LEAST_SIGNAL = 0.2  # the share of a difference that labels must keep, or undoing it is noise


@dataclass(frozen=True, eq=False)
class Weighting:
    labels: IntArray
    cases: FloatArray
    """Each row's case weight."""
    unmixing: FloatArray
    """(labels, clusters): the weight that a row with each label has in each cluster."""
    misplaced: float | None
    """The expected share of rows with a wrong label; None where labels are taken as they are."""

    @classmethod
    def of(cls, labels: IntArray, memberships: FloatArray, cases: FloatArray) -> "Weighting":
        k = memberships.shape[1]
        joint = (indicator(labels, k) * cases @ memberships).T
        confusion = joint / np.maximum(joint.sum(axis=1, keepdims=True), 1e-300)
        if np.abs(np.linalg.eigvals(confusion)).min() < _LEAST_SIGNAL:
            return cls.plain(labels, k, cases)
        return cls(labels, cases, np.linalg.inv(confusion), float(1 - joint.trace() / joint.sum()))

    @classmethod
    def plain(cls, labels: IntArray, k: int, cases: FloatArray) -> "Weighting":
        return cls(labels, cases, np.eye(k), None)

    @property
    def k(self) -> int:
        return len(self.unmixing)

    @property
    def matrix(self) -> FloatArray:
        """(rows, clusters)."""
        return self.unmixing[self.labels] * self.cases[:, None]

    def of_rows(self, rows: np.ndarray) -> "Weighting":
        return Weighting(self.labels[rows], self.cases[rows], self.unmixing, self.misplaced)

    def uncorrected(self) -> "Weighting":
        return Weighting.plain(self.labels, self.k, self.cases)
