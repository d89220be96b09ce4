"""Installed fonts for the characters that matplotlib's own font lacks, such as Chinese ones."""

from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NO_FONT = (
    "Boxes stand for characters that no installed font has. Noto Sans CJK has Chinese and Japanese."
)


def lacking(figure: "Figure") -> frozenset[str]:
    """The characters of a figure that its font cannot draw."""
    from matplotlib.font_manager import FontProperties, findfont, get_font
    from matplotlib.text import Text

    font = get_font(findfont(FontProperties()))
    used = {one for text in figure.findobj(Text) for one in text.get_text() if one.isprintable()}
    return frozenset(one for one in used if not font.get_char_index(ord(one)))


@cache
def fallbacks(characters: frozenset[str]) -> tuple[list[str], frozenset[str]]:
    """The families that have most of these characters, and the characters that none has."""
    from matplotlib import font_manager, ft2font

    covered = {}
    # Not matplotlib's own list, which misses whatever was installed after it was first run.
    for path in font_manager.findSystemFonts():
        with suppress(OSError, RuntimeError):  # a damaged font
            font = ft2font.FT2Font(path)
            # macOS has a font that draws every character, as a box.
            if font.scalable and "LastResort" not in font.family_name.replace(" ", ""):
                has = {one for one in characters if font.get_char_index(ord(one))}
                covered[path, font.family_name] = has, font.style_name == "Regular"
    families = []
    while covered and characters:
        best = max(sorted(covered), key=lambda x: (len(covered[x][0] & characters), covered[x][1]))
        if not (has := covered.pop(best)[0] & characters):
            break
        font_manager.fontManager.addfont(best[0])
        families.append(best[1])
        characters -= has
    return families, characters
