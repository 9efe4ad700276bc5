import bz2
import gzip
import lzma

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxopt import CtxoptError
from ctxopt.cache import Cache
from ctxopt.corpus import chunks
from ctxopt.corpus.loading import load_corpus
from ctxopt.corpus.settings import Reading
from ctxopt.data.catalogue import find_corpus
from ctxopt.words import normalise
from helpers import conllu, write

CLEAN = conllu("Dogs/2/nsubj/dog/NOUN bark/0/root/bark/VERB", "Café/0/root/_/NOUN")


def encode(*paths, **reading):
    return load_corpus(find_corpus(paths), Reading(**reading), Cache())


def content(corpus):
    words = [corpus.words.names[word] for word in corpus.words.ids]
    labels = [corpus.labels.names[label] for label in corpus.labels.ids]
    return words, corpus.heads.tolist(), labels, corpus.sentences.tolist()


EXPECTED = ["dogs", "bark", "café"], [1, 0, 0], ["nsubj", "root", "root"], [0, 2, 3]
TOO_LONG = "".join(f"{word}\ta\t_\t_\t_\t_\t0\troot\n" for word in range(1, 100_002))
RANGE = "1-2\tDogsbark" + "\t_" * 8 + "\n"


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("a.conllu", CLEAN),
        ("a.conllu", "\ufeff# text = Dogs bark\n" + CLEAN),
        ("a.conllu", CLEAN.replace("\n", "\r\n")),
        ("a.conllu", CLEAN.replace("\n", "\r")),
        ("a.conllu", CLEAN.rstrip()),
        ("a.conllu", "\n\n" + CLEAN.replace("\n\n", "\n \t\n\n")),
        ("a.conllu", CLEAN.replace("\n\n", "\n\n\ufeff")),
        ("a.conllu", CLEAN.replace("é", "e\u0301")),
        ("a.conllu", RANGE + CLEAN.replace("\n2\t", "\n1.1\tgap" + "\t_" * 8 + "\n2\t")),
        ("a.conllu", CLEAN.replace("NOUN\t_\t_", "NOUN\t_\tsg|nom")),
        ("a.conll", CLEAN.replace("\t_\t_\n", "\n")),
        ("a.conll10", CLEAN),
        ("a.txt", CLEAN),
        ("a.conllu.gz", gzip.compress(CLEAN.encode(), mtime=0)),
        ("a.conllu.bz2", bz2.compress(CLEAN.encode())),
        ("a.conllu.xz", lzma.compress(CLEAN.encode())),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(name, saved, own_cache):
    assert content(encode(write(name, saved))) == EXPECTED


@pytest.mark.parametrize(
    ("unit", "words"),
    [("lemma", ["dog", "bark", "café"]), ("lemma_pos", ["dog_NOUN", "bark_VERB", "café_NOUN"])],
)
def test_a_missing_lemma_falls_back_to_the_form(unit, words):
    assert content(encode(write("a.conllu", CLEAN), unit=unit))[0] == words


def test_odd_forms_and_several_roots_are_words():
    text = conllu("_/0/root/x A/0/root B/0/root").replace("A", "New York").replace("B", "a\u2028b")
    assert content(encode(write("a.conllu", text)))[0] == ["_", "new_york", "a_b"]


@pytest.mark.parametrize(
    ("damaged", "message"),
    [
        (conllu("a/0/root").replace("1", "o1"), "line 6: expected the id 1, found 'o1'"),
        (conllu("a/0/root b/3/obj"), "line 7: the head '3' is not a number from 0 to 2"),
        (conllu("a/0/root b/_/obj"), "line 7: the head '_'"),
        (conllu("a/2/obj b/1/obj"), "line 6: the heads form a cycle"),
        (conllu("a/1/obj"), "line 6: the heads form a cycle"),
        (conllu("a/0/root")[:-1] + conllu("b/0/root"), "line 7: .* blank line missing"),
        ("1\ta\t_\n", "line 6: expected 8 to 10 columns"),
        (TOO_LONG, "line 6: a sentence is limited to 100,000 tokens"),
    ],
    ids=range(8),
)
def test_damage_is_named_or_skipped_and_counted(damaged, message):
    path = write("bad.conllu", CLEAN + damaged)
    with pytest.raises(CtxoptError, match=f"bad.conllu, {message}"):
        encode(path)
    corpus = encode(path, skip_damaged=True)
    assert (content(corpus), corpus.skipped) == (EXPECTED, 1)


@pytest.mark.parametrize(
    ("name", "saved", "message"),
    [
        ("a.conllu.gz", gzip.compress(CLEAN.encode())[:-12], "a.conllu.gz .* cut off"),
        ("a.conllu", CLEAN.encode("cp1252"), "not utf-8 text.*--encoding"),
        ("a.conllu", CLEAN.replace("é", "e").encode("utf-16-le"), "not utf-8 text.*--encoding"),
        ("a.conllu", b"# only a comment\n", "no words in a.conllu"),
        ("a.txt", b"a\n" + b"x" * (2**24 + 1), "line 2: a line is limited to 16 MiB"),
    ],
    ids=range(5),
)
def test_an_unreadable_file_gets_its_cause_named(name, saved, message):
    with pytest.raises(CtxoptError, match=message):
        encode(write(name, saved))


def test_another_encoding_can_be_named():
    assert content(encode(write("a.conllu", CLEAN.encode("utf-16")), encoding="utf-16")) == EXPECTED


def test_a_lone_surrogate_is_not_text():
    with pytest.raises(CtxoptError, match="not utf-7 text"):
        encode(write("a.txt", b"a +2AA- b\n"), encoding="utf-7")


def test_paperwork_in_a_folder_is_not_corpus():
    for name in ("README.md", "LICENSE", "licence.txt", ".DS_Store"):
        write(f"corpus/{name}", "Not a sentence")
    write("corpus/deep/a.conllu", CLEAN)
    assert content(encode("corpus", "corpus/*/*.conllu")) == EXPECTED
    write("corpus/notes.txt", "Not a parse")
    with pytest.raises(CtxoptError, match=r"mixes CoNLL .*notes.txt"):
        encode("corpus")


def test_documents_start_at_newdoc_and_at_each_file():
    paths = write("a.txt", "# newdoc id = 1\na b\nc\n# newdoc\nd\n"), write("b.txt", "e f\n")
    assert encode(*paths).documents.tolist() == [0, 3, 4, 6]


def test_parallel_chunks_give_the_same_store_and_the_first_error(planted, monkeypatch, own_cache):
    whole = content(encode(planted[0]))
    monkeypatch.setattr(chunks, "CHUNK_SIZE", 50_000)
    text = planted[0].read_text() * 2
    doubled = content(encode(write("twice.conllu", text)))
    assert doubled[:3] == tuple(column * 2 for column in whole[:3])
    lines = text.split("\n")
    lines[70_001] = lines[90_001] = "broken"
    with pytest.raises(CtxoptError, match="line 70002:"):
        encode(write("bad.conllu", "\n".join(lines)))


def test_damage_is_reported_before_a_later_file_that_is_cut_off():
    first = write("a.conllu", CLEAN * 2000 + "broken\n")
    second = write("b.conllu.gz", gzip.compress(2000 * CLEAN.encode())[:-12])
    with pytest.raises(CtxoptError, match=r"a.conllu, line 10001:"):
        encode(first, second)


FORMS = st.text(st.characters(exclude_characters="\t\n\r\0", codec="utf-8"), min_size=1, max_size=5)


@given(st.lists(st.lists(FORMS, min_size=1, max_size=6), min_size=1, max_size=4))
def test_any_forms_come_back_normalised_and_ranked(sentences):
    text = "".join(
        "".join(f"{i + 1}\t{form}\t_\t_\t_\t_\t{i}\tdep\t_\t_\n" for i, form in enumerate(forms))
        + "\n"
        for forms in sentences
    )
    corpus = encode(write("a.conllu", text))
    assert content(corpus)[0] == [normalise(form) for forms in sentences for form in forms]
    assert corpus.words.counts.tolist() == sorted(np.bincount(corpus.words.ids), reverse=True)
