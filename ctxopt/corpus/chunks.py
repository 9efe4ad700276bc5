"""Cuts corpus files into chunks of whole sentences."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ctxopt.corpus.formats import TEXT, Format
from ctxopt.corpus.sentences import MAX_SENTENCE_TOKENS, Damage
from ctxopt.errors import CtxoptError
from ctxopt.files import MAX_LINE_LENGTH, read_utf8_blocks, reading

CHUNK_SIZE = 2**21
NEW_DOCUMENT = "# newdoc\n"
_MAX_SENTENCE_BYTES = 2**26
# A token and its space take two bytes, so a line of this length is never too long a sentence.
_MAX_LINE_BYTES = 2 * MAX_SENTENCE_TOKENS


class Chunk(NamedTuple):
    """Whole sentences, in UTF-8 with line feeds as line ends."""

    path: Path
    format: Format
    first_line: int
    text: bytes
    damage: tuple[Damage, ...] = ()  # what a conversion had to leave out of the text
    opens_file: bool = False
    warning: str | None = None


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


def cut_text(path: Path, encoding: str) -> Iterator[Chunk]:
    """Yield plain text in chunks. Its lines may have any length, and long ones are broken."""
    line, held = 1, b""
    with reading(path, encoding) as file:
        while block := file.read(CHUNK_SIZE):
            if "\0" in block:
                raise UnicodeError("it holds NUL bytes")
            text = break_long_lines(held + block.encode())
            end = text.rfind(b"\n") + 1
            if end:
                yield Chunk(path, TEXT, line, text[:end])
            line += block.count("\n")
            held = text[end:]
            if len(held) > MAX_LINE_LENGTH:
                raise CtxoptError(
                    f"{path}, line {line}: a line is limited to 16 MiB unless it has spaces."
                )
    if held:
        yield Chunk(path, TEXT, line, held)


def break_long_lines(text: bytes) -> bytes:
    """Return text with a line feed for a space wherever a line would be too long a sentence."""
    lines, start, position = [], 0, 0
    while (limit := position + _MAX_LINE_BYTES) < len(text):
        if (line_end := text.rfind(b"\n", position, limit)) >= 0:
            position = line_end + 1
        elif (space := max(text.rfind(mark, position, limit) for mark in (b" ", b"\t"))) >= 0:
            lines.append(text[start:space])
            start = position = space + 1
        else:
            position = limit
    return b"\n".join([*lines, text[start:]])


def gather(path: Path, format: Format, parts: Iterable[str | Damage]) -> Iterator[Chunk]:
    """Yield chunks of the texts that a conversion gives, each of which is whole sentences."""
    texts: list[bytes] = []
    size = 0
    for part in parts:
        if isinstance(part, str):
            texts.append(part.encode(errors="replace"))  # JSON can hold half a character
            size += len(texts[-1])
        if isinstance(part, Damage) or size >= CHUNK_SIZE:
            damage = (part,) if isinstance(part, Damage) else ()
            yield Chunk(path, format, 1, b"".join(texts), damage)
            texts, size = [], 0
    if texts:
        yield Chunk(path, format, 1, b"".join(texts))


def merge_small_texts(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """Join the chunks of small files of plain text, since each chunk has a fixed cost."""
    held: list[Chunk] = []
    size = 0
    for chunk in chunks:
        # An error names the file of its chunk, so only those that can have none are joined.
        is_small = chunk.format is TEXT and len(chunk.text) < _MAX_LINE_BYTES and not chunk.damage
        if held and (not is_small or size >= CHUNK_SIZE):
            yield _joined(held)
            held, size = [], 0
        if is_small:
            held.append(chunk)
            size += len(chunk.text)
        else:
            yield chunk
    if held:
        yield _joined(held)


def _joined(chunks: list[Chunk]) -> Chunk:
    opening = NEW_DOCUMENT.encode()
    text = b"\n".join(opening + chunk.text if chunk.opens_file else chunk.text for chunk in chunks)
    warning = next((chunk.warning for chunk in chunks if chunk.warning), None)
    return chunks[0]._replace(text=text, warning=warning)
