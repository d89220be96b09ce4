"""`tocluster analyze`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tocluster.cli.output import Output
from tocluster.cli.pipeline import PipelineOptions
from tocluster.cli.reading import ReadOptions
from tocluster.cli.running import compute


def command(
    file: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    out: Annotated[Path | None, Parameter(group="Output")] = None,
    study: Path | None = None,
    labels: str | None = None,
    compare: Annotated[bool, Parameter(negative=())] = False,
    resamples: int | None = None,
    seed: int = 0,
    jobs: int = -1,
    pipeline: PipelineOptions | None = None,
    reading: ReadOptions | None = None,
    output: Output | None = None,
) -> None:
    """From a file to clusters: whether there are any, how many, and who is in which.

    Parameters
    ----------
    file
        The data; example:iris is a bundled example, and - is standard input.
    out
        Write your rows, with cluster and certainty added, to this .csv or .xlsx file.
    study
        Run the pipeline of this study file; pipeline options override it.
    labels
        Judge the clusters in this column instead of finding new ones.
    compare
        Also run every other clusterer, and show how far they agree.
    resamples
        For the clusters' stability: 50 by default, fewer where each is costly; 0 skips it.
    seed
        The same seed gives the same answer.
    jobs
        The number of threads; -1 is as many as pay, up to one for each core.
    """
    from tocluster.analysis.analyze import analyze
    from tocluster.planning.study import load_pipeline

    output = output or Output()
    output.check(file, study, table=out)
    chosen = (pipeline or PipelineOptions()).pipeline(load_pipeline(study) if study else None)
    dataset = compute(lambda: (reading or ReadOptions()).read(file, labels=labels))
    result = compute(
        lambda: analyze(
            dataset,
            pipeline=chosen,
            labels=labels,
            compare=compare,
            resamples=resamples,
            rng=seed,
            n_jobs=jobs,
        )
    )
    output.show(result, table=out)
