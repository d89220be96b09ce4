"""Rows that sum up other rows. A label raises the question, and arithmetic answers it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster.files.cells import as_text, shape_of
from tocluster.files.sheet import Sheet


def _deviations(rows: FloatArray) -> FloatArray:
    squares = _sums_or_means((rows - _sums_or_means(rows)[1]) ** 2)
    return np.array([np.sqrt(squares[0] / (squares[2] - ddof)) for ddof in (0, 1)])


def _medians(rows: FloatArray) -> FloatArray:
    return np.array(
        [np.median(c[np.isfinite(c)]) if np.isfinite(c).any() else np.nan for c in rows.T]
    )


def _counts(rows: FloatArray) -> FloatArray:
    return np.array([np.isfinite(rows).sum(axis=0), np.full(rows.shape[1], len(rows))], dtype=float)


def _sums_or_means(rows: FloatArray) -> FloatArray:
    sums = np.sum(rows, axis=0, where=np.isfinite(rows))
    counts = _counts(rows)
    return np.array([sums, sums / counts[0], *counts])


_TOTAL = (
    r"(?:grand |sub-?)?totals?|total[ei]|totaa?lt?|totaux|sums?|summe|somme|suma|gesamt\w*"
    r"|insgesamt|ergebnis|zwischensumme|итого|合计|合計|σ|∑"
)
_MEAN = r"means?|averages?|avg|mittelwert|durchschnitt|moyenne|promedio|gemiddelde|overall"
_SPREAD = r"std?\.? ?dev\w*|std|standard ?(?:deviation|abweichung)"
_STATISTICS: dict[str, Callable[[FloatArray], FloatArray]] = {
    f"{_TOTAL}|{_MEAN}|all|alle|m|mw|moy|m[eé]dia|ø": _sums_or_means,
    rf"{_SPREAD}|sd|s\.d|stabw|dp|[eé]cart.type": _deviations,
    "median|mdn": _medians,
    "min|minimum": lambda rows: np.fmin.reduce(rows, axis=0),
    "max|maximum": lambda rows: np.fmax.reduce(rows, axis=0),
    "n|count|anzahl": _counts,
    "sem?|standard error": lambda rows: _deviations(rows) / np.sqrt(_counts(rows)[0]),
    "var|variance": lambda rows: _deviations(rows) ** 2,
}
# "Total", "Mean (n = 24)" or "Site A total", with a group for each of the statistics.
_LABEL = re.compile(
    rf"\W*(?:.* (?=(?:{_TOTAL}|{_MEAN})\W*$))?(?:{'|'.join(f'({key})' for key in _STATISTICS)})"
    r"(?:\W.*)?",
    re.IGNORECASE | re.DOTALL,
)
# Max is also a name, and SD a state, but these can hardly be anything else.
_PLAIN_LABEL = re.compile(rf"\W*(?:{_TOTAL}|{_MEAN}|{_SPREAD}|median)\W*(?:\(.*\))?", re.IGNORECASE)
_MOST_LABELS, _MOST_AT_END, _NEAR_END = 2000, 12, 5000


def find_summaries(table: Sheet, words: Mapping[int, BoolArray], keep: BoolArray) -> list[int]:
    """The summaries among the rows in `keep`; `words` marks the words of each column with any."""
    labels = _labels(table, words, keep)
    at_end = _block_at_end(table, words, labels, np.flatnonzero(keep))
    body = keep.copy()
    body[[*labels, *at_end]] = False
    within = {row: label for row, label in labels.items() if row not in at_end}
    return sorted([*_subtotals(table, within, np.flatnonzero(body)), *at_end])


def may_end_in_sums(numbers: FloatArray) -> bool:
    """A quick first look at a table of numbers alone: does its last column end in its sum?"""
    last = numbers[-1, -1]
    return not abs(numbers[:-1, -1].sum() - last) > 0.51 + 2e-4 * abs(last)


def _labels(
    table: Sheet, words: Mapping[int, BoolArray], keep: BoolArray
) -> dict[int, re.Match[str]]:
    """The rows with a label such as "Total" in one of the first columns that hold words."""
    labels: dict[int, re.Match[str]] = {}
    for j in list(words)[:3]:
        cells = table.text[j][:]
        # A long table that has summaries has one near its top or its bottom.
        if not (matches := _matches([*cells[:_NEAR_END], *cells[-_NEAR_END:]])):
            continue
        matches = _matches(cells) if len(cells) > 2 * _NEAR_END else matches
        rows = [row for row, cell in enumerate(cells) if cell in matches]
        # A word on many rows, such as "average" or "M", is an answer.
        uses = Counter(cells[row] for row in rows)
        most = max(1, min(_MOST_LABELS, len(cells) // 4))
        labels = {r: matches[cells[r]] for r in rows if keep[r] and uses[cells[r]] <= most} | labels
    return dict(sorted(labels.items()))


def _matches(cells: Iterable[object]) -> dict[str, re.Match[str]]:
    words = (cell for cell in set(cells) if isinstance(cell, str))
    return {match.string: match for match in filter(None, map(_LABEL.fullmatch, words))}


def _statistic(label: re.Match[str], rows: FloatArray) -> FloatArray:
    return list(_STATISTICS.values())[(label.lastindex or 1) - 1](rows)


def _block_at_end(
    table: Sheet, words: Mapping[int, BoolArray], labels: dict[int, re.Match[str]], rows: IntArray
) -> list[int]:
    """The first of the last few rows that sums up those above it, and the statistics after it."""
    plain = rows[~np.isin(rows, list(labels))] if labels else rows
    uses = Counter(label.string for label in labels.values())
    for position in range(max(2, len(rows) - _MOST_AT_END), len(rows)):
        row, after = int(rows[position]), rows[position + 1 :].tolist()
        above = plain[: np.searchsorted(plain, row)]
        odd = _is_odd(table, words, row, above)
        if len(above) < 2 or not (row in labels or odd or len(after) < 2):
            continue
        whole = above[-1] - above[0] + 1 == len(above)
        others = table.numbers[above[0] : above[-1] + 1] if whole else table.numbers[above]
        if row not in labels:
            found = _is_bare_summary(table.numbers[row], others, odd=odd)
        else:
            n_after = len(after) if all(later in labels for later in after) else None
            found = uses[labels[row].string] == 1 and _is_summary(
                labels[row], table.numbers[row], others, odd=odd, n_after=n_after
            )
        if found:
            # What follows is a statistic too, unless it looks like an observation added later.
            low, high = np.fmin.reduce(others), np.fmax.reduce(others)
            numbers = table.numbers[after]
            far = (np.maximum(low - numbers, numbers - high) > (high - low) / 4).any(axis=1)
            far &= not _are_numbered(table, words, above)
            unlike = [later in labels or _is_odd(table, words, later, above) for later in after]
            return [row, *np.compress(far | np.array(unlike, dtype=bool), after).tolist()]
    return []


def _is_summary(
    label: re.Match[str], values: FloatArray, others: FloatArray, *, odd: bool, n_after: int | None
) -> bool:
    """Whether a row is what its label says. `n_after` counts the rows below, if all have labels."""
    agrees = _agrees(values, _statistic(label, others))
    if _PLAIN_LABEL.fullmatch(label.string):
        # A total that is out of date, or a weighted mean, does not add up; nor does a firm's name.
        beyond = (values > np.fmax.reduce(others)) | (values < np.fmin.reduce(others))
        return agrees or (n_after is not None and (odd or bool(beyond.mean() > 0.5)))
    # Max may happen to be the tallest, so he needs more than agreement.
    return agrees and (odd or bool(n_after) or _chance(values, others) < 1e-3)


def _is_bare_summary(values: FloatArray, others: FloatArray, *, odd: bool) -> bool:
    """Whether a row without a telling label holds the sums or the means of the `others`."""
    filled = np.flatnonzero(np.isfinite(values))
    if len(others) < 4 or not len(filled):
        return False
    for j in filled:
        if not _agrees(values[[j]], _sums_or_means(others[:, [j]])[:2]):
            return False
    if odd:
        return _is_beyond(values, others) or _chance(values, others) < 1e-2
    if _is_beyond(values, others):
        # An outlier may come near the sums; only they match as finely as the columns are written.
        finest = np.min([_slack(np.nan_to_num(row)) for row in [values, *others[:20]]], axis=0)
        slack = np.where(finest > 0.5, finest, finest * np.sqrt(len(others))) + 2e-4 * np.abs(
            values
        )
        return not (np.abs(_sums_or_means(others)[0] - values) > slack).any()
    # Among whole answers from 1 to 5, many an ordinary row equals the rounded means.
    return _chance(values, others) < 1e-6


def _is_beyond(values: FloatArray, others: FloatArray) -> bool:
    return bool((np.abs(values) > 1.5 * np.fmax.reduce(np.abs(others))).any())


def _subtotals(table: Sheet, labels: dict[int, re.Match[str]], body: IntArray) -> list[int]:
    """The labelled rows that sum up the section above them, or the whole table."""
    if not labels or len(body) < 2:
        return []
    observations, ends = table.numbers[body], np.searchsorted(body, list(labels))
    overall = {label.lastindex: label for label in labels.values()}
    expected = {key: _statistic(label, observations) for key, label in overall.items()}
    doubted = set()
    for (row, label), end in zip(labels.items(), ends, strict=True):
        values, section = table.numbers[row], observations[ends[ends < end].max(initial=0) : end]
        of_all = (end == 0 or end == len(body)) and _agrees(values, expected[label.lastindex])
        if not (of_all or (len(section) > 1 and _agrees(values, _statistic(label, section)))):
            doubted.add(label.string)
    found: list[int] = []
    for row, label in labels.items():
        # Whole answers often equal a rounded mean, and Max or N counts only after a summary.
        is_total = re.search(rf"\b(?:{_TOTAL})\b", label.string, re.IGNORECASE)
        is_plain = label.lastindex == 1 or _PLAIN_LABEL.fullmatch(label.string)
        leads = is_total or (is_plain and _chance(table.numbers[row], observations) < 0.02)
        if label.string not in doubted and (leads or row - 1 in found):
            found.append(row)
    return found


def _first_labels(table: Sheet, words: Mapping[int, BoolArray], rows: IntArray) -> list[str]:
    return [as_text(cell) for cell in table.text[min(words)][rows]] if words else []


def _are_numbered(table: Sheet, words: Mapping[int, BoolArray], rows: IntArray) -> bool:
    """Whether the rows' identifiers are like P01, P02 and so on, all with the same start."""
    shapes = {shape_of(label) for label in _first_labels(table, words, rows[-200:])}
    return len(shapes) == 1 and "0" in shapes.pop()


def _is_odd(table: Sheet, words: Mapping[int, BoolArray], row: int, above: IntArray) -> bool:
    """Whether a row is set off, lacks the identifier that others have, or breaks their pattern."""
    if len(above) < 2:
        return False
    recent = above[-200:]
    if table.is_set_off(row):
        return True
    if np.isnan(table.numbers[row, 0]) and not np.isnan(table.numbers[recent, 0]).any():
        return True
    if not words:
        return False
    *usual, own = map(shape_of, _first_labels(table, words, np.append(recent, row)))
    return own not in usual and (_are_numbered(table, words, above) or not own or not any(usual))


def _slack(values: FloatArray) -> FloatArray:
    """How far each may be from what it was rounded from. The rows above may be rounded too."""
    decimals = np.array([len(f"{value:.10f}".rstrip("0").partition(".")[2]) for value in values])
    slack: FloatArray = np.maximum(0.51 * 10.0**-decimals, 2e-4 * np.abs(values))
    return slack


def _agrees(values: FloatArray, expected: FloatArray, share: float = 0.6) -> bool:
    """Whether enough of a row's numbers are one of those `expected` in their column."""
    filled = np.isfinite(values)
    if not filled.any():
        return False
    near = np.abs(np.atleast_2d(expected)[:, filled] - values[filled]) <= _slack(values[filled])
    return bool(near.any(axis=0).mean() >= share)


def _chance(values: FloatArray, others: FloatArray) -> float:
    """About how often an ordinary row would come this close to given numbers."""
    filled = np.isfinite(values)
    spread = _deviations(others[:2000, filled])[0]
    return float(np.prod(np.fmin(1, 2 * _slack(values[filled]) / spread)))
