"""k-means."""

import math

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._kernels.kmeans import kmeans_of_stack
from tocluster.models.geometry import feature_major
from tocluster.pipeline.steps import Partitions, Request


def kmeans(stack: FloatArray, request: Request) -> Partitions:
    """The partition of least inertia over `request.starts` k-means++ starts, for each k."""
    sets, rows, _ = stack.shape
    most = int(request.ks.max())
    draws = request.rng.random((sets, request.starts, most, 2 + int(math.log(most))))
    labels = np.empty((sets, len(request.ks), rows), dtype=np.int64)
    kmeans_of_stack(feature_major(stack), request.ks, draws, labels)
    return Partitions(labels=labels)
