"""The arcs of a corpus, with prepositions collapsed as in Figure 1 of the bag paper.

Collapsing turns "discovers with telescope" into one arc from "discovers" to "telescope", with the
label `prep:with`. The preposition's own arc is dropped.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctxopt.contexts.schemes import Scheme, base_label
from ctxopt.corpus.store import Corpus, no_heads

Positions = NDArray[np.int64]
_FIXED = ("fixed", "mwe")  # the labels of the further words of "because of" and its like


class Arcs(NamedTuple):
    """The arcs of a span: positions in it, and labels as ids of `ArcReader.labels`."""

    heads: NDArray[np.int32]
    modifiers: NDArray[np.int32]
    labels: NDArray[np.int32]


class _Trees:
    """The dependency trees of a span, as they are stored. A root is its own head."""

    def __init__(self, corpus: Corpus, span: slice) -> None:
        distances = corpus.read_heads(span)
        self.heads = np.arange(len(distances), dtype=np.int32) + distances
        self.has_head = distances != 0
        self.labels = corpus.labels.read(span).astype(np.int32)
        self.label_names = corpus.labels.names

    def find(self, base_labels: Collection[str]) -> Positions:
        """Return the tokens that have a head and one of these labels, with any subtype."""
        wanted = np.array([base_label(name) in base_labels for name in self.label_names])
        return np.flatnonzero(wanted.take(self.labels) & self.has_head)

    def have_label(self, tokens: Positions, label: str) -> NDArray[np.bool_]:
        """Return whether each token has exactly this label."""
        wanted = np.array([name == label for name in self.label_names])
        return wanted.take(self.labels[tokens])

    def head_among(self, tokens: Positions, candidates: Positions) -> NDArray[np.bool_]:
        """Return whether each token's head is one of the candidates."""
        is_candidate = np.zeros(len(self.heads), bool)
        is_candidate[candidates] = True
        return is_candidate.take(self.heads[tokens])

    def heads_of(self, tokens: Positions) -> Positions:
        """Return each token's head."""
        return self.heads[tokens].astype(np.int64)


class _Phrases(NamedTuple):
    """The prepositional phrases of a span. The first three arrays have an entry for each."""

    governors: Positions
    prepositions: Positions
    objects: Positions
    fixed: Positions  # the words that form one expression with their head


def _phrases_under_nouns(trees: _Trees) -> _Phrases:
    """Find the phrases of UD, where a preposition is the first `case` of its object."""
    nominals = trees.find({"nmod", "obl"})
    nominals = nominals[~trees.have_label(nominals, "nmod:poss")]
    cases = trees.find({"case"})
    cases = cases[trees.head_among(cases, nominals)]
    objects, first_case = np.unique(trees.heads_of(cases), return_index=True)
    return _Phrases(trees.heads_of(objects), cases[first_case], objects, trees.find(_FIXED))


def _phrases_under_prepositions(trees: _Trees, scheme: Scheme) -> _Phrases:
    """Find the phrases of a scheme in which a preposition is the head of its object."""
    # spaCy's "because of X" hangs both "of" (pcomp) and X (pobj) on "because".
    complements = trees.find({"pcomp"})
    follows_head = trees.heads_of(complements) == complements - 1
    head_has_noun = trees.head_among(complements, trees.heads_of(trees.find({"pobj"})))
    second_words = complements[follows_head & head_has_noun]

    objects = trees.find(scheme.objects)
    objects = objects[trees.head_among(objects, trees.find(scheme.prepositions))]
    objects = objects[~np.isin(objects, second_words)]
    prepositions = trees.heads_of(objects)
    fixed = np.concatenate([trees.find(_FIXED), second_words])
    return _Phrases(trees.heads_of(prepositions), prepositions, objects, fixed)


class ArcReader:
    """Reads arcs span by span. `labels` grows by a `prep:X` for each preposition met."""

    def __init__(self, corpus: Corpus, scheme: Scheme) -> None:
        if not corpus.has_heads:
            raise no_heads(corpus.name)
        self._corpus = corpus
        self._scheme = scheme
        self.labels = {label: number for number, label in enumerate(corpus.labels.names)}

    def arcs(self, span: slice) -> Arcs:
        """Return the arcs of some whole sentences, with their prepositions collapsed."""
        trees = _Trees(self._corpus, span)
        if self._scheme.prepositions:
            phrases = _phrases_under_prepositions(trees, self._scheme)
        else:
            phrases = _phrases_under_nouns(trees)
        prep_labels = self._prep_labels(span, trees, phrases)

        trees.labels[phrases.objects] = prep_labels
        trees.heads[phrases.objects] = phrases.governors
        trees.has_head[phrases.prepositions] = False
        trees.has_head[phrases.objects] = True  # an object may be another phrase's preposition
        modifiers = np.flatnonzero(trees.has_head)
        return Arcs(trees.heads[modifiers], modifiers.astype(np.int32), trees.labels[modifiers])

    def _prep_labels(self, span: slice, trees: _Trees, phrases: _Phrases) -> NDArray[np.int32]:
        """Return each phrase's label, such as `prep:with` or `prep:because_of`."""
        forms, names = self._corpus.forms.read(span), self._corpus.forms.names
        fixed_heads = trees.heads_of(phrases.fixed)
        is_one_word = ~np.isin(phrases.prepositions, fixed_heads)
        labels = np.empty(len(phrases.prepositions), np.int32)

        distinct, inverse = np.unique(forms[phrases.prepositions[is_one_word]], return_inverse=True)
        distinct_labels = np.array([self._label(names[form]) for form in distinct])
        labels[is_one_word] = distinct_labels[inverse]

        expressions: dict[int, list[int]] = {}
        for word, head in zip(phrases.fixed.tolist(), fixed_heads.tolist(), strict=True):
            expressions.setdefault(head, [head]).append(word)
        for phrase in np.flatnonzero(~is_one_word):
            words = sorted(expressions[phrases.prepositions[phrase]])
            labels[phrase] = self._label("_".join(names[forms[word]] for word in words))
        return labels

    def _label(self, preposition: str) -> int:
        return self.labels.setdefault(f"prep:{preposition}", len(self.labels))
