"""Writes the files of a `SentenceIndex`, a batch of sentences at a time."""

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctxopt._strings import StringTable
from ctxopt.cache import append_array, write_names
from ctxopt.corpus.chunks import Chunk
from ctxopt.corpus.encoder import encode_chunk
from ctxopt.corpus.formats import CONLL, TEXT
from ctxopt.corpus.listed_words import ARROW
from ctxopt.corpus.sentence_index import BLOCK_SENTENCES, WordMaking
from ctxopt.corpus.sentences import MAX_SENTENCE_TOKENS, Damage
from ctxopt.corpus.settings import Reading
from ctxopt.corpus.sources import Source, select_sources
from ctxopt.corpus.tokeniser import Tokeniser
from ctxopt.corpus.written_sentences import WrittenSentence, conll_sentences, text_sentences
from ctxopt.embedder.phrases import Names, QuickStep, Tokens
from ctxopt.errors import CtxoptError
from ctxopt.files import counted
from ctxopt.progress import Progress

_BATCH_SENTENCES = 64 * BLOCK_SENTENCES


def write_sentence_index(
    files: Sequence[Path],
    reading_keys: Mapping[str, Any],
    making: WordMaking,
    folder: Path,
    progress: Progress,
) -> None:
    """Read files into an empty folder. Words are made as the model's were, whatever the keys."""
    rules = making.rules
    reading = Reading.parse(reading_keys)
    own = {"language": rules.language or reading.language, "tokenise": True}
    own_lists = {"protect": rules.protected, "keep_case": rules.keep_case}
    spellings = {"spellings": tuple(map(ARROW.join, rules.spellings))}
    reading = reading.model_copy(update=own | own_lists | spellings)
    selection = select_sources(files, reading, progress)
    number_of = {path: number for number, path in enumerate(files)}
    damaged: list[str] = []

    def sentences() -> Iterator[tuple[Source, WrittenSentence]]:
        for source in selection.sources:
            is_parsed = source.kind.format is CONLL
            for each in (
                conll_sentences(source, making.unit) if is_parsed else text_sentences(source)
            ):
                if isinstance(each, Damage):
                    damaged.append(f"{source.path}, line {each.line}")
                elif len(each.words) < MAX_SENTENCE_TOKENS:
                    yield source, each

    writer, remaining = _Writer(folder, reading, making), sentences()
    while batch := list(islice(remaining, _BATCH_SENTENCES)):
        writer.add_texts([sentence for _, sentence in batch])
        for is_parsed, run in groupby(batch, lambda pair: pair[0].kind.format is CONLL):
            writer.add_words([sentence.words for _, sentence in run], is_split=is_parsed)
        numbers = [number_of[source.path] for source, _ in batch]
        append_array(folder / "files", np.array(numbers), np.int32)
        progress(f"Indexing the sentences: {writer.tokens:,} tokens", numbers[-1] / len(files))
    if not writer.tokens:
        raise CtxoptError(" ".join([f"There are no sentences in {files[0]}.", *selection.notes]))
    writer.finish()
    notes = selection.notes
    if damaged:
        count = counted(len(damaged), "damaged sentence or row", "damaged sentences or rows")
        notes.append(f"Skipped {count}. The first is in {damaged[0]}.")
    has_conll = any(source.kind.format is CONLL for source in selection.sources)
    facts = {"has_lemmas": has_conll and making.unit != "form", "notes": notes}
    (folder / "facts.json").write_text(json.dumps(facts))


class _Writer:
    """Appends sentences' texts and tokens to the index's files."""

    def __init__(self, folder: Path, reading: Reading, making: WordMaking) -> None:
        self._folder, self._reading, self._rules = folder, reading, making.rules
        self._spellings = StringTable()
        self._tokeniser = Tokeniser(reading, self._spellings)
        self._names = Names()
        self._steps = [QuickStep(step, self._names) for step in making.phrases]
        self._name_of_spelling = np.empty(0, np.int64)
        self._spelling_bytes = 0  # of those that have a name
        self._counts = np.empty(0, np.int64)
        self._block_starts = [0]
        self.tokens = 0

    def add_texts(self, sentences: Sequence[WrittenSentence]) -> None:
        with (self._folder / "texts").open("ab") as file:
            for start in range(0, len(sentences), BLOCK_SENTENCES):
                texts = [each.text for each in sentences[start : start + BLOCK_SENTENCES]]
                file.write(zlib.compress(json.dumps(texts, ensure_ascii=False).encode(), 1))
                self._block_starts.append(file.tell())
        append_array(self._folder / "lines", np.array([each.line for each in sentences]), np.int64)

    def add_words(self, lines: Sequence[str], *, is_split: bool) -> None:
        # After a full stop of its own, no line is empty or marks a document, so none is lost.
        text = "".join([f"{line}\n" if line[:1].isalnum() else f". {line}\n" for line in lines])
        data = text.replace("\0", " ").replace("\r", " ").encode(errors="replace")
        chunk = encode_chunk(Chunk(self._folder, TEXT, 1, data), self._reading)
        starts, (spellings, ids) = chunk.sentences, chunk.cells["forms"]
        assert spellings is not None and len(starts) == len(lines)
        if is_split:
            ids = self._spellings.add_lines(spellings).take(ids)
        else:  # The tokeniser finds sentences of its own, but it leaves documents as they are.
            chunk = self._tokeniser.tokenise(replace(chunk, documents=starts))
            starts, ids = chunk.documents, chunk.cells["forms"].ids
        self._append(self._named(ids), starts)

    def finish(self) -> None:
        write_names(self._folder / "names", self._names.names)
        append_array(self._folder / "counts", self._counts, np.int64)
        append_array(self._folder / "starts", np.array([self.tokens]), np.int64)
        append_array(self._folder / "blocks", np.array(self._block_starts), np.int64)

    def _named(self, spellings: NDArray[np.int32]) -> NDArray[np.int64]:
        lines = self._spellings.lines()
        new = lines[self._spelling_bytes :].decode().split("\n")[:-1]
        names = np.array([self._names.add(self._rules.name(each)) for each in new], np.int64)
        self._name_of_spelling = np.concatenate([self._name_of_spelling, names])
        self._spelling_bytes = len(lines)
        return self._name_of_spelling.take(spellings)

    def _append(self, ids: NDArray[np.int64], starts: NDArray[np.int64]) -> None:
        for step in self._steps:
            opens = np.zeros(len(ids) + 1, np.int8)
            opens[starts] = 1
            joined, is_left = step.join(Tokens(ids, opens[:-1], opens[:-1] > 0))
            ids, starts = joined.ids, np.concatenate([[0], np.cumsum(is_left)])[starts]
        append_array(self._folder / "tokens", ids, np.int32)
        append_array(self._folder / "starts", self.tokens + starts, np.int64)
        counts = np.bincount(ids, minlength=len(self._names.names))
        counts[: len(self._counts)] += self._counts
        self._counts = counts
        self.tokens += len(ids)
