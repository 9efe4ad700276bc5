"""Reads the synonym files of Solr, Lucene and Elasticsearch. Each rule is a group."""

import re
from pathlib import Path

from ctxopt.evaluation.list_markers import without_markers
from ctxopt.evaluation.rows import Row, is_sheet, table_lines

_BOOST = r"(?<!\\)\|\s*[0-9]*\.?[0-9]+"
# What no other list of words has: a mapping, an escaped comma, or a term's weight beside a comma.
_SOLR_MARK = re.compile(
    r'[^\s,;|"]\s*=>\s*[^\s,;|"]|\\[,=]|\|[0-9]*\.[0-9]+\s*,|,[^,|]+\|[0-9]*\.[0-9]+'
)
_COMMENT = re.compile(r"^\s*#.*|\s#\s.*")
# Solr knows only commas, but a spreadsheet saves the same list with tabs or semicolons.
_TERM = re.compile(r"(?:\\.?|(?!=>)[^,;\t\\])+|=>")
_QUOTE = re.compile(r'^"|(?<![0-9\\])"$')  # but not the sign for inches


def solr_rules(path: Path, encoding: str) -> list[Row]:
    """Return the terms of each rule, or nothing if the file has none of Solr's own marks."""
    if is_sheet(path):
        return []
    lines = [_COMMENT.sub("", line) for line in table_lines(path, encoding)]
    if not any(map(_SOLR_MARK.search, lines)):
        return []
    rows = (Row(number, _terms(line)) for number, line in enumerate(without_markers(lines), 1))
    return [row for row in rows if row.cells]


def _terms(rule: str) -> list[str]:
    """Return the terms on both sides of a rule, without their weights and escapes."""
    terms = (_QUOTE.sub("", term.strip()) for term in _TERM.findall(rule) if term != "=>")
    plain = (re.sub(r"\\(.)", r"\1", re.sub(_BOOST + "$", "", term)).strip() for term in terms)
    return list(filter(None, plain))
