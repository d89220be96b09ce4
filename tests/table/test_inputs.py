"""The files in fixtures/inputs, each of which stands for a kind, and the bundled examples."""

import numpy as np
import pandas as pd
import pytest

import tocluster as tc
from tocluster._core.errors import options_as_flags
from tocluster.reporting.data import describe_data
from tocluster.reporting.terminal import to_text
from tocluster.table.examples import EXAMPLES

NAMES = ("größe", "cost", "score")


@pytest.mark.parametrize(
    ("name", "columns", "noted"),
    [
        ("clean.csv", NAMES, ["'id'"]),
        ("german_excel.csv", NAMES, []),
        ("excel_unicode.txt", NAMES, []),
        ("title_units_total.csv", NAMES, ["Clinic export spring", "cm, EUR, z", "30 ('Total')"]),
        ("r_row_names.txt", NAMES, ["row names"]),
        ("survey_three_headers.csv", NAMES, ["Response ID", "ImportId"]),
        ("numeric_id.csv", NAMES, ["'participant': identifiers"]),
        ("no_header.csv", ("x1", "x2", "x3"), ["header=1"]),
        ("wavelength_header.csv", ("400", "410", "420"), ["header=0"]),
        ("repeated_name.csv", ("score", "cost", "score (2)"), ["repeat"]),
        ("one_column_decimal_comma.csv", NAMES[:1], []),
    ],
)
def test_gives_the_clean_values(inputs, values, name, columns, noted):
    data = tc.read(inputs / name)
    assert data.columns == columns
    np.testing.assert_array_equal(data.values, values[:, : len(columns)])
    assert data.n_rows_left_out == 0
    assert all(phrase in " ".join(data.notes) for phrase in noted)


def test_incomplete_rows_are_counted_by_column(inputs, values):
    data = tc.read(inputs / "missing_spellings.csv", incomplete="drop")
    assert (len(data), data.n_rows_left_out) == (20, 4)
    np.testing.assert_array_equal(data.values, values[data.rows])
    said = " ".join(to_text(describe_data(data.summary)).split())
    assert "20 rows and 3 features from missing_spellings.csv" in said
    assert "4 of 24 rows for missing values, in 'größe' (2), 'cost' (2) and 'score' (1)" in said


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("missing_code.csv", "'score' holds -999 four times.*--missing=-999.*--missing none"),
        ("stray_text.csv", "'cost'.*line 8.*'<50'"),
        ("ambiguous_comma.tsv", "'dose' could hold thousands or decimals.*--decimal"),
    ],
)
def test_stops_with_the_cause(inputs, name, message):
    with options_as_flags(), pytest.raises(tc.InputError, match=message):
        tc.read(inputs / name)


def test_the_named_option_settles_each_stop(inputs):
    assert tc.read(inputs / "missing_code.csv", missing=-999, incomplete="drop").values.shape == (
        20,
        3,
    )
    assert tc.read(inputs / "missing_code.csv", missing="none").values.min() == -999
    assert tc.read(inputs / "stray_text.csv", missing="<50").values.shape == (24, 3)
    assert tc.read(inputs / "stray_text.csv", exclude="cost").values.shape == (24, 2)
    assert tc.read(inputs / "ambiguous_comma.tsv", decimal=".").values[0, 0] == 2720
    assert tc.read(inputs / "ambiguous_comma.tsv", decimal=",").values[0, 0] == 2.72


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
def test_examples_keep_every_number_and_give_credit(example):
    data = tc.read(example.source.lower())
    np.testing.assert_array_equal(data.values, pd.read_csv(example.path).select_dtypes("number"))
    assert example.credit in data.notes[0]


def test_a_mistyped_example_gets_a_suggestion():
    with pytest.raises(tc.InputError, match="Did you mean 'faithful'"):
        tc.read("example:faithfull")


MEASURED = ("anxiety", "mood", "sleep")


@pytest.mark.parametrize(
    ("name", "n_rows", "columns", "kinds"),
    [
        ("missing_spellings.csv", 24, NAMES, {"continuous"}),
        ("dates.dta", 60, ("a", "b"), {"continuous"}),
        ("qualtrics.sav", 120, tuple(f"Q1_{i}" for i in range(1, 6)), {"ordinal"}),
        ("sampling_weight.csv", 120, MEASURED, {"continuous"}),
        ("hospital_number.csv", 120, MEASURED, {"continuous"}),
        ("repeated.csv", 40, MEASURED, {"continuous"}),
        ("long.csv", 40, MEASURED, {"continuous"}),
        ("world_last.csv", 60, ("pop", "gdp", "life"), {"continuous"}),
        ("budget.csv", 40, ("a", "budget"), {"continuous"}),
        ("formatted.xlsx", 40, 2, {"continuous"}),
        ("dotid.xlsx", 150, 6, {"continuous"}),
        ("two_scales.csv", 240, 8, {"ordinal"}),
        ("two_piles.csv", 400, 2, {"binary"}),
        ("missing10.csv", 360, 10, {"continuous"}),
        ("missing_one_group.csv", 360, 10, {"continuous"}),
        ("mixed.csv", 400, 8, {"continuous", "nominal"}),
        ("lca_binary.csv", 600, 8, {"binary"}),
        ("lca_nominal.csv", 450, 6, {"nominal"}),
        ("weights_shares.csv", 400, 4, {"continuous"}),
    ],
)
def test_the_rows_and_features(inputs, name, n_rows, columns, kinds):
    data = tc.read(inputs / name)
    assert len(data) == n_rows and columns in (data.columns, len(data.columns))
    assert {*data.kinds.values()} == kinds


def test_a_last_row_that_sums_the_others_still_comes_back(inputs):
    out = tc.read(inputs / "world_last.csv").with_columns({"cluster_note": np.full(60, "")})
    assert out.iloc[-1].tolist() == [
        "World",
        591.2,
        10959,
        72.3,
        "left out: taken for a total or a remark",
    ]


def test_labels_honour_what_is_declared_missing_and_nothing_else(inputs):
    labels = tc.read(inputs / "lab999.xlsx", labels="Diagnosis", missing=-999).labels("Diagnosis")
    assert labels.names == ("1", "2", "3") and labels.notes == ("6 rows have no label.",)
    labels = tc.read(inputs / "region.xlsx", labels="Region").labels("Region")
    assert labels.names == ("APAC", "EU", "NA") and labels.codes.min() == 0
