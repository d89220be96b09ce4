"""The reducers by name, and the option that they take."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from tocluster._core import checks
from tocluster._core.arrays import FloatArray
from tocluster._core.options import Option, number
from tocluster.pipeline.adapting import fresh_copy
from tocluster.pipeline.reducers import mds, pca, tsne, umap
from tocluster.pipeline.steps import Reduction

Reduce = Callable[..., Reduction]
"""Takes the stack, the random stream, and its own options."""


def _named(reducer: Callable[[FloatArray, int, np.random.Generator], Reduction]) -> Reduce:
    def reduce(stack: FloatArray, rng: np.random.Generator, *, dimensions: int = 2) -> Reduction:
        return reducer(stack, dimensions, rng)

    return reduce


REDUCERS = {
    "pca": _named(pca.pca),
    "mds": _named(mds.mds),
    "umap": _named(umap.umap),
    "tsne": _named(tsne.tsne),
}
OPTIONS = (
    Option(
        "dimensions",
        "",
        "How many dimensions the reduction keeps; 2 by default.",
        read=number,
        check=partial(checks.integer, low=1),
    ),
)


def from_transformer(transformer: Any) -> Reduce:
    """A reducer that fits a fresh copy of a scikit-learn transformer to each data set."""

    def reduce(stack: FloatArray, rng: np.random.Generator) -> Reduction:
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
