"""SPSS, Stata and SAS files, and what their value labels say."""

from typing import BinaryIO

from tocluster.files import limits
from tocluster.files.frames import from_frame
from tocluster.files.options import FileOptions
from tocluster.files.sheet import Declared, Sheet


def read_statistics_file(stream: BinaryIO, kind: str, options: FileOptions) -> Sheet:
    """The table in a file of pyreadstat's `kind`. What the file declares missing arrives as NaN."""
    import pyreadstat

    reader = getattr(pyreadstat, f"read_{kind}")
    settings = {"encoding": options.encoding} if options.encoding and kind != "por" else {}
    _, about = reader(stream, metadataonly=True, **settings)
    limits.check_cells(about.number_rows or 0, about.number_columns)
    stream.seek(0)
    frame, about = reader(stream, **settings)
    limits.check_cells(*frame.shape)  # some formats do not say how many rows they have
    table = from_frame(frame)
    for j, name in enumerate(frame.columns):
        measure = about.variable_measure.get(name, "unknown").replace("unknown", "")
        labels = about.variable_value_labels.get(name, {}) if j not in table.text else {}
        if j not in table.text and (measure or labels):
            table.declared.setdefault(j, Declared(measure, labels=labels))
    return table
