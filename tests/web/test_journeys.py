"""Both journeys in Chromium, against the library's numbers."""

import json
import shlex
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import tocluster as tc

MARKUP = "<img src=x onerror=alert(1)>"


def _table(columns=("a", "b", "c")):
    values = np.random.default_rng(0).normal(size=(90, 3)).round(3)
    values[:30] += [6, -6, 0]
    return pd.DataFrame(values, columns=list(columns))


def _upload(page, name, text):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    page.set_input_files("#file", file)
    expect(page.locator("#data h2").first).to_contain_text(name)


def _press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def _download(card, text):
    with card.page.expect_download() as download:
        card.get_by_role("link", name=text).click()
    return Path(download.value.path())


def _reproduces(card, cli, capsys):
    """The result, after checking that the command and the Python that it shows give the same."""
    shown = json.loads(_download(card, "JSON").read_text())
    names = {}
    exec(card.locator("pre.python").inner_text(), names)
    capsys.readouterr()
    assert names["result"].to_dict() == shown
    ran = cli(*shlex.split(card.locator("pre.command").inner_text())[1:], "--json")
    assert json.loads(ran.out) == shown
    return shown


def test_from_a_dropped_file_to_labelled_rows(page, cli, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = _table(["a, b", "it's", "c"])
    table.to_csv("my data.csv", index=False)
    dropped = page.evaluate_handle(
        "text => { const t = new DataTransfer(); t.items.add(new File([text], 'my data.csv'));"
        " return t; }",
        Path("my data.csv").read_text(),
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    expect(page.locator(".account")).to_contain_text("90 rows and 3 features")
    page.get_by_role("checkbox", name="c continuous").uncheck()
    _press(page, "Analyse")
    card = page.locator("[data-slot=analysis]")
    expect(card.locator(".headline")).to_contain_text("2 clusters, of 60 and 30 rows")
    assert card.locator("img").count() >= 4
    assert card.locator("img").evaluate_all("all => all.every(one => one.naturalWidth > 0)")

    expected = tc.analyze(table.iloc[:, :2], resamples=0)
    assert _reproduces(card, cli, capsys)["verdict"]["pvalue"] == expected.verdict.pvalue
    rows = pd.read_csv(_download(card, "Labelled rows (CSV)"))
    assert rows["cluster"].tolist() == expected.labels.tolist()
    assert "2 clusters" in _download(card, "Report").read_text(encoding="utf-8")
    with zipfile.ZipFile(_download(card, "Figures")) as figures:
        assert {"valley.png", "valley.svg", "profiles.pdf"} < set(figures.namelist())
    page.get_by_role("checkbox", name="c continuous").check()
    expect(page.locator("[data-journey=analyse]")).to_have_class("journey editing")


def test_features_can_be_unticked_at_once_and_a_wide_file_says_why_it_has_no_boxes(page):
    _press(page, "USJudgeRatings")
    expect(page.locator("#preview")).to_contain_text("CONT")
    _press(page, "None")
    _press(page, "Analyse")
    expect(page.locator("[data-field=columns] .error")).to_have_text("Tick at least one feature.")
    _press(page, "All")
    expect(page.locator(".ticks :checked")).to_have_count(12)
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 400))).add_prefix("gene")
    _upload(page, "wide.csv", wide.to_csv(index=False))
    expect(page.locator("#data")).to_contain_text("All 400, which are too many to tick")


def test_only_testing_an_example(page, cli, capsys):
    _press(page, "faithful")
    _press(page, "Only test for clusters")
    card = page.locator("[data-slot=analysis]")
    assert _reproduces(card, cli, capsys)["pvalue"] == tc.check("example:faithful").pvalue


def test_a_refused_file_can_be_put_right(page):
    table = _table()
    table.loc[:2, "a"] = -999
    _upload(page, "codes.csv", table.to_csv(index=False))
    expect(page.locator("#data .error")).to_contain_text("Codes for missing")
    expect(page.get_by_role("button", name="Analyse", exact=True)).to_have_count(0)
    page.locator("#data details").evaluate("details => details.open = true")
    page.get_by_label("Codes for missing").fill("-999")
    _press(page, "Read again")
    expect(page.locator(".account")).to_contain_text("Values are missing in 3 of 90 rows")


def test_markup_in_a_name_or_a_cell_stays_text(page):
    table = _table([MARKUP, "<script>alert(2)</script>", "c"])
    table["kind"] = [MARKUP] * 30 + ["<b>bold</b>"] * 60
    _upload(page, f"{MARKUP}.csv", table.to_csv(index=False))
    page.get_by_text("Analysis options").click()
    page.get_by_label("Judge my own clusters").select_option(label="kind")
    _press(page, "Analyse")
    card = page.locator("[data-slot=analysis]")
    expect(card).to_contain_text("Your 2 clusters")
    expect(card.get_by_role("cell", name="<b>bold</b>", exact=True)).to_be_visible()
    expect(card).to_contain_text("<script>alert(2)</script>")
    assert page.locator("main :is(b, script, img[onerror])").count() == 0


def test_planning_a_study(page):
    page.get_by_role("link", name="Plan a study").click()
    expect(page.locator("#picture")).to_contain_text("Δ = 4.11")
    page.get_by_label("Features", exact=True).fill("2")
    page.get_by_label("What I can estimate").select_option("delta")
    page.get_by_label("Separation Δ").fill("6")
    expect(page.locator("#picture")).to_contain_text("Δ = 6")
    _press(page, "Find the sample size")
    card = page.locator("[data-slot=plan]")
    shown, population = json.loads(_download(card, "JSON").read_text()), tc.Population(delta=6)
    assert shown == tc.sample_size(population).to_dict()
    n = shown["n"]
    expect(card.locator(".headline")).to_contain_text(f"You need {n} observations")
    card.locator("blockquote + button").click()
    expect(card.locator("blockquote + button")).to_have_text("Copied")
    assert f"{n} observations" in page.evaluate("navigator.clipboard.readText()")
    cells = json.loads(_download(page.locator("[data-slot=curves]"), "JSON").read_text())["cells"]
    first = tc.power_grid(population, n=20, n_sims=200, detection_only=True).to_dict()["cells"]
    assert len(cells) == 10 and all(cell in cells for cell in first)


def test_every_preset_has_a_picture(page):
    page.get_by_role("link", name="Plan a study").click()
    for preset, words in [
        ("A rare subtype", "5 normal features"),
        ("Three questionnaire profiles", "3 equal groups"),
        ("Many small effects", "Δ = 2.71"),
        ("Two clear subtypes", "Δ = 4.11"),
    ]:
        _press(page, preset)
        expect(page.locator("#picture")).to_contain_text(words)


def test_an_error_stands_beside_its_field_and_keeps_what_was_typed(page):
    page.get_by_role("link", name="Plan a study").click()
    page.get_by_text("Goal and analysis").click()
    page.get_by_label("Target").fill("eighty")
    _press(page, "Find the sample size")
    expect(page.locator("[data-field=target] .error")).to_contain_text("“Target” must be")
    expect(page.get_by_label("Target")).to_have_value("eighty")
    expect(page.get_by_label("Target")).to_be_focused()


def test_a_second_job_finishes_beside_a_long_one_which_is_then_cancelled(page):
    page.get_by_role("link", name="Plan a study").click()
    page.get_by_label("Features", exact=True).fill("300")
    page.get_by_label("Cohen's d").fill("0.1")
    _press(page, "Find the sample size")
    page.get_by_role("link", name="Analyse my data").click()
    _press(page, "faithful")
    _press(page, "Analyse")
    expect(page.locator("[data-slot=analysis]")).to_contain_text("The data hold 2 clusters")
    page.get_by_role("link", name="Plan a study").click()
    _press(page, "Cancel")
    expect(page.locator("#plan-results")).to_contain_text("Cancelled.")
    expect(page.locator("[data-slot=plan]")).to_have_count(0)


@pytest.mark.parametrize("width", [400, 1280])
def test_by_keyboard_alone_and_without_scrolling_sideways(page, width):
    page.set_viewport_size({"width": width, "height": 800})

    def tab_to(text):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent") == text:
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {text}")

    tab_to("faithful")
    expect(page.locator(".account")).to_be_visible()
    tab_to("Analyse")
    expect(page.locator("[data-slot=analysis]:has(.downloads)")).to_be_focused()
    assert page.locator(".headline").bounding_box()["y"] < 300
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    unlabelled = "all => all.filter(one => !one.labels.length).length"
    assert page.locator("input:not([type=hidden]), select").evaluate_all(unlabelled) == 0
