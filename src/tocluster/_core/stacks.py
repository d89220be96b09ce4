"""Many data sets at once.

On small data a call to numpy or to a kernel costs more than its arithmetic, and holds the
interpreter meanwhile. So the default's steps take a stack, an array whose first axis counts data
sets of one shape, and a single data set is a stack of one. No set's answer depends on the others.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from tocluster._core.arrays import IntArray

T = TypeVar("T")
R = TypeVar("R")
N = TypeVar("N", bound=np.generic)
Sets = Sequence[int] | IntArray
"""Places in a stack, rising."""


def in_stacks(
    step: Callable[[list[T]], Sequence[R]], items: Sequence[T], key: Callable[[T], Hashable]
) -> list[R]:
    """Each item's result, from one `step` for all the items that have the same `key`."""
    stacks: dict[Hashable, list[int]] = {}
    for place, item in enumerate(items):
        stacks.setdefault(key(item), []).append(place)
    results: dict[int, R] = {}
    for places in stacks.values():
        results.update(zip(places, step([items[place] for place in places]), strict=True))
    return [results[place] for place in range(len(items))]


def some(stack: NDArray[N], sets: Sets) -> NDArray[N]:
    """Those sets, to read. All of them, such as one large one, need no copy."""
    return stack if len(sets) == len(stack) else stack.take(sets, axis=0)


def stacked(arrays: Sequence[NDArray[N]]) -> NDArray[N]:
    """One stack of these, to read. A single one needs no copy."""
    return np.ascontiguousarray(arrays[0])[None] if len(arrays) == 1 else np.array(arrays)
