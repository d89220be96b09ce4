"""Every journey in Chromium, against the library's numbers."""

import csv
import json
import shlex
import zipfile
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect

import tocluster as tc

MARKUP = "<img src=x onerror=alert(1)>"
QUICK = "cluster=kmeans&k=2&rule=silhouette&n_sims=40"
ENDLESS = "question=power&cluster=kmeans&n_sims=1000000&max_hours=999"


def _settled(page):
    """The one long wait, and only while the page is at work: a first run compiles."""
    expect(page.locator("#form[aria-busy], #running")).to_have_count(0, timeout=90_000)


def _open(page, address):
    page.goto(f"{page.url.partition('?')[0].rpartition('/')[0]}/{address}")


def _upload(page, name, content, entry="file"):
    content = content if isinstance(content, bytes) else content.to_csv(index=False).encode()
    page.set_input_files(f"#upload-{entry}", {"name": name, "mimeType": "", "buffer": content})
    expect(page.locator(f"#drop-{entry}")).to_contain_text(name)


def _press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    _settled(page)


def _choose(page, label, title):
    page.get_by_label(label, exact=True).select_option(label=title)
    _settled(page)


def _download(page, title):
    with page.expect_download() as download:
        page.get_by_role("link", name=title, exact=True).click()
    return Path(download.value.path())


def _result(page):
    return json.loads(_download(page, "JSON").read_text())


def test_a_file_that_is_chosen_before_the_script_arrives_is_read(page, inputs):
    held = []
    page.route("**/app.js", lambda route: held.append(route))
    page.reload(wait_until="commit")
    page.set_input_files("#upload-file", inputs / "clean.csv")
    (script,) = held
    script.continue_()
    expect(page.locator(".account")).to_contain_text("rows")


def test_from_a_dropped_file_to_outcomes_a_model_and_its_replication(page, clinic):
    expect(page.locator("#welcome")).to_be_visible()
    dropped = page.evaluate_handle(
        "text => { const t = new DataTransfer(); t.items.add(new File([text], 'my data.csv'));"
        " return t; }",
        clinic.to_csv(index=False),
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    roles = {"age": "Adjust for it", "fatigue": "Outcome", "days": "Survival time"}
    for name, role in (roles | {"status": "Survival event"}).items():
        _choose(page, f"Role of {name}", role)
    _choose(page, "The survival event", "'dead'")
    _press(page, "Analyse")
    expect(page.locator(".headline")).to_contain_text("2 clusters, of 60 and 30 rows")
    expect(page.locator("article")).to_contain_text("hazard ratio")
    assert page.locator("article img").first.evaluate("one => one.decode().then(() => true)")
    named = {"adjust": "age", "outcomes": "fatigue", "survival": "days,status=dead"}
    expected, shown = tc.analyze(clinic, resamples=0, **named).to_dict(), _result(page)
    assert all(shown[key] == expected[key] for key in ("labels", "outcomes", "survival"))
    assert zipfile.is_zipfile(_download(page, "Table 1"))
    assert "tc.read(&#39;my data.csv&#39;" in _download(page, "Report").read_text(encoding="utf-8")
    model = _download(page, "Model")
    assert tc.load_model(model).predict(clinic).tolist() == expected["labels"]

    page.get_by_role("button", name="Use this model on another file").click()
    expect(page.locator("#model")).to_contain_text("Model of 2 clusters")
    _upload(page, "cohort.csv", clinic[:60])
    _press(page, "Assign the rows")
    assert _result(page)["labels"] == expected["labels"][:60]
    _upload(page, "broken.json", model.read_bytes()[:99], "model")
    expect(page.locator("#model .error")).to_contain_text("broken.json is not a model")
    _upload(page, "saved.json", model.read_bytes(), "model")
    page.get_by_label("Do the same clusters turn up").check()
    _press(page, "Test the replication")
    expect(page.locator(".headline")).to_contain_text("Replicated")


def test_a_download_equals_its_upload_cell_for_cell(page, fixtures):
    book = fixtures / "inputs" / "lab999.xlsx"
    _upload(page, book.name, book.read_bytes())
    _press(page, "Set “Codes for missing” to “-999”")
    _press(page, "Analyse")
    with _download(page, "Your rows (Excel)").open("rb") as file:
        sent, back = (list(openpyxl.load_workbook(x).active.values) for x in (book, file))
    assert [row[: len(sent[0])] for row in back] == sent and "cluster" in back[0]

    cells = [["id", "note", "größe", "b"]]
    for i in range(40):
        cells.append(
            [f"{i:03}", f'say "{i}", 1/2', f"{i % 2 * 9 + i % 7 / 10:.2f}", f"{i % 11}.50"]
        )
    cells[5][3] = "NA"
    text = "\r\n".join(",".join('"' + x.replace('"', '""') + '"' for x in row) for row in cells)
    _upload(page, "cells.csv", text.encode())
    expect(page.get_by_label("Codes for missing")).to_have_value("")
    _press(page, "Analyse")
    lines = _download(page, "Your rows (CSV)").read_text(encoding="utf-8-sig").splitlines()
    assert [row[:4] for row in csv.reader(lines)] == cells


def test_classes_with_their_fit_table_and_only_a_test(page):
    _press(page, "faithful")
    page.get_by_label("Which latent classes").check()
    page.get_by_label("Number of classes").fill("1-2")
    _press(page, "Fit the classes")
    expect(page.get_by_role("columnheader", name="BIC", exact=True)).to_be_visible()
    assert _result(page) == tc.classes("example:faithful", k=[1, 2]).to_dict()
    page.get_by_label("Only whether there are clusters").check()
    _press(page, "Test for clusters")
    assert _result(page)["pvalue"] == tc.check("example:faithful").pvalue


def test_an_analysis_outlasts_a_reload_a_typo_another_reading_and_back(page, clinic):
    table = clinic.iloc[:, 2:6].copy()
    table.loc[0, "вес"] = -999
    _upload(page, "clinic.csv", table)
    page.get_by_label("Values of вес").click()
    page.get_by_label("-999 means missing in вес").check()
    _choose(page, "Role of fatigue", "Only describe it")
    page.get_by_text("More options").click()
    page.get_by_label("Number of clusters").fill("3")
    page.get_by_label("Resamples").fill("0")
    _press(page, "Analyse")
    headline = page.locator(".headline").inner_text()

    def is_as_it_was(k="3"):
        expect(page.get_by_label("Number of clusters")).to_have_value(k)
        expect(page.get_by_label("Role of fatigue")).to_have_value("descriptor")
        expect(page.get_by_label("-999 means missing in вес")).to_be_checked()
        expect(page.locator(".headline")).to_have_text(headline)

    page.get_by_label("Number of clusters").fill("thre")
    _press(page, "Analyse")
    expect(page.get_by_label("Number of clusters")).to_be_focused()
    expect(page.locator("#around-k + .error")).to_contain_text("“Number of clusters” must be")
    page.reload()
    is_as_it_was(k="thre")
    expect(page.locator("#stale")).to_be_visible()
    page.go_back()
    is_as_it_was()
    expect(page.locator("#stale")).to_have_count(0)
    page.get_by_text("Read it differently").click()
    _choose(page, "Decimal mark", "Point")
    is_as_it_was()
    page.get_by_role("link", name="Plan a study").click()
    page.get_by_role("link", name="Analyse my data").click()
    is_as_it_was()
    _upload(page, "other.csv", clinic)
    expect(page.locator("article")).to_have_count(0)
    page.go_back()
    is_as_it_was()


def test_a_wide_file_is_searched_paged_and_set_at_once(page):
    table = tc.Population(n_features=300).sample(20, rng=0).to_frame().filter(like="x")
    _upload(page, "wide.csv", table)
    _press(page, "Next")
    _choose(page, "Role of x41", "Outcome")
    page.get_by_label("Find columns by name").fill("x2")
    _choose(page, "Role of all the columns found", "Only describe it")
    _press(page, "Set these 111")
    page.reload()
    expect(page.locator("#account")).to_contain_text("20 rows and 188 features")


def test_markup_in_a_name_or_a_cell_stays_text(page, clinic):
    table = clinic.iloc[:, 2:4].set_axis([MARKUP, "<script>alert(2)</script>"], axis=1)
    _upload(page, f"{MARKUP}.csv", table.assign(kind=[MARKUP, "<b>bold</b>", "<b>bold</b>"] * 30))
    _choose(page, "Role of kind", "Known groups")
    _press(page, "Analyse")
    expect(page.locator("article")).to_contain_text("Your 2 clusters")
    expect(page.get_by_role("cell", name="<b>bold</b>", exact=True)).to_be_visible()
    expect(page.locator("article")).to_contain_text("<script>alert(2)</script>")
    assert page.locator("main :is(b, script, img[onerror])").count() == 0


def test_the_three_questions_of_a_plan_with_back_and_its_link(page, launched):
    _open(page, f"plan?{QUICK}&max_n=40")
    page.get_by_label("Features", exact=True).fill("2")
    page.get_by_label("Cohen's d").fill("4")
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    _settled(page)
    population = tc.Population(n_features=2, effects=4)
    given = {"pipeline": tc.Pipeline(cluster="kmeans", k=2, rule="silhouette"), "n_sims": 40}
    plan = tc.sample_size(population, max_n=40, **given)
    expect(page.locator(".headline")).to_contain_text(f"You need {plan.n} observations")
    expect(page.locator("#stale, #cancelled")).to_have_count(0)
    assert _result(page) == plan.to_dict()
    assert f"You need {plan.n}" in _download(page, "Report").read_text(encoding="utf-8")
    with zipfile.ZipFile(_download(page, "Figures")) as figures:
        assert {"search.png", "search.svg", "search.pdf"} < set(figures.namelist())
    page.locator("pre.link + button").click()
    expect(page.locator("pre.link + button")).to_have_text("Copied")
    command = shlex.split(page.evaluate("navigator.clipboard.readText()"))

    page.get_by_label("What can I detect").check()
    page.get_by_label("People in all").fill("50")
    expect(page.get_by_label("Cohen's d")).to_have_count(0)
    _press(page, "Find what I can detect")
    least = tc.detectable_delta(population, n=50, **given).delta
    assert _result(page)["delta"] == pytest.approx(least)
    page.get_by_label("What is my power?").check()
    expect(page.get_by_label("Cohen's d")).to_have_value("4")
    _press(page, "Find my power")
    assert _result(page) == tc.power(population, n=50, **given).to_dict()
    page.go_back()
    expect(page.get_by_label("What can I detect")).to_be_checked()
    page.go_back()
    expect(page.locator(".headline")).to_contain_text(f"You need {plan.n} observations")
    expect(page.get_by_label("How many people")).to_be_checked()

    with launched(*command[2:]) as another_day, page.context.new_page() as reopened:
        reopened.goto(another_day.address)
        _settled(reopened)
        assert _result(reopened) == plan.to_dict()


def test_planning_from_chances_and_from_a_pilot(page):
    _open(page, f"plan?question=power&{QUICK}")
    _choose(page, "The groups differ by", "Their chances of a yes to each item")
    page.get_by_label("Chance of a yes").fill("0.9\t0.8\t0.7\n0.1\t0.2\t0.3")
    _press(page, "Find my power")
    assert _result(page)["population"]["probabilities"] == [[0.9, 0.8, 0.7], [0.1, 0.2, 0.3]]
    _choose(page, "The groups differ by", "What my pilot data show")
    _press(page, "iris")
    _choose(page, "Role of Species", "Known groups")
    _press(page, "Find my power")
    expected = tc.Population.from_pilot("example:iris", labels="Species")
    assert _result(page)["population"]["delta"] == pytest.approx(expected.delta)


def test_a_preset_has_a_picture_and_leaves_closed_fields_alone(page):
    _open(page, "plan?target=0.9&informative=3")
    for preset, words in [
        ("A rare subtype", "5 normal features"),
        ("Three questionnaire profiles", "3 equal groups"),
        ("Many small effects", "36 normal features"),
        ("Two clear subtypes", "d = 1.3 on every feature"),
    ]:
        _press(page, preset)
        expect(page.locator("#picture")).to_contain_text(words)
    expect(page.get_by_label("Target")).to_have_value("0.9")
    page.go_back()
    expect(page.locator("#picture")).to_contain_text("36 normal features")
    expect(page.get_by_label("Features", exact=True)).to_have_value("36")


def test_a_bad_target_is_refused_at_once_beside_its_closed_field(page):
    _open(page, "plan?target=80")
    _press(page, "Find the sample size")
    expect(page.locator("#around-target + .error")).to_contain_text("“Target” must be")
    expect(page.get_by_label("Target")).to_be_focused()


def test_long_work_outlasts_a_second_enter_a_reload_and_a_lost_connection(page):
    _open(page, f"plan?{ENDLESS}")
    page.get_by_label("People in all").press("Enter")
    job = page.locator("#running").get_attribute("data-address")
    page.keyboard.press("Enter")
    page.reload()
    page.context.set_offline(True)
    expect(page.locator("#trouble")).to_contain_text("does not answer")
    page.context.set_offline(False)
    expect(page.locator("#trouble")).to_be_hidden()
    expect(page.locator("#running")).to_have_attribute("data-address", job)
    _press(page, "Cancel")
    expect(page.locator("#cancelled")).to_be_visible()


@pytest.mark.parametrize("width", [400, 1280])
def test_by_keyboard_alone_and_without_scrolling_sideways(page, width):
    page.set_viewport_size({"width": width, "height": 800})

    def tab_to(name, then="Enter", by="Tab"):
        for _ in range(60):
            page.keyboard.press(by)
            focused = "document.activeElement.ariaLabel ?? document.activeElement.textContent"
            if page.evaluate(focused) == name:
                page.keyboard.press(then)
                return _settled(page)
        pytest.fail(f"Tab never reaches {name}")

    def fits():
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        unnamed = "all => all.filter(one => !one.labels.length && !one.ariaLabel).length"
        assert not page.locator("input:not([type=hidden]), select, textarea").evaluate_all(unnamed)

    tab_to("faithful")
    tab_to("Role of waiting", then="ArrowDown")
    expect(page.locator("#account")).to_contain_text("272 rows and 1 feature")
    expect(page.get_by_label("Role of waiting")).to_be_focused()
    fits()
    tab_to("Analyse", by="Shift+Tab")
    expect(page.locator("#outcome")).to_be_focused()
    assert page.locator(".headline").bounding_box()["y"] < 300
    fits()
    _open(page, f"plan?question=power&{QUICK}")
    tab_to("Find my power")
    assert page.locator(".headline").bounding_box()["y"] < 400
    fits()
