"""A model's vocabulary: its entries, their counts, and the forms that stand for them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ctxopt.embedder.lookup import NOT_FOUND, TAG_OF_CLASS, Positions, WordLookup
from ctxopt.embedder.phrases import PhraseStep, with_phrases
from ctxopt.embedder.word_rules import WordRules
from ctxopt.words import DOTLESS_I_LANGUAGES, spellings


class Vocabulary(WordLookup):
    """Finds any form that the corpus had. It needs no dictionary, since it lists them all.

    Attributes:
        words: The entries, one for each row, the commonest first.
        counts: How often the corpus has each entry. It may be 0 for one from a pretrained source.
        unit: What the entries are: `form`, `lemma`, `lemma_pos` or `stem`. A stem is named by its
            commonest form.
        forms: If the entries are lemmas or stems, the row that each form most often stands for.
        lemma_rows: If the entries are forms that share their lemma's vector in part, its row.
        language: By whose rules words are put in lower case.
        source_only: The rows that only a pretrained source knew. A source places a rare word by
            its spelling, so these are not listed as neighbours.
        rules: How the corpus's text became words. By default, by Unicode's rules alone.
        phrases: The steps that then joined its phrases.
    """

    def __init__(
        self,
        words: Sequence[str],
        counts: NDArray[np.int64],
        unit: str = "form",
        forms: Mapping[str, int] | None = None,
        lemma_rows: Positions | None = None,
        language: str | None = None,
        source_only: Sequence[int] = (),
        rules: WordRules | None = None,
        phrases: Sequence[PhraseStep] = (),
    ) -> None:
        super().__init__(words, lemma_rows)
        self.counts = counts
        self.unit = unit
        self.forms = forms or {}
        self.language = language
        self.source_only = list(source_only)
        self.rules = rules or WordRules(language)
        self.phrases = phrases
        self._only_lowers = language not in DOTLESS_I_LANGUAGES and not self.rules.has_lists

    def find(self, word: str, word_class: str = "") -> int:
        """Return the row of a word as a user types it, or NOT_FOUND."""
        if not word.strip():
            return NOT_FOUND
        name = self.normalised(word)
        if self.unit == "lemma_pos":
            for entry in (word, f"{name}_{TAG_OF_CLASS.get(word_class)}"):
                if entry in self._entries:
                    return self._entries[entry]
        if name in self.known:
            return self.known[name]
        names = self._other_names(word)
        return next((self.known[each] for each in names if each in self.known), NOT_FOUND)

    def _other_names(self, word: str) -> Iterator[str]:
        yield from spellings(word)
        if self.phrases and not (word.isascii() and word.isalnum()):  # such as "St Louis"
            words = [each for words in self.rules.words(word.split()) for each in words]
            if len(joined := with_phrases(words, self.phrases)) == 1:
                yield joined[0]
        # Some benchmarks have every word in lower case.
        yield from (kept for kept in self.rules.keep_case if kept.lower() == word.lower())

    def normalised(self, word: str) -> str:
        """Return a word as the vocabulary would spell it."""
        is_plain = word.isascii() and word.isprintable() and " " not in word
        if word and is_plain and self._only_lowers:  # which is quicker
            return word.lower()
        return self.rules.name(word)

    def find_typed(self, word: str) -> int:
        """Return what `find` does. A form comes before a lemma that is spelled like it."""
        return self.find(word)

    @cached_property
    def known(self) -> dict[str, int]:
        """The row of every form, the commonest first, and then of every lemma that is no form."""
        known = dict(self.forms)
        if self.unit != "lemma_pos":
            for row, word in enumerate(self.words):
                known.setdefault(word, row)
        return known

    @cached_property
    def first_variants(self) -> Positions:
        """Each entry's own row, unless entries have tags."""
        if self.unit == "lemma_pos":
            return super().first_variants
        return np.arange(len(self.words))

    def inflections(self) -> Iterator[tuple[str, str]]:
        """Yield each form with its lemma, if the model knows them."""
        if self.lemma_rows is not None:
            yield from zip(self.words, (self.words[row] for row in self.lemma_rows), strict=True)
        elif self.unit in ("lemma", "stem"):
            yield from ((form, self.words[row]) for form, row in self.forms.items())
