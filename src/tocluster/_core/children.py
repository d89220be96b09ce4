"""Starting another Python process, to work beside this one."""

import os
import subprocess
import sys
from collections.abc import Callable

Child = subprocess.Popen[bytes]

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def start_child(function: Callable[..., None], *arguments: str) -> Child:
    """Call `function` in a process with pipes for its input and output, or raise `OSError`.

    It imports from the same places as this process, and never runs the user's script.
    """
    if not sys.executable or getattr(sys, "frozen", False):  # that would start the user's program
        raise OSError("There is no Python to start.")
    name = function.__name__
    code = f"from {function.__module__} import {name}; {name}(*{arguments!r})"
    return Child(
        [sys.executable, "-P", "-c", code],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
    )
