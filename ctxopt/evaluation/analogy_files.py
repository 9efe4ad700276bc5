"""Reads analogies: whole questions, with or without sections, or the word pairs of one relation."""

import re
from itertools import permutations
from pathlib import Path

from ctxopt.errors import CtxoptError
from ctxopt.evaluation.analogy import Analogies, Method
from ctxopt.evaluation.benchmark import is_word_class
from ctxopt.evaluation.list_markers import without_markers
from ctxopt.evaluation.numbering import has_headed_index, without_numbering
from ctxopt.evaluation.rows import (
    Row,
    is_number,
    is_sheet,
    one_spelling_each,
    without_titles,
)
from ctxopt.files import read_entries

MAX_PAIRS = 500  # each is crossed with every other
_HEADERS = (
    ["a", "b", "c", "d"],
    ["a", "a*", "b", "b*"],
    ["a1", "a2", "b1", "b2"],
    *(["word1", "word2", "word3", last] for last in ("word4", "target", "answer", "expected")),
    ["word1", "word2", "word3"],  # refused, and not taken for pairs
    ["word1", "word2"],
)
_SECTION_HEADERS = ("section", "category", "relation", "type")


def has_sections(path: Path, encoding: str) -> bool:
    """Return whether a file opens with a line such as `: family`."""
    if is_sheet(path):
        return False
    _, first_line = next(read_entries(path, encoding), (0, ""))
    return first_line.startswith(":")


def read_sections(path: Path, encoding: str, method: Method) -> Analogies:
    """Read word2vec's format: `: section` lines, and four words a line."""
    questions, sections, section = [], [], ""
    entries = dict(read_entries(path, encoding))
    unmarked = without_markers(["" if line.startswith(":") else line for line in entries.values()])
    for (number, line), question in zip(entries.items(), unmarked, strict=True):
        if line.startswith(":"):
            section = line[1:].strip()
        elif len(words := question.split()) == 4:
            questions.append(tuple(words))
            sections.append(section)
        else:
            raise CtxoptError(f"{path}, line {number}: an analogy has four words, not {line!r}.")
    if not questions:
        raise CtxoptError(f"There are no questions in {path}.")
    return Analogies(questions, sections, f"in sections, solved by {method}", method)


def read_analogy_rows(path: Path, rows: list[Row], method: Method) -> Analogies:
    """Read rows of four words, of four words and a section, or of two words."""
    table = without_titles(rows)
    given = without_numbering(table)
    if columns := _headed_columns(given):
        rows = [Row(row.line, list(map(row.cell, columns))) for row in _below_header(given)]
    elif has_headed_index(table):
        if given[0].filled < 5 and set(map(_plain_label, given[0].cells)) & {*_SECTION_HEADERS}:
            raise CtxoptError(f"{path} needs four columns of words beside that of the sections.")
        rows = _below_header(given)
    else:
        rows = given
    if not rows:
        raise CtxoptError(f"There are no questions in {path}.")
    width = len(rows[0].cells)
    for row in rows:
        if width not in (2, 4, 5) or not row.filled == len(row.cells) == width:
            raise CtxoptError(
                f"{path}, line {row.line}: there are {row.filled} words. Every row of analogies "
                "has four, or four and a section, or one pair."
            )
    if width == 2:
        return _crossed_pairs(path, rows, method)
    if width == 4:
        questions = [tuple(row.cells) for row in rows]
        return Analogies(
            questions, [""] * len(rows), f"four words a row, solved by {method}", method
        )
    first, last = (len({row.cells[column] for row in rows}) for column in (0, 4))
    column = 0 if first <= last or columns else 4
    questions = [tuple(row.cells[1:] if column == 0 else row.cells[:4]) for row in rows]
    place = "by the header" if columns else f"in the {'last' if column else 'first'} column"
    note = f"sections {place}, solved by {method}"
    # Tables that were made from word2vec's file keep the colon of its `: section` lines.
    sections = one_spelling_each(row.cells[column].lstrip(": ") for row in rows)
    return Analogies(questions, sections, note, method)


def has_analogy_header(rows: list[Row]) -> bool:
    """Return whether the first row names a section and the four words of a question."""
    columns = _headed_columns(rows)
    # Raters are called A, B, C and D too.
    return len(columns) == 5 and not any(is_number(row.cell(columns[1])) for row in rows[1:2])


def has_section_column(rows: list[Row]) -> bool:
    """Return whether the names in the first or the last of five columns repeat, as sections do."""
    for column in (0, 4):
        names = [row.cell(column) for row in rows[1:]]
        if 2 * len(set(names)) <= len(names) and not all(map(is_word_class, names)):
            return True
    return False


def _headed_columns(rows: list[Row]) -> list[int]:
    """Return the column of the section, if any, and those of the words, under a known header."""
    labels = [_plain_label(cell) for cell in rows[0].cells] if rows else []
    words = next((header for header in _HEADERS if set(header) <= set(labels)), [])
    sections = [name for name in _SECTION_HEADERS if name in labels and len(words) == 4]
    return [labels.index(name) for name in [*sections[:1], *words]]


def _plain_label(cell: str) -> str:
    """Return `word1` for `Word 1`, `w1` and `term_1`, and `a` for `word_a`."""
    label = re.sub(r"[\s_.-]", "", cell.lower())
    return re.sub(r"^(w|term)(?=[1-4]$)", "word", re.sub(r"^word(?=[a-d]$)", "", label))


def _below_header(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row.cells != rows[0].cells]


def _crossed_pairs(path: Path, rows: list[Row], method: Method) -> Analogies:
    """Ask each pair after each other, as in BATS. A second word may have others after slashes."""
    if not 2 <= len(rows) <= MAX_PAIRS:
        raise CtxoptError(
            f"A file of pairs has 2 to {MAX_PAIRS} of one relation, and {path} has {len(rows):,}."
        )
    pairs = [(row.cells[0], *row.cells[1].split("/")) for row in rows]
    questions = [(*example[:2], *asked) for example, asked in permutations(pairs, 2)]
    note = f"{len(pairs)} pairs, each asked after every other, solved by {method}"
    return Analogies(questions, [""] * len(questions), note, method)
