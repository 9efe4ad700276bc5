"""The vectors of a trained configuration, by its own words or by the corpus's word forms."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ctxopt.corpus.store import Corpus
from ctxopt.errors import CtxoptError
from ctxopt.search_space.configuration import Configuration
from ctxopt.search_space.model_cache import KeptModel
from ctxopt.training.trainer import TrainedModel
from ctxopt.vectors.blend import Blend, Matrix, Moments, Sample
from ctxopt.vectors.postprocess import SAMPLE_WORDS
from ctxopt.vectors.vectors import Vectors
from ctxopt.words import normalise

NO_CONTEXT_VECTORS = "Only a single model without post-processing has context vectors."
_BLOCK_WORDS = 4096


@dataclass(frozen=True)
class Member:
    """One trained model of a configuration."""

    key: str
    model: KeptModel
    corpus: Corpus  # under its unit
    form_map: Callable[[], Mapping[str, str]]  # the word that each form most often stands for

    def own_words(self, words: Sequence[str], are_forms: bool) -> Sequence[str]:
        """Return words as the model's vocabulary would have them."""
        if not are_forms or self.corpus.unit == "form":
            return words
        word_of = self.form_map()
        return [word_of.get(form, form) for form in words]

    def positions(self, words: Sequence[str], are_forms: bool) -> NDArray[np.intp]:
        """Return each word's row in the model, or -1."""
        row_of = self.model.vectors.row_of
        return np.array(
            [row_of.get(word, -1) for word in self.own_words(words, are_forms)], np.intp
        )

    def rows(self, words: Sequence[str], are_forms: bool, *, compose: bool = True) -> Matrix:
        """Return the words' vectors. An untrained word gets that of its n-grams, or zeros."""
        positions = self.positions(words, are_forms)
        untrained = np.flatnonzero(positions < 0)
        rows = self.model.vectors.matrix[positions]
        rows[untrained] = 0
        if compose and self.model.subwords and len(untrained):
            missing = self.own_words([words[index] for index in untrained.tolist()], are_forms)
            rows[untrained] = self.model.subwords.compose(missing)
        return rows


class TrainedConfiguration:
    """What `ctxopt.train` returns: one model, or a blend with its post-processing.

    Attributes:
        configuration: Its canonical text.
        unit: What the words of `vectors` are. A blend that mixes units has forms.
        seconds: The time that its models took to train, whether now or earlier.
        updates: The pairs that they were trained on, over all epochs.
        losses: The loss per pair in each epoch. A blend has none.
        kernel: The instruction set that trained it.
    """

    def __init__(
        self,
        configuration: Configuration,
        members: Sequence[Member],
        moments: Moments,
        fresh: TrainedModel | None = None,
    ) -> None:
        self.configuration = configuration.text
        self._members = members
        self._fresh = fresh  # of a model that did not pass through the cache
        records = [member.model.record for member in members]
        self.seconds = sum(record.seconds for record in records)
        self.updates = sum(record.updates for record in records)
        self.losses = records[0].losses if len(records) == 1 else []
        self.kernel = records[0].kernel

        corpus = members[0].corpus
        self._mixes_units = any(member.corpus.unit != corpus.unit for member in members)
        self.unit = "form" if self._mixes_units else corpus.unit
        self._column = corpus.forms if self._mixes_units else corpus.words
        self._blend = None if configuration.is_plain else self._new_blend(configuration, moments)

    @cached_property
    def vectors(self) -> Vectors:
        """The vectors of all words that a member was trained on, the commonest first."""
        if self._blend is None:
            return self._members[0].model.vectors
        return self.vectors_of(self._column.names, are_forms=self._mixes_units)

    def form_vectors(self, forms: Sequence[str] | None = None) -> Vectors:
        """Return vectors by word form. A model of lemmas gives a form its commonest lemma's.

        Args:
            forms: The forms that are wanted, in lower case. The default is all of the corpus's.

        Returns:
            The vectors of those forms that some member was trained on, directly or by lemma.

        Example:
            >>> ctxopt.train("corpus.conllu", "obj unit=lemma").form_vectors(["verb0"]).words
            ['verb0']
        """
        wanted = self._members[0].corpus.forms.names if forms is None else forms
        return self.vectors_of(wanted, are_forms=True)

    def vector(self, word: str) -> NDArray[np.float32]:
        """Return the vector of any word form. With `subwords`, the corpus need not have it.

        Args:
            word: The word, in any case.

        Returns:
            Its row of `form_vectors()`, or else one that is made of its character n-grams.

        Raises:
            CtxoptError: Neither the word nor any of its n-grams was trained.

        Example:
            >>> ctxopt.train("corpus.conllu", "obj subwords=3-6").vector("Verbose").shape
            (100,)
        """
        vector: NDArray[np.float32] = self._rows([normalise(word)], are_forms=True)[0]
        if not vector.any():
            has_ngrams = any(member.model.subwords for member in self._members)
            advice = "" if has_ngrams else " With subwords=3-6, unseen words get one."
            raise CtxoptError(f"There is no vector for {word!r}.{advice}")
        return vector

    def pairs_per_epoch(self) -> int:
        """Return the expected pairs of one epoch of all members, before subsampling."""
        return sum(member.model.record.pairs for member in self._members)

    def context_vectors(self) -> Vectors:
        """Return the vectors of the contexts, under names such as `stars_obj`."""
        return self._single_model().context_vectors()

    @property
    def context_matrix(self) -> NDArray[np.float32]:
        """The matrix of `context_vectors()`."""
        return self._single_model().context_matrix

    def _single_model(self) -> TrainedModel:
        if self._fresh is None:
            raise CtxoptError(NO_CONTEXT_VECTORS)
        return self._fresh

    def _new_blend(self, configuration: Configuration, moments: Moments) -> Blend:
        common = self._column.names[:SAMPLE_WORDS]
        samples = [
            Sample(
                (member.key, self.unit),
                partial(member.rows, common, self._mixes_units, compose=False),
            )
            for member in self._members
        ]
        weights = [weight for _, weight in configuration.members]
        return Blend(weights, configuration.post_processing.whiten, samples, moments)

    def vectors_of(self, words: Sequence[str], *, are_forms: bool) -> Vectors:
        """Return the vectors of those of some words that a member was trained on."""
        is_trained = [member.positions(words, are_forms) >= 0 for member in self._members]
        known = list(compress(words, np.any(is_trained, axis=0)))
        dim = sum(member.model.vectors.matrix.shape[1] for member in self._members)
        matrix = np.empty((len(known), dim), np.float32)
        for start in range(0, len(known), _BLOCK_WORDS):
            block = slice(start, start + _BLOCK_WORDS)
            matrix[block] = self._rows(known[block], are_forms)
        return Vectors(known, matrix)

    def _rows(self, words: Sequence[str], are_forms: bool) -> Matrix:
        by_member = [member.rows(words, are_forms) for member in self._members]
        return self._blend(by_member) if self._blend else by_member[0]
