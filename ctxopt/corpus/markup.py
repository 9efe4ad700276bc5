"""Removes WikiExtractor's markup, and notices other markup or columns in plain text."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from ctxopt.corpus.chunks import Chunk, cut_text
from ctxopt.corpus.settings import Reading

_DOCUMENT_START = re.compile(r"<doc id=[^\n]*>")
_DOCUMENT_END = "</doc>"
_SAMPLED_BYTES = 2**16  # of each chunk
# <unk>, <s> and </s> are words of corpora for language models.
_TAG = re.compile(rb'<(?:/(?!s>)[A-Za-z]\w*>|[A-Za-z]\w* ?/>|br>|p>|[A-Za-z]\w* \w+=")')
_ENTITY = re.compile(rb"&(?:amp|lt|gt|quot|apos|nbsp|#[0-9]+);")
_HEADER = re.compile(rb'"?[A-Za-z_]\w*"?(?:[,;]"?[A-Za-z_]\w*"?)+\n')


def is_wikiextractor(first_line: str) -> bool:
    """Return whether a file opens as WikiExtractor's output does."""
    return bool(_DOCUMENT_START.fullmatch(first_line))


def read_wikiextractor(path: Path, reading: Reading) -> Iterator[Chunk]:
    """Yield the articles, each as a document that opens with its title."""
    for chunk in cut_text(path, reading.encoding):
        text = _DOCUMENT_START.sub("\n# newdoc", chunk.text.decode()).replace(_DOCUMENT_END, "")
        yield chunk._replace(text=html.unescape(text).encode())


def leftover_warning(chunk: Chunk) -> str | None:
    """Return a warning if a chunk of plain text shows markup or columns."""
    sample = chunk.text[:_SAMPLED_BYTES]
    if markup := _TAG.search(sample) or _ENTITY.search(sample):
        return (
            f"{chunk.path} has markup such as {markup[0].decode()!r}, which was read as words. "
            "Remove it for cleaner vectors."
        )
    if chunk.opens_file and (_HEADER.match(sample) or _has_tabbed_columns(sample)):
        return (
            f"{chunk.path} seems to have columns, and all of them were read as words. "
            "--text-column takes one by its name or number."
        )
    return None


def _has_tabbed_columns(sample: bytes) -> bool:
    if b"\t" not in sample:
        return False
    lines = sample.split(b"\n", 20)[:20]
    return all(b"\t" in line.strip() for line in lines if line.strip())
