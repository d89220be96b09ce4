"""Columns that are outcomes or covariates, and so must have no say in what is clustered."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.errors import InputError, option
from tocluster._core.prose import quoted
from tocluster.files.options import Listed
from tocluster.table.building import to_dataset
from tocluster.table.dataset import Dataset
from tocluster.table.names import find_columns
from tocluster.table.roles import GROUPS, IDENTIFIERS
from tocluster.table.schema import Column, Role, item
from tocluster.table.variables import examine


def named(dataset: Dataset, typed: Listed | None, keyword: str) -> tuple[str, ...]:
    """The columns that an option names, as the table spells them."""
    if typed is None:
        return ()
    names = [*dict.fromkeys((*dataset.header, *dataset.columns))]
    return tuple(names[j] for j in find_columns(typed, names, keyword))


def with_groups(dataset: Dataset, name: str, keyword: str = "columns") -> tuple[Column, FloatArray]:
    """As `Dataset.variable`, but numbers that are codes, such as those of sites, are nominal."""
    column, values = dataset.variable(name, keyword=keyword)
    if column.kind in ("nominal", "binary") or column.name not in dataset.header:
        return column, values
    guess = examine(dataset.origin, dataset.header.index(column.name)).guess
    if guess not in (GROUPS, IDENTIFIERS):
        return column, values
    codes = np.unique(values[~np.isnan(values)])
    levels = item(column.name, codes, dict(zip(column.codes, column.levels, strict=True))).levels
    nominal = replace(
        column, kind="nominal", levels=levels, codes=tuple(map(float, range(len(codes))))
    )
    return nominal, np.where(np.isnan(values), np.nan, codes.searchsorted(values))


def set_aside(dataset: Dataset, roles: Mapping[str, tuple[Role, Sequence[str]]]) -> Dataset:
    """`roles` has, for each option, the role that it gives and the columns that it names."""
    taken: dict[str, Role] = {}
    for keyword, (role, names) in roles.items():
        for name in names:
            if taken.setdefault(name, role) != role:
                raise InputError(
                    f"{quoted(name)} is named in {option('adjust')} too, and cannot be both a "
                    "covariate and an outcome.",
                    option=keyword,
                )
    if not taken:
        return dataset
    dataset = _read_again(dataset, taken)
    for keyword, (role, names) in roles.items():
        dataset = dataset.without(names, role=role, keyword=keyword) if names else dataset
    return dataset


def _read_again(dataset: Dataset, taken: Mapping[str, Role]) -> Dataset:
    """As if these columns had had their roles from the start.

    They counted when it was settled which categories are features and which rows are complete, and
    one of them may have been taken for the weights.
    """
    source = dataset.origin
    if not taken.keys() <= {*source.names} or taken.keys() >= {*dataset.columns}:
        return dataset
    with np.errstate(all="ignore"):
        first = to_dataset(source, dataset.source, dataset.path, ())
        if not np.array_equal(first.values, dataset.values, equal_nan=True):
            return dataset  # the caller has changed it since
        source = replace(source, options=replace(source.options, aside=tuple(taken.items())))
        opening = [note for note in dataset.notes if note not in first.notes]
        return to_dataset(source, dataset.source, dataset.path, opening)
