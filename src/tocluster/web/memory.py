"""What the server remembers. It is in memory only, since users hold patient data."""

import hashlib
import io
import json
import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Generic, TypeVar

from tocluster.table.examples import EXAMPLES
from tocluster.table.survey import Survey

T = TypeVar("T")


class Recent(Generic[T]):
    """The most recently used items."""

    def __init__(self, most: int, on_drop: Callable[[T], None] = lambda item: None) -> None:
        self._items: OrderedDict[str, T] = OrderedDict()
        self._most, self._on_drop = most, on_drop
        self._lock = threading.Lock()

    def add(self, key: str, item: T) -> str:
        with self._lock:
            self._items.setdefault(key, item)
            self._items.move_to_end(key)
            if len(self._items) > self._most:
                self._on_drop(self._items.popitem(last=False)[1])
        return key

    def items(self) -> list[T]:
        with self._lock:
            return list(self._items.values())

    def get(self, key: str) -> T | None:
        with self._lock:
            if key in self._items:
                self._items.move_to_end(key)
            return self._items.get(key)


@dataclass(frozen=True, eq=False)
class Upload:
    """A user's file, or without content an example."""

    name: str
    content: bytes | None = None

    @cached_property
    def key(self) -> str:
        if self.content is None:
            return self.name
        digest = hashlib.sha256(self.content)
        digest.update(self.name.encode())
        return digest.hexdigest()[:16]

    def open(self) -> Any:
        """As the library takes it."""
        if self.content is None:
            return self.name
        file = io.BytesIO(self.content)
        file.name = self.name
        return file

    def survey(self, options: dict[str, Any]) -> Survey:
        return _survey(self, json.dumps(options, sort_keys=True))


@lru_cache(maxsize=4)  # the page is drawn again after every edit, and few of them change a reading
def _survey(upload: Upload, options: str) -> Survey:
    return Survey.of(upload.open(), **json.loads(options))


_EXAMPLES = {example.source: Upload(example.source) for example in EXAMPLES.values()}


class Uploads(Recent[Upload]):
    def get(self, key: str) -> Upload | None:
        return _EXAMPLES.get(key) or super().get(key)
