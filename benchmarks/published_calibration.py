"""Claims too slow for the tests: `python -m benchmarks.published_calibration` (three minutes).

The Hopkins test's level on uniform data, the recommended tests' on Likert items, and the error of
the binned dip at 10,000 x 10. The exact dip there takes 3 GB.
"""

from functools import partial
from itertools import product

import diptest
import numpy as np
from scipy.spatial.distance import pdist
from scipy.special import ndtr

import tocluster as tc
from tocluster._core.intervals import rate_interval
from tocluster.reporting.wording import percent, percent_range
from tocluster.simulation.replicates import replicate

RUNS = 4000
ITEM_RUNS = 200
ITEMS = {
    "bell-shaped": partial(np.digitize, bins=[-1.5, -0.5, 0.5, 1.5]),
    "with a ceiling": partial(np.digitize, bins=[-1.8, -1.1, -0.4, 0.3]),
    "flat": partial(np.digitize, bins=[-0.84, -0.25, 0.25, 0.84]),
    "flat and continuous": ndtr,
}
TESTS = [(test, view) for test in ("dip", "silverman") for view in ("distances", "pca")]


def _rejections(shape: tuple[int, int], rng: np.random.Generator, count: int) -> int:
    tests = (tc.hopkins(rng.random(shape), resamples=199, rng=rng) for _ in range(count))
    return sum(test.pvalue <= 0.05 for test in tests)


def _item_rejections(n: int, shape: str, rng: np.random.Generator, count: int) -> np.ndarray:
    """Three items that load 0.8 on one normal trait."""
    stack = 0.8 * rng.normal(size=(count, n, 1)) + 0.6 * rng.normal(size=(count, n, 3))
    pvalues = [
        [tc.modality_test(items, test=test, view=view, rng=rng).pvalue for test, view in TESTS]
        for items in ITEMS[shape](stack)
    ]
    return np.sum(np.array(pvalues) <= 0.05, axis=0)


def main() -> None:
    for n, shape in product((300, 1000, 3000), ITEMS):
        runs = replicate(partial(_item_rejections, n, shape), ITEM_RUNS, batch=20, seed=0, n_jobs=1)
        rates = zip(TESTS, sum(runs) / ITEM_RUNS, strict=True)
        print(f"{n} rows, {shape}:", ", ".join(f"{t} {v} {percent(r)}" for (t, v), r in rates))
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
