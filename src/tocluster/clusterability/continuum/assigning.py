"""From a table to its overlapping classes, if it has any, and a model that assigns rows to them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.seeds import sample_rows
from tocluster.clusterability.continuum import comparing
from tocluster.clusterability.continuum import constants as tuned
from tocluster.clusterability.continuum.answers import Answers, coded
from tocluster.clusterability.continuum.latent_classes import latent_classes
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
    found: list[tuple[comparing.Comparison, IntArray, FloatArray, IntArray]] = []
    if len(items) > 2 and items.mean() >= tuned.CATEGORICAL:
        rows, answers = _answers(cells, features, recording, rng)
        classes = answers and latent_classes(answers, rng, separated=False)
        if classes and classes.evidence:
            found.append((classes.evidence, rows, classes.memberships, classes.class_of))
    if np.count_nonzero(~items) > 1:
        chosen = free.copy()
        chosen[free] = ~items
        measured = recording.ties(chosen, features).undo(rng)[0].T
        kept = np.delete(np.arange(len(measured)), groups.strays(measured, groups.A_FEW))
        kept = kept[sample_rows(len(kept), tuned.MOST_ROWS, rng)]
        if among := comparing.among_measurements(measured[kept], rng):
            each = np.arange(among.evidence.k)
            found.append((among.evidence, recording.rows[kept], among.memberships, each))
    if not found:
        return None
    evidence, rows, memberships, class_of = max(found, key=lambda one: one[0].lead / len(one[1]))
    mixture = _of_cells(cells[rows], features, memberships).mixture
    return _assigned(cells, evidence, mixture, class_of)


def _separated(
    cells: FloatArray, features: Sequence[Column], recording: Recording, rng: np.random.Generator
) -> Overlap | None:
    rows, answers = _answers(cells, features, recording, rng)
    classes = answers and latent_classes(answers, rng, separated=True)
    if not classes:
        return None
    mixture = _of_cells(cells[rows], features, classes.memberships).mixture
    return _assigned(cells, None, mixture, classes.class_of)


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


def _assigned(
    cells: FloatArray, evidence: comparing.Comparison | None, mixture: Mixture, class_of: IntArray
) -> Overlap:
    model = Classes(mixture, class_of)
    memberships = model.memberships(cells)
    sizes = np.bincount(memberships.argmax(axis=1), minlength=model.k)
    order = np.lexsort((-memberships.sum(axis=0).round(6), -sizes))
    return Overlap(evidence, Classes(mixture, order.argsort()[class_of]), memberships[:, order])
