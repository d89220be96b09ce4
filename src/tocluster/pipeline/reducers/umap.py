"""UMAP, by the umap-learn package."""

import warnings

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray
from tocluster._core.errors import needs_extra
from tocluster.models.pairwise import squared_distances_between
from tocluster.pipeline.adapting import NUMBA_PARALLEL
from tocluster.pipeline.reducers.neighbours import embed_each
from tocluster.pipeline.steps import Reduction

UMAP_ROWS = 4_000
"""Past this many rows, a random sample of this size is embedded and the rest are placed in it."""
NEIGHBORS = 15


def umap(stack: FloatArray, dimensions: int, rng: np.random.Generator) -> Reduction:
    """McInnes, Healy and Melville (2018), with the package's defaults."""
    return embed_each("UMAP", _embed, UMAP_ROWS, stack, dimensions, rng)


def _embed(values: FloatArray, dimensions: int, rng: np.random.Generator) -> FloatArray:
    # The package would compute the same distances, by a Python call for each pair.
    distances = np.sqrt(squared_distances_between(values, values))
    with NUMBA_PARALLEL, warnings.catch_warnings():
        progress.stop_if_cancelled()
        warnings.filterwarnings("ignore", module="umap")  # of features that are not used here
        with needs_extra("umap", "UMAP"):
            from umap import UMAP
        model = UMAP(
            n_components=dimensions,
            n_neighbors=min(NEIGHBORS, len(values) - 1),
            metric="precomputed",
            random_state=int(rng.integers(2**31)),
            n_jobs=1,
        )
        return np.asarray(model.fit_transform(distances / distances.mean()), dtype=np.float64)
