"""`tocluster reproduce power`."""

from pathlib import Path

from tocluster._core import parsing
from tocluster.cli.output import Output
from tocluster.cli.running import compute


def command(
    *,
    study: str = "tables",
    size: str = "quick",
    sims: int | None = None,
    seed: int = 0,
    jobs: int = -1,
    out: Path | None = None,
    output: Output | None = None,
) -> None:
    """Tables 1-3 and Figures 1-11 of Dalmaijer, Nord and Astle (2020), computed afresh.

    Parameters
    ----------
    study
        tables (Tables 1-3), examples (Figures 1 and 10), reduction (Figures 2-6), outcomes
        (Figures 7-9), fuzzy (Figure 11) or correlations (beyond the paper); several, with commas;
        or all. Add --figures or --report to see the figures.
    size
        quick, or full: the paper's designs, with at least its number of data sets.
    sims
        Data sets for each cell, instead of the size's own number.
    seed
        The same seed gives the same results.
    jobs
        Threads; -1 is one for each core.
    out
        Write the cells to this CSV or Excel file.
    """
    from tocluster.papers.power import reproduce

    output = output or Output()
    output.check(table=out)
    studies = parsing.names(study)
    result = compute(lambda: reproduce(studies, size=size, n_sims=sims, rng=seed, n_jobs=jobs))
    output.show(result, table=out)
