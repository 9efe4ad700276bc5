"""Readers that give the prose of documents, one a format. Each is imported when first used."""

import warnings
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import NamedTuple

from ctxopt.corpus.prose.recognition import prose_format
from ctxopt.corpus.prose.refusals import MAX_DOCUMENT_BYTES, Unreadable, damaged, too_deep
from ctxopt.corpus.prose.syntax import without_syntax

__all__ = [
    "MAX_DOCUMENT_BYTES",
    "PROSE_FORMATS",
    "ProseFormat",
    "Unreadable",
    "prose_format",
]

_MAY_HOLD_SCANS = ("pdf", "docx", "odt", "rtf", "epub")
_MAY_BE_MANUALS = ("pdf", "html", "xml", "markdown", "rst", "latex", "epub", "notebook")
_WRAPPED = ("pdf", "mail")


class ProseFormat(NamedTuple):
    """A format of documents, and its reader.

    `read` takes a file's bytes and the user's encoding, and returns the documents that have text,
    or raises `Unreadable`. Each paragraph, heading, list item or cell is one line. With
    `is_wrapped`, lines are as they were laid out, and blank lines separate paragraphs.
    """

    description: str
    read: Callable[[bytes, str], list[str]]
    is_wrapped: bool = False


def _read(module: str, data: bytes, encoding: str) -> list[str]:
    reader = import_module(f"{__name__}.{module}")
    try:
        with warnings.catch_warnings(action="ignore"):
            documents = [document for document in reader.read(data, encoding) if document]
    except Unreadable:
        raise
    except RecursionError:
        raise too_deep() from None
    except MemoryError:
        raise Unreadable("it needs more memory than is free") from None
    except Exception as error:  # Parsers raise errors of every type on damaged files.
        raise damaged(error) from error
    if not documents and module in _MAY_HOLD_SCANS:
        raise Unreadable("it has no text, so it may be scanned")
    if module in _MAY_BE_MANUALS:
        separator = "\n\n" if module in _WRAPPED else "\n"
        documents = [without_syntax(document, separator) for document in documents]
    return list(filter(None, documents))


PROSE_FORMATS = {
    module: ProseFormat(description, partial(_read, module), module in _WRAPPED)
    for module, description in {
        "pdf": "PDF",
        "docx": "Word",
        "odt": "OpenDocument",
        "html": "HTML",
        "xml": "XML",
        "markdown": "Markdown",
        "rst": "reST",
        "latex": "LaTeX",
        "rtf": "RTF",
        "epub": "EPUB",
        "notebook": "Jupyter notebook",
        "mail": "mail",
        "subtitles": "subtitles",
    }.items()
}
