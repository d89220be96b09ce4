"""Shells, media types and fonts as they are on Windows and macOS."""

import asyncio
import mimetypes
import shlex

import httpx
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from hypothesis import given
from hypothesis import strategies as st

from tocluster._core import shell
from tocluster.reporting import figures, fonts
from tocluster.reporting.document import Chart
from tocluster.web.routes import build_app


@pytest.mark.parametrize("text", ["a b", ";", ",", "x (%)", "it's", "a&b", "@a", "年齢", r"C:\a b"])
def test_ordinary_text_gets_the_quotes_that_every_shell_takes(text):
    assert shell.quote(text) == f'"{text}"'


@given(st.text("ab \"'$`\\%!&,"))
def test_a_posix_shell_expands_nothing(text):
    quoted = shell.quote(text)
    assert shlex.split(quoted) == [text]
    assert quoted.startswith("'") or not set(text) & set("$`!")


def test_windows_shells_expand_nothing():
    assert shell.for_cmd('%PATH% "a"&b\\') == '^%"PATH"^%" ""a""&b\\\\"'
    assert shell.for_powershell("$(it's)’") == "'$(it''s)’’'"


def test_scripts_are_scripts_whatever_the_registry_says():
    mimetypes.add_type("text/plain", ".js")
    client = httpx.AsyncClient(transport=httpx.ASGITransport(build_app("token")))
    served = asyncio.run(client.get("http://127.0.0.1/token/static/app.js"))
    assert served.headers["content-type"].startswith("text/javascript")


def _font_with(character, path):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0)), pen.lineTo((500, 900)), pen.lineTo((900, 0)), pen.closePath()
    builder, glyph = FontBuilder(1000), pen.glyph()
    builder.setupGlyphOrder([".notdef", "one"])
    builder.setupCharacterMap({ord(character): "one"})
    builder.setupGlyf({".notdef": glyph, "one": glyph})
    builder.setupHorizontalMetrics({".notdef": (1000, 0), "one": (1000, 0)})
    builder.setupHorizontalHeader(ascent=900, descent=-100)
    builder.setupNameTable({"familyName": "Trial", "styleName": "Regular", "psName": "Trial"})
    builder.setupOS2(), builder.setupPost(), builder.save(path)
    return str(path)


@pytest.mark.parametrize(("name", "said"), [("年", False), ("年齢", True)])
def test_an_installed_font_draws_a_name_or_the_figure_says_that_none_can(
    tmp_path, monkeypatch, name, said
):
    installed = [_font_with("年", tmp_path / "trial.ttf")]
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", lambda: installed)
    chart = Chart("names", "", lambda figure: figure.subplots().set_yticks([0], [name]))
    assert b"#Trial-" in figures.render(chart, "svg")
    assert (fonts.NO_FONT in [text.get_text() for text in figures.draw(chart).texts]) == said
