"""`tocluster reproduce clusterability`."""

from pathlib import Path

from tocluster._core import parsing
from tocluster.cli.output import Output
from tocluster.cli.running import compute


def command(
    *,
    table: int | None = None,
    rows: str | None = None,
    curves: bool = True,
    sims: int = 1000,
    seed: int = 0,
    jobs: int = -1,
    out: Path | None = None,
    output: Output | None = None,
) -> None:
    """Tables 1 and 2 of Adolfsson, Ackerman and Brownstein (2017), beside the published values.

    Parameters
    ----------
    table
        1 (the simulations, a few minutes) or 2 (the real data, a few seconds); both by default.
    rows
        Only these rows of Table 1, such as 1-4,12.
    curves
        Include the two columns on the principal curve.
    sims
        Data sets for each row of Table 1, and runs of the Hopkins test in Table 2.
    seed
        The same seed gives the same tables.
    jobs
        Threads; -1 is one for each core.
    out
        Write the cells to this CSV or Excel file.
    """
    from tocluster.papers.clusterability import reproduce

    output = output or Output()
    output.check(table=out)
    chosen = None if rows is None else parsing.whole_numbers("rows", rows)
    result = compute(
        lambda: reproduce(
            table=table, rows=chosen, curves=curves, n_sims=sims, rng=seed, n_jobs=jobs
        )
    )
    output.show(result, table=out)
