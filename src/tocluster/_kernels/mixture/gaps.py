"""Missing continuous cells, by their exact marginal likelihood (Ghahramani and Jordan 1994).

The missing block of the precision matrix is the precision of the missing cells given the others,
so a row with m of its p cells missing costs m³ + mp. The missing features of row r are
`which[first[r]:first[r + 1]]`, ascending.
"""

import math

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.jit import exact_helper
from tocluster._kernels.mixture.elementary import MEANS, SIZE, TINY, invert_root


@exact_helper
def prepare(ready: FloatArray, width: int, precisions: FloatArray, leanings: FloatArray) -> None:
    """Each shape's precision, and that times each mean; without correlations, the log SDs."""
    (k, p), shapes = leanings.shape, len(precisions)
    at = MEANS + p
    for j in range(k):
        s = min(j, shapes - 1)
        for f in range(p):
            if width == 1:
                leanings[j, f] = 0.5 * math.log(1 / ready[j, SIZE]) - math.log(ready[s, at + f])
                continue
            leaning = 0.0
            for h in range(f, p):
                leaning += ready[s, at + h * p + f] * ready[j, MEANS + h]
            leanings[j, f] = leaning
            for g in range(f + 1 if s == j else 0):
                entry = 0.0
                for h in range(f, p):
                    entry += ready[s, at + h * p + f] * ready[s, at + h * p + g]
                precisions[s, f, g] = precisions[s, g, f] = entry


@exact_helper
def mend(
    gathering: bool,
    tile: FloatArray,
    first: IntArray,
    which: IntArray,
    ready: FloatArray,
    width: int,
    hidden: FloatArray,
    precisions: FloatArray,
    leanings: FloatArray,
    square: FloatArray,
    spare: FloatArray,
    squares: FloatArray,
    joint: FloatArray,
    pulls: FloatArray,
    sums: FloatArray,
) -> None:
    """Take the missing cells out of `squares` and the log densities in `joint`.

    When `gathering`, `joint` holds weighted memberships, and the expectations of those cells are
    added to `sums` instead.
    """
    (p, n), k, shapes = tile.shape, len(ready), len(precisions)
    at = MEANS + p
    floors, known, white, filled, pooled = spare[0], spare[1], spare[2], spare[3], spare[4]
    for i in range(n):
        start, m = first[i], first[i + 1] - first[i]
        for j in range(k if width == 1 and m else 0):
            s, inverse = min(j, shapes - 1), ready[j, SIZE]
            for a in range(m):
                f = which[start + a]
                root, centre = ready[s, at + f], ready[j, MEANS + f]
                if gathering:
                    mean, variance = centre / root, 1 / (root * root) - hidden[f]
                    sums[j, MEANS + f] += pulls[j, i] * mean
                    sums[s, at + f] += pulls[j, i] * inverse * mean * mean + joint[j, i] * variance
                else:
                    squares[j, i] -= centre * centre
                    joint[j, i] += leanings[j, f] + 0.5 * hidden[f] * root * root * inverse
        for s in range(shapes if width > 1 and m else 0):
            blur = members = 0.0
            for a in range(m):
                f, entry = which[start + a], 0.0
                for g in range(p):
                    entry += precisions[s, f, g] * tile[g, i]
                known[a], floors[a], pooled[a] = entry, TINY, 0.0
                blur += hidden[f] * precisions[s, f, f]
                for b in range(a + 1):
                    square[a, b] = precisions[s, f, which[start + b]]
            level = invert_root(square, m, floors)
            for j in range(s, k if shapes == 1 else s + 1):
                inverse, explained = ready[j, SIZE], 0.0
                for a in range(m):
                    entry = 0.0
                    for b in range(a + 1):
                        entry += square[a, b] * (leanings[j, which[start + b]] - known[b])
                    white[a] = entry
                    explained += entry * entry
                if not gathering:
                    squares[j, i] = max(squares[j, i] - explained, 0.0)
                    joint[j, i] += 0.5 * blur * inverse - level
                    joint[j, i] -= 0.0 if inverse == 1 else 0.5 * m * math.log(inverse)
                    continue
                members += joint[j, i]
                for a in range(m):
                    f, entry = which[start + a], 0.0
                    for b in range(a, m):
                        entry += square[b, a] * white[b]
                    filled[a], weighted = entry, pulls[j, i] * entry
                    sums[j, MEANS + f] += weighted
                    pooled[a] += weighted * inverse
                    for b in range(a + 1):
                        sums[s, at + f * p + which[start + b]] += weighted * inverse * filled[b]
            for a in range(m if gathering else 0):
                f = which[start + a]
                for g in range(p):
                    sums[s, at + max(f, g) * p + min(f, g)] += pooled[a] * tile[g, i]
                for b in range(a + 1):
                    entry = -hidden[f] if a == b else 0.0
                    for c in range(a, m):
                        entry += square[c, a] * square[c, b]
                    sums[s, at + f * p + which[start + b]] += members * entry
