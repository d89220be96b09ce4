"""Sending the replicate loop to a Dask cluster."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from tocluster._core import checks, progress
from tocluster._core.errors import InputError, needs_extra
from tocluster._core.version import __version__
from tocluster.simulation.replicates import ahead, running_on

T = TypeVar("T")

_CONNECT_SECONDS = 5
_QUEUED = 8
"""Jobs for each thread. Results come in order, so a slow one must not leave the rest idle."""
GRACE_SECONDS = 15
"""For a worker to come back: one that has crashed is often restarted."""


@contextmanager
def on_cluster(address: str | None, *, resume: str = "") -> Iterator[None]:
    """Within this block, replicates run on the workers of the scheduler at `address`, if any."""
    if address is None:
        yield
        return
    if not isinstance(address, str) or not address.strip():
        checks.refuse("dask", "a scheduler's address, such as tcp://127.0.0.1:8786", address)
    with needs_extra("dask", "Running on a Dask cluster"):
        import distributed

    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}.", option="dask") from error
    with client:
        versions = set(map(str, client.run(_version, on_error="return").values()))
        if versions != {__version__}:
            found = ", ".join(sorted(versions)) or "no workers"
            raise InputError(
                f"Every worker of {address} needs tocluster {__version__}; found {found}.",
                option="dask",
            )
        with running_on(_Cluster(client, sum(client.nthreads().values()), address, resume)):
            yield


@dataclass(frozen=True)
class _Cluster:
    client: Any
    threads: int
    address: str
    resume: str

    def run(self, jobs: Iterable[Callable[[], T]]) -> Generator[T, None, None]:
        from distributed import KilledWorker

        futures = (self.client.submit(job, pure=False) for job in jobs)
        try:
            yield from map(self._result, ahead(futures, _QUEUED * self.threads))
        except KilledWorker as error:
            raise self._stopped("keep dying, perhaps for lack of memory") from error
        except (OSError, CancelledError) as error:
            raise self._stopped("can no longer be reached") from error

    def _result(self, future: Any) -> Any:
        """Dask itself would wait for new workers for ever."""
        last_seen = time.monotonic()
        while time.monotonic() - last_seen < GRACE_SECONDS:
            progress.stop_if_cancelled()
            with suppress(TimeoutError):
                return future.result(timeout=min(1, GRACE_SECONDS))
            if self.client.status == "running" and self.client.nthreads():
                last_seen = time.monotonic()
        raise self._stopped("are all gone")

    def _stopped(self, cause: str) -> InputError:
        text = f"Stopped, because the Dask workers of {self.address} {cause}. {self.resume}"
        return InputError(text.strip(), option="dask")


def _version() -> str:
    return __version__
