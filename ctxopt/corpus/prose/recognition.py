"""Tells a document's format from its name and its first bytes."""

import codecs
import re
from pathlib import PurePath

_SUFFIXES = {
    "pdf": ".pdf",
    "docx": ".docx .docm .dotx .doc",
    "odt": ".odt .ott .fodt",
    "html": ".html .htm .xhtml .shtml",
    "xml": ".xml .tei .nxml .dbk .docbook .dita .fb2 .page",
    "markdown": ".md .markdown .mdx .mdown .mkd .rmd .qmd",
    "rst": ".rst .rest",
    "latex": ".tex .latex .ltx",
    "rtf": ".rtf",
    "epub": ".epub",
    "notebook": ".ipynb",
    "mail": ".eml .mbox .mbx",
    "subtitles": ".srt .vtt .ass .ssa",
}
_FORMAT_OF_SUFFIX = {
    suffix: name for name, listed in _SUFFIXES.items() for suffix in listed.split()
}
# Such a file is read by rows, whatever its first row holds.
_ROW_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".vrt", ".vert", ".conll")
# Files in XML or Markdown-like syntax that hold drawings, data or code.
_NO_PROSE_ROOTS = frozenset(["svg", "xsl:stylesheet", "xs:schema", "xsd:schema", "plist"])
_FIRST_TAG = re.compile(r"<([A-Za-z_][\w:.-]*)")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_HTML_START = re.compile(r"<(?:!doctype\s+html|html)[\s>]", re.IGNORECASE)
_XML_START = re.compile(r"<(?:\?xml\s|!DOCTYPE\s|TEI[\s>.]|teiCorpus[\s>]|mediawiki[\s>])")
_TOKEN_ROW = re.compile(r"^[^\s<][^\t\n<]*\t[^\t\n<]+", re.MULTILINE)
_SUBTITLES_START = re.compile(
    r"WEBVTT\b|\[Script Info\]|\d+[ \t]*\n\d+:\d\d:\d\d[,.]\d+ *--> *\d+:\d\d"
)
_LATEX_START = re.compile(r"(?:%.*\n\s*)*+\\documentclass\b")
_NOTEBOOK_START = re.compile(r'\{\s*"cells"\s*:\s*\[\s*\{.{0,2000}?"cell_type"', re.DOTALL)
_MAIL_HEADERS = re.compile(r"(?:From \S.*\n)?(?:[A-Za-z][\w.-]*:.*\n(?:[ \t].*\n)*+)++(?:\n|.*\Z)")
_TRANSPORT_HEADER = re.compile(
    r"^(?:Message-ID|Received|MIME-Version|Return-Path|Newsgroups|Subject):", re.I | re.MULTILINE
)
_SENDER = re.compile(r"^From:.*(?:@| at )", re.IGNORECASE | re.MULTILINE)


def prose_format(name: str, head: bytes) -> str | None:
    """Return the key of a file's format, or None if it is no document.

    The name is without a compression's suffix, and the head is the first 32 KB or so, unpacked.
    """
    path = PurePath(name.lower())
    # Sphinx publishes its sources as x.rst.txt and x.md.txt.
    is_source = path.name.endswith((".rst.txt", ".md.txt"))
    named = _FORMAT_OF_SUFFIX.get(PurePath(path.stem).suffix if is_source else path.suffix)
    if head.startswith(b"%PDF-"):
        return "pdf"
    if head.startswith(b"PK\x03\x04"):
        return _zip_format(head, named, path.suffix)
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        return "docx" if named == "docx" else None
    if path.suffix.startswith(_ROW_SUFFIXES):
        return None
    opening = _opening(head)
    if opening.startswith("{\\rtf"):
        return "rtf"
    if named in ("markdown", "rst") and not opening.lower().startswith(("<!doctype", "<?xml")):
        return named
    if opening.startswith("<"):
        return _markup_format(opening, named)
    if path.suffix in (".doc", ".page", ".rest", ".tei") and b"\0" not in head:
        named = None  # These names are also given to plain text.
    return named or _format_by_opening(opening)


def _opening(head: bytes) -> str:
    is_utf16 = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = head.decode("utf-16" if is_utf16 else "utf-8-sig", "replace")
    return text.replace("\r\n", "\n").lstrip()


def _zip_format(head: bytes, named: str | None, suffix: str) -> str | None:
    if b"mimetypeapplication/epub+zip" in head[:100]:
        return "epub"
    if b"mimetypeapplication/vnd.oasis.opendocument.text" in head[:100]:
        return "odt"
    if named in ("docx", "odt", "epub"):
        return named
    return "docx" if suffix != ".zip" and b"word/document.xml" in head else None


def _markup_format(opening: str, named: str | None) -> str | None:
    opening = _COMMENT.sub("", opening).lstrip()
    first_tag = _FIRST_TAG.search(opening)
    root = first_tag[1].lower() if first_tag else ""
    is_xml = bool(_XML_START.match(opening))
    if _HTML_START.match(opening) or (is_xml and root == "html"):
        return "html"
    if root in _NO_PROSE_ROOTS and named != "html":
        return None
    if is_xml and root == "office:document":
        return "odt"
    if named == "html":
        return named
    is_vertical = len(_TOKEN_ROW.findall(opening)) > opening.count("\n") / 2
    if is_vertical or (not is_xml and re.match(r'<doc id="[^"]*" url=', opening)):
        return None
    return "xml" if is_xml else named


def _format_by_opening(opening: str) -> str | None:
    if _SUBTITLES_START.match(opening):
        return "subtitles"
    if _LATEX_START.match(opening):
        return "latex"
    if _NOTEBOOK_START.match(opening):
        return "notebook"
    headers = _MAIL_HEADERS.match(opening)
    if headers and _SENDER.search(headers[0]) and _TRANSPORT_HEADER.search(headers[0]):
        return "mail"
    return None
