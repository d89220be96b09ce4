"""Checks of single options. Each names the option, what is allowed and what came."""

import math
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from numbers import Integral, Real
from typing import NoReturn

from tocluster._core.errors import InputError, option


def refuse(name: str, allowed: str, value: object, hint: str = "") -> NoReturn:
    """Raise "`name` must be `allowed`, not `value`"."""
    shown = _as_typed(value) or repr(value)
    if len(shown) > 60:
        shown = shown[:59] + "…"
    raise InputError(f"{option(name)} must be {allowed}, not {shown}.{hint}", option=name)


def _as_typed(value: object) -> str:
    """A number, a list of them or a matrix, as on a command line or in a form; or else nothing."""
    if isinstance(value, Real):
        return str(value).removesuffix(".0")
    items = value[:60] if isinstance(value, list) else []
    parts = [_as_typed(item) for item in items]
    separator = "; " if any(isinstance(item, list) for item in items) else ", "
    return separator.join(parts) if all(parts) else ""


def integer(name: str, value: object, *, low: int, high: int | None = None) -> int:
    """A whole number from `low` to `high`; 80.0 counts, `True` does not."""
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if whole and not isinstance(value, bool):
        checked: int = int(value)  # type: ignore[call-overload]
        if low <= checked and (high is None or checked <= high):
            return checked
    span = f"of at least {low:,}" if high is None else f"from {low:,} to {high:,}"
    refuse(name, f"a whole number {span}", value)


def number(
    name: str, value: object, *, low: float = -math.inf, high: float = math.inf, ends: bool = True
) -> float:
    """A finite number from `low` to `high`; with `ends=False`, strictly between them."""
    if isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
        checked = float(value)
        if (low <= checked <= high) if ends else (low < checked < high):
            return checked
    above, below = ("at least", "at most") if ends else ("above", "below")
    bounds = [f"{word} {x:g}" for word, x in ((above, low), (below, high)) if math.isfinite(x)]
    refuse(name, f"a number ({' and '.join(bounds) or 'finite'})", value)


def flag(name: str, value: object) -> bool:
    """True or false; the string "no" would otherwise count as true."""
    if type(value).__name__ != "bool":  # numpy's too
        refuse(name, "True or False", value)
    return bool(value)


def choice(name: str, value: object, allowed: Collection[str]) -> str:
    """One of the `allowed` names."""
    if isinstance(value, str) and value in allowed:
        return value
    refuse(name, "one of " + ", ".join(allowed), value, did_you_mean(str(value), allowed))


def did_you_mean(typed: str, names: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the nearest name; empty where none is near."""
    by_folded = {name.casefold(): name for name in names}
    nearest = get_close_matches(typed.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
