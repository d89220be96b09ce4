"""The table of reducers."""

from typing import Any

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster.pipeline.steps import Reduce, Reduction


def pca(stack: FloatArray, dimensions: int, rng: np.random.Generator) -> Reduction:
    """Scores on the first principal components."""
    left, values, _ = np.linalg.svd(stack - stack.mean(axis=1, keepdims=True), full_matrices=False)
    return Reduction(left[:, :, :dimensions] * values[:, None, :dimensions])


def mds(stack: FloatArray, dimensions: int, rng: np.random.Generator) -> Reduction:
    from sklearn.manifold import MDS

    return from_transformer(MDS(dimensions, n_init=1, init="classical_mds"))(stack, dimensions, rng)


def tsne(stack: FloatArray, dimensions: int, rng: np.random.Generator) -> Reduction:
    from sklearn.manifold import TSNE

    return from_transformer(TSNE(dimensions))(stack, dimensions, rng)


def umap(stack: FloatArray, dimensions: int, rng: np.random.Generator) -> Reduction:
    from umap import UMAP

    return from_transformer(UMAP(n_components=dimensions))(stack, dimensions, rng)


def from_transformer(transformer: Any) -> Reduce:
    """A reducer that fits a fresh copy of a scikit-learn transformer to each data set."""

    def reduce(stack: FloatArray, dimensions: int, rng: np.random.Generator) -> Reduction:
        from sklearn.base import clone

        return Reduction(np.stack([clone(transformer).fit_transform(values) for values in stack]))

    return reduce


REDUCERS: dict[str, Reduce] = {"pca": pca, "mds": mds, "umap": umap, "tsne": tsne}
