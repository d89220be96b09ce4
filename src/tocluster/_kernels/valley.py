"""How deep a valley lies in sorted scores, in standard errors.

A valley is three windows, each a centre and a half-width: a peak, the valley, a peak. Rows count
in a window with Epanechnikov weights, scaled so that a count's variance is its mean.
"""

import math
from typing import NamedTuple

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.jit import kernel


class Windows(NamedTuple):
    """Where the windows lie and what they count for; the values have their reasons with them."""

    peak: float
    valley: float
    shift: float
    tightest: float
    pooling: float
    full_peak: float
    shelf: float


_WEIGHT = 1.25
"""Of a row at the centre of a window."""

_BINS = 7  # to a window of the scan
_ZOOM = 1.4  # from one width of the scan to the next
_MOST_WIDTHS = 50


@kernel
def excess(
    peak: float, peak_width: float, valley: float, valley_width: float, full: float
) -> float:
    """The signed root of the likelihood ratio for "the peak is denser than the valley"."""
    shrink = min(1.0, full / (peak + 1e-9))
    peak, valley = peak * shrink + 1e-9, valley * shrink + 1e-9
    pooled = (peak + valley) / (peak_width + valley_width)
    high, low = peak / peak_width / pooled, valley / valley_width / pooled
    deviance = 2 * (peak * math.log(high) + valley * math.log(low))
    return math.copysign(math.sqrt(max(deviance, 0.0)), high - low)


@kernel
def find_valleys(
    ordered: FloatArray,
    sizes: IntArray,
    least: int,
    tuned: Windows,
    depths: FloatArray,
    windows: FloatArray,
    explained: FloatArray,
) -> None:
    """Measure each view, the first `sizes[view]` values of a row of `ordered`, in two ways.

    Fills `depths` (views, 2) and `windows` (views, 2, 3, 2) for the split and for the scan, and
    `explained`, the share of the variance that the split explains. Either side of a valley holds
    at least `least` rows. A depth is left as it came where there is no valley to measure.
    """
    for view in range(len(ordered)):
        x = ordered[view][: sizes[view]]
        if x.size >= 2 * least and x[-1] > x[0]:
            explained[view] = _split(x, least, tuned, depths[view], windows[view, 0])
            _scan(x, least, tuned, depths[view], windows[view, 1])


@kernel
def _split(
    x: FloatArray, least: int, tuned: Windows, depths: FloatArray, windows: FloatArray
) -> float:
    """Cut where two-means would, and look for the valley just where two normal groups have it."""
    n, mean, total = x.size, 0.0, 0.0
    for i in range(n):
        mean += x[i] / n
    running, between, below, low = 0.0, -1.0, least, 0.0
    for i in range(n):
        running += x[i] - mean
        total += (x[i] - mean) ** 2
        if least <= i + 1 <= n - least and running**2 * n > between * (i + 1) * (n - i - 1):
            between, below, low = running**2 * n / ((i + 1) * (n - i - 1)), i + 1, running
    left, right, squares = mean + low / below, mean - low / (n - below), 0.0
    for i in range(below):
        squares += (x[i] - left) ** 2
    apart = right - left
    within = max(total - between, 0.0)
    pooled = max(within / n, (tuned.tightest * apart) ** 2)
    sd_left = math.sqrt((squares + tuned.pooling * pooled) / (below + tuned.pooling))
    sd_right = math.sqrt(
        (max(within - squares, 0.0) + tuned.pooling * pooled) / (n - below + tuned.pooling)
    )
    sd = (sd_left + sd_right) / 2
    # The valley lies nearer to the narrower group, and to the lower one.
    shift = tuned.shift * math.log(below * sd_right / ((n - below) * sd_left)) * (sd / apart) ** 2
    shift = min(max(shift, -0.25), 0.25)
    windows[0, 0], windows[0, 1] = left, tuned.peak * sd_left * math.sqrt(apart / sd)
    windows[2, 0], windows[2, 1] = right, tuned.peak * sd_right * math.sqrt(apart / sd)
    windows[1, 0] = left + apart * (sd_left / (2 * sd) + shift)
    windows[1, 1] = tuned.valley * apart * (1 - abs(shift))
    depth, other, valley, under = math.inf, -math.inf, 0.0, 0
    for w in (1, 0, 2):
        count = 0.0
        for i in range(n):
            count += _WEIGHT * max(0.0, 1 - ((x[i] - windows[w, 0]) / windows[w, 1]) ** 2)
        if w == 1:
            valley = count
        else:
            side = excess(count, windows[w, 1], valley, windows[1, 1], tuned.full_peak)
            depth, other = min(depth, side), max(other, side)
    for i in range(n):
        under += x[i] < windows[1, 0]
    if least <= under <= n - least:
        # Beside a far taller peak, the lower one alone has to be lucky: a shelf will do.
        depths[0] = depth - tuned.shelf * min(max(other - depth - 1.5, 0.0) / 2, 1.0)
    return between / total


@kernel
def _scan(
    x: FloatArray, least: int, tuned: Windows, depths: FloatArray, windows: FloatArray
) -> None:
    """Slide ever narrower windows along, each against the fullest on either side of it.

    A depth is lessened by the logarithm of the number of windows that the rows fill.
    """
    n = x.size
    room = min(n * (_BINS + 1), 4096) + 2 * _BINS
    rows, edge, count = np.empty(room), np.empty(room), np.empty(room)
    fullest = np.empty(room, np.int64)
    step = (x[-1] - x[0]) / _BINS * 0.7
    for _ in range(_MOST_WIDTHS):
        step /= _ZOOM
        # A histogram with its long empty stretches cut short, and an empty margin at each end.
        m, last = 0, -math.inf
        for i in range(n):
            now = np.floor((x[i] - x[0]) / step)
            if now > last:
                fresh = int(min(now - last, _BINS + 1.0))
                if m + fresh + _BINS > room:
                    return
                for j in range(fresh):
                    rows[m], edge[m] = 0.0, now - (fresh - 1 - j)
                    m += 1
                last = now
            rows[m - 1] += 1
        for _ in range(_BINS):
            rows[m], edge[m] = 0.0, edge[m - 1] + 1
            m += 1
        half, filled, top = _BINS // 2, 0, m - _BINS // 2 - 1
        for j in range(m - half - 1, half - 1, -1):
            count[j] = 0.0
            for k in range(-half, half + 1):
                count[j] += _WEIGHT * (1 - (k / (half + 1)) ** 2) * rows[j + k]
            filled += count[j] >= 2
            top = j if count[j] > count[top] else top
            fullest[j] = top
        full = tuned.full_peak * min(1.0, 4 * count[top] / n)  # recording leaves narrow ripples
        penalty, left, under = math.log(max(filled / _BINS, 1.0)), half, 0.0
        for j in range(half, m - half):
            left, under = j if count[j] > count[left] else left, under + rows[j]
            right = fullest[j]
            peak = min(count[left], count[right])
            # The bound spares most windows the logarithms.
            bound = (peak - count[j]) / math.sqrt(0.7 * (peak + count[j]) + 1e-9)
            if bound > max(depths[1] + penalty, 0.0) and least <= under <= n - least:
                depth = excess(peak, 1.0, count[j], 1.0, full) - penalty
                if depth > depths[1]:
                    depths[1] = depth
                    for w, at in enumerate((left, j, right)):
                        windows[w, 0] = x[0] + (edge[at] + 0.5) * step
                        windows[w, 1] = (half + 1) * step
                        if rows[at] == 0 and w != 1:  # its edge may lie across a shortened stretch
                            for k in range(-half, half + 1):
                                if rows[at + k] > 0:
                                    windows[w, 0] = x[0] + (edge[at + k] - k + 0.5) * step
        if count[top] < max(min(n / 3, 12.0), n / 30):  # narrower windows hold too few rows
            return
