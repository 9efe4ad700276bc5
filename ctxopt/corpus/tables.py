"""Reads a column of texts from CSV, TSV, JSON Lines and Parquet. Each row is a document."""

import csv
import json
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from ctxopt.corpus.chunks import NEW_DOCUMENT, Chunk, break_long_lines, gather
from ctxopt.corpus.formats import TEXT
from ctxopt.corpus.parquet import parquet_records
from ctxopt.corpus.sentences import Damage
from ctxopt.corpus.settings import Reading
from ctxopt.errors import CtxoptError, unknown
from ctxopt.files import MAX_LINE_LENGTH, read_lines

_DELIMITERS = "\t,;|"
_MAX_TITLE_ROWS = 20  # above the header


Cells = Iterator[tuple[int, object] | Damage]
"""The values of one column, each with the number of its row's first line."""


def read_table(cells: Callable[..., Cells], path: Path, reading: Reading) -> Iterator[Chunk]:
    """Yield the column of texts, which one of this module's readers of cells finds."""
    column = cells(path, reading.encoding, reading.text_column)
    texts = (cell if isinstance(cell, Damage) else as_text(*cell) for cell in column)
    parts = (text if isinstance(text, Damage) else f"{NEW_DOCUMENT}{text}\n" for text in texts)
    for chunk in gather(path, TEXT, parts):
        text = chunk.text.replace(b"\r", b"\n").replace(b"\0", b" ")
        yield chunk._replace(text=break_long_lines(text))


def _find(column: str | None, names: Sequence[str]) -> int | None:
    """Return the place of a column's name, which may differ in case."""
    if column in names:
        return names.index(column)
    folded = [name.strip().casefold() for name in names]
    wanted = (column or "").strip().casefold()
    return folded.index(wanted) if wanted and wanted in folded else None


def _no_such_column(path: Path, column: str | None, names: Sequence[str]) -> CtxoptError:
    shown = [name[:30] for name in names[:20]]
    if column is not None:
        return unknown("column", column, shown, str(path))
    return CtxoptError(
        f"{path} is a table with the columns {', '.join(map(repr, shown))}. Name the one that has "
        "the text with --text-column. In CSV or TSV without a header, give its number."
    )


def delimited_cells(path: Path, encoding: str, column: str | None) -> Cells:
    """Yield a column of CSV or TSV, given by its name in the header, or by its number."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    lines = [line for _, line in islice(read_lines(path, encoding), _MAX_TITLE_ROWS + 1)]
    if not any(line.strip() for line in lines):
        return
    delimiter, header_line, names, place = _header(path, lines, column)
    is_quoted = delimiter != "\t" or _follows_csv_quoting(path, encoding)
    for line, row in _rows(path, encoding, delimiter, is_quoted, header_line):
        cells = [cell.strip() for cell in row]
        if cells == names and header_line:  # files joined with `cat` repeat their headers
            continue
        if len(cells) < len(names) and not any(cells):  # a blank line
            continue
        if any(cells[len(names) :]) or len(cells) <= place:
            reason = f"expected {len(names)} cells separated by {delimiter!r}, found {len(cells)}"
            yield Damage(line, reason)
        else:
            yield line, cells[place]


def _header(path: Path, lines: list[str], column: str | None) -> tuple[str, int, list[str], int]:
    """Return the delimiter, the header's line (0 for none), its cells, and the text's place."""

    def split(line: str, delimiter: str) -> list[str]:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        return [cell.strip() for cell in cells]

    def fewest_cells(delimiter: str) -> int:
        return min(min(len(split(line, delimiter)), 2) for line in lines if line.strip())

    # The likeliest delimiter is one that every line has, and then one that the first line has.
    first = next(line for line in lines if line.strip() and not line.startswith("sep="))
    delimiters = sorted(_DELIMITERS, key=lambda mark: (-fewest_cells(mark), mark not in first))
    if column and column.isdecimal():
        cells = split(first, delimiters[0])
        if 1 <= int(column) <= len(cells):
            return delimiters[0], 0, cells, int(column) - 1
    for number, line in enumerate(lines, 1):
        for delimiter in delimiters:
            names = split(line, delimiter)
            if (place := _find(column, names)) is not None:
                return delimiter, number, names, place
    raise _no_such_column(path, column, split(first, delimiters[0]))


def _rows(
    path: Path, encoding: str, delimiter: str, is_quoted: bool, skipped_lines: int = 0
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with the number of its first line."""
    lines = (line + "\n" for _, line in islice(read_lines(path, encoding), skipped_lines, None))
    rows = csv.reader(
        lines,
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = skipped_lines + 1
    try:
        for row in rows:
            yield line, row
            line = skipped_lines + rows.line_num + 1
    except csv.Error as error:
        raise _BadQuotes(
            f"{path}, line {line}: a quoted cell does not end as CSV requires ({error}). "
            "A quotation mark inside one must be doubled."
        ) from None


class _BadQuotes(CtxoptError):
    """A file does not follow CSV's rules for quotation marks."""


def _follows_csv_quoting(path: Path, encoding: str) -> bool:
    """Return whether a TSV file quotes its cells. In many, a quotation mark is only text."""
    try:
        cells = (cell for _, row in _rows(path, encoding, "\t", True) for cell in row)
        return not any("\n" in cell and "\t" in cell for cell in cells)  # rows taken for a cell
    except _BadQuotes:
        return False


def json_cells(path: Path, encoding: str, column: str | None) -> Cells:
    """Yield a field of the object on each line."""
    key = None
    for number, line in read_lines(path, encoding):
        if not (line := line.strip("\ufeff \t")):
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            if key is None:
                raise CtxoptError(
                    f"{path} is not JSON Lines: line {number} is not a whole object. "
                    "`jq -c '.[]'` turns a JSON list into one object a line."
                )
            yield Damage(number, "the line is not a JSON object")
            continue
        if key is None:
            names = list(record)
            if (place := _find(column, names)) is None:
                raise _no_such_column(path, column, names)
            key = names[place]
        yield (number, record[key]) if key in record else Damage(number, f"no {key!r}")


def parquet_cells(path: Path, encoding: str, column: str | None) -> Cells:
    """Yield a column of a Parquet file."""

    def text_column(names: list[str]) -> list[str]:
        if (place := _find(column, names)) is None:
            raise _no_such_column(path, column, names)
        return [names[place]]

    for number, record in enumerate(parquet_records(path, text_column), 1):
        (value,) = record.values()
        yield number, value


def as_text(line: int, value: object) -> str | Damage:
    """Return the text of a cell, which may be missing, or a list of tokens."""
    if value is None or value != value:  # pandas writes NaN for a missing text
        return ""
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(token, str) for token in value):
        return " ".join(value)
    return Damage(line, f"the column holds {repr(value)[:40]}, which is not text")
