"""The contexts of a user's own extractor, a function from a sentence to pairs: `custom:NAME`."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar, NamedTuple

import numpy as np

from ctxopt.cache import cache_key
from ctxopt.contexts.bags import parse_rate
from ctxopt.contexts.context import ContextSize
from ctxopt.contexts.pair_table import PairTable
from ctxopt.contexts.pair_table_writer import KeyedPairs
from ctxopt.contexts.source import ContextSource
from ctxopt.contexts.stream import Stream
from ctxopt.corpus.store import Column, Corpus
from ctxopt.errors import CtxoptError
from ctxopt.user_code.given import name_in
from ctxopt.user_code.references import import_function
from ctxopt.words import normalise

PREFIX = "custom:"
_GROUP = "custom"
_BLOCK_PAIRS = 2**16


class Token(NamedTuple):
    """A token, as an extractor gets it. A column that the corpus lacks is `_`."""

    word: str  # under the model's unit
    form: str
    lemma: str
    tag: str
    head: int | None  # its place in the sentence, from 0
    label: str


@dataclass(frozen=True)
class Custom:
    """The pairs of the extractor with this name in `contexts.extractors`, sampled at a rate."""

    needs_heads: ClassVar[bool] = False
    supports_cbow: ClassVar[bool] = False

    name: str
    rate: float = 1.0

    @classmethod
    def of(cls, name: str, rate: float) -> "Custom":
        """Return these contexts, with the rate rounded to the six digits that their text has."""
        return cls(name, float(f"{rate:g}"))

    @property
    def text(self) -> str:
        return PREFIX + (self.name if self.rate == 1 else f"{self.name}*{self.rate:g}")

    def open(self, source: ContextSource) -> Stream:
        return self._table(source).stream({_GROUP: self.rate})

    def size(self, source: ContextSource) -> ContextSize:
        """Return the exact size, which takes running the extractor once."""
        table = self._table(source)
        pairs = math.ceil(self.rate * len(table.pairs))
        return ContextSize(pairs, len(table.context_counts), table.pairs.nbytes)

    def _table(self, source: ContextSource) -> PairTable:
        extractor = source.extractor(self.name)
        function_name = extractor.function.rpartition(":")[2]
        key = cache_key(
            "custom", source.corpus.key, extractor.sha256, function_name, source.min_count
        )
        return source.pair_table(key, lambda: _ExtractedPairs(source, extractor.function))


def parse_custom(argument: str, place: str) -> Custom:
    """Parse the NAME or NAME*RATE of `custom:`."""
    name, star, weight = (part.strip() for part in argument.partition("*"))
    return Custom.of(name, parse_rate(weight, place) if star else 1.0)


class _ExtractedPairs:
    """The PairSource of an extractor. A context's key is its number in order of appearance."""

    def __init__(self, source: ContextSource, reference: str) -> None:
        self._source, self._reference = source, reference
        self._function = import_function(reference, "extractor")
        self._word_ids = {word: number for number, word in enumerate(source.corpus.words.names)}
        self._keys: dict[str, int] = {}
        self._contexts: list[str] = []

    def pairs(self) -> Iterator[KeyedPairs]:
        words: list[int] = []
        keys: list[int] = []
        for number, sentence in enumerate(_sentences(self._source.corpus), 1):
            try:
                for pair in self._function(sentence):
                    word, context = _as_pair(pair)
                    words.append(self._word_id(word))
                    keys.append(self._key(context))
            except (Exception, SystemExit) as error:
                opening = " ".join(token.form for token in sentence[:8])
                raise CtxoptError(
                    f"The extractor {name_in(self._reference)} failed on sentence {number:,} "
                    f"({opening!r}): {error!r}."
                ) from error
            if len(words) >= _BLOCK_PAIRS:
                yield np.array(words, np.int32), np.array(keys, np.int64)
                words, keys = [], []
        yield np.array(words, np.int32), np.array(keys, np.int64)

    def _word_id(self, word: str) -> int:
        found = self._word_ids.get(word)
        if found is None:
            found = self._word_ids.get(normalise(word))
        if found is None:
            raise ValueError(f"{word!r} is no word of the corpus. Start a pair with a token's word")
        return found

    def _key(self, context: str) -> int:
        name = "_".join(context.split()) or "_"  # as vector files can hold it
        if name not in self._keys:
            self._keys[name] = len(self._contexts)
            self._contexts.append(name)
        return self._keys[name]

    def words(self) -> Sequence[str]:
        return self._source.words

    def describe(self, key: int) -> tuple[str, str]:
        return self._contexts[key], _GROUP


def _as_pair(pair: object) -> tuple[str, str]:
    match pair:
        case [str(word), str(context)]:
            return word, context
    raise TypeError(f"A pair is two strings, a word and a context, not {pair!r:.80}")


def _sentences(corpus: Corpus) -> Iterator[list[Token]]:
    """Yield the sentences of a corpus, reading a span of each column at a time."""
    lemmas = corpus.words if corpus.unit == "lemma" else corpus.lemmas
    for span in corpus.spans():
        columns = corpus.words, corpus.forms, lemmas, corpus.tags, corpus.labels
        words, forms, lemma_names, tags, labels = (_names(column, span) for column in columns)
        distances = corpus.read_heads(span).tolist()
        first, last = np.searchsorted(corpus.sentences, [span.start, span.stop])
        bounds = (corpus.sentences[first : last + 1] - span.start).tolist()
        for start, end in pairwise(bounds):
            sentence = []
            for at in range(start, end):
                head = at - start + distances[at] if distances[at] else None
                sentence.append(
                    Token(words[at], forms[at], lemma_names[at], tags[at], head, labels[at])
                )
            yield sentence


def _names(column: Column | None, span: slice) -> list[str]:
    if column is None:
        return ["_"] * (span.stop - span.start)
    names = column.names
    return [names[number] for number in column.read(span).tolist()]
