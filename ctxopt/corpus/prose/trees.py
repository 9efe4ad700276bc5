"""Parses XML safely, and collects the paragraphs of a tree of XML or HTML."""

import re
from collections.abc import Callable, Iterator
from enum import Enum, auto
from html.entities import html5, name2codepoint

from lxml import etree
from lxml.etree import _Element as Element

from ctxopt.corpus.prose.decoding import decode, xml_encoding
from ctxopt.corpus.prose.refusals import Unreadable, damaged, too_deep

__all__ = ["Element", "Role", "attribute", "local_name", "paragraphs_of", "parse_xml", "remove"]

_ENTITY = re.compile(r"&([A-Za-z_][\w.:-]*);")
_XML_ENTITIES = {"amp", "lt", "gt", "quot", "apos"}
_ENTITY_DECLARATION = re.compile(r"<!ENTITY\s+([\w.:-]+)")
_PLAIN_ENTITY_DECLARATION = re.compile(
    r"""<!ENTITY\s+([\w.:-]+)\s+(?:"([^"<%]{0,100})"|'([^'<%]{0,100})')\s*>"""
)
_NAMED_REFERENCE = re.compile(r"&(?!#)")


class Role(Enum):
    """What an element does to the text around it."""

    INLINE = auto()  # Its text goes on with the paragraph.
    BLOCK = auto()  # Its text is one or more paragraphs of their own.
    NOTE = auto()  # Its paragraphs come at the end, so that they split no sentence.
    SPACE = auto()  # It stands for a space.
    HIDDEN = auto()  # It is left out.
    HIDDEN_BLOCK = auto()  # It is left out, and ends the paragraph.


def parse_xml(data: bytes, encoding: str = "utf-8") -> Element:
    """Return the root of an XML file. No DTD is read, and the parser expands no entity."""
    text = _without_entities(decode(data, encoding, xml_encoding(data)).lstrip())
    parser = etree.XMLParser(
        encoding="utf-8",
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
        recover=True,  # from what is not fatal, such as a prefix that only the DTD declares
    )
    try:
        root = etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError as error:
        raise damaged(error.msg) from error
    for entry in parser.error_log.filter_from_fatals():
        if "depth" in entry.message:
            raise too_deep()
        raise damaged(f"line {entry.line}: {entry.message}")
    if root is None:
        raise Unreadable("it has no text")
    return root


def _without_entities(text: str) -> str:
    """Replace the entities. Of those that the file declares, only short, plain ones give text."""
    declared = {
        name: (double or single).replace('"', "&#34;").replace("'", "&#39;")
        for name, double, single in _PLAIN_ENTITY_DECLARATION.findall(text)
        if not _NAMED_REFERENCE.search(double or single)
    }
    others = set(_ENTITY_DECLARATION.findall(text))
    allowance = len(text) + 10**6

    def value(entity: re.Match[str]) -> str:
        nonlocal allowance
        name = entity[1]
        if name in _XML_ENTITIES:
            return entity[0]
        if name not in declared:
            return "" if name in others else _usual_meaning(name)
        allowance -= len(declared[name])
        if allowance < 0:
            raise Unreadable("its entities expand to more than its own size")
        return str(declared[name])

    return _ENTITY.sub(value, text)


def _usual_meaning(entity: str) -> str:
    """Return what HTML means by an entity, or else its name, which is often a product's."""
    meaning = html5.get(f"{entity};", entity)
    is_rare_symbol = entity not in name2codepoint and meaning >= "\u2100"  # as &eg; is
    return "".join(f"&#{ord(character)};" for character in (entity if is_rare_symbol else meaning))


def local_name(element: Element) -> str:
    """Return an element's name without its namespace or prefix."""
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]


def attribute(element: Element, name: str) -> str:
    """Return the value of an attribute in whichever namespace, or nothing."""
    return next((str(v) for key, v in element.items() if key.rpartition("}")[2] == name), "")


def remove(element: Element) -> None:
    """Empty an element, and keep the text that follows it."""
    element.clear(keep_tail=True)


def paragraphs_of(root: Element, role_of: Callable[[Element], Role]) -> Iterator[str]:
    """Yield the paragraphs below an element, in order, and then those of its notes."""
    roots = [root]
    for top in roots:
        pieces: list[str] = []
        roles: list[Role] = []
        walk = etree.iterwalk(top, events=("start", "end"))
        for event, element in walk:
            if event == "start":
                roles.append(Role.BLOCK if element is top else role_of(element))
            role = roles[-1] if event == "start" else roles.pop()
            if role in (Role.BLOCK, Role.HIDDEN_BLOCK) and pieces:
                yield "".join(pieces)
                pieces.clear()
            if event == "end":
                if element.tail and element is not top:
                    pieces.append(element.tail)
            elif role in (Role.INLINE, Role.BLOCK):
                if element.text:
                    pieces.append(element.text)
            else:
                walk.skip_subtree()
                if role is Role.SPACE:
                    pieces.append("\n")
                elif role is Role.NOTE:
                    roots.append(element)
