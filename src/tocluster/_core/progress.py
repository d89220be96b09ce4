"""Long work reports here; a terminal or a page listens, and may cancel it."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field


class Cancelled(BaseException):
    """The listener asked the work to stop. Like Ctrl-C, `except Exception` lets it through."""


@dataclass
class Task:
    """A piece of work in hand; `total` is None where its length is unknown."""

    label: str
    total: float | None
    done: float = 0


@dataclass
class Watcher:
    """What a listener holds: the open tasks (outermost first), and the switch that stops them."""

    tasks: list[Task] = field(default_factory=list)
    cancel: threading.Event = field(default_factory=threading.Event)
    on_notice: Callable[[str], None] = lambda text: None

    def __reduce__(self) -> tuple[type["Watcher"], tuple[()]]:
        return Watcher, ()  # a listener does not follow the work to another process


_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Report the work that this thread does inside the block to `watcher`."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def silent() -> Watcher:
    """A watcher for workers: their tasks are not shown, but a cancel reaches them."""
    watcher = _watcher.get()
    return Watcher() if watcher is None else Watcher(cancel=watcher.cancel)


def stop_if_cancelled() -> None:
    """Raise `Cancelled` if the listener has asked for it."""
    watcher = _watcher.get()
    if watcher is not None and watcher.cancel.is_set():
        raise Cancelled


def notice(text: str) -> None:
    """Tell the listener something now, such as how long the work will take; or else stderr."""
    watcher = _watcher.get()
    if watcher is None:
        print(f"tocluster: {text}", file=sys.stderr)
    else:
        watcher.on_notice(text)


@contextmanager
def task(label: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Open a task. Yields `advance(amount)`, which also stops the work when it is cancelled."""
    watcher, current = _watcher.get(), Task(label, total)
    tasks = [] if watcher is None else watcher.tasks

    def advance(amount: float) -> None:
        current.done += amount
        stop_if_cancelled()

    stop_if_cancelled()
    tasks.append(current)
    try:
        yield advance
    finally:
        tasks.pop()
