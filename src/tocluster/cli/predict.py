"""`tocluster predict`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tocluster.cli.output import Output
from tocluster.cli.reading import ReadOptions
from tocluster.cli.running import compute


def command(
    model: Path,
    file: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    out: Annotated[Path | None, Parameter(group="Output")] = None,
    reading: ReadOptions | None = None,
    output: Output | None = None,
) -> None:
    """Assign new rows to the clusters of a saved model.

    Parameters
    ----------
    model
        What analyze --save-model wrote.
    file
        The new data, with the model's columns under the same names; - is standard input.
    out
        Write your rows, with cluster, certainty and memberships added, to this .csv or .xlsx file.
    """
    from tocluster.pipeline.model import load_model

    output = output or Output()
    output.check(model, file, table=out)
    result = compute(lambda: load_model(model).assign(file, **(reading or ReadOptions()).given()))
    output.show(result, also=[(out, result.save)])
