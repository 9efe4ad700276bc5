"""Reads JSON, JSON Lines and Parquet files as rows, with the first record's keys as a header."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ctxopt.errors import CtxoptError
from ctxopt.evaluation.rows import Row
from ctxopt.files import plain_name, reading


def has_records(path: Path) -> bool:
    """Return whether a file's name says that it holds records."""
    return plain_name(path).suffix.lower() in (".json", ".jsonl", ".ndjson", ".parquet")


def read_records(path: Path, encoding: str) -> list[Row]:
    """Return a header, and each record's values. In an array or Parquet, a record is a line."""
    is_parquet = path.suffix.lower() == ".parquet"
    rows: list[Row] = []
    for number, record in _parquet(path) if is_parquet else _json(path, encoding):
        if not isinstance(record, dict):
            raise CtxoptError(f"{path}: record {number} is not an object with keys.")
        rows = rows or [Row(number, list(record))]
        values = map(record.get, rows[0].cells)
        rows.append(Row(number, ["" if value is None else str(value).strip() for value in values]))
    return rows


def _json(path: Path, encoding: str) -> Iterator[tuple[int, Any]]:
    """Yield the elements of one array, or else the value on each line."""
    with reading(path, encoding) as file:
        text = file.read()
    if text.lstrip().startswith("["):
        yield from enumerate(_parsed(path, text, first_line=1), 1)
        return
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield number, _parsed(path, line, number)


def _parsed(path: Path, text: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line, reason = first_line + error.lineno - 1, error.msg
    except (ValueError, RecursionError):
        line, reason = first_line, "It is nested too deeply, or a number is too long"
    raise CtxoptError(
        f"{path}, line {line}: expected one JSON array of objects, or an object a line. {reason}."
    )


def _parquet(path: Path) -> Iterator[tuple[int, Any]]:
    import pyarrow.parquet  # slow to import

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            return enumerate(file.read().to_pylist(), 1)
    except (pyarrow.ArrowException, OSError) as error:
        raise CtxoptError(f"{path} is not a readable Parquet file ({error}).") from None
