"""A kind of context for the tests: the word a fixed number of tokens ahead, as in `ahead:3`."""

from dataclasses import dataclass

from ctxopt.cache import cache_key
from ctxopt.contexts.context import ContextSize


@dataclass(frozen=True)
class Ahead:
    needs_heads = False
    supports_cbow = False

    distance: int

    @property
    def text(self):
        return f"ahead:{self.distance}"

    def open(self, source):
        key = cache_key("ahead", source.corpus.key, self.distance, source.min_count)
        return source.pair_table(key, lambda: _Pairs(source, self.distance)).stream()

    def size(self, source):
        return ContextSize(source.corpus.tokens, len(source.words))


def parse_ahead(argument, place):
    return Ahead(int(argument))


class _Pairs:
    def __init__(self, source, distance):
        self._source, self._distance = source, distance

    def pairs(self):
        ids = self._source.corpus.words.ids
        yield ids[: -self._distance], ids[self._distance :].astype("int64")

    def words(self):
        return self._source.words

    def describe(self, key):
        return self._source.corpus.words.names[key], ""
