"""Puts a configuration's tables together as an `Embedder`, with one vocabulary for them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import repeat

import numpy as np

from ctxopt.cache import Cache
from ctxopt.corpus.lemmas import word_of_form
from ctxopt.corpus.settings import Reading, Unit
from ctxopt.corpus.store import Corpus
from ctxopt.embedder.analyser import ModelAnalyser
from ctxopt.embedder.embedder import Embedder, Rows
from ctxopt.embedder.lookup import NOT_FOUND, Positions
from ctxopt.embedder.projection import Blend, Member, Moments
from ctxopt.embedder.provenance import Provenance, TrainingRecord
from ctxopt.embedder.spreading import Spread
from ctxopt.embedder.vectors import Matrix, first_rows
from ctxopt.embedder.vocabulary import Vocabulary
from ctxopt.ingredients.configuration import Configuration
from ctxopt.ingredients.ingredient import Table
from ctxopt.ingredients.joined_corpus import phrase_steps
from ctxopt.training.noise import cut_noise

_KEPT_ANALYSERS = 4  # most of a search's blends have the same words as another
_LEADING_UNITS: list[Unit] = ["lemma", "lemma_pos", "stem", "form"]  # whose words a blend lists


@dataclass(frozen=True, eq=False)
class Part:
    """A table, with its cache key and the corpus under its unit."""

    key: str  # "" if it is not kept
    table: Table
    corpus: Corpus

    @cached_property
    def other_words(self) -> tuple[str, ...]:
        """The table's words that the corpus lacks."""
        own = set(self.corpus.words.names)
        return tuple(word for word in self.table.vectors.words if word not in own)


class _WordList:
    """All the words that a model may have: a corpus's own, or its forms if units are mixed.

    In the second case the lemmas that never occur as a form follow. Last come `others`, which only
    a pretrained source knows.
    """

    def __init__(
        self, corpus: Corpus, reading: Reading, cache: Cache, by_form: bool, others: Sequence[str]
    ) -> None:
        self._corpus, self._cache = corpus, cache
        self._rules = reading.word_rules(tokenised=corpus.tokenised)
        self._phrases = phrase_steps(corpus)
        self._by_form = by_form
        self.key = corpus.key, by_form, hash(others)
        column = corpus.forms if by_form else corpus.words
        self.names, self.counts = column.names, np.asarray(column.counts)
        if by_form and corpus.unit == "lemma":
            forms, lemmas = set(self.names), corpus.words
            rest = [row for row, lemma in enumerate(lemmas.names) if lemma not in forms]
            self.names = self.names + [lemmas.names[row] for row in rest]
            self.counts = np.concatenate([self.counts, lemmas.counts[rest]])
        if others:
            self.names = list(dict.fromkeys([*self.names, *others]))
            self.counts = np.pad(self.counts, (0, len(self.names) - len(self.counts)))

    def positions(self, part: Part) -> Positions:
        """Return each word's row in a table. A form has that of the lemma it most often means."""
        row_of = first_rows(part.table.vectors.words)
        rows = _rows_of(self.names, row_of)
        if self._by_form and part.corpus.unit != "form":
            lemmas = word_of_form(part.corpus, self._cache)
            by_lemma = _rows_of(part.corpus.words.names, row_of)[lemmas]
            np.copyto(rows[: len(lemmas)], by_lemma, where=by_lemma != NOT_FOUND)
        return rows

    def vocabulary(self, places: Positions, source_only: Sequence[int]) -> Vocabulary:
        """Return the vocabulary of the words at some places."""
        corpus = self._corpus
        words, counts = [self.names[place] for place in places.tolist()], self.counts[places]
        made = partial(Vocabulary, words, counts, language=corpus.language, source_only=source_only)
        made = partial(made, rules=self._rules, phrases=self._phrases)
        if corpus.unit == "form":
            return made()
        row_at = np.full(len(self.names) + 1, NOT_FOUND)  # the last entry is for NOT_FOUND
        row_at[places] = np.arange(len(places))
        lemma_rows = row_at[self._lemma_places]
        if self._by_form:
            return made(
                lemma_rows=np.where(lemma_rows == NOT_FOUND, row_at[:-1], lemma_rows)[places]
            )
        pairs = zip(corpus.forms.names, lemma_rows.tolist(), strict=True)
        return made(corpus.unit, {form: row for form, row in pairs if row != NOT_FOUND})

    @cached_property
    def _lemma_places(self) -> Positions:
        """The place of each form's lemma. In a list of forms, each word has one, or NOT_FOUND."""
        corpus = self._corpus
        lemmas = word_of_form(corpus, self._cache).astype(np.int64)
        if not self._by_form:
            return lemmas
        untagged = [corpus.untagged(lemma) for lemma in corpus.words.names]
        places = _rows_of(untagged, first_rows(self.names))[lemmas]
        return np.concatenate([places, np.arange(len(places), len(self.names))])


class Assembler:
    """Makes embedders from one corpus's tables, and remembers what the next one may share."""

    def __init__(self, reading: Reading, cache: Cache) -> None:
        self._reading, self._cache = reading, cache
        self._moments = Moments()
        self._lists: dict[object, _WordList] = {}
        self._positions: dict[tuple[str, object], Positions] = {}
        self._analyser = lru_cache(_KEPT_ANALYSERS)(_new_analyser)

    def embedder(self, configuration: Configuration, parts: Sequence[Part]) -> Embedder:
        """Return the model of a complete configuration, given a part for each of its members."""
        words = self._word_list(parts)
        members = [self._member(part, words) for part in parts]
        knows = np.array([member.positions != NOT_FOUND for member in members])
        learns = [ingredient.learns_from_corpus for ingredient in configuration.ingredients]
        is_known = knows.any(axis=0)
        is_own = knows[learns].any(axis=0) if any(learns) else words.counts > 0
        analyser = self._analyser(words, is_known.tobytes(), is_own.tobytes())
        provenance = provenance_of(configuration, parts)
        places = np.flatnonzero(is_known)
        noise = _noise(configuration, parts, [member.positions[places] for member in members])
        if configuration.is_plain:
            (member,), order = members, members[0].positions[is_known]
            rows: Rows = member.matrix if (np.diff(order) > 0).all() else member.matrix[order]
            return Embedder(analyser, rows, provenance, parts[0].table.context_vectors, noise=noise)
        weights = [weight for _, weight in configuration.members]
        steps = configuration.post_processing
        moments = self._moments if parts[0].key else Moments()
        rows = Blend(members, weights, places, steps.whiten, steps.max_dim, moments)
        if steps.spread:
            rows = Spread(rows, steps.spread)
        if noise is not None:
            noise = cut_noise(noise, sum(each.matrix.shape[1] for each in members), rows.shape[1])
        return Embedder(analyser, rows, provenance, noise=noise)

    def _word_list(self, parts: Sequence[Part]) -> _WordList:
        corpora = {part.corpus.unit: part.corpus for part in parts}
        corpus = next(corpora[unit] for unit in _LEADING_UNITS if unit in corpora)
        others = tuple(word for part in parts for word in part.other_words)
        key = corpus.key, len(corpora) > 1, others
        if key not in self._lists:
            self._lists[key] = _WordList(
                corpus, self._reading, self._cache, len(corpora) > 1, others
            )
        return self._lists[key]

    def _member(self, part: Part, words: _WordList) -> Member:
        key, matrix = (part.key, words.key), part.table.vectors.matrix
        if not part.key:  # a table that is not kept is in no other model
            return Member(key, matrix, words.positions(part))
        if key not in self._positions:
            self._positions[key] = words.positions(part)
        return Member(key, matrix, self._positions[key])


def provenance_of(configuration: Configuration, parts: Sequence[Part]) -> Provenance:
    """Return what a model's card says of how it was made."""
    return Provenance(
        configuration=configuration.changed(lambda each: each.without_paths()).text,
        tokens=parts[0].corpus.tokens,
        training=_total([part.table.record for part in parts]),
        licences={name: text for part in parts for name, text in part.table.licences.items()},
    )


def _noise(
    configuration: Configuration, parts: Sequence[Part], positions: Sequence[Positions]
) -> Matrix | None:
    """Return each word's noise. A blend's cosine is a weighted mean of its members' cosines."""
    if not any(ingredient.learns_from_corpus for ingredient in configuration.ingredients):
        return None
    variance, total = np.zeros((2, len(positions[0])), np.float32)
    for (ingredient, weight), part, rows in zip(
        configuration.members, parts, positions, strict=True
    ):
        weights = np.float32(weight) * (rows != NOT_FOUND)
        total += weights
        if part.table.noise is not None:
            variance += weights**2 * part.table.noise[rows]
        elif ingredient.learns_from_corpus:
            return None
    return np.asarray(variance / total**2)


def _new_analyser(words: _WordList, is_known: bytes, is_own: bytes) -> ModelAnalyser:
    places = np.flatnonzero(np.frombuffer(is_known, bool))
    source_only = np.flatnonzero(~np.frombuffer(is_own, bool)[places])
    return ModelAnalyser(words.vocabulary(places, source_only.tolist()))


def _rows_of(words: Sequence[str], row_of: dict[str, int]) -> Positions:
    return np.fromiter(map(row_of.get, words, repeat(NOT_FOUND)), np.int64, len(words))


def _total(records: Sequence[TrainingRecord]) -> TrainingRecord:
    return TrainingRecord(
        seconds=sum(record.seconds for record in records),
        pairs=sum(record.pairs for record in records),
        updates=sum(record.updates for record in records),
        losses=records[0].losses if len(records) == 1 else [],
        kernel=max(record.kernel for record in records),
    )
