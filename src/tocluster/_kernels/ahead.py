"""Compile the default's kernels on two cores.

numba compiles one kernel at a time. When one that is marked `ahead` is missing from the cache, a
second Python process starts to compile the others into it, largest first. Nothing depends on that
process: whatever it has not begun, or fails at, is compiled here when it is called.
"""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pkgutil import resolve_name
from typing import Any, NamedTuple, TypeVar

from numba import types

from tocluster._core.children import start_child

F = TypeVar("F", bound=Callable[..., object])

_NUMBERS = {
    "f": types.float64,
    "s": types.float32,
    "i": types.int64,
    "h": types.int32,
    "u": types.uint32,
    "b": types.boolean,
}


class Job(NamedTuple):
    kernel: Any
    signature: tuple[Any, ...]
    rare: bool


JOBS: list[Job] = []
_serving = threading.Event()


def ahead(*arguments: Any, rare: bool = False) -> Callable[[F], F]:
    """Mark a kernel of the default with the types that it is called with.

    In a string, "f2 i" is a C-contiguous array of floats with two axes, and then an integer (see
    `_NUMBERS`). A list is one tuple: its class if it is a named one, then a string of its fields.

    Only items, categories and missing cells need the `rare` ones, which wait until the rest are
    done or one of them is called.
    """

    def mark(kernel: F) -> F:
        JOBS.append(Job(kernel, tuple(kind for one in arguments for kind in _types(one)), rare))
        return kernel

    return mark


def _types(argument: Any) -> list[Any]:
    if isinstance(argument, str):
        named = [(_NUMBERS[word[0]], int(word[1:] or 0)) for word in argument.split()]
        return [types.Array(number, axes, "C") if axes else number for number, axes in named]
    if argument is None:
        return [types.none]
    *named_tuple, fields = argument
    return [types.BaseTuple.from_types(_types(fields), *named_tuple)]


def await_turn(function: Any, signature: tuple[Any, ...]) -> None:
    """Return when the second process has compiled this kernel, or will leave it alone."""
    if _serving.is_set() or multiprocessing.parent_process():  # a pool's workers fill the cores
        return
    for job in JOBS:
        if job.kernel.py_func is function and job.signature == signature:
            _second_process().await_turn(job)


class _SecondProcess:
    """A thread that hands the process one job at a time. It closes the pipe after the last."""

    def __init__(self) -> None:
        from joblib import cpu_count

        self.lock, self.taken = threading.Lock(), set[Job]()
        self.theirs: Job | None = None
        self.rare_needed = False
        self.thread = threading.Thread(target=self._feed, daemon=True)
        if cpu_count() < 2:
            return
        with suppress(OSError):
            self.process = start_child(serve)
            self.thread.start()

    def await_turn(self, job: Job) -> None:
        with self.lock:
            self.taken.add(job)
            self.rare_needed |= job.rare
        while self.theirs == job and self.thread.is_alive():
            with self.lock:
                other = next((one for one in self._free()[::-1] if not self._waits(one)), None)
                self.taken.add(other or job)
            if other:
                other.kernel.compile(other.signature)
            else:
                self.thread.join(0.01)

    def _waits(self, job: Job) -> bool:
        return job.rare and not self.rare_needed

    def _free(self) -> list[Job]:
        free = [job for job in JOBS if job not in self.taken]
        return sorted(free, key=lambda job: (self._waits(job), -len(job.kernel.__code__.co_code)))

    def _feed(self) -> None:
        with suppress(OSError), self.process as process:
            assert process.stdin and process.stdout
            for line in process.stdout:
                if not line.rstrip().endswith(b"ready"):
                    continue
                with self.lock:
                    self.theirs = job = next(iter(self._free()), None)
                    if job is None:
                        return
                    self.taken.add(job)
                own = [one for one in JOBS if one.kernel is job.kernel]
                name = f"{job.kernel.py_func.__module__}:{job.kernel.__name__}"
                process.stdin.write(f"{name} {own.index(job)}\n".encode())
                process.stdin.flush()


_second_process = cache(_SecondProcess)


def serve() -> None:
    """Be the second process, and stop at once when the first closes the pipe or ends."""
    _serving.set()
    print("ready", flush=True)
    for line in sys.stdin:
        threading.Thread(target=_compile, args=line.split()).start()
    os._exit(0)


def _compile(name: str, place: str) -> None:
    try:
        kernel = resolve_name(name)
        kernel.compile([job for job in JOBS if job.kernel is kernel][int(place)].signature)
    finally:
        print("ready", flush=True)
