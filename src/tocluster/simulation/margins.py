"""Items and counts of which each group's own probabilities or rates are given."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from tocluster._core import checks
from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.axes import principal_axes
from tocluster._core.errors import InputError, option
from tocluster.simulation import inputs

MOST_RATE = 1_000
_SURE = 1e-4
"""A probability nearer to 0 or 1 counts as this in Δ, which would otherwise be infinite."""


@dataclass(frozen=True)
class Margin:
    """One feature. It is an underlying normal variable, cut so that each group has its shares."""

    shares: FloatArray
    """Groups by answers, in the order in which they lie along that variable."""
    codes: IntArray
    """What is recorded for each of those answers."""
    location: FloatArray
    """Each group's mean on that variable, in within-group SDs."""
    beyond: FloatArray | float = 0
    """For each pair of groups, the squared separation that no one order of the answers shows."""

    @cached_property
    def cuts(self) -> FloatArray:
        return _cuts(self.shares, 0)

    def answered(self, z: FloatArray, group: int) -> IntArray:
        """The answers of one group's rows, from their standard normal scores."""
        return self.codes[np.searchsorted(self.cuts[group], z)]


def _cuts(shares: FloatArray, margin: float) -> FloatArray:
    from scipy.special import ndtri

    return np.asarray(ndtri(np.clip(shares.cumsum(axis=-1)[..., :-1], margin, 1 - margin)))


def of_item(shares: FloatArray, kind: str, weights: tuple[float, ...]) -> Margin:
    """From the shares of its answers in each group."""
    order = telling_order(shares, weights) if kind == "nominal" else np.arange(shares.shape[1])
    location, beyond = (
        _location(shares[:, order], weights),
        np.zeros(len(shares) * (len(shares) - 1) // 2),
    )
    for i, pair in enumerate(combinations(range(len(shares)), 2) if len(order) > 2 else ()):
        two = shares[list(pair)]
        apart = np.ptp(
            _location(two[:, np.argsort(two[0] / (two.sum(axis=0) + 1e-12))], (0.5, 0.5))
        )
        beyond[i] = max(apart**2 - np.ptp(location[list(pair)]) ** 2, 0)
    return Margin(shares[:, order], order + (kind == "likert"), location, beyond)


def _location(shares: FloatArray, weights: tuple[float, ...]) -> FloatArray:
    """The probit of a yes, or a weighted mean of the probits of several answers."""
    importance = np.exp(-0.5 * _cuts(weights @ shares, _SURE) ** 2)
    return np.asarray(-np.average(_cuts(shares, _SURE), axis=1, weights=importance))


def telling_order(shares: FloatArray, weights: Any) -> IntArray:
    """The order of categories that best tells groups apart: correspondence analysis' first axis."""
    root = np.sqrt(np.maximum(weights @ shares, 1e-12))
    residuals = np.sqrt(weights)[:, None] * (shares / root - root)
    return np.argsort(principal_axes(residuals, 1)[1][:, 0] / root, kind="stable")


def of_count(rates: FloatArray, dispersion: float) -> Margin:
    """Poisson or negative binomial. The location is on the scale that makes the variance 1."""
    from scipy import stats

    if dispersion < 1e-6:
        counts, location = stats.poisson(rates[:, None]), 2 * np.sqrt(rates)
    else:
        counts = stats.nbinom(1 / dispersion, 1 / (1 + dispersion * rates[:, None]))
        location = 2 * np.arcsinh(np.sqrt(dispersion * rates)) / np.sqrt(dispersion)
    codes = np.arange(int(counts.isf(1e-7).max()) + 2)
    return Margin(counts.pmf(codes), codes, location)


def item_shares(probabilities: Any) -> list[FloatArray]:
    """For each item, groups by answers. One number is the chance of a yes."""
    allowed = "a row for each group, with the same items in each"
    if not _is_list(probabilities) or not all(map(_is_list, probabilities)):
        checks.refuse("probabilities", allowed, probabilities)
    if len({len(row) for row in probabilities}) > 1:
        checks.refuse("probabilities", allowed, probabilities)
    return [_item(j, list(given)) for j, given in enumerate(zip(*probabilities, strict=True), 1)]


def _is_list(value: Any) -> bool:
    return (isinstance(value, list | tuple) or np.ndim(value) > 0) and len(value) > 0


def _item(number: int, given: list[Any]) -> FloatArray:
    allowed = f"for item {number} one chance in every group, or as many chances as answers"
    shares = inputs.array("probabilities", given, dimensions=(1, 2), allowed=allowed)
    for extreme in (shares.min(), shares.max()):
        checks.number("probabilities", extreme, low=0, high=1)
    if shares.ndim == 1:
        shares = np.column_stack([1 - shares, shares])
    totals = shares.sum(axis=1, keepdims=True)
    if np.abs(totals - 1).max() > inputs.SHARES_MAY_MISS:
        fault = "must sum to 1 in every group"
    elif shares.min(axis=0).max() == 1:
        fault = "give everyone the same answer"
    else:
        return np.where(np.abs(totals - 1) < 1e-9, shares, shares / totals)
    raise InputError(
        f"The {option('probabilities')} of item {number} {fault}.", option="probabilities"
    )


def as_probabilities(items: list[FloatArray]) -> list[list[Any]]:
    """The reverse of `item_shares`."""
    listed = [(shares[:, 1] if shares.shape[1] == 2 else shares).tolist() for shares in items]
    return [list(row) for row in zip(*listed, strict=True)]


def count_rates(rates: Any) -> FloatArray:
    """Groups by counts."""
    allowed = "a row of mean counts for each group"
    checked = inputs.array("rates", rates, dimensions=(2,), allowed=allowed)
    for extreme in (checked.min(), checked.max()):
        checks.number("rates", extreme, low=0, high=MOST_RATE)
    if not checked.any(axis=0).all():
        checks.refuse("rates", "above 0 in at least one group", checked.tolist())
    return checked


def stretched(settings: dict[str, Any], factor: float) -> dict[str, Any]:
    """Probabilities and rates whose logarithms differ between groups `factor` times as much."""

    def logs(values: FloatArray) -> FloatArray:
        given = np.log(np.maximum(values, _SURE))
        centre = np.average(given, axis=0, weights=settings["weights"])
        return np.asarray(centre + factor * (given - centre))

    from scipy.special import softmax

    changed: dict[str, Any] = {}
    if "probabilities" in settings:
        items = item_shares(settings["probabilities"])
        changed["probabilities"] = as_probabilities([softmax(logs(x), axis=1) for x in items])
    if "rates" in settings:
        changed["rates"] = np.exp(logs(np.array(settings["rates"]))).clip(max=MOST_RATE)
    return changed


def pooled(settings: dict[str, Any]) -> dict[str, Any]:
    """The probabilities and rates of all groups together, as those of one."""
    weights, changed = np.array([settings["weights"]]), {}
    if "probabilities" in settings:
        items = item_shares(settings["probabilities"])
        changed["probabilities"] = as_probabilities([(weights @ x).clip(0, 1) for x in items])
    if "rates" in settings:
        changed["rates"] = (weights @ settings["rates"]).clip(max=MOST_RATE).tolist()
    return changed
