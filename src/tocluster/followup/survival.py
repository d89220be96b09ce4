"""Time to an event by cluster: Kaplan-Meier curves, the log-rank test and Cox's hazard ratios.

The libraries refuse the negative weights that undo misplaced rows, so these work from the weighted
counts at each time. With plain labels they give the libraries' numbers.
"""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, indicator
from tocluster.followup.added_value import AddedValue
from tocluster.followup.outcomes import ALPHA, FEWEST_VALUES, Contrast, among, level_of_each
from tocluster.followup.weights import Weighting

PROPORTIONAL = 0.05
"""The level at which hazards are said not to be proportional."""
_FEWEST_FOR_A_TREND = 5  # events in a cluster
_ABOVE_NOISE = 2.0  # a curve ends where those at risk are within so many SDs of being no one
_LARGEST_LOG_RATIO = 12.0


@dataclass(frozen=True, kw_only=True, eq=False)
class Curve:
    """The share without the event from each of `times` on, with its 95% interval."""

    times: FloatArray
    survival: FloatArray
    lower: FloatArray
    upper: FloatArray
    median: float | None
    """None if the curve stays above one half."""

    def at(self, time: float) -> tuple[float, float, float] | None:
        """The share and its interval then; None if no one was followed for so long."""
        if time > self.times[-1] and self.survival[-1] > 0:
            return None
        step = int(self.times.searchsorted(time, side="right")) - 1
        return float(self.survival[step]), float(self.lower[step]), float(self.upper[step])


@dataclass(frozen=True, kw_only=True, eq=False)
class Survival:
    """Time to an event, compared across the clusters.

    Attributes
    ----------
    time, event, event_level
        The two columns, and the value that was taken to mean the event.
    observed, events, n_missing
        For each cluster, its rows that have both values and their events; the rows that lack one.
    curves, pvalue
        Each cluster's Kaplan-Meier curve, and the log-rank test that they are alike.
    contrasts
        The hazard ratio of each pair of clusters, unless one of them has too few events for it.
    corrected, plain_contrasts
        Whether curves and ratios allow for misplaced rows; and the ratios by the labels alone.
    proportional_pvalue
        The test that those ratios stay the same over time.
    ticks, at_risk
        A few round times, and for each cluster how many of its rows are still followed then.
    problem
        Why there is no comparison: "no clusters", "no events" or "too few"; otherwise None.
    """

    time: str
    event: str
    event_level: str = ""
    observed: tuple[int, ...] = ()
    events: tuple[int, ...] = ()
    n_missing: int = 0
    curves: tuple[Curve, ...] = ()
    pvalue: float | None = None
    contrasts: tuple[Contrast, ...] = ()
    plain_contrasts: tuple[Contrast, ...] = ()
    corrected: bool = False
    proportional_pvalue: float | None = None
    ticks: tuple[float, ...] = ()
    at_risk: tuple[tuple[int, ...], ...] = ()
    problem: str | None = None
    added_value: AddedValue | None = None


def compare_survival(
    named: Survival, times: FloatArray, events: FloatArray, weighting: Weighting
) -> Survival:
    """A row that lacks its time or its event, as NaN, is left out of this comparison alone."""
    seen = ~np.isnan(times + events)
    times, happened, weighting = times[seen], events[seen] > 0, weighting.of_rows(seen)
    labels, k = weighting.labels, weighting.k
    observed = np.bincount(labels, minlength=k)
    counted = replace(
        named,
        observed=tuple(observed.tolist()),
        events=tuple(np.bincount(labels[happened], minlength=k).tolist()),
        n_missing=int(np.sum(~seen)),
    )
    if observed.min() < FEWEST_VALUES or weighting.matrix.sum(axis=0).min() <= 0:
        return replace(counted, problem="too few")
    if not happened.any():
        return replace(counted, problem="no events")
    sets, ticks = RiskSets(times, happened), _round_times(float(times.max()))
    followed = (indicator(labels, k) @ (times[:, None] >= ticks)).astype(np.int64)
    return replace(
        counted,
        curves=curves(sets, weighting),
        pvalue=log_rank(sets, weighting),
        contrasts=hazard_ratios(sets, weighting),
        plain_contrasts=hazard_ratios(sets, weighting.uncorrected()),
        corrected=weighting.misplaced is not None,
        proportional_pvalue=proportional(sets, weighting),
        ticks=tuple(ticks.tolist()),
        at_risk=tuple(map(tuple, followed.tolist())),
    )


def _round_times(last: float) -> FloatArray:
    """From 0, in at most six steps of 1, 2 or 5 times a power of ten."""
    steps = np.array([1, 2, 5, 10]) * 10.0 ** np.floor(np.log10(last / 6 or 1))
    step = steps[steps * 6 >= last * (1 - 1e-9)][0]
    return np.asarray(step * np.arange(int(last / step) + 1))


class RiskSets:
    """Sums over the rows that have the event, or are still at risk, at each distinct time."""

    def __init__(self, times: FloatArray, events: BoolArray) -> None:
        self.times, self.of_row = np.unique(times, return_inverse=True)
        self.events = events

    def total(self, weights: FloatArray) -> FloatArray:
        return np.column_stack([np.bincount(self.of_row, x, len(self.times)) for x in weights.T])

    def ending(self, weights: FloatArray) -> FloatArray:
        return self.total(weights * self.events[:, None])

    def at_risk(self, weights: FloatArray) -> FloatArray:
        return self.total(weights)[::-1].cumsum(axis=0)[::-1]


def curves(sets: RiskSets, weighting: Weighting) -> tuple[Curve, ...]:
    """With Greenwood's variance, and intervals on the log of the cumulative hazard."""
    from scipy.optimize import isotonic_regression
    from scipy.special import ndtri

    weights, found = weighting.matrix, []
    ending, at_risk = sets.ending(weights), sets.at_risk(weights)
    ending2, at_risk2 = sets.ending(weights**2), sets.at_risk(weights**2)
    noise = np.sqrt(sets.at_risk(np.minimum(weights, 0) ** 2))
    known = np.logical_and.accumulate(at_risk > _ABOVE_NOISE * noise + 1e-9, axis=0)

    def log_survival(other: Weighting) -> FloatArray:
        hazards = sets.ending(other.matrix) / np.maximum(sets.at_risk(other.matrix), 1e-9)
        return np.log1p(-np.minimum(hazards * known, 1 - 1e-9)).cumsum(axis=0)

    doubts = (weighting.doubts(log_survival) ** 2).sum(axis=0)
    for c, own in enumerate(known.T):
        d, d2, n, n2 = (x[own, c] for x in (ending, ending2, at_risk, at_risk2))
        hazard = np.minimum(d / n, 1)
        steps = (d2 * (1 - hazard) ** 2 + (n2 - d2) * hazard**2) / np.maximum(n - d, 1e-9) ** 2
        # A negative weight can make a curve rise a little, as no true one does.
        survival = isotonic_regression(np.cumprod(np.r_[1, 1 - hazard]), increasing=False).x
        survival, times = np.r_[1, survival[1:].clip(0, 1)], np.r_[0, sets.times[own]]
        error = np.sqrt(np.r_[0, steps.clip(0).cumsum() + doubts[own, c]])
        reach = -ndtri(ALPHA / 2) * error / np.maximum(-np.log(survival + 1e-300), 1e-12)
        factor = np.exp(np.minimum(reach, 20))
        # Near 1 that scale breaks down, and the plain log scale takes over.
        lower = np.where(reach > 3, survival * np.exp(ndtri(ALPHA / 2) * error), survival**factor)
        kept = np.r_[True, d2 > 0]
        kept[-1], halved = True, times[survival <= 0.5 + 1e-12]
        found.append(
            Curve(
                times=times[kept],
                survival=survival[kept],
                lower=lower[kept],
                upper=(survival ** (1 / factor))[kept],
                median=float(halved[0]) if len(halved) else None,
            )
        )
    return tuple(found)


def log_rank(sets: RiskSets, weighting: Weighting) -> float:
    """The clusters are alike only if their labels are, so this test needs no correction."""
    from scipy.special import chdtrc

    weights = indicator(weighting.labels, weighting.k).T * weighting.cases[:, None]
    ending, at_risk = sets.ending(weights), sets.at_risk(weights)
    d, n = ending.sum(axis=1), at_risk.sum(axis=1)
    shares = at_risk / n[:, None]
    if np.ptp(weighting.cases) > 0:  # Cox's score test, with a robust variance
        influence = _Cox(sets, weights).influence(np.zeros(weighting.k))
        score, covariance = influence.sum(axis=0), influence.T @ influence
    else:
        score, unit = ending.sum(axis=0) - d @ shares, weighting.cases[0]
        spread = unit * d * (n - d) / np.maximum(n - unit, unit)
        covariance = np.diag(spread @ shares) - (shares.T * spread) @ shares
    variances, axes = np.linalg.eigh(covariance)
    kept = variances > 1e-9 * variances[-1] + 1e-18
    statistic = (score @ axes[:, kept]) ** 2 @ (1 / variances[kept])
    return float(chdtrc(kept.sum(), statistic)) if kept.any() else 1.0


def hazard_ratios(sets: RiskSets, weighting: Weighting) -> tuple[Contrast, ...]:
    """Among the clusters that have events, with robust errors (Lin and Wei 1989)."""
    from scipy.special import ndtr, ndtri

    weights = weighting.matrix
    own = np.bincount(weighting.labels[sets.events], minlength=weighting.k)
    clusters = np.flatnonzero((sets.events @ weights > 1e-9) & (own > 0))
    if len(clusters) < 2:
        return ()
    cox = _Cox(sets, weights[:, clusters])
    logs = cox.fit()
    doubts = weighting.doubts(lambda other: _Cox(sets, other.matrix[:, clusters]).score(logs))
    influence = np.vstack([cox.influence(logs), doubts])
    influence = influence @ np.linalg.pinv(cox.information(logs), hermitian=True)
    pairs = [
        (a, b, logs[b] - logs[a], float(np.linalg.norm(influence[:, b] - influence[:, a])))
        for a, b in combinations(range(len(clusters)), 2)
    ]
    # Where all of one cluster's events come before any of another's, their ratio has no end.
    pairs = [pair for pair in pairs if abs(pair[2]) < _LARGEST_LOG_RATIO / 2 and 0 < pair[3] < 50]
    pvalues = [among(len(pairs), 2 * ndtr(-abs(step) / error)) for *_, step, error in pairs]
    z = -ndtri(level_of_each(len(pairs)) / 2)
    return tuple(
        Contrast(
            first=int(clusters[a]),
            second=int(clusters[b]),
            estimate=float(np.exp(step)),
            interval=(float(np.exp(step - z * error)), float(np.exp(step + z * error))),
            pvalue=pvalue,
        )
        for (a, b, step, error), pvalue in zip(pairs, pvalues, strict=True)
    )


def proportional(sets: RiskSets, weighting: Weighting) -> float | None:
    """Grambsch and Therneau's (1994) score test of a trend over the events' ranks, made robust."""
    from scipy.special import chdtrc

    own = np.bincount(weighting.labels[sets.events], minlength=weighting.k)
    clusters = np.flatnonzero(own >= _FEWEST_FOR_A_TREND)
    if len(clusters) < 2:
        return None
    cox = _Cox(sets, weighting.matrix[:, clusters])
    logs = cox.fit()
    trend = (np.cumsum(cox.tied) - cox.tied / 2) / cox.tied.sum() - 0.5
    crossed = cox.information(logs, trend) @ np.linalg.pinv(cox.information(logs), hermitian=True)
    influence = (cox.influence(logs, trend) - cox.influence(logs) @ crossed.T)[:, 1:]
    score = influence.sum(axis=0)
    statistic = score @ np.linalg.pinv(influence.T @ influence, hermitian=True) @ score
    return float(chdtrc(len(score), statistic))


class _Cox:
    """Cox's model with a log hazard for each cluster, and Efron's (1977) rule for tied times."""

    def __init__(self, sets: RiskSets, weights: FloatArray) -> None:
        self.sets, self.weights = sets, weights
        ending, self.when = sets.ending(weights), np.sort(sets.of_row[sets.events])
        self.tied = np.bincount(self.when, minlength=len(sets.times))
        place = np.arange(len(self.when)) - self.when.searchsorted(self.when)
        self.gone = place / self.tied[self.when]
        """For each event, the share of those at its time that are taken to have come before."""
        at_risk = sets.at_risk(weights)[self.when] - self.gone[:, None] * ending[self.when]
        self.at_risk = np.maximum(at_risk, 1e-12)
        self.mass = ending.sum(axis=1)[self.when] / self.tied[self.when]
        self.counts = ending.sum(axis=0)

    def shares(self, logs: FloatArray) -> FloatArray:
        risks = self.at_risk * np.exp(logs)
        return np.asarray(risks / risks.sum(axis=1, keepdims=True))

    def score(self, logs: FloatArray) -> FloatArray:
        return np.asarray(self.counts - self.mass @ self.shares(logs))

    def fit(self) -> FloatArray:
        from scipy.optimize import minimize

        def objective(logs: FloatArray) -> tuple[float, FloatArray]:
            value = self.mass @ np.log(self.at_risk @ np.exp(logs)) - self.counts @ logs
            return float(value), -self.score(logs)

        k, limit = len(self.counts), _LARGEST_LOG_RATIO
        found = minimize(objective, np.zeros(k), jac=True, bounds=[(-limit, limit)] * k, tol=1e-14)
        return np.asarray(found.x)

    def information(self, logs: FloatArray, by_time: FloatArray | None = None) -> FloatArray:
        """With `by_time`, each event counts by that factor of its time; so too in `influence`."""
        shares, mass = self.shares(logs), self.mass * (1 if by_time is None else by_time[self.when])
        # The constant fixes the common level of the logs, and drops out of their differences.
        return np.asarray(np.diag(mass @ shares) - (shares.T * mass) @ shares + 1)

    def influence(self, logs: FloatArray, by_time: FloatArray | None = None) -> FloatArray:
        """Each row's part in the score, (rows, clusters)."""
        shares, rows, events = self.shares(logs), self.sets.of_row, self.sets.events[:, None]
        factors = np.ones(len(self.tied)) if by_time is None else by_time
        hazard = np.where(self.at_risk.max(axis=1) > 1e-9, self.mass, 0)
        hazard = hazard * factors[self.when] / (self.at_risk @ np.exp(logs))

        def summed(each: FloatArray) -> FloatArray:
            return np.column_stack([np.bincount(self.when, x, len(self.tied)) for x in each.T])

        def exposure(each: FloatArray) -> FloatArray:
            spared = summed(each * self.gone[:, None])[rows] * events
            return np.asarray(summed(each).cumsum(axis=0)[rows] - spared)

        typical = summed(shares)[rows] / np.maximum(self.tied[rows], 1)[:, None]
        risks = self.weights * np.exp(logs)
        happened = events * (self.weights - self.weights.sum(axis=1, keepdims=True) * typical)
        expected = risks * exposure(hazard[:, None])
        expected -= risks.sum(axis=1, keepdims=True) * exposure(hazard[:, None] * shares)
        return np.asarray(happened * factors[rows, None] - expected)
