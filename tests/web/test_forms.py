"""What a form's entries come to, and what is said about wrong ones."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import tocluster as tc
from tocluster._core.errors import spelled_by
from tocluster.web import pages
from tocluster.web.columns import KIND_TITLES, ROLE_TITLES, checksum
from tocluster.web.form import key_of
from tocluster.web.memory import Recent

WITH_FIXTURES = [HealthCheck.function_scoped_fixture, HealthCheck.too_slow]


def _drawn(filled):
    with spelled_by(filled.spell):
        return pages.render(filled, Recent(1), Recent(1))


def _refusal(filled):
    with spelled_by(filled.spell), pytest.raises(tc.InputError) as caught:
        filled.request().work(print)
    return caught.value


def _edited(journey, file, **edits):
    """`edits` has, for kind, role, gap or rank, an entry by a column or by a column and a value."""
    table, entries = journey("analyse", file=file).columns, {}
    for what, found in edits.items():
        for place, entry in found.items():
            name, *value = [place] if isinstance(place, str) else place
            parts = what, table.key, str(table.names.index(name)), *map(checksum, value)
            entries[".".join(parts)] = entry
    return journey("analyse", entries, file=file)


@pytest.mark.parametrize("field", ["effects", "n_features", "groups", "correlation", "target"])
def test_a_blank_gets_no_unseen_default(field, journey):
    error = _refusal(journey("plan", {field: " "}))
    assert error.option == field and str(error).startswith("Fill in")


def test_asking_what_can_be_detected_passes_on_no_effect_that_was_typed(journey):
    asked = [journey("plan", {"question": "delta", "effects": d}).request() for d in ("9", "?")]
    assert asked[0] == asked[1]


@pytest.mark.parametrize(
    ("entries", "ending"),
    [
        ({"weights": "0, 1"}, "not 0, 1."),
        ({"measure": "probabilities", "probabilities": "0.8 0.7\n0.2"}, "not 0.8, 0.7; 0.2."),
        ({"target": "eighty"}, "one number, with a point as its decimal mark, not 'eighty'."),
        ({"target": "120%"}, "not 1.2."),
    ],
)
def test_a_refusal_quotes_numbers_as_they_are_typed(entries, ending, journey):
    assert str(_refusal(journey("plan", entries))).endswith(ending)


def test_hdbscan_does_not_ignore_a_number_of_clusters(journey):
    error = _refusal(journey("analyse", {"file": "example:iris", "cluster": "hdbscan", "k": "3"}))
    assert error.option == "k" and "“Number of clusters”" in str(error)


def test_an_error_is_not_put_beside_a_blank_field_and_its_remedy_works(journey):
    entries = {"measure": "delta", "groups": "5", "n_features": "2", "direction": "alternating"}
    filled = journey("plan", entries)
    error = _refusal(filled)
    assert filled.form.blamed(filled.fields, error) is None
    (remedy,) = filled.form.remedies(filled.fields, error).values()
    assert journey("plan", entries | remedy).population.k == 5


@pytest.mark.parametrize(
    ("name", "entries", "folders"),
    [
        (
            "plan",
            {},
            "planning/duration.py planning/aim.py simulation/geometry.py reporting/planning",
        ),
        ("analyse", {}, "files table reporting/analysis reporting/data.py followup"),
        ("analyse", {"task": "classes"}, "latent reporting/classes"),
    ],
)
def test_the_page_has_every_option_that_its_messages_propose(name, entries, folders, journey):
    root, filled = Path(tc.__file__).parent, journey(name, entries)
    files = [x for part in folders.split() for x in [root / part, *(root / part).rglob("*")]]
    source = "".join(x.read_text(encoding="utf-8") for x in files if x.suffix == ".py")
    named = set(re.findall(r"""\boption\(["'](\w+)""", source))
    assert named and not {x for x in named if "--" in filled.spell(x, ...)}


def test_answers_are_put_in_order_and_marked_as_missing(journey):
    answers = np.random.default_rng(0).choice(["cold", "hot", "mild, dry", "skipped"], (60, 2))
    table = pd.DataFrame(answers, columns=["a", "b"]).assign(x=[*np.arange(59) / 7, -999])
    table.to_csv("words.csv", index=False)
    assert "-999" in str(_refusal(journey("analyse", file="words.csv")))
    gaps = dict.fromkeys([("a", "skipped"), ("b", "skipped"), ("x", "-999")], "on")
    data = _edited(journey, "words.csv", gap=gaps, rank={("a", "hot"): "3"}).dataset
    scores = table[["a", "b"]].map({"cold": 1, "mild, dry": 2, "hot": 3}.get)
    assert data.kinds == {"a": "ordinal", "b": "ordinal", "x": "continuous"}
    np.testing.assert_array_equal(
        data.values, scores.assign(x=table.x.replace(-999, np.nan))[: len(data)]
    )


def test_a_glance_has_the_missing_share_and_every_value(journey, clinic):
    clinic.assign(age=clinic.age.mask(clinic.index < 9)).to_csv("clinic.csv", index=False)
    rows = {
        row.column.name: row.glance for row in journey("analyse", file="clinic.csv").columns.rows()
    }
    assert rows["age"].missing == 0.1 and sum(rows["age"].counts) == 81
    assert rows["status"].counts == tuple(clinic.status.value_counts().sort_index())
    assert rows["вес"].counts == tuple(np.histogram(clinic["вес"], 16)[0])


def test_many_columns_of_a_wide_file_are_set_at_once_and_the_address_stays_short(journey):
    values = np.random.default_rng(0).normal(size=(12, 600)).round(2)
    names = [f"{stem}{j}" for stem in ("gene", "probe") for j in range(300)]
    pd.DataFrame(values, columns=names).to_csv("wide.csv", index=False)
    filled = journey("analyse", {"find": "PROBE", "every_role": "descriptor"}, file="wide.csv")
    assert filled.dataset.columns == tuple(names[:300])
    later = journey("analyse", filled.form.entries | {"find": ""})
    assert later.dataset.columns == tuple(names[:300]) and len(later.form.entries) == 3
    assert "--columns gene0:gene299" in later.request().recipe.command


@pytest.mark.parametrize(
    "file", ["mixed.csv", "repeated.csv", "long.csv", "sampling_weight.csv", "labels.sav"]
)
def test_one_edit_changes_nothing_else(file, journey, fixtures):
    shutil.copy(fixtures / "inputs" / file, file)
    before = journey("analyse", file=file)
    name = before.columns.having("feature")[-1]
    after = _edited(journey, file, role={name: "descriptor"})
    assert after.dataset.columns == tuple(x for x in before.dataset.columns if x != name)
    assert len(after.dataset) == len(before.dataset) and name in _drawn(after)
    assert (after.dataset.weights is None) == (before.dataset.weights is None)


@pytest.mark.parametrize(("file", "role"), [("repeated", "subject"), ("sampling_weight", "weight")])
def test_a_recognised_role_can_be_taken_away(file, role, journey, fixtures):
    shutil.copy(fixtures / "inputs" / f"{file}.csv", "data.csv")
    (name,) = journey("analyse", file="data.csv").columns.having(role)
    data = _edited(journey, "data.csv", role={name: "descriptor"}).dataset
    assert (data.subjects, data.weights, len(data)) == (None, None, 120)


@settings(suppress_health_check=WITH_FIXTURES)
@given(st.data())
def test_the_features_are_those_that_the_table_shows(journey, clinic, data):
    clinic.assign(sex=["f", "m"] * 45, q=[1, 2, 3] * 30).to_csv("clinic.csv", index=False)
    names = st.sampled_from([*clinic, "sex", "q"])
    roles = data.draw(st.dictionaries(names, st.sampled_from([*ROLE_TITLES]), max_size=3))
    kinds = data.draw(st.dictionaries(names, st.sampled_from([*KIND_TITLES]), max_size=1))
    filled = _edited(journey, "clinic.csv", role=roles, kind=kinds)
    if 'id="account"' in (page := _drawn(filled)):
        assert list(filled.dataset.columns) == filled.columns.having("feature")
    else:
        assert 'id="error"' in page and 'id="columns"' in page


@settings(suppress_health_check=WITH_FIXTURES, max_examples=100)
@given(st.data())
def test_any_entries_give_a_page_that_keeps_them(journey, data):
    name = data.draw(st.sampled_from(["plan", "analyse"]))
    blank = journey(name)
    entries = {"file": "example:iris"}
    for field in data.draw(st.lists(st.sampled_from([blank.question, *blank.fields]), max_size=4)):
        texts = field.choices or ["", "0", "-1", "3", "0.5", "2-4", "1e999", "²", "a,b", "<b>"]
        entries[key_of(field)] = data.draw(st.sampled_from([*texts]))
    page = _drawn(journey(name, entries))
    assert all(page.count(f' name="{key}"') for key in entries)
    assert "<b>" not in page and not re.search(r"[ (]--[a-z]", page)
