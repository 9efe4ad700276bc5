"""Reads the prose of HTML."""

import re
from collections.abc import Iterator

from lxml import etree

from ctxopt.corpus.prose.decoding import decode, xml_encoding
from ctxopt.corpus.prose.navigation import main_content
from ctxopt.corpus.prose.paragraphs import as_document, at_blank_lines, has_words
from ctxopt.corpus.prose.refusals import too_deep
from ctxopt.corpus.prose.trees import Element, Role, paragraphs_of, remove

_ROLES = {
    **dict.fromkeys(
        """address article aside blockquote body caption center dd details dir div dl dt fieldset
        figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu ol p
        section summary table tbody td tfoot th thead tr ul""".split(),  # noqa: SIM905
        Role.BLOCK,
    ),
    **dict.fromkeys(["pre", "listing", "xmp", "nav"], Role.HIDDEN_BLOCK),
    **dict.fromkeys(["br", "img", "input"], Role.SPACE),
}
_NO_PROSE = """audio button canvas datalist del dialog iframe map math noembed noframes noscript
    object rp rt script select style svg template textarea title video""".split()  # noqa: SIM905
_NO_PROSE_CLASSES = frozenset(
    """headerlink copiable-link anchorjs-link mw-editsection sr-only visually-hidden
    screen-reader-text footnote-reference footnote-ref footnote-backref footnote-back fn-bracket
    backrefs math katex mathjax mermaid programlisting linenos linenodiv pagenum pageno
    viewcode-link sig section-number""".split()  # noqa: SIM905
)
_NO_PROSE_TYPES = frozenset(["noteref", "pagebreak", "doc-noteref", "doc-pagebreak"])
_PERMALINKS = frozenset("#\xb6\xa7\u21a9\U0001f517")
_HEADINGS = frozenset(["h1", "h2", "h3", "h4", "h5", "h6"])
_INVISIBLE_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w.:-]+)", re.IGNORECASE)
# Unlike a browser, libxml2 drops what follows a page's end, and nests each paragraph in the
# unclosed <font> of the one before.
_NEEDLESS_TAG = re.compile(r"</(?:body|html)\s*>|</?(?:font(?:\s[^<>]*)?|[biu])>", re.IGNORECASE)
_NOTE_MARK = re.compile(r"\W*(?:\d+|[a-z]|note \d+)?\W*")
# Noncharacters, which no text has, mark where a link starts and ends.
_LINK_START, _LINK_END = "\ufdd0", "\ufdd1"
_LINK = re.compile(f"{_LINK_START}[^{_LINK_START}{_LINK_END}]*{_LINK_END}")
_LINK_ROW = re.compile(rf"{_LINK_END}\s*[|\xb7\u2022\xbb\u203a>]\s*{_LINK_START}")
_WORD = re.compile(r"\w+")
_SENTENCE_END = re.compile(r"[.!\u3002\u0964]\W*$")


def read(data: bytes, encoding: str) -> list[str]:
    """Return the prose of a page's main content."""
    page = parse_html(decode(data, encoding, xml_encoding(data) or _meta_encoding(data)))
    parts = main_content(page)
    for part in parts:
        _keep_preformatted_prose(part)
    return [as_document(paragraph for part in parts for paragraph in html_paragraphs(part))]


def parse_html(text: str) -> Element:
    """Return the tree of a page or fragment, without scripts and whatever else is not shown."""
    root = _parse(_NEEDLESS_TAG.sub("", text).encode(errors="replace"), "utf-8")
    etree.strip_elements(root, *_NO_PROSE, with_tail=False)
    for element in [element for element in root.iterfind("body//*") if _is_no_prose(element)]:
        remove(element)
    return root


def html_paragraphs(root: Element) -> Iterator[str]:
    """Yield the paragraphs, except those that are only links, as a menu's entries are."""
    for link in list(root.iter("a")):
        if link.get("href") is not None and not _is_heading_or_block(link):
            _mark_link(link)
    for paragraph in paragraphs_of(root, _role):
        if not _is_menu(paragraph):
            yield paragraph.replace(_LINK_START, "").replace(_LINK_END, "")


def _is_menu(paragraph: str) -> bool:
    """Return whether a paragraph is only links, or a row of them with a short label."""
    if _LINK_START not in paragraph or _SENTENCE_END.search(paragraph[-20:]):
        return False
    rest = _LINK.sub("", paragraph)
    return not has_words(rest) or (
        bool(_LINK_ROW.search(paragraph)) and len(_WORD.findall(rest)) < 4
    )


def _parse(data: bytes, encoding: str) -> Element:
    parser = etree.HTMLParser(
        encoding=encoding, remove_comments=True, remove_pis=True, no_network=True, huge_tree=True
    )
    root = etree.fromstring(data, parser) if data.strip() else None
    if any("depth" in entry.message for entry in parser.error_log.filter_from_fatals()):
        raise too_deep()
    return etree.Element("html") if root is None else root


def _meta_encoding(data: bytes) -> str | None:
    for meta in _parse(data[: 2**13], "iso-8859-1").iter("meta"):
        if charset := meta.get("charset"):
            return str(charset)
        if meta.get("http-equiv") and (named := _CHARSET.search(meta.get("content", ""))):
            return named[1]
    return None


def _is_no_prose(element: Element) -> bool:
    if element.tag == "sup":
        is_link = element.find(".//a") is not None or element.getparent().tag == "a"
        if is_link and _NOTE_MARK.fullmatch("".join(element.itertext())[:20]):
            return True
    if element.tag == "code" and element.find("br") is not None:  # a listing without <pre>
        return True
    if not element.attrib:
        return False
    if element.get("href", "").startswith("#") and (element.text or "").strip() in _PERMALINKS:
        return True
    if not _NO_PROSE_CLASSES.isdisjoint(element.get("class", "").lower().split()):
        return element.find(".//p") is None  # A post may have its topic, "math", for a class.
    is_hidden = (
        element.get("hidden") not in (None, "until-found")
        or element.get("aria-hidden") == "true"
        or _INVISIBLE_STYLE.search(element.get("style", ""))
        or not _NO_PROSE_TYPES.isdisjoint([element.get("epub:type"), element.get("role")])
    )
    # A whole page may be hidden until a script shows it, or behind a dialog.
    return bool(is_hidden) and next(element.iter("main", "article", "h1"), None) is None


def _keep_preformatted_prose(root: Element) -> None:
    """Make paragraphs of <pre> in a page that has little else, such as an archived mail."""
    blocks = [
        block
        for block in root.iter("pre")
        if not block.get("class") and block.find(".//code") is None and block.find("span") is None
    ]
    texts = ["".join(block.itertext()) for block in blocks]
    if texts and sum(map(len, texts)) > 0.9 * len("".join(root.itertext()).strip()):
        for block, text in zip(blocks, texts, strict=True):
            remove(block)
            block.tag = "div"
            for paragraph in filter(has_words, at_blank_lines(text)):
                etree.SubElement(block, "p").text = _storable(paragraph)


def _is_heading_or_block(link: Element) -> bool:
    return link.getparent().tag in _HEADINGS or any(_ROLES.get(x.tag) is Role.BLOCK for x in link)


def _mark_link(link: Element) -> None:
    start, end = etree.Element("span"), etree.Element("span")
    start.text, end.text = _LINK_START, _LINK_END
    link.addprevious(start)
    link.append(end)


def _storable(text: str) -> str:
    """Return a text without the control characters that lxml parses but refuses to be given."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]", " ", text)


def _role(element: Element) -> Role:
    if element.tag == "br" and not (element.tail or "").strip():
        following = element.getnext()
        if following is not None and following.tag == "br":
            return Role.BLOCK
    return _ROLES.get(element.tag, Role.INLINE)
