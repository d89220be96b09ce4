"""Missing continuous cells, by their exact marginal likelihood (Ghahramani and Jordan 1994).

The missing block of the precision matrix is the precision of the missing cells given the others,
so a row with m of its p cells missing costs m³ + p². Rows go a block of lanes at a time. Block b
has `which[first[b]:first[b + 1]]`: each lane's first missing feature, then each one's second, and
p where it has no more. A block is as slow as its emptiest row, so like rows are best kept together.
"""

import math

from numpy import float64 as real

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.jit import exact_helper, helper
from tocluster._kernels.lanes import (
    LANES,
    Lanes,
    bits,
    gather,
    lane,
    lanes_of,
    load,
    lowest_bit,
    sqrt,
    store,
    total,
    where,
)
from tocluster._kernels.mixture.elementary import MEANS, SIZE, TINY, log

_KNOWN, _WHITE, _FILLED, _POOLED, _HIDDEN, _LOGS = range(6)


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
def count(first: IntArray, which: IntArray, p: int, seen: FloatArray) -> None:
    """Take each row's missing cells from those that are `seen`."""
    for block in range(len(first) - 1):
        for slot in range(first[block], first[block + 1], LANES):
            left = load(seen, block * LANES)
            store(seen, block * LANES, where(load(which, slot) < p, left - 1, left))


@exact_helper
def _mend_uncorrelated(
    gathering: bool,
    first: IntArray,
    which: IntArray,
    ready: FloatArray,
    shapes: int,
    hidden: FloatArray,
    leanings: FloatArray,
    squares: FloatArray,
    joint: FloatArray,
    pulls: FloatArray,
    sums: FloatArray,
) -> None:
    p = len(hidden)
    for block in range(len(first) - 1):
        for slot in range(first[block], first[block + 1], LANES):
            left = bits(load(which, slot) < p)
            while left:
                f, i = which[slot + lowest_bit(left)], block * LANES + lowest_bit(left)
                left, at = left & (left - 1), MEANS + p + f
                for j in range(len(ready)):
                    s, inverse = min(j, shapes - 1), ready[j, SIZE]
                    root, centre = ready[s, at], ready[j, MEANS + f]
                    if gathering:
                        mean, variance = centre / root, 1 / (root * root) - hidden[f]
                        sums[j, MEANS + f] += pulls[j, i] * mean
                        sums[s, at] += pulls[j, i] * inverse * mean * mean + joint[j, i] * variance
                    else:
                        squares[j, i] -= centre * centre
                        joint[j, i] += leanings[j, f] + 0.5 * hidden[f] * root * root * inverse


@exact_helper
def mend(
    gathering: bool,
    tile: FloatArray,
    first: IntArray,
    which: IntArray,
    ready: FloatArray,
    hidden: FloatArray,
    precisions: FloatArray,
    leanings: FloatArray,
    room: tuple[FloatArray, FloatArray, FloatArray, FloatArray],
    squares: FloatArray,
    joint: FloatArray,
    pulls: FloatArray,
    sums: FloatArray,
) -> None:
    """Take the missing cells out of `squares` and the log densities in `joint`.

    When `gathering`, `joint` holds weighted memberships, and the expectations of those cells are
    added to `sums` instead. `room` is (6, m, lanes), (m, m, lanes) twice, and like a tile.
    """
    (p, n), k, shapes, zero = tile.shape, len(ready), len(precisions), lanes_of(0.0, real)
    work, root, pairs, expected = room
    if precisions.shape[2] == 1:
        _mend_uncorrelated(
            gathering, first, which, ready, shapes, hidden, leanings, squares, joint, pulls, sums
        )
        return
    while n and first[n // LANES] == first[n // LANES - 1]:
        n -= LANES
    for s in range(shapes if n else 0):
        for i in range(0, n, LANES):
            start, end = first[i // LANES], first[i // LANES + 1]
            m = (end - start) // LANES
            level = blur = members = entry = whole = zero
            for f in range(p if m else 0):
                entry = zero
                for g in range(p):
                    entry += precisions[s, f, g] * load(tile, (g, i))
                for a in range(m):
                    here = load(which, start + a * LANES) == f
                    store(work, (_KNOWN, a, 0), where(here, entry, load(work, (_KNOWN, a, 0))))
            # The inverse of the missing block's Cholesky factor, with zeros past a lane's cells.
            for a in range(m):
                own = load(which, start + a * LANES)
                for b in range(a + 1):
                    places = own * p + load(which, start + b * LANES)
                    entry = whole = gather(precisions[s], places, own < p)
                    for c in range(b):
                        entry -= load(root, (a, c, 0)) * load(root, (b, c, 0))
                    store(root, (a, b, 0), entry * load(root, (b, b, 0)))
                    store(pairs, (a, b, 0), 0.0)
                entry = where(own < p, where(entry > TINY, entry, TINY), 1.0)
                store(root, (a, a, 0), where(own < p, 1 / sqrt(entry), 0.0))
                store(work, (_POOLED, a, 0), 0.0)
                store(work, (_LOGS, 0, 0), entry)
                store(work, (_HIDDEN, a, 0), gather(hidden, own, own < p))
                if not gathering:
                    for c in range(LANES):
                        work[_LOGS, 0, c] = log(work[_LOGS, 0, c])
                    level += load(work, (_LOGS, 0, 0))
                    blur += load(work, (_HIDDEN, a, 0)) * whole
            for a in range(m):
                for b in range(a):
                    entry = zero
                    for c in range(b, a):
                        entry -= load(root, (a, c, 0)) * load(root, (c, b, 0))
                    store(root, (a, b, 0), entry * load(root, (a, a, 0)))

            for j in range(s, (k if shapes == 1 else s + 1) if m else 0):
                inverse, explained = ready[j, SIZE], zero
                for a in range(m):
                    own = load(which, start + a * LANES)
                    leaning = gather(leanings[j], own, own < p) - load(work, (_KNOWN, a, 0))
                    store(work, (_FILLED, a, 0), where(own < p, leaning, 0.0))
                    entry = zero
                    for b in range(a + 1):
                        entry += load(root, (a, b, 0)) * load(work, (_FILLED, b, 0))
                    store(work, (_WHITE, a, 0), entry)
                    explained += entry * entry
                if not gathering:
                    rest, entry = load(squares, (j, i)) - explained, blur * inverse - level
                    store(squares, (j, i), where(rest > 0, rest, 0.0))
                    for a in range(0 if inverse == 1 else m):
                        absent = load(which, start + a * LANES) < p
                        entry = where(absent, entry - math.log(inverse), entry)
                    store(joint, (j, i), load(joint, (j, i)) + 0.5 * entry)
                    continue
                members += load(joint, (j, i))
                for a in range(m):
                    own, entry = load(which, start + a * LANES), zero
                    for b in range(a, m):
                        entry += load(root, (b, a, 0)) * load(work, (_WHITE, b, 0))
                    store(work, (_FILLED, a, 0), entry)
                    entry = entry * load(pulls, (j, i))
                    _add(sums[j], own + MEANS, entry, own < p)
                    entry = entry * inverse
                    store(work, (_POOLED, a, 0), load(work, (_POOLED, a, 0)) + entry)
                    for b in range(a + 1):
                        product = entry * load(work, (_FILLED, b, 0))
                        store(pairs, (a, b, 0), load(pairs, (a, b, 0)) + product)

            for f in range(p if gathering else 0):
                entry = zero
                for a in range(m):
                    here = load(which, start + a * LANES) == f
                    entry = where(here, load(work, (_POOLED, a, 0)), entry)
                store(expected, (f, i), entry)
            for a in range(m if gathering else 0):
                own = load(which, start + a * LANES)
                for b in range(a + 1):
                    entry = zero - load(work, (_HIDDEN, a, 0)) if a == b else zero
                    for c in range(a, m):
                        entry += load(root, (c, a, 0)) * load(root, (c, b, 0))
                    places = MEANS + p + own * p + load(which, start + b * LANES)
                    _add(sums[s], places, load(pairs, (a, b, 0)) + members * entry, own < p)
        for f in range(p if gathering else 0):
            for g in range(f):
                entry = zero
                for i in range(0, n, LANES):
                    one_way = load(expected, (f, i)) * load(tile, (g, i))
                    entry += one_way + load(expected, (g, i)) * load(tile, (f, i))
                sums[s, MEANS + p + f * p + g] += total(entry)


@helper
def _add(sums: FloatArray, places: Lanes, values: Lanes, mask: Lanes) -> None:
    left = bits(mask)
    while left:
        sums[lane(places, lowest_bit(left))] += lane(values, lowest_bit(left))
        left &= left - 1
