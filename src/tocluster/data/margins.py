"""Rows that are no observations: totals, footnotes, section titles and repeated headers."""

import re
import warnings
from collections.abc import Callable, Mapping

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray
from tocluster.data.cells import as_text, fold, is_bound
from tocluster.data.layout import clean_name
from tocluster.data.parsing import Parsed
from tocluster.data.prose import listing, quoted
from tocluster.data.table import Table


def _deviations(rows: FloatArray) -> FloatArray:
    return np.array([np.nanstd(rows, axis=0, ddof=ddof) for ddof in (0, 1)])


def _counts(rows: FloatArray) -> FloatArray:
    return np.array([np.isfinite(rows).sum(axis=0), np.full(rows.shape[1], len(rows))], dtype=float)


def _sums_or_means(rows: FloatArray) -> FloatArray:
    return np.array([np.nansum(rows, axis=0), np.nanmean(rows, axis=0), *_counts(rows)])


_TOTAL = r"(?:grand |sub-?)?totals?|total[ei]|totaa?l[t]?|totaux|sums?|summe|somme|suma|gesamt\w*"
_TOTAL += r"|insgesamt|ergebnis|zwischensumme|итого|合计|合計|σ|∑"
_MEAN = r"means?|averages?|avg|mittelwert|durchschnitt|moyenne|promedio|gemiddelde|overall"
_SPREAD = r"std\.? ?dev\w*\.?|st\.? ?dev\w*\.?|std\.?|standard ?(?:deviation|abweichung)"
_STATISTICS: dict[str, Callable[[FloatArray], FloatArray]] = {
    f"{_TOTAL}|{_MEAN}|all|alle|m|media|ø": _sums_or_means,
    f"{_SPREAD}|sd|s\\.d\\.": _deviations,
    "median|mdn": lambda rows: np.nanmedian(rows, axis=0),
    r"min\.?|minimum": lambda rows: np.nanmin(rows, axis=0),
    r"max\.?|maximum": lambda rows: np.nanmax(rows, axis=0),
    "n|count|anzahl": _counts,
    "sem?|standard error": lambda rows: _deviations(rows) / np.sqrt(_counts(rows)[0]),
    "var|variance": lambda rows: _deviations(rows) ** 2,
}
# "Total", "Mean (n = 24)", "Site A total": one group for each of the statistics.
_LABEL = re.compile(
    rf"\W*(?:.* (?=(?:{_TOTAL}|{_MEAN})\W*$))?(?:{'|'.join(f'({key})' for key in _STATISTICS)})"
    r"(?:\W.*)?",
    re.IGNORECASE | re.DOTALL,
)
# Max is also a name, and SD a state, but these can hardly be anything else.
_PLAIN_LABEL = re.compile(rf"\W*(?:{_TOTAL}|{_MEAN}|{_SPREAD}|median)\W*(?:\(.*\))?", re.IGNORECASE)
_MOST_LABELS = 2000


def find_margins(table: Table, parsed: Mapping[int, Parsed]) -> tuple[BoolArray | None, list[str]]:
    """Which rows are observations (None for all of them), and notes on the others."""
    if not parsed and table.lines is None:
        if not _is_bare_total(table.numbers):
            return None, []
        return np.arange(len(table.numbers)) < len(table.numbers) - 1, [
            f"Left out the totals or other summaries: {table.place(len(table.numbers) - 1)}."
        ]
    keep = np.ones(len(table.numbers), dtype=bool)
    notes = []

    def leave_out(rows: list[int], what: str) -> None:
        keep[rows] = False
        shown = [table.place(row) + _label_note(table, parsed, row) for row in rows]
        notes.extend([f"Left out {what}: {listing(shown, 4)}."] if rows else [])

    if table.lines is not None:
        empty, repeats, remarks = _rows_without_data(table, parsed)
        keep[empty] = False
        leave_out(repeats, "the header where it is repeated")
        leave_out(remarks, "the footnotes or remarks")
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # columns of NaN
        leave_out(_summaries(table, parsed, keep), "the totals or other summaries")
    return None if keep.all() else keep, notes


def _words_in(table: Table, parsed: Mapping[int, Parsed], row: int) -> dict[int, str]:
    return {j: as_text(table.text[j][row]) for j in sorted(parsed) if parsed[j].is_word[row]}


def _label_note(table: Table, parsed: Mapping[int, Parsed], row: int) -> str:
    words = _words_in(table, parsed, row)
    return f" ({quoted(', '.join(words.values()))})" if words else ""


def _rows_without_data(
    table: Table, parsed: Mapping[int, Parsed]
) -> tuple[list[int], list[int], list[int]]:
    """The rows that are empty, that repeat the header, and that are prose."""
    is_number = ~np.isnan(table.numbers)
    numbers, in_column = is_number.sum(axis=1), is_number.sum(axis=0)
    if not numbers.any():
        return [], [], []
    has_numbers = numbers > 0
    numeric = {j for j in parsed if in_column[j] > (parsed[j].is_word & has_numbers).sum()}
    misplaced = sum((parsed[j].is_word for j in numeric), np.zeros(len(numbers), dtype=int))
    last = np.flatnonzero(numbers >= np.maximum(misplaced, 1)).max(initial=-1)
    header = [fold(name) for name in table.names]
    empty, repeats, remarks = [], [], []
    for row in np.flatnonzero(~has_numbers | (misplaced > 0)).tolist():
        words = _words_in(table, parsed, row)
        if not words:
            if not any(as_text(cells[row]) for cells in table.text.values()) and _is_set_off(
                table, row
            ):
                empty.append(row)
        elif any(is_bound(word) for word in words.values()):
            continue
        elif numeric & words.keys() and all(fold(clean_name(words[j])) == header[j] for j in words):
            repeats.append(row)
        elif row > last and (misplaced[row] or _is_set_off(table, last + 1)):
            if not has_numbers[row] or _is_set_off(table, last + 1):
                remarks.append(row)
        elif not has_numbers[row] and _is_remark(words, numeric, len(in_column.nonzero()[0])):
            remarks.append(row)
    return empty, repeats, remarks


def _is_remark(words: dict[int, str], numeric: set[int], n_numeric: int) -> bool:
    """Whether a row of words alone is prose, and not an observation without values."""
    column, word = next(iter(words.items()))
    if word.startswith(("#", "*", "//")):
        return True
    return len(words) == 1 and (n_numeric > 1 if column in numeric else word.count(" ") > 2)


def _is_set_off(table: Table, row: int) -> bool:
    """Whether an empty line comes before this row, in a table that has few of them."""
    if table.lines is None or not 0 < row < len(table.lines):
        return False
    usual = (table.lines[row - 1] - table.lines[0]) / max(row - 1, 1)
    return bool(table.lines[row] - table.lines[row - 1] > 1.5 * max(usual, 1))


def _summaries(table: Table, parsed: Mapping[int, Parsed], keep: BoolArray) -> list[int]:
    """The rows that sum up others. A label raises the question, and arithmetic answers it."""
    labels = _summary_labels(table, parsed, keep)
    body = keep.copy()
    body[list(labels)] = False
    rows = np.flatnonzero(body)
    if len(rows) < 2:
        return []
    found = _unlabelled_summaries(table, parsed, rows)
    rows = rows[: len(rows) - len(found)]
    if not labels:
        return found
    observations = table.numbers[rows]
    bounds = np.searchsorted(rows, sorted(labels))
    overall: dict[int, FloatArray] = {}
    by_label: dict[str, list[bool]] = {}
    for row, label in labels.items():
        which = int(label.lastindex or 1) - 1
        statistic, values = list(_STATISTICS.values())[which], table.numbers[row]
        if which not in overall:
            overall[which] = statistic(observations)
        end = int(np.searchsorted(rows, row))
        section = observations[bounds[bounds < end].max(initial=0) : end]
        agrees = _agrees(values, overall[which]) or (
            len(section) > 1 and _agrees(values, statistic(section))
        )
        by_label.setdefault(fold(label.string), []).append(agrees)
    for row, label in labels.items():
        votes = by_label[fold(label.string)]
        at_end = row > rows[-1]
        plain = len(votes) == 1 and _PLAIN_LABEL.fullmatch(label.string) is not None
        if (all(votes) and (at_end or row < rows[0] or label.lastindex == 1)) or (
            at_end
            and (plain or (len(votes) == 1 and row - 1 in found))
            and _stands_out(table, parsed, row, rows)
        ):
            found.append(row)
    return sorted(found)


def _summary_labels(
    table: Table, parsed: Mapping[int, Parsed], keep: BoolArray
) -> dict[int, re.Match[str]]:
    """The rows with a label such as "Total" in one of the first columns that hold words."""
    labels: dict[int, re.Match[str]] = {}
    for j in [j for j in sorted(parsed) if parsed[j].is_word.any()][:3]:
        cells = table.text[j]
        words = {cell for cell in cells[parsed[j].is_word].tolist() if type(cell) is str}
        matches = {match.string: match for match in filter(None, map(_LABEL.fullmatch, words))}
        rows = [row for row, cell in enumerate(cells) if cell in matches] if matches else []
        # A word on many rows, such as "average" or "M", is an answer.
        uses = dict.fromkeys(matches, 0)
        for row in rows:
            uses[cells[row]] += 1
        most = 1 if len(rows) > _MOST_LABELS else max(1, len(cells) // 4)
        for row in rows:
            if keep[row] and uses[cells[row]] <= most and len(labels) < _MOST_LABELS:
                labels.setdefault(row, matches[cells[row]])
    return dict(sorted(labels.items()))


def _unlabelled_summaries(
    table: Table, parsed: Mapping[int, Parsed], rows: np.ndarray
) -> list[int]:
    """Last rows that hold sums, or means and the like where they lack the usual identifier."""
    for n_last in (3, 2, 1):
        body, last = rows[:-n_last], rows[-n_last:].tolist()
        if len(body) < 4:
            continue
        gaps = np.isnan(table.numbers[last, 0]).all() and not np.isnan(table.numbers[body, 0]).any()
        unnamed = any(p.is_word[body].all() and not p.is_word[last].any() for p in parsed.values())
        if unnamed or (gaps and 0 not in parsed) or _is_set_off(table, last[0]):
            observations = table.numbers[body]
            expected = np.vstack([f(observations) for f in list(_STATISTICS.values())[:3]])
            if all(_agrees(table.numbers[row], expected, share=1) for row in last):
                return last
    whole = rows[-1] - rows[0] + 1 == len(rows)
    span = table.numbers[rows[0] : rows[-1] + 1] if whole else table.numbers[rows]
    return [int(rows[-1])] if _is_bare_total(span) else []


def _is_bare_total(numbers: FloatArray) -> bool:
    """Whether the last row is the sum of the others in every column that it fills."""
    if len(numbers) < 5:
        return False
    last, above = numbers[-1], numbers[:-1]
    with np.errstate(over="ignore", invalid="ignore"):
        if abs(above[:, -1].sum() - last[-1]) > 0.5:  # nearly always, and cheap
            return False
        sums = np.nansum(above, axis=0)
        outside = np.abs(last) > 2 * np.fmax.reduce(np.abs(above), axis=0)
        return bool(outside.any()) and _agrees(last, sums, share=1)


def _agrees(values: FloatArray, expected: FloatArray, share: float = 0.6) -> bool:
    """Whether enough of a row's numbers are one of the `expected`, as far as they are rounded."""
    filled = np.isfinite(values)
    values, expected = values[filled], np.atleast_2d(expected)[:, filled]
    decimals = [len(f"{value:.10f}".rstrip("0").partition(".")[2]) for value in values]
    # The rows above may be rounded too.
    slack = np.maximum(0.51 * 10.0 ** -np.array(decimals), 2e-4 * np.abs(values))
    return bool(len(values) and (np.abs(expected - values) <= slack).any(axis=0).mean() >= share)


def _stands_out(table: Table, parsed: Mapping[int, Parsed], row: int, body: np.ndarray) -> bool:
    """Whether a row that is called a total, but does not add up, is still no observation."""
    others, values = table.numbers[body], table.numbers[row]
    low, high = np.nanmin(others, axis=0), np.nanmax(others, axis=0)
    if _is_set_off(table, body[-1] + 1) or (np.maximum(low - values, values - high) > 0).any():
        return True
    # Names vary, so one of them may be Total; among P01, P02 and so on it is no identifier.
    column = min(_words_in(table, parsed, row))
    return all(re.search(r"\d", as_text(cell)) for cell in table.cells(column)[body[-50:]])
