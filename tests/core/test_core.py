import json
import shlex

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from tocluster import InputError
from tocluster._core import checks, parsing
from tocluster._core.errors import needs_extra, option, options_as_flags
from tocluster._core.files import atomic
from tocluster._core.intervals import rate_interval
from tocluster._core.result import plain
from tocluster._core.text import printable


@pytest.mark.parametrize("value", [True, "3", 2.5, np.nan, np.inf, None, -1, [3]])
def test_a_bad_count_is_refused_by_name(value):
    with pytest.raises(InputError, match="`n` must be a whole number of at least 0") as caught:
        checks.integer("n", value, low=0)
    assert caught.value.option == "n"


def test_a_mistyped_choice_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'kmeans'"):
        checks.choice("cluster", "K-means", ["ward", "kmeans"])


def test_an_option_is_spelled_as_its_reader_types_it():
    assert option("n_sims", 5) == "`n_sims=5`"
    with options_as_flags():
        assert (option("n_sims", 5), option("scale", False)) == ("--sims 5", "--no-scale")


@given(st.text(min_size=1))
def test_a_flag_keeps_any_text_as_one_argument(text):
    with options_as_flags():
        assert shlex.split(option("labels", text)) in (["--labels", text], [f"--labels={text}"])


def test_a_missing_extra_names_the_command_that_installs_it():
    with pytest.raises(InputError, match=r"pip install .*\[umap\]"), needs_extra("umap", "UMAP"):
        import no_such_module  # noqa: F401


@pytest.mark.parametrize(
    ("text", "expected"),
    [("2-5", [2, 3, 4, 5]), ("1-2:0.5, 7", [1, 1.5, 2, 7]), ("0.3x2,−1", [0.3, 0.3, -1])],
)
def test_lists_and_ranges(text, expected):
    assert parsing.numbers("delta", text) == expected


@pytest.mark.parametrize("text", ["", "a", "5-2", "1-2:0", "1-99999999", "nan", "1e999"])
def test_what_is_no_list_is_refused(text):
    with pytest.raises(InputError, match="delta"):
        parsing.numbers("delta", text)


@given(st.integers(1, 5000), st.floats(0, 1))
def test_the_interval_of_a_rate_is_scipys_wilson_interval(trials, share):
    successes = round(trials * share)
    expected = binomtest(successes, trials).proportion_ci(method="wilson")
    assert rate_interval(successes, trials) == pytest.approx(tuple(expected), abs=1e-12)


def test_plain_data_are_strict_json():
    content = plain({"a": np.array([1.0, np.nan]), "b": (np.int64(2), np.inf), 3: range(2)})
    assert json.loads(json.dumps(content, allow_nan=False)) == {
        "a": [1.0, None],
        "b": [2, None],
        "3": [0, 1],
    }


def test_a_terminal_escape_is_shown_not_obeyed():
    assert printable("\x1b[2Jé😀") == r"\x1b[2Jé😀"


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    target = tmp_path / "out.csv"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic(target) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert target.read_text() == "old" and list(tmp_path.iterdir()) == [target]


def test_an_input_is_not_overwritten_under_another_name(tmp_path):
    source = tmp_path / "data.csv"
    source.write_text("data")
    (tmp_path / "link.csv").hardlink_to(source)
    with (
        pytest.raises(InputError, match="is an input"),
        atomic(tmp_path / "link.csv", inputs=[source]),
    ):
        pass
