"""P-values of the dip, against the uniform distribution (Hartigan and Hartigan 1985)."""

import math
import sys
from functools import cache, lru_cache, partial
from pathlib import Path

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._kernels.dip import dips_of_gaps

TABLE = Path(__file__).with_name("dip_quantiles.csv")
"""Quantiles of √n × dip, written by `python -m benchmarks.dip_table`."""

MOST_SIMULATED = 100_000
"""Past this many values √n × dip has all but reached its limit, so larger samples are scaled."""

# Far out, log p falls as -16 n dip² (the least energy of a Brownian bridge that rises, falls and
# rises again); at the table's end the slope is still nearer 15, which errs on the safe side.
_TAIL_SLOPE = 15.0


def dip_pvalue(dip: float, n: int) -> float:
    """The chance that `n` uniform values have at least this dip. Continuous in both; never 0."""
    if n < 4:
        return 1.0  # three values cannot be told from one mode
    quantiles, logits = _quantiles(n), _table()[2]
    scaled = math.sqrt(n) * dip
    if 2 * n * dip <= 1 + 1e-9 or scaled <= quantiles[0]:
        return 1.0
    pvalue = 1 / (1 + math.exp(-np.interp(scaled, quantiles, logits)))
    beyond = max(scaled**2 - float(quantiles[-1]) ** 2, 0.0)
    return max(pvalue * math.exp(-_TAIL_SLOPE * beyond), sys.float_info.min)


def count_greater_dips(dip: float, n: int, total: int, seed: int) -> int:
    """How many of `total` simulated uniform samples of `n` values have at least this dip."""
    from tocluster.simulation.replicates import replicate

    size = min(n, MOST_SIMULATED)
    least = dip * math.sqrt(n / size) * (1 - 1e-12)
    batches = replicate(partial(uniform_dips, size), total, batch=1 + 200_000 // size, seed=seed)
    return sum(int(np.count_nonzero(dips >= least)) for dips in batches)


def uniform_dips(n: int, rng: np.random.Generator, count: int) -> FloatArray:
    """The dips of `count` uniform samples: sorted, they are running sums of exponential gaps."""
    return dips_of_gaps(rng.standard_exponential((count, n)))


@cache
def _table() -> tuple[FloatArray, FloatArray, FloatArray]:
    """The sample sizes (the last is infinite), their quantiles, and the logits of the p-values."""
    cells = np.loadtxt(TABLE, delimiter=",")
    pvalues = cells[0, 1:]
    return cells[1:, 0], cells[1:, 1:], np.log(pvalues / (1 - pvalues))


@lru_cache(maxsize=4096)
def _quantiles(n: int) -> FloatArray:
    """The table's row for `n`, interpolated in 1/√n."""
    sizes, rows, _ = _table()
    position = float(np.interp(-(n**-0.5), -(sizes**-0.5), np.arange(sizes.size)))
    row = min(int(position), sizes.size - 2)
    quantiles: FloatArray = rows[row] + (position - row) * (rows[row + 1] - rows[row])
    return quantiles
