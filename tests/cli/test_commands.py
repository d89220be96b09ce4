"""What every command shares."""

import subprocess
import sys

import pytest

from tocluster.cli import COMMANDS


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help(cli, name):
    ran = cli(name, "--help")
    assert ran.status == 0 and f"tocluster {name}" in ran.out


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["analyse"], "analyse"),
        (["analyze", "absent.csv"], "absent.csv"),
        (["analyze", "example:iris", "--k", "many"], "--k"),
        (["analyze", "example:iris", "--cluster", "ward,kmeans"], "--cluster"),
        (["analyze", "example:iris", "--out", "rows.txt"], "rows.txt"),
        (["analyze", "example:iris", "--report", "absent/r.html"], "folder"),
        (["analyze", "example:iris", "--mixture-covariance", "x"], "--mixture-covariance"),
        (["analyze", "example:iris", "--seed", "x"], "--seed"),
        (["analyze", "example:iris", "--nonsense"], "--nonsense"),
    ],
)
def test_bad_input_gets_a_sentence_and_status_2(cli, arguments, named):
    ran = cli(*arguments)
    assert (ran.status, ran.out) == (2, "") and named in ran.err and "Traceback" not in ran.err


def test_help_loads_no_heavy_library():
    code = "import sys; from tocluster.cli import run; run(['--help']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert b"cyclopts" in loaded.split() and not {b"numpy", b"numba"} & set(loaded.split())


def test_files_are_written_though_the_reader_of_the_output_has_gone(tmp_path):
    arguments = "analyze", "example:faithful", "--resamples", "0", "--out", "rows.csv"
    command = [sys.executable, "-m", "tocluster", *arguments]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert len((tmp_path / "rows.csv").read_text().splitlines()) == 273


def test_the_table_and_the_report_never_share_a_file(cli, tmp_path):
    ran = cli(
        "analyze", "example:iris", "--out", tmp_path / "a.csv", "--report", tmp_path / "a.csv"
    )
    assert ran.status == 2 and "both" in ran.err and not any(tmp_path.iterdir())


@pytest.mark.parametrize("flag", ["--out", "--report"])
def test_an_input_in_the_home_folder_is_never_overwritten(cli, tmp_path, monkeypatch, flag):
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(tmp_path))
    text = "a\n" + "\n".join(str(i * i / 7) for i in range(20))
    (tmp_path / "a.csv").write_text(text)
    ran = cli("analyze", "~/a.csv", flag, "~/a.csv")
    assert ran.status == 2 and (tmp_path / "a.csv").read_text() == text


def test_a_name_that_the_system_refuses_gets_a_sentence(cli, tmp_path):
    ran = cli("simulate", "--out", tmp_path / ("a" * 300 + ".csv"))
    assert ran.status == 2 and "aaa.csv" in ran.err
