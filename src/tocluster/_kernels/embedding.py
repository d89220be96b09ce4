"""The pairwise sums of MDS and t-SNE. Points are held as (dimensions, rows)."""

import math

from tocluster._core.arrays import FloatArray
from tocluster._kernels.distances import squared, squared_distances
from tocluster._kernels.jit import kernel
from tocluster._kernels.lanes import zeros


@kernel
def guttman_transform(
    points: FloatArray, anchors: FloatArray, targets: FloatArray, out: FloatArray
) -> float:
    """Fill `out` with where each point's `targets` pull it, from the anchors' centre.

    Returns the sum of squared differences between the points' distances and their targets.
    """
    dimensions, n = anchors.shape
    point, ratios, stress = zeros(dimensions), zeros(n), 0.0
    for i in range(points.shape[1]):
        for d in range(dimensions):
            point[d] = points[d, i]
        squared_distances(anchors, point, ratios)
        for j in range(n):
            distance = math.sqrt(ratios[j])
            stress += squared(distance - targets[i, j])
            ratios[j] = targets[i, j] / (distance + 1e-100)
        for d in range(dimensions):
            own, pull = point[d], 0.0
            for j in range(n):
                pull += ratios[j] * (own - anchors[d, j])
            out[d, i] = pull / n
    return stress


@kernel
def tsne_gradient(
    points: FloatArray, joint: FloatArray, exaggeration: float, out: FloatArray
) -> None:
    """Fill `out` with the gradient of the divergence of the points' affinities from `joint`."""
    dimensions, n = points.shape
    point, closeness, repulsion = zeros(dimensions), zeros(n), zeros((dimensions, n))
    total = -float(n)  # no point is its own neighbour
    for i in range(n):
        for d in range(dimensions):
            point[d] = points[d, i]
        squared_distances(points, point, closeness)
        for j in range(n):
            closeness[j] = 1 / (1 + closeness[j])
            total += closeness[j]
        for d in range(dimensions):
            own, pull, push = point[d], 0.0, 0.0
            for j in range(n):
                force = closeness[j] * (own - points[d, j])
                pull += joint[i, j] * force
                push += closeness[j] * force
            out[d, i], repulsion[d, i] = pull, push
    for d in range(dimensions):
        for i in range(n):
            out[d, i] = 4 * (exaggeration * out[d, i] - repulsion[d, i] / total)
