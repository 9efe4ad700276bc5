"""The arcs of a corpus, with prepositions collapsed as in Figure 1 of the bag paper.

Collapsing turns "discovers with telescope" into one arc from "discovers" to "telescope", with the
label `prep:with`. The preposition's own arc is dropped.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctxopt.contexts.schemes import Scheme
from ctxopt.contexts.tiger import TigerTrees
from ctxopt.contexts.trees import Phrases, Trees
from ctxopt.corpus.store import Corpus, no_heads

ARCS_VERSION = 2  # in the keys of cached pairs; raise it when a tree gives other arcs
_FIXED = ("fixed", "mwe")  # the labels of the further words of "because of" and its like


class Arcs(NamedTuple):
    """The arcs of a span: positions in it, and labels as ids of `ArcReader.labels`."""

    heads: NDArray[np.int32]
    modifiers: NDArray[np.int32]
    labels: NDArray[np.int32]


def _phrases_under_nouns(trees: Trees) -> Phrases:
    """Find the phrases of UD, where a preposition is the first `case` of its object."""
    nominals = trees.find({"nmod", "obl"})
    nominals = nominals[~trees.have_label(nominals, "nmod:poss")]
    cases = trees.find({"case"})
    cases = cases[trees.head_among(cases, nominals)]
    objects, first_case = np.unique(trees.heads_of(cases), return_index=True)
    return Phrases(trees.heads_of(objects), cases[first_case], objects, trees.find(_FIXED))


def _phrases_under_prepositions(trees: Trees, scheme: Scheme) -> Phrases:
    """Find the phrases of a scheme in which a preposition is the head of its object."""
    # spaCy's "because of X" hangs both "of" (pcomp) and X (pobj) on "because".
    complements = trees.find({"pcomp"})
    follows_head = trees.heads_of(complements) == complements - 1
    head_has_noun = trees.head_among(complements, trees.heads_of(trees.find({"pobj"})))
    second_words = complements[follows_head & head_has_noun]

    objects = np.setdiff1d(trees.find(scheme.objects), second_words)

    # "out of X" hangs "of" on "out", as a preposition or as its object, and X on "of".
    prepositions = trees.find(scheme.prepositions)
    inner = np.intersect1d(objects, trees.heads_of(objects))
    inner = inner[trees.head_among(inner, prepositions)]
    objects = np.setdiff1d(objects, inner)
    bare = np.setdiff1d(prepositions, trees.heads_of(objects))
    later_words = np.union1d(prepositions, inner)
    later_words = later_words[trees.head_among(later_words, bare)]
    # Of two under one word, as in "out of X into Y", the second starts a phrase of its own.
    _, firsts = np.unique(trees.heads_of(later_words), return_index=True)
    further = np.setdiff1d(later_words, later_words[firsts])
    later_words = later_words[firsts]
    trees.lift(further, through=bare)
    trees.lift(objects, through=later_words)
    trees.lift(later_words, through=later_words)
    trees.has_head[later_words] = False

    objects = objects[trees.head_among(objects, np.union1d(prepositions, further))]
    first_words = trees.heads_of(objects)
    fixed = np.concatenate([trees.find(_FIXED), second_words, later_words])
    return Phrases(trees.heads_of(first_words), first_words, objects, fixed)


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
        trees, phrases = self._trees_and_phrases(span)
        prep_labels = self._prep_labels(span, trees, phrases)

        trees.labels[phrases.objects] = prep_labels
        trees.heads[phrases.objects] = phrases.governors
        trees.has_head[phrases.prepositions] = False
        trees.has_head[phrases.objects] = True  # an object may be another phrase's preposition
        modifiers = np.flatnonzero(trees.has_head)
        return Arcs(trees.heads[modifiers], modifiers.astype(np.int32), trees.labels[modifiers])

    def _trees_and_phrases(self, span: slice) -> tuple[Trees, Phrases]:
        if self._scheme.name == "tiger":
            tiger = TigerTrees(self._corpus, span)
            phrases, relabelled = tiger.restructure()
            for label, tokens in relabelled.items():
                tiger.labels[tokens] = self.labels.setdefault(label, len(self.labels))
            return tiger, phrases
        trees = Trees(self._corpus, span)
        if self._scheme.prepositions:
            return trees, _phrases_under_prepositions(trees, self._scheme)
        return trees, _phrases_under_nouns(trees)

    def _prep_labels(self, span: slice, trees: Trees, phrases: Phrases) -> NDArray[np.int32]:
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
