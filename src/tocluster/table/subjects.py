"""Several rows of one subject become one, since they are not independent."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.errors import option
from tocluster._core.prose import count, naming, quoted
from tocluster.files import limits
from tocluster.files.cells import fold
from tocluster.files.headings import words
from tocluster.table import roles
from tocluster.table.choosing import REASONS, Choice
from tocluster.table.schema import Column, are_whole, column_of_numbers
from tocluster.table.source import Source
from tocluster.table.variables import CATEGORIES, Variable, examine, of_categories

_OCCASIONS = words("visit wave session time timepoint trial occasion round day week month year")
_MEASURES = words(
    "measure measurement variable test item question indicator parameter analyte name"
)
_APART = words("site centre center hospital school cohort study country group species sex gender")
_FEWEST_NAMES = 10  # fewer may be the levels of an experiment
# Intraclass correlations: of repeated measurements at the least, and of few other groupings.
_ALIKE, _MUCH_ALIKE = 0.3, 0.5
_MOST_COLUMNS = 20  # that are looked at


@dataclass(frozen=True)
class Subjects:
    """Whose each observation is, counted from 0 in the order of their first rows."""

    of_row: IntArray
    first: IntArray

    @classmethod
    def of(cls, codes: IntArray) -> "Subjects":
        _, first, of_row = np.unique(codes, return_index=True, return_inverse=True)
        return cls(np.argsort(np.argsort(first))[of_row], np.sort(first))

    def paired(self, values: FloatArray) -> IntArray:
        """A number for each pair of a subject and a value."""
        distinct, which = np.unique(values, return_inverse=True)
        return self.of_row * len(distinct) + which

    def differ(self, found: Variable) -> bool:
        """Whether a column changes within any subject."""
        assert found.values is not None
        return bool((np.abs(found.values - self.mean(found.values)[self.of_row]) > 0).any())

    def mean(self, values: FloatArray) -> FloatArray:
        seen = ~np.isnan(values)
        # About one of a subject's own values, so that the mean of equal values is exact.
        own = np.full(len(self.first), np.nan)
        whose = self.of_row[seen]
        own[whose] = values[seen]
        sums = np.bincount(whose, values[seen] - own[whose], len(own))
        own += sums / np.maximum(np.bincount(whose, minlength=len(own)), 1)
        return own

    def have_each_once(self, values: FloatArray | None) -> bool:
        """Whether these are a few occasions or measures, none of which a subject has twice."""
        if values is None or len(np.unique(values)) > np.bincount(self.of_row).max() + 2:
            return False
        return len(np.unique(self.paired(values))) == len(values)

    def likeness(self, values: FloatArray) -> float:
        """The share of the variance that lies between subjects."""
        within = np.nansum((values - self.mean(values)[self.of_row]) ** 2)
        seen = ~np.isnan(values)
        spare = seen.sum() - len(np.unique(self.of_row[seen]))
        return float(1 - within / spare / values[seen].var()) if spare else 0.0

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
        if self.differ(found):
            plain = column_of_numbers(column.name, means)
            if not found.plain and column.levels:  # its words still say what new rows are worth
                plain = replace(column, kind="continuous")
            column = plain
        return replace(found, column=column, values=means)


def find_subjects(source: Source, choice: Choice) -> Subjects | None:
    """The subjects, if some have several rows. The column that tells gets its role in `choice`."""
    named = choice.with_role("subject")
    sheet = source.sheet
    if not named and (source.options.subject or sheet.computed or sheet.is_array or source.typed):
        return None
    coded = (j for j, column in choice.left_out.items() if column.kind == "identifier")
    ranks = {j: rank for j in coded if (rank := roles.subject_rank(source.names[j]))}
    likely = named or [j for j in ranks if ranks[j] == max(ranks.values())]
    found = {j: subjects_in(source, j) for j in likely} or _by_values(source, choice)
    j = max(found, key=lambda j: len(x.first) if (x := found[j]) else np.inf, default=0)
    subjects = found.get(j)
    if subjects and not named and len(subjects.first) < _FEWEST_NAMES:
        # "child_no" may be the order of birth: then its rows come in no order, and are not alike.
        measured = map(source.numbers, choice.features[:_MOST_COLUMNS])
        unordered = len({*np.diff(subjects.of_row).tolist()}) > 2
        if unordered and all(subjects.likeness(values) < _ALIKE for values in measured):
            return None
    for each in choice.variables.values() if subjects and not named else ():
        # Each site may count its patients from 1.
        if subjects and each.values is not None and roles.names_groups(each.column.name, _APART):
            within = Subjects.of(subjects.paired(each.values))
            subjects = within if len(within.first) >= 1.5 * len(subjects.first) else subjects
        if subjects and len(subjects.first) == len(source.rows):
            return None
    if subjects:
        column = choice.left_out.get(j) or choice.variables.setdefault(j, examine(source, j)).column
        choice.left_out[j] = replace(column, role="subject", reason=REASONS["subject"])
        choice.features = [other for other in choice.features if other != j]
    return subjects


def subjects_in(source: Source, j: int) -> Subjects | None:
    if j not in source.sheet.text and (np.diff(source.numbers(j)) > 0).all():
        return None
    cells = source.cells(j)[:].tolist()
    if len(distinct := set(cells)) == len(cells):
        return None
    absent = {cell for cell in distinct if source.options.is_missing(cell, source.names[j])}
    # With 99 as the code for a missing answer, there may still be a patient 99.
    own = source.options.declared_missing.get(fold(source.names[j]), frozenset())
    absent -= {cell for cell in absent if cell.isdigit() and cell not in own}
    first_row: dict[str, int] = {}
    firsts = [i if x in absent else first_row.setdefault(x.strip(), i) for i, x in enumerate(cells)]
    subjects = Subjects.of(np.array(firsts))
    return subjects if len(subjects.first) < len(cells) else None


def _by_values(source: Source, choice: Choice) -> dict[int, Subjects | None]:
    """Columns whose names tell nothing, but that repeat as subjects do.

    Known groups also have rows that are alike, so a column that may hold them only gets a caution.
    """
    keys = {j: each.values for j, each in choice.variables.items() if each.guess is CATEGORIES}
    found: dict[int, Subjects | None] = {}
    for j in _may_name_subjects(source, choice):
        subjects, name = subjects_in(source, j), source.names[j]
        if not subjects or not _FEWEST_NAMES <= len(subjects.first) <= len(source.rows) / 1.5:
            continue
        others = [other for other in choice.features if other != j and other not in keys]
        if len(others) == 1 and any(map(subjects.have_each_once, keys.values())):
            found[j] = subjects  # long format
            continue
        measured = [source.numbers(other) for other in others[:_MOST_COLUMNS]]
        alike = np.mean([*map(subjects.likeness, measured)] or 0)
        coded = j in choice.left_out and choice.left_out[j].kind == "identifier"
        if alike >= _ALIKE and coded and not roles.is_shared(name):
            found[j] = subjects
        elif alike >= _MUCH_ALIKE or any(map(subjects.have_each_once, measured)):
            choice.cautions.append(
                f"Each {quoted(name)} has several rows, as a person with several visits has. If "
                f"it says whose each row is, its {len(subjects.first):,} subjects can pass for "
                f"clusters: add {option('subject', name)}."
            )
    return found


def _may_name_subjects(source: Source, choice: Choice) -> Iterator[int]:
    """Identifiers, words of many kinds, and whole numbers that come equally often."""
    for j in sorted({*choice.features[:_MOST_COLUMNS], *choice.variables} - choice.named):
        name, found = source.names[j], choice.variables.get(j)
        if roles.names_groups(name) or name == source.options.labels:
            continue
        if found and found.guess:
            column = found.left_out()
            if column.kind in ("identifier", "text") or len(column.levels) >= _FEWEST_NAMES:
                yield j
        elif are_whole(numbers := source.sheet.numbers[:5000, j]):
            uses = np.unique(numbers, return_counts=True)[1]
            if len(uses) >= _FEWEST_NAMES and np.bincount(uses)[2:].max(initial=0) >= 0.8 * len(
                uses
            ):
                yield j


def by_subject(source: Source, choice: Choice, subjects: Subjects) -> tuple[list[Variable], str]:
    """The features with a row for each subject, and a note that says how they were made."""
    found = {j: choice.variables.get(j) or examine(source, j) for j in choice.features}
    keys = {j: each for j, each in choice.variables.items() if each.guess is CATEGORIES}
    for j in found.keys() - choice.named - keys.keys():
        if len(found) > 1 and _counts_occasions(found[j], subjects):
            counter = found.pop(j)
            choice.left_out[j] = replace(
                counter.column, role="unused", reason="counts a subject's rows"
            )
            if roles.names_groups(counter.column.name, _MEASURES) and counter.values is not None:
                levels, codes = source.categories(j)
                keys[j] = of_categories(
                    source.names[j], [f"{source.names[j]} {x}" for x in levels], codes
                )
    changing = [j for j in found if j not in keys and subjects.differ(found[j])]
    name = choice.left_out[choice.with_role("subject")[0]].name
    key = _key_of_long_format(keys, [found[j] for j in changing], subjects)
    if key is None:
        summaries = [subjects.summarise(each) for each in found.values()]
        return summaries, subjects_note(subjects, name)

    measures = keys[key].column
    limits.check_cells(len(subjects.first), len(measures.levels) * len(changing))
    summaries = []
    for j, each in found.items():
        if j in changing and each.values is not None:
            plain = len(changing) == 1 and {*measures.levels}.isdisjoint(source.names)
            for level, code in zip(measures.levels, measures.codes, strict=True):
                column = replace(
                    each.column, name=level if plain else f"{each.column.name} {level}"
                )
                own = np.where(keys[key].values == code, each.values, np.nan)
                summaries.append(subjects.summarise(replace(each, column=column, values=own)))
        elif not subjects.differ(each):
            summaries.append(subjects.summarise(each))
    for j in key, *(j for j in found if subjects.differ(found[j])):
        choice.left_out[j] = Column(source.names[j], "metadata", "unused", reason="long format")
    how = (
        f". They are in long format, so each {quoted(measures.name)} is a feature "
        f"({naming(measures.levels, 4)}), with the subject's "
        f"{naming([source.names[j] for j in changing])}, or the mean of several"
    )
    return summaries, subjects_note(subjects, name, how)


def subjects_note(
    subjects: Subjects, name: str, how: str = ", with their means and commonest categories"
) -> str:
    """That the column `name` joined rows, and `how`."""
    return (
        f"The {len(subjects.of_row):,} rows belong to {count(len(subjects.first), 'subject')}, as "
        f"{quoted(name)} says, so each is one row here{how}. If the rows are independent, add "
        f"{option('subject', 'none')}."
    )


def _counts_occasions(found: Variable, subjects: Subjects) -> bool:
    """Whether a column is like "visit" 1, 2, 3: it rises within subjects, by its name or by one."""
    assert found.values is not None
    order = np.argsort(subjects.of_row, kind="stable")
    steps = np.diff(found.values[order])[np.diff(subjects.of_row[order]) == 0]
    if roles.names_groups(found.column.name, _OCCASIONS | _MEASURES):
        few = len(np.unique(found.values)) <= 2 * np.bincount(subjects.of_row).max()
        return bool(steps.any() and (few or (steps > 0).all()))
    return len(steps) >= 10 and bool((steps == 1).all())


def _key_of_long_format(
    keys: dict[int, Variable], changing: list[Variable], subjects: Subjects
) -> int | None:
    """The column of categories, if any, that says what each row measures."""
    explained = {}
    for j, key in keys.items() if changing else ():
        values = changing[0].values
        assert key.values is not None and values is not None
        uses = np.unique(subjects.paired(key.values), return_counts=True)[1]
        named = roles.names_groups(key.column.name, _MEASURES)
        by_design = len(changing) == 1 and np.bincount(uses).max() >= 0.8 * len(uses)
        if len(uses) >= 1.5 * len(subjects.first) and (named or by_design):
            seen = ~np.isnan(key.values + values)
            codes, centred = key.values[seen].astype(np.int64), values[seen] - values[seen].mean()
            between = np.bincount(codes, centred) ** 2 / np.maximum(np.bincount(codes), 1)
            explained[j] = named, float(between.sum())
    return max(explained, key=explained.__getitem__, default=None)
