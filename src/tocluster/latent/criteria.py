"""The table by which a number of classes is chosen."""

import math
from dataclasses import dataclass

from tocluster.models.mixture.cases import Cases
from tocluster.models.mixture.series import RatioTest, Series, last_significant

ALPHA = 0.05


@dataclass(frozen=True, kw_only=True)
class Criteria:
    """How well a model fits; for the information criteria, lower is better."""

    log_likelihood: float
    n_parameters: int
    aic: float
    bic: float
    sabic: float
    """BIC with the sample size (n + 2) / 24 (Sclove 1987)."""


@dataclass(frozen=True, kw_only=True)
class Solution(Criteria):
    """The best fit with k classes."""

    k: int
    entropy: float
    """From 0 to 1: how clearly rows belong to their classes. NaN for one class."""
    smallest_class: float
    """Its estimated share."""
    blrt: RatioTest | None
    starts_reached: int
    starts_finished: int
    converged: bool
    collapsed: bool
    identified: bool

    @property
    def sound(self) -> bool:
        return self.k == 1 or (self.identified and not self.collapsed)


@dataclass(frozen=True, kw_only=True)
class OneGroup(Criteria):
    """The best single continuous group."""

    traits: int | None
    """How many latent traits or factors it has; None where its correlations are free."""


def criteria(log_likelihood: float, n_parameters: int, n: float) -> Criteria:
    deviance = -2 * log_likelihood
    return Criteria(
        log_likelihood=log_likelihood,
        n_parameters=n_parameters,
        aic=deviance + 2 * n_parameters,
        bic=deviance + n_parameters * math.log(n),
        sabic=deviance + n_parameters * math.log((n + 2) / 24),
    )


def effective(model: Criteria, n: int, design_effect: float) -> Criteria:
    """For the smaller sample that unequally weighted cases are worth."""
    return criteria(model.log_likelihood / design_effect, model.n_parameters, n / design_effect)


def solution(series: Series, k: int, test: RatioTest | None) -> Solution:
    fit = series.fits[k - 1]
    return Solution(
        **vars(criteria(fit.log_likelihood, fit.n_parameters, series.cases.n)),
        k=k,
        entropy=fit.entropy,
        smallest_class=float(fit.mixture.shares.min()),
        blrt=test,
        starts_reached=fit.reached,
        starts_finished=fit.finished,
        converged=fit.converged,
        collapsed=fit.collapsed,
        identified=series.identified(k),
    )


def chosen(table: tuple[Solution, ...], wanted: tuple[int, ...], by: str, cases: Cases) -> int:
    """One of the `wanted` k: a sound one, unless none is."""
    allowed = [row for row in table if row.k in wanted]
    sound = [row for row in allowed if row.sound] or allowed[:1]
    if by == "blrt":
        pvalues = {row.k: row.blrt.pvalue for row in table if row.blrt and row.sound}
        last = last_significant(lambda k: pvalues.get(k, 1.0), len(table), ALPHA)
        return max((row.k for row in sound if row.k <= last), default=sound[0].k)
    return min(sound, key=lambda row: getattr(effective(row, cases.n, cases.design_effect), by)).k
