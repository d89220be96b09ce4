"""A real server in its own process, and a real browser."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)  # a first run compiles


@contextmanager
def _launched(scratch):
    folders = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch))
    command = [sys.executable, "-m", "tocluster", "app", "--no-browser"]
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
    page.set_default_timeout(30_000)
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
    page.goto(server.address)
    yield page
    context.close()
    assert asked and all(url.startswith((server.address, "data:")) for url in asked)
    assert not faults
