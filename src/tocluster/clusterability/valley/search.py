"""Look along one-dimensional views for a valley."""

from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.dip import dip
from tocluster.clusterability.dip import dip_pvalue
from tocluster.clusterability.ties import spread_ties
from tocluster.data.scaling import standardize


@dataclass(frozen=True, kw_only=True, eq=False)
class Valley:
    """The deepest valley that was found, whether or not it is significant."""

    pvalue: float
    direction: FloatArray
    """Unit vector, over standardised features, from group 0 to group 1."""
    labels: IntArray
    """The side of the valley, 0 or 1, of every row."""
    outliers: IntArray
    """The positions of the stray rows that were set aside."""


def valley_test(values: FloatArray, *, min_group: int | None, rng: np.random.Generator) -> Valley:
    """Test raw values, rows by features."""
    scaled = standardize(spread_ties(values, rng))
    direction = np.linalg.svd(scaled, full_matrices=False)[2][0]
    scores = scaled @ direction
    return Valley(
        pvalue=dip_pvalue(dip(np.sort(scores))[0], len(scores)),
        direction=direction,
        labels=(scores > 0).astype(np.int64),
        outliers=np.empty(0, np.int64),
    )
