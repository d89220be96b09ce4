"""Weights that undo misplaced rows (Bolck, Croon and Hagenaars 2004; Vermunt 2010).

Each label holds some rows of the other clusters. The memberships say how many, and the inverse of
that table gives every row a weight in every cluster: over 1 in its own, and below 0 in the others.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster.followup.probabilities import Probabilities
from tocluster.models.sampling import sample_keeping_groups

NEGLIGIBLE = 0.005
"""A share of misplaced rows that changes no result."""
_STEP = 0.01  # in standard errors, for a slope
_LEAST_SIGNAL = 0.2  # the share of a difference that labels must keep, or undoing it is noise
_MOST_ERRORS, _VARIED_ROWS = 8, 2000


@dataclass(frozen=True, eq=False)
class Weighting:
    labels: IntArray
    cases: FloatArray
    """Each row's case weight."""
    unmixing: FloatArray
    """(labels, clusters): the weight that a row with each label has in each cluster."""
    misplaced: float | None
    """The expected share of rows with a wrong label; None where labels are taken as they are."""
    errors: tuple[FloatArray, ...] = ()
    """Independent ways in which `unmixing` may be off, each by one standard error. Without them,
    intervals are too narrow for a large difference (Bakk, Oberski and Vermunt 2014)."""

    @classmethod
    def of(
        cls,
        labels: IntArray,
        probabilities: Probabilities,
        cases: FloatArray,
        rng: np.random.Generator,
    ) -> "Weighting":
        memberships, k = probabilities.values, probabilities.values.shape[1]
        confusion = _confusion(labels, memberships, cases)
        if np.abs(np.linalg.eigvals(confusion)).min() < _LEAST_SIGNAL:
            return cls.plain(labels, k, cases)
        unmixing = np.asarray(np.linalg.inv(confusion), np.float64)
        misplaced = 1 - float(
            np.average(memberships[np.arange(len(labels)), labels], weights=cases)
        )
        if misplaced < NEGLIGIBLE:
            return cls(labels, cases, unmixing, misplaced)
        rows = sample_keeping_groups(labels, _VARIED_ROWS, rng)
        # Small clusters are kept whole, so each label is weighted back to its size.
        sampled = np.bincount(labels, minlength=k) / np.bincount(labels[rows], minlength=k).clip(1)
        weights = cases[rows] * sampled[labels[rows]]
        others = [
            _confusion(labels[rows], other, weights).ravel()
            for other in probabilities.resampled(cases, rows, rng)
        ]
        if len(others) < 2:
            return cls(labels, cases, unmixing, misplaced)
        unit = np.sqrt(probabilities.refitted_rows / len(labels) / (len(others) - 1))
        _, sizes, ways = np.linalg.svd(
            unit * (others - np.mean(others, axis=0)), full_matrices=False
        )
        moves = (sizes[:, None] * ways)[: min(k * (k - 1), _MOST_ERRORS)].reshape(-1, k, k)
        return cls(labels, cases, unmixing, misplaced, tuple(-unmixing @ moves @ unmixing))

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
        return replace(self, labels=self.labels[rows], cases=self.cases[rows])

    def doubts(self, estimate: Callable[["Weighting"], FloatArray]) -> FloatArray:
        """(errors, estimates): how far each of the `errors` would move these estimates."""
        own = estimate(self)
        moved = [estimate(replace(self, unmixing=self.unmixing + _STEP * x)) for x in self.errors]
        return np.asarray((np.reshape(moved, (-1, *own.shape)) - own) / _STEP)

    def uncorrected(self) -> "Weighting":
        return Weighting.plain(self.labels, self.k, self.cases)


def _confusion(labels: IntArray, memberships: FloatArray, cases: FloatArray) -> FloatArray:
    """(clusters, labels): the share of each cluster that gets each label."""
    joint = (indicator(labels, memberships.shape[1]) * cases @ memberships).T
    return np.asarray(joint / np.maximum(joint.sum(axis=1, keepdims=True), 1e-300))
