"""The one error that bad input raises, and how a message spells an option."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from tocluster._core.shell import quote

_labels: ContextVar[Mapping[str, str] | None] = ContextVar("option_labels", default=None)
_FLAG_NAMES = {"rng": "seed", "n_jobs": "jobs", "n_sims": "sims", "n_features": "features"}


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
    labels = _labels.get()
    if labels is None:
        return f"`{name}`" if value is ... else f"`{name}={value!r}`"
    if name in labels:
        return f"“{labels[name]}”" + ("" if value is ... or value is True else f" set to {value}")
    flag = flag_for(name)
    if value is ... or value is True:
        return flag
    if value is False:
        return f"--no-{flag[2:]}"
    text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    return f"{flag}{'=' if text.startswith('-') else ' '}{quote(text)}"


@contextmanager
def options_as_flags(labels: Mapping[str, str] | None = None) -> Iterator[None]:
    """Within this block, `option` spells command-line flags, or a form's `labels` for them."""
    token = _labels.set(labels or {})
    try:
        yield
    finally:
        _labels.reset(token)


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
