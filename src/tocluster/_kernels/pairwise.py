"""Distances from inner products."""

from tocluster._core.arrays import FloatArray
from tocluster._kernels.ahead import ahead
from tocluster._kernels.jit import exact_kernel

_ROUNDING = 1e-13  # of two rows' squared lengths: a squared distance under this is no distance


@ahead("f2 f1 f1")
@exact_kernel
def distances_from_products(products: FloatArray, first: FloatArray, second: FloatArray) -> None:
    """Turn inner products into squared distances, in place, given the rows' squared lengths."""
    for i in range(len(first)):
        own = first[i]
        for j in range(len(second)):
            lengths = own + second[j]
            distance = lengths - 2 * products[i, j]
            products[i, j] = distance if distance > _ROUNDING * lengths else 0.0
