"""`tocluster replicate`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tocluster.cli.output import Output
from tocluster.cli.pipeline import PipelineOptions
from tocluster.cli.reading import ReadOptions
from tocluster.cli.running import compute


def command(
    model: Path,
    file: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    seed: int = 0,
    jobs: int = -1,
    pipeline: PipelineOptions | None = None,
    reading: ReadOptions | None = None,
    output: Output | None = None,
) -> None:
    """Do a saved model's clusters turn up again in another cohort?

    Parameters
    ----------
    model
        What analyze --save-model wrote. The cohort is analysed by the pipeline that made it;
        pipeline options override that.
    file
        The other cohort, with the model's columns under the same names; - is standard input.
    seed
        The same seed gives the same answer.
    jobs
        The number of threads; -1 is as many as pay, up to one for each core.
    """
    from tocluster.analysis.replicate import replicate
    from tocluster.pipeline.model import load_model

    output = output or Output()
    output.check(model, file)
    fitted = load_model(model)
    chosen = (pipeline or PipelineOptions()).pipeline(fitted.pipeline)
    options = (reading or ReadOptions()).given()
    output.show(
        compute(lambda: replicate(fitted, file, pipeline=chosen, rng=seed, n_jobs=jobs, **options))
    )
