"""t-SNE."""

import math

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray
from tocluster._kernels.embedding import tsne_gradient
from tocluster.models.pairwise import squared_distances_between
from tocluster.pipeline.reducers.neighbours import embed_each
from tocluster.pipeline.reducers.pca import pca
from tocluster.pipeline.steps import Reduction

TSNE_ROWS = 2_000
"""Past this many rows, a random sample of this size is embedded and the rest are placed in it."""
PERPLEXITY = 30
_EXAGGERATION = 12
_PHASES = ((250, _EXAGGERATION, 0.5), (750, 1, 0.8))  # steps, exaggeration, momentum


def tsne(stack: FloatArray, dimensions: int, rng: np.random.Generator) -> Reduction:
    """Van der Maaten and Hinton (2008), with exact gradients, from the principal components."""
    return embed_each("t-SNE", _embed, TSNE_ROWS, stack, dimensions, rng)


def affinities(values: FloatArray) -> FloatArray:
    """The joint probabilities of pairs of rows, from three times the perplexity of neighbours."""
    rows = len(values)
    count = min(3 * PERPLEXITY, rows - 1)
    goal = math.log(max(count / 3, 1.5))
    squares = squared_distances_between(values, values)
    np.fill_diagonal(squares, np.inf)
    nearest = np.argpartition(squares, count - 1, axis=1)[:, :count]
    excess = np.take_along_axis(squares, nearest, axis=1)
    excess -= excess.min(axis=1, keepdims=True)
    excess /= excess.mean(axis=1, keepdims=True) + 1e-300
    log_precision = np.zeros((rows, 1))
    for halving in range(22):
        energy = excess * np.exp(log_precision)
        weights = np.exp(-np.minimum(energy, 200))
        total = weights.sum(axis=1, keepdims=True)
        entropy = np.log(total) + (weights * energy).sum(axis=1, keepdims=True) / total
        log_precision += np.copysign(16 / 2**halving, entropy - goal)
    conditional = np.zeros((rows, rows))
    np.put_along_axis(conditional, nearest, weights / total, axis=1)
    return (conditional + conditional.T) / (2 * rows)


def _embed(values: FloatArray, dimensions: int, rng: np.random.Generator) -> FloatArray:
    joint = affinities(values)
    points: FloatArray = pca(values[None], dimensions, rng).values[0].T.copy()
    points *= 1e-4 / points[0].std()
    rate = max(len(values) / _EXAGGERATION / 4, 50)
    gradient = np.empty_like(points)
    with progress.task("t-SNE", sum(phase[0] for phase in _PHASES)) as advance:
        for steps, exaggeration, momentum in _PHASES:
            velocity, gains = np.zeros_like(points), np.ones_like(points)
            for _ in range(steps):
                tsne_gradient(points, joint, float(exaggeration), gradient)
                gains = np.where(velocity * gradient < 0, gains + 0.2, (gains * 0.8).clip(0.01))
                velocity = momentum * velocity - rate * gains * gradient
                points += velocity
                advance(1)
    return points.T
