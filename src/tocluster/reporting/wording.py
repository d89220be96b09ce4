"""How numbers and lists are written, the same everywhere."""

from tocluster._core.intervals import Interval
from tocluster._core.prose import count as count
from tocluster._core.prose import listing as listing

ADOLFSSON = "Adolfsson, Ackerman and Brownstein (2017)"
DALMAIJER = "Dalmaijer, Nord and Astle (2020)"


def p_number(pvalue: float) -> str:
    """A p-value for a table: "0.23", "0.041", "0.0012" or "< 0.0001"."""
    if pvalue < 0.0001:
        return "< 0.0001"
    return f"{pvalue:.{2 if pvalue >= 0.1 else 3 if pvalue >= 0.01 else 4}f}"


def p_text(pvalue: float) -> str:
    """A p-value for a sentence: "p = 0.23" or "p < 0.0001"."""
    text = p_number(pvalue)
    return f"p {text}" if text.startswith("<") else f"p = {text}"


def percent(rate: float, digits: int = 0) -> str:
    """A rate in percent, never rounded to 0% or 100% unless it is that."""
    step = 10.0**-digits
    if 0 < rate * 100 < step / 2 + 1e-12:
        return f"<{step:g}%"
    if 100 - step / 2 - 1e-12 < rate * 100 < 100:
        return f">{100 - step:g}%"
    return f"{rate:.{digits}%}"


def percent_range(interval: Interval, digits: int = 0) -> str:
    """An interval of rates: "78–83%"."""
    low, high = (100 * end for end in interval)
    return f"{low:.{digits}f}–{high:.{digits}f}%"
