"""The options of commands that read a data file."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from tocluster._core.files import StrPath

if TYPE_CHECKING:
    from tocluster.table.dataset import Dataset

_Text = Annotated[str | None, Parameter(allow_leading_hyphen=True)]


@Parameter(name="*", group="Reading the file")
@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    columns: str | None = None
    """Use these columns, with commas between them; first:last is a range. By default, every
    column of numbers but identifiers."""
    exclude: str | None = None
    """Leave these columns out."""
    missing: _Text = None
    """Further values that mean "missing", such as -999,refused or age=99 for one column; "none"
    if such codes are real."""
    levels: str | None = None
    """Ordered answers, lowest first, to be read as 1, 2, 3 and so on: never,sometimes,often.
    A semicolon starts another scale."""
    sheet: str | None = None
    """The workbook's sheet, by name or number."""
    embedding: str | None = None
    """The embedding of an .h5ad file, such as X_pca; X is the matrix itself."""
    header: int | None = None
    """The line that holds the column names, or 0 if none does. Found by default."""
    separator: str | None = None
    """What stands between cells: a character, "tab" or "space". Found by default."""
    decimal: str | None = None
    """The decimal mark, a point or a comma. Found by default."""
    encoding: str | None = None
    """The text encoding, where it is not UTF-8, UTF-16 or Windows-1252."""
    transpose: Annotated[bool, Parameter(negative=())] = False
    """The file has a column for each observation and a row for each feature."""

    def read(self, file: StrPath, *, labels: str | None = None) -> "Dataset":
        """Read `file`, keeping the column `labels` out of the features."""
        from tocluster.table.reading import read

        return read(file, labels=labels, **asdict(self))
