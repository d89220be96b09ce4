"""The page's journeys in Firefox, which the test suite's driver cannot steer.

    python -m benchmarks.firefox [FOLDER_FOR_SCREENSHOTS]

It needs Firefox on the path, as Debian's firefox-esr is. It prints each step that held.
"""

import csv
import json
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from marionette_driver import By, Wait
from marionette_driver.errors import NoSuchElementException, StaleElementException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

import tocluster as tc


class Page:
    def __init__(self, browser, downloads, pictures):
        self.browser, self.downloads, self.pictures = browser, downloads, pictures

    def until(self, condition):
        passing = NoSuchElementException, StaleElementException
        return Wait(self.browser, 90, ignored_exceptions=passing).until(lambda _: condition())

    def find(self, selector):
        return self.until(lambda: self.browser.find_element(By.CSS_SELECTOR, selector))

    def settle(self):
        busy = "#form[aria-busy], #running"
        self.until(lambda: not self.browser.find_elements(By.CSS_SELECTOR, busy))

    def click(self, selector):
        self.find(selector).click()
        self.settle()

    def shows(self, selector, text):
        self.until(lambda: text in self.find(selector).text)

    def holds(self, selector, value):
        self.until(lambda: self.find(selector).get_property("value") == value)

    def download(self, name):
        self.click(f"a[href$='/{name}']")
        path = self.downloads / name
        self.until(lambda: path.exists() and not list(self.downloads.glob("*.part")))
        content = path.read_text(encoding="utf-8-sig")
        path.unlink()
        return content

    def look(self, name):
        self.until(lambda: self.find("article img").get_property("naturalWidth"))
        if self.pictures:
            picture = self.browser.screenshot(format="binary", full=False)
            (Path(self.pictures) / f"firefox-{name}.png").write_bytes(picture)


def _analysis(page, folder):
    cells = [["id", "note", "größe", "b", "later"]]
    for i in range(60):
        size, b = f"{i % 2 * 9 + i % 7 / 10:.2f}", f"{i % 13}.50"
        cells.append([f"{i:03}", f'say "{i}", 1/2', size, "NA" if i == 5 else b, str(i * i % 41)])
    upload = folder / "my data.csv"
    with upload.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(cells)
    page.find("#upload-file").send_keys(str(upload))
    role = "[aria-label='Role of later']"
    page.click(f"{role} [value=outcome]")
    page.click("#go")
    expected = tc.analyze(upload, outcomes="later", resamples=0)
    assert json.loads(page.download("result.json"))["labels"] == expected.labels.tolist()
    headline = page.find(".headline").text
    page.look("analysis")
    yield "An upload with an outcome gives the library's clusters"
    assert [row[:5] for row in csv.reader(page.download("rows.csv").splitlines())] == cells
    yield "The download equals the upload, cell for cell"
    page.browser.refresh()
    page.holds(role, "outcome")
    page.shows(".headline", headline)
    yield "A reload keeps the file, the edit and the result"
    page.click("#task-classes")
    page.find("#field-k").send_keys("1-2" + Keys.ENTER)
    page.shows(".headline", "classes")
    page.browser.go_back()
    page.shows(".headline", headline)
    assert page.find("#task-analyze").is_selected()
    yield "Classes are fitted, and Back returns to the clusters"
    page.find("[data-reuse]").click()
    page.shows("#model", "Model of")
    page.find("#upload-file").send_keys(str(upload))
    page.click("#go")
    assert json.loads(page.download("result.json"))["labels"] == expected.labels.tolist()
    yield "The model assigns a new file"


def _planning(page):
    page.find("nav [data-journey=plan]").click()
    page.find("#field-effects").clear()
    page.find("#field-effects").send_keys("1.6" + Keys.ENTER + Keys.ENTER)
    answer = f"You need {tc.sample_size(tc.Population(n_features=10, effects=1.6)).n} "
    page.shows(".headline", answer)
    assert not page.browser.find_elements(By.CSS_SELECTOR, "#stale, #cancelled")
    page.look("plan")
    yield "Enter, pressed twice just after typing, gives the library's plan"
    page.click("#question-delta")
    page.click("#go")
    page.shows(".headline", "With 120 observations")
    page.browser.refresh()
    page.browser.go_back()
    page.shows(".headline", answer)
    page.holds("#field-effects", "1.6")
    yield "After another question and a reload, Back returns to that plan and its numbers"


def main(pictures=None):
    command = [sys.executable, "-m", "tocluster", "app", "--no-browser"]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app,
    ):
        downloads = Path(folder) / "downloads"
        downloads.mkdir()
        saving = {"folderList": 2, "dir": str(downloads), "alwaysOpenPanel": False}
        try:
            browser = Marionette(
                bin=shutil.which("firefox-esr") or shutil.which("firefox"),
                app="fxdesktop",
                port=port,
                headless=True,
                prefs={f"browser.download.{name}": value for name, value in saving.items()},
                gecko_log=str(Path(folder) / "firefox.log"),
            )
            try:
                print("Firefox", browser.start_session()["browserVersion"])
                browser.set_window_rect(width=1280, height=1000)
                browser.navigate(app.stdout.readline().strip())
                page = Page(browser, downloads, pictures)
                for journey in _analysis(page, Path(folder)), _planning(page):
                    for step in journey:
                        print("-", step, flush=True)
            finally:
                browser.cleanup()
        finally:
            app.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
