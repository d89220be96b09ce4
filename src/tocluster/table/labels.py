"""Groups that the user already has."""

from typing import Any, NamedTuple

import numpy as np

from tocluster._core.arrays import IntArray
from tocluster._core.errors import InputError, option
from tocluster._core.prose import count, quoted
from tocluster.files.cells import as_text, fold, is_missing, parse_number
from tocluster.table.answers import naturally
from tocluster.table.codes import MISSING_CODES
from tocluster.table.source import Source


class Labels(NamedTuple):
    codes: IntArray
    """Each row's group, counted from 0; -1 for none."""
    names: tuple[str, ...]
    notes: tuple[str, ...] = ()

    def tidied(self) -> "Labels":
        """Without the groups that no row has, and with a note on the rows that have none."""
        used = np.unique(self.codes[self.codes >= 0])
        codes = np.where(self.codes < 0, -1, np.searchsorted(used, self.codes))
        lacking = int((codes < 0).sum())
        note = f"{count(lacking, 'row has', 'rows have')} no label."
        notes = (*self.notes, note) if lacking else self.notes
        return Labels(codes, tuple(self.names[i] for i in used), notes)


def labels_in(source: Source, j: int) -> Labels:
    """The groups in a column, for each observation."""
    name, declared = source.names[j], source.options.missing_words(source.names[j])
    cells = {cell.strip() for cell in source.cells(j).cells}
    marks = {cell for cell in cells if is_missing(cell) and any(map(str.isalpha, cell))}
    # NA is a region too, unless it stands among numbers or marks this file's gaps elsewhere.
    real = set()
    if marks and not all(map(parse_number, cells - marks - {""})):
        real = {mark for mark in marks if fold(mark) not in {*declared, "nan", "<na>", "#n/a"}}
        real -= _marks_among_numbers(source, j)
    levels, values = source.categories(j, real=sorted(real))
    doubtful = [x for x in levels if x in real or (x[0] in "-9" and _is_code(x))]
    notes = tuple(
        f"In {quoted(name)}, {quoted(level)} is taken as a group. If it means that a row has none, "
        f"add {source.options.adding('missing', f'{name}={level}')}."
        for level in doubtful
        if "none" not in declared and len(levels) < 50
    )
    labelled = {as_text(code): label for code, label in source.declared(j).labels.items()}
    names = tuple(labelled.get(level, level) for level in levels)
    codes = np.nan_to_num(values, nan=-1).astype(np.int64)
    return Labels(codes, names if len({*names}) == len(names) else tuple(levels), notes)


def _is_code(level: str) -> bool:
    number = parse_number(level)
    return number is not None and number.point != 9 and number.point in MISSING_CODES


def _marks_among_numbers(source: Source, own: int) -> set[str]:
    empty = np.isnan(source.sheet.numbers)
    gaps = empty.any(axis=0) & ~empty.all(axis=0) & (np.arange(empty.shape[1]) != own)
    if not gaps.any():
        return set()
    written = source.sheet.frame().iloc[:, np.flatnonzero(gaps)].to_numpy(dtype=object)
    return {*map(as_text, written[empty[:, gaps]])}


def labels_given(given: Any, source: Source, n_used: int, keyword: str) -> Labels:
    """The groups in a sequence with a label for each used row, or for each of the user's rows."""
    import pandas as pd

    if isinstance(given, pd.Series) and source.sheet.lines is None and source.sheet.written:
        index = source.sheet.frame().index
        if not index.equals(given.index) and set(index) == set(given.index):
            raise InputError(
                f"{option(keyword)} has the index of the data in another order. To match rows by "
                "index, pass labels.reindex(data.index); to match by position, labels.to_numpy().",
                option=keyword,
            )
    cells = np.asarray(given, dtype=object)
    if cells.shape == (source.places[-1] + 1,) != (n_used,):
        cells = cells[source.positions]
    if cells.shape not in ((n_used,), (len(source.rows),)):
        raise InputError(
            f"{option(keyword)} must be a column's name, or one label for each of the "
            f"{n_used:,} rows, not an array of shape {cells.shape}.",
            option=keyword,
        )
    codes, distinct = pd.factorize(cells)
    texts = [as_text(cell) for cell in distinct]
    absent = {text for text in texts if not text or fold(text) in source.options.missing_words("")}
    notes = []
    # Clustering programs count from 0, and give -1 to the rows in no cluster.
    if {"-1", "0"} <= {*texts} and all(text.isdigit() for text in {*texts} - absent - {"-1"}):
        absent.add("-1")
        notes.append("The label -1 is taken to mean that a row is in no cluster.")
    names = sorted({*texts} - absent, key=naturally)
    position = {name: i for i, name in enumerate(names)}
    renumbered = np.array([*(position.get(text, -1) for text in texts), -1])
    return Labels(renumbered[codes], tuple(names), tuple(notes))
