"""`tocluster check`."""

from typing import Annotated

from cyclopts import Parameter

from tocluster._core.errors import InputError
from tocluster._core.result import Result
from tocluster.cli.followup import AdjustFlags
from tocluster.cli.output import Output
from tocluster.cli.published import PublishedOptions
from tocluster.cli.reading import ReadOptions
from tocluster.cli.running import compute

_Verdict = Parameter(group="The verdict")


def command(
    file: str,
    /,
    *,
    alpha: Annotated[float, _Verdict] = 0.05,
    min_group: Annotated[float | None, _Verdict] = None,
    transform: Annotated[bool, _Verdict] = True,
    seed: Annotated[int, _Verdict] = 0,
    adjusting: AdjustFlags | None = None,
    published: PublishedOptions | None = None,
    reading: ReadOptions | None = None,
    output: Output | None = None,
) -> None:
    """Are there clusters at all? The valley test's verdict, then the published tests.

    Parameters
    ----------
    file
        A data file, or an example such as example:iris.
    alpha
        The significance level.
    min_group
        The smallest group that counts, in rows or as a share; fewer distant rows are outliers.
        By default 6, or an eighth of the square root of the rows if that is more.
    transform
        Take strong skew out of a feature first.
    seed
        For tied values, samples and resampling.
    """
    output, options = output or Output(), published or PublishedOptions()
    output.check(file)
    adjust = (adjusting or AdjustFlags()).given()
    if adjust and options.precomputed:
        raise InputError("Distances cannot be adjusted: --adjust needs the features.")

    def work() -> Result:
        from tocluster.clusterability.published.battery import published_tests
        from tocluster.planning.checkup import checkup

        data = (reading or ReadOptions()).read(file)
        if options.precomputed:  # the verdict needs features
            return published_tests(data, alpha=alpha, rng=seed, **options.keywords())
        return checkup(
            data,
            alpha=alpha,
            min_group=min_group,
            transform=transform,
            **adjust,
            rng=seed,
            **options.keywords(),
        )

    output.show(compute(work))
