"""The analyser of a model for search, whose rows have their words' weights in their lengths."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ctxopt.embedder.analyser import ModelAnalyser
from ctxopt.embedder.search_words import SearchWords
from ctxopt.embedder.vocabulary import Vocabulary
from ctxopt.words import stems

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class SearchAnalyser(ModelAnalyser):
    """It finds words by `rules`, and takes an unseen one for a known one with the same stem."""

    damps_repeats = True

    def __init__(self, vocabulary: Vocabulary, rules: SearchWords) -> None:
        super().__init__(vocabulary)
        self.rules = rules

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return SearchAnalyser, (self.vocabulary, self.rules)

    def single_words(self, words: Sequence[str]) -> "csr_array":
        """Return the rows of words that `rules` has found."""
        return self._weighted(self._known_forms([[word] for word in words]), in_text=True)

    def _words_of(self, pieces: Sequence[str]) -> list[list[str]]:
        return self._known_forms(self.rules.of_pieces(pieces))

    def _known_forms(self, words_of: list[list[str]]) -> list[list[str]]:
        known = self.vocabulary.known
        unseen = list({word for words in words_of for word in words if word not in known})
        if not unseen or self.vocabulary.unit != "stem":
            return words_of
        found = map(self._entry_of_stem.get, stems(unseen, self.rules.language), unseen)
        form_of = dict(zip(unseen, found, strict=True))
        return [[form_of.get(word, word) for word in words] for words in words_of]

    @cached_property
    def _entry_of_stem(self) -> dict[str, str]:
        entries = list(reversed(self.vocabulary.words))  # so that the commonest wins
        return dict(zip(stems(entries, self.rules.language), entries, strict=True))

    @cached_property
    def _word_weights(self) -> NDArray[np.float32]:
        return np.ones(len(self.vocabulary.words), np.float32)
