"""k-means."""

from tocluster._core.arrays import FloatArray, indicator
from tocluster.models.kmeans import Centres, kmeans_labels
from tocluster.pipeline.steps import Partitions, Request


def kmeans(stack: FloatArray, request: Request, *, starts: int = 10) -> Partitions:
    """The partition of least inertia over k-means++ starts, for each k."""
    labels = kmeans_labels(stack, request.ks, starts, request.rng)

    def model(index: int, candidate: int) -> Centres:
        return Centres.of(stack[index], indicator(labels[index, candidate], request.ks[candidate]))

    return Partitions(labels=labels, model=model)
