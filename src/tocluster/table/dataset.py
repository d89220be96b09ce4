"""The typed table that every analysis takes, and the record of how it was made."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.errors import InputError, option
from tocluster._core.files import StrPath
from tocluster._core.prose import count, naming
from tocluster._core.result import UNSAVED
from tocluster._core.text import printable
from tocluster.files import writing
from tocluster.table import output
from tocluster.table.choosing import REASONS
from tocluster.table.labels import Labels, labels_given, labels_in
from tocluster.table.names import find_column
from tocluster.table.schema import Column, Kind, Role
from tocluster.table.source import Source
from tocluster.table.subjects import Subjects
from tocluster.table.variables import Variable, examine, of_categories

if TYPE_CHECKING:
    from pandas import DataFrame

_MOST_CASES = 5_000_000
_COMPONENT = re.compile(r"(?i)(x_)?(pca?|comp(onent)?|dim|principal.?component|svd|lsi)[ ._]?\d+")


@dataclass(frozen=True, kw_only=True)
class DataSummary:
    """What a result says of its data."""

    source: str
    path: str | None = field(default=None, metadata=UNSAVED)
    n_rows: int
    n_rows_left_out: int = 0
    columns: tuple[str, ...]
    features: tuple[Column, ...] = ()
    descriptors: tuple[Column, ...] = ()
    left_out: tuple[Column, ...] = ()
    subject: str | None = None
    """The column by which several rows became one."""
    read_with: dict[str, Any] = field(default_factory=dict, hash=False)
    """The keywords of `read` that were not left at their defaults, and a workbook's `sheet`."""
    notes: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    """Those of the notes that whoever uses the result must see."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Dataset:
    """Rows of features, each of a known kind, with what was left out and why.

    Attributes
    ----------
    values
        Rows by features, with NaN for a missing value. Ordered answers are scored from 1, no and
        yes are 0 and 1, and other categories are counted from 0.
    features
        What each column of `values` is: its `name`, its `kind`, and which `codes` stand for which
        `levels`.
    notes
        A sentence for each thing that was left out or interpreted.
    rows
        The position in `table()` of each row of `values`; of a subject, their first.
    left_out
        The columns that are no features, each with its `name`, `kind`, `role` and `reason`.
    weights, frequencies
        For each row, its sampling weight and the number of cases that it stands for; or None.
    """

    values: FloatArray
    features: tuple[Column, ...]
    notes: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    rows: IntArray
    left_out: tuple[Column, ...] = ()
    weights: FloatArray | None = None
    frequencies: FloatArray | None = None
    source: str
    path: str | None = None
    origin: Source
    subjects: Subjects | None = None
    measures: Mapping[str, Variable] = field(default_factory=dict)
    """The features that long format gave, which are no columns of the user's table."""
    dropped: tuple[tuple[str, IntArray], ...] = ()
    """Each reason why rows were left out, with their positions in `table()`."""

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The features' names."""
        return tuple(feature.name for feature in self.features)

    @property
    def kinds(self) -> dict[str, Kind]:
        """Each feature's kind, by its name."""
        return {feature.name: feature.kind for feature in self.features}

    @property
    def descriptors(self) -> tuple[Column, ...]:
        """The columns that make no clusters, but are tabulated against them."""
        return tuple(column for column in self.left_out if column.role == "descriptor")

    @property
    def header(self) -> tuple[str, ...]:
        """The names of all columns, in the user's order."""
        return self.origin.names

    @property
    def inventory(self) -> tuple[Column, ...]:
        """Every column in the user's order, feature or not."""
        by_name = {column.name: column for column in (*self.features, *self.left_out)}
        return tuple(by_name[name] for name in self.header if name in by_name)

    @property
    def n_rows_left_out(self) -> int:
        return sum(len(rows) for _, rows in self.dropped)

    @cached_property
    def components(self) -> bool:
        """Whether the features are principal components or the like, and so share one scale."""
        if any(feature.kind != "continuous" for feature in self.features):
            return False
        return self.origin.sheet.components or _are_components(self.columns, self.values)

    @property
    def summary(self) -> DataSummary:
        """What a result keeps of this data set."""
        subjects = (column.name for column in self.left_out if column.role == "subject")
        return DataSummary(
            source=self.source,
            path=self.path,
            n_rows=len(self.values),
            n_rows_left_out=self.n_rows_left_out,
            columns=self.columns,
            features=self.features,
            descriptors=self.descriptors,
            left_out=self.left_out,
            subject=next(subjects, None) if self.subjects else None,
            read_with=self.origin.read_with,
            notes=self.notes,
            cautions=self.cautions,
        )

    def variable(self, name: str, *, keyword: str = "columns") -> tuple[Column, FloatArray]:
        """Any column, typed and coded as a feature would be, with a value for each used row.

        `keyword` is the option that an error blames.
        """
        name = self._find(name, keyword)
        if name in self.columns:
            j = self.columns.index(name)
            return self.features[j], self.values[:, j].copy()
        found = self.measures.get(name) or self._examined(self.header.index(name))
        assert found.values is not None
        listed = next((c for c in self.left_out if c.name == name), found.column)
        column = replace(found.column, role=listed.role, reason=listed.reason)
        return self.origin.as_read(column), found.values[self.kept]

    def labels(self, given: Any, *, keyword: str = "labels") -> Labels:
        """Known groups, from a column's name or from a label for each row."""
        if isinstance(given, str):
            found = labels_in(
                self.origin, self.header.index(find_column(given, self.header, keyword))
            )
        else:
            found = labels_given(given, self.origin, len(self), keyword)
            if len(found.codes) == len(self):
                return found.tidied()
        codes = found.codes
        if self.subjects:
            modes = self.subjects.mode(np.where(codes < 0, np.nan, codes))
            codes = np.nan_to_num(modes, nan=-1).astype(np.int64)
        return found._replace(codes=codes[self.kept]).tidied()

    def column(self, name: str, *, keyword: str = "labels") -> NDArray[np.object_]:
        """One column as text: a cell for each used row, None if missing."""
        found = self.labels(str(name), keyword=keyword)
        cells: NDArray[np.object_] = np.array([*found.names, None], dtype=object)[found.codes]
        return cells

    def without(
        self, names: str | Iterable[str], *, role: Role = "descriptor", keyword: str = "columns"
    ) -> "Dataset":
        """The same data, in which these columns have another role and are no features."""
        taken = [self._find(x, keyword) for x in ([names] if isinstance(names, str) else names)]
        others = [j for j, name in enumerate(self.columns) if name not in taken]
        if not others:
            raise InputError(
                f"{option(keyword)} names every feature ({naming(self.columns)}), so that none is "
                "left to cluster on.",
                option=keyword,
            )
        moved = [feature for feature in self.features if feature.name in taken]
        left_out = tuple(
            replace(c, role=role, reason=REASONS[role], excluded=True)
            if c.name in taken and (c.role, role) != ("unused", "descriptor")
            else c
            for c in (*self.left_out, *moved)
        )
        if not moved:
            return replace(self, left_out=left_out)
        data = replace(
            self,
            values=self.values.take(others, axis=1),
            features=tuple(self.features[j] for j in others),
            left_out=left_out,
            notes=(*self.notes, f"Left out {naming([c.name for c in moved])}: {REASONS[role]}."),
        )
        empty = np.isnan(data.values).sum(axis=1) == len(others)
        note = f"Left out {count(int(empty.sum()), 'row')} with no other value."
        return data.keeping(~empty, "too few values", note)

    def keeping(self, keep: BoolArray, reason: str, note: str) -> "Dataset":
        """Only these rows. The others get `reason` in the output, and the result gets `note`."""
        if keep.all():
            return self
        return replace(
            self.taking(keep),
            dropped=(*self.dropped, (reason, self.rows[~keep])),
            notes=(*self.notes, note),
        )

    def as_cases(self) -> "Dataset":
        """The same data with each row as often as its frequency says."""
        if self.frequencies is None:
            return self
        if (n_cases := self.frequencies.sum()) > _MOST_CASES:
            raise InputError(
                f"The rows stand for {n_cases:,.0f} cases, and the limit is {_MOST_CASES:,}.",
                option="frequency",
            )
        cases = self.cases()
        note = f"The {count(len(self), 'row')} stand for {count(len(cases), 'case')}."
        return replace(self.taking(cases), frequencies=None, notes=(*self.notes, note))

    def cases(self, among: BoolArray | bool = True) -> IntArray:
        """The row of each case, of those rows that `among` marks."""
        counts = np.ones(len(self)) if self.frequencies is None else self.frequencies
        return np.repeat(np.arange(len(self)), counts.astype(np.int64) * among)

    def table(self) -> "DataFrame":
        """The user's own table: every column and data row, in order."""
        return output.user_table(self.origin, self.columns)

    def with_columns(self, added: Mapping[str, Any]) -> "DataFrame":
        """`table()` with further columns, each given with a value for each row of `values`.

        A row that was left out has empty cells, and the reason under `cluster_note`. A negative
        whole number is an empty cell too. Where a name is taken, all get "new_" in front.
        """
        return output.joined(self.table(), self._spread(added))

    def to_bytes(self, added: Mapping[str, Any], suffix: str) -> bytes:
        """The same as a file of the format `suffix`, with the user's cells as they were written."""
        return output.file_bytes(self.origin, self.columns, self._spread(added), suffix)

    def save(self, added: Mapping[str, Any], path: StrPath) -> None:
        """Write that file, but never over the one that was read."""
        target = writing.check_table_target(path, inputs=[self.path])
        writing.write_bytes(self.to_bytes(added, writing.suffix_of(path)), target)

    def _examined(self, j: int) -> Variable:
        found = examine(self.origin, j)
        if found.problem:
            raise found.problem
        if found.values is None:
            found = of_categories(self.header[j], *self.origin.categories(j))
        return self.subjects.summarise(found) if self.subjects else found

    def taking(self, rows: BoolArray | IntArray) -> "Dataset":
        """These rows, in this order, with no note of it."""
        if rows.dtype.kind == "i" and np.array_equal(rows, np.arange(len(self))):
            return self
        return replace(
            self,
            values=self.values[rows],
            rows=self.rows[rows],
            weights=None if self.weights is None else self.weights[rows],
            frequencies=None if self.frequencies is None else self.frequencies[rows],
        )

    def _find(self, name: str, keyword: str) -> str:
        return find_column(
            str(name), [*dict.fromkeys((*self.header, *self.columns, *self.measures))], keyword
        )

    @property
    def kept(self) -> IntArray:
        """Which observations, or subjects, the rows of `values` are."""
        positions = self.origin.positions
        known = positions[self.subjects.first] if self.subjects else positions
        return np.searchsorted(known, self.rows)

    def _spread(self, added: Mapping[str, Any]) -> dict[str, Any]:
        places = self.origin.places
        which = np.full(places[-1] + 1, -1)
        reasons = np.full(len(which), "left out: an empty row", dtype=object)
        reasons[places] = "left out: taken for a total or a remark"
        which[self.rows] = np.arange(len(self))
        for reason, rows in self.dropped:
            reasons[rows] = f"left out: {reason}"
        if self.subjects:
            observed = self.origin.positions
            first = observed[self.subjects.first[self.subjects.of_row]]
            which[observed], reasons[observed] = which[first], reasons[first]
        return output.spread(added, which, reasons)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        n_rows, n_features = self.values.shape
        names = ", ".join(self.columns[:12]) + (", …" if n_features > 12 else "")
        head = f"Dataset from {self.source}: {n_rows:,} x {n_features:,} ({names})"
        return "\n- ".join(map(printable, (head, *self.notes)))


def _are_components(names: tuple[str, ...], values: FloatArray) -> bool:
    """Whether columns are centred, fall in spread, and are named so or exactly uncorrelated."""
    if len(names) < 2 or len(values) < 10:
        return False
    some = values[:, :50]
    with np.errstate(all="ignore"):
        spread, centre = some.std(axis=0), np.abs(some.mean(axis=0))
        if all(map(_COMPONENT.fullmatch, names)):  # of which these rows may be a part
            return bool(spread[0] > spread[-1] and np.median(centre / spread) < 1)
        if len(names) < 3 or not (np.diff(spread) < 0).all() or (centre > 0.01 * spread).any():
            return False
        return bool(np.abs(np.corrcoef(some.T) - np.eye(len(spread))).max() < 1e-3)
