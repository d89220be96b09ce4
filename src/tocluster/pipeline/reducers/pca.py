"""Principal component analysis."""

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster.pipeline.pairwise import normalised
from tocluster.pipeline.steps import Reduction

_NO_VARIANCE = 1e-14  # of the first component's: what is left is rounding error


def pca(stack: FloatArray, dimensions: int, rng: np.random.Generator) -> Reduction:
    """Scores on the first principal components, each signed so that its largest is positive."""
    centred, unit = normalised(stack)
    centred -= np.einsum("sij->sj", centred)[:, None] / stack.shape[1]
    flipped, wide = centred.transpose(0, 2, 1), stack.shape[2] > stack.shape[1]
    squares, axes = np.linalg.eigh(centred @ flipped if wide else flipped @ centred)
    squares, axes = squares[:, None, ::-1][..., :dimensions], axes[..., ::-1][..., :dimensions]
    axes = axes * (squares > _NO_VARIANCE * squares[..., :1])
    scores = axes * np.sqrt(np.abs(squares)) if wide else centred @ axes
    largest = np.take_along_axis(scores, np.abs(scores).argmax(axis=1, keepdims=True), axis=1)
    return Reduction(scores * np.copysign(unit, largest))
