"""What a result opens with, and the labels of its figures."""

import html
import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import tocluster as tc
from tocluster.reporting.labels import short_labels

STEM = "Over the last two weeks, how often have you been bothered by "


def blobs(k, names=("x", "y"), size=30):
    rng = np.random.default_rng(1)
    centres = 14.0 * np.array([(i % 4, i // 4, *[0] * (len(names) - 2)) for i in range(k)])
    values = np.repeat(centres, size, axis=0) + rng.normal(size=(k * size, len(names)))
    return pd.DataFrame(values, columns=list(names))


@pytest.mark.parametrize("data", ["example:iris", "example:USArrests", blobs(16)], ids=str)
def test_a_result_opens_with_one_screen_in_plain_words(data):
    text = str(tc.analyze(data, resamples=5))
    assert len(text.splitlines()) <= 48
    assert "What was done with the data" in text and "\nNext\n" in text
    assert not [word for word in ("Jaccard", "ilhouette", "BIC") if word in text]


def test_the_details_hold_the_profiles_and_own_up_to_unreviewed_methods(tmp_path):
    result = tc.analyze("example:faithful", resamples=5)
    result.report(tmp_path / "report.html")
    for text in (result.details(), (tmp_path / "report.html").read_text(encoding="utf-8")):
        text = " ".join(text.split())
        assert "Mean (SD)" in text and "have not been peer reviewed" in text
        assert "Pattern Recognition 88" in text


def test_marks_give_the_direction_and_the_value_in_the_users_units():
    data = tc.read("example:faithful")
    result = tc.analyze(data, resamples=0)
    waiting = data.values[result.labels == 1, data.columns.index("waiting")].mean()
    assert f"low waiting ({waiting:.1f})" in str(result)


def test_questions_with_one_stem_keep_different_labels_in_the_figures():
    names = [STEM + end for end in ("poor sleep", "poor appetite", "feeling tired")]
    result = tc.analyze(blobs(2, names), resamples=0)
    labels = {label.get_text() for label in result.plot("profiles").axes[0].get_yticklabels()}
    assert labels == {"…poor sleep", "…poor appetite", "…feeling tired"}


def test_so_do_they_in_the_figures_of_outcomes_and_of_a_replication():
    ends = ("sleep", "appetite", "feeling tired", "worry")
    frame = blobs(2, [STEM + end for end in ends])
    result = tc.analyze(frame, outcomes=list(frame.columns[2:]), resamples=0)
    titles = [axes.get_title("left").split("\n")[0] for axes in result.plot("outcomes").axes]
    assert titles == ["…feeling tired", "…worry"]
    axes = tc.replicate(result.model, frame).plot("replication").axes[0]
    assert {label.get_text() for label in axes.get_yticklabels()} == {f"…{x}" for x in ends[:2]}


@given(st.lists(st.lists(st.sampled_from([STEM, "a", " ", "…", "b" * 40]), max_size=5), max_size=6))
@example([[STEM, "a"], [STEM, "b"], ["a", STEM, "a"], ["a", STEM, "b"]])
def test_different_names_get_different_short_labels(parts):
    names = sorted({"q" + "".join(pieces) for pieces in parts})
    labels = short_labels(names)
    assert len(set(labels)) == len(names) and all(len(label) <= 36 for label in labels)


def test_eight_clusters_have_a_legend():
    figure = tc.analyze(blobs(8), resamples=0).plot("projection")
    assert len(figure.legends[0].get_texts()) == 8


@pytest.mark.parametrize(
    "words",
    [
        ["analyze", "--cluster", "kmeans", "--k", "2-4", "--resamples", "3", "--outcomes", "z"],
        ["classes", "--k", "1-2", "--no-blrt"],
        ["check", "--alpha", "0.01"],
    ],
    ids=lambda words: words[0],
)
def test_a_report_holds_the_program_that_reproduces_it(words, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = blobs(2, ("x", "y", "z")).mask(lambda cells: cells > 15.5, 77.0)
    with pd.ExcelWriter("it's <b>.xlsx") as book:
        frame.iloc[:5].to_excel(book, sheet_name="first", index=False)
        frame.to_excel(book, sheet_name="visit 2", index=False)
    options = ["--sheet", "2", "--missing", "77", "--seed", "5", "--json", "--report", "r.html"]
    ran = cli(words[0], tmp_path / "it's <b>.xlsx", *words[1:], *options)
    report = (tmp_path / "r.html").read_text(encoding="utf-8")
    program = html.unescape(re.search(r"<pre[^>]*>(.*)</pre>", report, flags=re.S)[1])
    assert "visit 2" in program and str(tmp_path) not in report and "<b>" not in report
    exec(program, names := {})
    again, first = names["result"].to_dict(), json.loads(ran.out)
    assert again | {"advice": None} == first | {"advice": None}  # which spells flags or keywords


def test_advice_never_asks_for_more_clusters_and_for_fewer():
    pipeline = tc.Pipeline(cluster="kmeans", k=range(2, 5))
    result = tc.analyze(blobs(2), pipeline=pipeline, resamples=0)
    assert result.capped and [doubt.kind for doubt in result.doubts] == ["overlap"]
    assert "fewer" in result.advice[0] and "further" not in " ".join(result.advice)


def test_a_k_that_the_clusterer_cannot_take_is_not_ignored_in_silence():
    for keywords, said in (({"k": 5}, True), ({}, False)):
        pipeline = tc.Pipeline(cluster="hdbscan", **keywords)
        result = tc.analyze(blobs(3), pipeline=pipeline, resamples=0)
        assert ("`k` was not used" in str(result)) == said
