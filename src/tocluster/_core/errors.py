"""The one error that bad input raises, and how a message spells an option."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

from tocluster._core.shell import quote

Spelling = Callable[[str, object], str]
"""From a keyword and its value, which is `...` if there is none, to what a reader would type."""

_spelling: ContextVar[Spelling | None] = ContextVar("spelling", default=None)
_FLAG_NAMES = {"rng": "seed", "n_jobs": "jobs", "n_sims": "sims", "n_features": "features"}
_KEYWORDS = {"mixture_covariance": "covariance"}
"""A pipeline's keyword that a population has too goes by a longer name outside Python."""


class InputError(ValueError):
    """The data or an option cannot be used; the message says which, and what to do.

    `option` is the keyword at fault, where there is one, so that a form can mark its field.
    """

    def __init__(self, message: str, *, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option


def flag_for(name: str) -> str:
    """The command-line flag of a keyword: `min_group` is `--min-group`."""
    return "--" + _FLAG_NAMES.get(name, name).replace("_", "-")


def option(name: str, value: object = ...) -> str:
    """Spell an option as its reader would type it: `decimal=','` or `--decimal ,`."""
    if spelling := _spelling.get():
        return spelling(name, value)
    name = _KEYWORDS.get(name, name)
    return f"`{name}`" if value is ... else f"`{name}={value!r}`"


def as_flag(name: str, value: object = ...) -> str:
    """An option as the command line takes it."""
    flag = flag_for(name)
    if value is ... or value is True:
        return flag
    if value is False:
        return f"--no-{flag[2:]}"
    text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    return f"{flag}{'=' if text.startswith('-') else ' '}{quote(text)}"


@contextmanager
def spelled_by(spelling: Spelling) -> Iterator[None]:
    """Within this block, `option` spells so."""
    token = _spelling.set(spelling)
    try:
        yield
    finally:
        _spelling.reset(token)


def options_as_flags() -> AbstractContextManager[None]:
    """Within this block, `option` spells command-line flags."""
    return spelled_by(as_flag)


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Around the import of an optional dependency: say how to install it if it is missing."""
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"{purpose} needs the '{extra}' extra: in tocluster's folder, run "
            f'pip install ".[{extra}]"'
        ) from error
