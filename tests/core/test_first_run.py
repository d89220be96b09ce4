"""Compiling and its cache."""

import ast
import os
import shutil
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import tocluster
from tocluster._kernels.ahead import JOBS
from tocluster._kernels.jit import kernel

KERNELS = Path(tocluster.__file__).with_name("_kernels")


def test_a_first_run_says_that_it_compiles_and_gives_the_digits_of_later_runs(tmp_path):
    command = [sys.executable, "-m", "tocluster", "check", "example:iris", "--json"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (
        subprocess.run(command, env=environment, capture_output=True, check=True) for _ in range(2)
    )
    assert b"compiling" in first.stderr and not second.stderr
    assert first.stdout == second.stdout


def test_the_default_calls_each_kernel_with_the_types_that_it_is_compiled_for_ahead():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(120, 4)) + 4 * rng.integers(0, 2, (120, 1))
    frozen, gaps = values.copy(), np.where(rng.random(values.shape) < 0.05, np.nan, values)
    frozen.flags.writeable = False
    answers = (values + rng.normal(size=values.shape) > 2).astype(np.int8)
    for data in frozen, np.asfortranarray(values, np.float32), values[::2, :1], gaps, answers:
        tocluster.analyze(data, resamples=2)
    tocluster.power(tocluster.Population(delta=4, n_features=5), n=100, n_sims=4, n_jobs=1)
    marked = {(job.kernel, job.signature) for job in JOBS}
    called = {(job.kernel, signature) for job in JOBS for signature in job.kernel.signatures}
    assert len(called) > 15 and not called - marked


def test_no_kernel_raises_to_a_whole_power():
    """numba makes a loop of it, and the loop round that one then runs ten times slower."""
    nodes = [
        node for file in KERNELS.rglob("*.py") for node in ast.walk(ast.parse(file.read_text()))
    ]
    powers = [node for node in nodes if isinstance(getattr(node, "op", None), ast.Pow)]
    assert not [ast.unparse(power) for power in powers if ast.unparse(power.right).isdigit()]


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
    for name in ("__init__.py", "jit.py", "cache.py", "compiler.py", "ahead.py"):
        shutil.copy(KERNELS / name, folder)
    (folder.parent / "_core").mkdir()
    shutil.copy(KERNELS.with_name("_core") / "children.py", folder.parent / "_core")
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


SHARED = """
import os, socket, sys, time, joblib
from pathlib import Path
from numba.core import event
from tocluster._kernels import ahead, jit

@ahead.ahead("i")
@jit.kernel
def short(x): return x + 1

@ahead.ahead("i")
@jit.kernel
def longer(x): return x * x + x * x

begun = Path("begun").touch

class Begun(event.Listener):
    def on_start(self, _):
        exec(os.environ["THEN"])
    def on_end(self, _): pass

if sys.argv == ["-c"]:
    event.register("numba:compile", Begun())
else:
    joblib.cpu_count = lambda: 2
    short(1)
    while not Path("begun").exists():
        time.sleep(0.01)
"""


def _shared(folder, then, script):
    """Run a script without a main guard, whose second process does `then` as it starts `longer`."""
    (folder / "shared.py").write_text(SHARED)
    main = folder.parent.parent / "main.py"
    main.write_text(f"from tocluster._kernels.shared import *\n{script}")
    environment = os.environ | {"THEN": then, "NUMBA_CACHE_DIR": str(folder / "cache")}
    command = [sys.executable, "-W", "error", main]
    return subprocess.run(
        command, cwd=main.parent, env=environment, capture_output=True, timeout=60
    )


@pytest.mark.parametrize(
    ("then", "loaded"), [("begun(); time.sleep(0.2)", b"1"), ("begun(); os._exit(1)", b"0")]
)
def test_a_second_process_compiles_ahead_and_nothing_is_lost_if_it_dies(installed, then, loaded):
    done = _shared(installed, then, "print(longer(3), len(longer.stats.cache_hits))")
    assert done.stdout.split() == [b"18", loaded] and b"Error" not in done.stderr


def test_the_second_process_ends_with_the_first(installed):
    with socket.create_server(("127.0.0.1", 0)) as server:
        hold = f"held = socket.create_connection({server.getsockname()})"
        _shared(installed, f"{hold}; begun(); time.sleep(60)", "os._exit(1)")
        server.settimeout(20)
        with server.accept()[0] as connection:
            connection.settimeout(20)
            with suppress(ConnectionResetError):  # as Windows reports the end
                assert connection.recv(1) == b""
