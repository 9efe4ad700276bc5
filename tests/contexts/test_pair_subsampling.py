from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ctxopt
from helpers import pairs_of, stream_of, write

# "okapi" and "yak" occur once, and the other words twice or more.
TEXT = "the okapi eats green leaves\nthe yak eats green leaves\n"


def test_positional_pairs_keep_their_true_offsets_around_rare_words():
    on_paper = """
        the eats_+2 | eats the_-2 | eats green_+1 | eats leaves_+2
        green eats_-1 | green leaves_+1 | leaves eats_-2 | leaves green_-1
    """
    expected = [pair.strip() for pair in on_paper.strip().replace("\n", "|").split("|")]
    path = write("a.txt", TEXT)
    assert pairs_of(path, "posit:2 subsample=pairs", training__min_count=2) == expected * 2
    assert "the eats_+1" in pairs_of(path, "posit:2", training__min_count=2)


def test_a_flat_window_does_not_reach_across_a_rare_word():
    path = write("a.txt", TEXT)
    expected = ["eats green", "green eats", "green leaves", "leaves green"]
    assert pairs_of(path, "bow:1 subsample=pairs", training__min_count=2) == expected * 2
    assert "the eats" in pairs_of(path, "bow:1", training__min_count=2)


def test_stop_words_still_close_their_gaps():
    path = write("a.txt", "cats and dogs\n")
    assert pairs_of(path, "window:size=1,stop=remove subsample=pairs") == ["cats dogs", "dogs cats"]


@given(st.lists(st.lists(st.sampled_from("aaabbcdefg"), min_size=1, max_size=7), max_size=6))
def test_positional_pairs_equal_those_of_a_plain_loop(sentences):
    sentences = [*sentences, ["a", "a"], ["a", "a"]]
    pairs = [
        (word, f"{sentence[j]}_{j - i:+d}")
        for sentence in sentences
        for i, word in enumerate(sentence)
        for j in range(max(i - 2, 0), min(i + 3, len(sentence)))
        if j != i
    ]
    words = Counter(word for sentence in sentences for word in sentence)
    contexts = Counter(context for _, context in pairs)
    expected = [f"{w} {c}" for w, c in pairs if words[w] >= 2 and contexts[c] >= 2]
    path = write("a.txt", "\n".join(map(" ".join, sentences)))
    assert pairs_of(path, "posit:2 subsample=pairs", training__min_count=2) == expected


def test_word_and_context_are_subsampled_separately_for_each_pair():
    stream = stream_of(write("a.txt", "a b\n" * 5000), "posit:1 subsample=pairs")
    assert stream.pair_count() == 10_000
    batches = [stream.sampled(0.05)(0, seed << 20) for seed in range(20)]
    kept = np.bincount(np.concatenate([batch.contexts for batch in batches])) / 20
    chance = (0.05 / 0.5) ** 0.5 + 0.05 / 0.5
    assert kept == pytest.approx([5000 * chance**2] * 2, rel=0.03)
    # Under subsampling of tokens, "a b" and "b a" would always be kept together.
    assert any(len(set(np.bincount(batch.contexts))) > 1 for batch in batches)


def test_cbow_is_refused():
    with pytest.raises(ctxopt.CtxoptError, match="cannot have subsample=pairs"):
        ctxopt.train(write("a.txt", TEXT), "bow:1 subsample=pairs model=cbow min_count=1")
