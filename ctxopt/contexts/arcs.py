"""The arcs of a corpus, with prepositions collapsed as in Figure 1 of the bag paper."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctxopt.contexts.schemes import Scheme, base_label
from ctxopt.corpus.store import Corpus, no_heads

Positions = NDArray[np.int64]


class Arcs(NamedTuple):
    """The arcs of a span: positions in it, and labels as ids of `ArcReader.labels`."""

    heads: Positions
    modifiers: Positions
    labels: NDArray[np.int64]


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
        distances = self._corpus.heads[span]
        heads = np.arange(len(distances)) + distances
        labels = self._corpus.labels.ids[span].astype(np.int64)
        attached = distances != 0

        def labelled(names: frozenset[str] | set[str]) -> NDArray[np.bool_]:
            mask = self._corpus.labels.where(lambda label: base_label(label) in names)
            return np.asarray(mask[labels] & attached)

        fixed = labelled({"fixed", "mwe"})
        if self._scheme.prepositions:
            objects_of_any = (
                labelled(self._scheme.objects) & labelled(self._scheme.prepositions)[heads]
            )
            # spaCy's "because of X" hangs both "of" (pcomp) and X (pobj) on "because".
            has_noun = np.zeros(len(heads), bool)
            has_noun[heads[labelled({"pobj"})]] = True
            follows = labelled({"pcomp"}) & (distances == -1) & has_noun[heads]
            fixed |= follows
            objects = np.flatnonzero(objects_of_any & ~follows)
            prepositions = heads[objects]
            new_heads = heads[prepositions]
        else:
            possessive = self._corpus.labels.where(lambda label: label == "nmod:poss")[labels]
            nominal = labelled({"nmod", "obl"}) & ~possessive
            cases = np.flatnonzero(labelled({"case"}) & nominal[heads])
            objects, first = np.unique(heads[cases], return_index=True)
            prepositions = cases[first]
            new_heads = heads[objects]
        parts = np.flatnonzero(fixed)
        labels[objects] = self._prep_labels(span, prepositions, parts, heads[parts])
        heads[objects] = new_heads
        attached[prepositions] = False
        attached[objects] = True
        modifiers = np.flatnonzero(attached)
        return Arcs(heads[modifiers], modifiers, labels[modifiers])

    def _prep_labels(
        self, span: slice, prepositions: Positions, fixed: Positions, fixed_heads: Positions
    ) -> NDArray[np.int64]:
        forms, names = self._corpus.forms.ids[span], self._corpus.forms.names
        phrases: dict[int, list[int]] = {}
        for part, head in zip(fixed.tolist(), fixed_heads.tolist(), strict=True):
            phrases.setdefault(head, [head]).append(part)
        simple = ~np.isin(prepositions, fixed_heads)
        distinct, inverse = np.unique(forms[prepositions[simple]], return_inverse=True)
        labels = np.empty(len(prepositions), np.int64)
        labels[simple] = np.array([self._label(names[form]) for form in distinct])[inverse]
        labels[~simple] = [
            self._label("_".join(names[forms[part]] for part in sorted(phrases[head])))
            for head in prepositions[~simple]
        ]
        return labels

    def _label(self, preposition: str) -> int:
        return self.labels.setdefault(f"prep:{preposition}", len(self.labels))
