"""Reads a text table or a spreadsheet into rows of cells."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import dropwhile, pairwise
from pathlib import Path
from typing import NamedTuple

from ctxopt.errors import CtxoptError, unknown
from ctxopt.evaluation.list_markers import without_markers
from ctxopt.evaluation.sheets import read_sheets
from ctxopt.files import read_lines
from ctxopt.words import normalise

_DELIMITERS = "\t;,| :"
_NO_ROW = re.compile(r"\s*(sep=|```\w*\s*$)")
_COMMENT = re.compile(r"\s*#(?!N/A|(DIV/0|NUM|REF|VALUE)!|NAME\?)")  # not a spreadsheet's error
_NAME_ENDING = re.compile(r"(?<=\w)\.$|(?<=\d)\.0+$")
_MISSING = re.compile(r"|#?N/A|<?NA>?|NaN|nan|n/a|[-–.?]")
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


def is_missing(cell: str) -> bool:
    """Return whether a cell is empty, or has what programs and people write for no value."""
    return bool(_MISSING.fullmatch(cell))


def to_number(cell: str) -> float:
    """Return the value of a cell that `is_number`."""
    return float(cell.replace(",", ".").replace("−", "-"))


def is_sheet(path: Path) -> bool:
    """Return whether a file is a spreadsheet."""
    return path.suffix.lower() in (".xlsx", ".xlsm")


def read_rows(path: Path, encoding: str, min_cells: int = 3, *, quoted: bool = True) -> list[Row]:
    """Return the rows of a table of words, without `#` comments and the markers of a list.

    The delimiter is the first that gives many rows `min_cells` cells. Where that is 3, as for
    ratings, one of the cells should be a number, unless few rows have any.
    """
    if is_sheet(path):
        rows = [row for row in sheet_rows(path, min_cells) if not _COMMENT.match(row.cells[0])]
        firsts = without_markers([row.cells[0] for row in rows], is_cell=True)
        return [
            Row(line, [first, *cells[1:]])
            for first, (line, cells) in zip(firsts, rows, strict=True)
        ]
    lines = ["" if _COMMENT.match(line) else line for line in table_lines(path, encoding)]
    lines = without_markers(lines)
    readings = [split_rows(lines, delimiter, quoted=quoted) for delimiter in _DELIMITERS]
    wide = [[row for row in rows if row.filled >= min_cells] for rows, _ in readings]
    fits = [sum(any(map(is_number, row.cells)) for row in rows) for rows in wide]
    if min_cells != 3 or 2 * max(fits) < max(map(len, wide)):
        fits = list(map(len, wide))
    # Later delimiters also occur inside cells, so the first that fits most rows is the one.
    chosen = next(index for index, fit in enumerate(fits) if 2 * fit >= max(fits))
    rows, broken_line = readings[chosen]
    if broken_line:
        raise CtxoptError(f"{path}, line {broken_line}: a quoted cell is not closed.")
    return rows


def table_lines(path: Path, encoding: str) -> list[str]:
    """Return a file's lines, with Excel's `sep=` line and Markdown's code fences left blank."""
    return ["" if _NO_ROW.match(line) else line for _, line in read_lines(path, encoding)]


def one_spelling_each(names: Iterable[str]) -> list[str]:
    """Return the names of categories, each spelled as it first was.

    Case, the width of letters, a final full stop and the `.0` of a whole number make no other name.
    """
    first: dict[str, str] = {}
    spelled = []
    for name in names:
        key = _NAME_ENDING.sub("", normalise(unicodedata.normalize("NFKC", name)))
        spelled.append(first.setdefault(key, unicodedata.normalize("NFC", name)))
    return spelled


def without_titles(rows: list[Row]) -> list[Row]:
    """Return the rows from the first that has two or more cells."""
    return list(dropwhile(lambda row: row.filled < 2, rows))


def column_name(column: int, header: Row | None) -> str:
    """Return a column's number as users count, and its header if it has one."""
    label = header.cell(column) if header else ""
    return f"column {column + 1}" + (f" ({label})" if label else "")


def named_columns(path: Path, columns: str, rows: list[Row], form: str) -> list[int]:
    """Return the columns that a user names, by number or by their label in the first row.

    `form` says which are expected, as in `WORD,WORD,SCORE[,CLASS]`.
    """
    width = max(len(row.cells) for row in rows)
    labels = [cell.lower() for cell in rows[0].cells]
    found = []
    for name in map(str.strip, columns.split(",")):
        if name.isdecimal() and 1 <= int(name) <= width:
            found.append(int(name) - 1)
        elif name and name.lower() in labels:
            found.append(labels.index(name.lower()))
        else:
            choices = [*filter(None, rows[0].cells), f"1 to {width}"]
            raise unknown("column", name, choices, str(path))
    needed = form.partition("[")[0].count(",") + 1
    if not needed <= len(found) <= form.count(",") + 1 or len(set(found)) < len(found):
        raise CtxoptError(f"The columns {columns!r} are not {form}.")
    return found


def split_rows(lines: list[str], delimiter: str, *, quoted: bool = True) -> tuple[list[Row], int]:
    """Return the rows, and the line of a quote that swallowed the rest of the file, or 0."""
    if delimiter == " ":
        lines = [" ".join(line.split()) for line in lines]
    reader = csv.reader(
        [f"{line}\n" for line in [*lines, "end"]],
        delimiter=delimiter,
        skipinitialspace=True,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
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


def split_texts(lines: list[str], delimiter: str) -> tuple[list[Row], int]:
    """Return what `split_rows` does. In TSV, a quotation mark that joins rows is only text."""
    rows, broken_line = split_rows(lines, delimiter)
    spans = pairwise([*(row.line - 1 for row in rows), len(lines)])
    tabbed = (sum("\t" in line.strip() for line in lines[start:end]) for start, end in spans)
    if delimiter == "\t" and (broken_line or any(count > 1 for count in tabbed)):
        return split_rows(lines, delimiter, quoted=False)
    return rows, broken_line


def usual_width(rows: list[Row]) -> int:
    """Return the commonest number of cells. In a tie, rows of one cell are titles."""
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width > 1), default=0)


def _row(line: int, cells: list[str]) -> Row:
    stripped = [cell.strip().strip("\ufeff\u200b") for cell in cells]
    while stripped and not stripped[-1]:
        stripped.pop()
    return Row(line, stripped)


def sheet_rows(path: Path, min_cells: int) -> list[Row]:
    """Return the rows that hold something, of the sheet in which one has `min_cells` cells."""
    sheets = {}
    for name, numbered in read_sheets(path).items():
        rows = [_row(line, cells) for line, cells in numbered]
        if any(row.filled >= min_cells for row in rows):
            sheets[name] = [row for row in rows if row.cells]
    if len(sheets) > 1:
        raise CtxoptError(
            f"{path} has several sheets with tables ({', '.join(sheets)}). "
            "Save the one with the benchmark by itself."
        )
    return next(iter(sheets.values()), [])
