"""What the methods that look at every pair of rows share: distances, and a limit on the rows."""

from collections.abc import Iterator

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.pairwise import distances_from_products

_BLOCK_PAIRS = 2_000_000


def normalised(stack: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Each set about its median and within ±1, and the unit (sets, 1, 1) that restores it.

    Distances come from inner products, which are precise only near the origin. An outlier does not
    move the median, and a power of two rescales without rounding.
    """
    rows = stack.shape[1]
    some = stack[:, :: max(1, rows // 100)]
    centred = stack - np.sort(some, axis=1)[:, None, some.shape[1] // 2]
    extent = np.maximum(centred.max(axis=(1, 2)), -centred.min(axis=(1, 2)))
    unit = np.ldexp(1.0, np.frexp(extent)[1])[:, None, None]
    centred /= unit
    return centred, unit


def squared_distances_between(first: FloatArray, second: FloatArray) -> FloatArray:
    """(rows of `first`, rows of `second`), for rows of a `normalised` set."""
    products = first @ second.T
    lengths = (np.einsum("ij,ij->i", rows, rows) for rows in (first, second))
    distances_from_products(products, *lengths)
    return products


def sample_note(method: str, rows: int, most: int, rest: str) -> tuple[str, ...]:
    """Says that `method` ran on a sample, if it did; `rest` is what became of every other row."""
    if rows <= most:
        return ()
    return (f"{method} ran on a random {most:,} of the {rows:,} rows; every other row {rest}.",)


def blocks_of_others(values: FloatArray, sample: IntArray) -> Iterator[tuple[IntArray, FloatArray]]:
    """The rows outside `sample`, a block at a time, with their squared distances to the sample."""
    if len(sample) == len(values):
        return
    others, anchors = np.delete(np.arange(len(values)), sample), values[sample]
    step = _BLOCK_PAIRS // len(sample)
    with progress.task("Placing the other rows", len(others)) as advance:
        for start in range(0, len(others), step):
            block = others[start : start + step]
            yield block, squared_distances_between(values[block], anchors)
            advance(len(block))
