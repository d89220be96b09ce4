"""What one column is: its kind, its values, and what it would be used for by default."""

import re
from dataclasses import dataclass, replace

import numpy as np

from tocluster._core.arrays import FloatArray
from tocluster._core.errors import InputError, option
from tocluster._core.prose import count, listing, quoted
from tocluster.files.cells import as_text, fold, is_bound, is_non_answer, shape_of
from tocluster.files.headings import names_rows
from tocluster.table import roles
from tocluster.table.answers import TRUTH, are_ordered, naturally
from tocluster.table.roles import Guess
from tocluster.table.schema import Column, Kind, are_whole, column_of_numbers, item
from tocluster.table.source import Source

MOST_CATEGORIES = 50
CONSTANT = Guess("the same value in every row", "constant")
CATEGORIES = Guess("categories", role="descriptor")
_TEXT = Guess("text", "text")
_DECLARED = {"identifier": roles.IDENTIFIERS, "date": roles.DATES}
_DATE = re.compile(
    r"\d{4}[-/.]\d\d?([-/.]\d\d?)?([ T].*)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}( .*)?|\d\d?:\d\d.*"
    r"|(\d\d?[-. ]*)?(jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])"
    r"\w*[-., ]*\d[\d,: ]*",
    re.IGNORECASE,
)
_CHOICES = re.compile(r"\d\d?(,\d\d?){2,}")  # several boxes ticked: 1,3,4
_SELF_ORDERING = re.compile(r"(?i)\D*\d+\w?|(\w+ )?([a-z]|(i{1,3}|iv|vi{0,3})[a-c]?)")


@dataclass(frozen=True)
class Variable:
    """A column as it would be if it were used, and the reason, if any, why it should not be."""

    column: Column
    values: FloatArray | None
    """None for free text, and for identifiers and dates that are no numbers."""
    guess: Guess | None = None
    plain: bool = False
    """Whether only its numbers say what kind it is."""
    remark: str = ""
    """How it was read, with {} for its name."""
    problem: InputError | None = None

    def left_out(self) -> Column:
        """The column as it is listed where it is no feature."""
        guess = self.guess or _TEXT
        kind = guess.kind or self.column.kind
        if kind != self.column.kind:
            return Column(self.column.name, kind, guess.role, reason=guess.reason)
        return replace(self.column, role=guess.role, reason=guess.reason)


def examine(source: Source, j: int) -> Variable:
    """Type one column."""
    name, numbers, words = source.names[j], source.numbers(j), source.word_rows(j)
    seen, kind, declared = numbers[~np.isnan(numbers)], source.kinds.get(j), source.declared(j)
    if not len(words) and not len(seen):
        return Variable(Column(name, "empty"), None, Guess("no values", "empty"))
    if source.typed and not kind:
        found = Variable(source.typed[j], numbers, problem=source.problem(j, numbers))
    elif len(words) and (kind == "nominal" or not _are_nearly_numbers(source, j, len(seen))):
        found = _of_words(source, j, len(seen))
    else:
        found = _of_numbers(source, j, numbers, seen)
    if found.values is not None and not found.problem and is_constant(found.values):
        return replace(found, guess=CONSTANT)
    if kind and found.values is not None:
        found = _as_kind(found, kind)
    if declared.kind in _DECLARED or j in source.bookkeeping:
        return replace(found, guess=_DECLARED.get(declared.kind, roles.RECORDS))
    if j in source.sheet.annotations and found.values is not None:
        return replace(found, guess=Guess("annotations", role="descriptor"))
    return found


def is_constant(values: FloatArray) -> bool:
    """Whether no two values differ; NaN is missing."""
    return not np.fmin.reduce(values) < np.fmax.reduce(values)


def of_categories(name: str, levels: list[str], values: FloatArray) -> Variable:
    """A column whose `values` count its `levels` from 0."""
    kind: Kind = "binary" if len(levels) <= 2 else "nominal"
    codes = tuple(map(float, range(len(levels))))
    return Variable(Column(name, kind, levels=tuple(levels), codes=codes), values, CATEGORIES)


def _are_nearly_numbers(source: Source, j: int, n_numbers: int) -> bool:
    rows = source.word_rows(j)
    if not n_numbers or (names_rows(source.sheet.names[j]) and len(rows) > n_numbers / 10):
        return False
    sample = [word.strip() for word in source.sheet.text[j][rows[:2000]]]
    if source.declared(j).kind in ("nominal", "ordinal") or all(map(_CHOICES.fullmatch, sample)):
        return False
    bounds = len(rows) * np.mean([is_bound(word) for word in sample])
    return bool(n_numbers + bounds >= len(rows) - bounds)


def _of_numbers(source: Source, j: int, numbers: FloatArray, seen: FloatArray) -> Variable:
    name, declared, kind = source.names[j], source.declared(j), source.kinds.get(j)
    labels, remark = declared.labels, source.parsed[j].remark if j in source.parsed else ""
    held = source.sheet.numbers[:, j]
    if gone := [
        f"{as_text(x)} ({quoted(y)})" for x, y in source.non_answers(j).items() if x in held
    ]:
        remark = f"In {{}}, these labels are taken as missing: {listing(gone, 4)}."
    guess, problem = _guess(source, j, seen), source.problem(j, numbers)
    if kind == "nominal" or (not kind and _is_declared_nominal(source, j, seen)):
        codes = np.unique(seen)
        if len(codes) > MOST_CATEGORIES and not kind:
            return Variable(column_of_numbers(name, numbers), numbers, guess or roles.IDENTIFIERS)
        column = item(name, codes, labels)
        if len(codes) > 2 or kind:
            numbers = np.where(np.isnan(numbers), np.nan, np.searchsorted(codes, numbers))
            coded = of_categories(name, list(column.levels), numbers).column
            column = replace(coded, stored=column.codes if labels else ())
        known = roles.names_groups(name) or guess not in (None, roles.GROUPS)
        return Variable(
            column, numbers, (guess or roles.GROUPS) if known else CATEGORIES, remark=remark
        )
    if declared.order and list(declared.order) != sorted(declared.order, key=naturally):
        return _of_words(source, j, len(seen))
    column = column_of_numbers(name, numbers)
    if declared.kind == "ordinal" or (labels and column.categorical):
        codes = np.unique(seen)
        column = item(name, codes, labels) if len(codes) <= MOST_CATEGORIES else column
        return Variable(column, numbers, guess, remark=remark, problem=problem)
    return Variable(column, numbers, guess, True, remark, problem)


def _is_declared_nominal(source: Source, j: int, seen: FloatArray) -> bool:
    declared, every = source.declared(j), source.sheet.declared.values()
    if not declared.labels:
        return declared.kind == "nominal"
    if declared.kind not in ("", "nominal") or are_ordered(declared.labels.values()):
        return False
    if declared.kind and any(other.kind == "ordinal" for other in every):
        return True  # somebody has set the measures
    # SPSS calls any short scale nominal and Stata nothing, but a scale's items share their labels.
    own = declared.labels.items()
    shared = sum(2 * len(own & other.labels.items()) > len(own) for other in every) > 1
    return not shared and bool(declared.labels.keys() >= {*np.unique(seen).tolist()})


def _guess(source: Source, j: int, seen: FloatArray) -> Guess | None:
    sheet = source.sheet
    heading = sheet.names[j]
    if sheet.computed or len(sheet.names) < 2 or len(seen) < 2 or np.isinf(seen).any():
        return None
    if not heading and any(sheet.names):
        if 2 * len(seen) < len(source.rows):
            return Guess("a few cells beside the table", "text")
        if j == 0 and are_whole(seen) and len(np.unique(seen)) == len(seen):
            return Guess("row names", "identifier")
    if sheet.is_array:
        numbered = j == 0 and len(sheet.names) > 2 and roles.numbers_an_array(seen)
        return roles.ROW_NUMBERS if numbered else None
    cells = sheet.text[j][source.rows[:2000]] if j in sheet.text else ()
    if not len(cells) and seen.min() >= 1e15:
        cells = source.cells(j)[:2000]
    return roles.guess(
        heading,
        seen,
        first=j < 3 and not any(sheet.names[:j]) and (j == 0 or any(sheet.names)),
        item=bool(heading) and source.shapes[shape_of(heading)] >= 3,
        written=[cell.strip("='\" ") for cell in cells if cell.strip()],
    )


def _of_words(source: Source, j: int, n_numbers: int) -> Variable:
    name, declared = source.names[j], source.declared(j)
    order = list(declared.order) or source.scales.get(j)
    if not order and j not in source.kinds and (guess := _free_text(source, j, n_numbers)):
        return Variable(Column(name, guess.kind or "text"), None, guess)
    levels, values = source.categories(j)
    answers = [level for level in levels if not is_non_answer(level)]
    if order:
        found = _scored(source, j, levels, values, order, 1)
        lowest, *_, highest = map(quoted, order if len(order) > 1 else order * 2)
        remark = f"The answers in {{}} are scored from 1 ({lowest}) to {len(order)} ({highest})."
        found = replace(found, remark=remark, guess=CATEGORIES if len(order) <= 2 else None)
    elif {TRUTH.get(fold(level)) for level in answers} == {0, 1}:
        order = [min(x for x in answers if TRUTH[fold(x)] == truth) for truth in (0, 1)]
        same = [order[int(TRUTH[fold(level)])] if level in answers else level for level in levels]
        found = _scored(source, j, same, values, order, 0)
        found = replace(found, remark="In {}, yes is 1 and no is 0.", guess=CATEGORIES)
    elif len(levels) > (MOST_CATEGORIES if j not in source.kinds else len(values) // 2):
        return Variable(Column(name, "text"), None, _TEXT)
    else:
        found = of_categories(name, levels, values)
    known = roles.names_groups(name) and source.shapes[shape_of(source.sheet.names[j])] < 3
    return replace(found, guess=Guess("known groups", role="descriptor")) if known else found


def _free_text(source: Source, j: int, n_numbers: int) -> Guess | None:
    """What words are, by a sample of them, if no categories."""
    rows = source.word_rows(j)
    sample = [word.strip() for word in source.sheet.text[j][rows[:: 1 + len(rows) // 2000]]]
    distinct, naming = set(sample), names_rows(source.sheet.names[j])
    if len(distinct) > 1 and 2 * sum(bool(_DATE.fullmatch(x)) for x in sample) > len(sample):
        return roles.DATES
    # A "subject" may be maths, and a "case" a control.
    numbered = all(shape_of(word) != word for word in distinct)
    if naming and len(distinct) >= (roles.FEWEST_SUBJECTS if numbered else 15):
        return roles.IDENTIFIERS
    if len(distinct) == len(sample) > 1 and (naming or " " not in "".join(distinct)):
        return roles.IDENTIFIERS
    repeated = 2 * len(distinct) <= len(sample) or source.declared(j).kind == "nominal"
    if len(distinct) <= MOST_CATEGORIES and (repeated or {*map(fold, distinct)} <= TRUTH.keys()):
        return None
    mixed = f" in {len(rows):,} of {count(len(rows) + n_numbers, 'cell')}" * bool(n_numbers)
    return Guess(f"text{mixed}", "text")


def _scored(
    source: Source, j: int, levels: list[str], values: FloatArray, order: list[str], start: int
) -> Variable:
    """Categories, of which `values` counts the `levels`, as scores from `start` in an `order`."""
    codes = np.arange(start, start + len(order), dtype=float)
    exact = dict(zip(order, codes.tolist(), strict=True))
    folded = {fold(word): code for word, code in exact.items()}
    scores = [exact.get(level, folded.get(fold(level), np.nan)) for level in levels]
    strays = [i for i, x in enumerate(levels) if np.isnan(scores[i]) and not is_non_answer(x)]
    problem = None
    if strays:
        problem = source.stray(j, source.rows[np.isin(values, strays)], "ordered answers")
    column = item(source.names[j], codes, dict(zip(codes.tolist(), order, strict=True)))
    which = np.nan_to_num(values, nan=-1).astype(np.int64)
    return Variable(column, np.array([*scores, np.nan])[which], problem=problem)


def _as_kind(found: Variable, kind: Kind) -> Variable:
    """A column as the kind that the user says it is."""
    column, values = found.column, found.values
    assert values is not None
    name, codes = column.name, np.unique(values[~np.isnan(values)])

    def refuse(fault: str) -> InputError:
        return InputError(f"{quoted(name)} cannot be {kind}: {fault}.", option="kinds")

    if kind == "binary" and len(codes) > 2:
        raise refuse(f"it has {len(codes):,} different values")
    if kind == "count" and (codes[0] < 0 or not are_whole(codes)):
        raise refuse("not all of its values are whole numbers from 0 up")
    if kind in ("ordinal", "nominal") and len(codes) > max(MOST_CATEGORIES, len(values) // 2):
        raise refuse(f"it has {len(codes):,} different values")
    remark = found.remark
    if kind == "nominal":  # an order that it has is forgotten
        values = np.where(np.isnan(values), np.nan, np.searchsorted(column.codes, values))
        column = replace(column, codes=tuple(map(float, range(len(column.codes)))))
    elif column.kind == "nominal":
        if not all(map(_SELF_ORDERING.fullmatch, column.levels)):
            raise refuse(f"its words have no known order. List them in {option('levels')}")
        values, column = values + 1, replace(column, codes=tuple(x + 1 for x in column.codes))
        remark = f"The order in {{}} is {listing([*map(quoted, column.levels)])}."
    elif found.plain:
        column = item(name, codes) if kind in ("ordinal", "binary") else Column(name, kind)
    return Variable(replace(column, kind=kind), values, None, False, remark, found.problem)
