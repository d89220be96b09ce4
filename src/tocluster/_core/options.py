"""An option is declared once, on a dataclass's field; flags, forms and study files follow."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

from tocluster._core import checks

T = TypeVar("T")


def text(name: str, typed: str) -> str:
    """What was typed, as it is."""
    return typed


def number(name: str, typed: str) -> float:
    """One number, or a percentage; a whole one is an `int`."""
    digits = typed.strip().replace("−", "-")
    try:
        first = float(digits.removesuffix("%")) / (100 if digits.endswith("%") else 1)
    except ValueError:
        checks.refuse(name, "one number, with a point as its decimal mark", typed)
    first = checks.number(name, first)
    return int(first) if first.is_integer() else first


def ticked(name: str, typed: str) -> bool:
    """A switch on the command line, and a tick box on a form."""
    return True


def menu(names: Sequence[str], title: Callable[[str], str] = str) -> dict[str, str]:
    """An option's `choices`, of which the first is the default."""
    return {name if i else "": title(name) for i, name in enumerate(names)}


@dataclass(frozen=True)
class Option:
    name: str
    """The keyword, in Python and in a study file."""
    label: str
    """What a form calls it; empty for an option that the page does not offer."""
    hint: str = ""
    """Its help, on the command line and beside the form's field."""
    value: str = ""
    """What a form starts with."""
    choices: Mapping[str, str] | None = None
    """Of a menu: each value with its label. The blank value is the default."""
    read: Callable[[str, str], Any] = text
    """From the keyword and what was typed, to the value."""
    check: Callable[[str, Any], Any] = lambda name, value: value
    """From the keyword and a value, to the value as it is used; it refuses a wrong one."""
    flag: str = ""
    """Its name on the command line, where another option has the keyword."""
    signed: bool = False
    """Whether a value may start with a minus, as a flag does."""
    default: Any = None

    @property
    def is_checkbox(self) -> bool:
        return self.read is ticked


def declare(default: T, hint: str, *, label: str = "", **details: Any) -> T:
    """A dataclass's field that is an option; `details` are further attributes of `Option`."""
    if isinstance(default, bool):
        details.setdefault("read", ticked)
    option = Option("", label, hint, default=default, **details)
    return field(default=default, metadata={"option": option})


def declared(*owners: Any) -> tuple[Option, ...]:
    """The options of these dataclasses, in order, each once."""
    found = (one for owner in owners for one in fields(owner) if "option" in one.metadata)
    return tuple({f.name: replace(f.metadata["option"], name=f.name) for f in found}.values())


def on_forms(options: Iterable[Option]) -> tuple[Option, ...]:
    """Those that the page offers."""
    return tuple(option for option in options if option.label)
