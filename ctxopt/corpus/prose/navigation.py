"""Finds a web page's main content, and removes its menus, banners and footers."""

import re

from ctxopt.corpus.prose.trees import Element, remove

_ROLES = frozenset(
    ["navigation", "banner", "contentinfo", "complementary", "search", "menu", "menubar",
     "toolbar", "dialog", "doc-toc", "doc-index", "toc", "landmarks", "page-list"]
)  # fmt: skip
# A class or an id, or a part of one between hyphens or underscores.
_NAME = re.compile(
    r"(?:^|[\s_-])(?:(?:top|sub|main|side|site)?(?:nav|menu)(?:bar|header|footer|igation|links?)?"
    r"|(?:sphinx)?sidebar|breadcrumbs?|(?:print)?footer|masthead|toc|toctree|pagination|pager"
    r"|cookies?[_-]?(?:banner|bar|consent|notice)|skip[_-]?links?|navbox|catlinks|advert"
    r"|(?:site|page)[_-]header|share[_-]buttons|pg-boilerplate)(?:$|[\s_-])"
)
_CONTAINERS = frozenset(["div", "ul", "ol", "dl", "table", "td", "tr", "span", "a", "p", "form"])
_SECTIONS = ("main", "article", "section")


def main_content(page: Element) -> list[Element]:
    """Return the parts of a page that hold its content, with their navigation removed."""
    marked = page.xpath(
        "(//main | //*[@role='main'])[not(ancestor::main|ancestor::*[@role='main'])]"
    )
    parts = [part for part in marked if _length(part)] or [page]
    for part in parts:
        for element in list(filter(_is_declared, part.iterdescendants())):
            remove(element)
        half = _prose_length(part) / 2
        for element in list(filter(_is_named, part.iterdescendants())):
            # A wrapper of the whole content may be named for what it also holds: "has-sidebar".
            if _prose_length(element) <= half and not _holds_title_and_text(element):
                remove(element)
    return parts


def _is_declared(element: Element) -> bool:
    """Return whether an element's tag or role says that it is no content."""
    if element.tag in ("nav", "footer") or element.get("role") in _ROLES:
        return element.find(".//article") is None
    if element.tag == "aside" or (element.tag == "header" and _has_links(element)):
        is_note = "note" in f"{element.get('class')} {element.get('epub:type')}"
        return not is_note and next(element.iterancestors(*_SECTIONS), None) is None
    return element.get("epub:type") in _ROLES


def _is_named(element: Element) -> bool:
    """Return whether an element's class or id is one that sites give to navigation."""
    if element.tag not in _CONTAINERS or not element.attrib:
        return False
    classes, name = element.get("class", "").lower(), element.get("id", "").lower()
    if "header" in (classes, name):
        return _has_links(element)
    # A section's id is made of its title, which may well be "The File menu".
    if "sect" in classes or "chapter" in classes or element.tag in ("a", "span"):
        name = ""
    is_in_sentence = element.tag in ("a", "span") and bool((element.tail or "").strip())
    return not is_in_sentence and bool(_NAME.search(classes) or _NAME.search(name))


def _holds_title_and_text(element: Element) -> bool:
    return element.find(".//h1") is not None and element.find(".//p") is not None


def _has_links(element: Element) -> bool:
    return element.find(".//a[@href]") is not None


def _length(element: Element) -> int:
    return sum(len(text.strip()) for text in element.itertext())


def _prose_length(element: Element) -> int:
    return _length(element) - sum(map(_length, element.iterfind(".//a[@href]")))
