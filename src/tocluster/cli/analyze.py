"""`tocluster analyze`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tocluster.cli.followup import FollowUpFlags
from tocluster.cli.output import Output
from tocluster.cli.pipeline import PipelineOptions
from tocluster.cli.reading import ReadOptions
from tocluster.cli.running import compute


def command(
    file: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    out: Annotated[Path | None, Parameter(group="Output")] = None,
    table1: Annotated[Path | None, Parameter(name="--table1", group="Output")] = None,
    save_model: Annotated[Path | None, Parameter(group="Output")] = None,
    include_rows: Annotated[bool, Parameter(group="Output", negative=())] = False,
    study: Path | None = None,
    labels: str | None = None,
    compare: Annotated[bool, Parameter(negative=())] = False,
    resamples: int | None = None,
    seed: int = 0,
    jobs: int = -1,
    follow_up: FollowUpFlags | None = None,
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
        Write your rows, with cluster, certainty and memberships added, to this .csv or .xlsx file.
    table1
        Write a paper's Table 1 to this .xlsx or .csv file; a workbook also has the outcomes.
    save_model
        Save the model in this JSON file, so that tocluster predict can assign new rows.
    include_rows
        Let the saved model hold rows of the data, as those of Ward, HDBSCAN or UMAP must.
    study
        Run the pipeline of this study file; pipeline options override it.
    labels
        Judge the clusters in this column instead of finding new ones.
    compare
        Also run every other clusterer, and show how far they agree.
    resamples
        For the clusters' stability: up to 50, fewer where each is costly or they agree; 0 skips it.
    seed
        The same seed gives the same answer.
    jobs
        The number of threads; -1 is as many as pay, up to one for each core.
    """
    from tocluster.analysis.analyze import analyze
    from tocluster.planning.study import load_pipeline
    from tocluster.simulation.replicates import check_jobs, workers

    output = output or Output()
    output.check(file, study, table=out, tables=[table1], also=[save_model])
    chosen = (pipeline or PipelineOptions()).pipeline(load_pipeline(study) if study else None)
    dataset = compute(lambda: (reading or ReadOptions()).read(file, labels=labels))
    if workers(check_jobs(jobs)) > 1:
        output.gallery.expect(output.image_formats, dataset.origin.sheet.numbers.size)
    result = compute(
        lambda: analyze(
            dataset,
            pipeline=chosen,
            labels=labels,
            **(follow_up or FollowUpFlags()).given(),
            compare=compare,
            resamples=resamples,
            rng=seed,
            n_jobs=jobs,
            on_clusters=output.gallery.order,
        )
    )
    save = partial(result.model.save, include_rows=include_rows)
    output.show(result, also=[(out, result.save), (table1, result.save_table1), (save_model, save)])
