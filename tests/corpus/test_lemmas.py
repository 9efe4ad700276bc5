import pytest

import ctxopt
from ctxopt.api.training import model_factory, parse_base_settings
from ctxopt.cache import Cache
from ctxopt.corpus.lemmas import word_of_form
from helpers import conllu, write


def lemma_corpus(text, name="c.txt", **reading):
    keys = {"reading": {"unit": "lemma", **reading}, "training.min_count": 1}
    return model_factory(write(name, text), parse_base_settings(keys)).base_source().corpus


def tokens(corpus):
    return [corpus.words.names[word] for word in corpus.words.ids]


def test_english_text_gets_the_dictionarys_lemmas():
    corpus = lemma_corpus("Mice ran and the mouse runs\n")
    assert tokens(corpus) == ["mouse", "run", "and", "the", "mouse", "run"]
    assert corpus.words.names[:2] == ["mouse", "run"]
    assert corpus.words.counts.tolist() == [2, 2, 1, 1]


def test_another_language_needs_its_name(caplog):
    text = "Kinder gingen durch Häuser\n"
    assert tokens(lemma_corpus(text)) == ["kinder", "gingen", "durch", "häuser"]
    assert "--language" in caplog.text
    assert tokens(lemma_corpus(text, language="de")) == ["kind", "gehen", "durch", "haus"]


def test_a_german_form_is_looked_up_with_the_capital_that_it_mostly_has():
    nouns = "Haus Hause Häuser Zimmer Tage Worte"
    lemmas = ["haus", "haus", "haus", "zimmer", "tag", "wort"]
    assert tokens(lemma_corpus(f"{nouns}\n", language="de")) == lemmas
    verbs = "Waren sie da? Sie waren da, und wir waren da.\n"
    assert tokens(lemma_corpus(verbs, "verbs.txt", language="de")).count("sein") == 3


def test_capitals_change_no_english_lemma():
    assert tokens(lemma_corpus("States Mice\n", language="en")) == ["state", "mouse"]


def test_a_parse_gives_its_own_lemmas_unless_it_has_none():
    own = conllu("mice/2/nsubj/rodent ran/0/root/move")
    assert tokens(lemma_corpus(own, "own.conllu")) == ["rodent", "move"]
    assert tokens(lemma_corpus(own, "own.conllu", lemmas="dictionary")) == ["mouse", "run"]
    assert tokens(lemma_corpus(conllu("mice/2/nsubj ran/0/root"), "c.conllu")) == ["mouse", "run"]


def test_the_corpus_as_source_keeps_the_forms_of_plain_text():
    assert tokens(lemma_corpus("mice ran\n", lemmas="corpus")) == ["mice", "ran"]


def test_a_dictionary_that_does_not_exist_is_refused():
    with pytest.raises(ctxopt.CtxoptError, match="no dictionary of lemmas for the language ja"):
        lemma_corpus("a b\n", lemmas="dictionary", language="ja")


def test_a_form_stands_for_its_commonest_lemma():
    saw, see = "saw/0/root/saw", "saw/0/root/see"
    corpus = lemma_corpus(conllu(saw, see, see, *["saws/0/root/saw"] * 4), "c.conllu")
    lemmas = [corpus.words.names[word] for word in word_of_form(corpus, Cache())]
    assert dict(zip(corpus.forms.names, lemmas, strict=True)) == {"saw": "see", "saws": "saw"}
