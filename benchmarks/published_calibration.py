"""Two claims too slow for the tests: `python -m benchmarks.published_calibration` (a minute).

The Hopkins test's level on uniform data, and the error of the binned dip at 10,000 x 10. The
exact dip there takes 3 GB.
"""

from functools import partial

import diptest
import numpy as np
from scipy.spatial.distance import pdist

import tocluster as tc
from tocluster._core.intervals import rate_interval
from tocluster.reporting.wording import percent, percent_range
from tocluster.simulation.replicates import replicate

RUNS = 4000


def _rejections(shape: tuple[int, int], rng: np.random.Generator, count: int) -> int:
    tests = (tc.hopkins(rng.random(shape), resamples=199, rng=rng) for _ in range(count))
    return sum(test.pvalue <= 0.05 for test in tests)


def main() -> None:
    for shape in (50, 2), (50, 10), (500, 2), (500, 10):
        rejected = sum(replicate(partial(_rejections, shape), RUNS, batch=100, seed=0, n_jobs=1))
        interval = percent_range(rate_interval(rejected, RUNS), 1)
        print(f"Hopkins, uniform {shape}: {percent(rejected / RUNS, 1)} rejected ({interval})")
    for name, rows, shift in ("one group", 0, 0), ("two groups", 3000, 2), ("an outlier", 1, 1e6):
        values = np.random.default_rng(0).normal(size=(10_000, 10))
        values[:rows] += shift
        binned = tc.modality_test(values, scale=False)
        error = diptest.dipstat(pdist(values)) - binned.statistic
        print(f"Dip, {name}: error {error:.1e}, stated bound {binned.dip_error:.1e}")


if __name__ == "__main__":
    main()
