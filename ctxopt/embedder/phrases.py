"""Joins neighbouring words into phrases, in a corpus and in a model's texts alike."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

HYPHEN = "-"


class Match(NamedTuple):
    """Where a phrase stands among some words."""

    start: int
    end: int
    phrase: str


@dataclass(frozen=True, eq=False)
class PhraseStep:
    """One pass from left to right. Of the phrases that start at one word, the longest wins.

    Attributes:
        phrase_of: For some words with spaces between them, their phrase. A word may be a phrase
            of an earlier step.
        skips_hyphens: Whether hyphens may stand between the words.
    """

    phrase_of: Mapping[str, str]
    skips_hyphens: bool

    def joined(self, words: Sequence[str]) -> list[str]:
        """Return the words of one text, with each phrase in the place of its own."""
        starts = [at for at, word in enumerate(words) if word in self._longest]
        joined = list(words)
        for start, end, phrase in reversed(list(self.matches(words, starts, bytes(len(words))))):
            joined[start:end] = [phrase]
        return joined

    def matches(
        self, words: Sequence[str], starts: Iterable[int], breaks: Sequence[int]
    ) -> Iterator[Match]:
        """Yield the phrases at some starts. None goes on into a word that has a break."""
        free_from = 0
        for start in starts:
            if start >= free_from and (match := self._longest_at(start, words, breaks)):
                free_from = match.end
                yield match

    def _longest_at(self, start: int, words: Sequence[str], breaks: Sequence[int]) -> Match | None:
        text, missing, match = words[start], self._longest[words[start]] - 1, None
        for at in range(start + 1, len(words)):
            if breaks[at] or not missing:
                break
            if not (self.skips_hyphens and words[at] == HYPHEN):
                text, missing = f"{text} {words[at]}", missing - 1
                if text in self.phrase_of:
                    match = Match(start, at + 1, self.phrase_of[text])
        return match

    @cached_property
    def _longest(self) -> dict[str, int]:
        """By first word, the most words that a phrase has."""
        return {words[0]: len(words) for words in sorted(map(str.split, self.phrase_of), key=len)}


def with_phrases(words: Sequence[str], steps: Iterable[PhraseStep]) -> Sequence[str]:
    """Return the words of one text after each of the steps."""
    for step in steps:
        words = step.joined(words)
    return words


def words_of_phrases(steps: Iterable[PhraseStep]) -> dict[str, list[str]]:
    """Return the words that each phrase stands for, none of which is a phrase of these steps."""
    words_of: dict[str, list[str]] = {}
    for step in steps:
        for text, phrase in step.phrase_of.items():
            words = [word for part in text.split() for word in words_of.get(part, [part])]
            words_of.setdefault(phrase, words)
    return words_of


class Names:
    """Numbers words in the order in which they come."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.names = list(names)
        self.ids = {name: number for number, name in enumerate(self.names)}

    def add(self, name: str) -> int:
        """Return a word's id, which is new if the word is."""
        if name not in self.ids:
            self.names.append(name)
            self.ids[name] = len(self.names) - 1
        return self.ids[name]


class Tokens(NamedTuple):
    """Words as ids."""

    ids: NDArray[np.int64]
    opens: NDArray[np.int8]  # not 0 where a token opens something, such as a sentence
    breaks: NDArray[np.bool_]  # where no phrase goes on from the token before

    def neighbours(self) -> NDArray[np.int64]:
        """Return a key for each token and the next, or -1 where there is a break between them."""
        return np.where(self.breaks[1:], -1, self.ids[:-1] << 32 | self.ids[1:])


class QuickStep:
    """A step for words as ids. It looks only where a phrase's first two tokens stand."""

    def __init__(self, step: PhraseStep, names: Names) -> None:
        self._step, self._names = step, names
        openings = [-2]  # which is no key, so that there always is one
        for text, phrase in step.phrase_of.items():
            first, second, *_ = text.split()
            seconds = [second, HYPHEN] if step.skips_hyphens else [second]
            openings += [names.add(first) << 32 | names.add(each) for each in seconds]
            names.add(phrase)
        self._openings = np.unique(openings)

    def matches(self, tokens: Tokens) -> Iterator[Match]:
        """Yield the phrases among some tokens."""
        keys = tokens.neighbours()
        nearest = self._openings.take(np.searchsorted(self._openings, keys), mode="clip")
        if starts := np.flatnonzero(nearest == keys).tolist():
            words = list(map(self._names.names.__getitem__, tokens.ids.tolist()))
            yield from self._step.matches(words, starts, tokens.breaks.tobytes())

    def join(self, tokens: Tokens) -> tuple[Tokens, NDArray[np.bool_]]:
        """Return the tokens with their phrases joined, and which of the places are left."""
        ids, is_left = tokens.ids.copy(), np.ones(len(tokens.ids), bool)
        for start, end, phrase in self.matches(tokens):
            ids[start] = self._names.ids[phrase]
            is_left[start + 1 : end] = False
        return Tokens(ids[is_left], tokens.opens[is_left], tokens.breaks[is_left]), is_left
