from collections import Counter

import numpy as np
import pytest
from scipy.sparse import vstack

import ctxopt
from ctxopt.api.training import model_factory, parse_base_settings
from ctxopt.contexts import pair_counts
from ctxopt.contexts.kinds import parse_context
from ctxopt.contexts.pair_counts import count_pairs
from ctxopt.contexts.pair_subsampling import open_subsampling_pairs
from helpers import write


def source_of(corpus, min_count=1):
    return model_factory(corpus, parse_base_settings({"training.min_count": min_count})).source()


def matrix(text, source, sample=0, tag=None):
    (counts,) = count_pairs(parse_context(text), source, sample, tag)
    return vstack(list(counts.rows(0, len(source.words)))).toarray()


def named(text, source, sample=0, tag=None):
    found, words = matrix(text, source, sample, tag), source.words
    return {words[w] + words[c]: round(float(found[w, c]), 4) for w, c in np.argwhere(found)}


def test_a_linear_window_counts_a_neighbour_by_its_distance_and_stops_at_the_sentence():
    source = source_of(write("text.txt", "a b c\nc a\n"))
    assert named("window:size=2,position=right", source) == {"ab": 1, "ac": 0.5, "bc": 1, "ca": 1}
    assert named("window:size=2,position=left", source) == {"ba": 1, "ca": 0.5, "cb": 1, "ac": 1}


def test_a_window_reaches_past_a_word_under_the_count_cut():
    source = source_of(write("text.txt", "a x b\nb y a\n"), min_count=2)
    assert named("window:size=1", source) == {"ab": 2, "ba": 2}


def test_a_subsampled_word_counts_less_and_takes_less_room():
    # t is 4 of 8 tokens, so at sample=1/8 it stays with a chance of 1/2 + 1/4.
    source = source_of(write("text.txt", "a t b\nc t\nt d t\n"))
    found = named("window:size=1,position=right", source, sample=0.125)
    assert found == {
        **dict.fromkeys(["at", "tb", "ct", "td", "dt"], 0.75),
        "ab": 0.25,
    }


@pytest.mark.parametrize("text", ["window:size=3", "window:size=4,cross=yes,weighting=harmonic"])
def test_a_windows_counts_are_near_the_mean_of_what_training_draws(planted, text):
    source = source_of(planted[0], min_count=5)
    stream, drawn = parse_context(text).open(source), np.zeros((len(source.words),) * 2)
    batch, epochs = stream.sampled(1e-3), 40
    for seed, part in np.ndindex(epochs, stream.parts):
        words, starts, contexts = batch(part, seed)
        np.add.at(drawn, (np.repeat(words, np.diff(starts)), contexts), 1 / epochs)
    expected = matrix(text, source, 1e-3)
    assert np.corrcoef(expected.ravel(), drawn.ravel())[0, 1] > 0.98
    assert expected.sum() == pytest.approx(drawn.sum(), rel=0.05)


@pytest.mark.parametrize("text", ["bow:2", "posit:2", "deps-all", "obj+amod"])
def test_without_subsampling_the_counts_are_those_of_the_pairs(planted, text, monkeypatch):
    monkeypatch.setattr(pair_counts, "_GATHERED", 999)
    monkeypatch.setattr(pair_counts, "_BLOCK_ENTRIES", 77)
    source = source_of(planted[0])
    pairs = Counter(open_subsampling_pairs(parse_context(text), source).named_pairs())
    expected = {word: [] for word in source.words}
    for (word, _), count in pairs.items():
        expected[word].append(count)
    for word, row in zip(source.words, matrix(text, source), strict=True):
        assert sorted(row[row > 0].round(3)) == sorted(expected[word])


def test_only_the_commonest_contexts_are_counted_and_the_others_keep_their_places(monkeypatch):
    monkeypatch.setattr(pair_counts, "MAX_CONTEXTS", 1)
    source = source_of(write("text.txt", "a b c a\na\n"))
    assert named("window:size=1", source) == {"ba": 1, "ca": 1}


def tagged(*sentences):
    """Write a corpus in which a word in capitals is a verb, and any other a noun."""
    lines = []
    for sentence in sentences:
        for number, word in enumerate(sentence.split(), 1):
            tag = "VERB" if word.isupper() else "NOUN"
            lines.append(f"{number}\t{word.lower()}\t_\t{tag}\t_\t_\t_\t_\t_\t_")
        lines.append("")
    return write("tagged.conllu", "\n".join(lines) + "\n")


def test_with_a_tag_only_its_tokens_are_words_and_all_tokens_are_contexts():
    source = source_of(tagged("a B c", "d b A"))
    assert named("window:size=1", source, tag="VERB") == {"ba": 1, "bc": 1, "ab": 1}


def test_a_word_needs_the_minimum_count_under_the_tag():
    source = source_of(tagged("a B", "A B", "a b"), min_count=2)
    assert named("window:size=1", source, tag="VERB") == {"ba": 2}


def test_a_word_is_subsampled_by_its_count_under_the_tag():
    # As a context, t is 4 of 8 tokens and stays with a chance of 3/4. As a verb it is rare.
    source = source_of(tagged("a T b", "c t", "t D t"))
    found = named("window:size=1,position=right", source, sample=0.125, tag="VERB")
    assert found == {"tb": 1, "dt": 0.75}


def test_a_model_of_one_tag_has_those_words_alone():
    corpus = tagged(*["a B c", "d E f", "b G h"] * 3)
    model = ctxopt.train(corpus, "counts:window:size=1 tag=VERB dim=2 min_count=2 sample=0")
    assert sorted(model.vectors.words) == ["b", "e", "g"]


@pytest.mark.parametrize(
    ("text", "has_tags", "message"),
    [
        ("counts:bow:1 tag=VREB", True, "Unknown tag 'VREB'.*Did you mean 'VERB'"),
        ("counts:bow:1+posit:1 tag=VERB", True, "tag= needs windows"),
        ("bow:1 tag=VERB", True, "Unknown setting 'tag'"),
        ("counts:bow:1 tag=VERB", False, "has no parts of speech.*corpus parse"),
        ("counts:bow:1 tag=VERB min_count=2", True, "At min_count=2, no word"),
    ],
)
def test_a_tag_that_cannot_be_followed_is_explained(text, has_tags, message):
    corpus = tagged("a B c", "a b c") if has_tags else write("text.txt", "a b c\n")
    with pytest.raises(ctxopt.CtxoptError, match=message):
        ctxopt.train(corpus, text, {"training.min_count": 1})
