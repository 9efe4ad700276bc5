"""Recognises and reads qrels, whose judgements name their queries by id."""

import re
from collections.abc import Iterator
from pathlib import Path

from ctxopt.errors import CtxoptError
from ctxopt.evaluation.records import has_records
from ctxopt.evaluation.retrieval_rows import (
    DOCUMENT,
    DOCUMENT_ID,
    GRADE,
    MAX_TITLE_ROWS,
    QUERY,
    QUERY_ID,
    Judgement,
    document_columns,
    headed,
    judgements_in,
    most,
    read_table,
    within_width,
)
from ctxopt.evaluation.rows import Row, is_sheet, usual_width
from ctxopt.files import read_head

_HEAD_BYTES = 2**12
_PLAIN_TREC_ROW = re.compile(r"\s*\S+\s+Q?0\s+\S+\s+-?[0-9.]+\s*")
_ROW_OF_IDS = re.compile(r"\s*([^\s,;]+[\s,;]+){2,3}-?[0-9.]+[\s,;]*")


def is_qrels(path: Path) -> bool:
    """Return whether a file's judgements name their queries by id, going by its opening."""
    if is_sheet(path) or has_records(path):
        return False
    # What tells qrels is ASCII, so the encoding need not be known.
    head = read_head(path, _HEAD_BYTES).replace(b"\0", b"").decode("ascii", "ignore")
    lines = [line for line in head.splitlines() if line.strip(" \t,;") and line[0] != "#"]
    for line in lines[:MAX_TITLE_ROWS]:
        row = Row(0, re.split(r"[\t,;|]" if re.search(r"[\t,;|]", line) else " ", line))
        if headed(row, QUERY) and headed(row, f"{DOCUMENT_ID}|{DOCUMENT}"):
            return False
        if _is_qrels_header(row):
            return True
    is_named = "qrel" in path.name.lower() or path.parent.name == "qrels"
    return most(lines, (_ROW_OF_IDS if is_named else _PLAIN_TREC_ROW).fullmatch)


def read_qrels(path: Path, encoding: str) -> Iterator[Judgement]:
    """Yield the judgements of BEIR's or TREC's qrels."""
    header, body = read_table(path, encoding, _is_qrels_header, is_qrels=True)
    if header and not _is_qrels_header(header):
        raise CtxoptError(f"{path} needs the keys query-id, corpus-id and score.")
    if header:
        columns = [headed(header, QUERY_ID)[0], document_columns(header)[0]]
        columns += headed(header, GRADE)[:1]
    else:
        columns = [0, 2, 3] if usual_width(body) == 4 else [0, 1, 2]
        if body and not any(map(str.isdigit, "".join(body[0].cells))):
            header, *body = body
    width = len(header.cells) if header else columns[-1] + 1
    if short := next((row for row in body if not header and len(row.cells) < width), None):
        form = "a query's id, 0," if width == 4 else "a query's id,"
        raise CtxoptError(
            f"{path}, line {short.line}: expected {form} a document's id and a grade."
        )
    return judgements_in(path, within_width(path, body, width), columns)


def _is_qrels_header(row: Row) -> bool:
    return bool(headed(row, QUERY_ID) and headed(row, f"{DOCUMENT_ID}|doc|document"))
