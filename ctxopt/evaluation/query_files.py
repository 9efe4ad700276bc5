"""Reads the queries that qrels refer to, from a table or from TREC's topics."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from ctxopt.errors import CtxoptError
from ctxopt.evaluation.records import has_records
from ctxopt.evaluation.retrieval_rows import (
    QUERY,
    QUERY_ID,
    headed,
    ids_in,
    read_table,
    within_width,
)
from ctxopt.evaluation.rows import (
    Row,
    is_sheet,
    table_lines,
    usual_width,
)

_TOPIC = re.compile(r"<top>(.*?)(?=<top>|\Z)", re.IGNORECASE | re.DOTALL)


def read_queries(path: Path, encoding: str) -> Iterator[tuple[int, str, str]]:
    """Yield the line, the id and the text of each query."""
    if not is_sheet(path) and not has_records(path):
        text = "\n".join(table_lines(path, encoding))
        if re.search(r"^\s*<top>", text, re.IGNORECASE | re.MULTILINE):
            yield from _topics(path, text)
            return
    header, body = read_table(path, encoding, lambda row: bool(_query_columns(row)))
    columns = _query_columns(header) if header else [0, 1]
    if not columns:
        raise CtxoptError(f"{path} needs the keys _id and text, or id and query.")
    if body and not header and usual_width(body) != 2:
        raise CtxoptError(f"{path}, line {body[0].line}: expected an id, a tab and a query.")
    body = within_width(path, body, len(header.cells) if header else 2)
    for row, query in zip(body, ids_in(path, body, columns[0]), strict=True):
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


def _query_columns(row: Row) -> list[int]:
    """Return the columns headed as a query's id and text, or none."""
    ids = headed(row, QUERY_ID) or headed(row, "id")
    texts = headed(row, "text") or headed(row, QUERY) or headed(row, "title")
    return [ids[0], texts[0]] if ids and texts else []
