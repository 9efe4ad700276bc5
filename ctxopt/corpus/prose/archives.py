"""Reads the parts of a document that is a zip archive, within the limit on unpacked size."""

import io
import zipfile

from ctxopt.corpus.prose.refusals import MAX_DOCUMENT_BYTES, Unreadable, check_markup_size, damaged
from ctxopt.corpus.prose.trees import Element, parse_xml


class Archive:
    """A zip archive in memory. Only the parts that are asked for are unpacked."""

    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._unpacked_bytes = 0
        self.names = frozenset(self._zip.namelist())

    def read(self, name: str) -> bytes:
        """Return a part's bytes."""
        if name not in self.names:
            raise damaged(f"it lacks {name}")
        part = self._zip.getinfo(name)
        if part.flag_bits & 1:
            raise Unreadable("it is encrypted")
        # The formats allow no other methods, whose output zipfile does not bound.
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise damaged(f"{name} is not packed with Deflate")
        self._unpacked_bytes += part.file_size
        if self._unpacked_bytes > MAX_DOCUMENT_BYTES:
            raise Unreadable(f"it unpacks to over {MAX_DOCUMENT_BYTES // 10**6} MB")
        check_markup_size(part.file_size)
        with self._zip.open(part) as file:
            return file.read(part.file_size)  # and no more, if the stated size is false

    def xml(self, name: str) -> Element:
        """Return the root of a part that is XML."""
        return parse_xml(self.read(name))
