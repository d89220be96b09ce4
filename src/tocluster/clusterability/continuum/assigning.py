"""From classes among some rows to a model of all features, which assigns any rows to them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray, indicator
from tocluster._core.lockstep import Search, together
from tocluster._core.stacks import some
from tocluster.clusterability.continuum import comparing
from tocluster.clusterability.continuum import constants as tuned
from tocluster.clusterability.continuum.table import Table
from tocluster.models.discriminant import shrinkage
from tocluster.models.mixture import Fit, Fits, Form, Mixture, Stack
from tocluster.models.mixture.fitting import STEPS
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
        return self.joined(self.mixture.memberships(values))

    def joined(self, memberships: FloatArray) -> FloatArray:
        """Those of the classes, from those of the components."""
        return memberships @ indicator(self.class_of, self.k).T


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
class Found:
    """Components among some of the table's rows."""

    rows: IntArray
    memberships: FloatArray
    evidence: comparing.Comparison | None = None
    class_of: IntArray | None = None

    @property
    def k(self) -> int:
        return self.memberships.shape[1] if self.class_of is None else int(self.class_of.max()) + 1


def assigned(table: Table, found: Sequence[Found]) -> Search[Overlap | None]:
    """The one of the `found` classes whose mixture describes all the features best."""
    cells, best, rival = table.cells, None, math.inf
    for one in found:
        own = cells[one.rows], one.memberships, rival * len(one.rows)
        fit = yield from together(_of_cells, *own, features=tuple(table.features))
        if best is None or fit.bic < rival * len(one.rows):
            best, rival = (fit, one), fit.bic / len(one.rows)
    if best is None:
        return None
    fit, one = best
    model = Classes(fit.mixture, np.arange(fit.k) if one.class_of is None else one.class_of)
    if len(one.rows) < len(cells):
        memberships = model.memberships(cells)
    else:
        memberships = model.joined(fit.memberships[one.rows.argsort()])
    sizes = np.bincount(memberships.argmax(axis=1), minlength=model.k)
    order = np.lexsort((-memberships.sum(axis=0).round(6), -sizes))
    ordered = Classes(fit.mixture, order.argsort()[model.class_of])
    return Overlap(one.evidence, ordered, memberships[:, order])


def _of_cells(
    cells: FloatArray, memberships: FloatArray, rivals: FloatArray, features: Sequence[Column]
) -> list[Fit]:
    """Each set's mixture of all features that best describes its classes, refined if they hold.

    One that is too far behind a mixture that holds, or behind the BIC of the set's rival, is left
    as it is.
    """
    # Counts as numbers, since their skew may have been taken out.
    columns = [one if one.categorical else replace(one, kind="continuous") for one in features]
    measured, grain = [not one.categorical for one in features], np.zeros(cells.shape[::2])
    grain[:, measured] = _steps(cells[..., measured])
    stack, (_, n, k), p = Stack.of(cells, columns, grain=grain), memberships.shape, sum(measured)
    labels, best = memberships.argmax(axis=2), dict[int, tuple[bool, float, Fit]]()

    def bics(fits: Fits) -> FloatArray:
        """Of fits that take their set's first place, if they hold as well and do better."""
        staying = (fits.report[..., :k].argmax(axis=2) == labels[fits.owners]).mean(axis=1)
        each = [fits[place] for place in range(len(fits))]
        for s, one, share in zip(fits.owners.tolist(), each, staying.tolist(), strict=True):
            own = share < tuned.STAYING or one.collapsed, one.bic, one
            best[s] = min(best.get(s, own), own, key=lambda entry: entry[:2])
        return np.array([one.bic for one in each])

    def holding(sets: IntArray) -> list[float]:
        return [math.inf if best[s][0] else best[s][1] for s in sets.tolist()]

    covariances = ["tied-diagonal", "diagonal"] if p else ["diagonal"]
    covariances += ["tied", "full"] if 1 < p <= tuned.MOST_PROFILED else []
    by_moving = 2 * (1 - tuned.STAYING) * n * max(len(features), tuned.MOVING)
    started: dict[str, FloatArray] = {}
    for name in covariances:
        shrunk = shrinkage(n // k if name == "full" else n, p)
        form, sets = Form(name, shrinkage=shrunk, smoothing=tuned.SMOOTHING), np.arange(len(cells))
        if name == "full":  # shrunk correlations gain no more than this, however strong they are
            reach, price = n * p * (1 - math.log(shrunk)), k * p * (p - 1) / 2 * math.log(n)
            sets = sets[started["diagonal"] + price - reach - by_moving < holding(sets)]
        if len(sets):
            fits = Fits.of(stack, form, some(memberships, sets).mT, sets, steps=0)
            started[name] = bics(fits)
            behind = started[name] - np.minimum(holding(sets), rivals[sets])
            if len(places := np.flatnonzero(behind < by_moving)):
                bics(fits.take(places).run(STEPS, tuned.TOLERANCE))
    return [best[s][2] for s in range(len(cells))]


def _steps(numbers: FloatArray) -> FloatArray:
    """(sets, features): the median gap between neighbouring values, or 0 if there is none."""
    gaps = np.diff(np.sort(numbers.mT))
    gaps[~(gaps > 0)] = np.nan
    gaps.sort()
    count = np.count_nonzero(gaps > 0, axis=2, keepdims=True)
    middle = np.take_along_axis(gaps, np.concatenate([count - 1, count], axis=2) // 2, axis=2)
    return np.asarray(np.nan_to_num((middle / 2).sum(axis=2)))
