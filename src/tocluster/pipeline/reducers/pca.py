"""Principal component analysis."""

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.axes import principal_axes
from tocluster.models.pairwise import normalised
from tocluster.pipeline.steps import Reduction

_NO_VARIANCE = 1e-14  # of the first component's: what is left is rounding error


def pca(stack: FloatArray, dimensions: int, rng: np.random.Generator) -> Reduction:
    """Scores on the first principal components, each signed so that its largest is positive."""
    centred, unit = normalised(stack)
    centred -= np.einsum("sij->sj", centred)[:, None] / stack.shape[1]
    variances, axes = principal_axes(centred, dimensions)
    axes = axes * (variances > _NO_VARIANCE * variances[:, :1])[:, None]
    scores = centred @ axes
    largest = np.take_along_axis(scores, np.abs(scores).argmax(axis=1, keepdims=True), axis=1)
    return Reduction(scores * np.copysign(unit, largest), axes=axes * np.copysign(1, largest))
