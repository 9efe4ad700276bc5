from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxopt import CtxoptError
from ctxopt.contexts import windows
from helpers import conllu, pairs_of, stream_of, write

TEXT = "a b c\nd e\n# newdoc\nf g\n"


def short(pairs):
    return " ".join(pair.replace(" ", "") for pair in pairs)


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("window:size=1", "ab ba bc cb de ed fg gf"),
        ("window:size=2,position=right", "ab ac bc de fg"),
        ("window:size=2,position=left", "ba ca cb ed gf"),
        ("window:size=2,position=right,cross=yes", "ab ac bc bd cd ce de fg"),
        ("posit:2", "ab_+1 ac_+2 ba_-1 bc_+1 ca_-2 cb_-1 de_+1 ed_-1 fg_+1 gf_-1"),
    ],
)
def test_windows_worked_out_on_paper(spec, expected):
    assert short(pairs_of(write("a.txt", TEXT), spec)) == expected


def test_no_window_crosses_the_end_of_a_file():
    paths = [write("1.txt", "a b"), write("2.txt", "c d")]
    assert short(pairs_of(paths, "window:size=3,position=right,cross=yes")) == "ab cd"


@pytest.mark.parametrize("stop_words", ["en", "upos", "stop.txt", ["of", "the"]])
@pytest.mark.parametrize("unit", ["form", "lemma_pos"])
def test_stop_words_and_punctuation_go_before_distances_are_counted(stop_words, unit):
    write("stop.txt", "\ufeff# mine\r\nOf\r\nthe\r\n")
    text = conllu("end/0/root/_/NOUN ,/1/p/_/X of/1/p/_/ADP The/1/p/_/DET road/1/p/_/NOUN")
    pairs = pairs_of(
        write("a.conllu", text),
        "window:size=1,position=right,stop=remove",
        contexts__stop_words=stop_words,
        reading__unit=unit,
    )
    assert pairs == ["end road" if unit == "form" else "end_NOUN road_NOUN"]


def test_rare_words_go_before_distances_are_counted():
    path = write("a.txt", "a x b\na y b\n")
    assert short(pairs_of(path, "window:size=1,position=right", training__min_count=2)) == "ab ab"


def test_an_unknown_stop_list_is_explained():
    with pytest.raises(CtxoptError, match=r"stop list 'english'.*upos"):
        pairs_of(write("a.txt", TEXT), "window:stop=remove", contexts__stop_words="english")


def sampled_pairs(stream, sample, seed=1):
    batches = [stream.sampled(sample)(part, seed) for part in range(stream.parts)]
    return [
        (stream.words[word], stream.words[context])
        for words, starts, contexts in batches
        for word, context in zip(np.repeat(words, np.diff(starts)), contexts, strict=True)
    ]


@pytest.mark.parametrize(
    ("weighting", "formula"),
    [
        ("linear", lambda d: (5 - d + 1) / 5),
        ("sqrt", lambda d: (5 - d**0.5 + 1) / 5),
        ("harmonic", lambda d: 1 / d),
        ("flat", lambda d: 1),
    ],
)
def test_sampled_rates_match_the_formula_within_a_hundredth(weighting, formula):
    """With 40,000 draws the standard error of a rate is at most 0.0025."""
    stream = stream_of(write("a.txt", "0 1 2 3 4 5\n" * 40_000), f"window:weighting={weighting}")
    seen = Counter(sampled_pairs(stream, 0))
    for distance in range(1, 6):
        for pair in (("0", str(distance)), ("5", str(5 - distance))):
            assert seen[pair] / 40_000 == pytest.approx(formula(distance), abs=0.01)
    assert seen.total() == pytest.approx(stream.pair_count(), rel=0.005)


def test_subsampled_tokens_are_gone_before_windows_are_formed():
    stream = stream_of(write("a.txt", "a the the the b\n" * 20_000), "window:size=1")
    rare, frequent = ((0.06 / share) ** 0.5 + 0.06 / share for share in (0.2, 0.6))
    rate = Counter(sampled_pairs(stream, 0.06))["a", "b"] / 20_000
    assert rate == pytest.approx(rare**2 * (1 - frequent) ** 3, abs=0.01)


def test_a_long_document_is_not_cut():
    stream = stream_of(write("a.txt", "a b c d\n" * 40_000), "window:size=1,cross=yes")
    assert len(sampled_pairs(stream, 0)) == stream.pair_count() == 2 * (160_000 - 1)


@given(
    st.lists(st.text("abcd", min_size=1, max_size=9), min_size=1, max_size=5),
    st.integers(1, 4),
    st.integers(1, 7),
)
def test_parts_of_any_size_give_the_pairs_of_a_plain_loop(sentences, size, part_tokens):
    path = write("a.txt", "".join(" ".join(sentence) + "\n" for sentence in sentences))
    expected = [
        (sentence[i], sentence[j])
        for sentence in sentences
        for i in range(len(sentence))
        for j in range(len(sentence))
        if 0 < abs(i - j) <= size
    ]
    whole = sampled_pairs(stream_of(path, f"bow:{size}"), 0.05)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(windows, "PART_TOKENS", part_tokens)
        stream = stream_of(path, f"bow:{size}")
        assert list(stream.named_pairs()) == expected
        assert stream.pair_count() == len(expected)
        assert sampled_pairs(stream, 0.05) == whole


def test_for_cbow_the_saved_vector_still_sees_the_words_after_it():
    stream = stream_of(write("a.txt", TEXT), "window:size=2,position=right")
    assert sorted(pair[::-1] for pair in stream.by_context().named_pairs()) == sorted(
        stream.named_pairs()
    )
