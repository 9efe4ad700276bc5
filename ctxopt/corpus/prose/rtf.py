"""Reads the prose of RTF."""

import re

from striprtf.striprtf import rtf_to_text

from ctxopt.corpus.prose.decoding import codec_of
from ctxopt.corpus.prose.paragraphs import as_document
from ctxopt.corpus.prose.refusals import check_markup_size, damaged

_CODE_PAGE = re.compile(rb"\\ansicpg(\d+)")
_PICTURE_DATA = re.compile(rb"(?:[0-9a-fA-F]{64,}+\s*+){2,}+")
# striprtf would put "|" after a cell, a link's address after its text, and a line end in a
# paragraph. It ignores a control word that it does not know.
_REPLACEMENTS = {"cell": r"\par", "nestcell": r"\par", "line": r"\tab", "field": r"\ignored"}
_REPLACEMENTS["f"] = "\n\\f"  # It seeks a font's character set up to the end of the line.
_CONTROL_WORD = re.compile(rf"\\\\|\\({'|'.join(_REPLACEMENTS)})(?![a-z])")
# A font of the default character set is in the file's code page.
_DEFAULT_CHARSET = re.compile(r"\\fcharset1(?!\d)")


def read(data: bytes, encoding: str) -> list[str]:
    """Return a file's body."""
    if not data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{\\rtf"):
        raise damaged("it does not start as RTF does")
    if b"\\bin" not in data:  # whose length is counted
        data = _PICTURE_DATA.sub(b"", data)
    check_markup_size(len(data))
    declared = _CODE_PAGE.search(data[:1000])
    code_page = codec_of(f"cp{int(declared[1])}" if declared else None)
    code_page = code_page or ("cp1252" if encoding.lower().startswith("utf") else encoding)
    try:
        source = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        source = data.decode(code_page, "replace")
    source = _CONTROL_WORD.sub(lambda word: _REPLACEMENTS.get(word[1], word[0]), source)
    text = rtf_to_text(_DEFAULT_CHARSET.sub(r"\\fcharset999", source), code_page, "replace")
    # A character past U+FFFF is written as two.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return [as_document(text.split("\n"))]
