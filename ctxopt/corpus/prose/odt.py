"""Reads the prose of an OpenDocument text, with its tracked changes accepted."""

from ctxopt.corpus.prose.archives import Archive
from ctxopt.corpus.prose.paragraphs import as_document
from ctxopt.corpus.prose.refusals import Unreadable
from ctxopt.corpus.prose.trees import Element, Role, attribute, local_name, paragraphs_of, parse_xml

_MANIFEST = "META-INF/manifest.xml"
_ROLES = {
    **dict.fromkeys(["p", "h"], Role.BLOCK),
    **dict.fromkeys(["note-body", "text-box"], Role.NOTE),
    **dict.fromkeys(["s", "tab", "line-break"], Role.SPACE),
    **dict.fromkeys(
        ["tracked-changes", "annotation", "note-citation", "table-of-content", "ruby-text",
         "alphabetical-index", "illustration-index", "table-index", "binary-data", "object",
         "title", "desc", "number", "forms", "script"],
        Role.HIDDEN,
    ),
}  # fmt: skip


def read(data: bytes, encoding: str) -> list[str]:
    """Return the body, and then the notes, of a zipped or a flat file."""
    if data.startswith(b"PK"):
        archive = Archive(data)
        if _MANIFEST in archive.names and b"encryption-data" in archive.read(_MANIFEST):
            raise Unreadable("it is encrypted")
        root = archive.xml("content.xml")
    else:
        root = parse_xml(data, encoding)
    return [as_document(paragraphs_of(body, _role)) for body in root.iterfind("{*}body")]


def _role(element: Element) -> Role:
    if attribute(element, "style-name") == "Preformatted_20_Text":
        return Role.HIDDEN_BLOCK
    return _ROLES.get(local_name(element), Role.INLINE)
