"""Reads the prose of XML. It knows the elements of TEI, JATS, DocBook and feeds by name."""

import re
from collections.abc import Iterator
from functools import partial

from ctxopt.corpus.prose.html import html_paragraphs, parse_html
from ctxopt.corpus.prose.paragraphs import as_document, is_phrase
from ctxopt.corpus.prose.refusals import Unreadable
from ctxopt.corpus.prose.trees import Element, Role, local_name, paragraphs_of, parse_xml, remove


def _named(names: str, role: Role) -> dict[str, Role]:
    return dict.fromkeys(names.split(), role)


_ROLES = {
    **_named("p para simpara head item listitem list-item li cell entry td th s ab lg", Role.BLOCK),
    **_named("list itemizedlist orderedlist varlistentry table informaltable row tr", Role.BLOCK),
    **_named("w c pc l", Role.INLINE),
    **_named("lb pb cb br break gap space inline-formula inlineequation math formula", Role.SPACE),
    **_named(
        """teiHeader facsimile standOff fw del rdg figDesc speaker rt rp indexterm remark alt-text
        textobject journal-meta script style binary""",
        Role.HIDDEN,
    ),
    **_named(
        """programlisting screen synopsis cmdsynopsis funcsynopsis preformat pre codeblock egXML
        disp-formula equation informalequation tex-math ref-list listBibl bibliography toc""",
        Role.HIDDEN_BLOCK,
    ),
}
_PARAGRAPHS = frozenset(["p", "para", "simpara", "title", "ab", "s", "l", "cell", "td"])
_WHOLE_WORDS = ("w", "l", "forename", "surname", "key", "keycap", "gui", "guimenuitem")
_NOTES = frozenset(["note", "footnote", "fn"])
_EDITED = frozenset(["sic", "orig", "abbr", "am"])  # A <choice> also has the editor's form.
# Of these records about a document, only some fields are prose.
_RECORDS = frozenset(
    ["article-meta", "front-stub", "info", "bookinfo", "articleinfo", "refentryinfo"]
)
_PROSE_FIELDS = frozenset(["title-group", "title", "subtitle", "abstract", "trans-abstract"])
_TEI_ROOTS = frozenset(["TEI", "TEI.2", "teiCorpus"])
_MEDIAWIKI = re.compile(rb"<mediawiki[\s>]")
_ESCAPED_HTML = re.compile(r"</(?:p|div|a|b|i|em|strong|li|span|h\d)>|<(?:br ?/?|p)>|<img ")
_VALUE = re.compile(  # a field that holds an address, a number or a time
    r"\s*(?:\w+://\S+|\S+@\S+|[\W\d_TZ]+|(?:\w{3}, )?\d+ \w{3} \d{4} [\d:]+ \S+)\s*"
)
_BREAKS = ("{*}lb", "{*}pb", "{*}cb")
_LINE_END_HYPHEN = re.compile(r"[-\xac\u2e17]$")


def read(data: bytes, encoding: str) -> list[str]:
    """Return a file's prose. One that holds only names and values, as settings do, has none."""
    if _MEDIAWIKI.search(data[:1000]):
        raise Unreadable("it is a MediaWiki dump, so extract its text first with WikiExtractor")
    root = parse_xml(data, encoding)
    is_tei = local_name(root) in _TEI_ROOTS
    running = _running_text(root)
    _separate_words(root)
    _join_broken_words(root)
    paragraphs = list(_prose(paragraphs_of(root, partial(_role, running))))
    has_prose = is_tei or any(True for _ in root.iter("{*}p")) or any(map(is_phrase, paragraphs))
    return [as_document(paragraphs)] if has_prose else []


def _prose(paragraphs: Iterator[str]) -> Iterator[str]:
    for paragraph in paragraphs:
        if _ESCAPED_HTML.search(paragraph):  # as in a feed or a blog's export
            yield from html_paragraphs(parse_html(paragraph))
        elif len(paragraph) > 500 or not _VALUE.fullmatch(paragraph):
            yield paragraph


def _running_text(root: Element) -> set[Element]:
    """Return the elements whose children are parts of a sentence, and not fields of a record."""
    running = set()
    for element in root.iter():
        name = local_name(element)
        is_phrasal = _ROLES.get(name, Role.INLINE) is Role.INLINE and name not in _NOTES
        has_own_text = any(x and x.strip() for x in (element.text, *(x.tail for x in element)))
        if has_own_text or name in _PARAGRAPHS or (is_phrasal and element.getparent() in running):
            running.add(element)
    return running


def _role(running: set[Element], element: Element) -> Role:
    name, parent = local_name(element), element.getparent()
    if local_name(parent) in _RECORDS and name not in _PROSE_FIELDS:
        return Role.HIDDEN
    if name in _EDITED and local_name(parent) == "choice":
        return Role.HIDDEN
    if name == "xref" and element.get("ref-type") in ("bibr", "fn"):
        return Role.HIDDEN
    if parent in running:
        return Role.NOTE if name in _NOTES else _ROLES.get(name, Role.INLINE)
    if name == "code" and "\n" in (element.text or "").strip():
        return Role.HIDDEN_BLOCK
    return _ROLES.get(name, Role.BLOCK)


def _separate_words(root: Element) -> None:
    """Put a space between elements that touch, and are tokens, verses or parts of a name."""
    for element in root.iter(*(f"{{*}}{name}" for name in _WHOLE_WORDS)):
        previous = element.getprevious()
        is_joined = previous is None or previous.get("join") == "right"
        if not is_joined and not previous.tail and element.get("join") != "left":
            previous.tail = "\n"


def _join_broken_words(root: Element) -> None:
    """Join a word that a line or page of the printed source splits."""
    for element in list(root.iter(*_BREAKS)):
        previous = element.getprevious()
        holder, place = (element.getparent(), "text") if previous is None else (previous, "tail")
        before, after = (getattr(holder, place) or "").rstrip(), (element.tail or "").lstrip()
        is_hyphenated = _LINE_END_HYPHEN.search(before[-1:]) and after[:1].islower()
        if element.get("break") == "no" or is_hyphenated:
            setattr(holder, place, before[:-1] if is_hyphenated else before)
            remove(element)
            element.tag, element.tail = "span", after
