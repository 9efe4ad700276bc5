"""Reads the three kinds of file of retrieval: qrels, queries, and tables of queries and ids."""

import html
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ctxopt.errors import CtxoptError
from ctxopt.evaluation.records import has_records, read_records
from ctxopt.evaluation.rows import (
    Row,
    column_name,
    is_number,
    is_sheet,
    named_columns,
    sheet_rows,
    split_rows,
    table_lines,
    to_number,
)
from ctxopt.files import read_head

_FORM = "QUERY,ID[,GRADE]"
_MAX_TITLE_ROWS = 20
_HEAD_BYTES = 2**12
_MAX_USUAL_GRADE = 5

# Headers, in lower case and without what separates their words.
_QUERY = r"(search|user)?(query|queries|question)(text)?|search(terms?)?|q"
_QUERY_ID = r"(q|query|question|topic)(id|no)|topic"
_DOCUMENT_ID = r"(d|p|doc|document|corpus|answer|passage|article|page|faq|product)(id|no)"
_DOCUMENT = r"id|doc|document|file(name|path)?|path|(clicked)?url"
_GRADE = r"grade|rel|relevance|relevant|score|rating|label|judge?ment"

_TREC_ROW = re.compile(r"\s*\S+\s+(Q?0|[0-9.]+)\s+\S+\s+-?[0-9.]+\s*")
_PLAIN_TREC_ROW = re.compile(r"\s*\S+\s+Q?0\s+\S+\s+-?[0-9.]+\s*")
_ROW_OF_IDS = re.compile(r"\s*([^\s,;]+[\s,;]+){2,3}-?[0-9.]+[\s,;]*")
_TOPIC = re.compile(r"<top>(.*?)(?=<top>|\Z)", re.IGNORECASE | re.DOTALL)


class Judgement(NamedTuple):
    """The grade of a document for a query, which is an id in qrels and a text in a table."""

    line: int
    query: str
    document: str
    grade: int


def is_qrels(path: Path) -> bool:
    """Return whether a file's judgements name their queries by id, going by its opening."""
    if is_sheet(path) or has_records(path):
        return False
    # What tells qrels is ASCII, so the encoding need not be known.
    head = read_head(path, _HEAD_BYTES).replace(b"\0", b"").decode("ascii", "ignore")
    lines = [line for line in head.splitlines() if line.strip(" \t,;") and line[0] != "#"]
    for line in lines[:_MAX_TITLE_ROWS]:
        row = Row(0, re.split(r"[\t,;|]" if re.search(r"[\t,;|]", line) else " ", line))
        if _headed(row, _QUERY) and _headed(row, f"{_DOCUMENT_ID}|{_DOCUMENT}"):
            return False
        if _is_qrels_header(row):
            return True
    is_named = "qrel" in path.name.lower() or path.parent.name == "qrels"
    return _most(lines, (_ROW_OF_IDS if is_named else _PLAIN_TREC_ROW).fullmatch)


def read_qrels(path: Path, encoding: str) -> Iterator[Judgement]:
    """Yield the judgements of BEIR's or TREC's qrels."""
    header, body = _read_table(path, encoding, _is_qrels_header, is_qrels=True)
    if header and not _is_qrels_header(header):
        raise CtxoptError(f"{path} needs the keys query-id, corpus-id and score.")
    if header:
        columns = [_headed(header, _QUERY_ID)[0], _document_columns(header)[0]]
        columns += _headed(header, _GRADE)[:1]
    else:
        columns = [0, 2, 3] if _usual_width(body) == 4 else [0, 1, 2]
        if body and not any(map(str.isdigit, "".join(body[0].cells))):
            header, *body = body
    width = len(header.cells) if header else columns[-1] + 1
    if short := next((row for row in body if not header and len(row.cells) < width), None):
        form = "a query's id, 0," if width == 4 else "a query's id,"
        raise CtxoptError(
            f"{path}, line {short.line}: expected {form} a document's id and a grade."
        )
    return _judgements(path, _within(path, body, width), columns)


def read_queries(path: Path, encoding: str) -> Iterator[tuple[int, str, str]]:
    """Yield the line, the id and the text of each query."""
    if not is_sheet(path) and not has_records(path):
        text = "\n".join(table_lines(path, encoding))
        if re.search(r"^\s*<top>", text, re.IGNORECASE | re.MULTILINE):
            yield from _topics(path, text)
            return
    header, body = _read_table(path, encoding, lambda row: bool(_query_columns(row)))
    columns = _query_columns(header) if header else [0, 1]
    if not columns:
        raise CtxoptError(f"{path} needs the keys _id and text, or id and query.")
    if body and not header and _usual_width(body) != 2:
        raise CtxoptError(f"{path}, line {body[0].line}: expected an id, a tab and a query.")
    body = _within(path, body, len(header.cells) if header else 2)
    for row, query in zip(body, _ids(path, body, columns[0]), strict=True):
        yield row.line, query, " ".join(row.cell(columns[1]).split())


def _topics(path: Path, text: str) -> Iterator[tuple[int, str, str]]:
    """Yield the titles of TREC's topics. Its qrels write the topic 051 as 51."""
    line, place = 1, 0
    for topic in _TOPIC.finditer(text):
        line, place = line + text.count("\n", place, topic.start()), topic.start()
        number = re.search(r"(?i)<num>\s*(?:number\s*:)?\s*([^\s<]*)", topic[1])
        title = re.search(r"(?is)<title>\s*(?:topic\s*:)?(.*?)(?=</?\w+>|\Z)", topic[1])
        if not number or not number[1]:
            raise CtxoptError(f"{path}, line {line}: the topic has no id after <num>.")
        for query in {number[1], re.sub(r"^0+(?=[0-9]+$)", "", number[1])}:
            yield line, query, " ".join(html.unescape(title[1] if title else "").split())


def read_pairs(path: Path, encoding: str, columns: str | None) -> tuple[list[Judgement], str]:
    """Return the judgements of a table of queries and ids, and the columns that hold them."""
    header, body = _read_table(path, encoding, partial(_is_pairs_header, columns))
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
    width = max(len(header.cells) if header else _usual_width(body), max(places) + 1)
    parts = zip(("queries", "ids", "grades"), places, strict=False)
    layout = ", ".join(f"{what} in {column_name(place, header)}" for what, place in parts)
    return list(_judgements(path, _within(path, body, width), places)), layout


def _judgements(path: Path, rows: list[Row], columns: list[int]) -> Iterator[Judgement]:
    """Yield the rows' judgements. Without a column of grades, each has the grade 1."""
    rows = [row for row in rows if any(map(row.cell, columns))]
    for row, document in zip(rows, _ids(path, rows, columns[1]), strict=True):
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


def _ids(path: Path, rows: list[Row], column: int) -> list[str]:
    """Return a column of ids. In records, pandas makes floats of a column of whole numbers."""
    ids, is_typed = [row.cell(column) for row in rows], has_records(path)
    for row, cell in zip(rows, ids, strict=True):
        if not cell or (is_typed and cell == "nan"):
            raise CtxoptError(f"{path}, line {row.line}: the id is missing.")
        if is_typed and cell[0] + cell[-1] in ("[]", "{}"):
            raise CtxoptError(f"{path}, line {row.line}: {cell[:40]} is not one id.")
    are_floats = is_typed and all(re.fullmatch(r"-?[0-9]+\.0", cell) for cell in ids)
    return [cell.removesuffix(".0") for cell in ids] if are_floats else ids


def _read_table(
    path: Path, encoding: str, is_header: Callable[[Row], bool], *, is_qrels: bool = False
) -> tuple[Row | None, list[Row]]:
    """Return a table's header, if it has a known one, and the rows below it."""

    def header_of(rows: list[Row]) -> Row | None:
        return next(filter(is_header, rows[:_MAX_TITLE_ROWS]), None)

    def fit(reading: tuple[list[Row], int]) -> tuple[bool, float]:
        rows, width = reading[0], _usual_width(reading[0])
        regular = sum(len(row.cells) == width > 1 for row in rows)
        return header_of(rows) is not None, round(regular / max(len(rows), 1), 1)

    if has_records(path):
        rows = read_records(path, encoding, list)
        return rows[0] if rows else None, [row for row in rows[1:] if row.filled]
    if is_sheet(path):
        rows = sheet_rows(path, min_cells=2)
    else:
        lines = table_lines(path, encoding)
        delimiters = "\t;,|"
        if is_qrels:
            lines = ["" if line.startswith("#") else line for line in lines]
            filled = [line for line in lines if line.strip()]
            is_trec = _most(filled, _TREC_ROW.fullmatch) and _TREC_ROW.fullmatch(filled[0])
            delimiters = " " if is_trec else f"{delimiters} "
        rows, broken_line = max((_split(lines, mark) for mark in delimiters), key=fit)
        if broken_line:
            raise CtxoptError(f"{path}, line {broken_line}: a quoted cell is not closed.")
    rows = [row for row in rows if row.filled > 1 or not row.cells[0].startswith("#")]
    if (header := header_of(rows)) is None:
        return None, rows
    return header, [row for row in rows if row.line > header.line and row.cells != header.cells]


def _split(lines: list[str], delimiter: str) -> tuple[list[Row], int]:
    """Return what `split_rows` does. In TSV, a quotation mark that joins rows is only text."""
    rows, broken_line = split_rows(lines, delimiter)
    joined = ("\n" in cell and "\t" in cell for row in rows for cell in row.cells)
    if delimiter == "\t" and (broken_line or any(joined)):
        return split_rows(lines, delimiter, quoted=False)
    return rows, broken_line


def _within(path: Path, rows: list[Row], width: int) -> list[Row]:
    """Return the rows, unless one is too wide, which would move its id."""
    if wide := next((row for row in rows if len(row.cells) > width), None):
        raise CtxoptError(
            f"{path}, line {wide.line}: there are {len(wide.cells)} cells, not {width}. "
            "Quote cells that hold the delimiter."
        )
    return rows


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width > 1), default=0)


def _most(cells: Sequence[str], test: Callable[[str], object]) -> bool:
    return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)


def _headed(row: Row, pattern: str) -> list[int]:
    """Return the columns whose header is one of a pattern's."""
    names = (re.sub(r'[\s_."-]', "", cell.lower()) for cell in row.cells)
    return [column for column, name in enumerate(names) if re.fullmatch(pattern, name)]


def _document_columns(row: Row) -> list[int]:
    return _headed(row, _DOCUMENT_ID) or _headed(row, _DOCUMENT)


def _is_qrels_header(row: Row) -> bool:
    return bool(_headed(row, _QUERY_ID) and _headed(row, f"{_DOCUMENT_ID}|doc|document"))


def _query_columns(row: Row) -> list[int]:
    """Return the columns headed as a query's id and text, or none."""
    ids = _headed(row, _QUERY_ID) or _headed(row, "id")
    texts = _headed(row, "text") or _headed(row, _QUERY) or _headed(row, "title")
    return [ids[0], texts[0]] if ids and texts else []


def _is_pairs_header(columns: str | None, row: Row) -> bool:
    """Return whether a row has the headers that the user names, or else usual ones."""
    names = {name.strip().lower() for name in (columns or "").split(",")}
    if named := {name for name in names if name and not name.isdecimal()}:
        return named <= {cell.lower() for cell in row.cells}
    return bool(_headed(row, _QUERY) and (_document_columns(row) or _headed(row, "answer")))


def _pair_columns(header: Row) -> list[int]:
    """Return the columns headed as the query, the id and the grade, or none if several are."""
    queries, ids, grades = (
        _headed(header, _QUERY),
        _document_columns(header),
        _headed(header, _GRADE),
    )
    return queries + ids + grades if len(queries) == len(ids) == 1 >= len(grades) else []


def _columns_by_values(rows: list[Row]) -> list[int]:
    """Return the column of phrases, that of ids, and a last one of grades, or none if unclear."""
    values = [[row.cell(column) for row in rows] for column in range(_usual_width(rows))]
    small = [
        column
        for column, cells in enumerate(values)
        if _most(cells, is_number)
        and all(to_number(cell) <= _MAX_USUAL_GRADE for cell in cells if is_number(cell))
    ]
    phrases = [column for column, cells in enumerate(values) if any(" " in cell for cell in cells)]
    if phrases not in ([0], [1]) or not (len(values) == 2 or (len(values) == 3 and small == [2])):
        return []
    (query,) = phrases
    is_clear = _most(values[query], lambda cell: " " in cell and not re.search(r"\.\w+$", cell))
    return [query, 1 - query, 2][: len(values)] if is_clear else []


def _looks_like_header(rows: list[Row], columns: list[int]) -> bool:
    """Return whether the first row has a name where the others have a number, a code or a path."""
    is_name = re.compile(r"[^\W\d]+([ -][^\W\d]+)*").fullmatch
    query = rows[0].cell(columns[0])
    telling = columns[2:] if " " in query else columns[1:]  # beside a phrase, a name may be an id
    return bool(_headed(Row(0, [query]), _QUERY)) or any(
        is_name(rows[0].cell(column))
        and len(rows) > 1
        and not any(is_name(row.cell(column)) for row in rows[1:])
        for column in telling
    )
