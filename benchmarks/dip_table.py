"""Simulate the table behind the dip's p-values: `python -m benchmarks.dip_table` (2 minutes).

Up to 50 values a row holds the simulated quantiles of √n × dip. From there on each quantile is a
weighted least-squares fit in powers of 1/√n, which pools the sizes and reaches infinity.
"""

import argparse
from functools import partial

import numpy as np

from tocluster._core.files import atomic
from tocluster.clusterability.published.dip import TABLE, uniform_dips
from tocluster.simulation.replicates import replicate

PVALUES = np.array([
    0.9995, 0.998, 0.995, 0.99, 0.98, 0.95, 0.9, 0.85, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.25, 0.2,
    0.15, 0.1, 0.07, 0.05, 0.03, 0.02, 0.01, 0.005, 0.002, 0.001, 0.0005,
])  # fmt: skip
SMALL = dict.fromkeys([*range(4, 17), 18, 20, 23, 26, 30, 35, 42], 500_000)
LARGE = {50: 500_000, 80: 400_000, 150: 400_000, 300: 300_000, 700: 200_000, 2000: 150_000}
LARGE |= {7000: 60_000, 25_000: 25_000, 100_000: 8000}
FITTED = np.array([50, 60, 75, 100, 140, 200, 300, 500, 1e3, 2e3, 5e3, 2e4, 1e5, np.inf])


def simulate(n: int, total: int, n_jobs: int) -> np.ndarray:
    run = partial(uniform_dips, n)
    batches = replicate(run, total, batch=1 + 200_000 // n, seed=0, key=(n,), n_jobs=n_jobs)
    return np.sqrt(n) * np.quantile(np.concatenate(list(batches)), 1 - PVALUES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1, help="of the full number of samples")
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()
    small, large = (
        np.array([simulate(n, int(arguments.share * m), arguments.jobs) for n, m in part.items()])
        for part in (SMALL, LARGE)
    )
    sizes, totals = np.array(list(LARGE.items())).T
    polynomial = np.polynomial.polynomial
    fit = polynomial.polyfit(sizes**-0.5, large, deg=3, w=np.sqrt(totals))
    residuals = polynomial.polyval(sizes**-0.5, fit).T - large
    print("Misfit of the median, by size:", residuals[:, PVALUES == 0.5].ravel().round(4))
    rows = np.vstack([PVALUES, small, polynomial.polyval(FITTED**-0.5, fit).T])
    header = (
        "Quantiles of sqrt(n) x dip for n uniform values. First row: p-values; first column: n."
    )
    with atomic(TABLE) as scratch:
        table = np.column_stack([[0, *SMALL, *FITTED], rows])
        np.savetxt(scratch, table, fmt="%.5g", delimiter=",", header=header)


if __name__ == "__main__":
    main()
