"""Reads a table whose rows hold a query's text, a document's id and perhaps a grade."""

import re
from functools import partial
from pathlib import Path

from ctxopt.errors import CtxoptError
from ctxopt.evaluation.retrieval_rows import (
    GRADE,
    QUERY,
    Judgement,
    document_columns,
    headed,
    judgements_in,
    most,
    read_table,
    within_width,
)
from ctxopt.evaluation.rows import (
    Row,
    column_name,
    is_number,
    named_columns,
    to_number,
    usual_width,
)

_FORM = "QUERY,ID[,GRADE]"
_MAX_USUAL_GRADE = 5


def read_pairs(path: Path, encoding: str, columns: str | None) -> tuple[list[Judgement], str]:
    """Return the judgements of a table of queries and ids, and the columns that hold them."""
    header, body = read_table(path, encoding, partial(_is_pairs_header, columns))
    if not body:
        raise CtxoptError(f"There are no queries in {path}. Write a query and an id a row.")
    first = header or body[0]
    if columns is not None:
        places = named_columns(path, columns, [first, *body], _FORM)
    else:
        places = _pair_columns(header) if header else _columns_by_values(body)
    if places and not header and _looks_like_header(body, places):
        header, body, places = first, body[1:], places if columns else []
    if not places:
        names = ", ".join(f"{n} {cell[:30]!r}" for n, cell in enumerate(first.cells[:20], 1))
        raise CtxoptError(
            f"It is unclear which columns of {path} hold the query and the document's id. They "
            f"are {names}. Name them, by header or number, with --columns {_FORM}."
        )
    width = max(len(header.cells) if header else usual_width(body), max(places) + 1)
    parts = zip(("queries", "ids", "grades"), places, strict=False)
    layout = ", ".join(f"{what} in {column_name(place, header)}" for what, place in parts)
    return list(judgements_in(path, within_width(path, body, width), places)), layout


def _is_pairs_header(columns: str | None, row: Row) -> bool:
    """Return whether a row has the headers that the user names, or else usual ones."""
    names = {name.strip().lower() for name in (columns or "").split(",")}
    if named := {name for name in names if name and not name.isdecimal()}:
        return named <= {cell.lower() for cell in row.cells}
    return bool(headed(row, QUERY) and (document_columns(row) or headed(row, "answer")))


def _pair_columns(header: Row) -> list[int]:
    """Return the columns headed as the query, the id and the grade, or none if several are."""
    queries, ids, grades = (
        headed(header, QUERY),
        document_columns(header),
        headed(header, GRADE),
    )
    return queries + ids + grades if len(queries) == len(ids) == 1 >= len(grades) else []


def _columns_by_values(rows: list[Row]) -> list[int]:
    """Return the column of phrases, that of ids, and a last one of grades, or none if unclear."""
    values = [[row.cell(column) for row in rows] for column in range(usual_width(rows))]
    small = [
        column
        for column, cells in enumerate(values)
        if most(cells, is_number)
        and all(to_number(cell) <= _MAX_USUAL_GRADE for cell in cells if is_number(cell))
    ]
    phrases = [column for column, cells in enumerate(values) if any(" " in cell for cell in cells)]
    if phrases not in ([0], [1]) or not (len(values) == 2 or (len(values) == 3 and small == [2])):
        return []
    (query,) = phrases
    is_clear = most(values[query], lambda cell: " " in cell and not re.search(r"\.\w+$", cell))
    return [query, 1 - query, 2][: len(values)] if is_clear else []


def _looks_like_header(rows: list[Row], columns: list[int]) -> bool:
    """Return whether the first row has a name where the others have a number, a code or a path."""
    is_name = re.compile(r"[^\W\d]+([ -][^\W\d]+)*").fullmatch
    query = rows[0].cell(columns[0])
    telling = columns[2:] if " " in query else columns[1:]  # beside a phrase, a name may be an id
    return bool(headed(Row(0, [query]), QUERY)) or any(
        is_name(rows[0].cell(column))
        and len(rows) > 1
        and not any(is_name(row.cell(column)) for row in rows[1:])
        for column in telling
    )
