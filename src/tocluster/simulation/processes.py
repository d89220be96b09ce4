"""Worker processes, for simulations whose batches spend part of their time in the interpreter.

Threads queue for it, but a process takes most of a second to start. So batches run on threads,
and once those have been busy for a while, processes start and take batches off them. A batch that
a process cannot do, for whatever reason, is done on its thread.

The standard library's pools run the user's script again, and joblib's outlive a killed program
and hold up its exit. These workers read their input until it ends.
"""

import os
import pickle
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from queue import SimpleQueue
from typing import TypeVar

from tocluster._core import progress
from tocluster._core.children import Child, start_child
from tocluster._core.version import __version__

T = TypeVar("T")

SECONDS_BEFORE = 1.5
"""The work on threads after which processes are started."""
_IDLE_SECONDS = 60
_LOOK_SECONDS = 0.2  # between two looks at the cancel switch


class Team:
    """The workers of one program."""

    def __init__(self) -> None:
        self.idle: list[Child] = []
        self._started, self._seconds, self._lock = 0, 0.0, threading.Lock()

    def run(self, job: Callable[[], T], most: int) -> T:
        """On an idle worker, or else here. There are to be at `most` so many."""
        if most and (answer := self.offer(job)):
            return answer[0]
        start, result = time.monotonic(), job()
        self.count(time.monotonic() - start, job, most)
        return result

    def count(self, seconds: float, job: Callable[[], object], most: int) -> None:
        """Work like `job`, done or foreseen. Once there is enough of it, workers start."""
        with self._lock:
            self._seconds += seconds
            while self._seconds > SECONDS_BEFORE and self._started < most:
                self._started += 1
                threading.Thread(target=self.start, args=(job,), daemon=True).start()

    def offer(self, job: Callable[[], T]) -> list[T]:
        """The job's result, if a worker is idle and can do it; or else nothing."""
        with self._lock:
            worker = self.idle.pop() if self.idle else None
        answer: list[T] = []
        if worker is None:
            return answer

        def ask() -> None:
            answer.extend(self._ask(worker, job))
            if not answer:
                with self._lock:
                    self._started, self._seconds = self._started - 1, 0.0

        asking = threading.Thread(target=ask, daemon=True)
        asking.start()
        try:
            while asking.is_alive():
                progress.stop_if_cancelled()
                asking.join(_LOOK_SECONDS)
        except BaseException:  # the worker cannot see the cancel switch
            worker.kill()
            raise
        return answer

    def start(self, practice: Callable[[], object]) -> None:
        """The `practice` loads the kernels, so that no batch waits for that."""
        with suppress(OSError):
            self._ask(start_child(serve, __version__), practice)

    def _ask(self, worker: Child, job: Callable[[], T]) -> list[T]:
        """The job's result, after which the worker is idle; or nothing, and it is gone."""
        assert worker.stdin and worker.stdout
        try:
            pickle.dump(job, worker.stdin)
            worker.stdin.flush()
            result = pickle.load(worker.stdout)
        except Exception:
            with suppress(OSError), worker:
                worker.kill()
            return []
        self.idle.append(worker)
        return [result]


def team() -> Team:
    """A forked program must not share its parent's."""
    return _team_of(os.getpid())


@cache
def _team_of(process: int) -> Team:
    return Team()


def serve(version: str) -> None:
    """A worker's life, which ends with its input, with any error, or when it has long been idle."""
    results, sys.stdout = sys.stdout.buffer, sys.stderr
    jobs = SimpleQueue[Callable[[], object]]()

    def listen() -> None:
        try:
            while True:
                jobs.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)  # also in the middle of a job, which nobody now waits for

    threading.Thread(target=listen, daemon=True).start()
    try:
        while version == __version__:  # an upgrade may have come between the two starts
            pickle.dump(jobs.get(timeout=_IDLE_SECONDS)(), results)
            results.flush()
    finally:
        os._exit(0)
