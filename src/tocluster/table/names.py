"""Columns' names: making them distinct, and finding those that a user typed."""

import csv
import io
from collections.abc import Iterable, Sequence
from functools import lru_cache

from tocluster._core.checks import did_you_mean
from tocluster._core.errors import InputError
from tocluster._core.prose import naming
from tocluster.files.options import Listed, items


def unique_names(written: Sequence[str]) -> tuple[tuple[str, ...], list[str]]:
    """A name for each column, and a note if one had to change. The third, if unnamed, is x3."""
    if not any(written):
        return _numbered(len(written)), []
    names, taken, uses, changed = [], set(written), dict.fromkeys(written, 0), []
    for position, name in enumerate(written, start=1):
        uses[name] += 1
        new, copy = name or f"x{position}", uses[name] if name else 1
        while (not name or uses[name] > 1) and new in taken:
            new, copy = f"{name or f'x{position}'} ({max(copy, 2)})", max(copy, 2) + 1
        names.append(new)
        taken.add(new)
        changed += [new] if name and new != name else []
    return tuple(names), [f"Numbered the names that repeat: {naming(changed)}."] if changed else []


@lru_cache(maxsize=8)
def _numbered(n_columns: int) -> tuple[str, ...]:
    return tuple(f"x{position + 1}" for position in range(n_columns))


def find_column(typed: str, names: Sequence[str], keyword: str) -> str:
    """The column that a user means: by its name, or by the only one that differs just in case."""
    if typed in names:
        return typed
    alike = [name for name in names if name.casefold() == str(typed).strip().casefold()]
    if len(alike) == 1:
        return alike[0]
    hint = did_you_mean(str(typed), names) or f" The columns are {', '.join(names[:12])}."
    raise InputError(f"There is no column {typed!r}.{hint}", option=keyword)


def find_columns(typed: Listed, names: Sequence[str], keyword: str) -> dict[int, bool]:
    """The position of each column meant, and whether it was named or only lies in a range."""
    position = {name: j for j, name in enumerate(names)}
    found: dict[int, bool] = {}
    for item in [typed] if isinstance(typed, str) and typed in position else items(keyword, typed):
        if item in position:
            found[position[item]] = True
            continue
        try:
            found[position[find_column(item, names, keyword)]] = True
        except InputError:
            if item.count(":") != 1:
                raise
            ends = [position[find_column(end.strip(), names, keyword)] for end in item.split(":")]
            found |= {j: found.get(j, False) for j in range(min(ends), max(ends) + 1)}
    return found


def as_typed(names: Iterable[str]) -> str:
    """Names as the text that `columns` and `exclude` read back.

    Examples
    --------
    >>> print(as_typed(["age", "size, cm"]))
    age,"size, cm"
    """
    text = io.StringIO()
    csv.writer(text).writerow(names)
    return text.getvalue().removesuffix("\r\n")
