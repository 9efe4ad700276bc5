"""Reads a file of stop words or of other words, in the layouts that such lists are published in."""

import ast
import csv
import json
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

from ctxopt.errors import CtxoptError, unknown
from ctxopt.files import plain_name, read_lines

_CODE = re.compile(
    r"""^[\w.]+(: [^=\n]+)? *= *[\w(\[{"']|\A\s*(\[|\{|c\()\s*["'][^\n]""", re.MULTILINE
)
# Snowball's comments follow a bar. A `#` inside a word, as in `c#`, opens none.
_COMMENT = re.compile(r"^\s*(#|//).*|\s(#|//).*|\|.*")
_WORDS_BETWEEN_BARS = re.compile(r"[^\s|]+(\|[^\s|]+){2,}")
_LIST_MARK = re.compile(r"[,;\N{FULLWIDTH COMMA}\N{IDEOGRAPHIC COMMA}]")
_QUOTED = re.compile(r"""(["'])(.+)\1""")
_SPACED_ENTRY = re.compile(r'"[^"]+"|\S+')
_TABBED_ENTRY = re.compile(r"[^\t]+")
_MAX_TITLE_ROWS = 5
_MAX_COLUMNS = 4
_HEADER = re.compile(r"(stop[ _-]?)?(word|term|token)s?|x", re.IGNORECASE)


def read_stop_words(path: Path, language: str | None) -> list[str]:
    """Return a file's stop words. `language` chooses among the lists of a JSON object."""
    if not (words := _listed(path, language, "utf-8", has_phrases=False)):
        raise CtxoptError(f"There are no stop words in {path}.")
    return words


def read_word_list(path: Path, language: str | None, encoding: str) -> list[str]:
    """Return a file's words and phrases. Spaces separate entries only in a file of one line."""
    if not (words := _listed(path, language, encoding, has_phrases=True)):
        raise CtxoptError(f"There are no words in {path}.")
    return words


def _listed(path: Path, language: str | None, encoding: str, *, has_phrases: bool) -> list[str]:
    lines = [line for _, line in read_lines(path, encoding) if not line.startswith(("```", "sep="))]
    text, suffix = "\n".join(lines), plain_name(path).suffix.lower()
    if suffix == ".json" or (text.lstrip().startswith(("[", "{")) and _is_json(text)):
        words = _of_json(path, text, language)
    elif suffix == ".py" or _CODE.search(text):
        words = list(_of_code(path, text))
    else:
        column = _of_table(lines, is_named=suffix in (".csv", ".tsv"))
        entry = _TABBED_ENTRY if has_phrases and "\n" in text.strip() else _SPACED_ENTRY
        words = list(_of_lines(lines, entry)) if column is None else column
    return [word.strip() for word in words if word.strip()]


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _of_json(path: Path, text: str, language: str | None) -> list[str]:
    """Return the words of an array, or of an object's only array or that of the language."""
    try:
        found = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise CtxoptError(f"{path} is not valid JSON: {error}.") from None
    if isinstance(found, dict):
        lists = {key: value for key, value in found.items() if isinstance(value, list)}
        if len(lists) > 1 and language is None:
            raise CtxoptError(f"{path} has {len(lists)} lists. Choose one with --language.")
        if len(lists) > 1 and language not in lists:
            raise unknown("stop list", str(language), list(lists), str(path))
        found = lists.get(language) or next(iter(lists.values()), None)
    if not isinstance(found, list) or not all(isinstance(word, str) for word in found):
        raise CtxoptError(f'{path} is not a list of words, such as ["a", "the"].')
    return found


def _of_code(path: Path, text: str) -> Iterator[str]:
    """Yield the strings that source code lists, or splits as spaCy's does. Nothing is run."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about escapes in its strings
            tree = ast.parse(text.strip())
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise CtxoptError(f"{path} looks like a list in Python, but is none: {error}.") from None
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(ast.Constant(str(words)), "split" | "splitlines"):
                yield from _of_lines(words.splitlines())
            case (
                ast.List(parts) | ast.Set(parts) | ast.Tuple(parts) | ast.Call(ast.Name("c"), parts)
            ):
                values = (part.value for part in parts if isinstance(part, ast.Constant))
                yield from (value for value in values if isinstance(value, str))


def _of_table(lines: list[str], *, is_named: bool) -> list[str] | None:
    """Return the column that is headed as words, or None if the lines are no such table."""
    lines = [f"{line}\n" for line in lines if line.strip(",; \t") and not line.startswith("#")]
    delimiter = max(",;\t", key="".join(lines).count)
    try:
        rows = list(csv.reader(lines, delimiter=delimiter, strict=True))
    except csv.Error:
        return None
    for start, header in enumerate(rows[:_MAX_TITLE_ROWS]):
        columns = [at for at, label in enumerate(header) if _HEADER.fullmatch(label.strip())]
        columns = [1] if header == ["", "0"] else columns  # as pandas saves a list
        body = [row for row in rows[start + 1 :] if row != header]
        # A list may hold the letter x or the word `word` too, so a header needs two more signs.
        is_even = len(header) > 1 and {len(row) for row in body} == {len(header)}
        signs = is_even + is_named + (start == 0)
        if columns and len(header) <= _MAX_COLUMNS and signs >= 2:
            return [row[columns[0]] for row in body if len(row) > columns[0]]
    return None


def _of_lines(lines: list[str], one_entry: re.Pattern[str] = _SPACED_ENTRY) -> Iterator[str]:
    """Yield the words of lines, without comments, quotation marks and bullets."""
    for line in map(str.strip, lines):
        if _WORDS_BETWEEN_BARS.fullmatch(line):
            yield from line.split("|")
            continue
        line = _COMMENT.sub("", line).strip().removeprefix("- ")
        entries = [entry.strip() for entry in _LIST_MARK.split(line) if entry.strip()]
        if len(entries) < 2:  # only between commas or quotation marks is a phrase one entry
            entries = one_entry.findall(entries[0] if entries else line)
        yield from (quoted[2] if (quoted := _QUOTED.fullmatch(each)) else each for each in entries)
