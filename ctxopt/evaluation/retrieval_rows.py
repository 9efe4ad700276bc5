"""Reads the rows, headers, ids and grades that all tables of retrieval have."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ctxopt.corpus.documents import as_id
from ctxopt.errors import CtxoptError
from ctxopt.evaluation.records import has_records, read_records
from ctxopt.evaluation.rows import (
    Row,
    is_number,
    is_sheet,
    sheet_rows,
    split_texts,
    table_lines,
    to_number,
    usual_width,
)

MAX_TITLE_ROWS = 20

# Headers, in lower case and without what separates their words.
QUERY = r"(search|user)?(query|queries|question)(text)?|search(terms?)?|q"
QUERY_ID = r"(q|query|question|topic)(id|no)|topic"
DOCUMENT_ID = r"(d|p|doc|document|corpus|answer|passage|article|page|faq|product)(id|no)"
DOCUMENT = r"id|doc|document|file(name|path)?|path|(clicked)?url"
GRADE = r"grade|rel|relevance|relevant|score|rating|label|judge?ment"

_TREC_ROW = re.compile(r"\s*\S+\s+(Q?0|[0-9.]+)\s+\S+\s+-?[0-9.]+\s*")


class Judgement(NamedTuple):
    """The grade of a document for a query, which is an id in qrels and a text in a table."""

    line: int
    query: str
    document: str
    grade: int


def read_table(
    path: Path, encoding: str, is_header: Callable[[Row], bool], *, is_qrels: bool = False
) -> tuple[Row | None, list[Row]]:
    """Return a table's header, if it has a known one, and the rows below it."""

    def header_of(rows: list[Row]) -> Row | None:
        return next(filter(is_header, rows[:MAX_TITLE_ROWS]), None)

    def fit(reading: tuple[list[Row], int]) -> tuple[bool, float]:
        rows, width = reading[0], usual_width(reading[0])
        regular = sum(len(row.cells) == width > 1 for row in rows)
        return header_of(rows) is not None, round(regular / max(len(rows), 1), 1)

    if has_records(path):
        rows = read_records(path, encoding, list, as_id)
        return rows[0] if rows else None, [row for row in rows[1:] if row.filled]
    if is_sheet(path):
        rows = sheet_rows(path, min_cells=2)
    else:
        lines = table_lines(path, encoding)
        delimiters = "\t;,|"
        if is_qrels:
            lines = ["" if line.startswith("#") else line for line in lines]
            filled = [line for line in lines if line.strip()]
            is_trec = most(filled, _TREC_ROW.fullmatch) and _TREC_ROW.fullmatch(filled[0])
            delimiters = " " if is_trec else f"{delimiters} "
        rows, broken_line = max((split_texts(lines, mark) for mark in delimiters), key=fit)
        if broken_line:
            raise CtxoptError(f"{path}, line {broken_line}: a quoted cell is not closed.")
    rows = [row for row in rows if row.filled > 1 or not row.cells[0].startswith("#")]
    if (header := header_of(rows)) is None:
        return None, rows
    return header, [row for row in rows if row.line > header.line and row.cells != header.cells]


def judgements_in(path: Path, rows: list[Row], columns: list[int]) -> Iterator[Judgement]:
    """Yield the rows' judgements. Without a column of grades, each has the grade 1."""
    rows = [row for row in rows if any(map(row.cell, columns))]
    for row, document in zip(rows, ids_in(path, rows, columns[1]), strict=True):
        query, grade = row.cell(columns[0]), row.cell(columns[2]) if columns[2:] else "1"
        if not query or not grade:
            missing = "grade" if query else "query"
            raise CtxoptError(f"{path}, line {row.line}: the {missing} is missing.")
        if not is_number(grade) or not to_number(grade).is_integer():
            raise CtxoptError(
                f"{path}, line {row.line}: the grade {grade[:40]!r} is not a whole number, "
                "such as 0 for a document that does not answer, and 1 or 2 for one that does."
            )
        yield Judgement(row.line, query, document, int(to_number(grade)))


def ids_in(path: Path, rows: list[Row], column: int) -> list[str]:
    """Return a column of ids. None may be missing, or be a list."""
    ids, is_typed = [row.cell(column) for row in rows], has_records(path)
    for row, cell in zip(rows, ids, strict=True):
        if not cell:
            raise CtxoptError(f"{path}, line {row.line}: the id is missing.")
        if is_typed and cell[0] + cell[-1] in ("[]", "{}"):
            raise CtxoptError(f"{path}, line {row.line}: {cell[:40]} is not one id.")
    return ids


def within_width(path: Path, rows: list[Row], width: int) -> list[Row]:
    """Return the rows, unless one is too wide, which would move its id."""
    if wide := next((row for row in rows if len(row.cells) > width), None):
        raise CtxoptError(
            f"{path}, line {wide.line}: there are {len(wide.cells)} cells, not {width}. "
            "Quote cells that hold the delimiter."
        )
    return rows


def headed(row: Row, pattern: str) -> list[int]:
    """Return the columns whose header is one of a pattern's."""
    names = (re.sub(r'[\s_."-]', "", cell.lower()) for cell in row.cells)
    return [column for column, name in enumerate(names) if re.fullmatch(pattern, name)]


def document_columns(row: Row) -> list[int]:
    """Return the columns headed as a document's id, or else as a document."""
    return headed(row, DOCUMENT_ID) or headed(row, DOCUMENT)


def most(cells: Sequence[str], test: Callable[[str], object]) -> bool:
    """Return whether more than half of some cells pass a test."""
    return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)
