"""The options of `read`, checked, whether they came as lists or as the text that a user typed."""

import codecs
import csv
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from tocluster._core import checks
from tocluster.files.cells import as_text, fold, is_missing, parse_number

Listed: TypeAlias = str | float | Iterable[str | float]

_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_MARKS = {".": ".", ",": ",", "point": ".", "comma": ","}


@dataclass(frozen=True, kw_only=True)
class Options:
    """See `read`. `columns` and `exclude` stay as typed until the file's names are known."""

    columns: Listed | None = None
    exclude: Listed | None = None
    labels: str | None = None
    missing: Mapping[str | None, frozenset[str]] = field(default_factory=dict)
    """The folded values that mean "missing", by column name; under None, for every column."""
    scales: tuple[Mapping[str, float], ...] = ()
    """For each set of ordered answers, the score of each folded answer."""
    sheet: str | int | None = None
    embedding: str | None = None
    header: int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    transpose: bool = False

    def missing_words(self, column: str) -> frozenset[str]:
        """What the user declared missing in one column."""
        nothing: frozenset[str] = frozenset()
        return self.missing.get(None, nothing) | self.missing.get(fold(column), nothing)

    def missing_codes(self, column: str) -> list[float]:
        """The numbers among them."""
        numbers = filter(None, map(parse_number, self.missing_words(column)))
        return [number.value(".") for number in numbers]

    def is_missing(self, text: str, column: str = "") -> bool:
        """Whether a cell that is no number is missing."""
        return is_missing(text) or fold(text) in self.missing_words(column)


def items(name: str, value: Listed) -> list[str]:
    """A list of names or values, or the same as text with commas, quoted as in CSV."""
    if isinstance(value, str):
        cells = next(csv.reader([" ".join(value.splitlines())], skipinitialspace=True), [])
        return [cell.strip() for cell in cells if cell.strip()]
    if isinstance(value, Mapping | bytes | bool):
        checks.refuse(name, "a list, or text with commas", value)
    return list(map(as_text, value if isinstance(value, Iterable) else [value]))


def parse_missing(value: Listed | Mapping[str, Listed] | None) -> dict[str | None, frozenset[str]]:
    """Read "-999,refused", "age=99" or {"age": 99}."""
    pairs: list[tuple[str | None, str]] = []
    if isinstance(value, Mapping):
        pairs = [(fold(str(key)), item) for key in value for item in items("missing", value[key])]
    elif value is not None:
        for item in items("missing", value):
            match = re.fullmatch(r"(.*[^<>=])=(.+)", item)
            pairs.append((fold(match[1]), match[2]) if match else (None, item))
    return {key: frozenset(fold(item) for at, item in pairs if at == key) for key, _ in pairs}


def parse_levels(value: Listed | None) -> tuple[dict[str, float], ...]:
    """Read "never,sometimes,often"; in text, a semicolon starts another scale."""
    if value is None:
        return ()
    scales = []
    for typed in value.split(";") if isinstance(value, str) else [value]:
        answers = [fold(answer) for answer in items("levels", typed)]
        if len(answers) < 2 or len(set(answers)) < len(answers):
            checks.refuse("levels", "two or more different answers, lowest first", value)
        scales.append({answer: float(score) for score, answer in enumerate(answers, start=1)})
    return tuple(scales)


def parse_separator(value: str) -> str:
    """One character, or its name."""
    separator = _SEPARATORS.get(str(value).lower(), value)
    if not (isinstance(separator, str) and len(separator) == 1 and separator.isascii()):
        checks.refuse("separator", 'one character, "tab" or "space"', value)
    if separator.isalnum() or separator in '"\r\n\0':
        checks.refuse("separator", "a character that stands between cells", value)
    return separator


def parse_decimal(value: str) -> str:
    """A point or a comma."""
    if str(value) not in _MARKS:
        checks.refuse("decimal", "'.' or ','", value)
    return _MARKS[value]


def parse_encoding(value: str) -> str:
    """The name of a text encoding."""
    try:
        "a".encode(value)
    except (LookupError, TypeError, ValueError):
        checks.refuse("encoding", "an encoding such as utf-8, cp1250 or shift_jis", value)
    return codecs.lookup(value).name
