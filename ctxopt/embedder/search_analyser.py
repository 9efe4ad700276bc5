"""The analyser of a model for search, whose rows have their words' weights in their lengths."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctxopt.embedder.analyser import ModelAnalyser
from ctxopt.embedder.search_words import SearchWords, has_parts
from ctxopt.embedder.vocabulary import Vocabulary


class SearchAnalyser(ModelAnalyser):
    """It finds words by `rules`, and takes an unseen one for a known one with the same stem."""

    damps_repeats = True

    def __init__(self, vocabulary: Vocabulary, rules: SearchWords) -> None:
        super().__init__(vocabulary)
        self.rules = rules

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return SearchAnalyser, (self.vocabulary, self.rules)

    def words_of(self, pieces: Sequence[str]) -> list[list[str]]:
        return self.rules.of_pieces(pieces)

    def _known_forms(self, words_of: Sequence[Sequence[str]]) -> Sequence[Sequence[str]]:
        known = self.vocabulary.known
        unseen = list({word for words in words_of for word in words if word not in known})
        if not unseen:
            return words_of
        form_of = {}
        if self.vocabulary.unit == "stem":
            found = map(self._entry_of_stem.get, self.rules.word_rules.stems(unseen), unseen)
            form_of = dict(zip(unseen, found, strict=True))
        # The parts of an unseen word such as x-ray say more than a guess from its spelling.
        forms_of = ([form_of.get(word, word) for word in words] for words in words_of)
        return [[f for f in forms if f in known or not has_parts(f)] for forms in forms_of]

    @cached_property
    def _entry_of_stem(self) -> dict[str, str]:
        entries = list(reversed(self.vocabulary.words))  # so that the commonest wins
        return dict(zip(self.rules.word_rules.stems(entries), entries, strict=True))

    @cached_property
    def _word_weights(self) -> NDArray[np.float32]:
        return np.ones(len(self.vocabulary.words), np.float32)
