"""Estimates the memory that encoding a corpus and building its index take."""

from ctxopt.corpus.read_ahead import usable_cores
from ctxopt.corpus.store import SPAN_TOKENS

# Fitted to the resident peaks on 3M to 30M tokens of English Wikipedia in CoNLL-U.
_ENCODING_BYTES_PER_THREAD = 65_000_000
_ENCODING_BYTES_PER_TYPE = 270
_INDEX_BYTES_PER_SPAN_TOKEN = 70
_INDEX_BYTES_PER_TYPE = 160  # for counting contexts, whose number grows like that of the types
_BYTES_PER_KEPT_CONTEXT = 210
_CONTEXTS_PER_TYPE = 8  # before the cut; by Zipf's law about 1 / min_count of them pass it


def preparation_bytes(tokens: int, types: int, files: int, min_count: int | None = None) -> int:
    """Return the peak resident memory that preparing a corpus adds to a process.

    That is encoding it and, if `min_count` is given, building an index of arcs under that cut.
    Both work on a piece at a time, so a large corpus costs by its types and not by its tokens.
    """
    threads = min(files, usable_cores())
    encoding = threads * _ENCODING_BYTES_PER_THREAD + types * _ENCODING_BYTES_PER_TYPE
    if min_count is None:
        return encoding
    span = min(tokens, SPAN_TOKENS) * _INDEX_BYTES_PER_SPAN_TOKEN
    kept_contexts = types * _CONTEXTS_PER_TYPE // min_count
    index = span + types * _INDEX_BYTES_PER_TYPE + kept_contexts * _BYTES_PER_KEPT_CONTEXT
    return max(encoding, index)
