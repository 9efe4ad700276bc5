"""Reads the prose of a Word file, with its tracked changes accepted."""

import re
from collections.abc import Iterator
from functools import partial

from ctxopt.corpus.prose.archives import Archive
from ctxopt.corpus.prose.paragraphs import as_document
from ctxopt.corpus.prose.refusals import Unreadable
from ctxopt.corpus.prose.trees import Element, Role, attribute, local_name, paragraphs_of

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_ROLES = {
    "txbxContent": Role.NOTE,
    **dict.fromkeys(["tab", "ptab", "br", "cr", "oMath"], Role.SPACE),
    # Fallback repeats a text box for older programs, and rt is the reading above a Japanese word.
    **dict.fromkeys(["del", "moveFrom", "Fallback", "rt", "pPr", "rPr"], Role.HIDDEN),
}
_NO_PROSE_STYLE = re.compile(
    r"toc ?(?:\d|heading)|index ?\d|table of figures|html ?preformatted|macro"
    r"|(?:source ?)?code(?: ?(?:block|listing))?",
    re.IGNORECASE,
)


def read(data: bytes, encoding: str) -> list[str]:
    """Return the body, and then the footnotes and endnotes."""
    if data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise Unreadable("it is encrypted")
        raise Unreadable("it is in Word's old format, so save it as .docx")
    archive = Archive(data)
    notes = [name for name in ("word/footnotes.xml", "word/endnotes.xml") if name in archive.names]
    styles = _style_names(archive)
    parts = (archive.xml(name) for name in [_main_part(archive), *notes])
    return [as_document(paragraph for part in parts for paragraph in _paragraphs(part, styles))]


def _main_part(archive: Archive) -> str:
    if "_rels/.rels" in archive.names:
        for relation in archive.xml("_rels/.rels"):
            if relation.get("Type", "").endswith("/officeDocument"):
                return str(relation.get("Target")).lstrip("/")
    return "word/document.xml"


def _style_names(archive: Archive) -> dict[str, str]:
    """Return each style's name by its id. Word translates the ids, and not the names."""
    if "word/styles.xml" not in archive.names:
        return {}
    names = archive.xml("word/styles.xml").iterfind("{*}style/{*}name")
    return {attribute(name.getparent(), "styleId"): attribute(name, "val") for name in names}


def _paragraphs(part: Element, styles: dict[str, str]) -> Iterator[str]:
    for element in part.iter():
        name = local_name(element)
        element.tail = None
        if name != "t":  # Other elements' text is the code of a field or a drawing.
            element.text = "-" if name == "noBreakHyphen" else None
    return paragraphs_of(part, partial(_role, styles))


def _role(styles: dict[str, str], element: Element) -> Role:
    name = local_name(element)
    if name == "p":
        style = element.find("{*}pPr/{*}pStyle")
        key = "" if style is None else attribute(style, "val")
        return Role.HIDDEN_BLOCK if _NO_PROSE_STYLE.fullmatch(styles.get(key, key)) else Role.BLOCK
    if name == "r" and (hidden := element.find("{*}rPr/{*}vanish")) is not None:
        return Role.INLINE if attribute(hidden, "val") in ("0", "false", "off") else Role.HIDDEN
    return _ROLES.get(name, Role.INLINE)
