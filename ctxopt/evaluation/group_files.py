"""Reads groups of words: a group a line, or a word and its category a line."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

from ctxopt.errors import CtxoptError
from ctxopt.evaluation.groups import Groups, Words
from ctxopt.evaluation.numbering import without_numbering
from ctxopt.evaluation.rows import (
    Row,
    column_name,
    named_columns,
    one_spelling_each,
    without_titles,
)
from ctxopt.words import UPOS, normalise, normalise_in

MAX_WORDS = 100_000  # each is compared with every other
ALL_COLUMNS = "all"  # as `columns`, says that each line is a group

_WORD = re.compile(r"(word|term|lemma|item|member|concept|entry|name|token)s?")
_CATEGORY = re.compile(
    r"((word|semantic)[ _-]?)?(category|class|group|label|cluster|topic|synset|set|type|field)"
    r"([ _-]?(id|name))?"
)
_HEADING = re.compile(r"((head)?word|term|synonym|member|variant)s?[ _-]?[0-9]*")
_NAME_END = re.compile(r":(?:\s+|$)|\N{FULLWIDTH COLON}|\s[-–—=]\s")
_BARE_COLON = re.compile(r"(?<![:0-9]):(?![:/])")  # not as in 12:30, std::map or http://
_SPACED_LIST_MARK = re.compile(r"[,;|]\s|\t")
_LIST_MARK = re.compile(rf"[,;]|=>|\|(?!(?:{'|'.join(sorted(UPOS))})\b)")  # not as in cup|NOUN
_MAPPING = re.compile(r"(?<=.)=>(?=.)")

_Group = tuple[str, list[str]]  # its name or "", and its words


def read_groups(path: Path, rows: list[Row], columns: str | None, language: str | None) -> Groups:
    """Read groups. `columns` are the user's WORD,CATEGORY or `all`, if given."""
    rows = without_titles(rows)
    if columns in (None, ALL_COLUMNS) and any(row.filled > 2 for row in rows):
        rows = without_numbering(rows)
    if not rows:
        raise CtxoptError(
            f"There are no groups in {path}. Write a group a line, or a word and its category."
        )
    found = None if columns == ALL_COLUMNS else _find_columns(path, rows, columns)
    groups, layout = _categories(path, rows, *found) if found else _lines(rows)
    benchmark = _benchmark(path, groups, layout, language)
    if not found and columns is None and all(len(row.cells) == 2 for row in rows):
        advice = "If a line is a word and its category, say so with --columns 1,2"
        return replace(benchmark, note=f"{benchmark.note}. {advice}")
    return benchmark


def read_solr_groups(path: Path, rules: list[Row], language: str | None) -> Groups:
    """Read the rules of Solr's synonym file as groups."""
    groups = [_named(rule, are_named=False) for rule in without_titles(rules)]
    terms = [(name, [cell.strip() for cell in cells if cell]) for name, cells in groups]
    return _benchmark(path, terms, "a rule of Solr a line", language)


def _benchmark(path: Path, groups: list[_Group], layout: str, language: str | None) -> Groups:
    """Return the distinct groups that have two or more words."""
    names: dict[Words, str] = {}
    normalised = partial(normalise_in, language) if language else normalise
    lone = 0
    for name, members in groups:
        words = tuple(sorted(set(map(normalised, members))))
        lone += len(words) < 2
        if len(words) > 1:
            names.setdefault(words, name)
    if len(names) < 2:
        raise CtxoptError(
            f"{path} needs two or more groups of two or more words, and has {len(names)}. "
            f"It was read with {layout}."
        )
    count = len({word for words in names for word in words})
    if count > MAX_WORDS:
        raise CtxoptError(f"Groups are limited to {MAX_WORDS:,} words, and {path} has {count:,}.")
    note = f"{layout}; {count:,} words in {len(names):,} groups"
    if lone:
        note += f", and {lone:,} groups of one word skipped"
    return Groups.of(names, note)


def _find_columns(path: Path, rows: list[Row], columns: str | None) -> tuple[int, int] | None:
    """Return the columns of the word and the category, or None if each line is a group."""
    if columns is not None:
        word, category = named_columns(path, columns, rows, "WORD,CATEGORY")
        return word, category
    labels = [cell.lower() for cell in rows[0].cells]
    words = [column for column, label in enumerate(labels) if _WORD.fullmatch(label)]
    categories = [column for column, label in enumerate(labels) if _CATEGORY.fullmatch(label)]
    if len(categories) == 1 and len(labels) == 2 and not _has_lists(rows[1:]):
        return 1 - categories[0], categories[0]
    if len(words) == len(categories) == 1:
        return words[0], categories[0]

    # Without a header, a column of categories is one in which the average value is repeated.
    width = max(len(row.cells) for row in rows)
    full = [row for row in rows if row.filled == width]
    if 2 * len(full) <= len(rows):
        return None
    distinct = [
        len(set(one_spelling_each(row.cells[column] for row in full))) for column in range(width)
    ]
    if 2 * min(distinct) > len(full):
        return None
    if width > 2:
        raise CtxoptError(
            f"It is unclear which columns of {path} hold the word and its category. Name them with "
            f"--columns WORD,CATEGORY, or use --columns {ALL_COLUMNS} if each line is a group."
        )
    return (0, 1) if distinct[1] <= distinct[0] else (1, 0)


def _categories(path: Path, rows: list[Row], word: int, category: int) -> tuple[list[_Group], str]:
    """Return the groups of a table of words and categories, and how it was read."""
    first = rows[0]
    is_header = _WORD.fullmatch(first.cell(word).lower()) or _CATEGORY.fullmatch(
        first.cell(category).lower()
    )
    is_unique = all(row.cell(category) != first.cell(category) or row == first for row in rows)
    is_repeated = any(row.cells == first.cells for row in rows[1:])
    header = first if is_header and (is_unique or is_repeated) else None
    layout = f"words in {column_name(word, header)}, categories in {column_name(category, header)}"
    has_lists = _has_lists([Row(row.line, [row.cell(word)]) for row in rows])

    members: dict[str, list[str]] = defaultdict(list)
    body = [row for row in rows if header is None or row.cells != header.cells]
    for row, name in zip(body, one_spelling_each(row.cell(category) for row in body), strict=True):
        if not row.cell(word) or not row.cell(category):
            missing = "category" if row.cell(word) else "word"
            raise CtxoptError(
                f"{path}, line {row.line}: the {missing} is missing. It was read with {layout}."
            )
        members[name] += _listed(row.cell(word)) if has_lists else [row.cell(word)]
    return list(members.items()), layout


def _lines(rows: list[Row]) -> tuple[list[_Group], str]:
    """Return the groups of a file that has one a line, and how it was read."""
    first = [cell.lower() for cell in rows[0].cells if cell]
    is_headed_name = bool(_CATEGORY.fullmatch(first[0])) and all(map(_HEADING.fullmatch, first[1:]))
    if is_headed_name or all(map(_HEADING.fullmatch, first)):
        rows = [row for row in rows if row.cells != rows[0].cells]
    has_lists = _has_lists(rows)
    # In most files that name their groups so, a colon can be trusted wherever it stands.
    are_named = 2 * sum(map(_has_one_colon, rows)) > len(rows)

    groups = []
    for row in rows:
        name, cells = (row.cells[0], row.cells[1:]) if is_headed_name else _named(row, are_named)
        if has_lists:
            cells = [word for cell in cells for word in _listed(cell)]
        elif len(cells) == 1:  # a line with another delimiter than the rest
            cells = _SPACED_LIST_MARK.split(cells[0])
        cells = [word for cell in cells for word in _MAPPING.split(cell)]
        groups.append((name, [word for word in map(str.strip, cells) if word]))
    named = sum(bool(name) for name, _ in groups)
    if 0 < named < len(groups):
        return groups, f"a group a line, after a name in {named:,} of {len(groups):,} lines"
    return groups, "a group a line" + (", after its name" if named else "")


def _has_one_colon(row: Row) -> bool:
    """Return whether a row has a colon in its first cell, and none in the others."""
    return bool(_BARE_COLON.search(row.cells[0])) and not any(":" in c for c in row.cells[1:])


def _named(row: Row, are_named: bool) -> tuple[str, list[str]]:
    """Return the name that opens a row, as in `seat: sofa, couch`, or "", and the other cells."""
    for place, cell in enumerate(row.cells if are_named else row.cells[:1]):
        end = _NAME_END.search(cell) or (_BARE_COLON.search(cell) if are_named else None)
        if end and (place == 0 or end[0].startswith(":")) and (end.start() or place):
            name = " ".join([*row.cells[:place], cell[: end.start()]]).strip()
            return name, [cell[end.end() :], *row.cells[place + 1 :]]
    return "", row.cells


def _has_lists(rows: list[Row]) -> bool:
    """Return whether a quarter of the rows list several words in one cell."""
    return 4 * sum(any(map(_LIST_MARK.search, row.cells)) for row in rows) >= max(len(rows), 1)


def _listed(cell: str) -> list[str]:
    return [word for word in map(str.strip, _LIST_MARK.split(cell)) if word]
