"""Kinds and roles, missing values, subjects and weights."""

import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.decomposition import PCA

import tocluster as tc
from tocluster.table.reading import from_features
from tocluster.table.schema import Column, column_of_numbers

N = 60
_rng = np.random.default_rng(2)
A, B, C = _rng.normal(size=(3, N)).round(3)
THREE = _rng.permutation(N) % 3


def words(*levels, shift=0):
    return np.roll(np.array(levels, dtype=object)[_rng.permutation(N) % len(levels)], shift)


def table(**columns):
    return pd.DataFrame({"a": A, "b": B, **columns})


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (A, "continuous"),
        (THREE, "ordinal"),
        (THREE * 0.25 + 1e6, "ordinal"),
        (THREE > 0, "binary"),
        (np.arange(N) ** 3 // 2000, "count"),
        (np.arange(N) ** 3 // 2000 + 18, "continuous"),
        (np.arange(N) % 30, "continuous"),
    ],
)
def test_the_kind_of_numbers(values, kind):
    column = column_of_numbers("x", np.r_[np.nan, values])
    assert column.kind == kind and len({*column.levels}) == len(column.codes)


def test_declared_types_are_trusted():
    stage = pd.Categorical.from_codes(THREE, ["early", "middle", "late"], ordered=True)
    frame = table(stage=stage, ward=pd.Categorical(THREE * 10), smokes=THREE == 0)
    frame["dose"] = pd.Categorical(THREE * 5, ordered=True)
    frame["grade"] = pd.Categorical(THREE + 1, [3, 2, 1], ordered=True)
    data = tc.read(frame, columns=list(frame))
    assert [*data.kinds.values()][2:] == ["ordinal", "nominal", "binary", "ordinal", "ordinal"]
    expected = np.c_[THREE + 1, THREE, THREE == 0, THREE * 5, 3 - THREE]
    np.testing.assert_array_equal(data.values[:, 2:], expected)
    assert [column.name for column in tc.read(frame).descriptors] == ["ward", "smokes"]


def test_columns_on_one_scale_score_alike():
    frame = pd.DataFrame(
        {
            "q1": ["Strongly disagree", "Agree", "Neutral", "Don't know"] * 3,
            "q2": ["agree", "Strongly agree", "Disagree", "Agree "] * 3,
            "q3": ["Never", "Often", "NA", "Sometimes"] * 3,
        }
    )
    expected = [[1, 4, 1], [4, 5, 3], [3, 2, np.nan], [np.nan, 4, 2]] * 3
    for source in frame, frame.astype("category"), io.StringIO(frame.to_csv(index=False)):
        data = tc.read(source)
        np.testing.assert_array_equal(data.values, expected)
        assert data.features[0].levels == data.features[1].levels
        assert {*data.kinds.values()} == {"ordinal"}


def test_other_ordered_answers_are_listed_and_a_slip_is_named():
    frame = table(heat=words("cold", "mild", "hot"))
    data = tc.read(frame, levels="cold,mild,hot")
    np.testing.assert_array_equal(
        data.values[:, 2], frame.heat.map({"cold": 1, "mild": 2, "hot": 3})
    )
    slip = table(q=["Agre", *words("Agree", "Neutral", "Disagree")[1:]])
    with pytest.raises(tc.InputError, match="'q' holds ordered answers, but row 1 has 'Agre'"):
        tc.read(slip)


@pytest.mark.parametrize(
    ("n_numbers", "n_categories", "used"), [(2, 1, 0), (1, 1, 0), (3, 2, 0), (2, 2, 2), (0, 3, 3)]
)
def test_categories_are_features_from_half_of_the_columns(n_numbers, n_categories, used):
    frame = pd.DataFrame(dict(zip("abc"[:n_numbers], (A, B, C), strict=False)), range(N))
    for j in range(n_categories):
        frame[f"trip{j}"] = words("bus", "car", "bike")
    data = tc.read(frame.assign(truth=words("A", "B")))
    assert len(data.features) == n_numbers + used
    assert len(data.descriptors) == n_categories - used + 1


def test_one_category_alone_is_refused():
    with pytest.raises(tc.InputError, match="only feature"):
        tc.read("example:iris", columns="Species")
    assert tc.read("example:iris", kinds="Species=nominal").kinds["Species"] == "nominal"


def test_spellings_of_a_category_are_one_but_short_codes_differ():
    data = tc.read({"u": ["Male", "male ", "Fe\u0301e", "fée."] * 3, "v": ["AA", "Aa", "aa"] * 4})
    assert [len(feature.levels) for feature in data.features] == [2, 3]


@settings(max_examples=25)
@given(
    st.permutations(range(24)),
    st.lists(st.sampled_from(["x", "Bus", "bus", "T10", "T2", None]), min_size=18, max_size=18),
)
def test_the_coding_does_not_depend_on_the_order_of_the_rows(order, cells):
    frame = pd.DataFrame({"u": [*cells, *"pqrpqr"], "v": ["no", "Yes", "No"] * 8})
    data, shuffled = tc.read(frame), tc.read(frame.iloc[list(order)])
    assert data.features == shuffled.features
    np.testing.assert_array_equal(data.values[list(order)], shuffled.values)


def test_kinds_overrule():
    frame = table(ward=THREE * 10, stage=np.array(["I", "II", "III"])[THREE], n=THREE, site=THREE)
    kinds = {"ward": "nominal", "stage": "ordinal", "n": "count", "site": "continuous"}
    for given_as in kinds, ",".join(f"{name}={kind}" for name, kind in kinds.items()):
        data = tc.read(frame, kinds=given_as)
        assert data.kinds == {"a": "continuous", "b": "continuous"} | kinds
        np.testing.assert_array_equal(data.values[:, 2:], np.c_[THREE, THREE + 1, THREE, THREE])
    assert data.features[2].levels == ("0", "10", "20")


@pytest.mark.parametrize(
    ("kinds", "message"),
    [
        ("a=count", "whole numbers"),
        ("a=binary", "different values"),
        ("trip=ordinal", "no known order.*levels"),
        ("trip=continuous", "no known order"),
        ("a=ordnal", "ordinal"),
        ("ordinal", "stage=ordinal"),
        ("z=ordinal", "no column 'z'"),
    ],
)
def test_a_kind_that_cannot_be_is_refused(kinds, message):
    with pytest.raises(tc.InputError, match=message):
        tc.read(table(trip=words("bus", "car", "bike")), kinds=kinds)


def test_only_rows_and_columns_with_too_little_are_left_out():
    frame = table(rare=np.r_[C[:5], [np.nan] * 55], third=np.r_[C[:20], [np.nan] * 40])
    frame.iloc[30] = frame.iloc[31, 0] = np.nan
    data = tc.read(frame)
    assert data.columns == ("a", "b", "third") and data.descriptors[0].name == "rare"
    assert data.rows.tolist() == [*range(30), *range(31, N)] and data.n_rows_left_out == 1
    assert "rare" in tc.read(frame, columns="a,rare").columns


def test_any_column_is_a_variable_and_can_be_given_a_role():
    frame = table(bmi=C, sex=words("f", "m"), clinic=[f"K{i % 55}" for i in range(N)])
    frame.loc[0, ["a", "b"]] = np.nan
    data = tc.read(frame).without(["BMI", "sex"], role="outcome")
    assert data.columns == ("a", "b") and len(data) == N - 1 and not data.descriptors
    column, values = data.variable("bmi")
    assert column.role == "outcome" and values.tolist() == C[1:].tolist()
    for name in "sex", "clinic":
        column, values = data.variable(name)
        assert [column.levels[int(code)] for code in values] == frame[name][1:].tolist()
    with pytest.raises(tc.InputError, match="every feature"):
        data.without(["a", "b"])
    with pytest.raises(tc.InputError, match="-999"):
        tc.read(table(y=np.r_[-999, -999, C[2:]]), exclude="y").variable("y")


def test_labels_by_column_or_by_row():
    frame = table(g=np.array([-1, 1, 2])[THREE])
    frame.loc[0, ["a", "b"]] = np.nan
    data = tc.read(frame, labels="g")
    assert data.labels("g").names == ("-1", "1", "2") and "missing=" in data.labels("g").notes[0]
    for given_as in "g", frame.g, frame.g[1:].tolist():
        np.testing.assert_array_equal(data.labels(given_as).codes, THREE[1:])
    noise = data.labels(THREE - 1)
    assert noise.names == ("0", "1") and "no cluster" in noise.notes[0]
    with pytest.raises(tc.InputError, match="one label for each"):
        data.labels(THREE[:5])


def test_na_is_no_group_where_it_marks_the_files_gaps(read_text):
    frame = table(g=words("EU", "NA", "APAC"))
    assert read_text(frame.to_csv(), labels="g").labels("g").names == ("APAC", "EU", "NA")
    frame.loc[0, "a"] = np.nan
    assert read_text(frame.to_csv(na_rep="NA"), labels="g").labels("g").names == ("APAC", "EU")


def test_weights_and_frequencies():
    frame = table(w=np.r_[0, np.abs(C[1:]) + 1], n=THREE + 1)
    data = tc.read(frame, case_weight="w", frequency="n")
    assert data.columns == ("a", "b") and data.n_rows_left_out == 1
    np.testing.assert_array_equal(np.c_[data.weights, data.frequencies], frame[["w", "n"]][1:])
    cases = data.as_cases()
    np.testing.assert_array_equal(cases.values[:, 0], np.repeat(A[1:], THREE[1:] + 1))
    assert cases.frequencies is None and len(cases.weights) == len(cases)
    for options in {"case_weight": "a"}, {"frequency": "w"}:
        with pytest.raises(tc.InputError, match="from 0 up"):
            tc.read(frame, **options)


@pytest.mark.parametrize(
    ("name", "scale", "is_weight"),
    [
        ("pweight", 900, 1),
        ("survey_wt", 3, 1),
        ("weight", 1, 1),
        ("weight", 70, 0),
        ("sample_weight", 12, 0),
    ],
)
def test_a_weight_is_recognised_by_its_name_and_values(name, scale, is_weight):
    frame = table(**{name: scale * np.exp(C) / np.exp(C).mean()})
    assert (tc.read(frame).weights is not None) == is_weight == (name not in tc.read(frame).columns)
    assert tc.read(frame, case_weight="none").weights is None


def test_a_subjects_rows_become_one_and_all_get_its_cluster():
    who = np.tile([f"P{i}" for i in range(20)], 3)
    frame = table(patient_id=who, visit=np.repeat([1, 2, 3], 20), sex=np.tile(["f", "m"], 30))
    frame.loc[[0, 20, 40], ["a", "b"]] = frame.loc[1, "a"] = np.nan
    data = tc.read(frame)
    expected = frame.groupby("patient_id", sort=False)[["a", "b"]].mean()[1:]
    np.testing.assert_allclose(data.values, expected)
    assert data.summary.subject == "patient_id" and data.column("sex").tolist()[:2] == ["m", "f"]
    out = data.with_columns({"cluster": np.arange(19), "cluster_note": np.full(19, "")})
    assert out.cluster.fillna(-1).tolist() == [*range(-1, 19)] * 3
    assert out.cluster_note[40] == "left out: too few values"
    assert len(tc.read(frame, subject="none", exclude="visit")) == N - 3
    assert len(tc.read(frame.rename(columns={"patient_id": "kid"}), subject="kid")) == 19


@pytest.mark.parametrize(
    "columns",
    [
        {"site_id": np.arange(N) // 6},
        {"patient": np.arange(N) % 2},
        {"subject": words("maths", "art", "music", "history", "French", "physics")},
        {"id": [f"{i // 10}.{i % 10 + 1}" for i in range(N)]},
        {"id": 2**60 + np.arange(N)},
        {"id": ["", "NA", ""] + [f"P{i}" for i in range(N - 3)]},
    ],
    ids=str,
)
def test_what_repeats_without_being_a_subject(columns, read_text):
    for data in tc.read(table(**columns)), read_text(table(**columns).to_csv(index=False)):
        assert data.values.shape == (N, 2)


def test_long_format_with_visits_is_spread_by_measure():
    wide = table(c=C + 100, id=np.arange(N) // 2, when=["before", "after"] * 30)
    data = tc.read(wide.melt(["id", "when"], var_name="test", value_name="result"))
    assert data.columns == ("a", "b", "c")
    np.testing.assert_allclose(data.values, wide.groupby("id")[["a", "b", "c"]].mean())


@pytest.mark.parametrize("name", ["id", "cow_id", "country"])
@pytest.mark.parametrize("items", [["a", "b", "c"], [1, 2, 3]], ids=["words", "numbers"])
def test_long_format_keeps_what_does_not_change(name, items):
    who = np.repeat([f"{x}{y}" for x in "KLMR" for y in "aeiou"], 3)
    frame = pd.DataFrame({name: who, "item": items * 20, "answer": A})
    if name != "country":
        frame["age"] = np.repeat(B[:20], 3)
    elif items[0] == 1:
        frame["item"] = "q" + frame["item"].astype(str)
    expected = np.c_[A.reshape(20, 3), B[:20]]
    np.testing.assert_array_equal(tc.read(frame).values, expected[:, : len(frame.columns)])


def test_each_site_may_count_its_patients_from_one():
    frame = table(site=np.repeat(["x", "y", "z"], 20), id=np.tile(np.arange(20), 3))
    assert len(tc.read(frame)) == N and len(tc.read(frame.assign(id=frame.id // 2))) == N // 2
    assert len(tc.read(frame.rename(columns={"site": "condition"}))) == 20


def test_a_file_of_words_alone(read_text):
    answers = words("Strongly agree", "Strongly disagree", "Somewhat agree")
    assert read_text("\n".join(["q", *answers])).kinds == {"q": "ordinal"}
    votes = pd.DataFrame({"u": words("y", "n"), "v": words("y", "n", "?"), "w": words("y", "n")})
    assert read_text(votes.to_csv(index=False, header=False)).values.shape == (N, 3)
    assert len(read_text(f"Votes\n\n{votes.to_csv(index=False)}\nSource: us").table()) == N


def test_principal_components_are_known_by_their_values():
    raw = np.c_[A * 3, A + B * 2, C]
    scores = PCA().fit_transform(raw)
    assert tc.read(scores).components and not tc.read(raw).components
    assert tc.read(pd.DataFrame(scores[:40], columns=["PC1", "PC2", "PC3"])).components
    assert not tc.read(pd.DataFrame(raw + 50, columns=["PC1", "PC2", "PC3"])).components


def test_typed_values_keep_their_types():
    features = (
        Column("id", "count"),
        Column("u", "nominal", levels=("x", "y", "z"), codes=(0, 1, 2)),
    )
    data = from_features(np.c_[np.arange(N), THREE], features)
    assert data.features == features and data.values[:, 1].tolist() == THREE.tolist()


def test_measures_and_labels_of_spss_and_stata(tmp_path):
    frame = table(trip=THREE + 1, q1=THREE[::-1] + 1, q2=THREE + 1)
    scale = {1: "aldrig", 2: "ibland", 3: "alltid"}
    labels = {"trip": {1: "bus", 2: "car", 3: "bike"}, "q1": scale, "q2": scale}
    pyreadstat.write_dta(frame, tmp_path / "a.dta", variable_value_labels=labels)
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels=labels)
    for name in "a.dta", "a.sav":
        data = tc.read(tmp_path / name)
        assert data.columns == ("a", "b", "q1", "q2") and data.features[2].levels == (
            *scale.values(),
        )
        assert data.descriptors[0].levels == ("bus", "car", "bike")
    measures = {"q1": "nominal", "trip": "ordinal"}
    pyreadstat.write_sav(
        frame, tmp_path / "a.sav", variable_value_labels=labels, variable_measure=measures
    )
    data = tc.read(tmp_path / "a.sav")
    assert data.kinds["trip"] == "ordinal" and data.variable("q1")[0].kind == "nominal"


def test_a_table_of_patterns_has_frequencies_but_an_item_of_that_name_is_none():
    patterns = pd.DataFrame({f"q{j}": np.arange(16) >> j & 1 for j in range(4)})
    data = tc.read(patterns.assign(Freq=np.arange(16) ** 2 + 1))
    assert len(data.features) == 4 and len(data.as_cases()) == 1256
    items = pd.DataFrame(_rng.integers(1, 6, (30, 5)), columns=[*"abcd", "frequency"])
    assert tc.read(items).frequencies is None


def test_a_row_of_words_after_an_empty_line_comes_back(read_text):
    frame = table(name=[f"N{i}" for i in range(N)], town="Ely")
    data = read_text(frame.to_csv(index=False) + "\n,,Mary Ann,Bath\n")
    assert len(data) == N and data.table().name.iloc[-1] == "Mary Ann"
    data = read_text(frame.iloc[:, ::-1].to_csv(index=False) + "Bath,Mary Ann,withdrew,\n")
    assert len(data) == N and data.table().b.iloc[-1] == "withdrew"


@pytest.mark.parametrize(
    ("name", "people", "merged"),
    [
        ("Name", [f"{x}{y}son" for x in "KLMR" for y in "aeiou"], True),
        ("code", [f"X{i}" for i in range(20)], True),
        ("Tier", [f"{x}{y}" for x in "KLMR" for y in "aeiou"], False),
        ("Ratte", range(1, 21), False),
    ],
)
def test_subjects_under_any_name_are_one_row_or_a_caution(name, people, merged):
    frame = pd.DataFrame({name: np.tile(people, 3), "a": A, "b": B})
    unrelated = tc.read(frame)
    assert len(unrelated) == N and not unrelated.cautions
    frame[["a", "b"]] += 3 * np.tile(C[:40].reshape(20, 2), (3, 1))
    data = tc.read(frame)
    assert len(data) == (20 if merged else N)
    assert (f"subject={name!r}" in " ".join(data.cautions)) != merged
    assert len(tc.read(frame, subject=name)) == 20
    assert not tc.read(frame.rename(columns={name: "diagnosis"})).cautions


def test_long_format_under_names_that_tell_nothing():
    frame = pd.DataFrame({"who": np.arange(N) // 3, "what": ["u", "v", "w"] * 20, "much": A})
    np.testing.assert_array_equal(tc.read(frame).values, A.reshape(20, 3))


@pytest.mark.parametrize("groups", [["1", "2", "3", "3a"], [-1, 1, 2, 3]])
def test_any_labels_are_groups(groups):
    found = tc.analyze(table(g=groups * 15), labels="g", resamples=0)
    assert found.k == 4


def test_a_result_records_how_its_table_was_read(inputs):
    assert tc.read(inputs / "clean.csv").summary.read_with == {}
    given = tc.read(inputs / "lab999.xlsx", missing=(-999,)).summary.read_with
    assert given.keys() == {"missing", "sheet"} and len(tc.read(inputs / "lab999.xlsx", **given))


def test_growth_curves_get_a_caution_though_a_subjects_rows_differ_much():
    frame = table(week=np.arange(N) % 4, chick=np.arange(N) // 4)
    assert "subject='chick'" in tc.read(frame).cautions[0]
    assert not tc.read(frame.assign(week=THREE)).cautions


def test_a_group_called_na_stays_beside_a_declared_code(read_text):
    regions = ["EU", "NA", "EU", "NA", "-88"] * 4
    text = "a,b,region\n" + "".join(f"{i % 7}.5,{i % 3}.1,{x}\n" for i, x in enumerate(regions))
    found = read_text(text, missing=-88).labels("region")
    assert found.names == ("EU", "NA") and found.codes[:5].tolist() == [0, 1, 0, 1, -1]
