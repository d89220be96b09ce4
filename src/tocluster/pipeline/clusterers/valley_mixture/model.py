"""A robust mixture model, and the search for its number of components."""

import math
from dataclasses import dataclass

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._kernels import t_mixture as kernels
from tocluster.models.discriminant import shrinkage
from tocluster.pipeline.clusterers.kmeans import kmeans
from tocluster.pipeline.steps import Request

DEGREES_OF_FREEDOM = 8.0
_TRIAL_STEPS = 6
_MOST_STEPS = 60
_TOLERANCE = 2e-4  # of the log-likelihood, per row
_PENALTY = 0.75  # of BIC's: a spare component is merged afterwards, a missing one is lost


@dataclass(frozen=True)
class TMixture:
    """Student components with one shape, each with its own centre and size."""

    shares: FloatArray
    means: FloatArray
    sizes: FloatArray
    root: FloatArray
    membership: FloatArray
    """(components, rows), of the rows that it was fitted to."""
    likelihood: float

    @classmethod
    def fit(cls, features: FloatArray, membership: FloatArray, steps: int) -> "TMixture":
        """EM on feature-major data, from a membership that it overwrites."""
        (p, n), k = features.shape, len(membership)
        model = np.empty(k), np.empty((k, p)), np.empty(k), np.zeros((p, p))
        settings = DEGREES_OF_FREEDOM, shrinkage(n, p), steps, _TOLERANCE * n
        return cls(*model, membership, kernels.fit(features, *settings, membership, *model))

    @property
    def score(self) -> float:
        """The penalised log-likelihood."""
        k, p = self.means.shape
        parameters: int = k * (p + 2)
        return self.likelihood - _PENALTY * parameters / 2 * math.log(self.membership.shape[1])

    def distances(self, features: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The whitened features, and each component's squared distance to each row."""
        white, squares = np.empty(features.shape), np.empty((len(self.means), features.shape[1]))
        kernels.mahalanobis(features, self.means, self.root, white, squares)
        return white, squares

    def assign(self, features: FloatArray) -> FloatArray:
        """The membership (components, rows) of any rows."""
        _, squares = self.distances(features)
        membership = np.empty(squares.shape)
        kernels.posterior(
            squares, DEGREES_OF_FREEDOM, self.shares, self.sizes, self.root, membership
        )
        return membership


def mixtures(
    values: FloatArray, sides: IntArray, most: int, rng: np.random.Generator
) -> list[TMixture]:
    """The fits from two components up to the best number, or `most`; `sides` starts the first."""
    features = np.ascontiguousarray(values.T)
    fits, best = [TMixture.fit(features, np.ones((1, len(values))), _TRIAL_STEPS)], 1
    while len(fits) < min(most, best + 2):
        progress.stop_if_cancelled()
        starts = _starts(features, fits[-1], rng) + ([sides] if len(fits) == 1 else [])
        k = len(fits) + 1
        trials = [TMixture.fit(features, indicator(one, k), _TRIAL_STEPS) for one in starts]
        leader = max(trials, key=lambda trial: trial.likelihood)
        fits.append(TMixture.fit(features, leader.membership, _MOST_STEPS))
        best = k if fits[-1].score > fits[best - 1].score else best
    return fits[1 : max(best, 2)]


def _starts(features: FloatArray, fewer: TMixture, rng: np.random.Generator) -> list[IntArray]:
    """Partitions with one more cluster than `fewer` has components.

    Two are k-means: as the data are, and where `fewer`'s shape is round, which finds groups along
    a direction of low variance. The third adds the rows that fit worst, which finds a small group.
    """
    white, squares = fewer.distances(features)
    request = Request(ks=np.array([len(squares) + 1]), rng=rng, starts=4)
    plain, rounded = kmeans(np.array([features.T, white.T]), request).labels[:, 0]
    remote, count = squares.argmin(axis=0), max(2, features.shape[1] // 200)
    remote[np.argpartition(squares.min(axis=0), -count)[-count:]] = len(squares)
    return [plain, rounded, remote]
