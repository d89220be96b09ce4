"""Rows that sum up other rows. A label raises the question, and arithmetic answers it."""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster.files.cells import shape_of
from tocluster.files.sheet import Sheet

_TOTAL = r"(?:sub)?tota[la]\w*|totaux|sums?|s[ou]mme|suma|(?:ins)?gesamt\w*|ergebnis|итого|合[计計]"
_PLAIN = rf"{_TOTAL}|means?|averages?|avg|overall|median|std\w*|mittelwert|durchschnitt|moyenne"
# Max is also a name, and SD a state.
_EITHER = r"alle?|m|mw|m[eé]dia|s\.?d|standard ?\w+|stabw|(?:min|max)(?:imum)?|n|count|sem?"
_LABEL = re.compile(rf"(?is)\W*(?:.* (?=(?:{_PLAIN})\W*$))?(?:{_PLAIN}|{_EITHER})(?:\W.*)?")
_PLAIN_LABEL = re.compile(rf"(?is)(?:.*\W)?(?:{_PLAIN})\W*(?:\(.*\))?")
_MOST_AT_END, _MOST_COLUMNS, _NEAR_END = 12, 100, 2000


def may_end_in_sums(numbers: FloatArray) -> bool:
    """A quick first look at a table of numbers alone: does its last column end in its sum?"""
    last = numbers[-1, -1]
    return not abs(numbers[:-1, -1].sum() - last) > 0.51 + 2e-4 * abs(last)


def find_summaries(
    sheet: Sheet, words: Mapping[int, BoolArray], skipped: Collection[int]
) -> dict[int, bool]:
    """The summaries among the rows, and whether both label and numbers leave no doubt of it."""
    numbers, labels = sheet.numbers[:, :_MOST_COLUMNS], _labels(sheet, words)
    rows = np.delete(np.arange(len(numbers)), list(skipped))
    body = rows[~np.isin(rows, list(labels))] if labels else rows
    last = rows[-_MOST_AT_END:].tolist()
    found: dict[int, bool] = {}
    doubted = set()
    for row in sorted({*labels, *last}.difference(skipped)) if len(body) > 1 else ():
        label, values = labels.get(row, ""), numbers[row]
        above = body[: np.searchsorted(body, row)]
        odd = row in last and _is_odd(sheet, words, row, above[-200:])
        if not (label or odd or row in last[-2:]):
            continue
        beyond = np.abs(values) > 1.5 * np.fmax.reduce(np.abs(numbers[above[-1000:]]), initial=0)
        if row - 1 in found and (odd or label):
            found[row] = found[row - 1]
        elif label:
            start = max((other for other in found if other < above.max(initial=0)), default=-1)
            scopes = [above[above > start]] if len(above) else [body]  # its section, or all below
            scopes += [above] * (row in last and start >= 0)
            chance = min(_chance(values, numbers[scope], 0.6, every=True) for scope in scopes)
            closing = row in last and all(later in labels for later in last if later > row)
            plain = _PLAIN_LABEL.fullmatch(label)
            # Max may happen to be the tallest, and a total may be out of date.
            if chance < (np.inf if odd or (plain and closing) else 0.02 if plain else 1e-3):
                found[row] = bool(odd or plain) and bool(chance < 0.02 or beyond.any())
            elif plain and closing and (odd or beyond.mean() > 0.5):
                found[row] = bool(beyond.mean() > 0.5)
            else:
                doubted.add(label)
                body = np.insert(body, len(above), row)
        elif len(above) >= 4 and (odd or beyond.any() or row < 1000):
            others = numbers[above[0] : row] if row - above[0] == len(above) else numbers[above]
            # Where only the sums stand out, the rest of the row may be rates or weighted means.
            sums = _chance(np.where(beyond, values, np.nan), others, 1)
            whole_row = beyond.sum() == np.isfinite(values).sum()
            summed = sums < (np.inf if whole_row else 1e-2)
            if summed or _chance(values, others, 1) < (1e-2 if odd else 1e-6):
                found[row] = False
    # A word that is once no summary, such as "average", is an answer wherever it stands.
    return {x: sure for x, sure in found.items() if labels.get(x) not in doubted or x - 1 in found}


def _labels(sheet: Sheet, words: Mapping[int, BoolArray]) -> dict[int, str]:
    """The rows with a label such as "Total" in one of the first columns that hold words."""
    labels: dict[int, str] = {}
    for j, text in ((j, sheet.text[j]) for j in list(words)[:3]):
        # A long table that has summaries has one near its top or its bottom.
        if any(map(_LABEL.fullmatch, {*text[:_NEAR_END], *text[-_NEAR_END:]})):
            marked = np.array([bool(_LABEL.fullmatch(cell)) for cell in text.cells])
            rows = np.flatnonzero(marked[text.codes] & words[j])
            # A word on many rows, such as "average" or "M", is an answer.
            uses, most = Counter(text[rows]), max(1, min(_NEAR_END, len(text.codes) // 4))
            labels = {row: text[row] for row in rows.tolist() if uses[text[row]] <= most} | labels
    return labels


def _is_odd(sheet: Sheet, words: Mapping[int, BoolArray], row: int, above: IntArray) -> bool:
    """Whether a row is set off, lacks the identifier that others have, or breaks their pattern."""
    if len(above) < 2:
        return False
    lacks_number = np.isnan(sheet.numbers[row, 0]) and not np.isnan(sheet.numbers[above, 0]).any()
    if sheet.is_set_off(row) or lacks_number or not words:
        return bool(sheet.is_set_off(row) or lacks_number)
    *usual, own = (shape_of(cell.strip()) for cell in sheet.text[min(words)][np.append(above, row)])
    numbered = len({*usual}) == 1 and "0" in usual[0]  # P01, P02 and so on
    return own not in usual and (numbered or not own or not any(usual))


def _chance(values: FloatArray, others: FloatArray, share: float, *, every: bool = False) -> float:
    """About how often an ordinary row would come this close to the sums or the means of `others`.

    Infinite unless a `share` of its numbers do. With `every`, the other usual statistics count too.
    """
    filled = np.isfinite(values)
    if len(others) < 2 or not filled.any():
        return np.inf
    values, others = values[filled], others[:, filled]
    with warnings.catch_warnings(action="ignore"):  # of a column without values
        n, sums, spread = np.isfinite(others).sum(0), np.nansum(others, 0), np.nanstd(others, 0)
        expected = [[sums, sums / n]]
        if every:
            expected += [[n], [spread, spread * np.sqrt(n / (n - 1))]]
            expected += [[each(others, axis=0)] for each in (np.nanmedian, np.nanmin, np.nanmax)]
    # A labelled row may be rounded further than the rows above it.
    shown = values[None] if every else np.vstack([values, others[:20]])
    decimals = np.sum([(np.abs(shown.round(x) - shown) > 1e-11).any(0) for x in range(10)], axis=0)
    slack = np.maximum(0.51 * 10.0**-decimals, 2e-4 * np.abs(values))
    matches = [(np.abs(np.array(each) - values) <= slack).any(axis=0) for each in expected]
    chances = np.fmin(1, 2 * slack / spread)
    return min((chances[near].prod() for near in matches if near.mean() >= share), default=np.inf)
