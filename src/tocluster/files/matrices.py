"""Sparse matrices and AnnData. What is too large to be a table is reduced while it is sparse."""

import hashlib
import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, BinaryIO

import numpy as np

from tocluster._core.errors import InputError, needs_extra, option
from tocluster._core.prose import naming, quoted
from tocluster.files import limits
from tocluster.files.frames import from_array, from_frame
from tocluster.files.options import FileOptions
from tocluster.files.reduction import COMPONENTS, reduced
from tocluster.files.sheet import Sheet

MOST_DENSE_CELLS = 10_000_000


def from_matrix(matrix: Any) -> Sheet:
    """A matrix that a program made, sparse or not."""
    n_rows, n_columns = matrix.shape[0], int(np.prod(matrix.shape[1:]))
    if n_rows * n_columns <= MOST_DENSE_CELLS or min(n_rows, n_columns) <= 2 * COMPONENTS:
        limits.check_cells(n_rows, n_columns)
        sheet = from_array(matrix.toarray() if hasattr(matrix, "toarray") else np.asarray(matrix))
        sheet.computed = True
        return sheet
    rows = matrix.tocsr() if hasattr(matrix, "tocsr") else matrix
    scores, note = reduced(rows)
    return Sheet(
        names=[f"component {i + 1}" for i in range(COMPONENTS)],
        numbers=scores,
        computed=True,
        components=True,
        basis=hashlib.sha256(scores[:, 0].round(3).tobytes()).hexdigest()[:16],
        matrix=lambda: (rows, [f"x{j + 1}" for j in range(n_columns)]),
        notes=(note,),
    )


def read_anndata(stream: BinaryIO, options: FileOptions) -> Sheet:
    """An .h5ad file, of which only the chosen matrix is loaded where its format allows."""
    with needs_extra("anndata", "Reading an .h5ad file"):
        import h5py
        from anndata import io as reading

    with warnings.catch_warnings(action="ignore"), h5py.File(stream) as file:
        if file.attrs.get("encoding-type") != "anndata":  # from before anndata 0.8
            return from_anndata(reading.read_h5ad(stream), options)
        stored = {**file.get("obsm", {}), **({"X": file["X"]} if "X" in file else {})}
        load = reading.read_elem
        choices = {name: partial(load, element) for name, element in stored.items()}
        sheet = _annotated(choices, load(file["obs"]), load(file["var"]).index, options)
    # By then the stream is closed, and the matrix is too large to be loaded in case it is needed.
    again = io.BytesIO(stream.getvalue()) if isinstance(stream, io.BytesIO) else stream.name
    sheet.matrix = partial(_stored_expression, again, len(sheet.numbers))
    return sheet


def _stored_expression(source: BinaryIO | str, n_rows: int) -> tuple[Any, Sequence[str]] | None:
    import h5py
    from anndata import io as reading

    try:
        with warnings.catch_warnings(action="ignore"), h5py.File(source) as file:
            holder = file["raw"] if "raw/X" in file else file
            matrix, genes = (reading.read_elem(holder[name]) for name in ("X", "var"))
    except (OSError, KeyError):  # it holds only an embedding, or has gone since
        return None
    return _expression(matrix, genes.index) if matrix.shape[0] == n_rows else None


def _expression(matrix: Any, genes: Any) -> tuple[Any, Sequence[str]]:
    return matrix.tocsr() if hasattr(matrix, "tocsr") else matrix, list(map(str, genes))


def from_anndata(data: Any, options: FileOptions) -> Sheet:
    """An AnnData object."""
    choices: dict[str, Callable[[], Any]] = {x: partial(data.obsm.get, x) for x in data.obsm}
    if data.X is not None:
        choices["X"] = lambda: data.X[:] if data.isbacked else data.X
    sheet = _annotated(choices, data.obs, data.var_names, options)
    # By scanpy's custom, raw has all genes unscaled, where X has only those that were reduced.
    if (holder := data if data.raw is None else data.raw).X is not None:
        sheet.matrix = lambda: _expression(holder.X[:], holder.var_names)
    return sheet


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
