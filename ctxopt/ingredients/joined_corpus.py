"""A corpus with its phrases joined, as a store of its own."""

import json
import shutil
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ctxopt.cache import Cache, append_array, cache_key, write_names
from ctxopt.contexts.phrases import DOCUMENT, MIN_COUNT, THRESHOLD, PhraseJoiner, words_of_terms
from ctxopt.contexts.settings import ContextSettings
from ctxopt.contexts.source import ContextSource
from ctxopt.corpus.dictionary import Lemmatiser
from ctxopt.corpus.lemmas import (
    DEFAULT_LANGUAGE,
    FORM_LEMMAS,
    dictionary_versions,
    lemma_source,
    with_lemmas_as_words,
    word_of_form,
)
from ctxopt.corpus.settings import Reading
from ctxopt.corpus.store import COLUMN_TYPES, Corpus
from ctxopt.embedder.phrases import PhraseStep, words_of_phrases
from ctxopt.progress import Progress

_STEPS = "phrases.json"


def with_phrases_joined(
    corpus: Corpus, reading: Reading, cache: Cache, progress: Progress
) -> Corpus:
    """Return a corpus of plain text, whose words are its forms, with the phrases of a reading."""
    phrases = reading.phrases or (), reading.find_phrases
    key = cache_key("corpus", corpus.key, phrases, reading.lemmas, dictionary_versions())
    return Corpus.open(
        cache.entry(key, partial(_write, corpus, reading, cache, progress)), corpus.name
    )


def phrase_steps(corpus: Corpus) -> list[PhraseStep]:
    """Return the steps by which a corpus's phrases were joined, if any were."""
    path = corpus.folder / _STEPS
    return [PhraseStep(**step) for step in json.loads(path.read_bytes())] if path.exists() else []


def _write(
    corpus: Corpus, reading: Reading, cache: Cache, progress: Progress, folder: Path
) -> None:
    progress("Joining phrases", 0)
    lemma_of = _lemma_of_each_form(corpus, reading, cache)
    # With the language's own stop words, since a study's are settled on the joined corpus.
    source = ContextSource(corpus, ContextSettings(), 1, cache)
    joiner = PhraseJoiner(source, reading.word_rules(tokenised=corpus.tokenised))
    joiner.add_terms(reading.phrases or (), lemma_of)
    if reading.find_phrases:
        joiner.find_collocations(MIN_COUNT, THRESHOLD, progress)

    counts = joiner.counts()
    order = np.argsort(-counts, kind="stable")
    _write_tokens(joiner, np.argsort(order), folder)
    order = order[: np.count_nonzero(counts)]
    names = [joiner.names[number] for number in order.tolist()]
    write_names(folder / "forms.names", names)
    append_array(folder / "forms.counts", counts[order], np.int64)
    words_of = words_of_phrases(joiner.steps)
    cases = np.rint(_case_shares(corpus, joiner.names, words_of) * counts)[:, order]
    append_array(folder / "forms.cases", cases.ravel(), np.int64)
    lemma_of |= _lemmas_of_phrases(joiner, counts, lemma_of)
    write_names(folder / FORM_LEMMAS, (lemma_of.get(name, name) for name in names))
    (folder / _STEPS).write_text(json.dumps([asdict(step) for step in joiner.steps]))
    for path in corpus.folder.iterdir():  # what does not depend on the tokens
        if not (folder / path.name).exists() and path.name != "checksums.json":
            shutil.copyfile(path, folder / path.name)


def _lemma_of_each_form(corpus: Corpus, reading: Reading, cache: Cache) -> dict[str, str]:
    """Return the lemmas of the corpus as it was. Joining changes the counts that they rest on."""
    if lemma_source(corpus, reading) != "dictionary":
        return {}
    by_lemma = with_lemmas_as_words(corpus, reading, cache)
    lemmas = map(by_lemma.words.names.__getitem__, word_of_form(by_lemma, cache).tolist())
    lemma_of = dict(zip(corpus.forms.names, lemmas, strict=True))
    # A term's own words may stand in the corpus only in other inflections.
    terms = words_of_terms(reading.phrases or (), reading.word_rules(tokenised=corpus.tokenised))
    absent = set(chain.from_iterable(terms)) - lemma_of.keys() - set(by_lemma.words.names)
    lemmatiser = Lemmatiser(reading.language or DEFAULT_LANGUAGE, {})
    return lemma_of | {word: lemmatiser.lemma(word) for word in absent}


def _write_tokens(joiner: PhraseJoiner, final_ids: NDArray[np.int64], folder: Path) -> None:
    """Write the columns, of which plain text fills only the forms, and where its parts start."""
    written = 0
    for ids, opens, _ in joiner.spans():
        append_array(folder / "forms", final_ids[ids], COLUMN_TYPES["forms"])
        append_array(folder / "heads", np.zeros_like(ids), np.int32)
        for name in ("tags", "labels"):
            append_array(folder / name, np.zeros_like(ids), COLUMN_TYPES[name])
        append_array(folder / "sentences", written + np.flatnonzero(opens), np.int64)
        append_array(folder / "documents", written + np.flatnonzero(opens == DOCUMENT), np.int64)
        written += len(ids)
    for name in ("sentences", "documents", "tags.counts", "labels.counts"):
        append_array(folder / name, np.array([written]), np.int64)


def _case_shares(
    corpus: Corpus, names: list[str], words_of: Mapping[str, list[str]]
) -> NDArray[np.float64]:
    """Return `CaseCounts` as shares of each name's tokens. A phrase has its words' least."""
    of_forms = np.array(corpus.case_counts()) / corpus.forms.counts
    shares = np.pad(of_forms, [(0, 0), (0, len(names) - of_forms.shape[1])])
    ids = {name: number for number, name in enumerate(corpus.forms.names)}
    for number in range(len(ids), len(names)):
        words = [ids[w] for w in words_of.get(names[number], ()) if w in ids and w[0].isalpha()]
        if words:
            shares[:, number] = of_forms[:, words].min(axis=1)
    return shares


def _lemmas_of_phrases(
    joiner: PhraseJoiner, counts: NDArray[np.int64], lemma_of: Mapping[str, str]
) -> dict[str, str]:
    """Name the phrases that have the same lemmas by one of them, and so by no made-up phrase.

    That is a term of the user's, or else the one that is not inflected, or else the commonest.
    """
    words_of = words_of_phrases(joiner.steps)
    lemmas = {name: [lemma_of.get(w, w) for w in words] for name, words in words_of.items()}
    count_of = dict(zip(joiner.names, counts.tolist(), strict=True))

    def rank(phrase: str) -> tuple[bool, bool, int]:
        return phrase not in joiner.terms, lemmas[phrase] != words_of[phrase], -count_of[phrase]

    first: dict[tuple[str, ...], str] = {}
    return {
        name: first.setdefault(tuple(lemmas[name]), name) for name in sorted(words_of, key=rank)
    }
