"""The one replicate loop: seeds, batches, workers, progress and cancelling."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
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
    from joblib.parallel import get_active_backend

    count = max(1, int(effective_n_jobs(n_jobs)))
    on_threads = getattr(get_active_backend(prefer="threads")[0], "uses_threads", False)
    return min(count, useful) if n_jobs == -1 and useful and on_threads else count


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
    jobs = ((run, seed, (*key, i), min(batch, total - at), watcher) for i, at in enumerate(starts))
    if getattr(_thread, "in_replicate", False):
        yield from (_run_batch(*job) for job in jobs)
        return

    from joblib import Parallel, delayed
    from threadpoolctl import threadpool_limits

    if workers(n_jobs, useful_threads) < workers(n_jobs):  # else a cluster keeps its own count
        n_jobs = workers(n_jobs, useful_threads)
    parallel = Parallel(n_jobs=n_jobs, prefer="threads", return_as="generator", batch_size=1)
    with threadpool_limits(1, user_api="blas"), progress.task(label, total) as advance:
        results = parallel(delayed(_run_batch)(*job) for job in jobs)
        try:
            for start, result in zip(starts, results, strict=True):
                advance(min(batch, total - start))
                yield result
        finally:
            # Stops the workers; closing the generator would too, but joblib warns of that.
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
