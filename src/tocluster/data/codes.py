"""Numbers such as -999 that stand for "missing". Taken as values, they would be a cluster."""

import numpy as np

from tocluster._core.arrays import FloatArray

_NINES = [10**digits - 1 for digits in range(2, 10)]
_WHOLE = [code for n in _NINES for code in (n, n - 1, n - 2, n // 9 * 8, n // 9 * 7)]
_EITHER_SIGN = [9, 99.9, 999.9, 9999.9, 99.99, 999.99, 9999.99, *_WHOLE]
MISSING_CODES = frozenset([-1, -7, -8, -9.99, -999.25, *_EITHER_SIGN, *(-c for c in _EITHER_SIGN)])


def far_codes(values: FloatArray) -> dict[float, int]:
    """The usual codes that lie too far from the other values to be values, and how many of each."""
    if float(values.min()) not in MISSING_CODES and float(values.max()) not in MISSING_CODES:
        return {}
    distinct, uses = np.unique(values, return_counts=True)
    # Only the ends can be codes: among other values, 99 is a value.
    ordinary = np.flatnonzero(~np.isin(distinct, list(MISSING_CODES)))
    if not len(ordinary):
        return {}
    others = distinct[ordinary[0] : ordinary[-1] + 1]
    ends = [*range(ordinary[0]), *range(ordinary[-1] + 1, len(distinct))]
    if others[-1] - others[0] > max(10, 10 * (np.median(values) - others[0])):
        # In a long tail, a lone 99 is just the largest value.
        ends = [i for i in ends if uses[i] > 1 or not 0 < distinct[i] < 999]
    return {float(distinct[i]): int(uses[i]) for i in ends if _is_far(distinct[i], uses[i], others)}


def _is_far(code: float, uses: int, others: FloatArray) -> bool:
    span, gap = others[-1] - others[0], max(others[0] - code, code - others[-1])
    if not span:
        return False
    if code == 9:  # beside a scale that ends at 5
        return bool(uses > 1 and gap >= max(4, span) and not (others % 1).any())
    if code == -1:  # beside values that never come near zero
        return bool(uses > 1 and others[0] > 0 and len(others) > 2 and gap > span / 4)
    if code < 0 <= others[0] and (code <= -99 or (uses > 1 and gap > span / 10)):
        return True
    return bool(gap > span if uses > 1 else gap > 2 * span and abs(code) >= 9)
