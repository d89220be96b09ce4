"""From what was typed for a population's option, on a command line or in a form, to its value."""

import re
from typing import Any

from tocluster._core import checks, parsing
from tocluster._core.errors import InputError, option
from tocluster.simulation.correlations import STRUCTURES


def _listed(name: str, text: str) -> list[float]:
    """Whoever types 0.5-0.8 or 1-2 here is unsure of one value, and has not listed several."""
    for part in parsing.names(text):
        if re.fullmatch(r"[\d.]+\s*[-−–]\s*[\d.]+", part):
            raise InputError(
                f"{option(name)} takes no range such as {part}. Give the value that you expect: "
                "a plan then shows how the sample size changes around it.",
                option=name,
            )
    return parsing.numbers(name, text)


def _one_or_all(items: list[Any]) -> Any:
    return items[0] if len(items) == 1 else items


def numbers(name: str, text: str) -> Any:
    """One number, or a list of them."""
    return _one_or_all(_listed(name, text))


def names(name: str, text: str) -> Any:
    """One name, or a list of them; "likert x4" is four times."""
    parts = (re.fullmatch(r"(.+?)(?:\s*[x×*]\s*(\d{1,5}))?", x, re.S) for x in parsing.names(text))
    return _one_or_all([part[1] for part in parts if part for _ in range(int(part[2] or 1))])


def matrix(name: str, text: str) -> list[list[float]]:
    """Rows, with semicolons between them."""
    return [_listed(name, row) for row in text.split(";") if row.strip()]


def shares(name: str, text: str) -> list[float]:
    """As "0.2,0.8", "20/80", "20%, 80%" or "1/3, 2/3"."""
    parts = parsing.names(text) if "," in text else re.split(r"[/:]|(?<=%)\s+", text)
    return [share for part in parts for share in _share(name, part.strip())]


def _share(name: str, text: str) -> list[float]:
    if fraction := re.fullmatch(r"(\d{1,9})\s*/\s*([1-9]\d{0,8})", text):
        return [int(fraction[1]) / int(fraction[2])]
    return [x / (100 if "%" in text else 1) for x in _listed(name, text.replace("%", ""))]


def missing_share(name: str, text: str) -> Any:
    """As "0.1" or "10%", for all features or for each."""
    found = [share for part in parsing.names(text) for share in _share(name, part)]
    return _one_or_all([checks.number(name, share, low=0, high=0.9) for share in found])


def effects(name: str, text: str) -> Any:
    return text if text.isalpha() else numbers(name, text)


def correlation(name: str, text: str) -> Any:
    if ";" in text:
        return matrix(name, text)
    return _one_or_all([_structure(name, part) for part in parsing.names(text)])


def _structure(name: str, text: str) -> Any:
    if not text.isalpha():
        return numbers(name, text)
    chosen = checks.choice(name, text, ["none", *STRUCTURES])
    return 0.0 if chosen == "none" else chosen


def probabilities(name: str, text: str) -> list[list[Any]]:
    """A row for each group. "0.8x6, 0.7/0.2/0.1" is six yes-no items and one of three answers."""
    rows = (parsing.names(row) for row in text.split(";") if row.strip())
    return [[item for part in row for item in _items(name, part)] for row in rows]


def _items(name: str, text: str) -> list[Any]:
    if "/" not in text:
        return _share(name, text)
    *first, last = text.split("/")
    leading = [share for part in first for share in _share(name, part)]
    return [[*leading, share] for share in _share(name, last)]
