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
    **_named(
        """hi emph emphasis em strong b i u bold italic underline sc sup sub span a link ulink
        literal monospace w c pc l corr reg expan ex lem add supplied unclear g""",
        Role.INLINE,
    ),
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
    _space_tokens_and_verses(root)
    _join_broken_words(root)
    mixed = {element for element in root.iter() if _has_own_text(element)}
    paragraphs = list(_prose(paragraphs_of(root, partial(_role, mixed))))
    has_prose = is_tei or root.find(".//{*}p") is not None or any(map(is_phrase, paragraphs))
    return [as_document(paragraphs)] if has_prose else []


def _prose(paragraphs: Iterator[str]) -> Iterator[str]:
    for paragraph in paragraphs:
        if _ESCAPED_HTML.search(paragraph):  # as in a feed or a blog's export
            yield from html_paragraphs(parse_html(paragraph))
        elif len(paragraph) > 500 or not _VALUE.fullmatch(paragraph):
            yield paragraph


def _has_own_text(element: Element) -> bool:
    return any(text and text.strip() for text in (element.text, *(x.tail for x in element)))


def _role(mixed: set[Element], element: Element) -> Role:
    name, parent = local_name(element), element.getparent()
    parent_name = local_name(parent)
    if parent_name in _RECORDS and name not in _PROSE_FIELDS:
        return Role.HIDDEN
    if name in _EDITED and parent_name == "choice":
        return Role.HIDDEN
    if name == "xref" and element.get("ref-type") in ("bibr", "fn"):
        return Role.HIDDEN
    is_in_sentence = parent in mixed or _ROLES.get(parent_name) is Role.INLINE or parent_name == "s"
    if name in _NOTES and is_in_sentence:
        return Role.NOTE
    if name == "code" and "\n" in (element.text or "").strip() and not is_in_sentence:
        return Role.HIDDEN_BLOCK
    role = _ROLES.get(name)
    # In a record, a short name such as <link> or <b> is a field like any other.
    if role is Role.INLINE and name in ("link", "a", "b", "c") and not is_in_sentence:
        return Role.INLINE if _ROLES.get(parent_name) is Role.BLOCK else Role.BLOCK
    return role or (Role.INLINE if is_in_sentence else Role.BLOCK)


def _space_tokens_and_verses(root: Element) -> None:
    """Put a space before each <w> and <l> that has no text before it to say whether it has one."""
    for element in root.iter("{*}w", "{*}l"):
        previous = element.getprevious()
        if previous is not None and not previous.tail and previous.get("join") != "right":
            previous.tail = "" if element.get("join") == "left" else "\n"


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
