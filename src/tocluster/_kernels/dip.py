"""The dip of Hartigan and Hartigan (1985), from section 4 of their paper.

The two corners of each step of an empirical distribution function lie one observation apart, so
both hulls are found on one line through the lower corners, and the step is added at the end. The
same search then serves a histogram, whose line runs through the counts below each edge.
"""

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.ahead import ahead
from tocluster._kernels.jit import exact_helper, exact_kernel
from tocluster._kernels.lanes import zeros


@ahead("f1")
@exact_kernel
def dip(ordered: FloatArray) -> tuple[float, int, int]:
    """The dip of sorted values, and the indices of the ends of their modal interval.

    Needs one value or more, and a range whose product with their number is finite. Ties count as
    values an infinitesimal apart.
    """
    n = ordered.size
    ranks = zeros(n)
    for i in range(n):
        ranks[i] = i
    width, low, high = unimodal_band(ordered, ranks)
    return (width + 1) / (2 * n), low, high


@exact_kernel
def unimodal_band(x: FloatArray, y: FloatArray) -> tuple[float, int, int]:
    """The least height of a band round a rising line that holds a convex-then-concave curve.

    Returns it with the indices of the ends of the curve's steepest stretch.
    """
    n = x.size
    links = np.empty((4, n), np.int64)
    before, after, minorant, majorant = links[0], links[1], links[2], links[3]
    width, low, high = 0.0, n - n, n - 1  # a literal 0 would compile its callees twice
    _link_hull(x, y, before, low, high)
    _link_hull(x, y, after, high, low)
    while high - low > 1:
        # Both lists of corners run from low to high.
        corner, first = high, n - 1
        minorant[first] = corner
        while corner > low:
            corner, first = before[corner], first - 1
            minorant[first] = corner
        corner, last = low, 0
        majorant[last] = corner
        while corner < high:
            corner, last = after[corner], last + 1
            majorant[last] = corner

        widest, left, right = 0.0, first, last
        i, j = first + 1, 1
        while i < n and j <= last:
            on_minorant = minorant[i] < majorant[j]
            if on_minorant:
                gap = -_above_chord(x, y, minorant[i], majorant[j - 1], majorant[j])
            else:
                gap = _above_chord(x, y, majorant[j], minorant[i - 1], minorant[i])
            if gap > widest:
                widest, left, right = gap, i if on_minorant else i - 1, j
            i, j = (i + 1, j) if on_minorant else (i, j + 1)
        if widest <= width or (minorant[left] <= low and majorant[right] >= high):
            break

        for i in range(first, left):
            for point in range(minorant[i] + 1, minorant[i + 1]):
                width = max(width, _above_chord(x, y, point, minorant[i], minorant[i + 1]))
        for j in range(right, last):
            for point in range(majorant[j] + 1, majorant[j + 1]):
                width = max(width, -_above_chord(x, y, point, majorant[j], majorant[j + 1]))
        low, high = minorant[left], majorant[right]
    return width, low, high


@exact_helper
def _link_hull(x: FloatArray, y: FloatArray, link: IntArray, start: int, end: int) -> None:
    """Link each point to the previous corner of the hull of the points from `start` to it.

    Going up that is the greatest convex minorant; going down, the least concave majorant.
    """
    step = 1 if end >= start else -1
    link[start] = start
    for point in range(start + step, end + step, step):
        i, corner = np.uint64(point), np.uint64(point - step)  # unsigned indices need no wrapping
        while corner != np.uint64(start):
            back = np.uint64(link[corner])
            rise, run = y[corner] - y[back], x[corner] - x[back]
            if rise * (x[i] - x[corner]) < (y[i] - y[corner]) * run:
                break
            corner = back
        link[i] = corner


@exact_helper
def _above_chord(x: FloatArray, y: FloatArray, point: int, left: int, right: int) -> float:
    """How far `point` lies above the chord from `left` to `right`; 0 if the chord is upright."""
    run = x[right] - x[left]
    if run <= 0:
        return 0.0
    return float(y[point] - y[left] - (y[right] - y[left]) * ((x[point] - x[left]) / run))


@exact_kernel
def dips_of_gaps(gaps: FloatArray) -> FloatArray:
    """The dip of each row's running sum, which overwrites the row."""
    dips: FloatArray = zeros(gaps.shape[0])
    for row in range(gaps.shape[0]):
        for i in range(1, gaps.shape[1]):
            gaps[row, i] += gaps[row, i - 1]
        dips[row] = dip(gaps[row])[0]
    return dips
