"""Cuts corpus files into chunks of whole sentences, and encodes a chunk by itself."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctxopt.corpus.conll import read_conll
from ctxopt.corpus.sentences import Damage, NewDocument, Sentence
from ctxopt.corpus.settings import Reading
from ctxopt.corpus.text import read_text
from ctxopt.errors import CtxoptError
from ctxopt.files import plain_name, read_blocks, read_entries
from ctxopt.words import UPOS, normalise

CHUNK_SIZE = 2**21
_MAX_SENTENCE_LENGTH = 2**26
_UP_TO_LAST_BLANK_LINE = re.compile(r".*\n[ \t]*\n", re.DOTALL)
_CONLL_ROW = re.compile(r"[0-9][0-9.-]*(\t[^\t]*){7}")


class Chunk(NamedTuple):
    """Whole sentences of one file, as text."""

    path: Path
    is_conll: bool
    first_line: int
    text: str


class Column(NamedTuple):
    """Strings, as ids into the chunk's own list of names."""

    names: list[str]
    ids: NDArray[np.int32]


@dataclass(frozen=True)
class EncodedChunk:
    """A chunk's tokens by columns, ready to be appended to the store."""

    path: Path
    columns: dict[str, Column]
    heads: NDArray[np.int32]  # the distance from each token to its head, 0 for none
    sentences: NDArray[np.int64]  # where each starts
    documents: NDArray[np.int64]
    skipped: int


def is_conll(path: Path, encoding: str) -> bool:
    """Return whether a file is CoNLL, by its name or its first lines."""
    if plain_name(path).suffix.lower().startswith(".conll"):
        return True
    return any(_CONLL_ROW.match(line) for _, line in islice(read_entries(path, encoding), 3))


def cut_into_chunks(path: Path, conll: bool, encoding: str) -> Iterator[Chunk]:
    """Yield a file in chunks of about CHUNK_SIZE characters."""
    line, held = 1, ""
    for _, block in read_blocks(path, encoding, CHUNK_SIZE):
        held += block
        end = len(held)
        if conll:
            sentences = _UP_TO_LAST_BLANK_LINE.match(held)
            end = sentences.end() if sentences else 0
        if end:
            yield Chunk(path, conll, line, held[:end])
            line, held = line + held.count("\n", 0, end), held[end:]
        elif len(held) > _MAX_SENTENCE_LENGTH:
            raise CtxoptError(
                f"{path}, line {line}: no blank line ends this sentence, "
                "and a sentence is limited to 100,000 tokens."
            )
    if held:
        yield Chunk(path, conll, line, held)


def encode_chunk(chunk: Chunk, reading: Reading) -> EncodedChunk | CtxoptError:
    """Encode a chunk. An error is returned, so that the corpus's first one can be reported."""
    sentences: list[Sentence] = []
    starts = [0]
    documents = [0] if chunk.first_line == 1 else []
    skipped = 0
    for event in (read_conll if chunk.is_conll else read_text)(chunk.text, chunk.first_line):
        if isinstance(event, Sentence):
            if event.forms:
                sentences.append(event)
                starts.append(starts[-1] + len(event.forms))
        elif not isinstance(event, Damage):
            documents.append(starts[-1])
        elif reading.skip_damaged:
            skipped += 1
        else:
            return CtxoptError(
                f"{chunk.path}, line {event.line}: {event.reason}. "
                "Mend the line, or pass --skip-damaged to leave such sentences out."
            )

    forms = _column([form for s in sentences for form in s.forms])
    columns = {
        "words": Column([normalise(name) for name in forms.names], forms.ids),
        "tags": _column([tag.strip() for s in sentences for tag in s.tags]),
        "labels": _column([label.strip() for s in sentences for label in s.labels]),
    }
    if reading.unit != "form":
        lemmas = [normalise(lemma) for s in sentences for lemma in s.lemmas]
        if reading.unit == "lemma_pos":
            tags = columns["tags"]
            if tags.names and UPOS.isdisjoint(tags.names):
                return CtxoptError(
                    f"The unit lemma_pos needs universal part-of-speech tags, but {chunk.path} "
                    f"has tags such as {tags.names[0]!r}. Use the unit form or lemma."
                )
            upos = [tag if tag in UPOS else "X" for tag in tags.names]
            lemmas = [f"{lemma}_{upos[t]}" for lemma, t in zip(lemmas, tags.ids, strict=True)]
        columns |= {"forms": columns["words"], "words": _column(lemmas)}
    heads = [h and h - i for s in sentences for i, h in enumerate(s.heads, 1)]
    return EncodedChunk(
        chunk.path,
        columns,
        np.array(heads, np.int32),
        np.array(starts[:-1], np.int64),
        np.array(documents, np.int64),
        skipped,
    )


def first_chunk_has_heads(files: Sequence[Path], reading: Reading) -> bool:
    """Return False only if the corpus opens with sound sentences, none of which has a head."""
    path = next((file for file in files if is_conll(file, reading.encoding)), None)
    if path is None:
        return False
    chunk = next(cut_into_chunks(path, True, reading.encoding), None)
    events = read_conll(chunk.text if chunk else "", 1)
    sentences = (event for event in events if not isinstance(event, NewDocument))
    verdicts = [isinstance(s, Damage) or any(s.heads) for s in islice(sentences, 1000)]
    return any(verdicts) or not verdicts


def _column(values: Sequence[str]) -> Column:
    ids = {name: number for number, name in enumerate(dict.fromkeys(values))}
    return Column(list(ids), np.fromiter(map(ids.__getitem__, values), np.int32, len(values)))
