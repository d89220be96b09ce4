"""EM from given starts."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.lazy import lazy
from tocluster._kernels.mixture.elementary import CONVERGED, EMPTY, HELD, SHARE, SINGULAR, SIZE
from tocluster.models.mixture.form import Form
from tocluster.models.mixture.layout import Features, Layout
from tocluster.models.mixture.model import Mixture
from tocluster.models.mixture.rows import Rows
from tocluster.models.mixture.stack import NO_ROWS, Stack
from tocluster.simulation.replicates import side_by_side, spare_threads

STEPS = 200
TOLERANCE = 1e-5
"""The gain in log-likelihood, for each row, under which EM stops."""
_WORK_AT_A_TIME = 2_000_000_000  # multiplications between two looks at the cancel switch
_WORK_TO_SHARE = 50_000_000  # a few milliseconds, from which on threads share the models
_FIRST_DISPERSION = 0.1
_DEGENERATE = EMPTY | SINGULAR


@dataclass(frozen=True, eq=False)
class Fit:
    """Where EM has come to, on some rows."""

    rows: Rows
    form: Form
    model: FloatArray
    """As the kernel keeps it."""
    log_likelihood: float
    flags: int
    reached: int = 1
    """How many of the `finished` starts came to this log-likelihood."""
    finished: int = 1

    @property
    def k(self) -> int:
        return len(self.model)

    @lazy
    def n_parameters(self) -> int:
        return self.rows.features.parameters(self.form, self.k)

    @lazy
    def bic(self) -> float:
        """Schwarz (1978); lower is better."""
        return float(_bic(self.log_likelihood, self.n_parameters, self.rows.total))

    @property
    def converged(self) -> bool:
        return bool(self.flags & CONVERGED)

    @property
    def degenerate(self) -> bool:
        """A component is empty, or in some direction the features do not vary within any."""
        return bool(self.flags & _DEGENERATE)

    @property
    def collapsed(self) -> bool:
        """It is degenerate, or a component would have shrunk onto a few rows or one value."""
        return self.degenerate or bool(self.flags & HELD)

    @lazy
    def mixture(self) -> Mixture:
        return Mixture.unpacked(self.model, self.rows, self.form)

    @property
    def memberships(self) -> FloatArray:
        """(rows, k)."""
        return self._report[:, : self.k]

    @property
    def squared_distances(self) -> FloatArray:
        """(rows, k): Mahalanobis's, over a row's observed continuous cells."""
        return self._report[:, self.k : -1]

    @property
    def log_densities(self) -> FloatArray:
        """(rows,)."""
        constants: FloatArray = self.rows.stack.constants(self.form.df)[self.rows.place]
        return self._report[:, -1] + constants

    @property
    def entropy(self) -> float:
        """How clearly rows belong to components, from 0 to 1 (Ramaswamy and others 1993)."""
        if self.k == 1:
            return math.nan
        doubt = -(self.memberships * np.log(self.memberships)).sum(axis=1)
        return float(1 - np.average(doubt, weights=self.rows.weights) / math.log(self.k))

    def continued(
        self, steps: int = STEPS, tolerance: float = TOLERANCE, rows: Rows | None = None
    ) -> "Fit":
        """After more steps, on the same rows or on others that `Rows.like` has made."""
        models = self.model[None].copy()
        return Fits.at(self.rows if rows is None else rows, self.form, models).run(
            steps, tolerance
        )[0]

    @lazy
    def _report(self) -> FloatArray:
        return np.asarray(Fits.at(self.rows, self.form, self.model[None]).report[0])


class Fits:
    """Models of one form and one k, each of some set of a stack. A set may have any number."""

    likelihoods: FloatArray
    flags: IntArray

    def __init__(
        self, stack: Stack, form: Form, models: FloatArray, owners: IntArray, shrinkages: FloatArray
    ) -> None:
        """Each model has its set in `owners`, and its own shrinkage in place of the form's."""
        self.stack, self.form, self.models = stack, form, models
        self.owners, self.shrinkages = owners, shrinkages

    @classmethod
    def at(cls, rows: Rows, form: Form, models: FloatArray) -> "Fits":
        """The kernel's models of one set, yet to be run."""
        owners, shrinkages = [rows.place] * len(models), [float(form.shrinkage)] * len(models)
        return cls(rows.stack, form, models, np.array(owners), np.array(shrinkages))

    @classmethod
    def of(
        cls,
        stack: Stack,
        form: Form,
        memberships: FloatArray,
        owners: IntArray,
        steps: int = STEPS,
        tolerance: float = TOLERANCE,
        shrinkages: FloatArray | None = None,
    ) -> "Fits":
        """EM from memberships (starts, k, rows). With -1 steps, the models that those give."""
        models = _blank(stack.features, form, *memberships.shape[:2])
        if shrinkages is None:
            shrinkages = np.array([float(form.shrinkage)] * len(owners))
        given = np.ascontiguousarray(memberships, dtype=np.float64)
        return cls(stack, form, models, owners, shrinkages).run(steps, tolerance, given)

    @classmethod
    def gathered(cls, each: list[Fit]) -> "Fits":
        """Of fits to sets of one stack."""
        parts = (
            (x.model, x.rows.place, float(x.form.shrinkage), x.log_likelihood, x.flags)
            for x in each
        )
        models, owners, shrinkages, likelihoods, flags = map(np.array, zip(*parts, strict=True))
        fits = cls(each[0].rows.stack, each[0].form, models, owners, shrinkages)
        fits.likelihoods, fits.flags = likelihoods, flags
        return fits

    def __len__(self) -> int:
        return len(self.models)

    @property
    def converged(self) -> BoolArray:
        return self.flags & CONVERGED > 0

    @property
    def degenerate(self) -> BoolArray:
        return self.flags & _DEGENERATE > 0

    @property
    def bic(self) -> FloatArray:
        free = self.stack.features.parameters(self.form, self.models.shape[1])
        return np.asarray(_bic(self.likelihoods, free, self.stack.totals[self.owners]))

    def __getitem__(self, index: int) -> Fit:
        form, shrinkage = self.form, float(self.shrinkages[index])
        found = Fit(
            Rows(self.stack, int(self.owners[index])),
            form if shrinkage == form.shrinkage else replace(form, shrinkage=shrinkage),
            self.models[index],
            float(self.likelihoods[index]),
            int(self.flags[index]),
        )
        if "report" in vars(self):
            vars(found)["_report"] = self.report[index]
        return found

    def run(self, steps: int, tolerance: float, memberships: FloatArray = NO_ROWS) -> "Fits":
        """Go on in place, in pieces between which the work can be cancelled."""
        vars(self).pop("report", None)
        work = max(self.stack.rows, 1) * self.models[0].size
        piece = max(_WORK_AT_A_TIME // work, 10)
        count = max(piece // max(steps, 1), 1)
        if work * steps * len(self) > _WORK_TO_SHARE and (threads := spare_threads()) > 1:
            count = min(count, -(-len(self) // (2 * threads)))

        def improve(first: int) -> tuple[FloatArray, IntArray]:
            some = slice(first, first + count)
            models = self.models[some], self.owners[some], self.shrinkages[some]
            for taken in range(0, max(steps, 1), piece):
                progress.stop_if_cancelled()
                now, given = min(piece, steps - taken), NO_ROWS if taken else memberships[some]
                reached = self.stack.improve(self.form, *models, now, tolerance, given)
                if reached[1][0] & CONVERGED:  # where there are several pieces, there is one model
                    break
            return reached

        found = list(side_by_side(improve, range(0, len(self), count)))
        whole = found[0] if len(found) == 1 else map(np.concatenate, zip(*found, strict=True))
        self.likelihoods, self.flags = whole
        return self

    def take(self, places: IntArray) -> "Fits":
        """A copy of some."""
        own = self.models.take(places, axis=0), self.owners[places], self.shrinkages[places]
        some = Fits(self.stack, self.form, *own)
        some.likelihoods, some.flags = self.likelihoods[places], self.flags[places]
        return some

    def carry_on(self, places: IntArray, steps: int, tolerance: float) -> None:
        """`run` for some."""
        if len(places):
            vars(self).pop("report", None)
            some = self.take(places).run(steps, tolerance)
            self.models[places] = some.models
            self.likelihoods[places], self.flags[places] = some.likelihoods, some.flags

    def best(self, count: int = 1, faults: int = _DEGENERATE) -> "Fits":
        """Set by set, so many of its likeliest fits; those with the flags `faults` come last."""
        if len(self) == 1:
            return self
        order = np.lexsort((-self.likelihoods, self.flags & faults > 0, self.owners))
        owners, kept = self.owners[order], np.ones(len(order), np.bool_)
        np.not_equal(owners[count:], owners[:-count], out=kept[count:])
        return self.take(order[kept])

    @lazy
    def report(self) -> FloatArray:
        """(fits, rows, 2k + 1): memberships, squared distances, log densities less a constant."""
        report = np.empty((len(self), self.stack.rows, 2 * self.models.shape[1] + 1))
        models = self.models.copy(), self.owners, self.shrinkages
        self.stack.improve(self.form, *models, 0, report=report)
        return report


def _bic(likelihood: FloatArray | float, parameters: int, rows: FloatArray | float) -> Any:
    return parameters * np.log(rows) - 2 * likelihood


def _blank(features: Features, form: Form, count: int, k: int) -> FloatArray:
    """Models that the kernel can start from."""
    layout = Layout(features, form)
    models = np.zeros((count, k, layout.length))
    models[:, :, SHARE] = models[:, :, SIZE] = 1
    models[:, : 1 if form.structure.shared else None, layout.variances] = 1
    if layout.length > layout.shape.stop:
        models[:, :, layout.shape.stop :] = 1
        models[:, :, layout.dispersions] = _FIRST_DISPERSION if form.overdispersed else 0
    return models


def fit(
    rows: Rows, form: Form, starts: FloatArray, steps: int = STEPS, tolerance: float = TOLERANCE
) -> Fit:
    """The best fit from memberships (k, rows), or from several, (starts, k, rows)."""
    starts = starts if starts.ndim == 3 else starts[None]
    owners = np.array([rows.place] * len(starts))
    return Fits.of(rows.stack, form, starts, owners, steps, tolerance).best()[0]
