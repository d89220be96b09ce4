"""Starting another Python process, to work beside this one."""

import os
import subprocess
import sys
from collections.abc import Callable
from pkgutil import resolve_name

Child = subprocess.Popen[bytes]

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def start_child(function: Callable[..., None], *arguments: str) -> Child:
    """Call `function` in a process with pipes for its input and output, or raise `OSError`.

    It imports from the same places as this process, and never runs the user's script.
    """
    if not sys.executable or getattr(sys, "frozen", False):  # that would start the user's program
        raise OSError("There is no Python to start.")
    name = f"{function.__module__}:{function.__name__}"
    code = f"from {__name__} import be_child; be_child({name!r}, *{arguments!r})"
    return Child(
        [sys.executable, "-P", "-c", code],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
    )


def be_child(function: str, *arguments: str) -> None:
    """Move `sys.stdin` to a descriptor that no library looks at, and call `function`.

    On Windows, loading scipy's libraries waits for as long as a thread reads a pipe on the first.
    """
    sys.stdin = os.fdopen(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    resolve_name(function)(*arguments)
