"""From a table to a data set: choose the features, keep the complete rows, say what was done."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.errors import InputError, option
from tocluster._core.prose import count, listing, naming, quoted
from tocluster.files.cells import as_text
from tocluster.files.options import Options
from tocluster.files.sheet import Table
from tocluster.table import roles
from tocluster.table.codes import MISSING_CODES
from tocluster.table.columns import CONSTANT, Examiner
from tocluster.table.dataset import Column, Dataset, find_column
from tocluster.table.exports import added_columns
from tocluster.table.margins import find_margins
from tocluster.table.names import as_typed, find_columns, unique_names
from tocluster.table.parsing import parse_text

if TYPE_CHECKING:
    from pandas import DataFrame

_UNCHOSEN, _EXCLUDED, _LABELS = "not among the columns chosen", "as asked", "the known groups"


def to_dataset(table: Table, options: Options, source: str, path: str | None = None) -> Dataset:
    """Decide about every column and row of `table`."""
    if not table.numbers.size:
        raise InputError(f"There are no rows of data in {source}.")
    names, name_notes = unique_names(table.names)
    for name in options.missing.keys() - {None}:
        find_column(str(name), names, "missing")
    parsed = parse_text(table, names, options)
    keep, row_notes = find_margins(table, parsed)
    rows = np.arange(len(table.numbers)) if keep is None else np.flatnonzero(keep)
    if len(rows) < 2:
        raise InputError(f"There is {'only one row' if len(rows) else 'no row'} in {source}.")
    examiner = Examiner(table, names, parsed, rows, _take(table.numbers, rows), options)

    if any(table.names):
        table.declared |= dict.fromkeys(added_columns(table.names), "metadata")
    doubtful = _doubtful(examiner)
    features, left_out = _choose(examiner, doubtful)
    gaps = {}
    for j in filter(doubtful.__contains__, features):
        progress.stop_if_cancelled()
        if (absent := examiner.gaps(j)).any():
            gaps[j] = absent
    complete, gap_notes = _complete_rows(examiner, gaps, features)
    values = _take(examiner.numbers, complete, features)
    if gaps:
        flat = (values == values[0]).all(axis=0)
        for j in np.compress(flat, features).tolist():
            left_out[j] = Column(names[j], "constant", f"{CONSTANT} that is used", numeric=False)
        features, values = np.compress(~flat, features).tolist(), values.compress(~flat, axis=1)
    unused = tuple(left_out[j] for j in sorted(left_out))
    if not features:
        raise _no_features(table, unused, source)

    remarks = [(names[j], parsed[j].remark) for j in features if j in parsed] if parsed else []
    notes = [*table.notes, *name_notes, *row_notes, *_why(unused), *gap_notes]
    notes += [remark.replace("{}", group, 1) for remark, group in _grouped(remarks)]
    return Dataset(
        values=values,
        columns=tuple(names[j] for j in features) if left_out or options.columns else names,
        notes=tuple(notes),
        # A frame keeps its rows, so that positions in it stay the user's.
        rows=complete if table.lines is not None or keep is None else rows[complete],
        left_out=unused,
        source=source,
        path=path,
        n_rows_left_out=len(rows) - len(complete),
        header=names,
        table=partial(_user_table, examiner, left_out),
    )


def _no_features(table: Table, unused: tuple[Column, ...], source: str) -> InputError:
    message = f"There is no column of measurements in {source}. {' '.join(_why(unused))}"
    if len(unused) == 1 and table.line_word == "line" and unused[0].kind != "constant":
        message += f" If that is several columns, name the {option('separator')}."
    if any(column.reason == "categories" for column in unused):
        message += f" If categories are ordered answers, list them in {option('levels')}."
    return InputError(message)


def _take(numbers: FloatArray, rows: IntArray, columns: list[int] | None = None) -> FloatArray:
    """Those rows (in order) and columns, in C order, and without a copy where none is needed."""
    if rows[-1] - rows[0] + 1 == len(rows):
        numbers = numbers[rows[0] : rows[-1] + 1]
    if columns is None or columns == list(range(numbers.shape[1])):
        return numbers if len(numbers) == len(rows) else numbers[rows]
    if len(numbers) != len(rows):
        return numbers[rows[:, None], columns]
    if columns and columns == list(range(columns[0], columns[-1] + 1)):  # a slice copies faster
        return numbers[:, columns[0] : columns[-1] + 1].copy()
    return numbers.take(columns, axis=1)


def _doubtful(examiner: Examiner) -> set[int]:
    """The columns that need a closer look. The least and greatest values clear all the others."""
    table, n_rows = examiner.table, len(examiner.rows)
    if examiner.options.missing:
        return set(range(len(table.names)))
    doubtful = {*examiner.parsed, *table.declared}
    ends = _extreme(np.minimum, examiner.numbers), _extreme(np.maximum, examiner.numbers)
    for j, (name, low, high) in enumerate(zip(table.names, *ends, strict=True)):
        usable = -math.inf < low < high < math.inf
        coded = low in MISSING_CODES or high in MISSING_CODES
        # Row numbers are whole and all differ; dates are whole and large.
        counts = low % 1 == high % 1 == 0 and (high - low >= n_rows - 1 or low > 36_000)
        if not usable or coded or counts or (name and roles.is_suggestive(name)):
            doubtful.add(j)
    return doubtful


def _extreme(choose: np.ufunc, numbers: FloatArray) -> list[float]:
    # numpy is slow down the columns of a tall narrow table, so lay many rows side by side.
    n_rows, width = numbers.shape
    abreast = min(1000 // width, math.isqrt(n_rows))
    if n_rows > 1000 and abreast > 1:
        whole = n_rows - n_rows % abreast
        folded = choose.reduce(numbers[:whole].reshape(-1, abreast * width)).reshape(-1, width)
        numbers = np.concatenate([folded, numbers[whole:]])
    return list(choose.reduce(numbers).tolist())


def _choose(examiner: Examiner, doubtful: set[int]) -> tuple[list[int], dict[int, Column]]:
    """The features in the order wanted, and the other columns."""
    names, options = examiner.names, examiner.options
    wanted = dict.fromkeys(range(len(names)), False)
    refused: dict[int, str] = {}
    if options.columns is not None:
        wanted = find_columns(options.columns, names, "columns")
        if not wanted:
            raise InputError(f"{option('columns')} names no column.", option="columns")
        refused = {j: _UNCHOSEN for j in range(len(names)) if j not in wanted}
    if options.exclude is not None:
        refused |= dict.fromkeys(find_columns(options.exclude, names, "exclude"), _EXCLUDED)
    if options.labels is not None:
        refused[names.index(find_column(options.labels, names, "labels"))] = _LABELS
    left_out = {}
    for j in doubtful | refused.keys():
        progress.stop_if_cancelled()
        column = Column(names[j], "number")
        if j in doubtful:
            column = examiner.judge(j, named=j not in refused and wanted[j])
        if j in refused:
            left_out[j] = replace(column, reason=refused[j], excluded=True)
        elif not column.used:
            left_out[j] = column
    if len(left_out) == len(names):  # yes-or-no answers are the features where there are no others
        for j in examiner.parsed.keys() - refused.keys():
            if examiner.parsed[j].yes_or_no and left_out[j].numeric:
                del left_out[j]
    return [j for j in wanted if j not in left_out], left_out


def _complete_rows(
    examiner: Examiner, gaps: dict[int, BoolArray], features: list[int]
) -> tuple[IntArray, list[str]]:
    """The rows with a value in every feature, and a note on the rest."""
    n_rows, n_features = len(examiner.rows), len(features)
    if not gaps:
        return np.arange(n_rows), []
    complete = np.flatnonzero(~np.any(list(gaps.values()), axis=0))
    counts = {examiner.names[j]: int(absent.sum()) for j, absent in gaps.items()}
    worst = sorted(counts, key=counts.__getitem__, reverse=True)
    where = listing([f"{quoted(name)} ({counts[name]:,})" for name in worst], 6)
    lost = f"{n_rows - len(complete):,} of {count(n_rows, 'row')}"
    # Whoever asks for one column has no other to give up for the sake of the rows.
    asked = n_features == 1 and examiner.options.columns is not None
    n_filled = n_rows - _unused_rows(examiner, gaps, features)
    if len(complete) < 2 or (2 * len(complete) < n_filled and not asked):
        culprits = [name for name in worst if 2 * counts[name] > counts[worst[0]]]
        example = culprits if len(culprits) < min(n_features, 7) else worst[:1]
        raise InputError(
            f"{lost} have missing values, most of them in {where}. Leave out the worst columns, "
            f"as with {option('exclude', as_typed(example))}, or the incomplete rows.",
            option="exclude",
        )
    return complete, [f"Left out {lost} for missing values, in {where}."]


def _unused_rows(examiner: Examiner, gaps: dict[int, BoolArray], features: list[int]) -> int:
    """How many last rows were only prepared: with an identifier, or a formula's 0, but no data."""
    if len(gaps) < max(2, len(features) / 2):
        return 0
    n_gaps = np.sum(list(gaps.values()), axis=0)
    unused = 2 * n_gaps >= len(features)
    for j in features:
        unused &= np.nan_to_num(examiner.values(j)) == 0
    return int(unused[::-1].argmin())


def _why(columns: Iterable[Column]) -> list[str]:
    reasons = _grouped((column.name, column.reason) for column in columns)
    return [f"Left out {group}: {reason}." for reason, group in reasons]


def _grouped(remarks: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """Each remark once, with the names of all the columns that it is about."""
    groups = defaultdict(list)
    for name, remark in remarks:
        groups[remark].append(name)
    return [(remark, naming(names)) for remark, names in groups.items() if remark]


def _user_table(examiner: Examiner, left_out: dict[int, Column]) -> "DataFrame":
    """Every column: as numbers where they say all that the cells said, and otherwise as written."""
    import pandas as pd

    table, names = examiner.table, list(examiner.names)
    if table.frame is not None:
        return table.frame().set_axis(names, axis=1)
    rows = np.arange(len(table.numbers)) if table.lines is None else examiner.rows
    columns: dict[str, Any] = {}
    for j, name in enumerate(names):
        parsed, numbers = examiner.parsed.get(j), table.numbers[rows, j]
        is_code = j in left_out and left_out[j].kind in ("identifier", "category", "date")
        if parsed and is_code:  # 007 is not 7
            written = zip(table.text[j][rows], numbers.tolist(), strict=True)
            is_code = any(cell not in ("", as_text(number)) for cell, number in written)
        if parsed and (is_code or not parsed.faithful or parsed.is_word[rows].any()):
            columns[name] = pd.Series(table.cells(j)[rows], dtype=object)
        elif table.lines is not None and _are_whole(numbers[~np.isnan(numbers)]):
            columns[name] = pd.array(numbers, dtype="Int64" if np.isnan(numbers).any() else "int64")
        else:
            columns[name] = numbers
    return pd.DataFrame(columns)


def _are_whole(numbers: FloatArray) -> bool:
    return bool((np.abs(numbers) < 1e15).all() and not np.mod(numbers, 1).any())
