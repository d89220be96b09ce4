"""From a table to its overlapping classes, if it has any, and a model that assigns rows to them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.scaling import standardize
from tocluster._core.stacks import in_stacks, stacked
from tocluster.clusterability.continuum import comparing
from tocluster.clusterability.continuum import constants as tuned
from tocluster.clusterability.continuum.latent_classes import ANSWERED, latent_classes
from tocluster.clusterability.continuum.screen import just_two, promising
from tocluster.clusterability.continuum.table import Table
from tocluster.clusterability.valley.recording import Recording
from tocluster.models.discriminant import shrinkage
from tocluster.models.mixture import Fit, Form, Mixture, Rows, fit, search
from tocluster.table.schema import Column


@dataclass(frozen=True, eq=False)
class Classes:
    """A mixture of the typed cells, whose components make up the classes."""

    mixture: Mixture
    class_of: IntArray

    @property
    def k(self) -> int:
        return int(self.class_of.max()) + 1

    def memberships(self, values: FloatArray) -> FloatArray:
        """(rows, classes): the probability of each, given a row's observed cells."""
        return self.mixture.memberships(values) @ indicator(self.class_of, self.k).T


@dataclass(frozen=True, eq=False)
class Overlap:
    """Classes, the largest first, and every row's probability of being in each."""

    evidence: comparing.Comparison | None
    """None where it was a valley that showed the groups, and the classes only assign the rows."""
    model: Classes
    memberships: FloatArray

    @property
    def k(self) -> int:
        return self.model.k

    @property
    def labels(self) -> IntArray:
        return np.asarray(self.memberships.argmax(axis=1))


@dataclass(frozen=True)
class _Found:
    """Components among some of the table's rows."""

    rows: IntArray
    memberships: FloatArray
    evidence: comparing.Comparison | None = None
    class_of: IntArray | None = None

    @property
    def k(self) -> int:
        return self.memberships.shape[1] if self.class_of is None else int(self.class_of.max()) + 1


def find_classes(
    cells: FloatArray,
    features: Sequence[Column],
    rng: np.random.Generator,
    *,
    recording: Recording | None = None,
    separated: bool = False,
    k: int | None = None,
    min_group: int | None = None,
) -> Overlap | None:
    """The classes, if they describe the cells far better than one group does.

    Parameters
    ----------
    recording
        Of the cells as the valley test takes them; it is needed where some are missing.
    separated
        A valley has shown groups. The answer is then the classes that assign the rows, or None
        where most features are measurements, the valley's two sides are all there is, or the
        answers correlate within the groups.
    k
        Fit so many classes, and compare nothing.
    min_group
        The fewest rows in a class.
    """
    table = Table(cells, features, lambda: rng, recording, separated)
    if k is None:
        return classes_of([table], min_group)[0]
    if len(cells) < 2 * k or not table.comparable(2 * k):
        return None
    return _assigning(table, list(_fixed(table, k)))


def classes_of(tables: Sequence[Table], min_group: int | None) -> list[Overlap | None]:
    """`find_classes` of each table."""
    worth = in_stacks(_screened, tables, lambda one: one.sort)
    return [_found(one, min_group) if go else None for one, go in zip(tables, worth, strict=True)]


def _screened(tables: list[Table]) -> list[bool]:
    """Whether each of these tables, which are alike, is worth the comparison."""
    first = tables[0]
    categorical = np.mean([feature.categorical for feature in first.features])
    kinds = {feature.kind for feature in first.features}
    if len(first.cells) < tuned.FEWEST_ROWS or (first.separated and categorical <= 0.5):
        return [False] * len(tables)
    if "nominal" in kinds:
        return [True] * len(tables)
    stack = stacked([table.numbers for table in tables])
    items = kinds != {"continuous"}
    return list(~just_two(stack) if first.separated else promising(stack, items=items))


def _found(table: Table, min_group: int | None) -> Overlap | None:
    if not table.comparable(tuned.FEWEST_ROWS):
        return None
    # Leads over different rivals do not compare, so the finer classes are taken.
    overlap = _assigning(table, sorted(_compared(table), key=lambda one: -one.k)[:1])
    if overlap is None or np.bincount(overlap.labels, minlength=overlap.k).min() < (min_group or 1):
        return None
    return overlap


def _assigning(table: Table, found: list[_Found]) -> Overlap | None:
    """The one of these that describes all the features best."""
    if not found:
        return None
    cells, features = table.cells, table.features
    fits = ((_of_cells(cells[one.rows], features, one.memberships), one) for one in found)
    fitted, best = min(fits, key=lambda pair: pair[0].bic / len(pair[1].rows))
    class_of = np.arange(fitted.k) if best.class_of is None else best.class_of
    return _assigned(cells, best.evidence, fitted.mixture, class_of)


def _compared(table: Table) -> Iterator[_Found]:
    separated = table.separated
    if (answered := table.answers()) is not None:
        classes = latent_classes(answered[1], table.rng, separated=separated)
        if classes is not None:
            evidence = None if separated else classes.evidence
            yield _Found(answered[0], classes.memberships, evidence, classes.class_of)
    if not separated and (measured := table.measurements()) is not None:
        profiles = comparing.among_measurements(measured[1], table.rng)
        if profiles is not None:
            yield _Found(measured[0], profiles.memberships, profiles.evidence)


def _fixed(table: Table, k: int) -> Iterator[_Found]:
    """`k` classes in each place where `_compared` looks."""

    def memberships(rows: Rows, form: Form) -> FloatArray:
        return search(rows, form, k, table.rng, tuned.STARTS, tolerance=tuned.TOLERANCE).memberships

    if (answered := table.answers()) is not None:
        rows, answers = answered
        yield _Found(rows, memberships(answers.rows(), ANSWERED)[answers.pattern_of])
    if (measured := table.measurements()) is not None:
        rows, scaled = measured[0], standardize(measured[1])
        for covariance in ("tied", "full"):
            yield _Found(rows, memberships(Rows.of(comparing.on_axes(scaled)), Form(covariance)))
        yield _Found(rows, memberships(Rows.of(scaled), Form("tied-diagonal")))


def _of_cells(cells: FloatArray, features: Sequence[Column], memberships: FloatArray) -> Fit:
    """The mixture of all features that best describes these classes, refined if they hold."""
    # Counts as numbers, since their skew may have been taken out.
    columns = [one if one.categorical else replace(one, kind="continuous") for one in features]
    grain = [np.diff(np.unique(column[~np.isnan(column)])) for column in cells.T]
    steps = np.array([np.median(gaps) if len(gaps) else 0.0 for gaps in grain])
    rows, (n, k) = Rows.of(cells, columns, grain=steps), memberships.shape
    p = len(rows.centre)
    covariances = ["tied-diagonal", "diagonal"] if p else ["diagonal"]
    covariances += ["tied", "full"] if 1 < p <= tuned.MOST_PROFILED else []
    forms = (
        Form(
            name, shrinkage=shrinkage(n // k if name == "full" else n, p), smoothing=tuned.SMOOTHING
        )
        for name in covariances
    )
    labels = memberships.argmax(axis=1)

    def holds(one: Fit) -> bool:
        staying = np.mean(one.memberships.argmax(axis=1) == labels)
        return bool(staying >= tuned.STAYING and not one.collapsed)

    fits = [fit(rows, form, memberships.T, steps=0) for form in forms]
    fits += [one.continued(tolerance=tuned.TOLERANCE) for one in fits]
    return min(fits, key=lambda one: (not holds(one), one.bic))


def _assigned(
    cells: FloatArray, evidence: comparing.Comparison | None, mixture: Mixture, class_of: IntArray
) -> Overlap:
    model = Classes(mixture, class_of)
    memberships = model.memberships(cells)
    sizes = np.bincount(memberships.argmax(axis=1), minlength=model.k)
    order = np.lexsort((-memberships.sum(axis=0).round(6), -sizes))
    return Overlap(evidence, Classes(mixture, order.argsort()[class_of]), memberships[:, order])
