"""Sparse matrices and AnnData. What is too large to be a table is reduced while it is sparse."""

import hashlib
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, BinaryIO

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray
from tocluster._core.errors import InputError, import_extra, option
from tocluster._core.prose import naming, quoted
from tocluster.files import limits
from tocluster.files.frames import from_array, from_frame
from tocluster.files.options import FileOptions
from tocluster.files.sheet import Sheet

MOST_DENSE_CELLS = 10_000_000
# The usual steps for single-cell counts (Luecken and Theis, 2019).
_VARIABLE_COLUMNS, _COMPONENTS = 2000, 50
_CELLS_AT_ONCE = 20_000_000


def from_matrix(matrix: Any) -> Sheet:
    """A matrix that a program made, sparse or not."""
    n_rows, n_columns = matrix.shape[0], int(np.prod(matrix.shape[1:]))
    if n_rows * n_columns <= MOST_DENSE_CELLS or min(n_rows, n_columns) <= 2 * _COMPONENTS:
        limits.check_cells(n_rows, n_columns)
        sheet = from_array(matrix.toarray() if hasattr(matrix, "toarray") else np.asarray(matrix))
        sheet.computed = True
        return sheet
    scores, note = _reduced(matrix.tocsr() if hasattr(matrix, "tocsr") else matrix)
    return Sheet(
        names=[f"component {i + 1}" for i in range(_COMPONENTS)],
        numbers=scores,
        computed=True,
        components=True,
        basis=hashlib.sha256(scores[:, 0].round(3).tobytes()).hexdigest()[:16],
        notes=(note,),
    )


def _reduced(matrix: Any) -> tuple[FloatArray, str]:
    """Scores on the principal components of the most variable columns, and a note."""
    from scipy import sparse
    from sklearn.decomposition import PCA

    n_rows, n_columns = matrix.shape
    counts, totals = True, []
    for block in _blocks(matrix):
        if not np.isfinite(block.data).all():
            raise InputError("A matrix this large is reduced, and so can have no NaN or infinity.")
        counts = (
            counts and block.data.min(initial=0) >= 0 and (block.data == block.data.round()).all()
        )
        totals.append(abs(block).sum(axis=1))
    total = np.concatenate(totals)
    if not total.any():
        raise InputError("The matrix holds nothing but zeros.")
    usual = np.median(total[total > 0]) if counts else None
    sums, squares = np.zeros(n_columns), np.zeros(n_columns)
    for block in _blocks(matrix, usual):
        sums += np.bincount(block.indices, block.data, n_columns)
        squares += np.bincount(block.indices, block.data**2, n_columns)
    chosen = np.sort(np.argsort(sums**2 / n_rows - squares, kind="stable")[:_VARIABLE_COLUMNS])
    narrow = sparse.vstack([block[:, chosen] for block in _blocks(matrix, usual)], format="csr")
    reducer = PCA(_COMPONENTS, svd_solver="arpack", tol=1e-4, random_state=0)
    scores = np.ascontiguousarray(reducer.fit_transform(narrow))
    if counts:
        scores[total == 0] = np.nan  # nothing was counted, so nothing is known
    scaled = "each row's counts were scaled to the median total and logged, and " * bool(counts)
    among = f"the {len(chosen):,} most variable columns" if len(chosen) < n_columns else "they"
    return scores, (
        f"The matrix has {n_rows:,} rows and {n_columns:,} columns, so {scaled}{among} were "
        f"reduced to {_COMPONENTS} principal components."
    )


def _blocks(matrix: Any, total: float | None = None) -> Iterator[Any]:
    """Sparse copies of some rows at a time; with a `total`, as logs of counts scaled to it."""
    from scipy import sparse

    step = max(1, _CELLS_AT_ONCE // matrix.shape[1])
    for start in range(0, matrix.shape[0], step):
        progress.stop_if_cancelled()
        block = sparse.csr_array(matrix[start : start + step]).astype(np.float64)
        if total:
            factors = total / np.maximum(block.sum(axis=1), 1)
            block.data = np.log1p(block.data * np.repeat(factors, np.diff(block.indptr)))
        yield block


def read_anndata(stream: BinaryIO, options: FileOptions) -> Sheet:
    """An .h5ad file, of which only the chosen matrix is loaded where its format allows."""
    reading = import_extra("anndata.io", extra="anndata", purpose="Reading an .h5ad file")
    import h5py

    with warnings.catch_warnings(action="ignore"), h5py.File(stream) as file:
        if file.attrs.get("encoding-type") != "anndata":  # from before anndata 0.8
            return from_anndata(reading.read_h5ad(stream), options)
        stored = {**file.get("obsm", {}), **({"X": file["X"]} if "X" in file else {})}
        load = reading.read_elem
        choices = {name: partial(load, element) for name, element in stored.items()}
        return _annotated(choices, load(file["obs"]), load(file["var"]).index, options)


def from_anndata(data: Any, options: FileOptions) -> Sheet:
    """An AnnData object."""
    choices: dict[str, Callable[[], Any]] = {x: partial(data.obsm.get, x) for x in data.obsm}
    if data.X is not None:
        choices["X"] = lambda: data.X[:] if data.isbacked else data.X
    return _annotated(choices, data.obs, data.var_names, options)


def _annotated(
    choices: Mapping[str, Callable[[], Any]], annotations: Any, genes: Any, options: FileOptions
) -> Sheet:
    """One embedding, or the matrix, beside the observations' names and annotations."""
    import pandas as pd

    name = options.embedding or ("X_pca" if "X_pca" in choices else "X")
    if name not in choices:
        raise InputError(
            f"There is no embedding {quoted(name)}. The data have {naming([*choices]) or 'none'}.",
            option="embedding",
        )
    matrix = from_matrix(choices[name]())
    numbered = [f"{name}_{i + 1}" for i in range(len(matrix.names))]
    names = matrix.names if matrix.basis else genes if name == "X" else numbered
    features = pd.DataFrame(matrix.numbers, annotations.index, list(names))
    sheet = from_frame(pd.concat([annotations, features], axis=1))
    first = len(sheet.names) - len(names)
    sheet.annotations = frozenset(range(first - annotations.shape[1], first))
    sheet.computed, sheet.components = True, name != "X" or matrix.components
    sheet.basis, sheet.notes = matrix.basis, matrix.notes
    if options.embedding is None and (others := [other for other in choices if other != name]):
        note = f"Read {quoted(name)}, not {naming(others)}; {option('embedding')} chooses."
        sheet.notes = (note, *sheet.notes)
    return sheet
