"""Reads word vectors that R, pandas or a spreadsheet saved as a table."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from statistics import mode
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctxopt.errors import CtxoptError

_NAMES_OF_DELIMITERS = {";": "semicolons", "\t": "tabs", ",": "commas", " ": "spaces"}
_QUOTED = re.compile(r'"(.*)"', re.DOTALL)
_ESCAPED_QUOTE = re.compile(r'["\\]"')  # write.csv doubles it, and write.table puts \ before it
_WORD_LABEL = re.compile(r"|words?|terms?|tokens?|vocab|key|index|unnamed: 0", re.IGNORECASE)
_NUMBERED_LABEL = re.compile(r"(\D*)[0-9]+\]?")

_Line = tuple[int, str]


class Table(NamedTuple):
    """Where a table has its words and its numbers, which are a row's last cells."""

    delimiter: str
    dim: int
    header: str | None
    leading: int  # how many cells stand before the numbers
    word: int  # which of them is the word. Another may number the rows.
    has_quotes: bool  # whether quotation marks around a word are no part of it


def find_table(path: Path, opening: Sequence[str]) -> Table | None:
    """Return the layout of a file's first lines, or None if they are GloVe's text or no table."""
    sample = opening[1:] or opening
    # Decimal commas look like delimiters, so commas are tried last.
    dims = {mark: mode(_count_numbers(_cells(line, mark)) for line in sample) for mark in ";\t ,"}
    delimiter = next((mark for mark in dims if dims[mark] > 1), max(dims, key=dims.__getitem__))
    if delimiter == " " and all(line.count(", ") >= dims[" "] for line in sample):
        delimiter = ","
    if not (dim := dims[delimiter]):
        return None
    labels = _cells(opening[0], delimiter)
    header = opening[0] if len(opening) > 1 and _is_header(labels, dim) else None
    rows = sample if header else opening
    is_quoted = all(re.match(f'".*"{delimiter}', line) for line in rows)
    if delimiter in " \t" and not header and not is_quoted:
        return None
    if header:
        dim = _named_dim(path, labels, dim)
    leading, word = _word_column(path, [_cells(line, delimiter)[:-dim] for line in rows])
    has_quotes = is_quoted or delimiter != " " or '"' in opening[0]
    return Table(delimiter, dim, header, leading, word, has_quotes)


def _word_column(path: Path, starts: list[list[str]]) -> tuple[int, int]:
    """Return how many cells stand before the numbers, and the first of them that has words."""
    leading = mode(map(len, starts))
    for column in range(leading):
        cells = (start[column] for start in starts if len(start) == leading)
        if any(cell and not _is_number(cell) for cell in cells):
            return leading, column
    raise CtxoptError(
        f"{path} has no words before its numbers. Save them as the row names or the first column."
    )


def table_entries(
    path: Path, table: Table, lines: Iterable[_Line]
) -> Iterator[tuple[bytes, NDArray[np.float32]]]:
    """Yield each row's word and vector."""
    for number, line in lines:
        if line == table.header or not line.strip(f"{table.delimiter} "):
            continue
        try:
            word, vector = _entry(table, line)
        except ValueError:
            raise CtxoptError(
                f"{path}, line {number}: expected a word and {table.dim} numbers, separated by "
                f"{_NAMES_OF_DELIMITERS[table.delimiter]}, found {line[:60]!r}."
            ) from None
        yield word.encode(errors="surrogateescape"), vector


def _entry(table: Table, line: str) -> tuple[str, NDArray[np.float32]]:
    """Split a row from its end, since R leaves a word such as `,` or `"` bare if it is told to."""
    delimiter = None if table.delimiter == " " else table.delimiter
    start, *numbers = line.rstrip(f"{table.delimiter} ").rsplit(delimiter, table.dim)
    cells = start.split(delimiter, table.word)
    if len(numbers) < table.dim or len(cells) <= table.word:
        raise ValueError
    word = cells[-1].rsplit(delimiter, table.leading - table.word - 1)[0].strip(" ")
    if table.has_quotes and (quoted := _QUOTED.fullmatch(word)):
        word = _ESCAPED_QUOTE.sub('"', quoted[1])
    elif _count_numbers(word.split(delimiter)) and not word[0].isdigit():  # unlike 1,000
        raise ValueError
    return word, np.array([_plain_number(cell) for cell in numbers], np.float32)


def _cells(line: str, delimiter: str) -> list[str]:
    line = line.rstrip(f"{delimiter} ")
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True), [])
    except csv.Error:  # a quotation mark is a word, or is escaped with a backslash
        return line.split(delimiter)


def _is_header(labels: list[str], dim: int) -> bool:
    """Return whether cells name the columns, as `V1 V2 V3` and pandas' `,0,1,2` do."""
    names = labels[-dim:]
    if len(names) < dim - 1:
        return False
    if names in ([str(first + n) for n in range(dim)] for first in (0, 1)):
        return len(labels) == dim or bool(_WORD_LABEL.fullmatch(labels[-dim - 1]))
    return len(set(names)) == len(names) and not any(map(_is_number, names))


def _named_dim(path: Path, labels: list[str], dim: int) -> int:
    """Return how many of the last columns are dimensions. Others may hold counts or ids."""
    matches = map(_NUMBERED_LABEL.fullmatch, labels[-dim:])
    stems = [match[1] if match else None for match in matches]
    usual = mode(stems)
    if usual is None:
        return min(dim, len(labels))
    if stems[-1] != usual:
        raise CtxoptError(f"{path}: the last column, {labels[-1]!r}, is no dimension. Remove it.")
    return len(list(takewhile(lambda stem: stem == usual, reversed(stems))))


def _count_numbers(cells: list[str]) -> int:
    """Return how many of a row's last cells are numbers. Its first is a word in any case."""
    return len(list(takewhile(_is_number, reversed(cells[1:]))))


def _is_number(cell: str) -> bool:
    try:
        float(_plain_number(cell))
    except ValueError:
        return False
    return True


def _plain_number(cell: str) -> str:
    return cell.strip('" ').replace(",", ".").replace("\N{MINUS SIGN}", "-")
