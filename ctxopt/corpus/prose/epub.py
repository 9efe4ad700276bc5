"""Reads the prose of an EPUB book."""

import posixpath
from urllib.parse import unquote

from ctxopt.corpus.prose import html
from ctxopt.corpus.prose.archives import Archive
from ctxopt.corpus.prose.refusals import Unreadable, damaged

_ENCRYPTION = "META-INF/encryption.xml"


def read(data: bytes, encoding: str) -> list[str]:
    """Return the chapters in their reading order, as one document."""
    archive = Archive(data)
    chapters = _chapters(archive)
    if _ENCRYPTION in archive.names:  # It may list fonts alone.
        references = archive.xml(_ENCRYPTION).iter("{*}CipherReference")
        if {unquote(reference.get("URI", "")) for reference in references} & set(chapters):
            raise Unreadable("it is encrypted")
    texts = (text for name in chapters for text in html.read(archive.read(name), encoding))
    return ["\n".join(filter(None, texts))]


def _chapters(archive: Archive) -> list[str]:
    pointer = archive.xml("META-INF/container.xml").find(".//{*}rootfile[@full-path]")
    if pointer is None:
        raise damaged("it lists no chapters")
    package = archive.xml(pointer.get("full-path"))
    folder = posixpath.dirname(pointer.get("full-path"))
    names = {
        item.get("id"): posixpath.normpath(posixpath.join(folder, unquote(item.get("href", ""))))
        for item in package.iter("{*}item")
        if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split()
    }
    order = (entry.get("idref") for entry in package.iter("{*}itemref"))
    return list(dict.fromkeys(names[key] for key in order if key in names))
