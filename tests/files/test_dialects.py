"""Random tables in random dialects come back as they were, however the file is cut into blocks."""

import csv
import io
from contextlib import suppress
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tocluster as tc
from tocluster._core import progress
from tocluster.files import delimited

MARKS = [(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", "\u00a0")]
REMARKS = ["", "fine", "late, by 2 days", 'said "no"', "two\nlines", "a;b|c", "Müller"]


@st.composite
def saved_tables(draw):
    """A file's bytes, and the names and complete rows of its features."""
    pick = lambda *choices: draw(st.sampled_from(choices))  # noqa: E731
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n_rows, n_columns, digits = pick(8, 30, 90), pick(1, 2, 3, 7), pick(1, 2, 4)
    scales = 10.0 ** rng.integers(0, 6, n_columns)
    values = (rng.normal(1, 1, (n_rows, n_columns)) * scales).round(digits)
    if pick(False, True):
        values[rng.integers(n_rows), rng.integers(n_columns)] = np.nan
    (decimal, thousands), gap = pick(*MARKS), pick("", "NA", "n/a", ".", "#N/A")
    marks = str.maketrans({".": decimal, ",": thousands, "-": pick("-", "–")})
    pattern = pick("{}", "{}", "{}%", "€{}")

    def write(x):
        return gap if np.isnan(x) else pattern.format(f"{x:,.{digits}f}".translate(marks))

    names = [f"{pick('v', 'größe ', 'a, b' if j else 'a b')}{j}" for j in range(n_columns)]
    rows = [names[:], *([write(x) for x in row] for row in values)]
    identifier = pick(None, "P{:02}", "{}", "{:04}")
    if identifier:
        rows = [[identifier.format(i) if i else "id", *row] for i, row in enumerate(rows)]
        if pick(False, True):
            rows.insert(1, ["", *["cm"] * n_columns])
        if pick(False, True):
            rows.append(["Total", *map(write, np.nansum(values, axis=0))])
    if pick(False, True):
        rows = [[*row, rng.choice(REMARKS) if i else "remark"] for i, row in enumerate(rows)]
    rows = pick([], [["Spring 2024"], []]) + rows + pick([], [[], ["Source: our own clinic"]])
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=pick(",", ";", "\t", "|"),
        quoting=pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
        lineterminator=pick("\n", "\r\n"),
    ).writerows(rows)
    content = text.getvalue().encode(pick("utf-8", "utf-8-sig", "utf-16", "cp1252"))
    return content, tuple(names), values[~np.isnan(values).all(axis=1)]


def small_blocks():
    return mock.patch.multiple(delimited, FIRST_BLOCK=1, BLOCK=1, _LINES=10)


@settings(max_examples=80)
@given(saved_tables())
def test_the_same_values_come_back(saved):
    content, names, values = saved
    data = tc.read(io.BytesIO(content))
    assert data.columns == names
    np.testing.assert_array_equal(data.values, values)
    with small_blocks():
        in_blocks = tc.read(io.BytesIO(content))
    np.testing.assert_array_equal(in_blocks.values, values)
    assert in_blocks.notes == data.notes
    pd.testing.assert_frame_equal(in_blocks.table().iloc[data.rows], data.table().iloc[data.rows])


CELLS = [
    "",
    " ",
    "1",
    "2",
    "0",
    "3.5",
    "1,5",
    "-999",
    "1e999",
    "NA",
    "id",
    "Total",
    "<5",
    "yes",
    '"',
    "#",
]


@settings(max_examples=300)
@given(
    st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=9),
    st.sampled_from(",; \t"),
    st.sampled_from([{}, {}, {"transpose": True}, {"header": 0}, {"header": 2}, {"missing": "1"}]),
)
def test_any_text_gives_a_valid_data_set_or_a_message(read_text, rows, separator, options):
    with suppress(tc.InputError):
        data = read_text("\n".join(map(separator.join, rows)), **options)
        assert not np.isinf(data.values).any()
        assert (np.nanmin(data.values, axis=0) < np.nanmax(data.values, axis=0)).all()
        assert data.values.shape == (len(data.table().iloc[data.rows]), len(data.columns))


@pytest.fixture(scope="module")
def long_table():
    values = np.random.default_rng(0).normal(size=(30_000, 3))
    return pd.DataFrame(values).add_prefix("v").rename(index="P{}".format).rename_axis("id")


def test_a_long_file_is_read_exactly_whatever_comes_late(long_table):
    frame = long_table.rename(index={"P29000": "Müller"})
    frame.loc["Total"] = frame.sum()
    data = tc.read(io.BytesIO(frame.to_csv(sep=";", decimal=",").encode("cp1252")))
    np.testing.assert_array_equal(data.values, long_table)
    assert data.column("id")[29_000] == "Müller"


def test_empty_rows_after_a_long_file_are_not_missing_values(long_table, read_text):
    data = read_text(long_table.to_csv() + ",,,\n" * 300_000)
    assert (len(data), data.n_rows_left_out) == (30_000, 0)


def test_a_late_stray_cell_is_found_by_its_line(long_table, read_text):
    frame = long_table.astype(object)
    frame.iloc[25_000, 1] = "<5"
    with pytest.raises(tc.InputError, match="line 25002 has '<5'"):
        read_text(frame.to_csv())


def test_reading_can_be_cancelled(inputs):
    watcher = progress.Watcher()
    watcher.cancel.set()
    with progress.watching(watcher), pytest.raises(progress.Cancelled):
        tc.read(inputs / "clean.csv")
