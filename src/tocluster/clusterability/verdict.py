"""Are there clusters at all? The answer, with its evidence."""

from dataclasses import dataclass

from tocluster._core import checks
from tocluster._core.result import Result
from tocluster._core.seeds import Seed, resolve_seed, stream
from tocluster.clusterability.valley import Valley, check_min_group, min_group_rows, valley_test
from tocluster.data.dataset import DataSummary
from tocluster.data.reading import as_dataset


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Verdict(Result):
    """Whether the data hold groups with a valley between them."""

    clusterable: bool
    pvalue: float
    valley: Valley
    alpha: float
    min_group: float | None
    seed: int
    data: DataSummary


def check(
    data: object, *, alpha: float = 0.05, min_group: float | None = None, rng: Seed = 0
) -> Verdict:
    """Test whether the data form one group."""
    alpha = checks.number("alpha", alpha, low=0, high=1, ends=False)
    min_group, seed = check_min_group(min_group), resolve_seed(rng)
    dataset = as_dataset(data)
    rows = min_group_rows(min_group, len(dataset))
    valley = valley_test(dataset.values, min_group=rows, rng=stream(seed))
    return Verdict(
        clusterable=valley.pvalue <= alpha,
        pvalue=valley.pvalue,
        valley=valley,
        alpha=alpha,
        min_group=min_group,
        seed=seed,
        data=dataset.summary,
    )
