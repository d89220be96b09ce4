"""Which columns are the features, and what each of the others is for."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from tocluster._core import progress
from tocluster._core.arrays import FloatArray
from tocluster._core.errors import InputError, option
from tocluster._core.prose import quoted
from tocluster.files.options import items
from tocluster.table import roles
from tocluster.table.codes import MISSING_CODES
from tocluster.table.names import find_column, find_columns
from tocluster.table.schema import KINDS, MOST_LEVELS, Column, Role, are_whole
from tocluster.table.source import Source
from tocluster.table.variables import CATEGORIES, CONSTANT, Variable, examine

REASONS: dict[Role, str] = {
    "descriptor": "the known groups",
    "subject": "says whose each row is",
    "weight": "sampling weights",
    "frequency": "how many cases each row stands for",
    "outcome": "an outcome",
    "covariate": "adjusted for",
    "unused": "as asked",
}
_OPTIONS: dict[str, Role] = {
    "labels": "descriptor",
    "subject": "subject",
    "case_weight": "weight",
    "frequency": "frequency",
}


@dataclass
class Choice:
    features: list[int]
    """In the order wanted."""
    named: set[int]
    """Those that the user asked for by name."""
    left_out: dict[int, Column]
    variables: dict[int, Variable]
    """The columns that needed a closer look. The others are complete, finite and varied numbers."""
    later: list[str]
    """What the user excluded that is no column but a cell, as a measure is in long format."""
    cautions: list[str] = field(default_factory=list)

    def with_role(self, role: Role) -> list[int]:
        return [j for j, column in self.left_out.items() if column.role == role]


def choose(source: Source) -> Choice:
    """Give every column its role."""
    names, options = source.names, source.options
    wanted = dict.fromkeys(range(len(names)), False)
    refused: dict[int, tuple[Role, str]] = {}
    if options.columns is not None:
        wanted = find_columns(options.columns, names, "columns")
        if not wanted:
            raise InputError(f"{option('columns')} names no column.", option="columns")
        unchosen = (j for j in range(len(names)) if j not in wanted)
        refused = dict.fromkeys(unchosen, ("descriptor", "not among the columns chosen"))
    later = []
    if (typed := options.exclude) is not None:
        listed = [typed] if isinstance(typed, str) and typed in names else items("exclude", typed)
        texts = source.sheet.text.values()
        later = [x for x in listed if x not in names and any(x in text.cells for text in texts)]
        excluded = find_columns([x for x in listed if x not in later], names, "exclude")
        refused |= dict.fromkeys(excluded, ("descriptor", "as asked"))
    for keyword, role in _OPTIONS.items():
        typed = getattr(options, keyword)
        if typed is not None and (typed != "none" or keyword not in ("subject", "case_weight")):
            refused[names.index(find_column(str(typed), names, keyword))] = role, REASONS[role]
    refused |= {names.index(name): (role, REASONS[role]) for name, role in options.aside}
    named = {j for j in wanted if wanted[j] or j in source.kinds} - refused.keys()

    variables, left_out = {}, {}
    for j in sorted(_doubtful(source) | refused.keys()):
        progress.stop_if_cancelled()
        found = variables[j] = examine(source, j)
        if j in refused:
            left_out[j] = _refused(found, *refused[j])
        elif j in named and found.values is None and len(rows := source.word_rows(j)):
            raise InputError(
                f"{quoted(names[j])} cannot be a feature: {source.sheet.place(rows[0])} has "
                f"{quoted(source.sheet.text[j][rows[0]])}, and the column holds "
                f"{found.left_out().reason}.",
                option="columns",
            )
        elif found.guess and (j not in named or found.guess is CONSTANT or found.values is None):
            left_out[j] = found.left_out()
    categories = [j for j in left_out if j not in refused and variables[j].guess is CATEGORIES]
    usable = [j for j in wanted if j not in left_out or left_out[j].role == "descriptor"]
    if options.frequency is None and (counts := _frequencies(source, usable, named)):
        (j,) = counts
        variables[j] = examine(source, j)
        left_out[j] = replace(variables[j].column, role="frequency", reason=REASONS["frequency"])
    # One category alone would be the clusters, and a few beside many measurements describe them.
    if len(categories) >= max(2, len(names) - len(left_out)):
        left_out = {j: column for j, column in left_out.items() if j not in categories}
    return Choice([j for j in wanted if j not in left_out], named, left_out, variables, later)


def _frequencies(source: Source, usable: list[int], named: set[int]) -> list[int]:
    """The last column, if it counts the cases in a table with a row for each pattern of answers."""
    if (
        not 3 <= len(usable) <= 16
        or usable[-1] in named
        or not roles.names_counts(source.names[usable[-1]])
    ):
        return []
    *answers, counts = (examine(source, j).values for j in usable)
    patterns = np.column_stack([values for values in answers if values is not None])
    levels = [len(np.unique(column)) for column in patterns.T]
    if (
        counts is None
        or not are_whole(counts)
        or not (counts >= 0).all()
        or max(levels) > MOST_LEVELS
    ):
        return []
    each_once = len(np.unique(patterns, axis=0)) == len(patterns)
    return usable[-1:] if each_once and math.prod(levels) <= 4 * len(patterns) else []


def _refused(found: Variable, role: Role, reason: str) -> Column:
    """A column that the user has put aside, or given another role."""
    column = found.left_out() if found.guess else replace(found.column, role="descriptor")
    if role != "descriptor":
        return replace(column, role=role, reason=reason, excluded=True)
    if found.problem or column.kind not in KINDS:
        role = "unused"
    elif column.role == "weight" and reason != "as asked":
        return replace(column, excluded=True)
    return replace(column, role=role, reason=reason, excluded=True)


def _doubtful(source: Source) -> set[int]:
    """The columns that need a closer look. The least and greatest values clear all the others."""
    sheet, n_rows = source.sheet, len(source.rows)
    if source.options.missing is not None or source.typed:
        return set(range(len(sheet.names)))
    doubtful = {*source.parsed, *sheet.declared, *source.kinds, *source.bookkeeping}
    doubtful |= sheet.annotations
    numbers = sheet.numbers if n_rows == len(sheet.numbers) else sheet.numbers[source.rows]
    ends = _extreme(np.minimum, numbers), _extreme(np.maximum, numbers)
    for j, (name, low, high) in enumerate(zip(sheet.names, *ends, strict=True)):
        usable = -math.inf < low < high < math.inf
        coded = low in MISSING_CODES or high in MISSING_CODES
        # Row numbers are whole and all differ; other identifiers and dates are whole and large.
        counts = low % 1 == high % 1 == 0 and (high - low >= n_rows - 1 or low >= 10_000)
        if not usable or coded or counts or (name and roles.is_suggestive(name)):
            doubtful.add(j)
    return doubtful


def _extreme(choose: np.ufunc, numbers: FloatArray) -> list[float]:
    # numpy is slow down the columns of a tall narrow table, so lay many rows side by side.
    n_rows, width = numbers.shape
    abreast = min(1000 // width, math.isqrt(n_rows))
    if n_rows > 1000 and abreast > 1 and numbers.flags.c_contiguous:
        whole = n_rows - n_rows % abreast
        folded = choose.reduce(numbers[:whole].reshape(-1, abreast * width)).reshape(-1, width)
        numbers = np.concatenate([folded, numbers[whole:]])
    return list(choose.reduce(numbers).tolist())
