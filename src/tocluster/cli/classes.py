"""`tocluster classes`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tocluster._core.options import declared
from tocluster.cli.flags import Flags, flags
from tocluster.cli.followup import FollowUpFlags
from tocluster.cli.output import Output
from tocluster.cli.reading import ReadOptions
from tocluster.cli.running import compute
from tocluster.latent.options import ClassOptions


@flags("Model", declared(ClassOptions))
class ClassFlags(Flags):
    pass


def command(
    file: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    out: Annotated[Path | None, Parameter(group="Output")] = None,
    table1: Annotated[Path | None, Parameter(name="--table1", group="Output")] = None,
    save_model: Annotated[Path | None, Parameter(group="Output")] = None,
    include_rows: Annotated[bool, Parameter(group="Output", negative=())] = False,
    seed: int = 0,
    jobs: int = -1,
    model: ClassFlags | None = None,
    follow_up: FollowUpFlags | None = None,
    reading: ReadOptions | None = None,
    output: Output | None = None,
) -> None:
    """Latent class and profile analysis, beside the best single continuous group.

    Parameters
    ----------
    file
        The data; example:iris is a bundled example, and - is standard input.
    out
        Write your rows, with class, certainty and probabilities added, to this .csv or .xlsx file.
    table1
        Write a paper's Table 1 to this .xlsx or .csv file; a workbook also has the outcomes.
    save_model
        Save the model in this JSON file, so that tocluster predict can assign new rows.
    include_rows
        Save the model even if a class is so small that it gives its rows away.
    seed
        The same seed gives the same answer.
    jobs
        The number of threads for the bootstrap test; -1 is one for each core.
    """
    from tocluster.latent.analysis import classes

    output = output or Output()
    output.check(file, table=out, tables=[table1], also=[save_model])
    options = ClassOptions(**(model or ClassFlags()).given())
    dataset = compute(lambda: (reading or ReadOptions()).read(file))
    asked = vars(options) | (follow_up or FollowUpFlags()).given()
    result = compute(lambda: classes(dataset, **asked, rng=seed, n_jobs=jobs))

    def save(path: Path) -> None:
        result.model.save(path, include_rows=include_rows)

    output.show(result, also=[(out, result.save), (table1, result.save_table1), (save_model, save)])
