"""Whatever a form holds, the shown command and Python give the page's result."""

import json
import shlex
from pathlib import Path

import pandas as pd
import pytest

import tocluster as tc

PIPELINE = {"cluster": "ward", "k": "2, 3", "min_group": "0.1", "alpha": "0.1", "rng": "7"}
QUICK = {"cluster": "kmeans", "k": "2", "rule": "silhouette", "n_sims": "20", "n": "40"}


@pytest.fixture
def reproduced(cli, capsys):
    def check(filled):
        request, names = filled.request(), {}
        result = request.work(lambda verdict: None)
        exec(request.recipe.python, names)
        capsys.readouterr()
        ran = cli(*shlex.split(request.recipe.command)[1:], "--json")
        assert ran.status == 0, ran.err
        printed = json.loads(ran.out)
        if printed["kind"] == "PowerGrid":
            (cell,) = printed["cells"]
            printed = result.to_dict() | cell
        assert printed == names["result"].to_dict() == result.to_dict()
        return result

    return check


def _with_roles(journey, name, entries, roles, **files):
    table = journey(name, entries, **files).columns
    edits = {f"role.{table.key}.{table.names.index(x)}": role for x, role in roles.items()}
    return journey(name, entries | edits, **files)


@pytest.mark.parametrize(
    "entries",
    [
        {"measure": "delta", "delta": "6", "n_features": "2", "weights": "0.3, 0.7"}
        | {"correlation": "-0.2", "target": "0.5", "scale": "no", "max_n": "60", "rule": "valley"},
        {"question": "delta", "n_features": "3", "informative": "2", "goal": "detection"},
        {"question": "power", "measure": "probabilities", "probabilities": "0.9\t0.8\n10% 0.2\n"}
        | {"cluster": "", "rule": "", "k": "", "n_sims": "4", "missing_share": "5%", "rng": "3"},
    ],
    ids=["sample size", "detectable", "power"],
)
def test_planning(entries, journey, reproduced):
    reproduced(journey("plan", QUICK | entries))


@pytest.mark.parametrize("roles", [{"вес": "descriptor"}, {"group": "labels"}])
def test_planning_from_a_pilot(roles, journey, reproduced, clinic):
    pilot = clinic.iloc[:, 2:5].assign(group=["ill", "well", "well"] * 30)
    pilot.to_csv("pilot.csv", index=False)
    entries = QUICK | {"question": "power", "measure": "pilot"}
    result = reproduced(_with_roles(journey, "plan", entries, roles, file="pilot.csv"))
    labelled = "group" in roles
    assert result.population.n_features == (3 if labelled else 2)
    assert min(result.population.weights) == pytest.approx(1 / 3 if labelled else 1 / 2)


@pytest.mark.parametrize(
    "entries",
    [
        PIPELINE | {"task": "analyze", "resamples": "2", "transform": "no"},
        PIPELINE | {"task": "check"},
        {"task": "classes", "k": "1-2", "starts": "3", "blrt": "no", "covariance": "diagonal"},
    ],
    ids=lambda entries: entries["task"],
)
def test_analysing_a_text_file(entries, journey, reproduced, clinic):
    table = clinic.assign(status=[0, 1] * 45)
    table.loc[3, "it's"] = -77
    text = "title\n" + table.to_csv(sep=";", decimal=",", index=False)
    Path("-my data.csv").write_bytes(text.encode("cp1251"))
    reading = {"header": "2", "separator": ";", "decimal": ",", "missing": "-77"}
    reading |= {"encoding": "cp1251", "incomplete": "drop"}
    roles = {"age": "covariate", "fatigue": "outcome", "days": "time", "status": "event"}
    filled = _with_roles(journey, "analyse", reading | entries, roles, file="-my data.csv")
    result = reproduced(filled)
    assert (result.data.columns, result.data.n_rows) == (("glucose, fasting", "it's", "вес"), 89)
    assert entries["task"] == "check" or (result.outcomes["fatigue"] and result.survival)


def test_judging_known_groups_in_a_turned_sheet(journey, reproduced, clinic):
    table = clinic.iloc[:, 2:5].assign(mine=[1, 2, 2] * 30)
    with pd.ExcelWriter("book.xlsx") as book:
        table[:20].to_excel(book, sheet_name="Wave 1", index=False)
        table.T.add_prefix("s").to_excel(book, sheet_name="Wave 2")
    entries = {"sheet": "Wave 2", "transpose": "on", "resamples": "0"}
    result = reproduced(
        _with_roles(journey, "analyse", entries, {"mine": "labels"}, file="book.xlsx")
    )
    assert result.given and result.data.n_rows == 90


@pytest.mark.parametrize("task", ["predict", "replicate"])
def test_using_a_model(task, journey, reproduced, clinic):
    tc.analyze(clinic.iloc[:, 2:4], resamples=0).model.save("model.json")
    clinic.replace({"it's": {clinic["it's"][0]: -1}}).to_csv("new.csv", index=False)
    entries = {"task": task, "missing": "-1", "rng": "2"}
    reproduced(journey("apply", entries, model="model.json", file="new.csv"))
