"""The user's table with its text parsed: the numbers and the categories in any of its columns."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from tocluster._core.arrays import FloatArray, IntArray
from tocluster._core.errors import InputError, option
from tocluster._core.prose import count, quoted
from tocluster._core.result import plain
from tocluster.files.cells import as_text, fold, is_non_answer, shape_of
from tocluster.files.options import missing_item
from tocluster.files.sheet import Declared, Sheet, Text
from tocluster.table.answers import SCALES, key_of, naturally
from tocluster.table.codes import MISSING_CODES, far_codes
from tocluster.table.options import ReadOptions
from tocluster.table.parsing import Parsed
from tocluster.table.schema import Column, Kind, are_whole

_UNDECLARED = Declared()
_MOST_ANSWERS = 20


@dataclass(frozen=True, kw_only=True)
class Source:
    """Looks at one column at a time, in those `rows` of `sheet` that are observations."""

    sheet: Sheet
    names: tuple[str, ...]
    parsed: Mapping[int, Parsed]
    rows: IntArray
    listed: IntArray
    """The rows that the output has: the observations, and any that were left out on a guess."""
    options: ReadOptions
    kinds: Mapping[int, Kind] = field(default_factory=dict)
    """As the user gave them."""
    typed: Sequence[Column] = ()
    """Every column, where the data came with their types."""
    bookkeeping: frozenset[int] = frozenset()

    @cached_property
    def read_with(self) -> dict[str, Any]:
        """The options that would read this table again, as plain values."""
        own = (x for x in fields(self.options) if x.name != "aside")
        given = {x.name: y for x in own if (y := plain(getattr(self.options, x.name))) != x.default}
        return given | ({"sheet": self.sheet.title} if self.sheet.title else {})

    @cached_property
    def places(self) -> IntArray:
        """Where each of `listed` stands in the output, which keeps the empty rows between them."""
        lines, empty = self.sheet.lines, self.sheet.empty_lines
        if lines is None or not empty:
            return np.arange(len(self.listed))
        above = np.searchsorted(empty, lines[self.listed])
        return np.arange(len(above)) + (above - int(above[0]))

    @cached_property
    def positions(self) -> IntArray:
        """The same for each of `rows`."""
        whole = len(self.rows) == len(self.listed)
        return self.places if whole else self.places[np.searchsorted(self.listed, self.rows)]

    def declared(self, j: int) -> Declared:
        return self.sheet.declared.get(j, _UNDECLARED)

    def as_read(self, column: Column, subject: str = "") -> Column:
        """A column with what it takes to read new rows of it in the same way."""
        missing = tuple(sorted(self.options.missing_words(column.name)))
        return replace(column, missing=missing, subject=subject)

    def numbers(self, j: int) -> FloatArray:
        """A column's numbers, with NaN for whatever is missing or a word."""
        values = np.ascontiguousarray(self.sheet.numbers[self._span, j])
        codes = [*self.options.missing_codes(self.names[j]), *self.non_answers(j)]
        return np.where(np.isin(values, codes), np.nan, values) if codes else values

    def non_answers(self, j: int) -> dict[float, str]:
        """The numbers that are labelled "Refused" or the like, though not declared missing."""
        labels = self.declared(j).labels
        if not labels or "none" in self.options.missing_words(self.names[j]):
            return {}
        return {
            code: label
            for code, label in labels.items()
            if is_non_answer(label) and not isinstance(code, str)
        }

    def word_rows(self, j: int) -> IntArray:
        """The rows of the sheet in which a column has a word."""
        return self.rows[self.parsed[j].is_word[self._span]] if j in self.parsed else self.rows[:0]

    def cells(self, j: int) -> Text:
        """A column as text, in which 1.1 and 1.10 differ."""
        text, numbers = self.sheet.cells(j), self.sheet.numbers[:, j]
        if self.sheet.written and ((np.abs(numbers) >= 1e15).any() or not are_whole(numbers)):
            column = self.sheet.frame().iloc[:, j]
            text = Text.of(map(as_text, column.astype(object).where(column.notna(), "")))
        return Text(text.cells, text.codes[self._span])

    def categories(self, j: int, *, real: Sequence[str] = ()) -> tuple[list[str], FloatArray]:
        """A column's distinct cells in their natural order, and which of them each row has.

        `real` are cells that count as categories, though they are marks for "missing" elsewhere.
        """
        text, name = self.cells(j), self.names[j]
        present = np.zeros(len(text.cells), dtype=bool)
        present[text.codes] = True
        absent = {*map(as_text, [*self.options.missing_codes(name), *self.non_answers(j)])}
        keys = {
            cell: key_of(cell)
            for cell in set(text.cells[present])
            if cell.strip() in (*real, "Na")  # sodium
            or not (cell in absent or self.options.is_missing(cell.strip(), name))
        }
        spelled = {keys[cell]: cell.strip() for cell in sorted(keys, reverse=True)}
        levels = sorted(spelled.values(), key=naturally)
        code = {key_of(level): float(i) for i, level in enumerate(levels)}
        codes = [code[keys[cell]] if cell in keys else np.nan for cell in text.cells]
        return levels, np.array(codes)[text.codes]

    @cached_property
    def scales(self) -> dict[int, list[str]]:
        """For each column of ordered answers, its scale; columns that share one score alike."""
        found, common = {}, {}
        spelled: dict[tuple[str, ...], dict[str, str]] = {}
        for j in self.parsed:
            if self.declared(j).order or not (uses := self._answers(j)):
                continue
            folded = {fold(word): word for word in sorted(uses, reverse=True)}
            for scales, least in (self.options.scales, 0.5), (SCALES, 0.9):
                scale = max(scales, key=lambda s: len(folded.keys() & map(fold, s)), default=[])
                known = {*map(fold, scale)} & folded.keys()
                share = sum(n for word, n in uses.items() if fold(word) in known) / uses.total()
                if share >= least and scales is not SCALES:
                    found[j] = scale
                    break
                if share >= least and len(known) >= (2 if share == 1 else 3):
                    common[j] = tuple(scale)
                    spelled.setdefault(common[j], {}).update(folded)
        return found | {j: [spelled[s][x] for x in s if x in spelled[s]] for j, s in common.items()}

    @cached_property
    def shapes(self) -> Counter[str]:
        """How many different names there are of each shape, such as item1 to item9."""
        return Counter(map(shape_of, set(self.sheet.names)))

    def problem(self, j: int, values: FloatArray) -> InputError | None:
        """Why a column's `values` cannot be taken as they are, if there is a reason."""
        name = self.names[j]
        if len(strays := self.word_rows(j)):
            return self.stray(j, strays)
        if j in self.parsed and self.parsed[j].problem:
            return self.parsed[j].problem
        if (endless := np.isinf(values)).any():
            row = int(endless.argmax())
            remedy = self.options.adding("missing", as_text(float(values[row])))
            return InputError(
                f"{quoted(name)} is infinite in {self.sheet.place(self.rows[row])}. Correct it, or "
                f"declare it missing with {remedy}.",
                option="missing",
            )
        if self.sheet.computed or self.typed or "none" in self.options.missing_words(name):
            return None
        found = far_codes(values)
        return self._far(j, found) if found else None

    def stray(self, j: int, rows: IntArray, holds: str = "numbers") -> InputError:
        """The error for words, in these rows of the sheet, that do not belong in a column."""
        word, *others = dict.fromkeys(cell.strip() for cell in self.sheet.cells(j)[rows])
        more = f" (and {count(len(rows) - 1, 'more cell')} of text)" if len(rows) > 1 else ""
        typed = self.options.adding("missing", *map(missing_item, [word, *others[:7]]))
        listed = f", list all answers in {option('levels')}" if holds != "numbers" else ""
        return InputError(
            f"{quoted(self.names[j])} holds {holds}, but {self.sheet.place(rows[0])} has "
            f"{quoted(word)}{more}. Correct it, declare it missing with "
            f"{typed}{listed}, or add "
            f"{self.options.adding('exclude', self.names[j])}.",
            option="missing",
        )

    @cached_property
    def _span(self) -> IntArray | slice:
        return slice(None) if len(self.rows) == len(self.sheet.numbers) else self.rows

    def _answers(self, j: int) -> Counter[str]:
        """How often each word is used in a column that has few words and no numbers."""
        text, rows = self.sheet.text[j], self.word_rows(j)
        if len(set(text[rows[:200]])) > _MOST_ANSWERS or not np.isnan(self.numbers(j)).all():
            return Counter()
        uses: Counter[str] = Counter()
        for code, n in zip(*np.unique(text.codes[rows], return_counts=True), strict=True):
            uses[text.cells[code].strip()] += int(n)
        return Counter({word: n for word, n in uses.items() if not is_non_answer(word)})

    @cached_property
    def _codes_everywhere(self) -> list[str]:
        """What declares the far codes of all columns missing, and no real value."""
        holding = np.isin(self.sheet.numbers, [7, 8, *MISSING_CODES]).any(axis=0)
        columns = {self.names[j]: self.numbers(j) for j in np.flatnonzero(holding).tolist()}
        far = {name: far_codes(values) for name, values in columns.items()}
        codes, advice = sorted(set().union(*far.values())), []
        for code in codes:
            rest = {name: x[~np.isin(x, codes)] for name, x in columns.items() if code in x}
            # A code that is far in one item is a code in the others; beside 98 and 104, 99 is real.
            gap = {name: np.nanmin(np.abs(x - code), initial=np.inf) for name, x in rest.items()}
            least = min(gap[name] for name in rest if code in far[name])
            coded = [name for name in rest if gap[name] >= least]
            everywhere = len(coded) == len(rest)
            advice += [missing_item(as_text(code), x) for x in ([None] if everywhere else coded)]
        return advice

    def _far(self, j: int, found: dict[float, int]) -> InputError:
        held = " and ".join(f"{as_text(code)} {_times(n)}" for code, n in found.items())
        return InputError(
            f"{quoted(self.names[j])} holds {held}, far from its other values. If that means "
            f'"missing", add {self.options.adding("missing", *self._codes_everywhere)}; if it is '
            f"real, add {self.options.adding('missing', 'none')}.",
            option="missing",
        )


def _times(n: int) -> str:
    words = ("once", "twice", "three times", "four times", "five times")
    return words[n - 1] if n <= len(words) else f"{n:,} times"
