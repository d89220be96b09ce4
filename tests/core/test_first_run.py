"""Compiling and its cache."""

import os
import subprocess
import sys

from tocluster._kernels.jit import kernel


def test_a_first_run_says_that_it_compiles_and_gives_the_digits_of_later_runs(tmp_path):
    command = [sys.executable, "-m", "tocluster", "check", "example:iris", "--json"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (
        subprocess.run(command, env=environment, capture_output=True, check=True) for _ in range(2)
    )
    assert b"compiling" in first.stderr and not second.stderr
    assert first.stdout == second.stdout


def test_a_kernel_runs_where_numba_has_no_place_for_its_cache():
    names = {"__name__": "nowhere"}
    exec("def double(x): return 2 * x", names)
    assert kernel(names["double"])(21) == 42
