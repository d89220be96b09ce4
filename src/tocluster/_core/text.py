"""Users' text, made safe to show."""

import re

# Control characters, lone surrogates, and the marks that reverse the direction of writing.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    r"""Spell out what a terminal would obey instead of show: an escape becomes "\x1b"."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
