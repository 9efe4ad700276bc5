"""A corpus's sentences as they are written, beside their words. It is kept in the cache."""

import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ctxopt.cache import map_array, read_names
from ctxopt.embedder.phrases import PhraseStep
from ctxopt.embedder.word_rules import WordRules

BLOCK_SENTENCES = 256  # whose texts are compressed together


class WordMaking(NamedTuple):
    """How a model's corpus became words, and so how an index for it must be made."""

    rules: WordRules
    phrases: Sequence[PhraseStep]
    unit: str  # which column of CoNLL is read: form, lemma or lemma_pos

    def as_json(self) -> list[Any]:
        """Return it for a cache key."""
        steps = [(step.phrase_of, step.skips_hyphens) for step in self.phrases]
        return [asdict(self.rules), steps, self.unit]


class Quotation(NamedTuple):
    """A sentence, and where it stands."""

    text: str
    file: Path
    line: int | None


class SentenceIndex:
    """The files that `sentence_index_writer.py` wrote, mapped into memory.

    Attributes:
        names: The distinct words, normalised.
        counts: How often each occurs.
        tokens: Each token's place among the names.
        starts: The token at which each sentence starts, and then the number of tokens.
        has_lemmas: Whether the names are the lemmas of CoNLL files, and not forms.
        notes: What could not be read.
    """

    def __init__(self, folder: Path, files: Sequence[Path]) -> None:
        facts: Mapping[str, Any] = json.loads((folder / "facts.json").read_bytes())
        self.has_lemmas: bool = facts["has_lemmas"]
        self.notes: list[str] = facts["notes"]
        self.names = read_names(folder / "names")
        self.counts = map_array(folder / "counts", np.int64)
        self.tokens = map_array(folder / "tokens", np.int32)
        self.starts = map_array(folder / "starts", np.int64)
        self._files = files
        self._file_numbers = map_array(folder / "files", np.int32)
        self._lines = map_array(folder / "lines", np.int64)
        self._texts = map_array(folder / "texts", np.uint8)
        self._block_starts = map_array(folder / "blocks", np.int64)

    def quotation(self, sentence: int) -> Quotation:
        """Return a sentence by its number."""
        block, place = divmod(sentence, BLOCK_SENTENCES)
        start, end = self._block_starts[block : block + 2]
        text = json.loads(zlib.decompress(self._texts[start:end].data))[place]
        file = self._files[self._file_numbers[sentence]]
        return Quotation(text, file, int(self._lines[sentence]) or None)
