"""Tells from its rows which kinds of benchmark a file might be."""

from statistics import median
from typing import Literal

from ctxopt.evaluation.analogy_files import has_analogy_header, has_section_column
from ctxopt.evaluation.numbering import has_headed_index, without_numbering
from ctxopt.evaluation.rows import Row, is_number, without_titles

FileKind = Literal["similarity", "analogies", "questions", "groups", "labels", "retrieval"]
"""The kinds of benchmark, as users name them."""

_TEXT_WORDS = 4  # a cell of so many words is a text, and no term


def default_kind(rows: list[Row]) -> FileKind | None:
    """Return the kind that a table is read as when the user names none, or None if it is open."""
    table = without_titles(rows)
    words = without_numbering(table)
    if has_analogy_header(words):
        return "analogies"
    widths = {row.filled for row in words}
    is_numbered = words != table
    # Beside two words, a column of 1, 2, 3 may be their ranks.
    body = words[has_headed_index(table) :] if max(widths, default=0) > 3 else rows
    if not rows or any(is_number(cell) for row in body for cell in row.cells):
        return "similarity"
    if is_numbered and widths == {5} and has_section_column(words):
        return "analogies"
    if len(rows) > 1 and max(widths, default=0) > 4:
        return "questions"
    return "analogies" if widths == {4} else None


def possible_kinds(rows: list[Row]) -> list[FileKind]:
    """Return the kinds whose layout the rows have. They need not read as each without error."""
    rows = without_titles(rows)
    if any(row.filled > 3 for row in rows):
        rows = without_numbering(rows)
    if not rows:
        return []
    if median(max(len(cell.split()) for cell in row.cells) for row in rows) >= _TEXT_WORDS:
        return ["labels"]
    widths = {row.filled for row in rows}
    if 2 * sum(any(map(is_number, row.cells)) for row in rows) > len(rows):
        return ["groups", "labels"] if widths == {2} else ["similarity"]
    kinds: list[FileKind] = ["groups"]
    if widths in ({2}, {4}, {5}):
        kinds.append("analogies")
    if min(widths) >= 3:
        kinds.append("questions")
    return kinds


def has_pairs_or_scores_alone(rows: list[Row]) -> bool:
    """Return whether each row is two words, or each is one number, as in SemEval's two files."""
    body = rows[1:]  # clear of a header
    are_pairs = all(row.filled == 2 and not any(map(is_number, row.cells)) for row in body)
    return bool(body) and (are_pairs or all(is_number(",".join(row.cells)) for row in body))
