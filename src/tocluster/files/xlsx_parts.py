"""What calamine does not tell of an .xlsx file: how far its cells reach, and which are hidden."""

import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from tocluster.files import limits

_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d+)"')
_FILLED = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]{1,3})(\d+)"[^>/]*><(?:\w+:)?(?:v>|is>|f[ >])')
_HIDDEN = re.compile(rb"<(?:\w+:)?(row|col) [^>]*hidden=\"(?:1|true)\"[^>]*>")


def check_size(archive: zipfile.ZipFile) -> None:
    """Refuse, before anything is loaded, what would not fit in memory."""
    limits.check_bytes(sum(part.file_size for part in archive.infolist()), unpacked=True)
    for name in filter(re.compile(r"xl/worksheets/[^/]*\.xml").fullmatch, archive.namelist()):
        with archive.open(name) as part:
            end = _DIMENSION.search(part.read(4096))
        if end and int(end[2]) * _column_number(end[1]) > limits.MAX_CELLS:
            # A cell that only has a format counts towards the dimension, but takes no memory.
            letters, last = {b"A"}, 1
            for piece in _pieces(archive, name):
                cells = _FILLED.findall(piece)
                letters.update(column for column, _ in cells)
                last = int(cells[-1][1]) if cells else last
            widest = max(letters, key=_column_number)
            advice = f"A sheet reaches cell {widest.decode()}{last}: delete what is unused."
            limits.check_cells(last, _column_number(widest), advice)


def hidden_in(archive: zipfile.ZipFile, sheet: str) -> tuple[set[int], set[int]]:
    """A sheet's hidden rows and hidden columns, counted from 1."""
    rows: set[int] = set()
    columns: set[int] = set()
    for piece in _pieces(archive, part) if (part := _part_of(archive, sheet)) else ():
        for tag in _HIDDEN.finditer(piece) if b"hidden=" in piece else ():
            at = {key: int(x) for key, x in re.findall(rb' (r|min|max)="(\d{1,7})"', tag[0])}
            if tag[1] == b"row":
                rows.add(at.get(b"r", 0))
            else:
                columns.update(range(at.get(b"min", 0), min(at.get(b"max", 0), 16_384) + 1))
    return rows, columns


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str | None:
    book, links = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
    if not {book, links} <= {*archive.namelist()}:
        return None
    targets = {
        x.get("Id"): x.get("Target", "") for x in ElementTree.fromstring(archive.read(links))
    }
    for entry in ElementTree.fromstring(archive.read(book)).iterfind(".//{*}sheet"):
        for key, link in entry.items() if entry.get("name") == sheet else ():
            if key.endswith("}id") and link in targets:
                return "xl/" + targets[link].removeprefix("/").removeprefix("xl/")
    return None


def _pieces(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """A part's bytes, in pieces that overlap by more than a tag."""
    with archive.open(name) as part:
        end = b""
        while piece := part.read(1 << 22):
            yield end + piece
            end = piece[-500:]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * int(26**i) for i, letter in enumerate(reversed(letters)))
