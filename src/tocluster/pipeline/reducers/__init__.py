"""The table of reducers. A module loads on first use, so that help text can list them cheaply."""

from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster.pipeline.adapting import fresh_copy
from tocluster.pipeline.steps import Reduce, Reduction


def _named(name: str, stack: FloatArray, dimensions: int, rng: np.random.Generator) -> Reduction:
    reduce: Reduce = getattr(import_module(f"{__name__}.{name}"), name)
    return reduce(stack, dimensions, rng)


REDUCERS: dict[str, Reduce] = {
    name: partial(_named, name) for name in ("pca", "mds", "umap", "tsne")
}
"""Each is the function of that name in the module of that name."""


def from_transformer(transformer: Any) -> Reduce:
    """A reducer that fits a fresh copy of a scikit-learn transformer to each data set."""

    def reduce(stack: FloatArray, dimensions: int, rng: np.random.Generator) -> Reduction:
        from sklearn.utils import check_array

        parts = []
        for values in stack:
            with fresh_copy(transformer, rng) as copy:
                part = copy.fit_transform(values.copy())
            dense = part.toarray() if hasattr(part, "toarray") else part
            parts.append(check_array(dense, input_name="the transformer's output"))
        # One that keeps a share of the variance gives each set its own number of dimensions.
        reduced = np.zeros((*stack.shape[:2], max(part.shape[1] for part in parts)))
        for target, part in zip(reduced, parts, strict=True):
            target[:, : part.shape[1]] = part
        return Reduction(reduced)

    return reduce
