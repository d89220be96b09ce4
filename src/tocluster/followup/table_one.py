"""The figures of a paper's Table 1: every column, as it was recorded, overall and by cluster."""

from dataclasses import dataclass

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster.followup.outcomes import compare
from tocluster.followup.profiles import Profiles, profiles
from tocluster.followup.weights import Weighting
from tocluster.preparation.skew import logarithms
from tocluster.table.aside import with_groups
from tocluster.table.dataset import Dataset
from tocluster.table.schema import Column

_MOST_DESCRIPTORS, _MOST_LEVELS = 50, 30


@dataclass(frozen=True, eq=False)
class Section:
    overall: Profiles
    clusters: Profiles
    pvalues: tuple[float | None, ...] = ()
    sparse: tuple[bool, ...] = ()
    """Whether so few rows are in some category that its p-value is rough."""


@dataclass(frozen=True, eq=False)
class TableOne:
    sizes: tuple[int, ...]
    shares: tuple[float, ...]
    features: Section
    others: Section | None
    """The covariates and descriptors. They took no part, and so can be tested."""
    n_unassigned: int
    weighted: bool

    @classmethod
    def of(cls, recorded: Dataset, labels: IntArray) -> "TableOne":
        cases = recorded.cases(labels >= 0)
        n_unassigned = len(recorded.cases()) - len(cases)
        dataset, labels = recorded.taking(cases), labels[cases]
        weights = np.ones(len(cases)) if dataset.weights is None else dataset.weights
        others = None
        if described := describing(dataset, ("covariate", "descriptor")):
            columns, values = described
            plain = Weighting.plain(labels, int(labels.max()) + 1, weights / weights.mean())
            tests = [
                compare(*each, plain, pairwise=False)
                for each in zip(columns, values.T, strict=True)
            ]
            others = Section(
                *_both(values, columns, labels, weights),
                tuple(test.pvalue for test in tests),
                tuple(test.sparse for test in tests),
            )
        return cls(
            tuple(np.bincount(labels).tolist()),
            tuple((np.bincount(labels, weights) / weights.sum()).tolist()),
            Section(*_both(dataset.values, dataset.features, labels, weights)),
            others,
            n_unassigned,
            dataset.weights is not None,
        )


def describing(
    dataset: Dataset, roles: tuple[str, ...]
) -> tuple[tuple[Column, ...], FloatArray] | None:
    """The columns in these roles that a table has room for, and their values."""
    names = [column.name for column in dataset.left_out if column.role in roles]
    found = [with_groups(dataset, name) for name in names[:_MOST_DESCRIPTORS]]
    if not (found := [one for one in found if len(one[0].levels) <= _MOST_LEVELS]):
        return None
    columns, cells = zip(*found, strict=True)
    return columns, np.column_stack(cells)


def skewed(values: FloatArray, columns: tuple[Column, ...]) -> list[str]:
    """The columns for which a median says more than a mean."""
    found = logarithms(values, lambda j: not columns[j].categorical)
    return [columns[one.feature].name for one in found]


def _both(
    values: FloatArray, columns: tuple[Column, ...], labels: IntArray, weights: FloatArray
) -> tuple[Profiles, Profiles]:
    names = skewed(values, columns)
    overall, clusters = (profiles(values, columns, x, names, weights) for x in (0 * labels, labels))
    return overall, clusters
