"""A model finds a text's words and phrases as they were found in its corpus."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import ctxopt
from ctxopt.api.phrases import PhraseRequest, write_phrases
from ctxopt.api.study_words import word_keys
from ctxopt.api.training import model_factory, parse_base_settings
from ctxopt.cli.train import train
from ctxopt.embedder.search_words import SearchWords
from ctxopt.embedder.word_rules import WordRules
from ctxopt.progress import no_progress
from helpers import write

LINES = [
    "I love New York and the new, york ham.",
    "We wrote C++ and C for .NET on TCP/IP in St. Louis (or St Louis).",
    "The WHO asked who had COVID-19 or SARS-CoV-2, by e-mail.",
    "The U.S. Army saw grey sea otters, a sea-otter and an x-ray.The end.",
]
LISTS = {
    "phrases": ["New York", "St. Louis", "U.S. Army", "TCP/IP", "sea otter", "red deer"],
    "protect": ["x-ray"],
    "keep_case": ["WHO"],
    "spellings": {"grey": "gray", "e-mail": "email"},
}


def read(lines, **reading):
    base = parse_base_settings({"reading": {"clean": False, **reading}, "training.min_count": 1})
    return model_factory(write("c.txt", "\n".join(lines)), base).source().corpus


def sentences(lines, **reading):
    corpus = read(lines, **reading)
    words = [corpus.words.names[word] for word in corpus.words.ids]
    return [" ".join(words[start:end]) for start, end in pairwise(corpus.sentences)]


def trained(lines, contexts="bow:2", **reading):
    training = {"dim": 8, "min_count": 2, "epochs": 1, "sample": 0}
    settings = {"reading": {"language": "en", "clean": False, **reading}, "training": training}
    ctxopt.train(write("c.txt", "\n".join(lines)), contexts, settings).save("model")
    return ctxopt.load("model")


def found(model, text):
    return {model.lookup.words[row] for row in model.analyser.texts([text]).indices}


def test_given_phrases_may_have_marks_and_inflect():
    assert sentences(LINES, language="en", **LISTS) == [
        "i love new_york and the new , york ham .",
        "we wrote c++ and c for .net on tcp_ip in st_louis ( or st_louis ) .",
        "the WHO asked who had covid-19 or sars-cov-2 , by email .",
        "the u.s_army saw gray sea_otters , a sea_otter and an x-ray .",
        "the end .",
    ]


def test_a_phrase_ends_with_its_sentence_unless_it_has_the_mark():
    lines = ["It is new", "York has Yahoo! Japan. So new. York too."]
    assert sentences(lines, phrases=["New York", "Yahoo! Japan"]) == [
        "it is new",
        "york has yahoo_japan .",
        "so new .",
        "york too .",
    ]


def test_phrases_have_lemmas_and_spoil_no_others():
    lines = ["Die Häuser haben kleine Gärten.", "Das Haus hat einen kleinen Garten."]
    plain = sentences(lines, language="de", unit="lemma")
    joined = sentences(lines, language="de", unit="lemma", phrases=["kleiner Garten"])
    assert joined == [line.replace("klein garten", "kleiner_garten") for line in plain] != plain
    assert sentences(["He booked clubs for book clubs."], unit="lemma", language="en",
                     phrases=["book club"]) == ["he book club for book_club ."]  # fmt: skip


@pytest.mark.parametrize(
    ("language", "line", "term"),
    [("zh", "我们喜欢机器学习。", "机器学习"), ("ja", "私は自然言語処理を学ぶ。", "自然言語処理")],
)
def test_a_term_in_a_script_without_spaces_is_one_word(language, line, term):
    assert term not in read([line], language=language).words.names
    model = trained([line] * 2, language=language, phrases=[term])
    assert term in model
    assert term in found(model, line)

    request = PhraseRequest([write("terms.txt", term)], [], 10, 1)
    write_phrases(["c.txt"], request, Path("out.txt"), {"reading.language": language}, no_progress)
    assert term in read([Path("out.txt").read_text()], language=language).words.names


def test_a_written_corpus_keeps_its_lemmas():
    lines = ["Die Häuser stehen am Roten Meer.", "Eine Stimme stimmte im Haus zu."]
    expected = sentences(lines, language="de", unit="lemma", phrases=["Roten Meer"])
    request = PhraseRequest([write("terms.txt", "Roten Meer")], [], 10, 1)
    write_phrases(["c.txt"], request, Path("out.txt"), {"reading.language": "de"}, no_progress)
    assert sentences([Path("out.txt").read_text()], language="de", unit="lemma") == expected


@pytest.mark.parametrize("unit", ["form", "lemma"])
def test_a_saved_model_finds_the_words_of_its_corpus_by_both_paths(unit):
    model = trained(LINES * 2, unit=unit, **LISTS)
    expected = sentences([" ".join(LINES)], language="en", unit=unit, **LISTS)
    assert found(model, " ".join(LINES)) == set(" ".join(expected).split()) - set(".,()")
    texts = [*LINES, "", "New", "York", "new\nYORK", "red deer", "#love", ""]
    for batch in (texts, texts[::-1], ["sea"], ["otter"]):
        assert np.allclose(model.encode(batch), model.text_vectors(batch), atol=1e-6)
    for term in ("New York", "St. Louis", "TCP/IP", "U.S. Army", "C++", "Covid 19", "E-mail"):
        assert term in model
    assert np.array_equal(model.vector("New York"), model.vectors["new_york"])
    assert not np.array_equal(model.vector("WHO"), model.vector("who"))


def test_found_phrases_are_saved_and_a_rare_one_counts_as_its_words():
    lines = [f"w{n} in New York City of v{n} a red u{n} deer" for n in range(12)] + ["red deer"]
    model = trained(lines, phrases=["red deer"], find_phrases=True)
    assert found(model, "in New York City") == {"in", "new_york_city"}
    assert found(model, "red deer") == {"red", "deer"}
    assert found(model, "#deer https://a.test/red") == {"deer"}
    assert "new_york_city" in read(lines, phrases="auto").words.names


def test_a_word_file_finds_terms_with_marks():
    lookup = trained(LINES * 2, **LISTS).word_file().lookup
    terms = {"St. Louis": "st_louis", "TCP/IP": "tcp_ip", "U.S. Army": "u.s_army", "C++": "c++"}
    assert {term: lookup.words[lookup.find(term)] for term in terms} == terms


def test_model2vec_finds_the_same_words():
    model = trained(LINES * 2, **LISTS)
    model.save("other", "model2vec")
    assert np.allclose(ctxopt.load("other").encode(LINES), model.encode(LINES), atol=1e-5)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("C++ C#", "c++ c#"),
        ("(COVID-19)", "covid-19 covid 19"),
        ("x-ray", "x-ray x ray"),
        ("std::readFile", "std::readfile std readfile read file"),
        ("fmt.Println", "fmt.println fmt println"),
        ("--dry-run", "--dry-run dry run"),
        ("#FloodWatch", "#floodwatch floodwatch flood watch"),
        ("http://ab.test/cd", "http://ab.test/cd http ab.test ab test cd"),
    ],
)
def test_for_search_a_word_counts_whole_and_by_its_parts(text, words):
    assert SearchWords(WordRules("en", whole_tokens=True), ()).of_text(text) == words.split()


def test_a_query_finds_a_whole_word_and_its_parts():
    documents = ["C is old", "C++ is long", "C# is new", "COVID-19 spread", "IL-6 rose", "grey 6"]
    index = trained(documents, "bm25", spellings={"grey": "gray"}).index(documents)
    queries = ["C", "c++", "C#", "covid", "IL 6", "gray"]
    assert [index.search(query, count=1)[0].id for query in queries] == list(range(6))


def test_the_whole_word_decides_between_texts_with_the_same_parts():
    documents = ["6 IL rose", "IL-6 rose", "nothing"]
    assert trained(documents, "bm25").index(documents).search("IL-6")[0].id == 1


def test_an_auto_study_joins_its_glossary_and_train_can_too():
    groups = [[f"{kind} {letter}{n}" for letter in "abcd"] for n, kind in enumerate("pqrstuvw")]
    lines = [f"The {term} is here {n}." for group in groups for term in group for n in range(6)]
    benchmark = {"path": write("g.txt", "\n".join(map(", ".join, groups))), "kind": "groups"}
    keys = {"corpus": write("c.txt", "\n".join(lines)), "benchmarks": [benchmark]}
    notes = ctxopt.create_study(settings=keys | {"name": "s"}).result().notes
    assert any("--words-of s" in note for note in notes)
    assert len(word_keys("s", None)["reading.phrases"]) == 32
    train("model/", ["c.txt"], "bow:2", min_count=5, sample=0, words_of="s")
    assert "p_a0" in ctxopt.load("model").vectors.words
