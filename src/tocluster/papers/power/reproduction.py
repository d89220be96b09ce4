"""Choosing among the paper's studies, and their joint result."""

from collections.abc import Iterable
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np

from tocluster._core import checks
from tocluster._core.result import Result
from tocluster._core.seeds import Seed, resolve_seed
from tocluster.papers.power import correlations, examples, fuzzy, outcomes, reduction, tables
from tocluster.papers.power.protocol import Effort, Row
from tocluster.planning.outcomes import check_sims
from tocluster.reporting import document
from tocluster.reporting.document import Block, Chart, Headline
from tocluster.reporting.wording import DALMAIJER
from tocluster.simulation.replicates import check_jobs

if TYPE_CHECKING:
    import pandas as pd

STUDIES: dict[str, ModuleType] = {
    "tables": tables,
    "examples": examples,
    "reduction": reduction,
    "outcomes": outcomes,
    "fuzzy": fuzzy,
    "correlations": correlations,
}
"""Each has `run(effort)`, which gives rows, and `describe(rows)` and `charts(rows)`."""
SIZES = ("quick", "full")


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class PowerPaper(Result):
    """The paper's studies, run afresh.

    Attributes
    ----------
    studies
        The rows of each study that was run. `_low` and `_high` are the ends of a 95% interval.
    """

    studies: dict[str, list[Row]]
    size: str
    n_sims: int | None
    seed: int

    def to_frame(self) -> "pd.DataFrame":
        """The rows of all studies, without the points of the single data sets."""
        import pandas as pd

        return pd.DataFrame(
            {"study": study} | {name: value for name, value in row.items() if np.ndim(value) == 0}
            for study, rows in self.studies.items()
            for row in rows
        )


def reproduce(
    studies: str | Iterable[str] = "tables",
    *,
    size: str = "quick",
    n_sims: int | None = None,
    rng: Seed = 0,
    n_jobs: int = -1,
) -> PowerPaper:
    """Run studies of "Statistical power for cluster analysis".

    Parameters
    ----------
    studies
        "tables" (Tables 1-3), "examples" (Figures 1 and 10), "reduction" (Figures 2-6),
        "outcomes" (Figures 7-9), "fuzzy" (Figure 11), "correlations" (beyond the paper), several
        of them, or "all".
    size
        "quick", or "full": the paper's designs, with at least its number of data sets.
    n_sims
        Data sets for each cell, instead of the size's own number. "examples" and "reduction"
        have one for each design, as in the paper.
    rng, n_jobs
        The seed, and the number of threads, which does not change the result.

    Examples
    --------
    >>> iris = reproduce("examples").studies["examples"][1]
    >>> iris["data"], round(iris["accuracy"], 1)
    ('iris', 0.9)
    """
    asked = studies if isinstance(studies, Iterable) and not isinstance(studies, str) else [studies]
    names = {checks.choice("study", name, [*STUDIES, "all"]) for name in list(asked) or [""]}
    effort = Effort(
        full=checks.choice("size", size, SIZES) == "full",
        n_sims=None if n_sims is None else check_sims(n_sims),
        seed=resolve_seed(rng),
        n_jobs=check_jobs(n_jobs),
    )
    found = {name: study.run(effort) for name, study in STUDIES.items() if names & {name, "all"}}
    return PowerPaper(studies=found, size=size, n_sims=effort.n_sims, seed=effort.seed)


@document.describe.register
def _describe(result: PowerPaper) -> list[Block]:
    headline = f"{DALMAIJER}, run afresh at the {result.size} size with seed {result.seed}."
    if "tables" in result.studies:
        headline += " " + tables.summary(result.studies["tables"])
    parts = (STUDIES[name].describe(rows) for name, rows in result.studies.items())
    return [Headline(headline), *(block for part in parts for block in part)]


@document.charts.register
def _charts(result: PowerPaper) -> list[Chart]:
    return [chart for name, rows in result.studies.items() for chart in STUDIES[name].charts(rows)]
