"""What holds for every published test, and how they are shown."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import pdist, squareform

import tocluster as tc
from tocluster._core import progress
from tocluster.clusterability.published.battery import NAMES, PAPER, pvalue_of


@pytest.fixture(scope="module")
def iris():
    return tc.published_tests(tc.read("example:iris"), tests=NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_a_test_gives_the_same_alone(iris, name):
    data, (test, _, view) = tc.read("example:iris"), name.partition("-")
    alone = tc.modality_test(data, test=test, view=view) if view else tc.hopkins(data)
    assert alone.to_dict() == iris[name].to_dict()
    assert "p " in str(alone).splitlines()[0] and alone.plot().axes


@pytest.mark.parametrize("name", NAMES)
def test_each_finds_far_groups_as_a_pipelines_rule(name):
    values, rng = tc.scenario(11).sample().values, np.random.default_rng(0)
    assert (
        pvalue_of(name, values, rng) < 0.01 and pvalue_of(name, values, rng, settle_at=0.05) < 0.05
    )


def test_units_do_not_matter():
    values = np.random.default_rng(0).gamma(3, size=(60, 3))
    plain, other = (tc.published_tests(v, tests=NAMES) for v in (values, values * [1e-6, 1, 9] + 5))
    assert other.to_frame().pvalue.tolist() == pytest.approx(plain.to_frame().pvalue, abs=0.01)


@settings(max_examples=30)
@given(
    arrays(
        float,
        st.tuples(st.integers(4, 25), st.integers(1, 4)),
        elements=st.sampled_from([0, 1, 2.5, -1e9]) | st.floats(-10, 10, width=32),
    ),
    st.sampled_from(["spread", "keep"]),
    st.booleans(),
)
def test_any_table_gets_finite_answers_or_a_clear_refusal(values, ties, scale):
    try:
        result = tc.published_tests(values, tests=NAMES, ties=ties, scale=scale, resamples=19)
    except tc.InputError:
        return
    assert all(0 < test.pvalue <= 1 and 0 <= test.statistic < np.inf for test in result)


def test_the_data_are_left_as_they_were():
    values = np.random.default_rng(0).normal(size=(40, 3))
    before = values.copy()
    tc.published_tests(values, tests=NAMES, scale=False, ties="keep")
    assert np.array_equal(values, before)


def test_the_output_warns_of_the_invalid_tests_and_guides(iris):
    text = " ".join(str(iris).split())
    for words in (
        "count as invalid",
        "principal curve invalid",
        "Outliers",
        "Chains",
        "Many dim",
    ):
        assert words in text
    assert "invalid" not in str(tc.published_tests(tc.read("example:iris")))


def test_saves_as_json_and_as_a_report(iris, tmp_path):
    saved = json.loads(json.dumps(iris.to_dict(), allow_nan=False))
    assert [test["name"] for test in saved["tests"]] == list(NAMES)
    iris.report(tmp_path / "iris.html")
    assert "Hartigan" in (tmp_path / "iris.html").read_text("utf-8")


def test_a_views_figure_shows_the_modal_interval_and_a_density_with_one_mode(iris):
    axes = iris.plot("pca").axes[0]
    band, heights = axes.patches[-1], axes.lines[0].get_ydata()
    assert (band.get_x(), band.get_x() + band.get_width()) == pytest.approx(
        iris["dip-pca"].modal_interval
    )
    assert np.diff(heights[: heights.argmax()]).min() > -1e-3 * heights.max()


def test_tests_are_chosen_by_name():
    data = tc.read("example:cars")
    chosen = tc.published_tests(data, tests="dip-curve, all, hopkins")
    assert tuple(chosen.to_frame().test) == ("dip-curve", *PAPER)
    for bad in "dip", "", [], 3:
        with pytest.raises(tc.InputError, match="`test` must be one of"):
            tc.published_tests(data, tests=bad)


def test_a_matrix_gets_only_the_tests_on_distances():
    matrix = squareform(pdist(tc.scenario(11).sample().values))
    result = tc.published_tests(matrix, distance="precomputed")
    assert [test.view for test in result.tests] == ["distances"] * 2 and "2 of 2" in str(result)
    with pytest.raises(tc.InputError, match="no features"):
        tc.published_tests(matrix, distance="precomputed", tests="all")


def test_can_be_cancelled():
    watcher = progress.Watcher()
    watcher.cancel.set()
    with progress.watching(watcher), pytest.raises(progress.Cancelled):
        tc.modality_test(np.random.default_rng(0).normal(size=(5000, 2)))


def test_the_command_passes_its_options_on(cli):
    words = "check example:swiss --all --test dip-curve --no-scale --ties keep --exponent 1 --json"
    tests = json.loads(cli(*words.split()).out)["published"]["tests"]
    assert [test["name"] for test in tests] == [*PAPER, "dip-curve"]
    assert tests[0]["statistic"] == pytest.approx(0.0418518430918)  # R's
    assert tests[4]["exponent"] == 1


def test_the_command_reads_a_distance_matrix(cli, tmp_path):
    matrix = squareform(pdist(tc.scenario(11).sample().values))
    np.savetxt(tmp_path / "d.csv", matrix, delimiter=",")
    ran = cli("check", tmp_path / "d.csv", "--distance", "precomputed")
    assert ran.status == 0 and "2 of 2" in ran.out and "valley" not in ran.out
