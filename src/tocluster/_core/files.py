"""Writing files: whole or not at all, and never over an input."""

import os
import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import IO, TypeAlias

from tocluster._core.errors import InputError

StrPath: TypeAlias = str | PathLike[str]


def expanded(path: StrPath) -> Path:
    """With a leading ~ as the home folder. `Path.expanduser` would fail on "~$data.xlsx"."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def check_target(path: StrPath, *, inputs: Iterable[StrPath | None] = ()) -> Path:
    """Refuse a path that cannot be written, or that is one of `inputs`, before any work is done."""
    target = expanded(path).resolve()
    if target.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder. Name a file.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: its folder does not exist.")
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is not an ordinary file.")
    if any(is_same_file(target, source) for source in filter(None, inputs)):
        raise InputError(f"{path} is an input, and is never overwritten. Choose another name.")
    return target


def is_same_file(path: Path, other: StrPath | IO[str]) -> bool:
    """Whether `other` leads to the existing file `path`; "-" is standard input."""
    other = sys.stdin if str(other) == "-" else other
    with suppress(OSError, ValueError, AttributeError):  # no such file, or a stream without one
        if isinstance(other, str | PathLike):
            return path.samefile(expanded(other))
        return os.path.samestat(path.stat(), os.fstat(other.fileno()))
    return False


def try_writing(path: StrPath) -> None:
    """Find out now, and without changing it, whether the system lets a file be written."""
    target = expanded(path).resolve()
    with _blaming(path):
        scratch = _beside(target)
        scratch.touch()
        scratch.unlink()
        if target.exists():
            target.open("r+b").close()


def _beside(target: Path) -> Path:
    return target.with_name(f".{secrets.token_hex(6)}{target.suffix}")


@contextmanager
def _blaming(path: StrPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        locked = isinstance(error, PermissionError) and expanded(path).exists()
        hint = " If it is open in another program, such as Excel, close it." if locked else ""
        raise InputError(f"Cannot write {path}: {error.strerror or error}.{hint}") from error


@contextmanager
def atomic(path: StrPath, *, inputs: Iterable[StrPath | None] = ()) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `path` once the block has ended."""
    target = check_target(path, inputs=inputs)
    scratch = _beside(target)
    with _blaming(path):
        scratch.touch(mode=target.stat().st_mode & 0o777 if target.exists() else 0o666)
        try:
            yield scratch
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
