"""`tocluster check`."""

from tocluster.cli.output import Output
from tocluster.cli.reading import ReadOptions
from tocluster.cli.running import compute
from tocluster.clusterability.verdict import check


def command(
    file: str,
    /,
    *,
    alpha: float = 0.05,
    min_group: float | None = None,
    seed: int = 0,
    reading: ReadOptions | None = None,
    output: Output | None = None,
) -> None:
    """Are there clusters at all?"""
    output = output or Output()
    output.check(file)
    data = (reading or ReadOptions()).read(file)
    output.show(compute(lambda: check(data, alpha=alpha, min_group=min_group, rng=seed)))
