"""The options of commands that read a data file."""

from typing import TYPE_CHECKING

from tocluster._core.files import StrPath
from tocluster._core.options import declared
from tocluster.cli.flags import Flags, flags
from tocluster.table import options

if TYPE_CHECKING:
    from tocluster.table.dataset import Dataset


@flags("Reading the file", declared(options.ReadOptions))
class ReadOptions(Flags):
    def read(self, file: StrPath, *, labels: str | None = None) -> "Dataset":
        """Read `file`, keeping the column `labels` out of the features."""
        from tocluster.table.reading import read

        return read(file, labels=labels, **self.given())
