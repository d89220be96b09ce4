"""Grids: their cells, checkpoints, time estimates, and a Dask cluster."""

import json
import subprocess
import sys
import time
from unittest import mock

import pytest

import tocluster as tc
from tocluster._core import progress
from tocluster.planning.outcomes import Trial
from tocluster.reporting import figures, present

POPULATION = tc.Population(weights=(0.3, 0.7))
KMEANS = tc.Pipeline(cluster="kmeans", k=(2, 3), rule="silhouette")
GRID = {"n": [20, 40], "delta": [3, 4], "pipelines": KMEANS, "n_sims": 20}


@pytest.fixture
def simulated(monkeypatch):
    """The trials that are really run."""
    trials, loop = [], Trial.loop

    def recorded(trial, *arguments, **options):
        trials.append(trial)
        return loop(trial, *arguments, **options)

    monkeypatch.setattr(Trial, "loop", recorded)
    return trials


def test_each_cell_is_what_power_gives_and_deltas_share_their_null(simulated):
    grid = tc.power_grid(POPULATION, **GRID)
    assert [trial.n for trial in simulated if trial.null] == [20, 40]
    alone = [
        tc.power(POPULATION.with_delta(delta), n=n, pipeline=KMEANS, n_sims=20)
        for n in GRID["n"]
        for delta in GRID["delta"]
    ]
    assert [cell.to_dict() for cell in grid.cells] == [cell.to_dict() for cell in alone]
    assert grid.to_frame().power.tolist() == [cell.power for cell in alone]


@pytest.mark.parametrize(("n", "delta"), [([20, 40], [3, 4]), ([20, 40], 4), (20, [3, 4]), (20, 4)])
def test_a_growing_grid_can_be_shown_after_every_cell(n, delta):
    seen, pipelines = [], [KMEANS, KMEANS.replace(threshold=0.4)]
    grid = tc.power_grid(
        POPULATION, n=n, delta=delta, pipelines=pipelines, n_sims=4, on_cell=seen.append
    )
    assert [len(one.cells) for one in seen] == list(range(1, len(grid.cells) + 1))
    assert [one.complete for one in seen[-2:]] == [False, True]
    assert all("threshold 0.5" in str(one) for one in seen)
    for one in (seen[0], grid):
        assert figures.draw(present.charts_of(one)[0]).axes


def test_a_checkpoint_cut_anywhere_resumes_to_the_same_result(tmp_path, simulated):
    path = tmp_path / "grid.checkpoint"
    whole, saved = tc.power_grid(POPULATION, **GRID, checkpoint=path).to_dict(), path.read_bytes()
    for kept, parts_left in [(len(saved), 0), (len(saved) - 9, 1), (0, 6)]:
        path.write_bytes(saved[:kept])
        simulated.clear()
        for _ in range(2):
            assert tc.power_grid(POPULATION, **GRID, checkpoint=path).to_dict() == whole
        assert len(simulated) == parts_left


@pytest.mark.parametrize(
    "change", [{"rng": 1}, {"n_sims": 21}, {"pipelines": KMEANS.replace(threshold=0.4)}]
)
def test_a_checkpoint_of_other_settings_lends_nothing(tmp_path, change):
    path = tmp_path / "grid.checkpoint"
    tc.power_grid(POPULATION, **GRID, checkpoint=path)
    resumed = tc.power_grid(POPULATION, **GRID | change, checkpoint=path)
    assert resumed.to_dict() == tc.power_grid(POPULATION, **GRID | change).to_dict()


def test_another_file_is_never_taken_for_a_checkpoint(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("a,b\n1,2\n")
    with pytest.raises(tc.InputError, match="not a checkpoint"):
        tc.power_grid(POPULATION, **GRID, checkpoint=path)
    assert path.read_text() == "a,b\n1,2\n"


def test_a_killed_command_goes_on_where_it_stopped(tmp_path, cli, monkeypatch):
    line = "power --n 20-120:20 --cluster kmeans --k 2 --rule silhouette --sims 1000 --json"
    command = [sys.executable, "-m", "tocluster", *line.split(), "--checkpoint", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not any(f.stat().st_size for f in tmp_path.iterdir()):
            time.sleep(0.002)
        process.kill()
    # The same folder as the user's cache, which is where a checkpoint is sought by default.
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *names, **options: tmp_path)
    resumed = cli(*line.split())
    assert "Going on from" in resumed.err
    assert not list(tmp_path.iterdir())
    assert json.loads(resumed.out) == json.loads(cli(*line.split()).out)


def test_a_grid_of_days_is_refused_before_it_starts(simulated):
    with pytest.raises(tc.InputError, match=r"roughly [\d,]+ days.*max_hours"):
        tc.power_grid(POPULATION, n=range(1000, 1100), pipelines=KMEANS, n_sims=10**8)
    assert not simulated


def test_a_long_grid_says_so_first_and_can_be_cancelled():
    notices = []
    watcher = progress.Watcher(on_notice=lambda text: (notices.append(text), watcher.cancel.set()))
    with progress.watching(watcher), pytest.raises(progress.Cancelled):
        tc.power_grid(POPULATION, n=100, pipelines=KMEANS, n_sims=10**7, n_jobs=1)
    assert notices[0].startswith("This grid takes roughly")


def test_a_dask_cluster_gives_identical_results_and_its_loss_costs_no_cell(tmp_path, monkeypatch):
    from distributed import Client, LocalCluster

    local = tc.power_grid(POPULATION, **GRID)
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp://"}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=1, threads_per_worker=2, scheduler_kwargs=scheduler, **loopback
    ) as cluster:
        address = cluster.scheduler_address
        sent = []
        with mock.patch.object(Client, "submit", autospec=True, side_effect=Client.submit) as spy:
            remote = tc.power_grid(
                POPULATION, **GRID, dask=address, on_cell=lambda _: sent.append(spy.call_count)
            )
        assert sent[0] == sent[-1] >= 6  # the last cell was under way when the first one ended

        def lose_the_workers(grid):
            cluster.scale(0)
            cluster.sync(cluster._correct_state)

        monkeypatch.setattr("tocluster.planning.remote.GRACE_SECONDS", 0.2)
        with pytest.raises(tc.InputError, match=r"all gone\. Finished cells are kept"):
            longer = GRID | {"n": range(20, 60, 4), "checkpoint": tmp_path}
            tc.power_grid(POPULATION, **longer, dask=address, on_cell=lose_the_workers)
        assert len(next(tmp_path.iterdir()).read_text().splitlines()) >= 3
        with pytest.raises(tc.InputError, match="no workers"):
            tc.power_grid(POPULATION, **GRID, dask=address)
    assert remote.to_dict() == local.to_dict()
