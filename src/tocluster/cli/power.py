"""`tocluster power`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tocluster._core import parsing
from tocluster._core.errors import InputError
from tocluster._core.files import expanded
from tocluster.cli.output import Output
from tocluster.cli.pipeline import PipelineOptions
from tocluster.cli.population import PopulationFlags
from tocluster.cli.reading import ReadOptions
from tocluster.cli.running import compute
from tocluster.cli.study import SimulationOptions


def command(
    study: Path | None = None,
    *,
    n: str | None = None,
    detection_only: bool | None = None,
    table: Annotated[Path | None, Parameter(name=["--table", "--csv"])] = None,
    checkpoint: Path | None = None,
    dask: str | None = None,
    population: PopulationFlags | None = None,
    pipeline: PipelineOptions | None = None,
    simulation: SimulationOptions | None = None,
    reading: ReadOptions | None = None,
    output: Output | None = None,
) -> None:
    """How often a pipeline finds the groups, and how often it invents them.

    --n, --delta, --reduce, --cluster and --rule take lists, and every combination is simulated.
    Without --rule, the default analysis stands beside k-means with the silhouette rule.

    Parameters
    ----------
    study
        A study file; options that are typed outrank it.
    n
        Total sample sizes, such as 80, 40,80,160 or 20-200:20. By default 20,40,80,160,320.
    detection_only
        Estimate only power and false positives, which is quicker.
    table
        Write a row for each cell to this .csv or .xlsx file.
    checkpoint
        A file that keeps finished cells. By default they are in your cache folder until the end.
    dask
        Run on the Dask cluster whose scheduler has this address.
    """
    from tocluster.planning.checkpoint import Checkpoint, default_folder
    from tocluster.planning.grid import power_grid, side_by_side
    from tocluster.planning.study import Study, load_study

    options, steps = population or PopulationFlags(), pipeline or PipelineOptions()
    simulation, output = simulation or SimulationOptions(), output or Output()
    kept = None if checkpoint is None or expanded(checkpoint).is_dir() else checkpoint
    output.check(study, *options.files(), table=table, also=[simulation.save_study, kept])

    saved = Study() if study is None else load_study(study)
    listed = options.typed().get("delta")
    deltas = None if listed is None else parsing.numbers("delta", listed)
    # The population is built at one separation, and stretched to the others.
    widest = {"delta": max(deltas)} if deltas else {}
    groups = options.population(reading, saved.without_deltas(), **widest)
    bases = saved.pipelines or (side_by_side() if steps.rule is None else [None])
    keywords = simulation.keywords(
        saved.settings,
        n=None if n is None else parsing.whole_numbers("n", n),
        delta=deltas,
        detection_only=detection_only,
    )
    pipelines = [one for base in bases for one in steps.pipelines(base)]
    cells = Checkpoint(checkpoint or default_folder())
    grid = compute(
        lambda: power_grid(groups, pipelines=pipelines, checkpoint=cells, dask=dask, **keywords)
    )
    study_file = simulation.study_file(
        grid.population,
        grid.pipelines,
        n=grid.n,
        delta=grid.delta if len(grid.delta) > 1 else None,
        n_sims=grid.n_sims,
        seed=grid.seed,
        detection_only=keywords.get("detection_only", False),
    )
    try:
        output.show(grid, table=table, also=[study_file])
    except InputError as error:
        raise InputError(f"{error} {cells.resuming}".strip()) from error
    cells.finish()
