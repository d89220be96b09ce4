"""The tests of Adolfsson, Ackerman and Brownstein (2017), by name.

`Pipeline` imports the names, so the tests themselves are imported only when they are run.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from tocluster._core import checks, parsing
from tocluster._core.arrays import FloatArray
from tocluster._core.result import Result
from tocluster._core.seeds import Seed, resolve_seed
from tocluster.clusterability.published.settings import Settings
from tocluster.table.dataset import DataSummary

if TYPE_CHECKING:
    from pandas import DataFrame

    from tocluster.clusterability.published.views import PublishedTest, Subject


def _on(*views: str) -> tuple[str, ...]:
    return tuple(f"{test}-{view}" for view in views for test in ("dip", "silverman"))


RECOMMENDED = _on("distances", "pca")
PAPER = (*RECOMMENDED, "hopkins", *_on("pooled", "curve-coordinate"))
NAMES = (*PAPER, *_on("curve", "sparse-pca"))


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class PublishedTests(Result):
    """Several tests of one data set; `result["dip-pca"]` is one of them."""

    tests: "tuple[PublishedTest, ...]"
    alpha: float
    seed: int
    data: DataSummary

    def __getitem__(self, name: str) -> "PublishedTest":
        return {test.name: test for test in self.tests}[name]

    def __iter__(self) -> "Iterator[PublishedTest]":
        return iter(self.tests)

    def to_frame(self) -> "DataFrame":
        """A row for each test."""
        import pandas as pd

        rows = [(t.name, t.statistic, t.pvalue, t.pvalue <= self.alpha) for t in self.tests]
        return pd.DataFrame(rows, columns=["test", "statistic", "pvalue", "rejected"])


def published_tests(
    data: object,
    *,
    tests: str | Iterable[str] | None = None,
    alpha: float = 0.05,
    rng: Seed = 0,
    **options: Any,
) -> PublishedTests:
    """Run several of the published tests. Each gives what it would give alone.

    Parameters
    ----------
    data
        What `read` returns, an array or a data frame.
    tests
        Names such as "dip-distances", "silverman-pca" or "hopkins", or "all" for the paper's
        nine. By default, the four that it recommends (the two on distances, for a matrix of them).
    alpha
        The level at which the description calls a test significant.
    rng, **options
        As for `modality_test` and `hopkins`.

    Examples
    --------
    >>> import tocluster as tc
    >>> result = tc.published_tests(tc.read("example:faithful"), tests="all")
    >>> len(result.tests), result["dip-pca"].pvalue < 0.001
    (9, True)
    """
    from tocluster.clusterability.published.views import Subject

    alpha = checks.number("alpha", alpha, low=0, high=1, ends=False)
    settings = Settings(**options)
    if tests is None:
        tests = _on("distances") if settings.distance == "precomputed" else RECOMMENDED
    names = _checked_names(tests)
    settings.check_suits(names)
    subject = Subject.of(data, settings, rng)
    results = tuple(run_test(name, subject) for name in names)
    return PublishedTests(tests=results, alpha=alpha, seed=subject.seed, data=subject.summary)


def run_test(name: str, subject: "Subject", settle_at: float | None = None) -> "PublishedTest":
    """One test. With `settle_at`, a bootstrap stops once p's side of that level is clear."""
    from tocluster.clusterability.published.hopkins import run_hopkins
    from tocluster.clusterability.published.modality import run_modality_test

    test, _, view = name.partition("-")
    return run_modality_test(subject, test, view, settle_at) if view else run_hopkins(subject)


def pvalue_of(
    name: str, values: FloatArray, rng: np.random.Generator, *, settle_at: float | None = None
) -> float:
    """One test's p-value on values that a pipeline has prepared: ties are spread, no more."""
    from tocluster.clusterability.published.views import Subject

    subject = Subject.of_values(values, Settings(scale=False), resolve_seed(rng))
    return run_test(name, subject, settle_at).pvalue


def _checked_names(tests: object) -> list[str]:
    given = parsing.names(tests) if isinstance(tests, str) else tests
    names = list(given) if isinstance(given, Iterable) else [given]
    checked = [checks.choice("test", name, ("all", *NAMES)) for name in names or [""]]
    return list(dict.fromkeys(n for name in checked for n in (PAPER if name == "all" else [name])))
