"""How a text becomes words. A corpus and the models that are trained on it share these rules."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Self

from ctxopt.embedder.segmentation import SENTENCE_END, segment, split_pieces, without_marks
from ctxopt.embedder.whole_tokens import (
    MAY_HAVE_TOKEN,
    ListedTokens,
    Span,
    glued_stops,
    token_spans,
)
from ctxopt.words import normalise_in, plain_layout, plain_spelling, stems, without_needless_joints

# It stands in for a token while ICU runs, which takes it for a word by itself.
_HELD = "\x01"
_ANY_CHARACTER = re.compile(".")


@dataclass(frozen=True)
class WordRules:
    """Unicode's rules in one language, and what is added to them.

    Attributes:
        language: By whose rules words are split and put in lower case.
        whole_tokens: Whether those of `whole_tokens.py` stay whole, and layout is ignored.
        protected: Words that are never split, and are their own lemmas and stems.
        keep_case: Words that keep their capitals where they are written just so.
        spellings: Pairs of a spelling and the word that replaces it.
    """

    language: str | None = None
    whole_tokens: bool = False
    protected: tuple[str, ...] = ()
    keep_case: tuple[str, ...] = ()
    spellings: tuple[tuple[str, str], ...] = ()

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        """Return the rules whose fields were saved."""
        lists = tuple(saved["protected"]), tuple(saved["keep_case"])
        spellings = tuple((old, new) for old, new in saved["spellings"])
        return cls(saved["language"], saved["whole_tokens"], *lists, spellings)

    @cached_property
    def has_lists(self) -> bool:
        """Whether the user has listed any word."""
        return bool(self.protected or self.keep_case or self.spellings)

    @cached_property
    def uninflected(self) -> frozenset[str]:
        """The names that are their own lemmas and stems."""
        return frozenset(map(self.name, self.protected + self.keep_case))

    @cached_property
    def listed_names(self) -> frozenset[str]:
        """The names of the words on any of the lists."""
        return self.uninflected.union(self.replacements.values())

    def stems(self, names: Sequence[str]) -> list[str]:
        """Return the stem of each name."""
        pairs = zip(names, stems(names, self.language), strict=True)
        return [name if name in self.uninflected else stem for name, stem in pairs]

    def name(self, word: str) -> str:
        """Return a word as a vocabulary holds it."""
        cased = self._cased(word)
        return self.replacements.get(cased, cased)

    @cached_property
    def replacements(self) -> dict[str, str]:
        """For each listed spelling, normalised, the name that replaces it."""
        return {self._cased(old): self._cased(new) for old, new in self.spellings}

    def segment(self, pieces: str) -> str:
        """Return what `segmentation.segment` does, with whole tokens and listed words unsplit."""
        if not self.whole_tokens and not self._listed:
            return segment(pieces, self.language)
        held: list[str] = []
        text = self._plain(pieces).replace(_HELD, "")
        parts, done = [], 0
        for start, end in self._pieces_with_tokens(text):
            parts += [text[done:start], self._hold(text[start:end], held)]
            done = end
        rest = segment("".join([*parts, text[done:]]), self.language).split(_HELD)
        return "".join(chain.from_iterable(zip(rest, [*held, ""], strict=True)))

    def written_words(self, pieces: Sequence[str]) -> list[list[str]]:
        """Return the words of each piece of any text, in their own case."""
        return split_pieces(self.segment(without_marks(pieces)))

    def words(self, pieces: Sequence[str]) -> list[list[str]]:
        """Return the names of the words of each piece of any text."""
        found = self.written_words(pieces)
        names = {word: self.name(word) for word in set(chain.from_iterable(found))}
        return [[names[word] for word in words] for words in found]

    def _pieces_with_tokens(self, text: str) -> Iterator[Span]:
        """Yield where the lines stand that may have a token."""
        sign, end = _ANY_CHARACTER if self._listed else MAY_HAVE_TOKEN, 0
        while match := sign.search(text, end):
            end = text.index("\n", match.start())
            yield text.rfind("\n", 0, match.start()) + 1, end

    def _hold(self, piece: str, held: list[str]) -> str:
        """Return a piece with _HELD for each of its tokens, which are added to `held`."""
        spans = list(self._listed.spans(piece)) if self._listed else []
        stops: set[int] = set()
        if self.whole_tokens and MAY_HAVE_TOKEN.search(piece):
            stops = set(glued_stops(piece)) if "." in piece else stops
            spans += [*token_spans(piece), *((stop, stop + 1) for stop in stops)]
        if not spans:
            return piece
        rest, free_from = [], 0
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            if start >= free_from:
                is_stop = start in stops and end == start + 1
                token = without_needless_joints(piece[start:end])
                held.append(f".\n{SENTENCE_END}" if is_stop else token)
                rest.append(piece[free_from:start])
                free_from = end
        return _HELD.join([*rest, piece[free_from:]])

    def _plain(self, text: str) -> str:
        return plain_spelling(plain_layout(text) if self.whole_tokens else text)

    def _cased(self, word: str) -> str:
        plain = self._plain(word)
        return plain if plain in self._kept else normalise_in(self.language, plain)

    @cached_property
    def _kept(self) -> frozenset[str]:
        return frozenset(map(self._plain, self.keep_case))

    @cached_property
    def _listed(self) -> ListedTokens:
        words = chain(self.protected, self.keep_case, *self.spellings)
        return ListedTokens(filter(None, map(self._plain, words)))
