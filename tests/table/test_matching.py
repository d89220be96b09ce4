"""New data, coded as a model's features were."""

import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import tocluster as tc
from tocluster.table.reading import read_like

OLD = pd.DataFrame(
    {
        "age": np.arange(24) * 7 % 23 + 20.5,
        "item": [1, 2, 3, 5] * 6,
        "often": ["Never", "Sometimes", "Always"] * 8,
        "smokes": ["yes", "no"] * 12,
        "trip": ["car", "bus", "bike", "bus"] * 6,
        "ward": [10, 30, 20] * 8,
    }
)
FITTED = tc.read(OLD, columns=list(OLD), kinds="ward=nominal")
FORMS = {
    "frame": lambda frame: frame,
    "categoricals": lambda frame: frame.astype("category"),
    "other order": lambda frame: frame.iloc[:, ::-1].assign(extra="x").rename(columns=str.upper),
    "file": lambda frame: io.StringIO(frame.to_csv(index=False)),
    "array": lambda frame: frame.to_numpy(),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("rows", [[5], [2, 2, 2], range(24)], ids=["one", "constant", "all"])
def test_any_rows_get_the_codes_that_they_had(form, rows):
    data = read_like(form(OLD.iloc[rows]), FITTED.features)
    np.testing.assert_array_equal(data.values, FITTED.values[rows])
    assert data.features == FITTED.features and not data.cautions


def test_a_data_set_with_a_coding_of_its_own_is_coded_again():
    part = OLD[(OLD.trip != "bike") & (OLD.often != "Never")]
    own = tc.read(part, columns=list(OLD), kinds="ward=nominal")
    np.testing.assert_array_equal(read_like(own, FITTED.features).values, FITTED.values[part.index])


def test_what_is_new_is_missing_and_said_but_a_new_number_stays():
    new = OLD[:3].assign(item=4, smokes=[True, False, None], trip=["tram", "tram", "BIKE"], ward=40)
    new.loc[3] = None
    data = read_like(new, FITTED.features)
    nan = np.nan
    expected = [[4, 1, 1, nan, nan], [4, 2, 0, nan, nan], [4, 3, nan, 0, nan], [nan] * 5]
    np.testing.assert_array_equal(data.values[:, 1:], expected)
    assert "'tram' in 2 rows" in data.cautions[0] and "'40' in 3 rows" in data.cautions[1]


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (OLD.drop(columns="trip"), "needs 'trip'"),
        (np.ones((3, 2)), "has 6 features.*2 columns"),
        (OLD.assign(age="old"), "'age' holds numbers, but row 1 has 'old'"),
    ],
)
def test_what_cannot_be_matched_is_refused(new, message):
    with pytest.raises(tc.InputError, match=message):
        read_like(new, FITTED.features)


def test_a_labelled_category_is_matched_by_its_label_or_its_number(tmp_path):
    labels = {"ward": {10: "north", 20: "south", 30: "east"}}
    pyreadstat.write_sav(OLD[["age", "ward"]], tmp_path / "a.sav", variable_value_labels=labels)
    fitted = tc.read(tmp_path / "a.sav", columns="age,ward")
    for new in tmp_path / "a.sav", OLD, OLD.replace(labels):
        np.testing.assert_array_equal(read_like(new, fitted.features).values, fitted.values)


def test_long_format_is_spread_and_visits_are_joined_unless_refused(inputs):
    features = tc.read(inputs / "repeated.csv").features
    assert read_like(inputs / "long.csv", features).values.shape == (40, 3)
    assert len(read_like(inputs / "repeated.csv", features, subject="none")) == 120
    assert len(read_like(inputs / "repeated.csv", features, subject="subject")) == 40


@pytest.mark.parametrize("subjects", [1, 2, 3])
def test_so_is_that_of_a_few_subjects(inputs, subjects):
    fitted, long = tc.read(inputs / "long.csv"), pd.read_csv(inputs / "long.csv")
    few = long.iloc[: 3 * subjects]
    np.testing.assert_array_equal(read_like(few, fitted.features).values, fitted.values[:subjects])
    with pytest.raises(tc.InputError, match=r"needs 'sleep'.*measures are 'anxiety' and 'mood'"):
        read_like(few[few["measure"] != "sleep"], fitted.features)


def two_groups(n=60):
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.normal(20, 1, (n, 2)) + np.arange(n)[:, None] % 2 * 9, columns=[*"ab"])


def test_a_saved_model_knows_the_codes_for_missing_that_it_was_fitted_with(tmp_path):
    frame = two_groups()
    frame.loc[::7, "a"] = 0
    found = tc.analyze(tc.read(frame, missing="a=0"), resamples=0)
    found.model.save(tmp_path / "model.json")
    again = tc.load_model(tmp_path / "model.json").assign(frame)
    np.testing.assert_array_equal(again.dataset.values, found.dataset.values)
    np.testing.assert_array_equal(again.labels, found.labels)
    assert "these mark missing values: '0'" in again.data.notes[-1]
    other = read_like(frame.head(1).assign(b=-5), found.model.features, missing=-5)
    assert np.isnan(other.values).all()
    assert read_like(frame.assign(b=0), found.model.features).values[0, 1] == 0


def test_so_it_does_a_word_and_a_code_in_long_format():
    worded = two_groups().astype(object)
    worded.loc[::7, "a"] = "skipped"
    long = two_groups().assign(id=range(60)).melt("id")
    long.loc[::7, "value"] = 0
    for table, again, code in (worded, worded, "skipped"), (long, tc.read(long), 0):
        fitted = tc.read(table, missing=code)
        new = read_like(again, fitted.features).values
        np.testing.assert_array_equal(new[~np.isnan(new).all(axis=1)], fitted.values)


def test_new_rows_are_joined_by_subject_as_the_fitted_ones_were():
    visits = two_groups(120).assign(who=np.arange(120) % 40, trip=["car", "bus", "bus"] * 40)
    fitted = tc.read(visits, subject="who", columns="a,b,trip")
    np.testing.assert_array_equal(read_like(visits, fitted.features).values, fitted.values)
    np.testing.assert_array_equal(
        read_like(visits[::40], fitted.features).values, fitted.values[:1]
    )
    assert len(read_like(visits, fitted.features, subject="none")) == 120
    assert len(read_like(visits.drop(columns="who"), fitted.features)) == 120


@pytest.mark.parametrize("one", [OLD.iloc[1], OLD.iloc[1].to_dict()], ids=["series", "dict"])
def test_one_new_person_needs_no_table(one):
    np.testing.assert_array_equal(read_like(one, FITTED.features).values, FITTED.values[1:2])


def test_a_few_shuffled_numbers_whose_rows_are_not_alike_are_no_subjects():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(90, 2))).add_prefix("v")
    frame["child_no"] = rng.integers(5, size=90)
    assert len(tc.read(frame)) == 90
    assert len(tc.read(frame.assign(v0=frame.v0 + frame.child_no))) == 5


def test_a_code_for_missing_answers_does_not_split_the_subject_of_that_number():
    visits = two_groups(120).assign(id=np.arange(120) % 40 + 80)
    assert len(tc.read(visits, missing=99)) == 40
    assert len(tc.read(visits, missing="id=99")) == 42
