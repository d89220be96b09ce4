"""Worker processes take batches, change no result, and never outlive their program."""

import os
import subprocess
import sys
import threading
import time
from functools import partial

import pytest

import tocluster as tc
from tocluster._core import progress
from tocluster.simulation import processes, replicates


def _until(done):
    deadline = time.monotonic() + 60
    while not done():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def team(monkeypatch):
    """With one worker, which is ready."""
    team = processes.Team()
    monkeypatch.setattr(processes, "SECONDS_BEFORE", 0)
    monkeypatch.setattr(processes, "team", lambda: team)
    assert team.run(os.getpid, 1) == os.getpid()
    _until(lambda: team.idle)
    monkeypatch.setattr(processes, "SECONDS_BEFORE", 1e9)
    yield team
    for worker in team.idle:
        with worker:
            worker.kill()


def test_a_worker_takes_jobs_unless_one_thread_was_asked_for(team):
    assert team.run(os.getpid, 1) != os.getpid() == team.run(os.getpid, 0)
    assert team.run(partial(print, "this is no result"), 1) is None and team.idle


def test_power_is_the_same_with_a_worker_as_on_one_thread(team, monkeypatch):
    asked, ask = [], team._ask
    monkeypatch.setattr(team, "_ask", lambda *job: asked.extend(found := ask(*job)) or found)
    monkeypatch.setattr(replicates, "workers", lambda n_jobs, useful=None: n_jobs % 3)
    power = partial(tc.power, tc.Population(delta=4, n_features=8), n=100, n_sims=40)
    alone = power(n_jobs=1).to_dict()
    assert not asked
    assert power(n_jobs=2).to_dict() == alone and asked


@pytest.mark.parametrize("fault", ["dead", "unpicklable", "raises"])
def test_what_a_worker_cannot_do_is_done_here(team, fault):
    (worker,) = team.idle
    if fault == "raises":
        with pytest.raises(ZeroDivisionError):
            team.run(partial(divmod, 1, 0), 1)
    elif fault == "dead":
        worker.kill()
        worker.wait()
        assert team.run(os.getpid, 1) == os.getpid()
    else:
        assert team.run(lambda: os.getpid(), 1) == os.getpid()
    assert not team.idle and worker.poll() is not None


def test_cancelling_does_not_wait_for_a_workers_job(team):
    (worker,), watcher = team.idle, progress.Watcher()
    threading.Timer(0.05, watcher.cancel.set).start()
    with pytest.raises(progress.Cancelled), progress.watching(watcher):
        team.run(partial(time.sleep, 20), 1)
    assert worker.wait(10) and not team.idle


def test_a_library_that_reads_a_childs_standard_input_meets_no_pipe(team):
    assert team.offer(partial(os.read, 0, 1)) == [b""]


def test_a_script_runs_once_and_its_busy_worker_ends_with_it(tmp_path):
    psutil = pytest.importorskip("psutil")
    script = tmp_path / "script.py"
    script.write_text(
        "import functools, os, threading, time\n"
        "from tocluster.simulation import processes\n"
        "processes.SECONDS_BEFORE, team = 0, processes.team()\n"
        "while (worker := team.run(os.getpid, 1)) == os.getpid(): time.sleep(0.01)\n"
        "print(worker, flush=True)\n"
        "threading.Timer(0.1, os._exit, [0]).start()\n"
        "team.offer(functools.partial(time.sleep, 90))\n"
    )
    ran = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60)
    assert not ran.stderr
    worker = int(ran.stdout)

    def ended():
        try:
            return psutil.Process(worker).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    _until(ended)


@pytest.mark.parametrize(
    ("n_sims", "n_jobs", "first_run", "starts"),
    [(500, 2, False, True), (50, 2, False, False), (500, 1, False, False), (500, 2, True, False)],
)
def test_a_full_plan_starts_its_worker_before_its_first_data_set(
    monkeypatch, n_sims, n_jobs, first_run, starts
):
    team = processes.Team()
    monkeypatch.setattr(team, "start", lambda practice: None)
    monkeypatch.setattr(processes, "team", lambda: team)
    monkeypatch.setattr(processes, "SECONDS_BEFORE", 1.5)
    monkeypatch.setattr(replicates, "workers", lambda n_jobs: n_jobs % 3)
    monkeypatch.setattr(replicates, "first_run", lambda: first_run)
    with pytest.raises(tc.InputError, match="takes roughly"):
        tc.sample_size(tc.Population(), n_sims=n_sims, n_jobs=n_jobs, max_hours=1e-9)
    assert team._started == starts
