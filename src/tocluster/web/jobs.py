"""Work that runs beside the server, can be followed, and can be cancelled."""

import contextvars
import secrets
import threading
import traceback
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from tocluster._core import progress
from tocluster._core.errors import InputError
from tocluster._core.result import Result
from tocluster.web.recipes import Recipe

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Shown:
    """A result on the page. One without a recipe is provisional: more is to come."""

    result: Result
    recipe: Recipe | None = None


@dataclass(eq=False)
class Job:
    slots: tuple[str, ...]
    """The places for its results, from the top of the page down."""
    results: dict[str, Shown] = field(default_factory=dict)
    sent: dict[str, Shown] = field(default_factory=dict)
    """What the page has of `results`."""
    watcher: progress.Watcher = field(default_factory=progress.Watcher)
    changed: threading.Event = field(default_factory=threading.Event)
    notice: str = ""
    error: InputError | None = None
    done: bool = False

    def show(self, slot: str, result: Result, recipe: Recipe | None = None) -> None:
        self.results[slot] = Shown(result, recipe)
        self.changed.set()

    def start(self, work: Callable[["Job"], None]) -> None:
        self.watcher.on_notice = lambda text: setattr(self, "notice", text)
        run = contextvars.copy_context().run
        threading.Thread(target=run, args=(self._run, work), daemon=True).start()

    def cancel(self) -> None:
        self.watcher.cancel.set()

    def _run(self, work: Callable[["Job"], None]) -> None:
        try:
            with progress.watching(self.watcher):
                work(self)
        except progress.Cancelled:
            pass
        except InputError as error:
            self.error = error
        except Exception as error:
            traceback.print_exc()
            self.error = InputError(
                f"tocluster failed ({type(error).__name__}); its terminal shows the details."
            )
        finally:
            self.done = True
            self.changed.set()


class Recent(Generic[T]):
    """The most recently used items, in memory only, under keys that cannot be guessed."""

    def __init__(self, most: int, gone: str, on_drop: Callable[[T], None] | None = None) -> None:
        self._items: OrderedDict[str, T] = OrderedDict()
        self._most, self._gone, self._on_drop = most, gone, on_drop
        self._lock = threading.Lock()

    def add(self, item: T) -> str:
        key = secrets.token_hex(8)
        with self._lock:
            self._items[key] = item
            if len(self._items) > self._most:
                _, dropped = self._items.popitem(last=False)
                if self._on_drop is not None:
                    self._on_drop(dropped)
        return key

    def __getitem__(self, key: str) -> T:
        with self._lock:
            if key not in self._items:
                raise InputError(self._gone)
            self._items.move_to_end(key)
            return self._items[key]
