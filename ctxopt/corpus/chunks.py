"""Cuts corpus files into chunks of whole sentences."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ctxopt.corpus.formats import CONLL, Format, file_format
from ctxopt.corpus.sentences import Damage, NewDocument
from ctxopt.errors import CtxoptError
from ctxopt.files import read_utf8_blocks

CHUNK_SIZE = 2**21
_MAX_SENTENCE_BYTES = 2**26


class Chunk(NamedTuple):
    """Whole sentences of one file, in UTF-8 with line feeds as line ends."""

    path: Path
    format: Format
    first_line: int
    text: bytes


def cut_into_chunks(path: Path, format: Format, encoding: str) -> Iterator[Chunk]:
    """Yield a file in chunks of about CHUNK_SIZE bytes."""
    up_to_last_sentence_end = re.compile(b".*" + format.sentence_end, re.DOTALL)
    line, held = 1, b""
    for block_line, block in read_utf8_blocks(path, encoding, CHUNK_SIZE):
        line = block_line - held.count(b"\n")
        held += block
        if sentences := up_to_last_sentence_end.match(held):
            yield Chunk(path, format, line, sentences[0])
            held = held[sentences.end() :]
        elif len(held) > _MAX_SENTENCE_BYTES:
            raise CtxoptError(
                f"{path}, line {line}: no blank line ends this sentence, "
                "and a sentence is limited to 100,000 tokens."
            )
    if held:
        if sentences:  # `line` is still that of the last chunk
            line += sentences[0].count(b"\n")
        yield Chunk(path, format, line, held)


def first_chunk_has_heads(files: Sequence[Path], encoding: str) -> bool:
    """Return False only if the corpus opens with sound sentences, none of which has a head."""
    path = next((file for file in files if file_format(file, encoding) is CONLL), None)
    if path is None:
        return False
    chunk = next(cut_into_chunks(path, CONLL, encoding), None)
    if chunk is None:
        return True
    events = CONLL.read(chunk.text.decode(), 1)
    sentences = (event for event in events if not isinstance(event, NewDocument))
    is_empty = True
    for sentence in islice(sentences, 1000):
        if isinstance(sentence, Damage) or any(sentence.heads):
            return True
        is_empty = False
    return is_empty
