"""`ctxopt corpus phrases`."""

from pathlib import Path

import numpy as np
import pytest
from gensim.models.phrases import Phrases

import ctxopt
from ctxopt.api.phrases import PhraseRequest, joined_text, write_phrases
from ctxopt.api.training import model_factory, parse_base_settings
from ctxopt.contexts.phrases import PhraseJoiner
from ctxopt.corpus import store
from ctxopt.embedder.word_rules import WordRules
from ctxopt.progress import no_progress
from helpers import command, write


def joined(text, terms="", min_count=10, threshold=0.5, language="en"):
    request = PhraseRequest([write("terms.txt", terms)], [], min_count, threshold)
    settings = {"reading.language": language}
    write_phrases([write("c.txt", text)], request, Path("out.txt"), settings, no_progress)
    return Path("out.txt").read_text().lower().removeprefix("# newdoc\n").splitlines()


def test_terms_are_joined_as_worked_out_on_paper():
    text = "Sea otters love ice-cream. The sea\notter has an Ice Cream Van. Ice. Cream - sea otter"
    assert joined(text, "ice cream\nIce-cream van\nsea_otter\notter\nno such") == [
        "sea otters love ice_cream .",
        "the sea",
        "otter has an ice_cream_van .",
        "ice .",
        "cream - sea_otter",
    ]


def test_an_elided_article_is_joined_and_a_word_with_an_apostrophe_is_left():
    text, terms = "Aujourd'hui, un chef-d'œuvre", "chef-d'œuvre\naujourd'hui"
    assert joined(text, terms, language="fr") == ["aujourd'hui , un chef_d_œuvre"]


def test_two_rounds_join_three_words_but_no_stop_word_number_or_term():
    lines = [f"w{n} new york city v{n} of the u{n} may 1999 t{n} red panda cub" for n in range(20)]
    assert joined("\n".join(lines), "red panda")[0] == (
        "w0 new_york_city v0 of the u0 may 1999 t0 red_panda cub"
    )


@pytest.mark.parametrize("seed", range(3))
def test_collocations_are_those_of_gensim(seed, monkeypatch):
    monkeypatch.setattr(store, "SPAN_TOKENS", 500)
    random = np.random.default_rng(seed)
    pieces = [f"w{n}" for n in range(30)] + [f"w{n} w{n + 1}" for n in range(0, 20, 3)]
    pieces += ["w25 w25 w25", "w26 w27 w28"]
    lines = [" ".join(random.choice(pieces, 8)) for _ in range(300)]
    base = parse_base_settings({"training.min_count": 1})
    source = model_factory(write("c.txt", "\n".join(lines)), base).source()
    joiner = PhraseJoiner(source, WordRules())
    joiner.add_collocations(min_count=5, threshold=0.2)

    sentences = [line.split() for line in lines]
    theirs = Phrases(sentences, min_count=5, threshold=0.2, scoring="npmi")
    assert len(joiner.phrase_counts()) >= 8
    text = "".join(joined_text(joiner, source.corpus))
    assert text.splitlines()[1:] == [" ".join(theirs[s]) for s in sentences]


def test_a_glossarys_terms_get_vectors_and_the_benchmark_finds_them(caplog):
    animals = ["sea otter", "polar bear", "fox", "arctic-hare"]
    foods = ["ice cream", "bread", "apple pie", "rye bread"]
    groups = [
        [f"{word} {letter}x" for word in words] for letter in "abcd" for words in (animals, foods)
    ]
    groups[:2] = animals, foods
    lines = [f"The {term} is n{n}, truly." for n, terms in enumerate(groups) for term in terms]
    write("texts/a.txt", "\n".join(lines * 10))
    write("texts/b.txt", "The end.")
    glossary = write("glossary.txt", "\n".join(map(", ".join, groups)) + "\nfox, red deer")
    flags = "--benchmark", glossary, "--kind", "groups", "--threshold", 1
    run = command("corpus", "phrases", "texts", "--language", "en", *flags)
    assert "Of your 31 terms of several words, 30 occur the 5 times" in run.stderr
    assert "Too rare: red_deer." in run.stderr
    assert run.stdout.count("# newdoc") == 2

    settings = {"reading.language": "en", "training.sample": 0, "training.epochs": 60}
    model = ctxopt.train(write("joined.txt", run.stdout), "bow:2", settings)
    score = ctxopt.evaluate(model.vectors, {"path": glossary, "kind": "groups"})[0]
    assert (score.scored, score.total) == (32, 33)
    assert score.score > 0.9


def test_a_study_says_when_terms_lack_their_phrases(planted):
    rows = planted[1].read_text().replace("noun", "big noun")
    keys = {"name": "s", "corpus": planted[0], "benchmarks": write("r.tsv", rows)}
    notes = ctxopt.create_study(settings=keys).result().notes
    assert any("such as 'big noun" in note and "corpus phrases" in note for note in notes)


def test_the_output_is_never_an_input():
    request = PhraseRequest([write("terms.txt", "a b")], [], 1, 0.5)
    for output in (write("c.txt", "a b"), Path("terms.txt")):
        with pytest.raises(ctxopt.CtxoptError, match="one of the inputs"):
            write_phrases(["c.txt"], request, output, {}, no_progress)
        assert output.read_text() == "a b"
