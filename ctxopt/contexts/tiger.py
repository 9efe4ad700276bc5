"""Trees in the scheme of the TIGER treebank, which spaCy's German models follow.

TIGER has one label, `nk`, for a noun's article, adjectives and numerals and for a preposition's
noun, so tags have to tell them apart. It also puts function words between content words: a
conjunct hangs on "und", and a subject on the auxiliary.
"""

import numpy as np
from numpy.typing import NDArray

from ctxopt.contexts.trees import Phrases, Positions, Trees
from ctxopt.corpus.store import Corpus

# How the tags start, in the universal set and in STTS.
_ADPOSITION = ("ADP", "APPR", "APPO")
_ADJECTIVE = ("ADJ",)
_AUXILIARY = ("AUX", "VA", "VM")
_DETERMINER = ("DET", "ART", "PDAT", "PIAT", "PPOSAT")
_NOUN = ("NOUN", "PROPN", "NN", "NE")
_NUMERAL = ("NUM", "CARD")


class TigerTrees(Trees):
    """The trees of a span, with their tags."""

    def __init__(self, corpus: Corpus, span: slice) -> None:
        super().__init__(corpus, span)
        self.label_names = [name.lower() for name in self.label_names]
        self._tags = corpus.tags.read(span)
        self._tag_column = corpus.tags

    def restructure(self) -> tuple[Phrases, dict[str, Positions]]:
        """Join content words directly. Return the phrases, and the tokens that get a new label."""
        conjuncts = self.find({"cj"})
        self.lift(conjuncts, through=self.find({"cd"}))
        kernels, clauses = self.find({"nk"}), self.find({"oc"})
        main_verbs = clauses[self._are(self.heads_of(clauses), _AUXILIARY)]
        self._move_subjects_to(main_verbs)

        is_object = self._are(self.heads_of(kernels), _ADPOSITION)
        is_object &= self.has_head[self.heads[kernels]] & ~self._are(kernels, _DETERMINER)
        objects = kernels[is_object]
        prepositions = self.heads_of(objects)
        self.lift(np.intersect1d(conjuncts, prepositions), through=prepositions)  # in X und auf Y
        phrases = Phrases(self.heads_of(prepositions), prepositions, objects, self.find({"ac"}))

        modifiers = self.find({"mo"})
        return phrases, {
            "aux": main_verbs,
            "nk:adj": kernels[self._are(kernels, _ADJECTIVE)],
            "nk:num": kernels[self._are(kernels, _NUMERAL)],
            "nk:noun": kernels[self._are(kernels, _NOUN)],
            "mo:noun": modifiers[self._are(modifiers, _NOUN)],
        }

    def _are(self, tokens: Positions, tags: tuple[str, ...]) -> NDArray[np.bool_]:
        """Return whether each token's tag starts with one of these."""
        return self._tag_column.where(lambda tag: tag.startswith(tags)).take(self._tags[tokens])

    def _move_subjects_to(self, main_verbs: Positions) -> None:
        """Hang each subject of an auxiliary on the verb under it, and on down any further ones."""
        verb_under = np.full(len(self.heads), -1)
        verb_under[self.heads[main_verbs]] = main_verbs
        subjects = self.find({"sb"})
        while len(subjects := subjects[verb_under[self.heads[subjects]] >= 0]):
            self.heads[subjects] = verb_under[self.heads[subjects]]
