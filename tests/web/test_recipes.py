"""With every field of a form filled in, the shown command and Python give the page's result."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from starlette.datastructures import FormData

import tocluster as tc
from tocluster.web import analyse, fields, plan
from tocluster.web.jobs import Job

PIPELINE = {"cluster": "ward", "k": "2, 3", "min_group": "0.1", "alpha": "0.1", "rng": "7"}
DESIGN = {"groups": "2", "n_features": "2", "measure": "delta", "delta": "6", "effects": "9"}


@pytest.fixture
def reproduced(cli, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def check(work):
        job = Job(())
        work(job)
        for shown in job.results.values():
            names = {}
            exec(shown.recipe.python, names)
            capsys.readouterr()
            ran = cli(*shlex.split(shown.recipe.command)[1:], "--json")
            assert ran.status == 0, ran.err
            assert json.loads(ran.out) == names["result"].to_dict() == shown.result.to_dict()
        return {slot: shown.result for slot, shown in job.results.items()}

    return check


@pytest.mark.parametrize(
    "changes",
    [
        PIPELINE | {"weights": "0.3, 0.7", "correlation": "-0.2", "goal": "k", "target": "0.5"},
        {"n": "40", "direction": "same", "alpha": "0.1"},
        {"n": "40", "measure": "effects", "informative": "1", "distribution": "skewed"},
    ],
    ids=["pipeline", "fixed n with delta", "fixed n with effects"],
)
def test_planning(changes, reproduced, monkeypatch):
    monkeypatch.setitem(plan.CURVES, "n_sims", 2)
    for solver in (tc.sample_size, tc.detectable_delta):
        monkeypatch.setitem(solver.__kwdefaults__, "n_sims", 20)
    results = reproduced(plan.prepare(DESIGN | changes))
    alphas = {one.alpha for one in (results["plan"].pipeline, *results["curves"].pipelines)}
    assert alphas == {float(changes.get("alpha", 0.05))}


def _analysis(name, reading, form):
    source = analyse.Source(name, Path(name).read_bytes())
    options = fields.keywords(analyse.READING, reading)
    return analyse.prepare(analyse.Opened(source, options, source.read(**options)), FormData(form))


def _table():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(40, 4)).round(2), columns=["вес", "b", "c", "d"])
    table.loc[:14, ["вес", "b"]] += 8
    return table


@pytest.mark.parametrize("action", ["analyse", "check"])
def test_analysing_a_text_file(action, reproduced):
    table = _table().assign(q=["low", "high", "mid", "low"] * 10, mine=[1] * 15 + [2] * 25)
    table.loc[3, "b"] = -77
    text = "title\n" + table.to_csv(sep=";", decimal=",", index=False)
    Path("-my data.csv").write_bytes(text.encode("cp1251"))
    reading = {"header": "2", "separator": ";", "decimal": ",", "missing": "-77", "exclude": "d"}
    reading |= {"levels": "low, mid, high", "encoding": "cp1251"}
    form = [*PIPELINE.items(), ("action", action), ("labels", "5"), ("compare", "on")]
    form += [("columns", position) for position in "0145"]
    data = reproduced(_analysis("-my data.csv", reading, form))["analysis"].data
    assert (data.columns, data.n_rows) == (("вес", "b", "q"), 40)


@pytest.mark.parametrize("sheet", ["2", "Wave 2"])
def test_analysing_a_turned_sheet(sheet, reproduced):
    with pd.ExcelWriter("book.xlsx") as book:
        _table()[:20].to_excel(book, sheet_name="Wave 1", index=False)
        _table().T.add_prefix("s").to_excel(book, sheet_name="Wave 2")
    form = [("action", "check"), *(("columns", position) for position in "1234")]
    work = _analysis("book.xlsx", {"sheet": sheet, "transpose": "on"}, form)
    assert reproduced(work)["analysis"].data.n_rows == 40
