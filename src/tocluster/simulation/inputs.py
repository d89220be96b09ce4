"""Checks of the lists and matrices that describe a population."""

from typing import Any

import numpy as np

from tocluster._core import checks
from tocluster._core.arrays import FloatArray
from tocluster._core.errors import InputError, option

MOST_GROUPS = 100
SHARES_MAY_MISS = 0.0101  # 0.33 three times is a fair way to write thirds
_LARGEST = 1e100  # squares, and sums of squares, stay finite


def array(name: str, value: Any, *, dimensions: tuple[int, ...], allowed: str) -> FloatArray:
    """Finite numbers in one of the given numbers of `dimensions`, as a copy."""
    try:
        given = np.asarray(value)
    except ValueError:
        checks.refuse(name, allowed, value)
    if given.dtype.kind not in "iuf" or given.ndim not in dimensions or given.size == 0:
        checks.refuse(name, allowed, value)
    numbers = given.astype(np.float64, order="C")
    unusable = numbers[~(np.abs(numbers) <= _LARGEST)]
    if unusable.size:
        checks.refuse(name, f"finite numbers within ±{_LARGEST:g}", unusable[0])
    return numbers


def one_or_each(
    name: str, value: Any, *, count: int, noun: str, high: float, low: float = 0.001
) -> FloatArray:
    """`count` numbers, from one for all or one for each."""
    allowed = f"one number, or one for each of the {count} {noun}s"
    numbers = array(name, value, dimensions=(0, 1), allowed=allowed)
    if numbers.size not in (1, count):
        checks.refuse(name, allowed, numbers.tolist())
    for extreme in (numbers.min(), numbers.max()):
        checks.number(name, extreme, low=low, high=high)
    return np.resize(numbers, count)


def per_feature(name: str, value: Any, p: int) -> list[Any]:
    """One setting for all features, or one for each, as a list; the caller checks its items."""
    items = list(value) if isinstance(value, list | tuple) or np.ndim(value) else [value]
    if len(items) not in (1, p):
        checks.refuse(name, f"one setting, or one for each of the {p} features", value)
    return items


def shares(weights: Any, groups: int | None) -> tuple[float, ...]:
    """Each group's share of the population: as given, or equal."""
    if groups is not None:
        groups = checks.integer("groups", groups, low=1, high=MOST_GROUPS)
    if weights is None:
        return (1 / (groups or 2),) * (groups or 2)
    given = array("weights", weights, dimensions=(1,), allowed="a list of shares that sum to 1")
    if given.min() <= 0 or len(given) > MOST_GROUPS:
        checks.refuse("weights", f"at most {MOST_GROUPS} shares, each above 0", given.tolist())
    if abs(given.sum() / 100 - 1) <= SHARES_MAY_MISS:
        given /= 100
    total = given.sum()
    if abs(total - 1) > SHARES_MAY_MISS:
        raise InputError(
            f"{option('weights')} are the groups' shares and must sum to 1, not {total:g}. "
            "Percentages will do as well.",
            option="weights",
        )
    if groups not in (None, len(given)):
        raise InputError(
            f"{option('weights')} has {len(given)} shares for {groups} groups.", option="weights"
        )
    return tuple((given if abs(total - 1) < 1e-9 else given / total).tolist())


def at_most_one(**options: object) -> None:
    """Refuse two options that say the same thing in different ways."""
    given = [name for name, value in options.items() if value is not None]
    if len(given) > 1:
        raise InputError(
            f"Give {option(given[0])} or {option(given[1])}, not both.", option=given[1]
        )


def unused(reason: str, **options: object) -> None:
    """Refuse an option that would be ignored."""
    for name, value in options.items():
        if value is not None:
            raise InputError(f"{option(name)} has no meaning {reason}.", option=name)


def compact(values: Any) -> Any:
    """A list, or one value where all are the same."""
    listed = np.asarray(values).tolist()
    return listed[0] if len(set(listed)) == 1 else listed


def or_else(value: Any, default: Any) -> Any:
    return default if value is None else value
