"""How deep a valley lies in sorted scores, in standard errors.

A valley is three windows, each a centre and a half-width: a peak, the valley, a peak. Rows count
in a window with Epanechnikov weights, scaled so that a count's variance is its mean.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
_PLACE_BITS = 12
MOST_BINS = 1 << _PLACE_BITS
_UNIT = _WEIGHT / 16  # the scan counts in whole numbers, with weights 7, 12, 15, 16, 15, 12, 7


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
def split_views(
    ordered: FloatArray,
    sizes: IntArray,
    least: int,
    tuned: Windows,
    depths: FloatArray,
    windows: FloatArray,
    explained: FloatArray,
) -> None:
    """Cut where two-means would, and look for the valley just where two normal groups have it.

    A view is the first `sizes[view]` values of a row of `ordered`. Fills the first of its `depths`
    (views, 2) and `windows` (views, 2, 3, 2), and `explained`, the share of the variance that the
    cut explains. Either side of a valley holds at least `least` rows. A depth is left as it came
    where there is no valley to measure.
    """
    for view in range(len(ordered)):
        x, n, placed = ordered[view], sizes[view], windows[view, 0]
        if n < 2 * least or x[n - 1] <= x[0]:
            continue
        mean, total = 0.0, 0.0
        for i in range(n):
            mean += x[i]
        mean /= n
        for i in range(n):
            total += (x[i] - mean) * (x[i] - mean)
        running, between, below, low = 0.0, -1.0, least, 0.0
        for i in range(n - least):
            running += x[i] - mean
            now = running * running * n / ((i + 1.0) * (n - i - 1.0))
            if now > between and i + 1 >= least:
                between, below, low = now, i + 1, running
        left, right, squares = mean + low / below, mean - low / (n - below), 0.0
        for i in range(below):
            squares += (x[i] - left) * (x[i] - left)
        apart, within = right - left, max(total - between, 0.0)
        prior = tuned.pooling * max(within / n, tuned.tightest * apart * tuned.tightest * apart)
        sd_left = math.sqrt((squares + prior) / (below + tuned.pooling))
        sd_right = math.sqrt((max(within - squares, 0.0) + prior) / (n - below + tuned.pooling))
        overlap = (sd_left + sd_right) / 2 / apart
        # The valley lies nearer to the narrower group, and to the lower one.
        shift = math.log(below * sd_right / ((n - below) * sd_left)) * overlap * overlap
        shift = min(max(tuned.shift * shift, -0.25), 0.25)
        placed[0, 0], placed[0, 1] = left, tuned.peak * sd_left / math.sqrt(overlap)
        placed[2, 0], placed[2, 1] = right, tuned.peak * sd_right / math.sqrt(overlap)
        placed[1, 0] = left + apart * (sd_left / (sd_left + sd_right) + shift)
        placed[1, 1] = tuned.valley * apart * (1 - abs(shift))
        depth, other, valley, under = math.inf, -math.inf, 0.0, 0
        for turn in range(3):
            w = (turn + 1) % 3  # the valley first
            count, centre, scale = 0.0, placed[w, 0], 1 / placed[w, 1]
            for i in range(n):
                away = (x[i] - centre) * scale
                count += 1 - away * away if away * away < 1 else 0.0
                under += turn == 0 and away < 0
            if turn == 0:
                valley = _WEIGHT * count
            else:
                side = excess(_WEIGHT * count, placed[w, 1], valley, placed[1, 1], tuned.full_peak)
                depth, other = min(depth, side), max(other, side)
        if least <= under <= n - least:
            # Beside a far taller peak, the lower one alone has to be lucky: a shelf will do.
            depths[view, 0] = depth - tuned.shelf * min(max(other - depth - 1.5, 0.0) / 2, 1.0)
        explained[view] = between / total


@kernel
def scan_views(
    ordered: FloatArray,
    sizes: IntArray,
    least: int,
    full_peak: float,
    work: NDArray[np.int32],
    depths: FloatArray,
    windows: FloatArray,
) -> None:
    """Slide ever narrower windows along, each against the fullest on either side of it.

    Fills the second of each view's `depths` and `windows`. A depth is lessened by the logarithm of
    the number of windows that the rows fill. `work` is (5, the more of rows and `MOST_BINS`).
    """
    jumps, upto, count, lefts, rights = work[0], work[1], work[2], work[3], work[4]
    for view in range(len(ordered)):
        x, n = ordered[view], sizes[view]
        if n < 2 * least or x[n - 1] <= x[0]:
            continue
        origin, scale = x[0], _BINS / 0.7 / (x[n - 1] - x[0])
        for _ in range(_MOST_WIDTHS):
            scale *= _ZOOM
            # The rows up to each bin of a histogram whose long empty stretches are cut short.
            # Window j covers the bins from j + 1 to j + 7, and the first row is in bin 8.
            m = 2 * _BINS - 1
            for i in range(n - 1):
                jump = np.floor((x[i + 1] - origin) * scale) - np.floor((x[i] - origin) * scale)
                jumps[i] = np.int32(jump if jump < _BINS + 1 else _BINS + 1.0)
                m += jumps[i]
            if m + _BINS > MOST_BINS:
                break
            for j in range(m + _BINS):
                upto[j] = 0
            at, rows = np.uint64(_BINS + 1), 0
            for i in range(n - 1):
                upto[at] = i + 1
                at += np.uint64(jumps[i])
            upto[at] = n
            for j in range(m + _BINS):
                rows = upto[j] = max(rows, upto[j])
            filled = 0
            for j in range(m):
                outer = 7 * (upto[j + 7] - upto[j]) + 5 * (upto[j + 6] - upto[j + 1])
                count[j] = outer + 3 * (upto[j + 5] - upto[j + 2]) + upto[j + 4] - upto[j + 3]
                filled += count[j] >= 2 / _UNIT
            top = other = 0
            for j in range(m):
                back = np.uint64(m - 1 - j)
                top = lefts[j] = max(top, count[j])
                other = rights[back] = max(other, count[back])
            full = full_peak * min(1.0, 4 * _UNIT * top / n)  # recording leaves narrow ripples
            # The deepest window by a quick likeness of `excess`, with its place in the low bits.
            best, cap = 0, np.float32(full / _UNIT)
            for j in range(m):
                high, low = np.float32(min(lefts[j], rights[j])), np.float32(count[j])
                square = (high - low) * (high - low) * (high if high < cap else cap)
                square /= (high + np.float32(1.4) * low) * high + np.float32(1)
                key = np.int32(np.float32(64) * square) << _PLACE_BITS | MOST_BINS - 1 - j
                allowed = least <= upto[j + 4] <= n - least
                best = max(best, key if allowed else 0)  # type: ignore[assignment]
            j = MOST_BINS - 1 - best % MOST_BINS
            if best >= MOST_BINS:
                depth = excess(_UNIT * min(lefts[j], rights[j]), 1.0, _UNIT * count[j], 1.0, full)
                depth -= math.log(max(filled / _BINS, 1.0))
                for w in range(3 if depth > depths[view, 1] else 0):
                    depths[view, 1], place = depth, j
                    while w != 1 and count[place] < (rights[j] if w else lefts[j]):
                        place += w - 1
                    row, ahead = min(upto[place + 3], n - 1), 0  # the next row anchors a window
                    while place + 4 + ahead < m and upto[place + 4 + ahead] <= row:
                        ahead += 1
                    centre = np.floor((x[row] - origin) * scale) - ahead + 0.5
                    windows[view, 1, w, 0] = origin + centre / scale
                    windows[view, 1, w, 1] = (_BINS + 1) / 2 / scale
            if _UNIT * top < max(min(n / 3, 12.0), n / 30):  # narrower windows hold too few rows
                break
