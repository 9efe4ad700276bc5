"""Raw text gives the words and sentences that were worked out on paper."""

import re
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from icu4py.breakers import WordBreaker

from ctxopt import CtxoptError
from ctxopt.api.training import model_factory, parse_base_settings
from ctxopt.corpus import chunks
from ctxopt.corpus.notes import reading_notes
from ctxopt.corpus.settings import Reading
from ctxopt.embedder import word_rules
from ctxopt.embedder.lookup import WordLookup
from helpers import conllu, encode, sentences, write

ON_PAPER = [
    (
        "fr",
        "L'eau d'aujourd'hui, jusqu'à l'Œuvre. Qu'il dise: «Peut-être!»",
        "l eau d aujourd'hui , jusqu à l œuvre . | qu il dise : « peut - être ! »",
    ),
    (
        "it",
        "Un'amica dell'Università è un po' stanca. Dov'è l'acqua?",
        "un amica dell università è un po ' stanca . | dov è l acqua ?",
    ),
    (
        "tr",
        "İstanbul'da IŞIK var. İnsan ışığı sever; Irmak'ı da.",
        "istanbul da ışık var . | insan ışığı sever ; ırmak ı da .",
    ),
    (
        "ru",
        "Ёжик сказал: «Д'Артаньян — герой!» Всё, 3,5 часа.",
        "ёжик сказал : « д'артаньян — герой ! » | всё , 3,5 часа .",
    ),
    (
        "hi",
        "मैं हिन्दी पढ़ता हूँ। क्या तुम 'किताब' लाए?",
        "मैं हिन्दी पढ़ता हूँ । | क्या तुम ' किताब ' लाए ?",
    ),
    (
        "de",
        "»Geht's?« fragte Dr. Maß. _Nein_, vgl. S. 12.",
        "» geht s ? « fragte dr . maß . | _ nein _ , vgl . s . 12 .",
    ),
    (
        "en",
        "Mr. O'Neil's otters don't ﬁsh (in New_York). They'll\nswim",
        "mr . o'neil s otters don't fish ( in new_york ) . | they ll swim",
    ),
    (None, "L'eau, the otter's.", "l eau , the otter s ."),
    ("fa", "می\u200cخواهم\u200c.", "می\u200cخواهم ."),
    ("zh", "我们喜欢音乐。你好！", "我们 喜欢 音乐 。 | 你好 ！"),
]


@pytest.mark.parametrize(("language", "text", "words"), ON_PAPER, ids=[row[0] for row in ON_PAPER])
def test_sentences_give_the_words_worked_out_on_paper(language, text, words):
    for saved in (text, text.replace("'", "’"), unicodedata.normalize("NFD", text)):
        found = sentences(saved, language=language, tokenise=True)
        assert found == unicodedata.normalize("NFC", words)


def test_invisible_characters_make_no_new_word():
    text = "heron \u200bheron he\u00adron \ufeffheron her\u200bon\u200e \u200b\n\u00ad\n"
    corpus = encode(text, language="en")
    assert (corpus.words.names, corpus.sentences.tolist()) == (["heron"], [0, 5])


def test_lower_case_follows_the_language():
    text = "İnek ılık\nILIK inek\n"
    assert sentences(text, language="tr-TR", tokenise=False) == "inek ılık | ılık inek"
    assert sentences(text) == "inek ılık | ilik inek"
    assert sentences("İnek", version=1) == "i\u0307nek"


@pytest.mark.parametrize(
    ("reading", "words"),
    [
        ({}, "yes , no"),
        ({"version": 2}, "yes, no"),  # as in a study of 0.3
        ({"tokenise": False}, "yes, no"),
        ({"language": "en"}, "yes , no"),
        ({"language": "en", "tokenise": False}, "yes, no"),
    ],
)
def test_text_is_tokenised_unless_that_is_turned_off(reading, words):
    assert sentences("Yes, no", **reading) == words


def test_tokenising_leaves_a_parse_and_its_store_alone():
    parse = conllu("l'/2/det e-mail/0/root")
    assert encode(parse, "a.conllu", tokenise=True).key == encode(parse, "a.conllu").key
    assert sentences(parse, name="a.conllu", language="fr") == "l' e-mail"


def test_documents_keep_their_first_words():
    corpus = encode("One, two.\n# newdoc\n(Three)\n", tokenise=True)
    assert corpus.documents.tolist() == [0, 4, 7]


def test_each_distinct_piece_is_segmented_once(monkeypatch, own_cache):
    seen, segment = [], word_rules.segment
    monkeypatch.setattr(chunks, "CHUNK_SIZE", 40)
    monkeypatch.setattr(
        word_rules, "segment", lambda text, code: seen.extend(text.split()) or segment(text, code)
    )
    text = "".join(f"Stop, {number % 7}! Go.\n" for number in range(50))
    expected = " | ".join(f"stop , {number % 7} ! | go ." for number in range(50))
    assert sentences(text, language="en") == expected
    assert sorted(seen) == sorted(set(text.split()) - {"Stop,"})  # which is plain


@given(st.lists(st.text("ab1é .,!?-«»:", max_size=25), min_size=1, max_size=4))
def test_words_are_those_of_icu_on_the_whole_text(lines):
    text = "\n".join(["a", *lines])
    corpus = encode(text, language="sv")
    expected = [word for word in WordBreaker(text, "sv") if not word.isspace()]
    assert [corpus.words.names[word] for word in corpus.words.ids] == expected
    assert corpus.words.counts.tolist() == np.bincount(corpus.words.ids).tolist()


@given(st.text(st.characters(exclude_characters="\0", codec="utf-8"), max_size=30))
def test_any_text_gives_words_that_can_be_stored(text):
    corpus = encode(f"a\nb\nc\n{text}", tokenise=True)
    assert all(name.split() == [name] and "\0" not in name for name in corpus.words.names)
    assert corpus.words.counts.sum() == corpus.tokens == corpus.sentences[-1]


def test_a_benchmark_s_spelling_finds_the_corpus_s_word():
    words = encode("IŞIK İnsan kalem arc_en_ciel", language="tr").words.names
    words += encode("aujourd'hui", language="fr").words.names
    spelled = ["Işık", "İNSAN", "ka\u00adlem", "arc-en-ciel", "Aujourd’hui"]
    assert [WordLookup(words).find(word) for word in spelled] == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("text", "reading", "last_note"),
    [
        ("otters swim , herons fly .", {"tokenise": False}, "split at spaces"),
        ("Otters swim, herons fly.", {"tokenise": False}, "looks raw: 50% .* --language"),
        ("我们喜欢音乐我们喜欢音乐我们喜欢音乐", {"tokenise": False}, "no spaces.* --language"),
        ("Otters swim.", {"language": "en"}, "tokenised by Unicode's rules for en"),
        ("我们喜欢音乐", {"tokenise": True}, "ICU's dictionaries.* --no-tokenise"),
        ("Igerian dabiltza.", {"language": "eu"}, "no dictionary of lemmas for the language eu"),
    ],
)
def test_the_way_of_reading_is_said(text, reading, last_note):
    assert re.search(last_note, reading_notes(encode(text, **reading))[-1])


def test_the_language_sets_lemmas_and_stop_words():
    def source(language):
        keys = {"reading.language": language, "reading.unit": "lemma", "training.min_count": 1}
        path = write("a.txt", "Les chevaux d'Anne.")
        return model_factory(path, parse_base_settings(keys)).source()

    assert "cheval" in source("fr").words
    assert {"les", "d"} <= set(source("fr").stop_words())
    assert set(source("eu").stop_words()) == set(source("eu").words)  # the commonest stand in


def test_a_language_is_a_code():
    with pytest.raises(CtxoptError, match="such as en, de or fr, not 'German'"):
        Reading.parse({"language": "German"})
