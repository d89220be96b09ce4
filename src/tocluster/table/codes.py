"""Numbers such as -999 that stand for "missing". Taken as values, they would be a cluster."""

import numpy as np

from tocluster._core.arrays import FloatArray

_NINES = [10**digits - 1 for digits in range(2, 10)]
_WHOLE = [code for n in _NINES for code in (n, n - 1, n - 2, n // 9 * 8, n // 9 * 7)]
_EITHER_SIGN = [9, 99.9, 999.9, 9999.9, 99.99, 999.99, 9999.99, *_WHOLE]
_NEGATIVE = [-1, -7, -8, -66, -9.99, -999.25, -32768]
MISSING_CODES = frozenset([*_NEGATIVE, *_EITHER_SIGN, *(-code for code in _EITHER_SIGN)])


def far_codes(values: FloatArray) -> dict[float, int]:
    """The usual codes that lie too far from the other values to be values, and how many of each."""
    if MISSING_CODES.isdisjoint([np.fmin.reduce(values), np.fmax.reduce(values)]):
        return {}
    values = values[~np.isnan(values)]
    distinct, uses = np.unique(values, return_counts=True)
    if len(distinct) < 2:
        return {}
    # Only the ends can be codes: among other values, 99 is a value.
    coded = np.isin(distinct, list(MISSING_CODES))
    # Surveys pair 9 with 7 or 8, for "refused" and "don't know".
    coded[-2:-1] |= distinct[-1] == 9 and distinct[-2] in (7, 8) and 5 * uses[-2] < len(values)
    ordinary = np.flatnonzero(~coded)
    if not len(ordinary):
        return {}
    low, high = distinct[ordinary[[0, -1]]]
    long_tail = high - low > max(10, 10 * (np.median(values) - low))
    found = {}
    for i in [*range(ordinary[-1] + 1, len(distinct)), *reversed(range(ordinary[0]))]:
        code = float(distinct[i])
        just_the_largest = long_tail and uses[i] == 1 and 0 < code < 999
        if not just_the_largest and _is_far(
            code, uses[i], values[(low <= values) & (values <= high)]
        ):
            found[code] = int(uses[i])
        elif not any(min(code, low) < other < max(code, high) for other in found):
            low, high = min(low, code), max(high, code)  # 97 is a value, so 98 beside it is too
    return dict(sorted(found.items()))


def _is_far(code: float, uses: int, others: FloatArray) -> bool:
    low, high = others.min(), others.max()
    span, gap = high - low, max(low - code, code - high)
    if gap < 0.15 * abs(code):  # a code is chosen to be impossible, which 99 beside 89 is not
        return False
    if not span:  # a box that is ticked or missing
        return abs(code) >= 99 and low in (0, 1)
    if code in (9, -1) and (uses == 1 or len(others) < 10):
        return False
    if code in (7, 8, 9):  # beside a short scale
        return bool(low >= 0 and gap >= max(4, span) and not (others % 1).any())
    if code == -1:  # beside values that never come near zero
        return bool(low > 0 and len(np.unique(others)) > 2 and gap > span / 4)
    if code < 0 <= low:
        # A wide bell may reach -9 twice by chance, but does not pile up there.
        apart = gap > span / 10 and (uses > 2 or (uses == 2 and gap > others.std()))
        if code <= -66 or apart:
            return True
    return bool(gap > span if uses > 1 else gap > 2 * span and abs(code) >= 9)
