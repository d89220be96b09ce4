"""`tocluster simulate`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from tocluster._core.errors import InputError, option
from tocluster.cli.output import Output
from tocluster.cli.population import PopulationFlags
from tocluster.cli.reading import ReadOptions

_DEFAULT_ROWS = 200


def command(
    file: Annotated[Path | None, Parameter(name=["FILE", "--out"])] = None,
    *,
    n: int | None = None,
    seed: int = 0,
    truth: bool = True,
    scenario: str | None = None,
    study: Path | None = None,
    population: PopulationFlags | None = None,
    reading: ReadOptions | None = None,
    output: Output | None = None,
) -> None:
    """Write a sample from a population.

    Parameters
    ----------
    file
        A .csv or .xlsx file to write. Without one, CSV goes to standard output.
    n
        The total sample size; 200 by default.
    seed
        Another seed gives another sample.
    truth
        Add a column with each row's true group.
    scenario
        Instead, one of the 31 scenarios of Adolfsson, Ackerman and Brownstein, by row or name.
    study
        Take the population from this study file.
    """
    from tocluster.files.writing import csv_text, write_table
    from tocluster.planning.study import load_study
    from tocluster.simulation import scenarios

    options, output = population or PopulationFlags(), output or Output()
    output.check(study, *options.files(), table=file)
    sample: Any
    if scenario is None:
        saved = None if study is None else load_study(study)
        sample = options.population(reading, saved).sample(_DEFAULT_ROWS if n is None else n, seed)
    elif n is None and study is None and not options.typed():
        sample = scenarios.scenario(scenario).sample(rng=seed)
    else:
        raise InputError(f"{option('scenario')} fixes the sample size and the population.")
    if file is not None or output.json:
        output.show(sample, also=[(file, partial(write_table, sample.to_frame(labels=truth)))])
    else:
        sys.stdout.write(csv_text(sample.to_frame(labels=truth)))
        output.write(sample)
