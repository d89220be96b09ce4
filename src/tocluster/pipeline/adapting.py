"""Using a scikit-learn object of the user's on many data sets, reproducibly and on threads."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np

from tocluster._core import progress

NUMBA_PARALLEL = threading.Lock()
"""Held while UMAP runs: numba's parallel layer can abort the process if two threads enter it."""


def settings_of(estimator: Any) -> dict[str, Any]:
    """Its parameters, and those of its parts."""
    return dict(estimator.get_params()) if hasattr(estimator, "get_params") else {}


@contextmanager
def fresh_copy(estimator: Any, rng: np.random.Generator, **settings: Any) -> Iterator[Any]:
    """An unfitted copy to use within the block, seeded from `rng` unless the user gave a seed."""
    from sklearn.base import clone

    progress.stop_if_cancelled()
    own = settings_of(estimator)
    for name, value in own.items():
        if name.rpartition("__")[2] == "random_state" and value is None:
            settings[name] = int(rng.integers(2**31))
    copy = clone(estimator, safe=False)
    if settings:
        copy.set_params(**settings)
    packages = {type(part).__module__.partition(".")[0] for part in (estimator, *own.values())}
    with NUMBA_PARALLEL if "umap" in packages else nullcontext():
        yield copy
