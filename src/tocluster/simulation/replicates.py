"""The one replicate loop: seeds, batches, workers, progress and cancelling."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from contextvars import copy_context
from functools import partial
from typing import TypeVar

import numpy as np

from tocluster._core import checks, progress
from tocluster._core.seeds import stream

T = TypeVar("T")
Batch = Callable[[np.random.Generator, int], T]

_thread = threading.local()


def check_jobs(n_jobs: object) -> int:
    """The number of threads; -1 means one for each core."""
    return -1 if n_jobs == -1 else checks.integer("n_jobs", n_jobs, low=1, high=1024)


def workers(n_jobs: int, useful: int | None = None) -> int:
    """How many batches run at once. Left to itself, the loop takes at most `useful` threads."""
    from joblib import effective_n_jobs

    count = max(1, int(effective_n_jobs(n_jobs)))
    return min(count, useful) if n_jobs == -1 and useful and not _is_remote() else count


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
) -> Iterator[T]:
    """Yield `run(rng, count)` for `total` replicates in batches of `batch`, in order.

    Batch i draws from stream `(*key, i)` of the seed, so the results do not depend on `n_jobs`
    or on where they are computed: `joblib.parallel_config` can send them to a cluster. Choose
    `batch` from the size of the problem, never from a clock, so that one takes well under a
    second; work stops between batches. A loop inside a replicate runs on that replicate's thread.
    """
    n_jobs = check_jobs(n_jobs)
    starts = range(0, total, batch)
    watcher = progress.silent()
    jobs = (
        partial(_run_batch, run, seed, (*key, i), min(batch, total - at), watcher)
        for i, at in enumerate(starts)
    )
    if getattr(_thread, "in_replicate", False):
        yield from _on_threads(jobs, 1)
        return

    from threadpoolctl import threadpool_limits

    threads = min(workers(n_jobs, useful_threads), len(starts))
    results = _on_cluster(jobs, n_jobs) if _is_remote() else _on_threads(jobs, threads)
    with (
        threadpool_limits(1, user_api="blas"),
        progress.task(label, total) as advance,
        closing(results),
    ):
        for start, result in zip(starts, results, strict=True):
            advance(min(batch, total - start))
            yield result


def _is_remote() -> bool:
    """Whether `joblib.parallel_config` has chosen workers other than this process's threads."""
    from joblib.parallel import get_active_backend

    return not getattr(get_active_backend(prefer="threads")[0], "uses_threads", False)


def _on_threads(jobs: Iterable[Callable[[], T]], threads: int) -> Generator[T, None, None]:
    """Not by joblib, whose polling adds 10 ms to each of a search's many short loops."""
    if threads <= 1:
        yield from (job() for job in jobs)
        return
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[T]] = deque()
    try:
        for job in jobs:
            pending.append(pool.submit(copy_context().run, job))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _on_cluster(jobs: Iterable[Callable[[], T]], n_jobs: int) -> Generator[T, None, None]:
    from joblib import Parallel, delayed

    parallel = Parallel(n_jobs=n_jobs, return_as="generator", batch_size=1)
    results = parallel(delayed(job)() for job in jobs)
    try:  # Closing the results, as `yield from` would, makes joblib warn; throwing does not.
        for result in results:  # noqa: UP028
            yield result
    finally:
        with suppress(progress.Cancelled):
            results.throw(progress.Cancelled())


def _run_batch(
    run: Batch[T], seed: int, key: tuple[int, ...], count: int, watcher: progress.Watcher
) -> T:
    nested, _thread.in_replicate = getattr(_thread, "in_replicate", False), True
    try:
        with progress.watching(watcher):
            progress.stop_if_cancelled()
            return run(stream(seed, *key), count)
    finally:
        _thread.in_replicate = nested
