"""How large an input may be."""

from tocluster._core.errors import InputError

MAX_BYTES = 3_000_000_000
"""For a file, and for what a gzipped file or a workbook unpacks to."""
MAX_CELLS = 100_000_000


def check_bytes(size: int, *, unpacked: bool = False) -> None:
    """Refuse more than `MAX_BYTES`."""
    if size > MAX_BYTES:
        raise InputError(
            f"The file {'unpacks to' if unpacked else 'has'} more than {MAX_BYTES / 1e9:g} GB, "
            "which is the limit. Save a sample of the rows, or only the columns you need."
        )


def check_cells(n_rows: int, n_columns: int, advice: str = "") -> None:
    """Refuse more than `MAX_CELLS`."""
    if n_rows * n_columns > MAX_CELLS:
        raise InputError(
            f"{n_rows:,} rows by {n_columns:,} columns are more than the limit of {MAX_CELLS:,} "
            f"cells. {advice or 'Save a sample of the rows, or only the columns you need.'}"
        )
