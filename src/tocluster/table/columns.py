"""What a column is: a feature or not, and why; and whether its numbers can be taken as they are."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, time, timedelta
from functools import cached_property

import numpy as np

from tocluster._core.arrays import BoolArray, FloatArray, IntArray
from tocluster._core.errors import InputError, option
from tocluster._core.prose import count, quoted
from tocluster.files.answers import in_order
from tocluster.files.cells import as_text, fold, is_bound, shape_of
from tocluster.files.options import Options
from tocluster.files.sheet import CellArray, Table, blank_cells
from tocluster.table import roles
from tocluster.table.codes import far_codes
from tocluster.table.dataset import Column, Kind
from tocluster.table.names import as_typed
from tocluster.table.parsing import Parsed

CONSTANT = "the same value in every row"
_DATE = re.compile(
    r"\d{4}[-/.]\d\d?([-/.]\d\d?)?([ T].*)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}( .*)?|\d\d?:\d\d.*"
    r"|(\d\d?[-. ]*)?(jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])"
    r"\w*[-., ]*\d[\d,: ]*",
    re.IGNORECASE,
)
_CHOICES = re.compile(r"\d\d?(,\d\d?){2,}")
_DECLARED: dict[Kind, str] = {
    "identifier": "identifiers",
    "category": "categories",
    "metadata": "information about the records, not measurements",
}


@dataclass(frozen=True)
class Examiner:
    """Looks at one column at a time, in those `rows` of `table` that are observations."""

    table: Table
    names: Sequence[str]
    parsed: Mapping[int, Parsed]
    rows: IntArray
    numbers: FloatArray
    """The numbers in `rows`."""
    options: Options

    def values(self, j: int) -> FloatArray:
        """A column's numbers, with NaN for whatever is missing."""
        values = np.ascontiguousarray(self.numbers[:, j])
        if codes := self.options.missing_codes(self.names[j]):
            return np.where(np.isin(values, codes), np.nan, values)
        return values

    def judge(self, j: int, *, named: bool) -> Column:
        """Whether a column is a feature; if the user `named` it, any column of numbers is."""
        name, values = self.names[j], self.values(j)
        values = values[~np.isnan(values)]
        words = self.table.text[j][self._word_rows(j)] if j in self.parsed else blank_cells(0)
        declared = self.table.declared.get(j)
        if len(words) and not self._is_nearly_numbers(j, values, words):
            return self._judge_text(j, words, len(values), named)
        if not len(values):
            return Column(name, "empty", "no values", numeric=False)
        if not len(words) and values.min() == values.max() and np.isfinite(values[0]):
            return Column(name, "constant", CONSTANT, numeric=False)
        if named or (np.isinf(values).any() and not declared):
            return Column(name, "number")
        if declared:
            return Column(name, declared, _DECLARED[declared])
        if j in self.parsed and self.parsed[j].yes_or_no:
            return Column(
                name, "category", f"yes or no. To use them, name them in {option('columns')}"
            )
        if not self.table.names[j] and any(self.table.names):
            if 2 * len(values) < len(self.rows):
                return Column(name, "text", "a few cells beside the table")
            if j == 0 and not (values % 1).any() and len(np.unique(values)) == len(values):
                return Column(name, "identifier", "row names")
        if self._is_array:
            if j == 0 and len(self.names) > 2 and roles.numbers_an_array(values):
                return Column(name, "identifier", "row numbers")
        elif len(self.names) > 1 and len(values) > 1:
            cells = self.table.text[j][self.rows[:2000]] if j in self.parsed else ()
            written = [text.strip("='\"") for cell in cells if (text := as_text(cell))]
            first = j < 3 and not any(self.table.names[:j]) and (j == 0 or any(self.table.names))
            heading = self.table.names[j]
            item = bool(heading) and self._shapes[shape_of(heading)] >= 3
            if role := roles.find_role(heading, values, first=first, item=item, written=written):
                return Column(name, *role)
        return Column(name, "number")

    def gaps(self, j: int) -> BoolArray:
        """Where a feature has no value. Refuses what is neither a value nor plainly missing."""
        name, values = self.names[j], self.values(j)
        if j in self.parsed:
            if len(strays := self._word_rows(j)):
                raise self._stray(j, strays)
            if problem := self.parsed[j].problem:
                raise problem
        if (endless := np.isinf(values)).any():
            row = int(endless.argmax())
            raise InputError(
                f"{quoted(name)} is infinite in {self.table.place(self.rows[row])}. Correct it, or "
                f"leave such rows out with {option('missing', as_text(float(values[row])))}.",
                option="missing",
            )
        gaps = np.isnan(values)
        if self.table.coded and "none" not in self.options.missing_words(name):
            self._refuse_codes(name, values[~gaps])
        return gaps

    @cached_property
    def _answers(self) -> set[str]:
        """The words of all columns that have few, so that one list of levels serves them all."""
        columns = ({*self.table.text[j][:5000].tolist()} for j in self.parsed)
        return {fold(as_text(cell)) for cells in columns if len(cells) <= 20 for cell in cells}

    @cached_property
    def _is_array(self) -> bool:
        return self.table.is_array

    @cached_property
    def _shapes(self) -> Counter[str]:
        """How many different names there are of each shape, such as item1 to item9."""
        return Counter(map(shape_of, set(self.table.names)))

    def _word_rows(self, j: int) -> IntArray:
        return self.rows[self.parsed[j].is_word[self.rows]]

    def _is_nearly_numbers(self, j: int, values: FloatArray, words: CellArray) -> bool:
        if not len(values) or (
            roles.names_rows(self.table.names[j]) and len(words) > len(values) / 10
        ):
            return False
        sample = [as_text(word) for word in words[:2000]]
        if all(map(_CHOICES.fullmatch, sample)):  # several boxes ticked: 1,3,4
            return False
        bounds = len(words) * np.mean([is_bound(word) for word in sample])
        return bool(len(values) + bounds >= len(words) - bounds)

    def _judge_text(self, j: int, words: CellArray, n_numbers: int, named: bool) -> Column:
        name, sample = self.names[j], words[:: 1 + len(words) // 2000]
        uses = Counter(map(as_text, sample))
        kind: Kind = "text"
        reason = "text"
        if declared := self.table.declared.get(j):
            kind, reason = declared, _DECLARED[declared]
        elif len(uses) == 1 and not n_numbers and len(words) == len(self.rows):
            kind, reason = "constant", CONSTANT
        elif 2 * sum(map(_is_date, sample)) > len(sample):
            kind, reason = "date", "dates or times"
        elif roles.names_rows(name) or (len(uses) == len(sample) and " " not in "".join(uses)):
            kind, reason = "identifier", "identifiers"
        elif 2 * len(uses) <= len(sample):
            kind, reason = "category", "categories"
        if not declared and (answers := in_order(uses, self._answers)):
            kind = "category"
            reason = f"answers in words. To use them, add {option('levels', answers)}, lowest first"
        elif n_numbers and kind != "identifier":
            reason += f" in {len(words):,} of {count(len(words) + n_numbers, 'cell')}"
        if named:
            row = self._word_rows(j)[0]
            raise InputError(
                f"{quoted(name)} cannot be a feature: {self.table.place(row)} has "
                f"{quoted(as_text(words[0]))}, and the column holds {reason}.",
                option="columns",
            )
        return Column(name, kind, reason, numeric=False)

    def _stray(self, j: int, rows: IntArray) -> InputError:
        word = as_text(self.table.text[j][rows[0]])
        more = f" (and {count(len(rows) - 1, 'more cell')} of text)" if len(rows) > 1 else ""
        return InputError(
            f"{quoted(self.names[j])} holds numbers, but {self.table.place(rows[0])} has "
            f"{quoted(word)}{more}. Correct it, declare it missing with "
            f"{option('missing', as_typed([word[:60]]))}, or add "
            f"{option('exclude', self.names[j])}.",
            option="missing",
        )

    def _refuse_codes(self, name: str, values: FloatArray) -> None:
        if not (found := far_codes(values)):
            return
        # Where 99 is a real value in another column, the advice must not make that missing too.
        far = {}
        for j in np.flatnonzero(np.isin(self.numbers, list(found)).any(axis=0)).tolist():
            column = self.numbers[:, j]
            far[self.names[j]] = far_codes(column[~np.isnan(column)]).keys() & found.keys()
        advice = [as_text(code) for code in found]
        if not all(far.values()):
            far[name] = set(found)
            advice = [f"{other}={as_text(code)}" for other in far for code in sorted(far[other])]
        held = " and ".join(f"{as_text(code)} {_times(n)}" for code, n in found.items())
        raise InputError(
            f'{quoted(name)} holds {held}, far from its other values. If that means "missing", '
            f"add {option('missing', as_typed(advice))}; if it is real, add "
            f"{option('missing', 'none')}.",
            option="missing",
        )


def _times(n: int) -> str:
    words = ("once", "twice", "three times", "four times", "five times")
    return words[n - 1] if n <= len(words) else f"{n:,} times"


def _is_date(cell: object) -> bool:
    return isinstance(cell, date | time | timedelta) or bool(_DATE.fullmatch(as_text(cell)))
