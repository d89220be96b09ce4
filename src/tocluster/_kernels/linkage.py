"""Agglomerative clustering by the updates of Lance and Williams (1967).

Each cluster remembers its nearest among the later ones. After a merge that distance may be only a
lower bound, which is checked when it comes to the front (Müllner 2011). Unlike a chain of nearest
neighbours, this stays right when only some clusters may merge.
"""

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.jit import exact_kernel


@exact_kernel
def agglomerate(distances: FloatArray, by_ward: bool, ks: IntArray, out: IntArray) -> None:
    """Fill `out` (candidates, rows) with the tree cut at each of the ascending `ks`.

    Only the upper triangle of `distances` is used, and overwritten. A negative entry is the
    distance of two rows that may not merge until their clusters hold a pair that may. Without
    `by_ward` the linkage is the average.
    """
    n = len(distances)
    alive, parent, nearest = np.empty(n, np.uint64), np.empty(n, np.uint64), np.empty(n, np.uint64)
    sizes, bound = np.empty(n), np.empty(n)
    for i in range(n):
        alive[i], parent[i], nearest[i], sizes[i], bound[i] = i, i, i, 1.0, -1.0
    candidate = len(ks) - 1
    for count in range(n, ks[0] - 1, -1):
        if count == ks[candidate]:
            label = 0
            for i in range(n):
                out[candidate, i] = label if parent[i] == i else out[candidate, parent[i]]
                label += parent[i] == i
            candidate -= 1
            if candidate < 0:
                return
        while True:
            place, least = 0, np.inf
            for at in range(count - 1):
                if bound[alive[at]] < least:
                    place, least = at, bound[alive[at]]
            a = alive[place]
            b = nearest[a]
            if least >= 0 and parent[b] == b and distances[a, b] == least:
                break
            # At first no cluster knows its nearest, and one sweep finds them all.
            for stale in range(place, count - 1 if least < 0 else place + 1):
                a, low = alive[stale], np.inf
                for at in range(stale + 1, count):
                    if 0 <= distances[a, alive[at]] < low:
                        b, low = alive[at], distances[a, alive[at]]
                nearest[a], bound[a] = b, low

        parent[b], bound[a], kept = a, np.inf, 0
        size_a, size_b = sizes[a], sizes[b]
        sizes[a] += size_b
        for at in range(count):
            c = alive[at]
            alive[kept] = c
            kept += c != b
            if c == a or c == b:  # noqa: SIM109 (a tuple compiles slowly)
                continue
            first, second = min(a, c), max(a, c)
            to_a, to_b = distances[first, second], distances[min(b, c), max(b, c)]
            extra = sizes[c] if by_ward else 0.0
            weighted = (size_a + extra) * abs(to_a) + (size_b + extra) * abs(to_b)
            merged = abs(weighted - extra * least) / (size_a + size_b + extra)
            if to_a < 0 and to_b < 0:
                merged = -merged
            distances[first, second] = merged
            if 0 <= merged < bound[first]:
                nearest[first], bound[first] = second, merged
