"""Names for the array types, and labels as memberships."""

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.int64]
BoolArray = NDArray[np.bool_]


def indicator(labels: IntArray, k: int) -> FloatArray:
    """Labels (..., rows) as memberships of 0 and 1, (..., k, rows)."""
    membership: FloatArray = (labels[..., None, :] == np.arange(k)[:, None]).astype(np.float64)
    return membership
