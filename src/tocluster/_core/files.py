"""Writing files: whole or not at all, and never over an input."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TypeAlias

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
    for source in map(expanded, filter(None, inputs)):
        if target.exists() and source.exists() and target.samefile(source):
            raise InputError(f"{path} is an input, and is never overwritten. Choose another name.")
    return target


@contextmanager
def atomic(path: StrPath, *, inputs: Iterable[StrPath | None] = ()) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `path` once the block has ended."""
    target = check_target(path, inputs=inputs)
    scratch = target.with_name(f".{secrets.token_hex(6)}{target.suffix}")
    try:
        scratch.touch(mode=target.stat().st_mode & 0o777 if target.exists() else 0o666)
        yield scratch
        scratch.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        scratch.unlink(missing_ok=True)
