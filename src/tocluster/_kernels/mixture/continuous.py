"""Gaussian and Student components (Peel and McLachlan 2000), as if missing cells held 0.

`gaps` corrects for those cells. A component's covariance is its size times its shape (Celeux and
Govaert 1995). `ready` holds the inverse Cholesky factor of each shape, and in the place of the
means that factor times them.
"""

import math

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._kernels.jit import exact_helper, helper
from tocluster._kernels.mixture.elementary import (
    HELD,
    MEANS,
    SHARE,
    SINGULAR,
    SIZE,
    invert_root,
    log,
)

_SIZE_PRIOR = 20.0  # values' worth of belief that a component has the common size
_NO_SPREAD = 1e-13  # a variance, of standardised features, that is rounding error


@exact_helper
def prepare(
    model: FloatArray,
    shapes: int,
    width: int,
    total: float,
    hidden: FloatArray,
    ready: FloatArray,
    square: FloatArray,
    spare: FloatArray,
) -> int:
    """Fill `ready`, add each component's constant to its log share, and return the flags.

    The likelihood grows without bound as a component shrinks onto a few of the `total` rows. So
    its SD in any feature, given the earlier ones, is held to at least the pooled SD over its
    spare rows. Densities are averaged over the variance that rounding has `hidden`.
    """
    k, p, flags = len(model), len(hidden), 0
    at, floors, pooled = MEANS + p, spare[0], spare[1]
    for s in range(-1 if shapes > 1 else 0, shapes):
        own, level, blur = s >= 0 and shapes > 1, 0.0, 0.0
        for f in range(p):
            row = np.uint64(at + f * width)
            for g in range(np.uint64(f + 1 if width > 1 else 1)):
                value = model[s, row + g] if s >= 0 else 0.0
                for j in range(k if s < 0 else 0):
                    value += model[j, SHARE] * model[j, row + g]
                square[f, g] = value
        rows = max(model[s, SHARE] * total - width, 1.0)
        for f in range(p):
            floors[f] = max(pooled[f] / (rows * rows), _NO_SPREAD) if own else _NO_SPREAD
        if width > 1:
            level = invert_root(square, p, floors)
        for f in range(p):
            last = f if width > 1 else 0
            if width == 1:
                variance = max(square[f, 0], floors[f])
                floors[f], square[f, 0] = variance - square[f, 0], 1 / math.sqrt(variance)
                level += 0.5 * math.log(variance)
            if floors[f] > 0:
                flags |= HELD if own else SINGULAR
            if s < 0:
                pooled[f] = 1 / (square[f, last] * square[f, last])
                continue
            model[s, at + f * width + last] += floors[f]
            row, first = np.uint64(at + f * width), np.uint64(f - last)
            for g in range(np.uint64(last + 1)):
                ready[s, row + g] = square[f, g]
                blur += square[f, g] * square[f, g] * hidden[first + g]
            for j in range(s, k if shapes == 1 else s + 1):
                centre, means = 0.0, np.uint64(MEANS + f - last)
                for g in range(np.uint64(last + 1)):
                    centre += square[f, g] * model[j, means + g]
                ready[j, MEANS + f] = centre
        for j in range(max(s, 0), k if shapes == 1 else s + 1):
            size = model[j, SIZE]
            ready[j, SIZE] = 1 / size
            ready[j, SHARE] -= level + 0.5 * (p * math.log(size) + blur / size)
    return flags


@helper
def distances(
    tile: FloatArray,
    ready: FloatArray,
    shapes: int,
    width: int,
    white: FloatArray,
    squares: FloatArray,
) -> None:
    """Add each row's squared distance to each component, in units of its shape."""
    (p, n), k = tile.shape, len(ready)
    for s in range(shapes):
        for f in range(p):
            at, last = MEANS + p + f * width, f if width > 1 else 0
            a = ready[s, at + last]
            for i in range(n):
                white[i] = a * tile[f, i]
            for g in range(0, last - 3, 4):  # four at a time, which spares loads
                a, b = ready[s, at + g], ready[s, at + g + 1]
                c, d = ready[s, at + g + 2], ready[s, at + g + 3]
                for i in range(n):
                    known = a * tile[g, i] + b * tile[g + 1, i] + c * tile[g + 2, i]
                    white[i] += known + d * tile[g + 3, i]
            for g in range(last // 4 * 4, last):
                a = ready[s, at + g]
                for i in range(n):
                    white[i] += a * tile[g, i]
            for j in range(s, k if shapes == 1 else s + 1):
                centre = ready[j, MEANS + f]
                for i in range(n):
                    squares[j, i] += (white[i] - centre) * (white[i] - centre)


@helper
def add_densities(
    ready: FloatArray,
    df: float,
    seen: FloatArray,
    squares: FloatArray,
    pulls: FloatArray,
    joint: FloatArray,
) -> None:
    """Bring `squares` to each component's size, and add the log densities to `joint`.

    `seen` counts each row's observed cells. `pulls` receives each row's weight in a component's
    mean, which for a Student component falls with distance.
    """
    k, n = squares.shape
    for j in range(k):
        inverse = ready[j, SIZE]
        if df > 0:
            for i in range(n):
                squares[j, i] = square = squares[j, i] * inverse
                pulls[j, i] = (df + seen[i]) / (df + square)
                joint[j, i] -= 0.5 * (df + seen[i]) * log(1 + square / df)
        else:
            for i in range(n):
                squares[j, i] = square = squares[j, i] * inverse
                joint[j, i] -= 0.5 * square


@helper
def gather(
    tile: FloatArray,
    ready: FloatArray,
    shapes: int,
    width: int,
    pulls: FloatArray,
    spare: FloatArray,
    sums: FloatArray,
) -> None:
    """Add the weighted sums of the features, and of their squares and products."""
    (p, n), k = tile.shape, len(ready)
    for s in range(shapes):
        for i in range(n):
            spare[0, i] = 0.0
        for j in range(s, k if shapes == 1 else s + 1):
            inverse = ready[j, SIZE]
            for i in range(n):
                spare[0, i] += pulls[j, i] * inverse
            for f in range(p):
                a = 0.0
                for i in range(n):
                    a += pulls[j, i] * tile[f, i]
                sums[j, MEANS + f] += a
        for f in range(p):
            at, last = MEANS + p + f * width, f if width > 1 else 0
            a = 0.0
            for i in range(n):
                spare[1, i] = weighted = spare[0, i] * tile[f, i]
                a += weighted * tile[f, i]
            sums[s, at + last] += a
            for g in range(0, last - 3, 4):
                a = b = c = d = 0.0
                for i in range(n):
                    a += spare[1, i] * tile[g, i]
                    b += spare[1, i] * tile[g + 1, i]
                    c += spare[1, i] * tile[g + 2, i]
                    d += spare[1, i] * tile[g + 3, i]
                sums[s, at + g] += a
                sums[s, at + g + 1] += b
                sums[s, at + g + 2] += c
                sums[s, at + g + 3] += d
            for g in range(last // 4 * 4, last):
                a = 0.0
                for i in range(n):
                    a += spare[1, i] * tile[g, i]
                sums[s, at + g] += a


@exact_helper
def maximise(
    sums: FloatArray,
    masses: FloatArray,
    shapes: int,
    width: int,
    proportional: bool,
    shrinkage: float,
    hidden: FloatArray,
    sphere: FloatArray,
    model: FloatArray,
) -> None:
    """The M step, which uses up `sums`. `masses` sums each component's pulls.

    For spherical components, `sphere` holds the square of each feature's unit.
    """
    k, p = len(model), len(hidden)
    at, total, spread = MEANS + p, 0.0, 0.0
    for j in range(k):
        total, spread = total + sums[j, SHARE], spread + sums[j, SIZE]
        for f in range(p):
            model[j, MEANS + f] = sums[j, MEANS + f] / masses[j]
    for s in range(shapes):
        rows, variance = total if shapes == 1 else sums[s, SHARE], 0.0
        for f in range(p):
            last = f if width > 1 else 0
            row, means = np.uint64(at + f * width), np.uint64(MEANS + f - last)
            for j in range(s, k if shapes == 1 else s + 1):
                pulled = sums[j, MEANS + f] / model[j, SIZE]
                for g in range(np.uint64(last + 1)):
                    sums[s, row + g] -= pulled * model[j, means + g]
            for g in range(np.uint64(last)):
                model[s, row + g] = sums[s, row + g] * ((1 - shrinkage) / rows)
            model[s, at + f * width + last] = sums[s, at + f * width + last] / rows + hidden[f]
            variance += model[s, at + f * width + last] * sphere[f] / p if len(sphere) else 0.0
        for f in range(len(sphere)):
            model[s, at + f] = variance / sphere[f]
    # The shape has just taken up any change in the overall size, so sizes change only in ratio.
    for j in range(k if proportional and spread > 0 else 0):
        own = model[j, SIZE] * sums[j, SIZE] * total * p / spread
        model[j, SIZE] = (own + _SIZE_PRIOR) / (sums[j, SHARE] * p + _SIZE_PRIOR)
