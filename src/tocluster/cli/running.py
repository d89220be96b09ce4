"""Run a job under a progress bar, while the main thread stays free to hear Ctrl-C."""

import contextvars
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from rich.console import Console

from tocluster._core import progress

T = TypeVar("T")

_REFRESH_SECONDS = 0.1


def compute(job: Callable[[], T]) -> T:
    """Return `job()`. Notices go to stderr, and so does a progress bar if that is a terminal."""
    console = Console(file=sys.stderr, markup=False, highlight=False, emoji=False)
    watcher = progress.Watcher(on_notice=console.print)
    outcome: Future[T] = Future()

    def work() -> None:
        try:
            with progress.watching(watcher):
                outcome.set_result(job())
        except BaseException as error:
            outcome.set_exception(error)

    worker = threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True)
    worker.start()
    try:
        while worker.is_alive():
            worker.join(_REFRESH_SECONDS)
            if console.is_terminal and (tasks := watcher.tasks[:1]):
                _follow(tasks[0], watcher, worker, console)
    finally:
        watcher.cancel.set()
    return outcome.result()


def _follow(
    task: progress.Task, watcher: progress.Watcher, worker: threading.Thread, console: Console
) -> None:
    """Show one task's bar until it ends."""
    from rich.progress import (
        BarColumn,
        Progress,
        TaskProgressColumn,
        TextColumn,
        TimeRemainingColumn,
    )

    label = TextColumn("{task.description}", markup=False)
    columns = label, BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        row = bar.add_task(task.label, total=task.total, completed=int(task.done))
        while any(open_task is task for open_task in watcher.tasks[:1]):
            bar.update(row, completed=task.done)
            worker.join(_REFRESH_SECONDS)
