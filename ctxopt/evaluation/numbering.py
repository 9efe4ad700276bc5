"""Finds the columns that only number a table's rows, such as the index that pandas and R write."""

import re
from itertools import takewhile

from ctxopt.evaluation.list_markers import are_markers
from ctxopt.evaluation.rows import Row, is_missing, is_number, without_titles

INDEX_HEADER = re.compile(
    r"(pair|row|item|question)?[ _-]?(id|index|no\.?|nr\.?|number)|(unnamed: 0|x)(\.[0-9])?|#|",
    re.IGNORECASE,
)


def has_headed_index(rows: list[Row]) -> bool:
    """Return whether the first row is a header, going by what stands above a column of numbers."""
    if len(rows) < 2 or not INDEX_HEADER.fullmatch(rows[0].cell(0)):
        return False
    numbers = [row.cell(0) for row in rows[1:] if row.cells != rows[0].cells]
    # Under a name such as `id`, numbers that repeat may be those of categories.
    is_distinct = not rows[0].cell(0) or len(set(numbers)) == len(numbers)
    return is_distinct and all(number.removesuffix(".0").isdecimal() for number in numbers)


def without_numbering(rows: list[Row]) -> list[Row]:
    """Return the rows without their first columns of bullets or row numbers."""
    width = _numbering_width(rows)
    return [Row(row.line, row.cells[width:]) for row in rows if len(row.cells) > width]


def as_indexed_table(rows: list[Row]) -> list[Row]:
    """Return the rows with a header over R's row names, and without those that are only a number.

    pandas writes an empty row as `4,,,` and R as `"4",NA,NA,NA`.
    """
    table = without_titles(rows)
    titles = rows[: len(rows) - len(table)]
    if _lacks_index_header(table):
        table = [Row(table[0].line, ["", *table[0].cells]), *table[1:]]
    if not (width := _numbering_width(table)):
        return rows
    return titles + [row for row in table if not all(map(is_missing, row.cells[width:]))]


def _numbering_width(rows: list[Row]) -> int:
    def is_headed_index(column: int) -> bool:
        return has_headed_index([Row(row.line, row.cells[column:]) for row in rows])

    if not rows:
        return 0
    if width := len(list(takewhile(is_headed_index, range(len(rows[0].cells) - 1)))):
        return width
    firsts = [row.cell(0) for row in rows]
    is_headed = bool(INDEX_HEADER.fullmatch(firsts[0]))
    return int(are_markers(firsts[is_headed:]))


def _lacks_index_header(rows: list[Row]) -> bool:
    """Return whether a header is one cell short of numbered rows, as in R's `write.table`."""
    if len(rows) < 3 or any(map(is_number, rows[0].cells)):
        return False
    header, *body = rows
    if not header.cells[0] or INDEX_HEADER.fullmatch(header.cells[0]):
        return False
    is_wider = all(len(row.cells) == len(header.cells) + 1 for row in body)
    return is_wider and are_markers([row.cells[0] for row in body])
