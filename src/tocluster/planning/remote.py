"""Sending the replicate loop to a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from tocluster._core import checks
from tocluster._core.errors import InputError, import_extra
from tocluster._core.version import __version__

_CONNECT_SECONDS = 5


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Within this block, replicates run on the workers of the scheduler at `address`, if any."""
    if address is None:
        yield
        return
    if not isinstance(address, str) or not address.strip():
        checks.refuse("dask", "a scheduler's address, such as tcp://127.0.0.1:8786", address)
    distributed = import_extra("distributed", extra="dask", purpose="Running on a Dask cluster")
    from joblib import parallel_config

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
        with parallel_config(backend="dask", client=client):
            yield


def _version() -> str:
    return __version__
