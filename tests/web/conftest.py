"""A real server in its own process, and a real browser."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from tocluster.web.form import Form
from tocluster.web.memory import Upload, Uploads
from tocluster.web.pages import JOURNEYS

expect.set_options(timeout=20_000)


@contextmanager
def _launched(scratch, *arguments):
    folders = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch))
    command = [sys.executable, "-m", "tocluster", "app", *arguments, "--no-browser"]
    options = {"stdout": subprocess.PIPE, "text": True, "cwd": scratch}
    with subprocess.Popen(command, env=os.environ | folders, **options) as process:
        try:
            process.address, process.scratch = process.stdout.readline().strip(), scratch
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """`tocluster app`, with its `.address`, and the `.scratch` folder that is its only one."""
    with _launched(tmp_path_factory.mktemp("server")) as process:
        yield process


@pytest.fixture
def launched(tmp_path):
    """Another launch of `tocluster app ARGUMENTS`."""
    return partial(_launched, tmp_path)


@pytest.fixture
def journey(tmp_path, monkeypatch):
    """A task's form without a server. Its `files` are uploads of those in the working folder."""
    monkeypatch.chdir(tmp_path)
    uploads = Uploads(8)

    def filled(name, entries=(), **files):
        found = {entry: Upload(path, Path(path).read_bytes()) for entry, path in files.items()}
        keys = {entry: uploads.add(upload.key, upload) for entry, upload in found.items()}
        return JOURNEYS[name](Form(dict(entries) | keys), uploads)

    return filled


@pytest.fixture(scope="session")
def clinic():
    """Two groups of patients, with a covariate, an outcome and survival."""
    rng, n = np.random.default_rng(0), 90
    ill = np.arange(n) % 3 == 0
    return pd.DataFrame(
        {
            "patient": [f"{i:04}" for i in range(n)],
            "age": rng.integers(30, 80, n),
            "glucose, fasting": (rng.normal(5, 0.5, n) + 3 * ill).round(2),
            "it's": (rng.normal(38, 3, n) + 18 * ill).round(1),
            "вес": rng.normal(70, 9, n).round(1),
            "fatigue": (rng.normal(40, 9, n) + 9 * ill).round(1),
            "days": rng.exponential(900 / (1 + ill)).round() + 1,
            "status": rng.choice(["alive", "dead", "moved"], n),
        }
    )


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or playwright.chromium.executable_path
        if not Path(path).exists():
            pytest.skip("no Chromium: install Debian's chromium, or run `playwright install`")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, server):
    """The page. It may ask no other host for anything, nor break its security policy."""
    context = browser.new_context(
        viewport={"width": 1280, "height": 900}, permissions=["clipboard-read", "clipboard-write"]
    )
    page, asked, faults = context.new_page(), [], []
    page.set_default_timeout(20_000)
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
    page.goto(server.address)
    yield page
    context.close()
    assert asked and all(url.startswith((server.address, "data:")) for url in asked)
    assert not faults
