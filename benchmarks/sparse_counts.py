"""Large sparse counts, from reading to clusters: `python -m benchmarks.sparse_counts` (Linux).

    python -m benchmarks.sparse_counts [ROWS COLUMNS GROUPS]

The peak memory is the whole process's, the matrix included.
"""

import resource
import sys
import time

import numpy as np
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import tocluster as tc


def counts(
    n_rows: int, n_columns: int, k: int, seed: int = 0
) -> tuple[sparse.csr_array, np.ndarray]:
    """Overdispersed counts in cells of unequal depth; each group has 2% of the genes fourfold."""
    rng = np.random.default_rng(seed)
    rates = rng.lognormal(-3.5, 1.6, n_columns) * np.where(rng.random((k, n_columns)) < 0.02, 4, 1)
    groups, depths = rng.integers(k, size=n_rows), rng.lognormal(0, 0.4, (n_rows, 1))
    blocks = []
    for rows in np.array_split(np.arange(n_rows), 1 + n_rows // 200):
        means = rates[groups[rows]] * depths[rows] * rng.gamma(3, 1 / 3, (len(rows), n_columns))
        blocks.append(sparse.csr_array(rng.poisson(means).astype(np.float32)))
    return sparse.vstack(blocks, format="csr"), groups


def main(n_rows: int = 20_000, n_columns: int = 20_000, k: int = 4) -> None:
    matrix, groups = counts(n_rows, n_columns, k)
    start = time.process_time()
    data = tc.read(matrix)
    read = time.process_time()
    found = tc.analyze(data, n_jobs=1)
    print(
        f"{n_rows:,} x {n_columns:,}, {matrix.nnz / n_rows / n_columns:.1%} filled: read in "
        f"{read - start:.1f} s, analysed in {time.process_time() - read:.1f} s, peak "
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB; {found.k} of {k} "
        f"groups, adjusted Rand index {adjusted_rand_score(groups[found.rows], found.labels):.2f}"
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
