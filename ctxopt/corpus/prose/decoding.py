"""Turns a document's bytes into text, by the encoding that it declares or else the user's."""

import codecs
import re
from contextlib import suppress

import webencodings

from ctxopt.corpus.prose.refusals import Unreadable, check_markup_size

_XML_DECLARATION = re.compile(rb"""\s*<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w.:-]+)""")
_TERMINAL_CODE = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16's, with which it starts
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def decode(data: bytes, encoding: str, declared: str | None = None) -> str:
    """Return a file's text, with \\n for each line end."""
    check_markup_size(len(data))
    own = marked_encoding(data) or codec_of(declared)
    # The user names one encoding for a whole folder, in which other files may be UTF-8.
    for name in filter(None, (own, "utf-8" if b"\0" not in data else None, encoding)):
        with suppress(UnicodeError):
            return _without_controls(data.decode(name))
    raise Unreadable(f"it is not {own or encoding} text, so name its encoding with --encoding")


def marked_encoding(data: bytes) -> str | None:
    """Return the encoding that a byte order mark shows."""
    return next((name for mark, name in _BYTE_ORDER_MARKS.items() if data.startswith(mark)), None)


def xml_encoding(data: bytes) -> str | None:
    """Return the encoding that an XML declaration names."""
    declaration = _XML_DECLARATION.match(data)
    return declaration[1].decode() if declaration else None


def codec_of(label: str | None) -> str | None:
    """Return Python's name for a declared encoding, as browsers take it: Latin-1 is cp1252."""
    if not label:
        return None
    known = webencodings.lookup(label)
    for name in (known.codec_info.name if known else label, label):
        with suppress(LookupError, ValueError):
            # A declaration that could be read as ASCII is not in UTF-16, whatever it says.
            if b"<a>".decode(name) == "<a>":
                return name
    return None


def _without_controls(text: str) -> str:
    # A parser would take the bracket of a terminal's colour code for markup.
    return _TERMINAL_CODE.sub("", text).replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
