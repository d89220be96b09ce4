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


def test_long_format_is_spread_and_other_rows_stay_apart_unless_asked(inputs):
    features = tc.read(inputs / "repeated.csv").features
    assert read_like(inputs / "long.csv", features).values.shape == (40, 3)
    assert len(read_like(inputs / "repeated.csv", features)) == 120
    assert len(read_like(inputs / "repeated.csv", features, subject="subject")) == 40
