"""Are there clusters at all? The answer, with its evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal, TypeAlias

import numpy as np

from tocluster._core import checks, progress
from tocluster._core.arrays import indicator
from tocluster._core.result import UNSAVED, Result, recording_its_call
from tocluster._core.seeds import Seed, resolve_seed, stream
from tocluster._core.stacks import stacked
from tocluster.clusterability.continuum import Comparison, Overlap, Table, classes_of
from tocluster.clusterability.sole import SoleFeatures, sole_features
from tocluster.clusterability.valley import Valley, check_min_group, min_group_rows, valley_tests
from tocluster.clusterability.valley.evidence import Carrier, Evidence, evidence_of
from tocluster.clusterability.valley.reach import could_show, too_few_items
from tocluster.files.options import Listed
from tocluster.preparation.adjustment import cases_adjusted
from tocluster.preparation.coincidence import Coincidence, coincidences
from tocluster.preparation.prepared import Prepared, redrawn, together
from tocluster.preparation.record import Preparation
from tocluster.table.dataset import Dataset, DataSummary

Finding: TypeAlias = Literal["separated", "overlapping", "none", "undecided"]

_FAINT = 1e-4, 0.1  # the p-values that the luck of one draw could have made significant
_CLASSES = 60  # a stream of the seed that nothing else uses


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Verdict(Result):
    """Whether the data hold groups with a valley of low density between them.

    Attributes
    ----------
    finding
        "separated" where a valley parts the rows; "overlapping" where there is no valley, but
        classes describe the data far better than the best single group; "none" where one group
        does as well; "undecided" where there are too few rows or items for any separation to show.
    clusterable
        Whether `pvalue` is at most `alpha`. False means no evidence, not that there are no groups.
    too_few_rows
        Whether there are too few distinct rows for any separation to show.
    evidence
        After a yes: the `sizes` of the two sides, their `separation`, and the `features` that
        carry it.
    overlap
        After "overlapping": what the classes were compared `on`, and their `lead` over one group.
    classes
        After "overlapping", and for separated groups in mostly categorical data: their number `k`,
        and each row's `labels` and `memberships`.
    sole_features
        After a yes that up to three features carry alone: their `names`, and the `pvalue_without`.
    coincides
        The descriptors, such as a site, that the two sides or the classes largely follow.
    preparation
        What was transformed, and how much was missing.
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
    overlap: Comparison | None = None
    classes: Overlap | None = field(default=None, metadata=UNSAVED)
    sole_features: SoleFeatures | None
    coincides: tuple[Coincidence, ...] = ()
    preparation: Preparation
    outlier_rows: tuple[int, ...]
    valley: Valley
    alpha: float
    min_group: float | None
    seed: int
    data: DataSummary


@recording_its_call
def check(
    data: object,
    *,
    alpha: float = 0.05,
    min_group: float | None = None,
    transform: bool = True,
    adjust: Listed | None = None,
    rng: Seed = 0,
) -> Verdict:
    """Test whether the data form one group, or groups with a valley of low density between them.

    Skew, heavy tails, correlation, rounding, heaping, floors, ceilings, ordinal scales, repeated
    rows and a few outliers are no groups; nor are filled cells, jittered or residualised items, a
    pile at zero, or replicates. A feature's unit and origin do not matter. Where there is no
    valley, overlapping classes are compared with the best single group.

    Parameters
    ----------
    data
        What `read` returns, an array or a data frame.
    alpha
        The significance level.
    min_group
        The smallest group that counts, in rows or as a share; fewer distant rows are outliers.
        By default 6 rows, and more in a large sample. Below 6, a long tail can count as a group.
    transform
        Take strong skew out of a feature first, by a shifted logarithm.
    adjust
        Columns such as age, sex or site, whose effects are taken out of the features first.
    rng
        The seed. The valley test needs it only for tied or missing values and past 50,000 rows.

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
    dataset, transform = cases_adjusted(data, adjust), checks.flag("transform", transform)
    prepared = Prepared(
        dataset.values, dataset.features, seed, transform and not dataset.components
    )
    return verdict_of(dataset, prepared, alpha, min_group)


def verdict_of(
    dataset: Dataset, prepared: Prepared, alpha: float, min_group: float | None
) -> Verdict:
    """`check`, for a caller that goes on to use the `prepared` data."""
    values, features, seed = prepared.numbers, dataset.features, prepared.seed
    smallest = min_group_rows(min_group, len(dataset))
    with progress.task("Looking for a valley"):
        (valley,) = valleys_of([prepared], smallest, stream(seed))
    clusterable = valley.pvalue <= alpha
    too_few_rows = not clusterable and not could_show(valley, values, alpha, smallest)
    finding: Finding = "separated" if clusterable else "none"
    if too_few_rows or (not clusterable and too_few_items(valley, features)):
        finding = "undecided"
    evidence = sole = None
    with progress.task("Comparing classes with one group"):
        classes = classes_after(valley, prepared, alpha, smallest)
    if classes is not None and not clusterable:
        finding, too_few_rows = "overlapping", False
    if clusterable:
        evidence = evidence_of(valley, values, dataset.columns)
        evidence = replace(evidence, features=_as_recorded(evidence, valley, dataset))
        sole = sole_features(prepared, valley, evidence.features, alpha, smallest, classes_after)
    valley.recording.forget()
    groups = valley.labels if clusterable else classes.labels if classes else None
    return Verdict(
        finding=finding,
        clusterable=clusterable,
        pvalue=valley.pvalue,
        too_few_rows=too_few_rows,
        evidence=evidence,
        overlap=classes.evidence if classes else None,
        classes=classes,
        sole_features=sole,
        coincides=() if groups is None else coincidences(dataset, groups),
        preparation=prepared.summary,
        outlier_rows=tuple((dataset.rows[valley.outliers] + 1).tolist()),
        valley=valley,
        alpha=alpha,
        min_group=min_group,
        seed=seed,
        data=dataset.summary,
    )


def valleys_of(
    tables: Sequence[Prepared], min_group: int | None, rng: np.random.Generator, enough: float = 0.0
) -> list[Valley]:
    """The valley test. A faint valley among draws for missing cells must come back in another."""
    test = partial(valley_tests, min_group=min_group, rng=rng, features=tables[0].declared)
    drawn = [table.drawn for table in together(tables)]
    valleys = test(stacked([table.numbers for table in tables]), drawn=drawn, enough=enough)
    sets = [s for s, one in enumerate(valleys) if drawn[s] and _FAINT[0] < one.pvalue < _FAINT[1]]
    if enough:  # another draw can only raise a p-value
        sets = [s for s in sets if valleys[s].pvalue <= enough]
    again = dict.fromkeys(sets, 1.0)
    for turn in (1, 2):
        if sets := [s for s in sets if again[s] > (enough or valleys[s].pvalue)]:
            stack = redrawn([tables[s] for s in sets], turn)
            for s, valley in zip(sets, test(stack, drawn=[drawn[s] for s in sets]), strict=True):
                again[s] = min(again[s], valley.pvalue)
    for s, pvalue in again.items():
        valleys[s] = replace(valleys[s], pvalue=max(valleys[s].pvalue, pvalue))
    return valleys


def classes_after(
    valley: Valley, prepared: Prepared, alpha: float, min_group: int | None
) -> Overlap | None:
    """After a no, the classes that beat one group; after a yes, any that assign the rows better."""
    return classes_after_each([valley], [prepared], alpha, min_group)[0]


def classes_after_each(
    valleys: Sequence[Valley], tables: Sequence[Prepared], alpha: float, min_group: int | None
) -> list[Overlap | None]:
    """`classes_after` of many data sets."""
    asked = {}
    for place, (valley, table) in enumerate(zip(valleys, tables, strict=True)):
        separated = valley.pvalue <= alpha
        if valley.view is not None and (separated or not too_few_items(valley, table.features)):
            rng = partial(stream, table.seed, _CLASSES)
            asked[place] = Table(table.cells, table.features, rng, valley.recording, separated)
    found = dict(zip(asked, classes_of(list(asked.values()), min_group), strict=True))
    return [found.get(place) for place in range(len(tables))]


def _as_recorded(evidence: Evidence, valley: Valley, dataset: Dataset) -> tuple[Carrier, ...]:
    """With the means of the observed values in the user's units; NaN for a nominal feature."""
    columns = [dataset.columns.index(carrier.name) for carrier in evidence.features]
    cells, sides = dataset.values[:, columns].T, indicator(valley.labels, 2)
    cells[[dataset.features[j].kind == "nominal" for j in columns]] = np.nan
    sides[:, valley.outliers], seen = 0, ~np.isnan(cells)
    with np.errstate(invalid="ignore"):
        means = np.where(seen, cells / len(dataset), 0) @ sides.T / (seen @ sides.T / len(dataset))
    pairs = zip(evidence.features, means.tolist(), strict=True)
    return tuple(replace(carrier, means=(first, second)) for carrier, (first, second) in pairs)
