"""Drops the documents that repeat an earlier one, word for word."""

import hashlib
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ctxopt._strings import StringTable
from ctxopt.corpus.encoder import EncodedChunk

MIN_TOKENS = 8  # shorter texts, such as "Thank you!", recur without being copies


class Repeats:
    """Compares tokenised documents, so a copy may differ in format, line ends and wrapping.

    A long document comes in several chunks. Each part is known by a hash of the document up to
    its end, so a copy is dropped part by part, and nothing is held but the hashes.
    """

    def __init__(self) -> None:
        self.count = 0
        self._seen = StringTable()
        self._last = b""  # the hash of the document that the last chunk left open

    def without_repeats(self, chunk: EncodedChunk) -> EncodedChunk:
        """Return a chunk, whose forms have the corpus's own ids, without what came before."""
        words = chunk.cells["forms"].ids
        if not len(words):
            self._last = b"" if len(chunk.documents) else self._last
            return chunk
        edges = np.unique([0, *chunk.documents.tolist(), len(words)])
        goes_on = not len(chunk.documents) or bool(chunk.documents[0])
        hashes = [self._last if goes_on else b""]
        for start, end in pairwise(edges.tolist()):
            digest = hashlib.sha1(b"" if start else hashes[0], usedforsecurity=False)
            digest.update(words[start:end].data)
            hashes.append(digest.hexdigest()[:20].encode())
        self._last = b"" if len(words) in chunk.documents[-1:] else hashes[-1]

        newest = len(self._seen) - 1
        ids = self._seen.add_lines(b"\n".join(hashes[1:]) + b"\n")
        lengths, opens = np.diff(edges), np.arange(len(ids)) >= bool(hashes[0])
        is_repeat = ids <= np.maximum.accumulate(np.concatenate([[newest], ids[:-1]]))
        is_repeat &= (lengths >= MIN_TOKENS) | ~opens
        if not is_repeat.any():
            return chunk
        self.count += int(np.count_nonzero(is_repeat & opens))
        kept = np.repeat(~is_repeat, lengths)
        before = np.concatenate([[0], np.cumsum(kept)])
        return replace(
            chunk,
            cells={name: each._replace(ids=each.ids[kept]) for name, each in chunk.cells.items()},
            heads=chunk.heads[kept],
            sentences=before[chunk.sentences[kept[chunk.sentences]]],
            documents=before[chunk.documents],
        )
