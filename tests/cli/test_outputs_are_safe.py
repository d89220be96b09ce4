"""No finished work is lost, and no file is overwritten unasked."""

import errno
import sys
from pathlib import Path

import pytest

from tocluster.planning.outcomes import Trial

POWER = ("power", "--n", 20, "--sims", 10, "--cluster", "kmeans", "--rule", "silhouette")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cache").mkdir()
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")


def deny(monkeypatch, method, when):
    """Permissions do not hold for an administrator, so the system's refusal is staged."""
    real = getattr(Path, method)

    def refusing(path, *arguments, **options):
        if when(path, *arguments):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path, *arguments, **options)

    monkeypatch.setattr(Path, method, refusing)


@pytest.mark.parametrize("flag", ["--table", "--report", "--save-study", "--figures"])
def test_a_read_only_folder_is_refused_before_the_work(cli, monkeypatch, flag):
    Path("locked").mkdir()
    deny(monkeypatch, "touch", lambda path: path.parent.name == "locked")
    ran = cli(*POWER, flag, "locked/out.csv")
    assert (ran.status, ran.out) == (2, "")
    assert "Permission denied" in ran.err


def test_a_file_open_in_excel_is_refused_before_the_work(cli, monkeypatch):
    Path("t.xlsx").write_text("mine")
    deny(monkeypatch, "open", lambda path, mode="r": "+" in mode)
    ran = cli(*POWER, "--table", "t.xlsx")
    assert (ran.status, ran.out, Path("t.xlsx").read_text()) == (2, "", "mine")
    assert "close it" in ran.err


def test_an_output_that_fails_late_costs_neither_the_others_nor_the_work(cli, monkeypatch):
    line = (*POWER, "--table", "t.csv", "--save-study", "s.toml")
    with monkeypatch.context() as patch:
        deny(patch, "replace", lambda path, target: target.name == "t.csv")
        ran = cli(*line)
    assert ran.status == 2
    assert "Finished cells are kept" in ran.err
    assert Path("s.toml").exists()
    monkeypatch.setattr(Trial, "loop", None)
    assert "in place of the file that was there" in cli(*line).err
    assert Path("t.csv").exists()
    assert not list(Path("cache").iterdir())


@pytest.mark.parametrize(
    "flags", ["--save-study --report", "--checkpoint --table", "--report --figures"]
)
def test_two_outputs_cannot_share_a_name(cli, flags):
    first, second = flags.split()
    assert "cannot both be" in cli(*POWER, first, "x.csv", second, "./X.csv").err


def test_the_file_on_standard_input_is_never_overwritten(cli, monkeypatch):
    cli("simulate", "data.csv")
    before = Path("data.csv").read_bytes()
    with Path("data.csv").open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        assert "never overwritten" in cli("analyze", "-", "--out", "data.csv").err
    assert Path("data.csv").read_bytes() == before


def test_a_search_of_days_is_refused_before_it_starts(cli):
    ran = cli("plan", "--sims", 10**9)
    assert (ran.status, ran.out) == (2, "")
    assert "--max-hours" in ran.err
