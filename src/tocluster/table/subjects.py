"""Several rows of one subject become one, since they are not independent."""

from dataclasses import dataclass, replace

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.errors import InputError, option
from tocluster._core.prose import count, naming, quoted
from tocluster.files.cells import is_missing
from tocluster.files.headings import tokens, words
from tocluster.table import roles
from tocluster.table.choosing import REASONS, Choice
from tocluster.table.schema import Column, are_whole, column_of_numbers
from tocluster.table.source import Source
from tocluster.table.variables import CATEGORIES, Variable, examine

_OCCASION = words("visit wave session time timepoint trial occasion round day week month year rep")


@dataclass(frozen=True)
class Subjects:
    """Whose each observation is, counted from 0 in the order of their first rows."""

    of_row: IntArray
    first: IntArray

    def mean(self, values: FloatArray) -> FloatArray:
        seen = ~np.isnan(values)
        # About one of a subject's own values, so that the mean of equal values is exact.
        own = np.full(len(self.first), np.nan)
        whose = self.of_row[seen]
        own[whose] = values[seen]
        sums = np.bincount(whose, values[seen] - own[whose], len(own))
        own += sums / np.maximum(np.bincount(whose, minlength=len(own)), 1)
        return own

    def mode(self, values: FloatArray) -> FloatArray:
        """Each subject's commonest value; of several, the lowest."""
        pairs = np.column_stack([self.of_row, values])[~np.isnan(values)]
        pairs, uses = np.unique(pairs, axis=0, return_counts=True)
        pairs = pairs[np.lexsort((-pairs[:, 1], uses))]
        modes = np.full(len(self.first), np.nan)
        modes[pairs[:, 0].astype(np.int64)] = pairs[:, 1]
        return modes

    def summarise(self, found: Variable) -> Variable:
        """A column with one value for each subject."""
        column, values = found.column, found.values
        assert values is not None
        if column.kind == "nominal" or (column.categorical and found.guess):
            return replace(found, values=self.mode(values))
        means = self.mean(values)
        if not np.array_equal(np.where(np.isnan(values), np.nan, means[self.of_row]), values, True):
            plain = column_of_numbers(column.name, means)
            if not found.plain and column.levels:  # its words still say what new rows are worth
                plain = replace(column, kind="continuous")
            column = plain
        return replace(found, column=column, values=means)


def find_subjects(source: Source, choice: Choice) -> tuple[Subjects | None, str]:
    """The subjects, if some have several rows, and the name of the column that tells."""
    named = choice.with_role("subject")
    if not named and source.options.subject is None and not source.sheet.computed:
        coded = (j for j, column in choice.left_out.items() if column.kind == "identifier")
        ranks = {j: rank for j in coded if (rank := roles.subject_rank(source.names[j]))}
        named = [j for j in ranks if ranks[j] == max(ranks.values())]
    if not named:
        return None, ""
    found = {j: _subjects_in(source, j) for j in named}
    j = max(found, key=lambda j: len(subjects.first) if (subjects := found[j]) else np.inf)
    if found[j]:
        choice.left_out[j] = replace(choice.left_out[j], role="subject", reason=REASONS["subject"])
    return found[j], source.names[j]


def _subjects_in(source: Source, j: int) -> Subjects | None:
    if j not in source.sheet.text and (np.diff(source.numbers(j)) > 0).all():
        return None
    cells = source.cells(j)[:].tolist()
    if len(set(cells)) == len(cells):
        return None
    absent = {cell for cell in set(cells) if is_missing(cell) or source.options.is_missing(cell)}
    first_row: dict[str, int] = {}
    firsts = [i if x in absent else first_row.setdefault(x.strip(), i) for i, x in enumerate(cells)]
    first, of_row = np.unique(firsts, return_inverse=True)
    return Subjects(of_row, first) if len(first) < len(cells) else None


def by_subject(
    source: Source, choice: Choice, subjects: Subjects, name: str
) -> tuple[list[Variable], str]:
    """The features with a row for each subject, and a note that says how they were made."""
    found = {j: choice.variables.get(j) or examine(source, j) for j in choice.features}
    for j in found.keys() - choice.named:
        if _counts_occasions(found[j], subjects) and len(found) > 1:
            reason = "numbers the occasions"
            choice.left_out[j] = replace(found.pop(j).column, role="unused", reason=reason)
    units = (
        f"The {len(source.rows):,} rows belong to {count(len(subjects.first), 'subject')}, as "
        f"{quoted(name)} says"
    )
    undo = f"If the rows are independent, add {option('subject', 'none')}."
    numeric = [j for j in found if not found[j].guess or j in choice.named]
    keys = {j: v for j, v in choice.variables.items() if v.guess is CATEGORIES and j not in numeric}
    key = _measure_names(keys, found[numeric[0]], subjects) if len(numeric) == 1 else None
    if key is None:
        note = (
            f"{units}, so each is one row here, with their means and commonest categories. {undo}"
        )
        return [subjects.summarise(each) for each in found.values()], note

    # Long format: one column says what was measured, and another holds the values.
    value, measures = found[numeric[0]], keys[key].column
    assert value.values is not None
    if len(measures.levels) * len(subjects.first) > 100 * len(source.rows):
        raise InputError(f"{units}, but they share too few of the measures. {undo}")
    spread = []
    for level, code in zip(measures.levels, measures.codes, strict=True):
        own = np.where(keys[key].values == code, value.values, np.nan)
        label = f"{value.column.name} {level}" if level in source.names else level
        spread.append(
            subjects.summarise(replace(value, column=replace(value.column, name=label), values=own))
        )
    for j, each in found.items():
        choice.left_out[j] = replace(each.column, role="descriptor", reason="categories")
    for j in key, numeric[0]:
        choice.left_out[j] = Column(source.names[j], "metadata", "unused", reason="spread out")
    note = (
        f"{units}. They are in long format, so each {quoted(measures.name)} is a feature here "
        f"({naming(measures.levels, 4)}), with the subject's {quoted(value.column.name)}, or the "
        f"mean of several. {undo}"
    )
    return spread, note


def _counts_occasions(found: Variable, subjects: Subjects) -> bool:
    """Whether a column is like "visit" 1, 2, 3: named so or all alike, and rising in a subject."""
    assert found.values is not None
    order = np.argsort(subjects.of_row, kind="stable")
    steps = np.diff(found.values[order])[np.diff(subjects.of_row[order]) == 0]
    if found.guess or not are_whole(found.values) or not (steps > 0).any():
        return False
    if {*tokens(found.column.name)} - {"no", "nr", "number"} <= _OCCASION and tokens(
        found.column.name
    ):
        return len(np.unique(found.values)) <= 2 * int(np.bincount(subjects.of_row).max())
    return len(steps) >= 10 and bool((steps == 1).all())


def _measure_names(keys: dict[int, Variable], value: Variable, subjects: Subjects) -> int | None:
    """The column of categories, if any, that changes within subjects and best tells `value`."""
    explained = {}
    for j, key in keys.items():
        assert key.values is not None and value.values is not None
        if (subjects.mode(key.values)[subjects.of_row] != key.values).mean() < 1 / 3:
            continue
        seen = ~np.isnan(key.values + value.values)
        codes, centred = key.values[seen].astype(np.int64), value.values[seen]
        sums = np.bincount(codes, centred - centred.mean())
        explained[j] = float(np.sum(sums**2 / np.maximum(np.bincount(codes), 1)))
    return max(explained, key=explained.__getitem__, default=None)
