"""Where compiled kernels are kept between runs.

numba's own cache notices a change only in a kernel's file, and not in those that it calls. This
one is keyed on the source of all kernels, and compiles again where a stored kernel is damaged.
"""

import hashlib
import pickle
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core import caching, serialize
from numba.core.runtime import rtsys

from tocluster._kernels.ahead import JOBS, await_turn


@cache
def _sources() -> bytes:
    files = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()


def first_run() -> bool:
    """Whether the default's kernels are yet to be compiled."""
    kept = (job.kernel._cache for job in JOBS if not job.rare)
    return not any(isinstance(one, KernelCache) and one._cache_file._load_index() for one in kept)


class _CheckedFiles(caching.IndexDataCacheFile):  # type: ignore[misc]
    """Damaged machine code would load, and then crash; zlib's checksum refuses it first."""

    def save(self, key: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk costs only the next run's time
            super().save(key, zlib.compress(serialize.dumps((_sources(), key, data)), level=0))

    def load(self, key: Any) -> Any:
        try:
            if (stored := super().load(key)) is None:
                return None
            # The index is written before the code, so two runs at once can leave them at odds.
            *made_for, data = pickle.loads(zlib.decompress(stored))
        except Exception:  # unpickling damaged bytes can raise anything
            with suppress(OSError):
                self.flush()
            return None
        return data if made_for == [_sources(), key] else None


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, _sources())

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import all that it can compile, which takes longer than the loading.
        # Compiled code needs only its memory allocator, and compiling imports the rest itself.
        rtsys.initialize(context)
        if (found := self._load_overload(signature, context)) is not None:
            return found
        await_turn(self._py_func, signature)
        return self._load_overload(signature, context)
