"""Lists and ranges as people type them on a command line or in a form."""

import math
import re

from tocluster._core import checks

_MOST_IN_A_RANGE = 10_000


def names(text: str) -> list[str]:
    """Split "kmeans, ward" at its commas."""
    return [part.strip() for part in text.split(",") if part.strip()]


def numbers(name: str, text: str) -> list[float]:
    """Read "0.3,0.5", the range "2-5" or "1-3:0.5" (with a step), or "0.3x20" (twenty times)."""
    values: list[float] = []
    try:
        for part in names(text.replace("−", "-").replace("–", "-")):
            values += _expand(part)
    except (ValueError, ZeroDivisionError, OverflowError):
        values = []
    if not values:
        checks.refuse(
            name, "numbers separated by commas, or a range such as 2-5 or 0.5-0.8:0.1", text
        )
    return [checks.number(name, value) for value in values]


def whole_numbers(name: str, text: str) -> list[int]:
    """The same, for counts."""
    return [checks.integer(name, value, low=0) for value in numbers(name, text)]


def _expand(part: str) -> list[float]:
    if match := re.fullmatch(r"(.+?)\s*[x×*]\s*(\d{1,6})", part):
        return [float(match[1])] * int(match[2])
    if match := re.fullmatch(r"([\d.]+)\s*-\s*([\d.]+)(?::([\d.]+))?", part):
        start, stop, step = float(match[1]), float(match[2]), float(match[3] or 1)
        steps = int((stop - start) / step + 1e-9)
        if not match[3] and not math.isclose(start + steps, stop):
            raise ValueError(part)  # 0.5-0.8 would come to its lower end alone
        if stop < start or steps > _MOST_IN_A_RANGE:
            raise ValueError(part)
        return [round(start + i * step, 12) for i in range(steps + 1)]
    return [float(part)]
