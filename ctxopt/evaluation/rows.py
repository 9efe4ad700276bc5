"""Reads a text table or a spreadsheet into rows of cells."""

import csv
import re
import zipfile
from pathlib import Path
from typing import NamedTuple

from ctxopt.errors import CtxoptError
from ctxopt.files import read_lines

_DELIMITERS = "\t;,| "
_NUMBER = re.compile(r"[+\-−]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]+)?")


class Row(NamedTuple):
    """The cells of one row, and the line at which it starts."""

    line: int
    cells: list[str]  # stripped, and without empty ones at the end

    def cell(self, column: int) -> str:
        """Return a cell, or "" if the row ends before it."""
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> int:
        """The number of cells that are not empty."""
        return sum(map(bool, self.cells))


def is_number(cell: str) -> bool:
    """Return whether a cell is a number, with a decimal point or a decimal comma."""
    return bool(_NUMBER.fullmatch(cell))


def to_number(cell: str) -> float:
    """Return the value of a cell that `is_number`."""
    return float(cell.replace(",", ".").replace("−", "-"))


def read_rows(path: Path, encoding: str) -> list[Row]:
    """Return the rows that hold something, less those that start with `#`."""
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return _sheet_rows(path)
    lines = [
        "" if line.lstrip().startswith(("#", "sep=")) else line
        for _, line in read_lines(path, encoding)
    ]
    readings = [_split(lines, delimiter) for delimiter in _DELIMITERS]
    wide = [[row for row in rows if row.filled >= 3] for rows, _ in readings]
    fits = [sum(any(map(is_number, row.cells)) for row in rows) for rows in wide]
    fits = fits if any(fits) else list(map(len, wide))
    # Later delimiters also occur inside cells, so the first that fits most rows is the one.
    chosen = next(index for index, fit in enumerate(fits) if 2 * fit >= max(fits))
    rows, broken_line = readings[chosen]
    if broken_line:
        raise CtxoptError(f"{path}, line {broken_line}: a quoted cell is not closed.")
    return rows


def _split(lines: list[str], delimiter: str) -> tuple[list[Row], int]:
    """Return the rows, and the line of a quote that swallowed the rest of the file, or 0."""
    if delimiter == " ":
        lines = [" ".join(line.split()) for line in lines]
    reader = csv.reader(
        [f"{line}\n" for line in [*lines, "end"]], delimiter=delimiter, skipinitialspace=True
    )
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(_row(line, cells))
            line = reader.line_num + 1
    except csv.Error:
        rows.append(Row(line, []))
    last = rows.pop()
    return [row for row in rows if row.cells], 0 if last.cells == ["end"] else last.line


def _row(line: int, cells: list[str]) -> Row:
    stripped = [cell.strip().strip("\ufeff\u200b") for cell in cells]
    while stripped and not stripped[-1]:
        stripped.pop()
    return Row(line, stripped)


def _sheet_rows(path: Path) -> list[Row]:
    import openpyxl  # slow to import, and few benchmarks are spreadsheets

    try:
        book = openpyxl.load_workbook(path, data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, OSError) as error:
        raise CtxoptError(f"{path} is not a readable spreadsheet ({error}).") from None
    sheets = {}
    for sheet in book.worksheets:
        rows = [
            _row(line, ["" if value is None else str(value) for value in values])
            for line, values in enumerate(sheet.iter_rows(values_only=True), 1)
        ]
        if sheet.sheet_state == "visible" and any(row.filled >= 3 for row in rows):
            sheets[sheet.title] = [r for r in rows if r.cells and not r.cells[0].startswith("#")]
    if len(sheets) > 1:
        raise CtxoptError(
            f"{path} has several sheets with tables ({', '.join(sheets)}). "
            "Save the one with the benchmark by itself."
        )
    return next(iter(sheets.values()), [])
