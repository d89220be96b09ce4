"""The one replicate loop: seeds, batches, workers, progress and cancelling."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from contextvars import ContextVar, copy_context
from functools import lru_cache, partial, wraps
from typing import Any, ParamSpec, Protocol, TypeVar

import numpy as np

from tocluster._core import checks, progress
from tocluster._core.seeds import stream
from tocluster._kernels.cache import first_run
from tocluster.simulation import processes

MOST_THREADS = 1024

P = ParamSpec("P")
S = TypeVar("S")
T = TypeVar("T")
Batch = Callable[[np.random.Generator, int], T]


class Remote(Protocol):
    """Workers on other machines."""

    @property
    def threads(self) -> int: ...

    def run(self, jobs: Iterable[Callable[[], T]]) -> Generator[T, None, None]:
        """Each job's result, in order."""


_thread = threading.local()
_remote: ContextVar[Remote | None] = ContextVar("remote", default=None)
_jobs: ContextVar[int] = ContextVar("jobs", default=-1)


@contextmanager
def running_on(remote: Remote) -> Iterator[None]:
    """Within this block, replicates run there."""
    token = _remote.set(remote)
    try:
        yield
    finally:
        _remote.reset(token)


def check_jobs(n_jobs: object) -> int:
    """The number of threads; -1 means one for each core."""
    return -1 if n_jobs == -1 else checks.integer("n_jobs", n_jobs, low=1, high=MOST_THREADS)


def workers(n_jobs: int, useful: int | None = None) -> int:
    """How many batches run at once. Left to itself, the loop takes at most `useful` threads."""
    from joblib import cpu_count

    if (remote := _remote.get()) is not None:
        return remote.threads
    return min(int(cpu_count()), useful or MOST_THREADS) if n_jobs == -1 else n_jobs


def keeping_to_its_jobs(function: Callable[P, T]) -> Callable[P, T]:
    """For a function with a keyword `n_jobs`, which then also holds for `side_by_side`."""

    @wraps(function)
    def keeping(*arguments: P.args, **keywords: P.kwargs) -> T:
        token = _jobs.set(check_jobs(keywords.get("n_jobs", -1)))
        try:
            return function(*arguments, **keywords)
        finally:
            _jobs.reset(token)

    return keeping


def spare_threads() -> int:
    """How many threads one long step may use here. Within a replicate, all are taken."""
    if getattr(_thread, "in_replicate", False) or _remote.get() is not None:
        return 1
    return workers(_jobs.get())


def side_by_side(step: Callable[[S], T], parts: Sequence[S]) -> Iterator[T]:
    """`map` on the `spare_threads`, for parts that each take milliseconds outside Python."""
    if len(parts) < 2 or (threads := min(spare_threads(), len(parts))) < 2:
        yield from map(step, parts)
        return
    watcher = progress.silent()
    jobs = (partial(_as_replicate, partial(step, part), watcher) for part in parts)
    with in_order(jobs, threads) as results:
        yield from results


def with_processes(run: Batch[T], n_jobs: int) -> Batch[T]:
    """The same batches, which all threads but one may hand to a worker process."""
    if _remote.get() is not None:
        return run
    most = _most_processes(n_jobs)
    return lambda rng, count: processes.team().run(partial(run, rng, count), most)


def foresee(run: Batch[T], seconds: float, n_jobs: int) -> None:
    """Start the processes for so much work now, so that they load while this one does."""
    if not first_run():  # they would all compile the same kernels
        processes.team().count(seconds, partial(run, stream(0), 4), _most_processes(n_jobs))


def _most_processes(n_jobs: int) -> int:
    return min(workers(n_jobs), workers(-1)) - 1


def replicate(
    run: Batch[T],
    total: int,
    *,
    batch: int,
    seed: int,
    key: tuple[int, ...] = (),
    n_jobs: int = -1,
    useful_threads: int | None = None,
    label: str = "Simulating",
) -> Generator[T, None, None]:
    """Yield `run(rng, count)` for `total` replicates in batches of `batch`, in order.

    Batch i draws from stream `(*key, i)` of the seed, so the results do not depend on `n_jobs`
    or on where they are computed: `running_on` can send them to a cluster. Choose
    `batch` from the size of the problem, never from a clock, so that one takes well under a
    second; work stops between batches. A loop inside a replicate runs on that replicate's thread.
    """
    starts = range(0, total, batch)
    jobs = batches(run, total, batch=batch, seed=seed, key=key)
    if getattr(_thread, "in_replicate", False):
        yield from _on_threads(jobs, 1)
        return
    threads = min(workers(check_jobs(n_jobs), useful_threads), len(starts))
    with progress.task(label, total) as advance, in_order(jobs, threads) as results:
        for start, result in zip(starts, results, strict=True):
            advance(min(batch, total - start))
            yield result


def batches(
    run: Batch[T], total: int, *, batch: int, seed: int, key: tuple[int, ...]
) -> Iterator[Callable[[], T]]:
    """The jobs of one loop. Those of several can share `in_order`, so that no worker waits."""
    watcher = progress.silent()
    return (
        partial(_run_batch, run, seed, (*key, i), min(batch, total - at), watcher)
        for i, at in enumerate(range(0, total, batch))
    )


@contextmanager
def in_order(jobs: Iterable[Callable[[], T]], threads: int) -> Iterator[Iterator[T]]:
    """Each job's result, from so many threads or from the cluster of `running_on`."""
    remote = _remote.get()
    results = _on_threads(jobs, threads) if remote is None else remote.run(jobs)
    with _thread_pools(len(sys.modules)).limit(limits=1, user_api="blas"), closing(results):
        yield results


@lru_cache(1)
def _thread_pools(modules: int) -> Any:
    """Finding them takes as long as a short loop does, and only an import can bring another."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _on_threads(jobs: Iterable[Callable[[], T]], threads: int) -> Generator[T, None, None]:
    """Not by joblib, whose polling adds 10 ms to each of a search's many short loops."""
    if threads <= 1:
        yield from (job() for job in jobs)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        futures = (pool.submit(copy_context().run, job) for job in jobs)
        yield from (future.result() for future in ahead(futures, 2 * threads))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def ahead(items: Iterable[T], lead: int) -> Iterator[T]:
    """The same items, each only once `lead` more have been started."""
    pending: deque[T] = deque()
    for item in items:
        pending.append(item)
        if len(pending) > lead:
            yield pending.popleft()
    yield from pending


def _run_batch(
    run: Batch[T], seed: int, key: tuple[int, ...], count: int, watcher: progress.Watcher
) -> T:
    return _as_replicate(partial(run, stream(seed, *key), count), watcher)


def _as_replicate(job: Callable[[], T], watcher: progress.Watcher) -> T:
    nested, _thread.in_replicate = getattr(_thread, "in_replicate", False), True
    try:
        with progress.watching(watcher):
            progress.stop_if_cancelled()
            return job()
    finally:
        _thread.in_replicate = nested
