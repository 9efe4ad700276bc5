"""Reads the prose of reStructuredText, with Sphinx's roles and directives."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser

from ctxopt.corpus.prose.decoding import decode
from ctxopt.corpus.prose.paragraphs import as_document
from ctxopt.corpus.prose.refusals import MAX_SOURCE_BYTES, check_markup_size

# A directive's first line, and the lines that follow it up to a blank one.
_DIRECTIVE = re.compile(
    r"^(?P<indent> *)\.\. +(?P<name>[\w:.+-]+?) ?::(?: +(?P<argument>.*))?$"
    r"(?P<head>(?:\n(?P=indent) +\S.*)*)",
    re.MULTILINE,
)
_NO_PROSE = re.compile(
    r"""code|code-block|sourcecode|parsed-literal|math|raw|toctree|contents|index|meta|csv-table
    |productionlist|doctest|test\w+|ipython|jupyter-\w+|plot|graphviz|digraph|graph|uml|mermaid
    |autosummary|(?:literal)?include|role|header|footer|prompt|console|code-tab|bibliography""",
    re.VERBOSE,
)
_ADMONITIONS = frozenset(
    ["admonition", "attention", "caution", "danger", "error", "hint", "important", "note", "tip",
     "warning", "seealso", "todo", "topic", "sidebar", "rubric", "impl-detail", "epigraph"]
)  # fmt: skip
_VERSION_NOTES = ("version", "deprecated")
_OPTION = re.compile(r"\s*:[\w -]+:(?:\s|$)")
_VERSIONS = re.compile(r"^(?:\S*\d\S*\s*)+")
_ROLE = re.compile(r":(?P<role>[\w:.+-]+):`(?P<text>.*)`", re.DOTALL)
_TARGET = re.compile(r"(?<=\S)\s*<[^<>]+>$")
_DASH = re.compile(r"(?<!-)---(?!-)|(?<!\S)--(?!\S)")
_BLOCKS = (nodes.paragraph, nodes.title, nodes.term, nodes.line, nodes.attribution, nodes.caption)
_HIDDEN = (
    nodes.system_message, nodes.comment, nodes.substitution_definition, nodes.FixedTextElement,
    nodes.math, nodes.footnote_reference, nodes.citation_reference, nodes.citation, nodes.raw,
)  # fmt: skip
_TOP = (nodes.document, nodes.section)
_LONGEST_SUBSTITUTION = 200


def read(data: bytes, encoding: str) -> list[str]:
    """Return a file's prose."""
    check_markup_size(len(data), MAX_SOURCE_BYTES)
    text = _DIRECTIVE.sub(_without_directive, decode(data, encoding).expandtabs())
    document = utils.new_document("", _settings())
    Parser().parse(text, document)
    return [as_document(_paragraphs(document, document))]


@cache
def _settings() -> Any:
    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5  # no messages, and no stop
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.syntax_highlight = "none"
    settings.line_length_limit = 10**9  # Past it, the parser would give an empty document.
    return settings


def _without_directive(directive: re.Match[str]) -> str:
    """Return a comment if a directive holds no prose, and else the start of a block quote.

    Docutils knows none of Sphinx's directives, and registering them would change it for the
    whole process.
    """
    indent, name = directive["indent"], directive["name"].lower()
    if _NO_PROSE.fullmatch(name):
        return f"{indent}.. omitted{directive['head']}"
    argument, lines = directive["argument"] or "", directive["head"].split("\n")[1:]
    if name.startswith(_VERSION_NOTES):
        argument = _VERSIONS.sub("", argument)
    elif argument and name not in _ADMONITIONS:  # a signature, or a file's name
        argument, lines = "", []
    lines = [line for line in lines if not _OPTION.match(line)]
    margin = " " * (len(lines[0]) - len(lines[0].lstrip())) if lines else f"{indent}   "
    # A nested directive may follow with no blank line.
    body = _DIRECTIVE.sub(_without_directive, "\n".join([margin + argument, *lines]))
    return f"\n{indent}..\n\n{body}"


def _paragraphs(node: Any, document: Any) -> Iterator[str]:
    is_metadata = True  # Fields before a section's first paragraph, such as ":orphan:".
    for child in node.children:
        if isinstance(child, _BLOCKS):
            yield _text(child, document)
        elif isinstance(child, nodes.field_list) and is_metadata and isinstance(node, _TOP):
            continue
        elif isinstance(child, nodes.Element) and not isinstance(child, _HIDDEN):
            yield from _paragraphs(child, document)
        is_metadata = is_metadata and not isinstance(child, nodes.paragraph)


def _text(node: Any, document: Any) -> str:
    if isinstance(node, nodes.Text):
        text = str(node.astext())
        return text if isinstance(node.parent, nodes.literal) else _DASH.sub("\u2014", text)
    if isinstance(node, _HIDDEN):
        return ""
    if isinstance(node, nodes.problematic) and (role := _ROLE.fullmatch(node.astext())):
        return _role_text(role["text"])
    if isinstance(node, nodes.substitution_reference):
        definition = document.substitution_defs.get(node["refname"])
        return "" if definition is None else str(definition.astext()[:_LONGEST_SUBSTITUTION])
    return "".join(_text(child, document) for child in node.children)


def _role_text(text: str) -> str:
    """Return what Sphinx shows for a role: `title <target>` is its title, and `~a.b` is b."""
    text = _TARGET.sub("", text).replace("\\", "").removeprefix("!")
    return text.rpartition(".")[2].lstrip("~") if re.match(r"~[\w.]", text) else text
