"""numba's settings, in one place.

Kernels are serial and release the GIL, so that replicates can run on threads.
"""

import gc
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

import numba
from numba.core import event

from tocluster._kernels.cache import KernelCache
from tocluster._kernels.compiler import Compiler

F = TypeVar("F", bound=Callable[..., object])

# Enough freedom to vectorise sums, while NaN and infinity keep their meaning.
_VECTORISE = {"arcp", "contract", "nsz", "reassoc"}
_COMMON = {
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "pipeline_class": Compiler,
}
# No entry from Python and no reference counts. The calling kernel's cache holds the code.
_HELPER = _COMMON | {"no_cpython_wrapper": True, "_nrt": False}
_ONCE, _QUIET_SECONDS = " for this computer; later runs start at once", 4.0


def kernel(function: F) -> F:
    """Compile `function`, letting the compiler reorder floating-point arithmetic.

    No kernel calls one of these. It would exist in two copies, which may round differently, and the
    order of loading would decide which one runs.
    """
    return _compile(function, fastmath=_VECTORISE)


def exact_kernel(function: F) -> F:
    """Compile `function` with its arithmetic as written, for code that compares for equality."""
    return _compile(function, fastmath=False)


def helper(function: F) -> F:
    """A part of kernels, copied into each, which makes no array. It compiles far sooner."""
    return cast(F, numba.njit(**_HELPER, fastmath=_VECTORISE, forceinline=True)(function))


def exact_helper(function: F) -> F:
    """The same with its arithmetic as written. Unless told, numba takes its first caller's."""
    return cast(F, numba.njit(**_HELPER, fastmath=False, forceinline=False)(function))


def inlined(function: F) -> F:
    """A long part of one kernel, which is compiled once with it and not also on its own."""
    return cast(F, numba.njit(inline="always")(function))


def _compile(function: F, **options: object) -> F:
    compiled = numba.njit(**_COMMON, **options)(function)
    with suppress(RuntimeError):  # no folder can be written to, so every run compiles
        compiled._cache = KernelCache(function)
    return cast(F, compiled)


class _Compiling(event.Listener):  # type: ignore[misc]
    """Explain the pause of a first run, and shorten it by resting the garbage collector.

    numba compiles under one lock, so these calls nest and never overlap.
    """

    depth, done, collecting, told = 0, 0, False, -_QUIET_SECONDS

    def on_start(self, compilation: event.Event) -> None:
        if not self._ours(compilation):
            return
        if not self.depth:
            self.collecting = gc.isenabled()
            gc.disable()
        if time.monotonic() > self.told + _QUIET_SECONDS:
            self.told = time.monotonic()
            so_far = f" ({self.done} routines so far)" if self.done else _ONCE
            print(f"tocluster: compiling{so_far}.", file=sys.stderr)
        self.depth += 1

    def on_end(self, compilation: event.Event) -> None:
        if self._ours(compilation):
            self.depth, self.done = self.depth - 1, self.done + 1
            if self.collecting and not self.depth:
                gc.enable()

    @staticmethod
    def _ours(compilation: event.Event) -> bool:
        return bool(compilation.data["dispatcher"].py_func.__module__.startswith("tocluster."))


event.register("numba:compile", _Compiling())
