"""Reads the values of an .xlsx workbook with calamine, which ignores how cells look."""

import re
import zipfile
import zlib
from pathlib import Path
from typing import IO
from xml.parsers import expat

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ctxopt.errors import CtxoptError

# calamine takes memory for every cell up to the last row and column that have a value.
MAX_CELLS = 2_000_000
MAX_CELLS_A_VALUE = 20  # lets a full sheet be larger

_SHEET_PART = re.compile(r".*worksheets/[^/]*\.xml", re.IGNORECASE)
_ADDRESS = re.compile(r"([A-Z]{1,3})([0-9]{1,10})")


def read_sheets(path: Path) -> dict[str, list[tuple[int, list[str]]]]:
    """Return each visible sheet's rows that hold something, with their numbers."""
    try:
        with zipfile.ZipFile(path) as archive:
            for name in filter(_SHEET_PART.fullmatch, archive.namelist()):
                with archive.open(name) as part:
                    _check_extent(path, part)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            return {
                sheet.name: _rows(book, sheet.name)
                for sheet in book.sheets_metadata
                if (sheet.typ, sheet.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
            }
    except (CalamineError, zipfile.BadZipFile, zlib.error, expat.ExpatError, OSError) as error:
        raise CtxoptError(f"{path} is not a readable spreadsheet ({error}).") from None


def _rows(book: CalamineWorkbook, name: str) -> list[tuple[int, list[str]]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = enumerate(sheet.to_python(skip_empty_area=False), 1)
    return [(number, list(map(_text, row))) for number, row in rows if row.count("") < len(row)]


def _text(value: object) -> str:
    """Return a value as it was typed. A sheet keeps whole numbers as floats."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _check_extent(path: Path, sheet: IO[bytes]) -> None:
    """Refuse a sheet whose values lie so far apart that the cells between would fill memory."""
    address, values = "", 0
    lowest = rightmost = (0, "")

    def note(tag: str, attributes: dict[str, str]) -> None:
        nonlocal address, values, lowest, rightmost
        name = tag.rpartition(":")[2]
        if name == "c":
            address = attributes.get("r", "")
        elif name in ("v", "is") and (place := _ADDRESS.fullmatch(address)):
            values += 1
            lowest = max(lowest, (int(place[2]), address))
            rightmost = max(rightmost, (_column_number(place[1]), address))

    parser = expat.ParserCreate()
    parser.StartElementHandler = note
    parser.ParseFile(sheet)
    if lowest[0] * rightmost[0] > max(MAX_CELLS, MAX_CELLS_A_VALUE * values):
        far = " and ".join(dict.fromkeys([lowest[1], rightmost[1]]))
        raise CtxoptError(
            f"{path} has {values:,} values in a sheet, but they reach as far as {far}. Delete what "
            f"lies outside the table. A nearly empty sheet is limited to {MAX_CELLS:,} cells."
        )


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))
