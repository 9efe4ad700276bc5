"""Reads a column of texts from CSV, TSV, JSON and Parquet. Each row is a document."""

import csv
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from ctxopt.corpus.chunks import NEW_DOCUMENT, Chunk, break_long_lines, gather
from ctxopt.corpus.cleaning import clean_cell, cleans
from ctxopt.corpus.formats import TEXT
from ctxopt.corpus.json_records import json_records, keys_of
from ctxopt.corpus.parquet import parquet_records
from ctxopt.corpus.sentences import Damage
from ctxopt.corpus.settings import Reading
from ctxopt.errors import CtxoptError, unknown
from ctxopt.files import MAX_LINE_LENGTH, read_lines

_DELIMITERS = "\t,;|"
_MAX_TITLE_ROWS = 20  # above the header
_BEIR_ID, _BEIR_TITLE, _BEIR_TEXT = "_id", "title", "text"

Cells = Iterator[tuple[int, object] | Damage]
"""The values of one column, or tuples of those of several, each with its row's first line."""


def read_table(
    cells: Callable[..., Cells], path: Path, reading: Reading, mended: Counter[str]
) -> Iterator[Chunk]:
    """Yield the column of texts, which one of this module's readers of cells finds."""
    column = cells(path, reading.encoding, reading.text_column)
    texts = (cell_text(cell, reading, mended) for cell in column)
    parts = (text if isinstance(text, Damage) else f"{NEW_DOCUMENT}{text}\n" for text in texts)
    for chunk in gather(path, TEXT, parts):
        text = chunk.text.replace(b"\r", b"\n").replace(b"\0", b" ")
        yield chunk._replace(text=break_long_lines(text))


def cell_text(
    cell: tuple[int, object] | Damage, reading: Reading, mended: Counter[str]
) -> str | Damage:
    """Return the text of a row, as it is trained on and searched."""
    text = cell if isinstance(cell, Damage) else as_text(*cell)
    if isinstance(text, Damage) or not cleans(reading):
        return text
    return clean_cell(text.replace("\0", " "), reading.language, mended)


def _find(column: str | None, names: Sequence[str]) -> int | None:
    """Return the place of a column's name, which may differ in case."""
    if column in names:
        return names.index(column)
    folded = [name.strip().casefold() for name in names]
    wanted = (column or "").strip().casefold()
    return folded.index(wanted) if wanted and wanted in folded else None


def _find_all(column: str | None, names: Sequence[str]) -> list[int]:
    """Return the place of a column, or else of each that it lists with commas, or else none."""
    if (whole := _find(column, names)) is not None:
        return [whole]
    places = [_find(name or None, names) for name in (column or "").split(",")]
    return [] if None in places else [place for place in places if place is not None]


def _keys(path: Path, column: str | None, names: Sequence[str]) -> list[str]:
    """Return the keys of a record that `column` names. BEIR's title and text need no naming."""
    if column is None and _is_beir(names):
        return [_BEIR_TITLE, _BEIR_TEXT]
    if not (places := _find_all(column, names)):
        raise _no_such_column(path, column, names)
    return [names[place] for place in places]


def _is_beir(names: Sequence[str]) -> bool:
    return _BEIR_ID in names and _BEIR_TEXT in names


def _one_or_several(values: Sequence[object]) -> object:
    return values[0] if len(values) == 1 else tuple(values)


def _no_such_column(path: Path, column: str | None, names: Sequence[str]) -> CtxoptError:
    shown = [name[:30] for name in names[:20]]
    if column is not None:
        missing = (name for name in column.split(",") if _find(name, names) is None)
        return unknown("column", next(missing, column), shown, str(path))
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
    delimiter, header_line, names, places = _header(path, lines, column)
    is_quoted = delimiter != "\t" or _follows_csv_quoting(path, encoding)
    for line, row in _rows(path, encoding, delimiter, is_quoted, header_line):
        cells = [cell.strip() for cell in row]
        if cells == names and header_line:  # files joined with `cat` repeat their headers
            continue
        if len(cells) < len(names) and not any(cells):  # a blank line
            continue
        if any(cells[len(names) :]) or len(cells) <= max(places):
            reason = f"expected {len(names)} cells separated by {delimiter!r}, found {len(cells)}"
            yield Damage(line, reason)
        else:
            yield line, _one_or_several([cells[place] for place in places])


def _header(
    path: Path, lines: list[str], column: str | None
) -> tuple[str, int, list[str], list[int]]:
    """Return the delimiter, the header's line (0 for none), its cells, and the text's places."""

    def split(line: str, delimiter: str) -> list[str]:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        return [cell.strip() for cell in cells]

    def fewest_cells(delimiter: str) -> int:
        return min(min(len(split(line, delimiter)), 2) for line in lines if line.strip())

    # The likeliest delimiter is one that every line has, and then one that the first line has.
    first = next(line for line in lines if line.strip() and not line.startswith("sep="))
    delimiters = sorted(_DELIMITERS, key=lambda mark: (-fewest_cells(mark), mark not in first))
    numbers = (column or "").split(",")
    if all(map(str.isdecimal, numbers)):
        cells = split(first, delimiters[0])
        if all(1 <= int(number) <= len(cells) for number in numbers):
            return delimiters[0], 0, cells, [int(number) - 1 for number in numbers]
    for number, line in enumerate(lines, 1):
        # Under another delimiter, the header `title,body` would pass for one column of that name.
        places = {mark: _find_all(column, split(line, mark)) for mark in delimiters}
        delimiter = max(delimiters, key=lambda mark: len(places[mark]))
        if places[delimiter]:
            return delimiter, number, split(line, delimiter), places[delimiter]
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
    """Yield a field of each object, in JSON Lines or in a JSON array."""

    def has_text(names: list[str]) -> bool:
        return bool(_find_all(column, names)) if column else _is_beir(names)

    keys: list[str] = []
    for number, record in json_records(path, encoding, has_text):
        if record is None:
            yield Damage(number, "the line is not a JSON object")
            continue
        if not keys:
            later = (each for _, each in json_records(path, encoding, has_text))
            keys = _keys(path, column, list(record) if has_text(list(record)) else keys_of(later))
        if any(key in record for key in keys):
            yield number, _one_or_several([record.get(key) for key in keys])
        else:
            yield Damage(number, f"no {keys[-1]!r}")


def parquet_cells(path: Path, encoding: str, column: str | None) -> Cells:
    """Yield a column of a Parquet file."""

    def text_columns(names: list[str]) -> list[str]:
        return [key for key in _keys(path, column, names) if key in names]

    for number, record in enumerate(parquet_records(path, text_columns), 1):
        yield number, _one_or_several(list(record.values()))


def default_id_column(cells: Callable[..., Cells], path: Path, encoding: str) -> str | None:
    """Return `_id` if a table's first record is laid out as BEIR's are."""
    first = None
    if cells is json_cells:
        _, first = next(json_records(path, encoding, _is_beir), (0, None))
    elif cells is parquet_cells:
        wanted = (_BEIR_ID, _BEIR_TEXT)
        first = next(parquet_records(path, lambda names: [n for n in names if n in wanted]), None)
    # MongoDB's exports have an `_id` too, which is an object.
    is_beir = first and _BEIR_TEXT in first and isinstance(first.get(_BEIR_ID), str | int | float)
    return _BEIR_ID if is_beir else None


def as_text(line: int, value: object) -> str | Damage:
    """Return the text of a cell, which may be missing, or a list of tokens.

    The texts of several cells are put on a line each, without the empty ones.
    """
    if isinstance(value, tuple):
        parts = [as_text(line, part) for part in value]
        damage = next((part for part in parts if isinstance(part, Damage)), None)
        return damage or "\n".join(part for part in map(str, parts) if part.strip())
    if value is None or value != value:  # pandas writes NaN for a missing text
        return ""
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(token, str) for token in value):
        return " ".join(value)
    return Damage(line, f"the column holds {repr(value)[:40]}, which is not text")
