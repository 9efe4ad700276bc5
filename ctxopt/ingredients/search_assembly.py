"""Puts the tables of a model for search together, so that they suit sums over whole passages.

Rows keep their lengths, which are their words' weights. Tables stand side by side, each scaled so
that its part of a passage's vector has on average the root of its weight for a length.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from ctxopt.corpus.settings import Unit
from ctxopt.embedder.bm25 import Bm25
from ctxopt.embedder.embedder import Embedder
from ctxopt.embedder.encoder import unit_sums
from ctxopt.embedder.lookup import NOT_FOUND, Positions
from ctxopt.embedder.passages import TermCounts
from ctxopt.embedder.pooling import damped
from ctxopt.embedder.projection import Member, Moments, principal_map
from ctxopt.embedder.search_analyser import SearchAnalyser
from ctxopt.embedder.vectors import Matrix, unit_rows
from ctxopt.embedder.vocabulary import Vocabulary
from ctxopt.errors import CtxoptError
from ctxopt.ingredients.assembly import Part, provenance_of
from ctxopt.ingredients.bm25 import WordMatching
from ctxopt.ingredients.configuration import Configuration, PostProcessing
from ctxopt.ingredients.corpora import Corpora

_KEPT = 8  # most of a search's blends have the same words as another
# Evenly spaced passages, from which the tables' scales and the whole's axes are taken.
_SCALE_PASSAGES, _AXIS_PASSAGES = 1000, 10_000
# Each axis counts with this share of the variance at least. A few passages span only a few axes,
# and documents that are added later need the others.
_FLOOR = 1e-5


class _Entries:
    """A model's vocabulary: the forms that no table tells apart share an entry."""

    def __init__(self, corpora: Corpora, tables: Sequence[tuple[Part, Unit]]) -> None:
        search = corpora.for_search
        words = search.words
        listed = (word for part, _ in tables for word in part.table.vectors.words)
        others = [word for word in listed if word.isalpha() and word not in search.rules.stop_set]
        forms = list(dict.fromkeys([*words.names, *others]))
        by_table = np.array(
            [search.positions(forms, p.table.vectors.words, unit, p.corpus) for p, unit in tables]
        )
        known = np.flatnonzero((by_table != NOT_FOUND).any(axis=0))
        _, firsts, classes = np.unique(
            by_table[:, known], axis=1, return_index=True, return_inverse=True
        )
        totals = np.pad(words.totals, (0, len(forms) - len(words.names)))
        counts = np.bincount(classes, totals[known]).astype(np.int64)
        order = np.lexsort((firsts, -counts))
        entry_of = np.full(len(forms), NOT_FOUND)
        entry_of[known] = np.argsort(order)[classes]

        named = known[firsts[order]]  # each by its commonest form
        units = {unit for _, unit in tables}
        vocabulary = Vocabulary(
            [forms[form] for form in named.tolist()],
            counts[order],
            unit="stem" if "stem" in units else "form" if "form" in units else "lemma",
            forms={forms[form]: int(entry_of[form]) for form in known.tolist()},
            language=search.rules.language,
            rules=search.rules.word_rules,
            source_only=np.flatnonzero(counts[order] == 0).tolist(),
        )
        self.analyser = SearchAnalyser(vocabulary, search.rules)
        self.positions: Positions = by_table[:, named]  # by table, each entry's row
        terms = words.terms.merged(entry_of[: len(words.names)], len(named))
        self.idf = terms.idf
        self.few, self.many = _sample(terms, _SCALE_PASSAGES), _sample(terms, _AXIS_PASSAGES)


class SearchAssembler:
    """Makes models for search from one corpus's tables."""

    def __init__(self, corpora: Corpora) -> None:
        self._corpora = corpora
        self._entries = lru_cache(_KEPT)(lambda tables: _Entries(corpora, tables))

    def embedder(self, configuration: Configuration, parts: Sequence[Part]) -> Embedder:
        """Return the model of a complete configuration, given a part for each of its members."""
        base, provenance = self._corpora.settings, provenance_of(configuration, parts)
        shares = configuration.shares
        tables = {
            ingredient: part
            for ingredient, part in zip(shares, parts, strict=True)
            if not isinstance(ingredient, WordMatching)
        }
        bm25 = self._matching(configuration)
        if not tables:
            rules = self._corpora.for_search.rules
            counts = np.zeros(0, np.int64)
            nothing = Vocabulary([], counts, language=rules.language, rules=rules.word_rules)
            rows = np.zeros((0, 0), np.float32)
            return Embedder(SearchAnalyser(nothing, rules), rows, provenance, bm25=bm25)

        entries = self._entries(tuple((part, each.unit(base)) for each, part in tables.items()))
        blocks = []
        for (ingredient, part), positions in zip(tables.items(), entries.positions, strict=True):
            if ingredient.is_for_search:
                rows = part.table.vectors.matrix[positions]
                rows[positions == NOT_FOUND] = 0
            else:
                rows = _weighted_words(Member(None, part.table.vectors.matrix, positions), entries)
            length = np.linalg.norm(entries.few @ rows, axis=1).mean()
            rows *= np.sqrt(shares[ingredient]) / (length or 1)
            blocks.append(rows)
        matrix = _post_processed(np.hstack(blocks), entries, configuration.post_processing)
        return Embedder(entries.analyser, matrix, provenance, bm25=bm25)

    def _matching(self, configuration: Configuration) -> Bm25 | None:
        found = [
            ingredient.matching(self._corpora.settings, share)
            for ingredient, share in configuration.shares.items()
            if isinstance(ingredient, WordMatching)
        ]
        if len(found) > 1:
            raise CtxoptError(f"A blend has one bm25 at most, unlike {configuration.text!r}.")
        return found[0] if found else None


def _sample(terms: TermCounts, size: int) -> csr_array:
    """Return the weights of at most so many passages."""
    weights = terms.counts[:: terms.counts.shape[0] // size + 1].copy()
    weights.data = damped(weights.data)
    return weights


def _weighted_words(member: Member, entries: _Entries) -> Matrix:
    """Return the rows of a table that was made for single words, as parts of a text's vector."""
    rows = member.rows(slice(None))
    rows -= Moments().mean(member) * rows.any(axis=1, keepdims=True)
    rows *= entries.idf[:, None]
    return _without_common_axis(rows, entries)


def _without_common_axis(rows: Matrix, entries: _Entries) -> Matrix:
    """Take out the direction that all passages share, which is how sums can be centred."""
    axis = unit_rows(unit_sums(entries.few, rows).mean(axis=0))
    rows -= np.outer(rows @ axis, axis)
    return rows


def _post_processed(rows: Matrix, entries: _Entries, steps: PostProcessing) -> Matrix:
    """Centre, whiten and cut by the axes of the passages' vectors, and not by those of words."""
    if steps.whiten is not None:
        rows = _without_common_axis(rows, entries)
    dim = min(rows.shape[1], steps.max_dim or rows.shape[1])
    if not steps.whiten and dim == rows.shape[1]:
        return rows
    passages = unit_sums(entries.many, rows)
    scatter = passages.T @ passages
    scatter[np.diag_indices_from(scatter)] += _FLOOR * scatter.trace()
    return np.asarray(rows @ principal_map(scatter, steps.whiten or 0, dim))
