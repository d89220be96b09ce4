"""The verdict, with the published tests beside it and, after a no, what could have been found."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tocluster._core.result import Result, recording_its_call
from tocluster._core.scaling import standardize
from tocluster._core.seeds import Seed, resolve_seed
from tocluster.clusterability.published.battery import PublishedTests, published_tests
from tocluster.clusterability.published.views import FEWEST_ROWS
from tocluster.clusterability.verdict import Verdict, check
from tocluster.files.options import Listed
from tocluster.planning.sensitivity import Sensitivity, what_could_be_found
from tocluster.preparation.adjustment import cases_adjusted
from tocluster.preparation.prepared import Prepared
from tocluster.table.dataset import Dataset, DataSummary

_ROWS_DESCRIBED = 5000
_SKEWED = 1.0
_PILED = 0.15


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Checkup(Result):
    """All that `tocluster check` shows.

    Attributes
    ----------
    clusterable, pvalue
        Those of the `verdict`.
    sensitivity
        After a no, the separation that data like these would have shown.
    published
        The paper's tests; None where there are too few rows even for them.
    tied_features, skewed_features
        Those with 15% of the rows on one value, and those with a skewness past 1: with the
        verdict's outliers, the usual reasons for a published test to disagree.
    """

    clusterable: bool
    pvalue: float
    verdict: Verdict
    sensitivity: Sensitivity | None
    published: PublishedTests | None
    tied_features: tuple[str, ...]
    skewed_features: tuple[str, ...]
    seed: int
    data: DataSummary


@recording_its_call
def checkup(
    data: object,
    *,
    alpha: float = 0.05,
    min_group: float | None = None,
    transform: bool = True,
    adjust: Listed | None = None,
    rng: Seed = 0,
    **published: Any,
) -> Checkup:
    """Run `check` and `published_tests`, and after a no `what_could_be_found`.

    Parameters
    ----------
    data, alpha, min_group, transform, adjust, rng
        As for `check`.
    **published
        Options of `published_tests`, such as `tests="all"`. They leave the verdict alone.

    Examples
    --------
    >>> import tocluster as tc
    >>> result = tc.checkup(tc.read("example:faithful"))
    >>> result.clusterable, len(result.published.tests)
    (True, 4)
    """
    dataset, seed = cases_adjusted(data, adjust), resolve_seed(rng)
    verdict = check(dataset, alpha=alpha, min_group=min_group, transform=transform, rng=seed)
    tests = sensitivity = None
    if len(dataset) >= FEWEST_ROWS:
        tests = published_tests(dataset, alpha=alpha, rng=seed, **published)
    if not verdict.clusterable and not verdict.too_few_rows:
        sensitivity = what_could_be_found(dataset, alpha=alpha, min_group=min_group, rng=seed)
    tied, skewed = _tied_and_skewed(dataset, verdict)
    return Checkup(
        clusterable=verdict.clusterable,
        pvalue=verdict.pvalue,
        verdict=verdict,
        sensitivity=sensitivity,
        published=tests,
        tied_features=tied,
        skewed_features=skewed,
        seed=seed,
        data=dataset.summary,
    )


def _tied_and_skewed(dataset: Dataset, verdict: Verdict) -> list[tuple[str, ...]]:
    values = Prepared(dataset.values, dataset.features, verdict.seed, transform=False).numbers
    rows = np.delete(np.arange(len(dataset)), verdict.valley.outliers)
    ordered = np.sort(values[rows[:: len(rows) // _ROWS_DESCRIBED + 1]], axis=0)
    pile = max(int(_PILED * len(ordered)), 2)
    tied = (ordered[pile:] == ordered[:-pile]).any(axis=0)
    scaled = standardize(ordered)
    skewed = np.abs(np.einsum("ij,ij,ij->j", scaled, scaled, scaled)) > _SKEWED * len(scaled)
    return [tuple(dataset.columns[j] for j in np.flatnonzero(has)) for has in (tied, skewed)]
