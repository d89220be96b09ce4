"""The manual's examples run, those of released manuals too, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def _blocks(text):
    return re.findall(r"^```(python|bash|toml)\n(.*?)^```", text, flags=re.S | re.M)


PROGRAMS = {page.name: _blocks(page.read_text(encoding="utf-8")) for page in PAGES}
RELEASED = (ROOT / "tests" / "fixtures" / "released" / "manual.md").read_text(encoding="utf-8")
for section in RELEASED.split("\n## ")[1:]:
    name = section.partition("\n")[0] + ".md"
    if not set(_blocks(section)) <= set(PROGRAMS.get(name, ())):
        PROGRAMS[f"0.1.0 {name}"] = _blocks(section)


@pytest.mark.parametrize("page", [page for page in PROGRAMS if PROGRAMS[page]])
def test_the_examples_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in PROGRAMS[page]:
        if language == "python":
            exec(compile(code, page, "exec"), names)
        elif language == "bash":
            for line in code.replace("\\\n", " ").splitlines():
                if words := shlex.split(line, comments=True):
                    ran = cli(*words[1:])
                    assert (words[0], ran.status) == ("tocluster", 0), f"{line}\n{ran.err}"
        elif named := re.match(r"# (\S+\.toml)\n", code):
            Path(named[1]).write_text(code, encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), flags=re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
