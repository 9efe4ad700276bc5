"""Reads the objects of JSON Lines, of a JSON array, or of an object that holds such an array."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

from ctxopt.errors import CtxoptError
from ctxopt.files import MAX_LINE_LENGTH, plain_name, read_lines, reading

Records = Iterator[tuple[int, dict[str, object] | None]]
"""Each object with its line, or its number if it is in another. None stands for anything else."""

MAX_OBJECT_CHARACTERS = 2**28  # of one that holds all records, and so is read whole
_KEY_RECORDS = 100
_BLOCK_CHARACTERS = 2**18
_MAX_DEPTH = 3  # at which the records' array is looked for
_BETWEEN = re.compile(r"[\s,\[\]]*")  # files joined with `cat` have several arrays


def json_records(path: Path, encoding: str, has_text: Callable[[list[str]], bool]) -> Records:
    """Yield a file's records. `has_text` tells by a record's keys whether it is one of those."""
    with reading(path, encoding) as file:
        lines = filter(None, map(str.strip, iter(lambda: file.readline(MAX_LINE_LENGTH), "")))
        first, is_only_line = next(lines, ""), next(lines, None) is None
    is_named_json = plain_name(path).suffix.lower() == ".json"
    if first.startswith("["):
        return _array(path, encoding)
    if not first:
        return iter(())
    if (record := _object(first)) is not None:
        if not is_only_line or (has_text(list(record)) and not is_named_json):
            return _lines(path, encoding)
    elif not first.startswith("{"):
        raise CtxoptError(f"{path} is not JSON: it starts with neither an object nor an array.")
    return _held_records(path, encoding, has_text)


def keys_of(records: Iterable[object]) -> list[str]:
    """Return the keys of the first records. In an export, not every record has each of them."""
    first = (record for record in islice(records, _KEY_RECORDS) if isinstance(record, dict))
    return list(dict.fromkeys(key for record in first for key in record))


def _object(line: str) -> dict[str, object] | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _lines(path: Path, encoding: str) -> Records:
    for number, line in read_lines(path, encoding):
        if line := line.strip("\ufeff \t"):
            yield number, _object(line)


def _array(path: Path, encoding: str) -> Records:
    with reading(path, encoding) as file:
        for line, value in _values(path, file, MAX_LINE_LENGTH):
            yield line, value if isinstance(value, dict) else None


def _values(path: Path, file: IO[str], limit: int) -> Iterator[tuple[int, Any]]:
    """Yield the values of an array, or those that follow each other, holding one at a time."""
    decoder = json.JSONDecoder()
    text, end, line, depth, has_ended = "", 0, 1, 0, False
    while True:
        between = _BETWEEN.match(text, end)
        start = between.end() if between else end
        line += text.count("\n", end, start)
        depth += text.count("[", end, start) - text.count("]", end, start)
        if has_ended and start == len(text):
            if depth:
                raise CtxoptError(f"{path}, line {line}: the JSON array is cut off.")
            return
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            if has_ended:
                line += text.count("\n", start, error.pos)
                raise CtxoptError(f"{path}, line {line}: this is not JSON ({error.msg}).") from None
            if len(text) - start > limit:
                raise CtxoptError(
                    f"{path}, line {line}: this JSON value is damaged, or over {limit >> 20} MiB. "
                    "An array of objects, or an object on each line, may have any length."
                ) from None
            more = file.read(max(_BLOCK_CHARACTERS, len(text) - start))
            text, end, has_ended = text[start:] + more, 0, not more
        except (ValueError, RecursionError):
            reason = "it is nested too deeply, or a number is too long"
            raise CtxoptError(f"{path}, line {line}: {reason}.") from None
        else:
            yield line, value
            line += text.count("\n", start, end)


def _held_records(path: Path, encoding: str, has_text: Callable[[list[str]], bool]) -> Records:
    """Yield the records in each of a file's objects. One that holds none is a record itself."""
    with reading(path, encoding) as file:
        for line, value in _values(path, file, MAX_OBJECT_CHARACTERS):
            if not isinstance(value, dict):
                yield line, None
                continue
            arrays = dict(_arrays(value))
            fitting = [name for name, array in arrays.items() if has_text(keys_of(array))]
            if len(fitting) > 1:
                raise CtxoptError(
                    f"{path} has that column in several arrays: {', '.join(fitting)}. "
                    "Save the one with the texts by itself."
                )
            if not fitting and (not arrays or has_text(list(value))):
                yield line, value
                continue
            array = arrays[fitting[0]] if fitting else max(arrays.values(), key=len)
            for number, record in enumerate(array, 1):
                yield number, record if isinstance(record, dict) else None


def _arrays(holder: dict[str, Any], depth: int = 1) -> Iterator[tuple[str, list[Any]]]:
    """Yield the arrays of objects in an object, each with its keys."""
    for key, value in holder.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            yield key, value
        elif isinstance(value, dict) and depth < _MAX_DEPTH:
            yield from ((f"{key}.{name}", array) for name, array in _arrays(value, depth + 1))
