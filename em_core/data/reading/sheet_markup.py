"""What the XML of an .xlsx or .ods sheet says and calamine does not: its extent, hidden rows and empty formulas."""

import re
import zipfile
from dataclasses import dataclass, field
from xml.etree import ElementTree

Place = tuple[int, int]
"""A row and a column, from 0."""

_ADDRESS = rb'([A-Z]{1,3})(\d{1,9})"'
_DECLARED_CORNER = re.compile(rb'<(?:\w+:)?dimension ref="\w+:' + _ADDRESS)
_CELL = rb'<(?:\w+:)?c r="' + _ADDRESS + rb"[^<>/]*>"
_FORMULA = re.compile(_CELL + rb"<(?:\w+:)?f\b[^<>]*(?:/>|>[^<]*<[^<>]*>)(?:<(?:\w+:)?v>([^<]*))?")
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row r="(\d{1,9})"[^<>]* hidden="(?:1|true)"')
_TABLE, _OFFICE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{space}:1.0}}" for space in ("table", "office"))


@dataclass(frozen=True)
class Markup:
    """`uncalculated` formulas have no result stored. `merged` has the first and last cell of each range."""

    hidden_rows: list[int] = field(default_factory=list)
    uncalculated: list[Place] = field(default_factory=list)
    merged: list[tuple[Place, Place]] = field(default_factory=list)


def extent(archive: zipfile.ZipFile, member: str, most_cells: int) -> tuple[int, int]:
    """A sheet's rows and columns. What it declares includes cells that are only formatted, so it may be too much."""
    with archive.open(member) as file:
        rows, columns = _span(_DECLARED_CORNER.findall(file.read(2**12)))
    return (rows, columns) if 0 < rows * columns <= most_cells else _span(re.findall(_CELL, archive.read(member)))


def markup(archive: zipfile.ZipFile, sheet: str, rows: int) -> Markup:
    if "content.xml" in archive.namelist():
        return _of_ods(archive, sheet, rows)
    return _of_xlsx(archive, sheet) if "xl/workbook.xml" in archive.namelist() else Markup()


def _span(addresses: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    columns = max(map(_column_number, {letters for letters, _ in addresses}), default=0)
    return max((int(row) for _, row in addresses), default=0), columns


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _of_xlsx(archive: zipfile.ZipFile, sheet: str) -> Markup:
    book, links = (ElementTree.fromstring(archive.read(f"xl/{n}")) for n in ("workbook.xml", "_rels/workbook.xml.rels"))
    ids = [value for entry in book.iterfind(".//{*}sheet") if entry.get("name") == sheet for value in entry.items()]
    wanted = {value for name, value in ids if name.endswith("}id")}
    targets = [link.attrib["Target"] for link in links if link.get("Id") in wanted]
    text = b"".join(archive.read("xl/" + target.removeprefix("/").removeprefix("xl/")) for target in targets[:1])
    formulas = _FORMULA.findall(text) if re.search(rb"[<:]f[ >]", text) else []
    # Programs that write formulas store nothing, or 0, for them all, and ask that they be calculated on opening.
    asks = any(entry.get("fullCalcOnLoad") in ("1", "true") for entry in book.iterfind("{*}calcPr"))
    results = {result for _, _, result in formulas}
    never = results <= ({b"", b"0"} if asks else {b""})
    return Markup(
        [int(row) - 1 for row in _HIDDEN_ROW.findall(text)] if b"hidden=" in text else [],
        [(int(row) - 1, _column_number(letters) - 1) for letters, row, _ in formulas if never],
    )


def _of_ods(archive: zipfile.ZipFile, sheet: str, rows: int) -> Markup:
    found, row, is_wanted = Markup(), 0, False
    with archive.open("content.xml") as file:
        for event, element in ElementTree.iterparse(file, ("start", "end")):
            if element.tag == f"{_TABLE}table":
                is_wanted = element.get(f"{_TABLE}name") == sheet
            elif event == "end" and element.tag == f"{_TABLE}table-row":
                if is_wanted:
                    end = row + int(element.get(f"{_TABLE}number-rows-repeated", 1))
                    if element.get(f"{_TABLE}visibility") in ("collapse", "filter"):
                        found.hidden_rows.extend(range(row, min(end, rows)))
                    _add_cells(found, element, row)
                    row = end
                element.clear()
    return found


def _add_cells(found: Markup, cells: ElementTree.Element, row: int) -> None:
    column = 0
    for cell in cells:
        if (span := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
            found.merged.append(((row, column), (row + span - 1, column)))
        if cell.get(f"{_TABLE}formula") and not cell.get(f"{_OFFICE}value-type") and not len(cell):
            found.uncalculated.append((row, column))
        column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
