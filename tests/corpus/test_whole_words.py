"""Words and sentences of raw text as people mean them, and a user's lists of words."""

import time
from collections import Counter
from itertools import pairwise

import pytest

from ctxopt import CtxoptError
from ctxopt.api.training import model_factory, parse_base_settings
from ctxopt.cli.corpus import pairs
from ctxopt.embedder.word_rules import WordRules
from helpers import write


def read(text, **reading):
    base = parse_base_settings({"reading": {"clean": False, **reading}, "training.min_count": 1})
    return model_factory(write("c.txt", text), base).source().corpus


def sentences(text, **reading):
    corpus = read(text, **reading)
    words = [corpus.words.names[word] for word in corpus.words.ids]
    return [" ".join(words[start:end]) for start, end in pairwise(corpus.sentences)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("(C++), C#; g++ C++17 C/C++ C", "( c++ ) , c# ; g++ c++17 c / c++ c"),
        ('use .NET or ".gitignore" in ASP.NET', 'use .net or " .gitignore " in asp.net'),
        ("CD4+ and CD4+CD25+ cells, Ca2+", "cd4+ and cd4+ cd25+ cells , ca2+"),
        ("R&D at AT&T, salt&pepper", "r&d at at&t , salt & pepper"),
        ("std::vector<int> a::b::c", "std::vector < int > a::b::c"),
        ("pass --max-old-space-size=64", "pass --max-old-space-size = 64"),
        ("COVID-19, covid\u201119, SARS-CoV-2", "covid-19 , covid-19 , sars-cov-2"),
        (
            "IL-6-Spiegel, anti-IL-6, GPT-3.5 Ту-154",
            "il-6 - spiegel , anti - il-6 , gpt-3.5 ту-154",
        ),
        ("well-known mid-1990s 3-4 9-year-old", "well - known mid - 1990s 3 - 4 9 - year - old"),
        ("so--and a+b 1+2 #1 ...and", "so - - and a + b 1 + 2 # 1 . . . and"),
        ("(see https://a.test/x_(y)?q=1), then", "( see https://a.test/x_(y)?q=1 ) , then"),
        ("<www.a.test/B> a.org/b, x.y+z@a.test;", "< www.a.test/b > a.org/b , x.y+z@a.test ;"),
        ("#Tides, @old_quay: #été #हिन्दी #東京", "#tides , @old_quay : #été #हिन्दी #東京"),
        ("C++でhttps://a.test/bを読む", "c++ で https://a.test/b を 読む"),
        ("C#을", "c# 을"),
        ("example.org java.util.List System.IO", "example.org java.util.list system.io"),
        ("قلم قلـــم \ufed7\ufee0\ufee2", "قلم قلم قلم"),
        ("\uff34\uff36 TV \uff83\uff9a\uff8b\uff9e \uff23\uff0b\uff0b m²", "tv tv テレビ c++ m ²"),
    ],
)
def test_what_is_one_word(text, words):
    assert sentences(text) == [words]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Ask Prof. Lister or Dr. Snow. |See e.g. Leeds. |It is by T. S. Eliot."),
        ("en", "He joined the U.S. Navy. |He left the U.S. |Then he ate vitamin C. |It helped."),
        ("en", "So did I. |Nobody minded.|Rain fell.|We left.|The end."),
        ("en", "It runs on .NET now. |See https://a.test/?a=B. |Try C++. |Stop."),
        ("de", "Am 3. Mai kam Dr. Koch bzw. Herr Bosch. |Sie lasen z. B. Kant, z.B. Hegel."),
        ("de", "Der Laden war zu.|Überall lag Schnee."),
        ("fr", "M. Hugo et Mme. Sand, cf. Paris. |Il pleuvait.|Évidemment."),
        ("ru", "Это написал Л. Н. Толстой. |Было поздно.|Потом ушли."),
        (None, "Ask Dr. Snow. |Fine."),
    ],
)
def test_where_sentences_end(language, text):
    found = sentences(text.replace("|", ""), language=language)
    expected = ["".join(each.lower().split()) for each in text.split("|")]
    assert [each.replace(" ", "") for each in found] == expected


def test_earlier_studies_and_text_that_is_not_tokenised_keep_their_words():
    text = "C++ IL-6 \uff34\uff36 shut.The Dr. Snow"
    assert sentences(text, language="en", version=2) == [
        "c + + il - 6 \uff54\uff56 shut.the dr .",
        "snow",
    ]
    assert sentences(text, tokenise=False) == [text.lower()]


@pytest.mark.parametrize("unit", ["a", "a.", "a-", "a+", "a@", "a_", "a::", "http://(", "A-1"])
def test_a_very_long_piece_takes_no_long_time(unit):
    started = time.process_time()
    assert WordRules("en", whole_tokens=True).words([unit * 10_000 + "-"])[0]
    assert time.process_time() - started < 2


def test_an_acronym_keeps_its_own_lemma():
    text = "The US studies SARS and AIDS. Both need aid. The US aids nobody with AIDS."
    counts = Counter(" ".join(sentences(text, language="en", unit="lemma")).split())
    assert (counts["us"], counts["we"], counts["sars"], counts["study"]) == (2, 0, 1, 1)


def test_lists_protect_words_keep_case_and_replace_spellings():
    lists = {
        "protect": write("p.txt", "# names\nYahoo!\nwi-fi\nWindows\n机器学习\n"),
        "keep_case": ["WHO"],
        "spellings": write("s.txt", "colour, kolor => color\ne-mail\temail\n"),
    }
    text = "who told the WHO of Yahoo! Wi-Fi, wi-fis windows doors Colour colours E-mail 学机器学习"
    assert sentences(text, language="en", unit="lemma", **lists) == [
        "who tell the WHO of yahoo! wi-fi , wi - fis windows door color color email 学 机器学习"
    ]
    assert sentences("windows window", language="en", unit="stem", **lists) == ["windows window"]


def test_a_lists_content_and_not_its_path_finds_the_corpus_in_the_cache():
    first = read("x-ray", protect=write("a.txt", "x-ray"))
    assert read("x-ray", protect=write("b.txt", "\ufeffx-ray\r\n")).key == first.key
    assert read("x-ray", protect=write("a.txt", "t-shirt")).words.names == ["x", "-", "ray"]


@pytest.mark.parametrize(
    ("key", "given", "message"),
    [
        ("protect", "absent.txt", "absent.txt"),
        ("protect", ["New York"], "several words"),
        ("keep_case", [3], "a list of words"),
        ("spellings", ["colour,color"], "colour => color"),
        ("spellings", ["a => b", "a => c"], "cannot become both"),
        ("spellings", {"a": "b", "b": "c"}, "replaced too"),
    ],
)
def test_a_wrong_list_is_explained(key, given, message):
    with pytest.raises(CtxoptError, match=f"reading.{key}.*{message}"):
        parse_base_settings({f"reading.{key}": given})


def test_the_flags_reach_the_corpus(capsys):
    pairs(
        [str(write("c.txt", "IT x-ray grey sea fog"))],
        "window:size=1,position=right",
        protect=str(write("p.txt", "x-ray")),
        keep_case=str(write("k.txt", "IT")),
        spellings=str(write("s.txt", "grey => gray")),
        phrases=[str(write("t.txt", "sea fog")), "auto"],
    )
    assert capsys.readouterr().out.splitlines() == ["IT x-ray", "x-ray gray", "gray sea_fog"]
