"""Scores along the directions in which the valley test looks, each row left out of its own."""

import math

from tocluster._core.arrays import BoolArray, FloatArray
from tocluster._kernels.ahead import ahead
from tocluster._kernels.jit import kernel
from tocluster._kernels.mixture.elementary import exp, log


@ahead("f2 f2 i b1 f2")
@kernel
def cut_in_two(
    starts: FloatArray, ordered: FloatArray, least: int, uneven: BoolArray, shares: FloatArray
) -> None:
    """Put 1 in `shares` above each view's cut, and 0 below it; views have the mean 0.

    Views are cut by two-means, or those of each set that may be `uneven` where two normal groups
    are likeliest. `ordered`, the sorted `starts`, is overwritten.
    """
    count, n = starts.shape
    for view in range(count):
        x, fit, running, total = ordered[view], shares[view], 0.0, 1e-300
        for i in range(n):
            fit[i] = running = running + x[i]
            total += x[i] * x[i]
        for i in range(n - 1):
            share = (i + 1.0) / n
            fit[i] = fit[i] * fit[i] / (n * share * (1 - share) * total) - 1
        for i in range(n - 1 if uneven[view % len(uneven)] else 0):
            share, left = (i + 1.0) / n, -fit[i] if -fit[i] > 1e-12 else 1e-12
            fit[i] = share * log(share) + (1 - share) * log(1 - share) - log(left) / 2
        best, cut = -math.inf, 0.0
        for i in range(least - 1, n - least):
            if fit[i] > best:
                best, cut = fit[i], x[i]
        for i in range(n):
            fit[i] = starts[view, i] > cut


@ahead("f3 f2 i f2 f2 f2")
@kernel
def discriminate(
    white: FloatArray,
    leverage: FloatArray,
    rounds: int,
    shares: FloatArray,
    axes: FloatArray,
    scores: FloatArray,
) -> None:
    """Improve each split of the rows by turns of a discriminant and a two-normal mixture.

    Each set of `white` is features by rows, whitened so that the ridge regression of y is
    `white @ y`, and `leverage` each row's sum of squares. `shares` (splits of all sets, rows) says
    how far each row is in the upper group, and is overwritten. Fills `axes`, and `scores` with the
    standardised leave-one-out predictions.
    """
    sets, d, n = white.shape
    for split in range(len(shares)):
        s = split // (len(shares) // sets)
        share, score, upper = shares[split], scores[split], 0.0
        for i in range(n):
            upper += share[i] / n
        for turn in range(rounds):
            for i in range(n):
                score[i] = -leverage[s, i] * (share[i] - upper)
            for j in range(d):
                along = 0.0
                for i in range(n):
                    along += white[s, j, i] * share[i]
                axes[split, j] = along
                for i in range(n):
                    score[i] += along * white[s, j, i]
            mean, squares, moment = 0.0, 0.0, 0.0
            for i in range(n):
                score[i] = now = score[i] / (1 - leverage[s, i])
                mean, squares = mean + now / n, squares + now * now / n
            scale = 1 / math.sqrt(max(squares - mean * mean, 1e-300))
            for i in range(n):
                score[i] = now = (score[i] - mean) * scale
                moment += share[i] * now / n
            for _ in range(2 if turn < rounds - 1 else 0):
                upper = min(max(upper, 1 / n), 1 - 1 / n)
                high, low = moment / upper, -moment / (1 - upper)
                slope = (high - low) / max(1 + high * low, 0.01)
                odds = math.log(upper / (1 - upper)) - slope * (high + low) / 2
                upper = moment = 0.0
                for i in range(n):
                    logit = odds + slope * score[i]
                    rare = exp(-abs(logit))
                    share[i] = now = (1.0 if logit > 0 else rare) / (1 + rare)
                    upper, moment = upper + now / n, moment + now * score[i] / n
