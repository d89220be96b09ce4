"""Compiling and its cache."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tocluster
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


@pytest.fixture
def installed(tmp_path):
    """A copy of the kernels' settings, with one kernel that calls another file's."""
    folder = tmp_path / "tocluster" / "_kernels"
    folder.mkdir(parents=True)
    (folder.parent / "__init__.py").touch()
    for name in ("__init__.py", "jit.py", "cache.py"):
        shutil.copy(Path(tocluster.__file__).with_name("_kernels") / name, folder)
    head = "from tocluster._kernels.jit import kernel\n"
    (folder / "inner.py").write_text(f"{head}@kernel\ndef inner(): return 1\n")
    (folder / "outer.py").write_text(
        f"{head}from tocluster._kernels.inner import inner\n@kernel\ndef outer(): return inner()\n"
    )
    return folder


def _answer(folder):
    """What the outer kernel returns in a new process, and whether it was compiled there."""
    code = "from tocluster._kernels.outer import outer; print(outer())"
    environment = {key: x for key, x in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=folder.parent.parent,
        env=environment,
        capture_output=True,
        check=True,
    )
    return int(done.stdout), b"compiling" in done.stderr


def test_an_upgrade_of_any_kernel_or_a_damaged_cache_compiles_again(installed):
    assert _answer(installed) == (1, True)
    inner = installed / "inner.py"
    inner.write_text(inner.read_text().replace("return 1", "return 22"))
    assert _answer(installed) == (22, True)
    for pattern, damage in (
        ("*.nbi", lambda stored: stored[:40]),
        ("*.nbc", lambda stored: stored[:900] + bytes(200) + stored[1100:]),
    ):
        for path in installed.glob(f"__pycache__/{pattern}"):
            path.write_bytes(damage(path.read_bytes()))
        assert _answer(installed) == (22, True)
    assert _answer(installed) == (22, False)
