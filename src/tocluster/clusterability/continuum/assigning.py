"""From a table to its overlapping classes, if it has any, and a model that assigns rows to them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.seeds import sample_rows
from tocluster.clusterability.continuum import comparing
from tocluster.clusterability.continuum import constants as tuned
from tocluster.clusterability.continuum.answers import Answers, coded
from tocluster.clusterability.valley import groups
from tocluster.clusterability.valley.recording import Recording, find_recording
from tocluster.models.discriminant import shrinkage
from tocluster.models.mixture import Fit, Form, Mixture, Rows, fit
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


def find_classes(
    cells: FloatArray,
    features: Sequence[Column],
    rng: np.random.Generator,
    *,
    numbers: FloatArray | None = None,
    separated: bool = False,
) -> Overlap | None:
    """The classes, if they describe the cells far better than one group does.

    `numbers` are the cells as the valley test takes them, where some are missing. If the data are
    known to be `separated`, the answer is the classes that assign the rows, or None where most
    features are measurements, whose groups need no class model.
    """
    categorical = np.array([feature.categorical for feature in features])
    if len(cells) < tuned.FEWEST_ROWS or len(features) < 2:
        return None
    if separated and categorical.mean() <= 0.5:
        return None
    recording = find_recording(cells if numbers is None else numbers, rng)
    if recording.piles is not None or len(recording.rows) < tuned.FEWEST_ROWS:
        return None
    shown = _separated if separated else _overlapping
    return shown(cells, features, recording, rng)


def _overlapping(
    cells: FloatArray, features: Sequence[Column], recording: Recording, rng: np.random.Generator
) -> Overlap | None:
    free = recording.free()
    ties = recording.ties(free, features)
    items = np.zeros(len(ties.columns), np.bool_)
    items[list(ties.items)] = True
    found = []
    if len(items) > 2 and items.mean() >= tuned.CATEGORICAL:
        rows, answers = _answers(cells, features, recording, rng)
        if answers is not None and (among := comparing.among_answers(answers, rng)):
            found.append((among, rows))
    if np.count_nonzero(~items) > 1:
        chosen = free.copy()
        chosen[free] = ~items
        measured = recording.ties(chosen, features).undo(rng)[0].T
        kept = np.delete(np.arange(len(measured)), groups.strays(measured, groups.A_FEW))
        kept = kept[sample_rows(len(kept), tuned.MOST_ROWS, rng)]
        if among := comparing.among_measurements(measured[kept], rng):
            found.append((among, recording.rows[kept]))
    if not found:
        return None
    best, rows = max(found, key=lambda pair: pair[0].comparison.lead / len(pair[1]))
    mixture = _of_cells(cells[rows], features, best.memberships).mixture
    return _assigned(cells, best.comparison, mixture, np.arange(mixture.k))


def _separated(
    cells: FloatArray, features: Sequence[Column], recording: Recording, rng: np.random.Generator
) -> Overlap | None:
    rows, answers = _answers(cells, features, recording, rng)
    if answers is None:
        return None
    classes = comparing.by_bic(answers.rows(), comparing.ANSWERED, tuned.MOST_SEPARATED, rng)
    if classes is None:
        return None
    fitted = _of_cells(cells[rows], features, classes.memberships[answers.pattern_of])
    class_of = np.arange(fitted.k)
    if not comparing.beat_traits(answers, classes):
        class_of = _merged(fitted)
    return _assigned(cells, None, fitted.mixture, class_of) if class_of.any() else None


def _answers(
    cells: FloatArray, features: Sequence[Column], recording: Recording, rng: np.random.Generator
) -> tuple[IntArray, Answers | None]:
    """Some of the rows that count, and their answers unless there are too many categories."""
    rows, free = recording.rows, recording.free()
    rows = rows[sample_rows(len(rows), tuned.MOST_ROWS, rng)]
    values = np.where(np.isnan(cells[rows]), np.nan, recording.values[rows])[:, free]
    codes = coded(values, [features[j] for j in np.flatnonzero(free)], banded=True)
    width = int((np.nan_to_num(codes).max(axis=0) + 1).sum())
    if width > tuned.MOST_INDICATORS:
        return rows, None
    some = sample_rows(len(rows), tuned.MOST_CELLS // width, rng)
    return rows[some], Answers.of(codes[some])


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


def _merged(fitted: Fit) -> IntArray:
    """Each component's class, once those that are slices of one group have been joined."""
    from scipy.sparse.csgraph import connected_components

    labels, k = fitted.memberships.argmax(axis=1), fitted.k
    scores, joined = fitted.rows.scores, np.zeros((k, k), np.bool_)
    for first, second in combinations(range(k), 2):
        one, other = scores[labels == first], scores[labels == second]
        if not len(one) or not len(other):
            continue
        towards = other.mean(axis=0) - one.mean(axis=0)
        within = np.var(one @ towards) + np.var(other @ towards)
        between = (towards @ towards) ** 2 / 2
        joined[first, second] = between < tuned.STANDS_APART * (between + within)
    return np.asarray(connected_components(joined, directed=False)[1], np.int64)


def _assigned(
    cells: FloatArray, evidence: comparing.Comparison | None, mixture: Mixture, class_of: IntArray
) -> Overlap:
    model = Classes(mixture, class_of)
    memberships = model.memberships(cells)
    sizes = np.bincount(memberships.argmax(axis=1), minlength=model.k)
    order = np.lexsort((-memberships.sum(axis=0).round(6), -sizes))
    return Overlap(evidence, Classes(mixture, order.argsort()[class_of]), memberships[:, order])
