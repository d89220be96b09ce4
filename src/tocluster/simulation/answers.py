"""Items and counts whose answers have given shares: a normal variable, cut unevenly."""

from typing import Any

import numpy as np

from tocluster._core import checks
from tocluster._core.arrays import FloatArray
from tocluster.simulation import inputs

ITEMS = ("likert", "binary", "nominal", "count")
_REACH = 9  # SDs, past which a normal variable has no share to speak of


def check_answers(answers: Any, kinds: list[str]) -> list[list[float]]:
    """Each feature's shares of answers, from one list for all items or one for each feature.

    A feature that is no item has none.
    """
    allowed = f"shares that sum to 1, or a list of them for each of the {len(kinds)} features"
    listed = np.asarray(answers, dtype=object).tolist()
    if not isinstance(listed, list) or not listed:
        checks.refuse("answers", allowed, answers)
    if np.isscalar(listed[0]):
        listed = [listed]
    if len(listed) != len(kinds) and all(np.array_equal(one, listed[0]) for one in listed):
        listed = [listed[0] if kind in ITEMS else [] for kind in kinds]
    if len(listed) != len(kinds):
        checks.refuse("answers", allowed, answers)
    return [_shares(one, kind, allowed) for one, kind in zip(listed, kinds, strict=True)]


def _shares(given: Any, kind: str, allowed: str) -> list[float]:
    if kind not in ITEMS:
        if not isinstance(given, list | tuple) or given:
            checks.refuse("answers", f"empty for a {kind} feature", given)
        return []
    shares = inputs.array("answers", given, dimensions=(1,), allowed=allowed)
    if len(shares) < 2 or (kind == "binary" and len(shares) > 2):
        checks.refuse("answers", "two shares for a binary item, or more for another", given)
    total = shares.sum()
    if shares.min() <= 0 or abs(total - 1) > inputs.SHARES_MAY_MISS:
        checks.refuse("answers", "shares above 0 that sum to 1", given)
    return list((shares if abs(total - 1) < 1e-9 else shares / total).tolist())


def answered(values: FloatArray, cuts: FloatArray, kind: str) -> FloatArray:
    """The answers for underlying `values` (..., features): from 0, or on a Likert scale from 1."""
    answers = np.full(values.shape, float(kind == "likert"))
    for cut in cuts.T:
        answers += values > cut
    return answers


def cut_points(
    answers: list[list[float]], means: FloatArray, sds: FloatArray, weights: Any
) -> FloatArray:
    """Where to cut each feature, for its answers to have their shares over all groups together.

    `means` and `sds` are groups by features. Returns features by cuts, filled up with infinity.
    """
    from scipy.special import ndtr

    below = np.full((len(answers), max(map(len, answers)) - 1), np.inf)
    for row, shares in zip(below, answers, strict=True):
        row[: len(shares[:-1])] = np.cumsum(shares[:-1])
    low = (means - _REACH * sds).min(axis=0)[:, None]
    high = (means + _REACH * sds).max(axis=0)[:, None]
    for _ in range(40):
        cuts = (low + high) / 2
        share = np.tensordot(weights, ndtr((cuts - means[..., None]) / sds[..., None]), 1)
        # Between far-apart groups the share is level, and the margin finds where that begins.
        short = share < below - 1e-9
        low, high = np.where(short, cuts, low), np.where(short, high, cuts)
    return np.where(np.isfinite(below), high, np.inf)
