"""How much better than one normal group a partition describes its rows."""

import math

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._kernels.ahead import ahead
from tocluster._kernels.jit import exact_kernel
from tocluster._kernels.lanes import zeros
from tocluster._kernels.mixture.elementary import invert_root

_PRIOR_ROWS = 2.0  # with the pooled variance, added to each part
_LEAST_VARIANCE = 1e-12


@ahead("f3 i3 f2")
@exact_kernel
def partition_gains(white: FloatArray, partitions: IntArray, gains: FloatArray) -> None:
    """Fill `gains` with each partition's lead in classification log-likelihood, for each row.

    `white` is (sets, axes, rows), with mean 0 and the identity as its covariance, and `partitions`
    (sets, any, rows). The parts share a covariance (Scott and Symons 1971), or have their own
    variances if those earn their number.
    """
    (sets, d, n), each = white.shape, partitions.shape[1]
    within, floors = zeros((d, d)), zeros(d)
    for turn in range(sets * each):
        s, index, k = turn // each, turn % each, 0
        for i in range(n):
            k = max(k, partitions[s, index, i] + 1)
        sums = zeros((k, 2 * d + 1))
        for j in range(k):
            for place in range(2 * d + 1):
                sums[j, place] = 0.0
        for i in range(n):
            j = partitions[s, index, i]
            sums[j, 2 * d] += 1
            for f in range(d):
                sums[j, f] += white[s, f, i]
                sums[j, d + f] += white[s, f, i] * white[s, f, i]
        gain, unequal = -(k - 1) * (d + 1) / 2, -(k - 1.0) * d
        for f in range(d):
            floors[f] = _LEAST_VARIANCE
            for g in range(f + 1):
                within[f, g] = 1.0 if f == g else 0.0
                for j in range(k):
                    within[f, g] -= sums[j, f] * sums[j, g] / max(sums[j, 2 * d], 1.0) / n
        for j in range(k):
            size = max(sums[j, 2 * d], 1.0)
            gain += size * math.log(size / n)
            for f in range(d):
                squares = max(sums[j, d + f] - sums[j, f] * sums[j, f] / size, 0.0)
                squares /= max(within[f, f], _LEAST_VARIANCE)
                unequal -= size / 2 * math.log((squares + _PRIOR_ROWS) / (size + _PRIOR_ROWS))
        gains[s, index] = (gain + max(unequal, 0.0)) / n - invert_root(within, d, floors)
