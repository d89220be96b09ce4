"""Every column at a glance, even of a table that `read` refuses, so that it can be put right."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.errors import InputError
from tocluster.files.cells import as_text
from tocluster.table.building import to_dataset
from tocluster.table.choosing import choose
from tocluster.table.codes import far_codes
from tocluster.table.dataset import Dataset
from tocluster.table.options import ReadOptions
from tocluster.table.reading import open_rows
from tocluster.table.schema import Column
from tocluster.table.source import Source
from tocluster.table.variables import examine

_BINS = 16
_MOST_LISTED = 20


@dataclass(frozen=True)
class Glance:
    """What one column holds."""

    missing: float
    """The share of rows with no value."""
    counts: tuple[int, ...] = ()
    """The rows in each level, or in equal stretches from the lowest number to the highest."""
    ends: tuple[str, ...] = ()
    """The first and the last of those."""
    values: tuple[str, ...] = ()
    """All of them where they are few; or else the words, the likely codes and the extremes."""
    words: bool = False
    """Whether `values` are all words, which could be given an order."""


@dataclass(frozen=True, eq=False)
class Survey:
    source: Source
    outcome: Dataset | InputError
    """What `read` returns, or raises."""
    _glances: dict[str, Glance] = field(default_factory=dict)

    @classmethod
    def of(cls, data: Any, **options: Any) -> "Survey":
        """Takes what `read` takes, and raises only where no table is found."""
        with np.errstate(all="ignore"):
            opened = open_rows(data, ReadOptions(**options))
            try:
                return cls(opened[0], to_dataset(*opened))
            except InputError as refusal:
                return cls(opened[0], refusal)

    @property
    def dataset(self) -> Dataset:
        if isinstance(self.outcome, InputError):
            raise self.outcome.with_traceback(None)
        return self.outcome

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        """Each with its kind and role, in the user's order; then any that long format made."""
        if isinstance(self.outcome, Dataset):
            known = {x.name: x for x in (*self.outcome.features, *self.outcome.left_out)}
        else:
            known = {column.name: column for column in choose(self.source).left_out.values()}
        names = enumerate(self.source.names)
        own = [known.pop(x) if x in known else examine(self.source, j).column for j, x in names]
        return (*own, *known.values())

    def glance(self, name: str) -> Glance:
        if name not in self._glances:
            with np.errstate(all="ignore"):
                self._glances[name] = (
                    _glance(self.source, self.source.names.index(name))
                    if name in self.source.names
                    else _spread(*self.dataset.variable(name))
                )
        return self._glances[name]


def _spread(column: Column, values: FloatArray) -> Glance:
    missing, seen = float(np.isnan(values).mean()), values[np.isfinite(values)]
    if not len(seen):
        return Glance(missing)
    if column.levels and column.categorical:
        counts = [int(np.sum(seen == code)) for code in column.codes]
        return Glance(missing, tuple(counts), (column.levels[0], column.levels[-1]))
    low, high = seen.min(), seen.max()
    stretch = (
        np.nan_to_num((seen / 2 - low / 2) / (high / 2 - low / 2)) * _BINS
    )  # halves are finite
    counts = np.bincount(stretch.astype(int).clip(0, _BINS - 1)).tolist()
    return Glance(missing, tuple(counts), (f"{low:.6g}", f"{high:.6g}"))


def _glance(source: Source, j: int) -> Glance:
    found, words, numbers = examine(source, j), source.word_rows(j), source.numbers(j)
    if found.values is None:
        return Glance(float(np.isnan(numbers).sum() - len(words)) / len(numbers))
    spread, distinct = _spread(found.column, found.values), np.unique(numbers[~np.isnan(numbers)])
    if len(words) and not len(distinct):
        cells = [*found.column.levels, *(source.categories(j)[0] if found.problem else ())]
        return replace(spread, values=tuple(dict.fromkeys(cells)), words=True)
    if len(distinct) > _MOST_LISTED:
        distinct = np.union1d(distinct[[0, -1]], [*far_codes(numbers)])
    strays = sorted({cell.strip() for cell in source.sheet.text[j][words]}) if len(words) else []
    return replace(spread, values=(*map(as_text, distinct.tolist()), *strays[:_MOST_LISTED]))
