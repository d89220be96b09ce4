"""What is a measurement and what is not, where names and values could mislead."""

import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import tocluster as tc
from tocluster.table.reading import read_matrix

N = 30
_rng = np.random.default_rng(1)
A, B = _rng.normal(50, 10, N).round(1), _rng.normal(5, 1, N).round(2)
AGES, CODES = _rng.integers(20, 80, N), _rng.permutation(900)[:N]
LIKERT = AGES % 5 + 1


def beside(**columns):
    return pd.DataFrame({"a": A, "b": B, **columns})


@pytest.mark.parametrize(
    "columns",
    [
        *({name: AGES} for name in ["PT", "PP", "IDS", "PID_5", "resp", "RAT", "phone", "hh"]),
        *(
            {f"{stem}{i}": np.roll(LIKERT, i) for i in (1, 2, 3)}
            for stem in ["ID", "id_", "sample", "Mouse", "group", "fam", "treatment"]
        ),
        {"wage": 43_000 + 5 * CODES},
        {"days_since_date": 12_000 + CODES},
        {"x": np.arange(1, N + 1)},
        {"IDS_SR": CODES // 11},
        {"platelets": 43_000 + 5 * CODES},
        {"platelets_day1": 43_000 + 5 * CODES},
        {"survey_weight_kg": AGES},
        {"symptom_cluster": AGES, "symptom_certainty": LIKERT},
        {"child6": AGES % 4},
        {"number_thousands": 100_000 + 997 * CODES},
        {"num_child": AGES % 4},
        {"ranking": np.arange(1, N + 1)},
        {"preference": np.argsort(CODES) + 1},
        {"performance_status": AGES % 3},
    ],
    ids=lambda columns: min(columns),
)
def test_measurements_named_or_spaced_like_something_else_stay(columns):
    assert tc.read(beside(**columns)).columns == ("a", "b", *columns)


@pytest.mark.parametrize(
    ("name", "column"),
    [
        *(
            (name, CODES)
            for name in ["pt", "VPN", "lfdn", "studyno", "childid", "Chart_No", "idno"]
        ),
        ("pp", np.arange(N) // 3),
        ("participant", LIKERT),
        ("status", AGES % 3),
        ("admission_no", 100_000 + 997 * CODES),
        *((name, AGES % 2) for name in ["sexe", "grupo", "female", "filter_$", "QCL_1", "_merge"]),
    ],
)
def test_identifiers_and_codes_are_left_out(name, column):
    assert tc.read(pd.DataFrame({name: column, "a": A, "b": B})).columns == ("a", "b")


@pytest.mark.parametrize(
    "added",
    [
        {"submitdate": "2024-01-02", "lastpage": LIKERT, "seed": CODES * 99_991},
        {"QUESTNNR": "base", "STARTED": "2024-01-02", "TIME001": AGES, "FINISHED": AGES % 2},
        {"level_0": CODES, "index": CODES},
        {"ResponseId": "R_1", "StartDate": "2024-01-02", "Q3_First Click": B, "Q4_DO_1": LIKERT},
    ],
    ids=["LimeSurvey", "SoSci", "pandas", "Qualtrics"],
)
def test_what_a_program_added_is_left_out(added):
    assert tc.read(beside(**added)).columns == ("a", "b")


def test_a_form_is_complete_only_in_redcaps_three_codes():
    data = tc.read(beside(record_id=CODES, form_complete=AGES % 3, tasks_complete=AGES))
    assert data.columns == ("a", "b", "tasks_complete")


@pytest.mark.parametrize(
    "array",
    [
        np.c_[np.arange(1, N + 1), A],
        np.c_[A, B, np.arange(N)],
        np.c_[np.argsort(A), np.argsort(B), A],
        np.c_[A, 43_000 + CODES],
        np.array([[1, 1], [2, 1], [1, 2], [2, 2], [6, 6]]),
        np.array([[1, 2], [2, 3], [3, 4], [4, 5], [5, 6], [15, 20]]),
    ],
    ids=["x and y", "a sorted feature", "ranks", "like dates", "like a total", "both"],
)
def test_an_array_is_taken_whole(array):
    np.testing.assert_array_equal(tc.read(array).values, array)


@pytest.mark.parametrize(
    "column",
    [
        AGES % 5 + 95,
        np.r_[88, 88, AGES[2:] % 3 + 94],
        np.r_[99, 99, AGES[2:] % 10 + 80],
        np.r_[99, 99, AGES[2:] % 5 / 10 + 98],
        np.r_[999, 999, 900 + AGES[2:]],
        np.r_[-9, -9, np.linspace(1, 88, N - 2).round()],
    ],
    ids=["saturation", "low saturation", "marks", "Fahrenheit", "near 999", "a wide bell"],
)
def test_real_values_that_look_like_codes_stay(column):
    np.testing.assert_array_equal(tc.read(beside(c=column)).values[:, 2], column)


@pytest.mark.parametrize(
    ("code", "others"),
    [(-66, LIKERT), (-32768, AGES), (99, AGES * 0 + 1), (-9, AGES), (99, LIKERT)],
)
def test_far_codes_are_named(code, others):
    with pytest.raises(tc.InputError, match=f"holds {code} twice"):
        tc.read(beside(c=np.r_[code, code, others[2:]]))


@pytest.mark.parametrize("row", ["#P99,1,2", "# P99,1,2", "#,1,2"])
def test_a_row_that_is_commented_out_is_no_observation(read_text, row):
    rows = [f"P{i},{a},{b}" for i, (a, b) in enumerate(zip(A, B, strict=True))]
    data = read_text("\n".join(["id,a,b", *rows[:5], row, *rows[5:]]))
    np.testing.assert_array_equal(data.values, np.c_[A, B])
    assert "commented out: line 7" in data.notes[0]
    assert len(read_text("\n".join(["id,a,b", *(f"#{row}" for row in rows)]))) == N


def test_one_column_of_decimal_commas_is_not_taken_for_two(read_text):
    text = "\n".join(f"{a:.1f}".replace(".", ",") for a in A)
    with pytest.raises(tc.InputError, match="one number or two"):
        read_text(text)
    np.testing.assert_array_equal(read_text(text, decimal=",").values[:, 0], A)
    assert read_text(text, separator=",").values.shape == (N, 2)


@pytest.mark.parametrize("error", ["#VALEUR!", "#¡DIV/0!", "#ЗНАЧ!", "#N/D", "Err:502", "-1.#IND"])
def test_a_spreadsheet_error_in_any_language_is_missing(read_text, error):
    data = read_text(beside(c=[*AGES[:3], error, *AGES[4:]]).to_csv(sep=";", index=False))
    np.testing.assert_array_equal(data.values[:, 2], np.r_[AGES[:3], np.nan, AGES[4:]])


def test_arabic_digits_are_numbers(read_text):
    assert read_text("a\n١٢٫٥\n۳\n٧").values[:, 0].tolist() == [12.5, 3, 7]


def test_value_labels_tell_categories_and_refusals(tmp_path):
    scale = {1: "nie", 2: "selten", 3: "manchmal", 4: "oft", 5: "immer", 8: "Weiß nicht"}
    frame = beside(ward=AGES % 3 + 1, q1=np.r_[8, LIKERT[1:]], q2=LIKERT[::-1])
    pyreadstat.write_sav(
        frame,
        tmp_path / "a.sav",
        variable_value_labels={"ward": {1: "N", 2: "S", 3: "E"}, "q1": scale, "q2": scale},
        variable_measure=dict.fromkeys(["ward", "q1", "q2"], "nominal"),
    )
    data = tc.read(tmp_path / "a.sav")
    np.testing.assert_array_equal(
        data.values, frame.drop(columns="ward").replace({"q1": {8: np.nan}})
    )
    assert "8 ('Weiß nicht')" in data.notes[-1] and data.table()["q1"][0] == 8
    assert tc.read(tmp_path / "a.sav", missing="none").values[0, 2] == 8


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("5.xpt", lambda frame, path: pyreadstat.write_xport(frame, path, file_format_version=5)),
        ("8.xpt", pyreadstat.write_xport),
        ("a.por", pyreadstat.write_por),
        ("a.zsav", lambda frame, path: pyreadstat.write_sav(frame, path, compress=True)),
        ("a.dta", lambda frame, path: frame.to_stata(path, version=114)),
        ("a.xlsm", lambda frame, path: frame.to_excel(path, engine="openpyxl")),
    ],
)
def test_rarer_formats(tmp_path, name, write):
    frame = beside(c=np.r_[0.0, 0, AGES[2:]])
    write(frame.assign(SEQN=CODES), tmp_path / name)
    np.testing.assert_allclose(tc.read(tmp_path / name).values, frame)


@pytest.mark.parametrize("prepared", ["{},,,", ",,#DIV/0!,0"], ids=["identifiers", "formulas"])
def test_rows_that_were_prepared_but_never_used_do_not_stop_the_reading(read_text, prepared):
    text = beside(total=AGES).to_csv(index_label="id")
    data = read_text(text + "\n".join(map(prepared.format, range(N, 100))))
    np.testing.assert_array_equal(data.values, np.c_[A, B, AGES])


def test_summaries_under_german_labels():
    frame = beside(name=[f"{'ABCDEF'[i % 6]}{'aeiou'[i // 6]}n" for i in range(N)])
    frame.loc[N] = [A.mean().round(1), B.mean().round(2), "MW"]
    frame.loc[N + 1] = [A.std(ddof=1).round(1), B.std(ddof=1).round(2), "Stabw"]
    assert len(tc.read(frame)) == N


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("group,a,b\n1,0,1\n2,4,1", [[0, 1], [4, 1]]),
        ("profile,a\n0,0\n1,4", [[0], [4]]),
        ("dose,a\n1,0\n2,4", [[1, 0], [2, 4]]),
        *(
            (text, [[1, 0.5, 0.2], [0.5, 1, 0.3], [0.2, 0.3, 1]])
            for text in [
                ",a,b,c\na,1,,\nb,.5,1,\nc,.2,.3,1",
                ",a,b,c\na,1\nb,.5,1\nc,.2,.3,1",
                "a,b,c\n1,.5,.2\n,1,.3\n,,1",
                "1,,\n.5,1,\n.2,.3,1",
            ]
        ),
    ],
)
def test_matrices_as_papers_print_them(text, expected):
    assert read_matrix(io.StringIO(text)).tolist() == expected
