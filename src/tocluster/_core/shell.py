"""Users' text as one argument of a command."""

import os
import re
import shlex

# PowerShell stumbles over a comma at either end of a bare word.
_BARE = re.compile(r"(?!,)[\w.,:/=+-]+(?<!,)", re.ASCII)
# What a POSIX shell, cmd.exe or PowerShell acts on even between double quotes.
_LIVE = re.compile(r"""["“”„$`!\x00-\x1f]|%.*%|\\(\\|$)""")


def quote(text: str) -> str:
    """Quoted so that POSIX shells, cmd.exe and PowerShell all read `text` as it is.

    They share no way to quote a few characters, such as $. Text with those is quoted for the shell
    that started this program.

    Examples
    --------
    >>> print(quote("age,sex"), quote("blood pressure (mmHg)"), quote(";"))
    age,sex "blood pressure (mmHg)" ";"
    """
    if _BARE.fullmatch(text):
        return text
    if not _LIVE.search(text):
        return f'"{text}"'
    if os.name != "nt":
        return shlex.quote(text)
    return for_cmd(text) if "PROMPT" in os.environ else for_powershell(text)


def for_cmd(text: str) -> str:
    """A percent sign can be escaped only outside quotes, and backslashes count before a quote."""
    parts = (re.sub(r'(\\+)("|$)', r"\1\1\2", part) for part in text.split("%"))
    return "^%".join('"' + part.replace('"', '""') + '"' if part else "" for part in parts)


def for_powershell(text: str) -> str:
    """It takes curly quotes for straight ones."""
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", text) + "'"
