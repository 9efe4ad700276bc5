"""Reads JSON, JSON Lines and Parquet files as rows, with the first record's keys as a header."""

import json
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from ctxopt.corpus.parquet import is_parquet, parquet_records
from ctxopt.errors import CtxoptError
from ctxopt.evaluation.rows import Row
from ctxopt.files import plain_name, reading

Choice = Callable[[list[str]], list[str]]
"""Picks the keys that are needed from all that a record has."""


def has_records(path: Path) -> bool:
    """Return whether a file is Parquet, or is named as JSON."""
    return plain_name(path).suffix.lower() in (".json", ".jsonl", ".ndjson") or is_parquet(path)


def read_records(
    path: Path, encoding: str, choose: Choice, spell: Callable[[object], str] = str
) -> list[Row]:
    """Return a header, and each record's values. In an array or Parquet, a record is a line.

    The header has every key, so that columns keep their numbers. Cells that are not chosen are
    empty. `spell` makes text of a value, while its type is still known.
    """
    keys: list[str] = []
    chosen: list[str] = []

    def note_keys(found: list[str]) -> list[str]:
        keys.extend(found)
        chosen.extend(choose(found))
        return chosen

    records: Iterator[tuple[int, Any]] = (
        enumerate(parquet_records(path, note_keys), 1)
        if is_parquet(path)
        else _json(path, encoding)
    )
    rows = []
    for number, record in records:
        if not isinstance(record, dict):
            raise CtxoptError(f"{path}: record {number} is not an object with keys.")
        if not keys:
            note_keys(list(record))
        rows.append(
            Row(number, [_cell(record.get(key), spell) if key in chosen else "" for key in keys])
        )
    return [Row(rows[0].line, keys), *rows] if rows else []


def _cell(value: object, spell: Callable[[object], str]) -> str:
    """Return a value as text, or "" for an image, an embedding or the like, which is large."""
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    is_data = isinstance(value, bytes) or any(isinstance(part, bytes | float) for part in parts)
    return "" if value is None or is_data else spell(value).strip()


def _json(path: Path, encoding: str) -> Iterator[tuple[int, Any]]:
    """Yield the elements of one array, or else the value on each line."""
    with reading(path, encoding) as file:
        lines = ((number, line) for number, line in enumerate(file, 1) if line.strip())
        start, first = next(lines, (1, "[]"))
        if first.lstrip().startswith("["):
            yield from enumerate(_parsed(path, first + file.read(), start), 1)
            return
        for number, line in chain([(start, first)], lines):
            yield number, _parsed(path, line.rstrip("\n"), number)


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
