"""numba's settings, in one place.

Kernels are serial and release the GIL, so that replicates can run on threads. The cache notices
a change only in a kernel's own file: after editing one that another file calls, delete
`__pycache__`.
"""

import sys
from collections.abc import Callable
from typing import TypeVar, cast

import numba
from numba.core import event

F = TypeVar("F", bound=Callable[..., object])

# Enough freedom to vectorise sums, while NaN and infinity keep their meaning.
_VECTORISE = {"arcp", "contract", "nsz", "reassoc"}
_COMMON = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
# No entry from Python and no reference counts. The calling kernel's cache holds the code.
_HELPER = _COMMON | {"no_cpython_wrapper": True, "_nrt": False}


def kernel(function: F) -> F:
    """Compile `function`, letting the compiler reorder floating-point arithmetic."""
    # A kernel that is called by another exists in two copies, which may round differently, and
    # the order of loading decides which one runs. Inlined, a first run equals every later one.
    return _compile(function, fastmath=_VECTORISE, forceinline=True)


def exact_kernel(function: F) -> F:
    """Compile `function` with its arithmetic as written, for code that compares for equality."""
    return _compile(function)


def helper(function: F) -> F:
    """A `kernel` that only kernels call and that makes no array, which compiles far sooner."""
    return cast(F, numba.njit(**_HELPER, fastmath=_VECTORISE, forceinline=True)(function))


def exact_helper(function: F) -> F:
    """The same of an `exact_kernel`."""
    return cast(F, numba.njit(**_HELPER)(function))


def _compile(function: F, **options: object) -> F:
    options |= _COMMON
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no folder can be written to, so every run compiles
        return cast(F, numba.njit(**options)(function))


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explain the pause of a first run, once."""

    told = False

    def on_start(self, compilation: event.Event) -> None:
        module = compilation.data["dispatcher"].py_func.__module__
        if not self.told and module.startswith("tocluster."):
            self.told = True
            print(
                "tocluster: compiling for this computer; later runs start at once.", file=sys.stderr
            )

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
