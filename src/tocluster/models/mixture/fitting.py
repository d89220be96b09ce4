"""EM from given starts."""

import math
from dataclasses import dataclass

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.lazy import lazy
from tocluster._kernels.mixture.elementary import CONVERGED, EMPTY, HELD, SHARE, SINGULAR, SIZE
from tocluster.models.mixture.form import Form
from tocluster.models.mixture.layout import Layout
from tocluster.models.mixture.model import Mixture
from tocluster.models.mixture.rows import Rows

STEPS = 200
TOLERANCE = 1e-5
"""The gain in log-likelihood, for each row, under which EM stops."""
_WORK_AT_A_TIME = 2_000_000_000  # multiplications between two looks at the cancel switch
_FIRST_DISPERSION = 0.1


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

    @property
    def n_parameters(self) -> int:
        return self.rows.features.parameters(self.form, self.k)

    @property
    def bic(self) -> float:
        """Schwarz (1978); lower is better."""
        return self.n_parameters * math.log(self.rows.total) - 2 * self.log_likelihood

    @property
    def converged(self) -> bool:
        return bool(self.flags & CONVERGED)

    @property
    def degenerate(self) -> bool:
        """A component is empty, or in some direction the features do not vary within any."""
        return bool(self.flags & (EMPTY | SINGULAR))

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
        return self._report[:, -1]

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
        rows, models = self.rows if rows is None else rows, self.model[None].copy()
        return best(rows, self.form, models, *run(rows, self.form, models, steps, tolerance))

    @lazy
    def _report(self) -> FloatArray:
        report = np.empty((len(self.rows), 2 * self.k + 1))
        self.rows.improve(self.form, self.model[None].copy(), 0, report=report)
        return report


def fit(
    rows: Rows, form: Form, starts: FloatArray, steps: int = STEPS, tolerance: float = TOLERANCE
) -> Fit:
    """The best fit from memberships (k, rows), or from several, (starts, k, rows)."""
    models = started(rows, form, starts if starts.ndim == 3 else starts[None])
    return best(rows, form, models, *run(rows, form, models, steps, tolerance))


def started(rows: Rows, form: Form, memberships: FloatArray) -> FloatArray:
    """The kernel's models for memberships (starts, k, rows)."""
    layout = Layout(rows.features, form)
    models = np.zeros((*memberships.shape[:2], layout.length))
    models[:, :, SHARE] = models[:, :, SIZE] = models[:, :, layout.shape.stop :] = 1
    models[:, : 1 if form.structure.shared else None, layout.variances] = 1
    models[:, :, layout.dispersions] = _FIRST_DISPERSION if form.overdispersed else 0
    rows.improve(form, models, -1, memberships=np.ascontiguousarray(memberships, dtype=np.float64))
    return models


def run(
    rows: Rows, form: Form, models: FloatArray, steps: int, tolerance: float
) -> tuple[FloatArray, IntArray]:
    """`Rows.improve`, in pieces between which the work can be cancelled."""
    piece = max(_WORK_AT_A_TIME // (max(len(rows), 1) * models[0].size), 10)
    if piece >= steps * len(models):
        progress.stop_if_cancelled()
        return rows.improve(form, models, steps, tolerance)
    likelihoods, flags = np.empty(len(models)), np.zeros(len(models), dtype=np.int64)
    for start in range(len(models)):
        one = slice(start, start + 1)
        for taken in range(0, max(steps, 1), piece):
            progress.stop_if_cancelled()
            now = min(piece, steps - taken)
            likelihoods[one], flags[one] = rows.improve(form, models[one], now, tolerance)
            if flags[start] & CONVERGED:
                break
    return likelihoods, flags


def ranking(likelihoods: FloatArray, flags: IntArray, faults: int = EMPTY | SINGULAR) -> IntArray:
    """From the best fit to the worst; those with any of the flags `faults` come last."""
    return np.lexsort((-likelihoods, flags & faults > 0))


def best(
    rows: Rows, form: Form, models: FloatArray, likelihoods: FloatArray, flags: IntArray
) -> Fit:
    """The fit of greatest likelihood."""
    top = ranking(likelihoods, flags)[0] if len(models) > 1 else 0
    return Fit(rows, form, models[top], float(likelihoods[top]), int(flags[top]))
