"""The indexes of spellings, against slow and plain ways to the same answer."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from ctxopt.embedder.spelling import NgramIndex, SlipIndex, is_one_slip

LETTERS = "abé𝔞"
WORDS = st.lists(st.text(LETTERS, min_size=1, max_size=5), min_size=1, max_size=30, unique=True)


def slips(word):
    cuts = [(word[:place], word[place:]) for place in range(len(word) + 1)]
    dropped = {left + right[1:] for left, right in cuts}
    swapped = {left + right[1::-1] + right[2:] for left, right in cuts}
    typed = {left + new + right[n:] for left, right in cuts for new in LETTERS for n in (0, 1)}
    return dropped | swapped | typed


@given(WORDS, WORDS)
def test_every_word_that_is_one_slip_away_is_found_and_no_other(known, typed):
    for word, candidates in zip(typed, SlipIndex(known).candidates(typed), strict=True):
        found = {known[number] for number in candidates if is_one_slip(word, known[number])}
        assert found == slips(word) & set(known)


@given(WORDS, WORDS)
def test_the_cosines_of_ngrams_are_those_of_scikit_learns_counts(known, typed):
    counter = CountVectorizer(analyzer="char", ngram_range=(3, 6), binary=True, lowercase=False)
    counts = counter.fit_transform(f" {word} " for word in known + typed).toarray()
    weighted = counts * np.log((len(known) + 1) / np.maximum(counts[: len(known)].sum(axis=0), 1))
    unit = weighted / np.linalg.norm(weighted, axis=1, keepdims=True)
    expected = unit[len(known) :] @ unit[: len(known)].T
    assert np.allclose(NgramIndex(known).cosines(typed).toarray(), expected, atol=1e-5)
