"""Reads plain text: a sentence a line, tokens separated by white space."""

from collections.abc import Iterator

import numpy as np

from ctxopt.corpus import _text
from ctxopt.corpus.sentences import (
    MAX_SENTENCE_TOKENS,
    Damage,
    Event,
    NewDocument,
    Scan,
    Sentence,
    opens_document,
)


def scan_text(text: memoryview) -> Scan:
    """Return the sentences of UTF-8 text up to the first one that is too long."""
    words, sentences, documents, bytes_read = _text.scan(text, MAX_SENTENCE_TOKENS)
    blanks = np.broadcast_to(np.int32(0), words.shape)
    heads = np.zeros(len(words), np.int32)
    return Scan(words, words, blanks, blanks, heads, sentences, documents, bytes_read)


def read_text(text: str, first_line: int) -> Iterator[Event]:
    """Yield the sentences of a text that starts at line `first_line` of its file."""
    for number, line in enumerate(text.split("\n"), first_line):
        line = line.lstrip("\ufeff ")
        words = line.split()
        if opens_document(line):
            yield NewDocument()
        elif len(words) > MAX_SENTENCE_TOKENS:
            yield Damage(
                number,
                f"a sentence is limited to {MAX_SENTENCE_TOKENS:,} tokens "
                "(break the line; cross=yes lets windows span the breaks)",
            )
        elif words:
            blanks = ["_"] * len(words)
            yield Sentence(words, words, blanks, [0] * len(words), blanks)
