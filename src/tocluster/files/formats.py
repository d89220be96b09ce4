"""Opening a file, and handing it to the library that reads its format."""

import gzip
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, BinaryIO, cast

import numpy as np

from tocluster._core import progress
from tocluster._core.checks import did_you_mean
from tocluster._core.errors import InputError, option
from tocluster.files import limits
from tocluster.files.delimited import read_delimited
from tocluster.files.frames import from_array, from_arrow, from_frame, from_tabular
from tocluster.files.matrices import from_anndata, from_matrix, read_anndata
from tocluster.files.options import FileOptions
from tocluster.files.sheet import Sheet
from tocluster.files.statistics_files import read_statistics_file
from tocluster.files.workbooks import read_workbook

_PIECE = 1 << 22
UNMEASURED = 200_000_000
"""The bytes of a gzipped file that are unpacked before its whole size is known."""

# A file's first bytes outrank its name: many an ".xls" export is text.
_SIGNATURES = {
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"PAR1\x15": "Parquet",
    b"\x93NUMPY": "NumPy",
    b"\x89HDF": "AnnData",
    b"$FL2": "sav",
    b"$FL3": "sav",
    b"<stata_dta>": "dta",
    b"HEADER RECORD*******": "xport",
}
_SUFFIXES = {".dta": "dta", ".sas7bdat": "sas7bdat", ".por": "por", ".parquet": "Parquet"}
_NO_TABLES = (
    ".doc .docx .htm .html .jpg .json .jsonl .mat .npz .numbers .pdf .pickle .pkl .png .rda .rdata "
    ".rds .xml .zip .7z .bz2 .xz .feather .arrow .h5"
)
_TITLES = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "xport": "SAS", "sas7bdat": "SAS"}
_APPLIES_TO = {
    "sheet": ("workbook",),
    "embedding": ("AnnData",),
    "header": ("text", "workbook"),
    "separator": ("text",),
    "encoding": ("text", *_TITLES),
}


def check_applicable(kind: str, options: FileOptions) -> None:
    """Refuse an option that would have no effect on this kind of source."""
    for name, kinds in _APPLIES_TO.items():
        if getattr(options, name) is not None and kind not in kinds:
            raise InputError(
                f"{option(name)} does not apply to {_TITLES.get(kind, kind)} data.", option=name
            )


@contextmanager
def opened(path: Path | None) -> Iterator[BinaryIO]:
    """The file at `path`, or standard input."""
    if path is None:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped to standard input. Name a file.")
        yield sys.stdin.buffer
        return
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file.")
        with path.open("rb") as stream:
            yield stream
    except FileNotFoundError as error:
        beside = [other.name for other in path.parent.glob("*")]
        raise InputError(f"There is no file {path}.{did_you_mean(path.name, beside)}") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error


def read_file(stream: IO[Any], name: str, options: FileOptions) -> Sheet:
    """The table in an open file, whatever its format."""
    kind = "gzip"
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    if suffix and suffix in _NO_TABLES.split():
        raise InputError(f"A {suffix} file cannot be read. Save the table as CSV, xlsx or Parquet.")
    try:
        content = _unpacked(stream)
        start = content.read(32)
        content.seek(0)
        if (
            start.lstrip()
            .lower()
            .startswith((b"<!doctype", b"<?xml", b"<html", b"<table", b"%pdf"))
        ):
            raise InputError(f"{name} is a web page or a document. Save its table as CSV or xlsx.")
        signed = (kind for signature, kind in _SIGNATURES.items() if start.startswith(signature))
        kind = next(signed, _SUFFIXES.get(suffix, "text"))
        check_applicable(kind, options)
        if kind in _TITLES:
            return read_statistics_file(content, kind, options)
        if kind != "text":
            return _READERS[kind](content, options)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(
            f"Cannot read {name}: it is damaged, protected by a password, or not "
            f"{_TITLES.get(kind, kind)} data ({cause})."
        ) from error
    return read_delimited(content, options)


def _unpacked(stream: IO[Any]) -> BinaryIO:
    """A file's content, in a stream that can be read twice."""
    plain = isinstance(stream, io.BufferedIOBase) and stream.seekable()
    content: Any = stream if plain else _in_memory(stream, unpacked=False)
    limits.check_bytes(content.seek(0, os.SEEK_END))
    content.seek(0)
    if content.read(2) == b"\x1f\x8b":
        content.seek(0)
        content = _in_memory(gzip.GzipFile(fileobj=content), unpacked=True)
    content.seek(0)
    return cast("BinaryIO", content)


def _in_memory(stream: IO[Any] | gzip.GzipFile, *, unpacked: bool) -> io.BytesIO:
    content = io.BytesIO()
    while piece := stream.read(_PIECE):
        content.write(piece.encode() if isinstance(piece, str) else piece)
        limits.check_bytes(size := content.tell(), unpacked=unpacked)
        if unpacked and size - len(piece) < UNMEASURED <= size:
            while piece := stream.read(_PIECE):  # measure the rest before keeping any of it
                limits.check_bytes(stream.tell(), unpacked=True)
                progress.stop_if_cancelled()
            stream.seek(size)
        progress.stop_if_cancelled()
    return content


def _read_parquet(stream: BinaryIO, options: FileOptions) -> Sheet:
    from pyarrow import parquet

    file = parquet.ParquetFile(stream)
    limits.check_cells(file.metadata.num_rows, file.metadata.num_columns)
    return from_frame(from_arrow(file.read()))


def _read_numpy(stream: BinaryIO, options: FileOptions) -> Sheet:
    array = np.load(stream, allow_pickle=False)
    limits.check_cells(len(np.atleast_1d(array)), int(np.prod(array.shape[1:])))
    return from_array(array)


def from_memory(data: Any, options: FileOptions) -> tuple[Sheet, str]:
    """The table in an object, and what to call its source."""
    if hasattr(type(data), "obsm"):
        check_applicable("AnnData", options)
        return from_anndata(data, options), "an AnnData object"
    check_applicable("in-memory", options)
    if hasattr(type(data), "toarray"):
        return from_matrix(data), "a sparse matrix"
    return from_tabular(data)


_READERS: dict[str, Callable[[BinaryIO, FileOptions], Sheet]] = {
    "workbook": read_workbook,
    "Parquet": _read_parquet,
    "NumPy": _read_numpy,
    "AnnData": read_anndata,
}
