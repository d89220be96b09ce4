"""What one cell holds: a number as someone wrote it, a mark for "missing", or a word."""

import math
import re
from collections.abc import Iterable
from datetime import datetime, time
from typing import NamedTuple
from unicodedata import normalize

_NON_ANSWER = re.compile(
    r"(i )?(do not|don'?t) know|refus(ed|al)|no (answer|response)|not (answered|applicable|asked)"
    r"|prefer not to (say|answer)|missing|keine angabe|weiss nicht|ne sait pas|no sabe"
    r"|(.* )?\(missing\)"
)
MISSING = frozenset(
    {"", ".", "..", "...", "-", "--", "---", "–", "—", "−", "?", "*", "\\n", "<na>"}
    | {"na", "n/a", "n.a.", "n.a", "nan", "-nan", "nat", "null", "(null)", "k.a.", "k. a."}
    | {"missing", "unknown", "not available", "not applicable"}
    | {"#n/a", "#na", "#nv", "#n/d", "#n/b", "-nan(ind)", "-1.#ind", "1.#qnan"}
    | {f".{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"}  # Stata's and SAS's
)

_SPREADSHEET_ERROR = re.compile(r"#[¡¿]?[^\W\d][\w/.]*[!?]|Err:5\d\d")  # in any language
_LOOKALIKES = str.maketrans(
    dict.fromkeys("−–‐‑﹣－", "-")
    | dict.fromkeys("\u00a0\u2007\u2009\u202f", " ")
    | dict.fromkeys("\u200b\u200e\u200f\ufeff\x1a\0", "")
    | {"’": "'", "．": ".", "％": "%"}
    | {"٫": ".", "٬": ","}
    | {chr(zero + digit): str(digit) for zero in (0xFF10, 0x660, 0x6F0) for digit in range(10)}
)
_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪]|(?:USD|EUR|GBP|CHF|SEK|NOK|DKK|CAD|AUD|Fr\.|kr\.?) )"
_UNIT = (
    r"%|‰|[$€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|SEK|NOK|DKK|CAD|AUD|kr\.?|zł|Kč|°[CF]?|mmHg|bpm|kcal|k?Hz"
    r"|lbs?|oz|ft|in|sec|min|h|hours?|days?|weeks?|months?|years?|yrs?|pp[mb]"
    r"|[kcdmµμun]?(?:g|m[²³]?|l|s|mol)(?:/[dmµk]?[glLsh]|/m[2²])?|[mdµ]L"
)
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[+-])? ?(?P<currency>{_CURRENCY})? ?(?P<late_sign>[+-])?"
    r"(?P<late_open>\()?(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)"
    r"(?P<power>[eE][+-]?\d{1,3}|[dD][+-]\d\d)?"
    rf"(?P<last_sign>-)?(?P<close>\))? ?(?P<unit>{_UNIT})?(?P<late_close>\))?",
    re.ASCII,
)
_SHORT = re.compile(r"-?(?:([1-9][0-9]{0,2}\.[0-9]{3})|[0-9]+(\.[0-9]+)?)")
_DIGITS = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}([{other}' ])(?:\d{{2,3}}\1)*\d{{3}})(?:[{mark}]\d*)?", re.ASCII
    )
    for mark, other in (".,", ",.")
}
_UNGROUPED = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}
_INFINITY = re.compile(r"([+-]?)(?:inf|infinity|∞)", re.IGNORECASE)
_ACCOUNTANTS_ZERO = re.compile(r"([$€£]) *-|- *([$€£])")
_BOUND = re.compile(r"\s*(?:[<>]=?|[≤≥~≈])\s*-?[.,]?\d[\d.,]*\s*")


class Number(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma; NaN where it is not."""

    point: float
    comma: float
    unit: str = ""

    @property
    def mark(self) -> str:
        """The decimal mark that this cell proves, if any."""
        return "." if math.isnan(self.comma) else "," if math.isnan(self.point) else ""

    @property
    def ambiguous(self) -> bool:
        return not self.mark and self.point != self.comma

    def value(self, mark: str) -> float:
        """The value, with `mark` settling a doubt."""
        return self.comma if (self.mark or mark) == "," else self.point


def parse_number(text: str) -> Number | None:
    """The number in a cell, with any sign, thousands marks, currency or unit.

    Examples
    --------
    >>> parse_number("−2.719,50 €")
    Number(point=nan, comma=-2719.5, unit='€')
    >>> parse_number("2,720")
    Number(point=2720.0, comma=2.72, unit='')
    """
    if short := _SHORT.fullmatch(text):  # the usual case, at a fifth of the cost
        return Number(float(text), math.nan if short[2] else float(text.replace(".", "")))
    text = _tidy(text).lstrip("=").strip("'\"")  # spreadsheets keep a number as text by ="7" or '7
    match = _NUMBER.fullmatch(text)
    if match is None:
        if endless := _INFINITY.fullmatch(text):
            return Number(float(endless[1] + "inf"), float(endless[1] + "inf"))
        zero = _ACCOUNTANTS_ZERO.fullmatch(text)
        return zero and Number(0.0, 0.0, zero[1] or zero[2])
    opened, sign, currency, late_sign, late_open, digits, power, last_sign, *rest = match.groups("")
    close, unit, late_close = rest
    signs = opened + late_open + sign + late_sign + last_sign
    if len(signs) > 1 or len(opened + late_open) != len(close + late_close):
        return None
    factor, power = -1 if signs in ("-", "(") else 1, power and "e" + power[1:]
    point, comma = (
        factor * float(digits.translate(_UNGROUPED[mark]) + power)
        if (grouped := _DIGITS[mark].fullmatch(digits)) and not (power and grouped[1])
        else math.nan
        for mark in ".,"
    )
    if math.isnan(point) and math.isnan(comma):
        return None
    return Number(point, comma, currency.strip() + unit)


def proven_marks(numbers: Iterable[Number | None]) -> frozenset[str]:
    """The decimal marks that these cells prove."""
    return frozenset(number.mark for number in numbers if number and number.mark)


def is_missing(text: str) -> bool:
    """Whether a cell is empty or spells "missing"."""
    return fold(text) in MISSING or bool(_SPREADSHEET_ERROR.fullmatch(text))


def is_bound(text: str) -> bool:
    """Whether a cell gives a limit in place of a value, such as "<50"."""
    return _BOUND.fullmatch(text) is not None


def fold(text: str) -> str:
    """A word as it is compared: in lower case, with single spaces."""
    return " ".join(normalize("NFKC", _tidy(text)).casefold().split())


def shape_of(text: str) -> str:
    """What P01 and P217 have in common."""
    return re.sub(r"\d+", "0", text)


def as_text(cell: object) -> str:
    """A cell of any type as its owner sees it: 3.0 is "3", and NaN is empty."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float):
        whole = cell.is_integer() and abs(cell) < 1e16
        return str(int(cell)) if whole else "" if math.isnan(cell) else str(cell)
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell).strip()


def _tidy(text: str) -> str:
    return (text if text.isascii() and text.isprintable() else text.translate(_LOOKALIKES)).strip()


def is_non_answer(label: str) -> bool:
    """Whether a word or a value's label says that the question was not answered."""
    return bool(_NON_ANSWER.fullmatch(fold(label)))
