import json

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import tocluster as tc


def test_the_verdict_comes_first_then_the_four_tests_then_the_data(cli):
    status, out, _ = cli("check", "example:faithful")
    assert status == 0
    assert out.startswith("The data hold separated groups")
    assert (
        out.index("Dip on the distances")
        < out.index("Silverman on the first")
        < out.index("272 rows")
    )
    assert "Hopkins  " not in out


def test_after_a_no_it_says_what_could_be_found_and_why_tests_disagree(cli, tmp_path):
    out = " ".join(cli("check", "example:rivers", "--report", tmp_path / "r.html").out.split())
    assert out.startswith("No evidence of separated groups")
    assert out.index("two equal groups are found") < out.index("Dip on the distances")
    assert "The likely cause is skew (in length)" in out
    report = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "two equal groups are found" in report
    assert "with the valley test of tocluster" in report


def test_json_is_the_librarys_result(cli):
    printed = json.loads(
        cli("check", "example:cars", "--json", "--seed", 3, "--test", "hopkins").out
    )
    verdict = tc.check(tc.read("example:cars"), rng=3)
    assert (printed["clusterable"], printed["pvalue"]) == (False, verdict.pvalue)
    assert printed["sensitivity"]["delta"] > 2
    assert [test["name"] for test in printed["published"]["tests"]] == ["hopkins"]


def test_tests_that_miss_the_valley_are_explained(cli):
    assert "miss the valley" in " ".join(cli("check", "example:swiss").out.split())


def test_a_distance_matrix_gets_no_verdict(cli, tmp_path):
    values = np.random.default_rng(0).normal(size=(20, 2))
    np.savetxt(tmp_path / "d.csv", cdist(values, values), delimiter=",")
    status, out, _ = cli("check", tmp_path / "d.csv", "--distance", "precomputed")
    assert status == 0
    assert "of 2 published tests" in out
    assert "valley" not in out


@pytest.mark.parametrize("rows", [3, 6])
def test_a_tiny_file_is_too_few_rows(cli, tmp_path, rows):
    values = np.random.default_rng(1).normal(size=(rows, 2))
    np.savetxt(tmp_path / "few.csv", values, delimiter=",")
    status, out, _ = cli("check", tmp_path / "few.csv")
    assert status == 0
    assert out.startswith("Too few rows to tell")


def test_a_bad_option_is_named_by_its_flag(cli):
    status, _, err = cli("check", "example:iris", "--min-group", 0.7)
    assert status == 2
    assert "--min-group" in err
