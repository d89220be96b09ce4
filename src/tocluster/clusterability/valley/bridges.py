"""Tell a valley between groups from the shadow of a curve.

Seen from the side, a bent continuum piles up where it turns, and thins where it crosses the view.
Between groups, the rows in the valley are stragglers from either side, so across the view they are
a blend of the two peaks' rows. On a curve they are a bridge, in a place of their own.
"""

import math

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray
from tocluster._core.axes import principal_axes
from tocluster._kernels.valley import excess
from tocluster._kernels.views import smooth_terms
from tocluster.clusterability.valley import constants

_ORDERS = 6
_MOST_ROWS = 4000


def bridge(values: FloatArray, scores: FloatArray, windows: FloatArray, tolerance: float) -> float:
    """How sure it is that a dense bridge crosses the valley, from 0 to 1."""
    centres, widths = windows.T
    reach = (centres[2] - centres[0]) / 2 + 2 * max(widths[0], widths[2])
    near = np.flatnonzero(np.abs(scores - (centres[0] + centres[2]) / 2) < reach)
    near = near[:: len(near) // _MOST_ROWS + 1]
    along = scores[near]
    inside = np.abs(along - centres[:, None]) < 0.9 * widths[:, None]
    inside[::2] &= ~inside[1]
    counts = inside.sum(axis=1)
    if counts.min() < 2 or _is_pinched(along, centres[1], widths[1]):
        return 0.0

    # What is left of each dimension once the slope within the sides is taken out.
    upper = along > centres[1]
    within = along - np.where(upper, along[upper].mean(), along[~upper].mean())
    across = values[near] - np.outer(along, within @ values[near] / (within @ along + 1e-300))
    used = inside.any(axis=0)
    across -= across[used].mean(axis=0)
    d = across.shape[1]
    principal = across @ principal_axes(across[used], min(3, d - 1))[1]
    across = principal if d == 2 else np.hstack([principal, across])
    across = across[:, across.std(axis=0) > 1e-6]
    if not across.size:
        return 0.0

    evidence = _unlike_a_blend(across[used], inside[:, used]) - tolerance * counts[1]
    return float(
        np.clip((evidence.max() - constants.CHANCE) / (constants.CERTAIN - constants.CHANCE), 0, 1)
    )


def _is_pinched(along: FloatArray, centre: float, width: float) -> bool:
    """Whether the middle of the valley is far emptier than its own sides, as no corridor is."""
    edges = centre + width * np.array([[-0.75], [-0.25], [0.25], [0.75]])
    left, middle, right = np.diff((along < edges).sum(axis=1)).tolist()
    side = min(left, right)
    return bool(
        middle < side / 2 and excess(float(side), 1.0, float(middle), 1.0, np.inf) > constants.PINCH
    )


def discounted(pvalue: float, bridge: float) -> float:
    """A valley's p-value, with its depth lessened as far as a bridge is sure."""
    from scipy.special import ndtr, ndtri

    return 1.0 if bridge == 1 else max(pvalue, float(ndtr(ndtri(pvalue) * (1 - bridge))))


def _unlike_a_blend(across: FloatArray, inside: BoolArray) -> FloatArray:
    """For each column, Neyman's smooth test of the valley's rows against half of each peak's."""
    counts = inside.sum(axis=1)
    contrast = (np.array([-0.5, 1, -0.5]) / counts) @ inside
    mass = np.abs(contrast) * np.where(inside[1], counts[1], counts[::2].sum()) / counts.sum()
    terms = np.zeros((across.shape[1], _ORDERS))
    smooth_terms(np.ascontiguousarray(np.argsort(across.T, axis=1)), mass, contrast, terms)
    best: FloatArray = (terms**2 / (contrast @ contrast) - 1.5).cumsum(axis=1).max(axis=1)
    return best - 2.5 * math.log(across.shape[1])
