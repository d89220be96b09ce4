"""The options that say how a file is laid out, as lists or as the text that a user typed."""

import codecs
import csv
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from tocluster._core import checks
from tocluster._core.options import declare, number
from tocluster.files.cells import as_text, fold, is_missing, parse_number

Listed: TypeAlias = str | float | Iterable[str | float]

_EVERY = "*="
"""In front of a value that has an = of its own: for every column."""
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_MARKS = {".": ".", ",": ",", "point": ".", "comma": ","}


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """See `read`."""

    missing: Listed | Mapping[str, Listed] | None = declare(
        None,
        'Further values that mean "missing", such as -999,refused or age=99 for one column; '
        '"none" if such codes are real.',
        label="Codes for missing",
        signed=True,
    )
    sheet: str | int | None = declare(None, "Of a workbook, by name or number.", label="Sheet")
    embedding: str | None = declare(
        None, "Of an .h5ad file, such as X_pca; X is the matrix itself.", label="Embedding"
    )
    header: int | None = declare(
        None,
        "The line that holds the column names, or 0 if none does. Found by default.",
        label="Line of column names",
        read=number,
    )
    separator: str | None = declare(
        None,
        'What stands between cells: a character, "tab" or "space". Found by default.',
        label="Separator",
    )
    decimal: str | None = declare(
        None,
        "The decimal mark, a point or a comma. Found by default.",
        label="Decimal mark",
        choices={"": "Find it", ".": "Point", ",": "Comma"},
    )
    encoding: str | None = declare(
        None,
        "The text encoding, such as cp1251, where it is not UTF-8, UTF-16 or Windows-1252.",
        label="Text encoding",
    )
    transpose: bool = declare(
        False,
        "The file has a column for each observation and a row for each feature.",
        label="Each column is one observation",
    )

    def __post_init__(self) -> None:
        checks.flag("transpose", self.transpose)
        for name, parse in _PARSERS.items():
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, parse(value))

    @cached_property
    def declared_missing(self) -> dict[str | None, frozenset[str]]:
        """The folded values that mean "missing", by folded name; under None, for every column."""
        found = [] if self.missing is None else pairs("missing", self.missing)
        folded = [(name and fold(name), fold(value)) for name, value in found]
        return {key: frozenset(value for at, value in folded if at == key) for key, _ in folded}

    def missing_words(self, column: str) -> frozenset[str]:
        """What the user declared missing in one column."""
        declared, nothing = self.declared_missing, frozenset[str]()
        return declared.get(None, nothing) | declared.get(fold(column), nothing)

    def missing_codes(self, column: str) -> list[float]:
        """The numbers among them."""
        numbers = filter(None, map(parse_number, self.missing_words(column)))
        return [number.value(".") for number in numbers]

    def is_missing(self, text: str, column: str = "") -> bool:
        """Whether a cell that is no number is missing."""
        return is_missing(text) or fold(text) in self.missing_words(column) - {"none"}


def items(name: str, value: Listed) -> list[str]:
    """A list of names or values, or the same as text with commas, quoted as in CSV."""
    if isinstance(value, str):
        cells = next(csv.reader([" ".join(value.splitlines())], skipinitialspace=True), [])
        return [cell.strip() for cell in cells if cell.strip()]
    if isinstance(value, Mapping | bytes | bool):
        checks.refuse(name, "a list, or text with commas", value)
    return list(map(as_text, value if isinstance(value, Iterable) else [value]))


def pairs(name: str, value: Listed | Mapping[str, Listed]) -> list[tuple[str | None, str]]:
    """Read "age=99" or {"age": 99} as a column and a value; a bare "99" has no column."""
    if isinstance(value, Mapping):
        return [(str(key), item) for key in value for item in items(name, value[key])]
    found: list[tuple[str | None, str]] = []
    for item in items(name, value):
        match = None if item.startswith(_EVERY) else re.fullmatch(r"(.*[^<>=])=(.+)", item)
        found.append(
            (match[1].strip(), match[2].strip()) if match else (None, item.removeprefix(_EVERY))
        )
    return found


def missing_item(value: str, column: str | None = None) -> str:
    """What `pairs` reads as this column and value."""
    if column is not None:
        return f"{column}={value}"
    return _EVERY + value if pairs("missing", [value])[0][0] else value


def _separator(value: str) -> str:
    separator = _SEPARATORS.get(str(value).lower(), value)
    if not (isinstance(separator, str) and len(separator) == 1 and separator.isascii()):
        checks.refuse("separator", 'one character, "tab" or "space"', value)
    if separator.isalnum() or separator in '"\r\n\0':
        checks.refuse("separator", "a character that stands between cells", value)
    return separator


def _decimal(value: str) -> str:
    if str(value) not in _MARKS:
        checks.refuse("decimal", "a point or a comma", value)
    return _MARKS[value]


def _encoding(value: str) -> str:
    try:
        "a".encode(value)
    except (LookupError, TypeError, ValueError):
        checks.refuse("encoding", "an encoding such as utf-8, cp1250 or shift_jis", value)
    return codecs.lookup(value).name


def _header(value: object) -> object:
    return checks.integer("header", value, low=0)


_PARSERS = {"separator": _separator, "decimal": _decimal, "encoding": _encoding, "header": _header}
