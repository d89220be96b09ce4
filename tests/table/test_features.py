"""What is a feature, what is missing, and that every kind of source is treated alike."""

import io
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

import tocluster as tc
from tocluster._core.scaling import standardize
from tocluster.reporting.data import describe_data
from tocluster.reporting.html import to_html
from tocluster.reporting.terminal import to_text
from tocluster.table.names import as_typed
from tocluster.table.reading import as_dataset, read_matrix

SOURCES = {
    "array": np.array,
    "Fortran array": np.asfortranarray,
    "masked array": np.ma.masked_invalid,
    "lists": lambda x: [[None if np.isnan(cell) else cell for cell in row] for row in x],
    "strings": lambda x: x.astype(str),
    "records": lambda x: pd.DataFrame(x).add_prefix("v").to_dict("records"),
    "pandas": pd.DataFrame,
    "nullable pandas": lambda x: pd.DataFrame(x).convert_dtypes(),
    "polars": pl.DataFrame,
    "lazy polars": pl.LazyFrame,
    "file": lambda x: io.StringIO(pd.DataFrame(x).add_prefix("v").to_csv(index=False)),
}


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_every_source_follows_the_same_rules(values, source):
    raw = np.column_stack([np.arange(1, 25), values, np.full(24, 7)])
    raw[3, 2] = np.nan
    data = as_dataset(source(np.vstack([raw, np.nansum(raw, axis=0)])))
    np.testing.assert_array_equal(data.values, raw[:, 1:4])
    assert data.values.flags.c_contiguous and data.values.flags.writeable
    assert [column.kind for column in data.left_out] == ["identifier", "constant"]
    assert data.n_rows_left_out == 0
    np.testing.assert_array_equal(data.table().iloc[data.rows, 1].astype(float), data.values[:, 0])
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(data)).values, data.values)


def test_a_clean_array_is_not_copied_and_needs_no_pandas(values):
    assert np.shares_memory(as_dataset(values).values, values)
    script = (
        "import sys, numpy; from tocluster.table.reading import as_dataset;"
        "as_dataset(numpy.eye(5)); as_dataset('example:iris');"
        "sys.exit(bool({'pandas', 'pyarrow', 'scipy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("no_such_file.csv", "There is no file no_such_file.csv"),
        (".", "is a folder"),
        (None, "not NoneType"),
        ([], "no rows"),
        ([[1, 2], [3]], "differ in length"),
        (np.zeros((3, 3, 3)), r"shape \(3, 3, 3\)"),
        (np.ones((5, 2)), "'x1' and 'x2': the same value in every row"),
        (np.full((5, 2), np.nan), "no values"),
        ([[1, 2], [3, np.inf], [4, 5]], "'x2' is infinite in row 2"),
        ([[1, 2], [3, 5]], "at least 3, and an array has 2 rows"),
        ([[1, 2], [3, 5], [np.nan, np.nan]], "and 1 with missing values"),
        (np.array([1j, 2, 3]), "complex"),
        ({"a": [1, 2], "b": [1]}, "do not make a table"),
        ({"colour": ["red", "blue"] * 3}, "'colour': categories.*levels"),
    ],
)
def test_unusable_data_get_a_sentence(data, message):
    with pytest.raises(tc.InputError, match=message):
        as_dataset(data)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": "cots"}, "Did you mean 'cost'"),
        ({"exclude": ["Scor"]}, "Did you mean 'score'"),
        ({"labels": "group"}, "no column 'group'"),
        ({"missing": {"age": 99}}, "no column 'age'"),
        ({"columns": "id"}, "'id' cannot be a feature: line 2 has 'P01'"),
        ({"columns": []}, "names no column"),
        ({"levels": "often"}, "two or more"),
        ({"sheet": 2}, "does not apply"),
        ({"header": 99}, "header=99"),
        ({"separator": "ab"}, "one character"),
        ({"decimal": ";"}, "decimal"),
        ({"encoding": "klingon"}, "encoding"),
        ({"encoding": "ascii"}, "another encoding"),
        ({"transpose": "no"}, "True or False"),
    ],
)
def test_meaningless_options_are_named(inputs, options, message):
    with pytest.raises(tc.InputError, match=message):
        tc.read(inputs / "clean.csv", **options)


def test_columns_and_exclude_overrule(inputs):
    file = inputs / "numeric_id.csv"
    assert tc.read(file, columns="SCORE, participant").columns == ("score", "participant")
    assert tc.read(file, columns="participant:cost").columns == ("größe", "cost")
    data = tc.read(file, exclude="cost:score")
    assert data.columns == ("größe",)
    assert [(c.used, c.excluded) for c in data.inventory] == [(0, 0), (1, 0), (0, 1), (0, 1)]


@pytest.mark.parametrize(
    "name",
    [
        "age",
        "dose",
        "lipid",
        "acid",
        "cases",
        "patients",
        "n",
        "index",
        "NO",
        "code",
        "rank",
        "year",
        "cell_number",
        "number_of_visits",
        "sample_weight",
        "group_size",
        "id_score",
        "ID50",
        "income",
    ],
)
@pytest.mark.parametrize("cells", [np.arange(24) * 37 % 61 + 18, np.arange(24) % 5 + 1])
def test_measurements_that_look_like_identifiers_stay(frame, name, cells):
    frame.insert(1, name, cells)
    assert name in tc.read(frame).columns


def test_a_sorted_measurement_is_no_row_number(values):
    frame = pd.DataFrame({"height": range(58, 82), "salary": 43_000 + 100 * np.arange(24)})
    assert tc.read(frame).columns == ("height", "salary")
    assert tc.read(np.arange(24)).values.shape == (24, 1)
    assert tc.read(frame.rename(columns={"height": "nr"})).columns == ("salary",)


def test_ordinary_tables_lose_no_row_and_no_column(read_text):
    rng = np.random.default_rng(0)
    draws = [
        lambda size: rng.integers(1, 6, size),
        lambda size: rng.integers(0, 2, size),
        lambda size: rng.poisson(3, size),
        lambda size: rng.integers(1, 100, size),
        lambda size: rng.normal(size=size).round(1),
        lambda size: rng.lognormal(3, 1, size).round(),
    ]
    for trial in range(240):
        table = draws[trial % 6]((rng.integers(20, 60), rng.integers(1, 7)))
        text = pd.DataFrame(table).add_prefix("q").to_csv(index=False, header=trial % 12 < 6)
        np.testing.assert_array_equal(read_text(text).values, table, err_msg=text)


@pytest.mark.parametrize(
    ("usual", "code", "times", "stops"),
    [
        ([1, 2, 3, 4, 5], 9, 3, True),
        ([1, 2, 3, 4, 5], 99, 1, True),
        ([1, 2, 3, 4, 5], -1, 3, True),
        ([18, 40, 65, 80], -9, 2, True),
        ([18, 40, 65, 80], 999, 1, True),
        ([9_000, 40_000, 250_000], -999, 1, True),
        ([18, 40, 65, 80], 99, 3, False),
        ([1, 2, 3, 4, 5, 6, 7, 8], 9, 3, False),
        ([0, 1], -1, 5, False),
        ([-2_000, 150, 3_000], -999, 4, False),
        ([0, 0, 0, 1, 2, 30], 99, 1, False),
    ],
)
def test_only_a_far_code_stops(usual, code, times, stops):
    column = [code] * times + usual * 6
    if stops:
        with pytest.raises(tc.InputError, match=f"holds {code} "):
            tc.read(column)
        assert len(tc.read(column, missing=code)) == 6 * len(usual)
    else:
        assert len(tc.read(column)) == len(column)


def test_a_code_that_is_real_elsewhere_is_declared_for_its_column_alone():
    frame = pd.DataFrame({"item": [99, 99, 1, 2, 5, 4, 5], "kg": [70, 80, 99, 60, 104, 90, 85]})
    with pytest.raises(tc.InputError, match="missing='item=99'"):
        tc.read(frame)
    expected = frame.assign(item=frame.item.replace(99, np.nan))
    for missing in "item=99", {"item": 99}:
        np.testing.assert_array_equal(tc.read(frame, missing=missing).values, expected)


def test_losing_most_rows_stops_and_names_the_worst_column(frame):
    frame.loc[:13, "cost"] = frame.loc[20, "score"] = np.nan
    with pytest.raises(tc.InputError, match=r"15 of 24 rows.*'cost' \(14\).*exclude='cost'"):
        tc.read(frame, incomplete="drop")


def test_a_column_that_is_constant_in_the_complete_rows_is_left_out():
    data = tc.read({"a": [1, 1, 1, 2], "b": [3, 5, 4, None], "c": [2, 7, 1, 8]}, incomplete="drop")
    assert data.columns == ("b", "c")


def test_a_scale_with_labelled_ends_is_numbers():
    data = tc.read({"q": ["1 = never", "2", "4", "Always (5)", "2"]})
    assert data.values[:, 0].tolist() == [1, 2, 4, 5, 2]


def test_an_outlier_near_the_sum_of_the_others_stays():
    assert len(tc.read({"a": [0.1, 0.2, 0.1, 0.25, 0.15, 1]})) == 6
    assert len(tc.read({"a": [0.1, 0.2, 0.1, 0.25, 0.35, 1]})) == 5


def test_an_answer_called_average_is_no_summary():
    health = ["good", "poor", "average", "good", "poor", "good", "poor", "average"]
    assert len(tc.read({"health": health, "mood": [1, 5, 2, 4, 2, 3, 3, 3]})) == 8


def test_yes_and_no_are_features_if_named_or_alone(frame):
    frame["smokes"], frame["drinks"] = np.arange(24) % 2 == 0, ["yes", "no", "no"] * 8
    assert tc.read(frame).columns == ("größe", "cost", "score")
    for data in tc.read(frame, columns="smokes,drinks"), tc.read(frame.iloc[:, 4:]):
        assert data.values[:3].tolist() == [[1, 1], [0, 0], [1, 0]]


def test_a_frame_keeps_its_index_its_types_and_its_rows(frame, values):
    frame = frame.set_index("id").assign(
        day=pd.Timestamp("2024-01-01") + np.arange(24) * pd.Timedelta("1D")
    )
    frame["ward"] = pd.Categorical(np.arange(24) % 3)
    frame = frame.reindex([*frame.index, "Total"])
    frame.iloc[-1, :3] = values.sum(axis=0)
    before = frame.copy()
    data = tc.read(frame)
    np.testing.assert_array_equal(data.values, values)
    assert data.column("id")[-1] == "P24" and len(data.table()) == 25
    pd.testing.assert_frame_equal(frame, before)


def test_known_groups_are_no_feature(frame):
    frame["truth"] = [1, 2, None] * 8
    assert list(tc.read(frame, labels="truth").column("truth")[:3]) == ["1", "2", None]
    assert as_dataset(tc.read(frame), labels="truth").columns == ("größe", "cost", "score")


def test_odd_names_come_out_as_text(read_text):
    names = ["<script>alert(1)</script>", "=1+1", "\x1b[31mred", "[bold]😀", "a, b", "x:y", "{}"]
    cells = np.random.default_rng(0).normal(size=(5, 8)).round(2)
    data = read_text(pd.DataFrame(cells, columns=[*names, "=1+1"]).to_csv(index=False))
    assert data.columns == (*names, "=1+1 (2)")
    assert tc.read(data.table(), columns=as_typed(names[::-1])).columns == tuple(names[::-1])
    blocks = describe_data(data.summary)
    assert "<script>" not in to_html(blocks) and "[bold]😀" in to_text(blocks)
    assert "\x1b" not in to_text(blocks) + repr(data)


def test_a_matrix_keeps_constant_columns_and_refuses_gaps():
    assert read_matrix(io.StringIO("0,0\n5,0\n")).tolist() == [[0, 0], [5, 0]]
    assert read_matrix(io.StringIO(",a,b\na,1,0.3\nb,0.3,1\n")).tolist() == [[1, 0.3], [0.3, 1]]
    with pytest.raises(tc.InputError, match="line 3"):
        read_matrix(io.StringIO("a,b\n1,2\n3,\n"))


@pytest.mark.parametrize("factor", [1, 1e-200, 1e200])
def test_standardize_at_any_magnitude(values, factor):
    expected = (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)
    scaled = standardize(np.column_stack([values, np.full(24, 0.1)]) * factor)
    np.testing.assert_allclose(scaled, np.column_stack([expected, np.zeros(24)]), atol=1e-12)
