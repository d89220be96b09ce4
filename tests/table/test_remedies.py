"""Each remedy that a message prints works when it is pasted, in Python and in a shell."""

import ast
import io
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from cyclopts import App
from sklearn.cluster import KMeans

import tocluster as tc
from tocluster._core.errors import options_as_flags
from tocluster.cli.reading import ReadOptions

_rng = np.random.default_rng(3)
A, B = _rng.normal(50, 5, (2, 30)).round(1)
NAMES = ["cost", "size, cm", "it's 5\" $HOME", "-x", "a=b", "größe (x:y)"]


def text(name, cells, **more):
    return pd.DataFrame({"a": A, "b": B, name: cells, **more}).to_csv(index=False)


def cases(name):
    """A file, the options that it is read with, and how many remedies its message spells out."""
    yield text(name, [-999, -999, *A[2:]]), {}, 2
    yield text(name, [99, 99, *A[2:] // 10], kg=np.r_[99, A[1:] + 45]), {}, 2
    for word in "<50", "n.d., see 'notes'", "x=1", "-ve":
        yield text(name, [*A[:9], word, *A[10:]]), {}, 2
    yield text(name, [*A[1:], -np.inf]), {}, 1
    yield text(name, ["47 lb", *(f"{x} kg" for x in A[1:])]), {}, 1
    yield text(name, ["Agre", "Agree", *["Agree", "Disagree", "Neutral", "Agree"] * 7]), {}, 2
    yield text(name, [*A[:10], *[None] * 20]), {"incomplete": "drop"}, 2


STOPS = [case for name in NAMES for case in cases(name)]
STOPS += [("a\tb\n1,234\t1\n2,345\t5\n3,456\t3\n", {}, 2)]
STOPS += [("\n".join(f"{x:.1f}".replace(".", ",") for x in A), {}, 2)]
NOTES = [
    ("1.5,2.5\n3.5,1.0\n2.0,4.5\n7.5,0.5\n", "header"),
    (
        "400,410,420\n" + "".join(f"{a},{b},{a + 0.25}\n" for a, b in zip(A, B, strict=True)),
        "header",
    ),
    ("a;b\n1,234;1\n2,345;5\n3,456;3\n", "decimal"),
    (text("id", np.arange(30) // 3), "subject"),
    (text("pweight", A), "case_weight"),
]


def read(content, **options):
    return tc.read(io.BytesIO(content.encode()), **options)


def in_python(message):
    return [{key: ast.literal_eval(x)} for key, x in re.findall(r"`(\w+)=(.*?)`", message)]


def in_a_shell(message):
    app = App(result_action="return_value")

    @app.default
    def command(*, reading: ReadOptions | None = None):
        return reading.given()

    word = r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|[^\s"'])+?"""
    flags = re.findall(rf"(?<= )(--[a-z-]+[= ](?!chooses){word})(?=[.,;]?(?: |$))", message)
    return [app(shlex.split(flag), exit_on_error=False) for flag in flags]


def stop(content, options):
    with pytest.raises(tc.InputError) as raised:
        read(content, **options)
    return str(raised.value)


@pytest.mark.parametrize(("content", "options", "n_remedies"), STOPS, ids=range(len(STOPS)))
def test_each_remedy_lets_the_reading_go_on(content, options, n_remedies):
    with options_as_flags():
        flags = in_a_shell(stop(content, options))
    keywords = in_python(stop(content, options))
    assert len(flags) == len(keywords) == n_remedies
    for flag, keyword in zip(flags, keywords, strict=True):
        by_flag, by_keyword = (read(content, **options | x) for x in (flag, keyword))
        np.testing.assert_array_equal(by_flag.values, by_keyword.values)


@pytest.mark.parametrize(("content", "keyword"), NOTES, ids=[keyword for _, keyword in NOTES])
def test_each_remedy_in_a_note_undoes_its_guess(content, keyword):
    with options_as_flags():
        flags = in_a_shell(" ".join(read(content).notes))
    guessed = read(content)
    for (remedy,) in flags, in_python(" ".join(guessed.notes)):
        data = read(content, **remedy)
        assert list(remedy) == [keyword] and f"`{keyword}=" not in " ".join(data.notes)
        assert (data.weights is None) != (guessed.weights is None) or not np.array_equal(
            data.values, guessed.values
        )


@pytest.mark.parametrize("name", NAMES)
def test_the_remedy_for_a_label_that_may_mean_missing(name):
    content = text(name, ["EU", "NA", "APAC"] * 10)
    (remedy,) = in_python(read(content, labels=name).labels(name).notes[0])
    assert read(content, labels=name, **remedy).labels(name).names == ("APAC", "EU")


def test_remedies_add_up_until_a_file_is_read():
    frame = pd.DataFrame({"a": A, "b": B, "c": A.astype(object), "d": B.astype(object)})
    frame.loc[:1, "a"], frame.loc[2:3, "b"] = -999, -99
    frame.loc[4:5, "c"], frame.loc[6, "d"] = ["<5", "x=1"], "n.d."
    for keyword, columns, gaps in ("missing", "abcd", 7), ("exclude", "ab", 4):
        options = {}
        while True:
            try:
                data = read(frame.to_csv(index=False), **options)
                break
            except tc.InputError as error:
                offered = in_python(str(error))
                remedy = next((x for x in offered if keyword in x), offered[0])
                assert options | remedy != options
                options |= remedy
        assert data.columns == tuple(columns) and np.isnan(data.values).sum() == gaps


def test_one_remedy_covers_a_surveys_codes_in_every_item():
    items = pd.DataFrame(_rng.integers(0, 4, (40, 3)), columns=["q1", "q2", "q3"])
    items.iloc[:2, 0], items.iloc[:4, 1], items.iloc[0, 2] = 9, [7, 7, 9, 9], 7
    content = items.assign(sleep=np.arange(40) % 7 + 4).to_csv(index=False)
    data = read(content, **in_python(stop(content, {}))[0])
    assert np.isnan(data.values).sum(axis=0).tolist() == [2, 4, 1, 0]


def test_a_measure_in_long_format_can_be_excluded(inputs):
    whole, data = tc.read(inputs / "long.csv"), tc.read(inputs / "long.csv", exclude="mood")
    assert data.columns == ("anxiety", "sleep")
    np.testing.assert_array_equal(data.variable("mood")[1], whole.values[:, 1])
    with pytest.raises(tc.InputError, match="no column 'P01'"):
        tc.read(inputs / "clean.csv", exclude="P01")


def test_the_remedy_for_a_column_that_carries_the_verdict_keeps_what_was_excluded():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(120, 3)), columns=["a", "b", "c, d"])
    frame["kh"] = rng.choice([100_000, 700_000], 120) + rng.integers(20_000, size=120)
    said = " ".join(str(tc.check(tc.read(frame, exclude=["c, d"]))).split())
    assert said.startswith("The rows split on one column alone, 'kh'")
    assert tc.read(frame, **in_python(said)[0]).columns == ("a", "b")


def test_two_columns_that_each_split_the_rows_are_both_named():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(240, 4)), columns=list("abcd"))
    side, noise = rng.integers(2, size=(2, 240)), rng.random((2, 240))
    records = frame.assign(kh=9 * side[0] + noise[0], w=9 * side[1] + noise[1])
    parts = KMeans(3, n_init=1, random_state=0).fit_predict(frame)
    earlier = frame.assign(sure=9 * side[0] + noise[0], part=parts)
    for table in records, earlier:
        said = " ".join(str(tc.check(table)).split())
        assert said.startswith("The rows split on a few columns alone") and "only of" not in said
        assert tc.read(table, **in_python(said)[0]).columns == tuple("abcd")
    three = rng.integers(3, size=240)  # in a V, so that the two markers are uncorrelated
    markers = frame.assign(m=9 * three + noise[0], n=9 * (three == 1) + noise[1])
    assert tc.check(markers).clusterable and tc.check(markers).sole_features is None


def test_the_verdict_without_a_column_includes_classes_that_overlap():
    rng = np.random.default_rng(3)
    side = rng.integers(2, size=(2, 400))
    items = rng.random((400, 6)) < np.where(side[0, :, None], 0.82, 0.18)
    frame = pd.DataFrame(items * 1).add_prefix("q").assign(kh=9 * side[1] + rng.random(400))
    assert tc.check(frame.drop(columns="kh")).finding == "overlapping"
    assert "only of classes that overlap" in " ".join(str(tc.check(frame)).split())


def test_given_labels_are_not_offered_as_a_nuisance_that_coincides_with_themselves():
    rng = np.random.default_rng(0)
    side = np.arange(80) % 2
    frame = pd.DataFrame(rng.normal(size=(80, 2)) + 7 * side[:, None], columns=["a", "b"])
    found = tc.analyze(frame.assign(own=side, site=side), labels="own", resamples=0)
    assert [one.name for one in found.coincides] == ["site"]
