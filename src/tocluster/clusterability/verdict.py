"""Are there clusters at all? The answer, with its evidence."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from tocluster._core import checks, progress
from tocluster._core.result import Result
from tocluster._core.seeds import Seed, resolve_seed, stream
from tocluster.clusterability.valley import Valley, check_min_group, min_group_rows, valley_test
from tocluster.clusterability.valley.evidence import Evidence, evidence_of
from tocluster.clusterability.valley.reach import could_show, too_few_items
from tocluster.table.dataset import DataSummary
from tocluster.table.reading import as_dataset

Finding: TypeAlias = Literal["separated", "overlapping", "none", "undecided"]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Verdict(Result):
    """Whether the data hold groups with a valley of low density between them.

    Attributes
    ----------
    finding
        "separated" where a valley parts the rows; "none" where one group describes the data as
        well; "undecided" where there are too few rows or items for any separation to show.
    clusterable
        Whether `pvalue` is at most `alpha`. False means no evidence, not that there are no groups.
    too_few_rows
        Whether there are too few distinct rows for any separation to show.
    evidence
        After a yes: the `sizes` of the two sides, their `separation`, and the `features` that
        carry it.
    outlier_rows
        The stray rows that were set aside, numbered from 1 among the table's data rows.
    valley
        The view in which the valley lies, its `direction`, and each row's side as `labels`.
    """

    finding: Finding
    clusterable: bool
    pvalue: float
    too_few_rows: bool
    evidence: Evidence | None
    outlier_rows: tuple[int, ...]
    valley: Valley
    alpha: float
    min_group: float | None
    seed: int
    data: DataSummary


def check(
    data: object, *, alpha: float = 0.05, min_group: float | None = None, rng: Seed = 0
) -> Verdict:
    """Test whether the data form one group, or groups with a valley of low density between them.

    Skew, heavy tails, correlation, rounding, heaping, floors, ceilings, ordinal scales, repeated
    rows and a few outliers are no groups; nor are filled cells, jittered or residualised items, a
    pile at zero, or replicates. A feature's unit and origin do not matter.

    Parameters
    ----------
    data
        What `read` returns, an array or a data frame.
    alpha
        The significance level.
    min_group
        The smallest group that counts, in rows or as a share; fewer distant rows are outliers.
        By default 6 rows or 0.5%, whichever is more. Below 6, a long tail can count as a group.
    rng
        The seed, which matters only for tied values and past 50,000 rows.

    Examples
    --------
    >>> import tocluster as tc
    >>> verdict = tc.check(tc.read("example:iris"))
    >>> verdict.clusterable, sorted(verdict.evidence.sizes)
    (True, [50, 100])
    >>> tc.check(tc.read("example:rivers")).clusterable
    False
    """
    alpha = checks.number("alpha", alpha, low=0, high=1, ends=False)
    min_group, seed = check_min_group(min_group), resolve_seed(rng)
    dataset = as_dataset(data)
    values, features = dataset.values, dataset.features
    smallest = min_group_rows(min_group, len(dataset))
    with progress.task("Looking for a valley"):
        valley = valley_test(values, min_group=smallest, rng=stream(seed), features=features)
    clusterable = valley.pvalue <= alpha
    too_few_rows = not clusterable and not could_show(valley, values, alpha, smallest)
    finding: Finding = "separated" if clusterable else "none"
    if too_few_rows or (not clusterable and too_few_items(valley, features)):
        finding = "undecided"
    return Verdict(
        finding=finding,
        clusterable=clusterable,
        pvalue=valley.pvalue,
        too_few_rows=too_few_rows,
        evidence=evidence_of(valley, dataset.values, dataset.columns) if clusterable else None,
        outlier_rows=tuple((dataset.rows[valley.outliers] + 1).tolist()),
        valley=valley,
        alpha=alpha,
        min_group=min_group,
        seed=seed,
        data=dataset.summary,
    )
