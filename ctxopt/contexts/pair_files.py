"""Pair files, as word2vecf reads them: a word and a context on each line."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ctxopt.cache import Cache, cache_key
from ctxopt.contexts.pair_table import PairTable
from ctxopt.contexts.pair_table_writer import KeyedPairs
from ctxopt.errors import CtxoptError
from ctxopt.files import fingerprint, read_blocks, split_cells


def pair_file_table(files: list[Path], encoding: str, min_count: int) -> PairTable:
    """Return the index of pair files. Case is kept, and both sides are cut by their pairs."""
    key = cache_key("pairs", [fingerprint(file) for file in files], encoding, min_count)
    return PairTable.open(Cache(), key, lambda: _FilePairs(files, encoding, min_count), min_count)


class _FilePairs:
    """The PairSource of pair files. A context's key is its number in order of appearance."""

    def __init__(self, files: list[Path], encoding: str, min_count: int) -> None:
        self._files, self._encoding = files, encoding
        words: Counter[str] = Counter()
        contexts: dict[str, None] = {}
        for block_words, block_contexts in self._blocks():
            words.update(block_words)
            contexts |= dict.fromkeys(block_contexts)
        self._words = [word for word, count in words.most_common() if count >= min_count]
        self._contexts = list(contexts)

    def _blocks(self) -> Iterator[tuple[list[str], list[str]]]:
        for file in self._files:
            for first, block in read_blocks(file, self._encoding):
                for number, line in enumerate(block.split("\n"), first):
                    if len(split_cells(line)) not in (0, 2):
                        raise CtxoptError(
                            f"{file}, line {number}: expected a word and a context, "
                            f"found {line[:80]!r}."
                        )
                cells = split_cells(block)
                yield cells[::2], cells[1::2]

    def pairs(self) -> Iterator[KeyedPairs]:
        word_ids = {word: number for number, word in enumerate(self._words)}
        keys = {context: number for number, context in enumerate(self._contexts)}
        for words, contexts in self._blocks():
            yield (
                np.array([word_ids.get(word, len(word_ids)) for word in words], np.int64),
                np.array([keys[context] for context in contexts], np.int64),
            )

    def words(self) -> list[str]:
        return self._words

    def describe(self, key: int) -> tuple[str, str]:
        return self._contexts[key], ""
