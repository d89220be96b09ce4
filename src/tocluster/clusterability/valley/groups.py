"""How small a group may be, and which distant rows are therefore outliers."""

import math
from numbers import Real

import numpy as np

from tocluster._core import checks
from tocluster._core.arrays import BoolArray, FloatArray
from tocluster.clusterability.valley import constants
from tocluster.simulation.replicates import side_by_side

_CELLS_AT_ONCE, _FEATURES_AT_ONCE = 250_000, 64  # of wide data, so that they stay in the cache

A_FEW = constants.A_FEW
_MOST_EXAMINED = 2000
_TAIL_ROWS = 50


def check_min_group(min_group: object) -> float | None:
    """None, a share below one half, or a whole number of rows."""
    if min_group is None:
        return None
    if isinstance(min_group, Real) and float(min_group) < 1:
        return checks.number("min_group", min_group, low=0, high=0.5, ends=False)
    return checks.integer("min_group", min_group, low=1)


def min_group_rows(min_group: float | None, n: int) -> int | None:
    """`min_group` in rows, for a data set of `n`."""
    if min_group is None:
        return None
    return max(1, math.ceil(min_group * n - 1e-9)) if min_group < 1 else int(min_group)


def default_min_group(n: int) -> int:
    """Six rows, or an eighth of the root of `n` if that is more; fewer in a sample under 24."""
    return max(min(A_FEW, max(n // 4, min(n // 3, 4))), int(math.sqrt(n) / constants.ROOTS_A_GROUP))


def robust_units(values: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Each column's median, and the range of its middle 80% or, failing that, of all of it.

    Of (..., rows, features), both are (..., features).
    """
    if (parts := min(values.size // _CELLS_AT_ONCE, values.shape[-1] // _FEATURES_AT_ONCE)) > 1:
        each = side_by_side(robust_units, np.array_split(values, parts, axis=-1))
        origins, units = (np.concatenate(one, axis=-1) for one in zip(*each, strict=True))
        return origins, units
    ordered, n = np.array(values.swapaxes(-1, -2), order="C"), values.shape[-2]
    ordered.sort()
    spread = ordered[..., -1 - n // 10] - ordered[..., n // 10]
    if not spread.all():
        spread = np.where(spread > 0, spread, ordered[..., -1] - ordered[..., 0])
        spread[spread == 0] = 1
    return ordered[..., n // 2].copy(), spread


def in_units(values: FloatArray, origin: FloatArray, unit: FloatArray) -> FloatArray:
    with np.errstate(over="ignore"):
        scaled: FloatArray = values - origin[..., None, :]
        scaled /= unit[..., None, :]
    return scaled.clip(-1e100, 1e100, out=scaled)


def robust_scale(values: FloatArray, like: FloatArray) -> FloatArray:
    """`values` in the `robust_units` of `like`."""
    return in_units(values, *robust_units(like))


def strays(stack: FloatArray, least: int, *, robust: bool = False) -> BoolArray:
    """The rows that lie far out, with fewer than `least` rows halfway as far in that direction.

    `robust` says that the values, (sets, rows, features), are in their `robust_units` already.
    """
    scaled, n = stack if robust else robust_scale(stack, stack), stack.shape[1]
    radii = np.sqrt(np.einsum("sij,sij->si", scaled, scaled))
    ordered, alone = np.sort(radii), np.zeros(radii.shape, np.bool_)
    median, quartile = ordered[:, -1 - n // 2], ordered[:, -1 - n // 4]
    limit = np.maximum(median + constants.FAR_OUT * (quartile - median), 1.5 * median)
    for s in (ordered[:, -1] > limit).nonzero()[0].tolist():
        radius, inwards = radii[s], (-radii[s]).argsort()
        far = inwards[: min(np.count_nonzero(radius > limit[s]), _MOST_EXAMINED)]
        halfway = (radius[far] ** 2 - median[s] ** 2) / 2
        company = scaled[s, far] @ scaled[s, inwards[: 2 * _MOST_EXAMINED]].T >= halfway[:, None]
        alone[s, far] = company.sum(axis=1) < least
    return alone


def distant_few(radius: FloatArray, least: int) -> tuple[float, int]:
    """Whether the farthest few rows, at least `least`, stand off from the rest; and how many.

    So few rows cannot show a valley, so this takes one group's tail to fall at least
    exponentially. Then the i-th gap from the top, times i, is exponential too (Rényi 1953).
    """
    top = np.sort(radius)[::-1][: min(len(radius) // 2, _TAIL_ROWS) + 1]
    gaps = -np.diff(top) * np.arange(1, len(top))
    tried = [
        ((1 + gaps[few - 1] / (gaps[few:].sum() + 1e-300)) ** (few - len(gaps)), few)
        for few in range(least, min(A_FEW + 2, len(gaps) - 1))
    ]
    pvalue, few = min(tried, default=(1.0, least))
    return float(pvalue) * max(len(tried), 1), few
