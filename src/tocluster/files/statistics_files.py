"""SPSS, Stata and SAS files, and what their value labels say."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, BinaryIO

import numpy as np

from tocluster._core.prose import listing, quoted
from tocluster.files import limits
from tocluster.files.answers import in_order, is_non_answer
from tocluster.files.cells import as_text
from tocluster.files.frames import from_frame
from tocluster.files.options import Options
from tocluster.files.sheet import Table


def read_statistics_file(stream: BinaryIO, kind: str, options: Options) -> Table:
    """The table in a file of pyreadstat's `kind`. What the file declares missing arrives as NaN."""
    import pyreadstat

    reader = getattr(pyreadstat, f"read_{kind}")
    settings = {"encoding": options.encoding} if options.encoding and kind != "por" else {}
    _, about = reader(stream, metadataonly=True, **settings)
    limits.check_cells(about.number_rows or 0, about.number_columns)
    stream.seek(0)
    frame, about = reader(stream, **settings)
    limits.check_cells(*frame.shape)  # some formats do not say how many rows they have
    table = from_frame(frame)
    labels = {j: about.variable_value_labels.get(name) for j, name in enumerate(frame.columns)}
    labels = {j: labels[j] for j in labels if labels[j] and j not in table.text}
    # SPSS calls any short scale nominal, but a scale's items share their labels.
    uses = Counter(tuple(each.values()) for each in labels.values())
    for j, each in labels.items():
        nominal = about.variable_measure.get(frame.columns[j]) == "nominal"
        if nominal and uses[tuple(each.values())] == 1 and _are_names(each, table.numbers[:, j]):
            table.declared[j] = "category"
    if labels:
        _blank_non_answers(table, labels, options)
    return table


def _are_names(labels: Mapping[Any, str], values: np.ndarray) -> bool:
    """Whether every value has a label, and the labels are no ordered answers."""
    return {*values[~np.isnan(values)].tolist()} <= labels.keys() and not in_order(labels.values())


def _blank_non_answers(
    table: Table, labels: Mapping[int, Mapping[Any, str]], options: Options
) -> None:
    """Make missing what is labelled "Refused" or the like, though nobody declared it missing."""
    table.numbers, found = table.numbers.copy(), []  # the user's own frame keeps its codes
    for j, each in labels.items():
        if "none" in options.missing_words(table.names[j]):
            continue
        for code, label in each.items():
            if is_non_answer(label) and (rows := table.numbers[:, j] == code).any():
                table.numbers[rows, j] = np.nan
                found.append(f"{as_text(code)} ({quoted(label)}) in {quoted(table.names[j])}")
    if found:
        table.notes = (f"Taken as missing, by their labels: {listing(found, 4)}.",)
