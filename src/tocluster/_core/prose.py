"""Counts, lists and users' words inside a sentence."""

from collections.abc import Sequence


def count(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun: "1 row", "1,200 rows"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(items: Sequence[str], most: int = 12) -> str:
    """A list in prose: "a, b and c", or "a, b and 40 more"."""
    shown = list(items) if len(items) <= most else [*items[:most], f"{len(items) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def quoted(text: str) -> str:
    """A user's name or cell: in quotes, cut short, with control characters spelled out."""
    return repr(text if len(text) <= 60 else text[:59] + "…")


def naming(names: Sequence[str], most: int = 8) -> str:
    """Several of them."""
    return listing([quoted(name) for name in names], most)
