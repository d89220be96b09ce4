"""A matrix that is too large to be a table, as its first principal components."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray
from tocluster._core.errors import InputError

# The usual steps for single-cell counts (Luecken and Theis, 2019).
_VARIABLE_COLUMNS, COMPONENTS = 2000, 50
_CELLS_AT_ONCE = 20_000_000
_THINNED_ROWS, _THINNING = 5000, 0.8  # near enough to 1 for a slope, and far enough to show it


def reduced(matrix: Any) -> tuple[FloatArray, str]:
    """Scores on the principal components of the most variable columns, and a note."""
    from scipy import sparse
    from sklearn.decomposition import PCA

    n_rows, n_columns = matrix.shape
    counts, totals, depths = _depths(matrix)
    if not np.isfinite(totals).all():
        raise InputError("A matrix this large is reduced, and so can have no NaN or infinity.")
    if not totals.any():
        raise InputError("The matrix holds nothing but zeros.")
    sums, squares = np.zeros(n_columns), np.zeros(n_columns)
    for rows, block in _blocks(matrix):
        cells = (_logged(block, depths[rows]) if counts else block).data
        sums += np.bincount(block.indices, cells, n_columns)
        squares += np.bincount(block.indices, cells**2, n_columns)
    chosen = np.sort(np.argsort(sums**2 / n_rows - squares, kind="stable")[:_VARIABLE_COLUMNS])
    narrow = sparse.vstack([block[:, chosen] for _, block in _blocks(matrix)], format="csr")
    axes = PCA(COMPONENTS, svd_solver="arpack", tol=1e-4, random_state=0)
    scores = np.ascontiguousarray(axes.fit_transform(_logged(narrow, depths) if counts else narrow))
    among = f"the {len(chosen):,} most variable" if len(chosen) < n_columns else "the"
    note = (
        f"The matrix has {n_rows:,} rows and {n_columns:,} columns, so {among} columns were "
        f"reduced to {COMPONENTS} principal components."
    )
    if counts:
        counted = np.flatnonzero(totals)
        some = counted[:: 1 + len(counted) // _THINNED_ROWS]
        scores -= _shift_by_depth(narrow[some], depths[some], axes.components_.T, depths)
        scores[totals == 0] = np.nan  # nothing was counted, so nothing is known
        note += " The counts were scaled to one total and logged, and corrected for their depth."
    return scores, note


def normalised(matrix: Any) -> tuple[bool, Iterator[tuple[slice, Any]]]:
    """Whether a matrix holds counts, and its rows in sparse blocks, as `reduced` takes them."""
    counts, _, depths = _depths(matrix)
    return counts, ((x, _logged(y, depths[x]) if counts else y) for x, y in _blocks(matrix))


def _depths(matrix: Any) -> tuple[bool, FloatArray, FloatArray]:
    """Whether its cells are counts; each row's total; and that as a multiple of the usual one."""
    counts, sizes = True, []
    for _, block in _blocks(matrix):
        cells = block.data
        counts = counts and bool(cells.min(initial=0) >= 0 and (cells == cells.round()).all())
        sizes.append(abs(block).sum(axis=1))
    totals = np.concatenate(sizes)
    usual = totals[(totals > 0) & (totals < np.inf)]
    return counts, totals, np.maximum(totals, 1) / (np.median(usual) if len(usual) else 1)


def _shift_by_depth(counts: Any, own: FloatArray, axes: FloatArray, depths: FloatArray) -> Any:
    """How far rows of these `depths` lie from where they would at the usual depth.

    Shallow rows have more zeros, which no scaling undoes, and one group then looks like several.
    The effect is measured by thinning some rows' `counts`: a regression on depth would also
    remove the difference between groups that happen to differ in depth.
    """
    thinned = counts.copy()
    thinned.data = np.random.default_rng(0).binomial(counts.data.astype(np.int64), _THINNING)
    moved = (_logged(thinned, own * _THINNING) - _logged(counts, own)) @ axes
    midway = np.log(own) + np.log(_THINNING) / 2
    bend, slope = np.linalg.lstsq(np.vander(midway, 2), moved / np.log(_THINNING))[0]
    level = np.log(depths)[:, None]
    return slope * level + bend * level**2 / 2


def _logged(counts: Any, depths: FloatArray) -> Any:
    logs = counts.astype(np.float64)
    logs.data = np.log1p(logs.data / np.repeat(depths, np.diff(logs.indptr)))
    return logs


def _blocks(matrix: Any) -> Iterator[tuple[slice, Any]]:
    """Some rows at a time, as sparse copies."""
    from scipy import sparse

    step = max(1, _CELLS_AT_ONCE // matrix.shape[1])
    for rows in (slice(start, start + step) for start in range(0, matrix.shape[0], step)):
        progress.stop_if_cancelled()
        yield rows, sparse.csr_array(matrix[rows]).astype(np.float64)
