"""Rows that sum up other rows. A label raises the question, and arithmetic answers it."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster.data.cells import as_text, shape_of
from tocluster.data.table import Table


def _deviations(rows: FloatArray) -> FloatArray:
    return np.array([np.nanstd(rows, axis=0, ddof=ddof) for ddof in (0, 1)])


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
    f"{_TOTAL}|{_MEAN}|all|alle|m|media|ø": _sums_or_means,
    rf"{_SPREAD}|sd|s\.d": _deviations,
    "median|mdn": lambda rows: np.nanmedian(rows, axis=0),
    "min|minimum": lambda rows: np.nanmin(rows, axis=0),
    "max|maximum": lambda rows: np.nanmax(rows, axis=0),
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
_MOST_LABELS, _MOST_AT_END = 2000, 12


def find_summaries(table: Table, words: Mapping[int, BoolArray], keep: BoolArray) -> list[int]:
    """The summaries among the rows in `keep`; `words` marks the words of each column with any."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # columns of NaN
        labels = _labels(table, words, keep)
        at_end = _block_at_end(table, words, labels, np.flatnonzero(keep))
        body = keep.copy()
        body[[*labels, *at_end]] = False
        within = {row: label for row, label in labels.items() if row not in at_end}
        return sorted([*_subtotals(table, within, np.flatnonzero(body)), *at_end])


def ends_in_sums(numbers: FloatArray) -> bool:
    """Whether the last row is the sum of the others in every column that it fills."""
    if len(numbers) < 5:
        return False
    last, above = numbers[-1], numbers[:-1]
    with np.errstate(over="ignore", invalid="ignore"):
        if abs(above[:, -1].sum() - last[-1]) > 0.51 + 2e-4 * abs(last[-1]):  # cheap, and usual
            return False
        sums = np.sum(above, axis=0, where=np.isfinite(above))
        outside = np.abs(last) > 1.5 * np.fmax.reduce(np.abs(above), axis=0)
        return bool(outside.any()) and _agrees(last, sums, share=1)


def _labels(
    table: Table, words: Mapping[int, BoolArray], keep: BoolArray
) -> dict[int, re.Match[str]]:
    """The rows with a label such as "Total" in one of the first columns that hold words."""
    labels: dict[int, re.Match[str]] = {}
    for j in list(words)[:3]:
        cells = table.text[j].tolist()
        distinct = {cell for cell in set(cells) if type(cell) is str and not cell[-1:].isdigit()}
        matches = {match.string: match for match in filter(None, map(_LABEL.fullmatch, distinct))}
        rows = [row for row, cell in enumerate(cells) if cell in matches] if matches else []
        # A word on many rows, such as "average" or "M", is an answer.
        uses = Counter(cells[row] for row in rows)
        most = max(1, min(_MOST_LABELS, len(cells) // 4))
        labels = {r: matches[cells[r]] for r in rows if keep[r] and uses[cells[r]] <= most} | labels
    return dict(sorted(labels.items()))


def _statistic(label: re.Match[str], rows: FloatArray) -> FloatArray:
    return list(_STATISTICS.values())[(label.lastindex or 1) - 1](rows)


def _block_at_end(
    table: Table, words: Mapping[int, BoolArray], labels: dict[int, re.Match[str]], rows: IntArray
) -> list[int]:
    """The first of the last few rows that sums up those above it, and the rows that follow it."""
    plain = rows[~np.isin(rows, list(labels))] if labels else rows
    for position in range(max(2, len(rows) - _MOST_AT_END), len(rows)):
        row = int(rows[position])
        above = plain[: np.searchsorted(plain, row)]
        odd = _is_odd(table, words, row, above)
        if len(above) < 2 or not (row in labels or odd or position >= len(rows) - 2):
            continue
        whole = above[-1] - above[0] + 1 == len(above)
        others = table.numbers[above[0] : above[-1] + 1] if whole else table.numbers[above]
        values, after = table.numbers[row], rows[position + 1 :].tolist()
        if row in labels:
            is_summary = _agrees(values, _statistic(labels[row], others))
            if _PLAIN_LABEL.fullmatch(labels[row].string):  # perhaps out of date, or weighted
                beyond = (values > np.nanmax(others, axis=0)) | (values < np.nanmin(others, axis=0))
                is_summary |= (odd or beyond.mean() > 0.5) and all(r in labels for r in after)
            elif is_summary and not odd:  # Max, who happens to be the tallest
                is_summary = _chance(values, others) < 1e-3 and (labels[row].lastindex or 1) < 4
                is_summary |= len(after) > 0 and all(r in labels for r in after)
        else:
            expected = _sums_or_means(others)[:2]
            is_summary = _agrees(values, expected, share=1) and len(above) > 3
            is_summary = is_summary and _chance(values, others) < (1e-2 if odd else 1e-6)
            is_summary = is_summary or (whole and ends_in_sums(table.numbers[above[0] : row + 1]))
        if is_summary:
            # Where identifiers follow a pattern, one that keeps to it was added after the totals.
            numbered = _are_numbered(table, words, above)
            return [
                row,
                *(
                    r
                    for r in after
                    if not numbered or r in labels or _is_odd(table, words, r, above)
                ),
            ]
    return []


def _subtotals(table: Table, labels: dict[int, re.Match[str]], body: IntArray) -> list[int]:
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
        # Max or N counts only in the company of a total or a mean.
        leads = label.lastindex == 1 and _chance(table.numbers[row], observations) < 0.05
        if label.string not in doubted and (
            leads or _PLAIN_LABEL.fullmatch(label.string) or row - 1 in found
        ):
            found.append(row)
    return found


def _first_labels(table: Table, words: Mapping[int, BoolArray], rows: IntArray) -> list[str]:
    return [as_text(cell) for cell in table.text[min(words)][rows]] if words else []


def _are_numbered(table: Table, words: Mapping[int, BoolArray], rows: IntArray) -> bool:
    """Whether the rows' identifiers are like P01, P02 and so on, all with the same start."""
    shapes = {shape_of(label) for label in _first_labels(table, words, rows[-200:])}
    return len(shapes) == 1 and "0" in shapes.pop()


def _is_odd(table: Table, words: Mapping[int, BoolArray], row: int, above: IntArray) -> bool:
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
    return np.maximum(0.51 * 10.0**-decimals, 2e-4 * np.abs(values))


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
    spread = np.nanstd(others[:2000, filled], axis=0)
    return float(np.prod(np.fmin(1, 2 * _slack(values[filled]) / spread)))
