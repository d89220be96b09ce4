"""How deep a valley lies in sorted scores, in standard errors.

A valley is three windows, each a centre and a half-width: a peak, the valley, a peak. Rows count
in a window with Epanechnikov weights, scaled so that a count's variance is its mean.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.ahead import ahead
from tocluster._kernels.jit import helper, kernel
from tocluster._kernels.lanes import (
    LANES,
    bits,
    floor,
    highest,
    highest_so_far,
    highest_to_come,
    lane,
    lanes_of,
    load,
    lowest_bit,
    places,
    running_total,
    store,
    total,
    where,
    zeros,
)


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
_MOST_BINS = 4096
_UNIT = _WEIGHT / 16  # the scan counts in whole numbers, with weights 7, 12, 15, 16, 15, 12, 7
_FILLED = math.ceil(2 / _UNIT)  # the count of a window that holds two rows


@helper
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


@ahead("f2 i1 i", [Windows, "f f f f f f f"], "f2 f4 f1")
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

    A view is the finite values of a row of `ordered`, which ends in at least `LANES` infinite ones.
    Fills its `sizes`, the first of its `depths` (views, 2) and `windows` (views, 2, 3, 2), and
    `explained`, the share of the variance that the cut explains. Either side of a valley holds at
    least `least` rows. A depth is left as it came where there is no valley to measure.
    """
    none = lanes_of(0, np.float64)
    for view in range(len(ordered)):
        x, placed, n, sums = ordered[view], windows[view, 0], 0, none
        while x[n + LANES - 1] < math.inf:
            n, sums = n + LANES, sums + load(x, n)
        finite = load(x, n) < math.inf
        n, sums = n + lowest_bit(~bits(finite)), sums + where(finite, load(x, n), 0.0)
        sizes[view] = max(n, 1)
        if n < 2 * least or x[n - 1] <= x[0]:
            continue
        mean, running = total(sums) / n, 0.0
        sums, best, cuts, lows = none, none - 1, none, none
        for i in range(0, n, LANES):
            count = lanes_of(places(), np.float64) + (i + 1)
            away = where(count <= n, load(x, i) - mean, 0.0)
            step = running_total(away)
            upto, running = step + running, running + lane(step, LANES - 1)
            now = upto * upto * n / (count * (n - count))
            better = (now > best) & (count >= least) & (count <= n - least)
            best, cuts = where(better, now, best), where(better, count, cuts)
            sums, lows = sums + away * away, where(better, upto, lows)
        spread, between = total(sums), highest(best)
        below = n - int(highest(where(best == between, n - cuts, 0.0)))
        low = lane(lows, (below - 1) % LANES)
        left, right, sums = mean + low / below, mean - low / (n - below), none
        for i in range(0, below, LANES):
            away = where(places() < below - i, load(x, i) - left, 0.0)
            sums += away * away
        squares = total(sums)
        apart, within = right - left, max(spread - between, 0.0)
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
        depth, other, valley, under = math.inf, -math.inf, 0.0, none
        for turn in range(3):
            w = (turn + 1) % 3  # the valley first
            sums, centre, scale = none, placed[w, 0], 1 / placed[w, 1]
            for i in range(0, n, LANES):
                away = (load(x, i) - centre) * scale
                sums += where(away * away < 1, 1 - away * away, 0.0)
                under = where(away < 0, under + (0 if turn else 1), under)
            rows = _WEIGHT * total(sums)
            if turn == 0:
                valley = rows
            else:
                side = excess(rows, placed[w, 1], valley, placed[1, 1], tuned.full_peak)
                depth, other = min(depth, side), max(other, side)
        if least <= total(under) <= n - least:
            # Beside a far taller peak, the lower one alone has to be lucky: a shelf will do.
            depths[view, 0] = depth - tuned.shelf * min(max(other - depth - 1.5, 0.0) / 2, 1.0)
        explained[view] = between / spread


@ahead("f2 i1 i f f2 f4")
@kernel
def scan_views(
    ordered: FloatArray,
    sizes: IntArray,
    least: int,
    full_peak: float,
    depths: FloatArray,
    windows: FloatArray,
) -> None:
    """Slide ever narrower windows along, each against the fullest on either side of it.

    Fills the second of each view's `depths` and `windows`. A depth is lessened by the logarithm of
    the number of windows that the rows fill.
    """
    # The histogram of the deepest valley so far is kept, and the next ones go in the other `bank`.
    room = _MOST_BINS + 3 * LANES
    upto, counts = zeros((2, room), np.int32), zeros((2, room), np.int32)
    rights, lefts = zeros((2, room), np.int32), zeros(room, np.int32)
    none = lanes_of(0, np.int32)
    for view in range(len(ordered)):
        x, n = ordered[view], sizes[view]
        if n < 2 * least or x[n - 1] <= x[0]:
            continue
        scale, bank = _BINS / 0.7 / (x[n - 1] - x[0]), view % 2
        deepest, its_scale, its_bins, its_left = -1, 0.0, 0, 0
        for _ in range(_MOST_WIDTHS):
            scale *= _ZOOM
            m = _count_up(x, n, scale, upto, bank)
            if m + _BINS > _MOST_BINS:
                break
            top, filled = 0, none
            for j in range(0, m, LANES):  # window j covers the bins from j + 1 to j + 7
                count = 7 * (load(upto, (bank, j + 7)) - load(upto, (bank, j)))
                count += 5 * (load(upto, (bank, j + 6)) - load(upto, (bank, j + 1)))
                count += 3 * (load(upto, (bank, j + 5)) - load(upto, (bank, j + 2)))
                count += load(upto, (bank, j + 4)) - load(upto, (bank, j + 3))
                filled, left = where(count >= _FILLED, filled + 1, filled), highest_so_far(count)
                store(counts, (bank, j), count)
                store(lefts, j, where(left > top, left, top))
                top = max(top, lane(left, LANES - 1))
            full = full_peak * min(1.0, 4 * _UNIT * top / n)  # recording leaves narrow ripples
            # The deepest window by a quick likeness of `excess`, with its place in the low bits.
            keys, cap, beyond = none, full / _UNIT, 0
            for j in range((m - 1) // LANES * LANES, -1, -LANES):
                count, left = load(counts, (bank, j)), load(lefts, j)
                ahead = highest_to_come(count)
                right = where(ahead > beyond, ahead, beyond)
                peak, beyond = where(left < right, left, right), max(beyond, lane(ahead, 0))
                store(rights, (bank, j), right)
                high, low = lanes_of(peak, np.float32), lanes_of(count, np.float32)
                square = (high - low) * (high - low) * where(high < cap, high, cap)
                square = square / ((high + 1.4 * low) * high + 1)
                key = lanes_of(64 * square, np.int32) * _MOST_BINS + (_MOST_BINS - 1 - j) - places()
                below = load(upto, (bank, j + 4))
                keys = where((key > keys) & (below >= least) & (below <= n - least), key, keys)
            best = highest(keys)
            if best >= _MOST_BINS:
                j = _MOST_BINS - 1 - best % _MOST_BINS
                lower = _UNIT * min(lefts[j], rights[bank, j])
                depth = excess(lower, 1.0, _UNIT * counts[bank, j], 1.0, full)
                depth -= math.log(max(total(filled) / _BINS, 1.0))
                if depth > depths[view, 1]:
                    depths[view, 1], deepest, its_scale, its_bins = depth, j, scale, m
                    its_left, bank = lefts[j], 1 - bank
            if _UNIT * top < max(min(n / 3, 12.0), n / 30):  # narrower windows hold too few rows
                break
        bank = 1 - bank
        for w in range(3 if deepest >= 0 else 0):
            place = deepest
            while w != 1 and counts[bank, place] < (rights[bank, deepest] if w else its_left):
                place += w - 1
            row, gap = min(upto[bank, place + 3], n - 1), 0  # the next row anchors a window
            while place + 4 + gap < its_bins and upto[bank, place + 4 + gap] <= row:
                gap += 1
            centre = np.floor((x[row] - x[0]) * its_scale) - gap + 0.5
            windows[view, 1, w, 0] = x[0] + centre / its_scale
            windows[view, 1, w, 1] = (_BINS + 1) / 2 / its_scale


@helper
def _count_up(x: FloatArray, n: int, scale: float, upto: NDArray[np.int32], bank: int) -> int:
    """The rows up to each bin of a histogram whose long empty stretches are cut short.

    The first row is in bin 8. Returns the number of windows, and gives up on too many.
    """
    at, origin, bins = _BINS + 1, x[0], (x[n - 1] - x[0]) * scale
    for j in range(0, int(bins if bins < _MOST_BINS else _MOST_BINS) + 2 * _BINS, LANES):
        store(upto, (bank, j), 0)
    for i in range(0, n - 1, LANES):
        jumps = floor((load(x, i + 1) - origin) * scale) - floor((load(x, i) - origin) * scale)
        steps = lanes_of(where(jumps < _BINS + 1, jumps, _BINS + 1), np.int32)
        steps = where(places() < n - 1 - i, steps, 0)
        ends = running_total(steps)
        own, at = ends - steps + at, at + lane(ends, LANES - 1)
        if at > _MOST_BINS:
            return _MOST_BINS
        if bits(steps > 0):
            for row in range(LANES):
                upto[np.uint64(bank), np.uint32(lane(own, row))] = i + row + 1
    rows = 0
    for j in range(0, at, LANES):  # an empty bin takes the count of the last filled one
        within = highest_so_far(load(upto, (bank, j)))
        store(upto, (bank, j), where(within > rows, within, rows))
        rows = max(rows, lane(within, LANES - 1))
    store(upto, (bank, at), n)
    store(upto, (bank, at + LANES), n)
    windows: int = at + _BINS - 2
    return windows
