"""Examples: sentences as their files have them, which show two words in a shared context."""

import gzip
import json
import os
import textwrap
from pathlib import Path

import numpy as np
import pytest

import ctxopt
from ctxopt import CtxoptError, Vectors
from ctxopt.embedder.phrases import PhraseStep
from ctxopt.embedder.word_rules import WordRules
from document_files import pdf, pdf_lines
from helpers import conllu, finish, handmade_model, json_lines, new_study, run, write

HORSE, PONY = "Dr. Holt saddled the HORSES, didn't he?", "“Saddle my pony!” she said."
# `the` is everywhere, `neighed` goes with the horse alone, and only `saddle` goes with both.
OTHERS = ["The horse neighed.", "The pony slept.", "The tax on the land and the sea rose."]
SENTENCES = [OTHERS[0], HORSE, OTHERS[1], PONY, OTHERS[2]]
TEXT = " ".join(SENTENCES)


def model_of(words=("horse", "pony", "saddle"), unit="lemma", **keys):
    forms = {"horses": 0, "ponies": 1, "saddled": 2} | keys.pop("forms", {})
    rules = WordRules("en", whole_tokens=True)
    matrix = [[1, 0], [1, 0.1], [0, 1]]
    return handmade_model(words, matrix, [50] * 3, unit=unit, forms=forms, rules=rules, **keys)


def nearest(corpus, word="horse", model=None, examples=1, **reading):
    found = ctxopt.neighbours(
        model or model_of(), word, 1, examples=examples, corpus=corpus, reading=reading
    )
    return found[0].neighbours[0]


def texts(*arguments, **keys):
    return [example.text for example in nearest(*arguments, **keys).examples]


def test_the_sentences_show_the_most_distinctive_context_that_both_words_have():
    model_of().save("m")
    write("texts/a.txt", "\n".join(SENTENCES[:3]))
    write("texts/old/b.txt.gz", gzip.compress(" ".join(["\n\n", *SENTENCES[3:]]).encode()))
    (entry,) = json.loads(run("neighbours m Horses -n 1 --examples 1 --corpus texts/ --json"))
    (pony,) = entry["neighbours"]
    assert pony["shared_contexts"][0] == "saddle"
    assert not {"neighed", "slept", "."} & set(pony["shared_contexts"])
    shared = {"context": "saddle"}
    assert pony["examples"] == [
        {"text": HORSE, "source": "texts/a.txt", "line": 2, "word": "Horses"} | shared,
        {"text": PONY, "source": "texts/old/b.txt.gz", "line": 3, "word": "pony"} | shared,
    ]
    printed = run("neighbours m horse -n 1 --examples 1 --corpus texts/a.txt texts/old/b.txt.gz")
    assert "horse and pony both stand near: saddle" in printed
    assert f"  [horse + saddle] {HORSE} (texts/a.txt:2)\n" in printed


@pytest.mark.parametrize(
    ("name", "content", "reading", "lines"),
    [
        ("a.txt", TEXT, {}, [1, 1]),
        ("a.txt", "\ufeff" + "\r\n".join(SENTENCES), {}, [2, 4]),
        ("a.txt", TEXT.encode("cp1252"), {"encoding": "cp1252"}, [1, 1]),
        ("a.txt", "# newdoc saddle horse\n" + TEXT, {}, [2, 2]),
        ("a", f'<doc id="1" title="Saddle pony">\n{TEXT}\n</doc>\n', {}, [2, 2]),
        (
            "a.tsv",
            "id\tsaid\n" + "".join(f"1\t{s}\n" for s in SENTENCES),
            {"text_column": "said"},
            [3, 5],
        ),
        ("a.jsonl", json_lines({"t": s} for s in ["", TEXT, None]), {"text_column": "t"}, [2, 2]),
        ("a.html", f"<p>{TEXT.replace('my', '<i>my</i>')}</p>", {}, [None, None]),
        ("a.pdf", pdf(pdf_lines(textwrap.wrap(TEXT, 45))), {}, [None, None]),
    ],
    ids=range(9),
)
def test_each_type_of_file_gives_its_own_sentences(name, content, reading, lines):
    examples = nearest(write(name, content), **reading).examples
    assert [(each.text, each.line) for each in examples] == list(
        zip([HORSE, PONY], lines, strict=True)
    )


@pytest.mark.parametrize("block", [700, 2**21])
def test_wrapped_text_gives_whole_sentences_with_their_line_ends_and_hyphens(monkeypatch, block):
    monkeypatch.setattr("ctxopt.corpus.written_sentences._BLOCK_CHARACTERS", block)
    filler = textwrap.fill(
        "It rained all day on the hills above the town, and then it stopped. " * 9, 60
    )
    horse = "When the morning came at last, the groom went out and sad-\ndled the horse."
    pony = "Nobody in the whole of that town had ever thought to saddle\na pony."
    text = f"{filler}\n\n{horse} It rained.\n\n{pony}\n\n{filler} They saddled up.\n"
    examples = nearest(write("a.txt", text)).examples
    lines = [text[: text.index(each)].count("\n") + 1 for each in (horse, pony)]
    assert [(each.text, each.line) for each in examples] == [(horse, lines[0]), (pony, lines[1])]


def test_markup_is_quoted_as_it_stands_and_steers_neither_a_terminal_nor_a_notebook():
    horse, pony = "Saddle <b>the</b> h&#111;rse.", "Saddle \x1b[2Jthe <img src=x> pony."
    write("a.txt", "\n".join([horse, "<br>", "#", pony, *OTHERS]))
    assert texts("a.txt") == [horse, pony]
    page = ctxopt.neighbours(model_of(), "horse", examples=1, corpus="a.txt")._repr_html_()
    assert "&lt;img src=x&gt;" in page and "<img" not in page
    model_of().save("m")
    assert "\x1b" not in run("neighbours m horse --examples 1 --corpus a.txt")


def test_a_books_licence_gives_no_example():
    mark = "*** {} OF THE PROJECT GUTENBERG EBOOK X ***"
    lines = [
        mark.format("START"),
        TEXT,
        mark.format("END"),
        "You may not saddle horses at all, ever.",
    ]
    examples = nearest(write("a.txt", "\n".join(["Saddle horse.", *lines]))).examples
    assert [(each.text, each.line) for each in examples] == [(HORSE, 3), (PONY, 3)]


def test_text_without_spaces_or_without_stops_is_cut():
    model = model_of(["马", "驴", "草"], "form")
    assert texts(write("a.txt", "今天下雨了。马吃草。驴吃草！"), "马", model) == [
        "马吃草。",
        "驴吃草！",
    ]
    text = "word " * 500 + "saddle horse " + "word " * 500 + "saddle pony " + "word " * 500
    horse, pony = texts(write("a.txt", text))
    assert "saddle horse" in horse and "saddle pony" in pony
    assert horse in text and len(horse) <= 300


@pytest.mark.parametrize("unit", ["lemma", "lemma_pos"])
def test_conll_gives_its_stated_text_or_else_its_forms_and_goes_by_its_own_lemmas(unit):
    parsed = conllu(
        "Saddle/0/root/saddle/VERB horses/1/obj/horse/NOUN !/1/punct",
        "Saddle/0/root/saddle/VERB horses/1/obj/Horses/PROPN",  # which is another lemma
        "do/0/root n't/1/x saddle/1/x/saddle/VERB ponies/1/x/pony/NOUN ./1/x",
        "It/0/root rained/1/x all/1/x day/1/x",
    ).replace("1\tdo", "1-2\tDon't\t_\t_\t_\t_\t_\t_\t_\t_\n1\tdo")
    parsed = parsed.replace("NOUN\t_\t_\t1\tx\t_\t_", "NOUN\t_\t_\t1\tx\t_\tSpaceAfter=No")
    write("a.conllu", "# text = Saddle  horses!\n" + parsed.replace("Horses", "Hors") + "1\tcut\n")
    words = (
        ["horse_NOUN", "pony_NOUN", "saddle_VERB"]
        if unit == "lemma_pos"
        else model_of().lookup.words
    )
    examples = nearest("a.conllu", "horses", model_of(words, unit), examples=5).examples
    expected = [("Saddle  horses!", 1), ("Don't saddle ponies.", 9)]
    assert [(each.text, each.line) for each in examples] == expected


def test_a_phrase_is_found_as_a_whole_and_its_words_are_not_found_in_it():
    step = PhraseStep({"sea horse": "sea_horse", "sea horses": "sea_horses"}, skips_hyphens=True)
    model = model_of(["horse", "sea_horse", "saddle"], forms={"sea_horses": 1}, phrases=[step])
    write(
        "a.txt", f"Nobody could ever saddle the Sea-horses of that bay. Saddle horses. {OTHERS[2]}"
    )
    assert texts("a.txt", "horse", model) == [
        "Saddle horses.",
        "Nobody could ever saddle the Sea-horses of that bay.",
    ]


def test_a_word_files_phrase_is_found_word_by_word_within_a_sentence():
    vectors = Vectors(["Wild_Horse", "pony"], np.float32([[1, 0], [1, 1]]))
    lines = [
        "Feed the wild",
        "Horse feed is dear.",
        "Feed a wild-horse.",
        "Feed ponies.",
        "Feed a pony.",
    ]
    write("a.txt", "\n".join([*lines, OTHERS[2]]))
    assert texts("a.txt", "wild horse", vectors, examples=9) == [lines[2], lines[4]]


def test_words_that_share_nothing_get_no_sentence():
    model_of().save("m")
    write("a.txt", "Horses neigh. Ponies sleep.")
    assert (nearest("a.txt").shared_contexts, texts("a.txt"), texts("a.txt", "saddle")) == (
        [],
        [],
        [],
    )
    assert "in no context that a neighbour shares" in run(
        "neighbours m horse --examples 1 --corpus a.txt"
    )


def test_a_changed_or_moved_file_never_gives_its_old_sentence_or_name(own_cache):
    path = write("a.txt", TEXT)
    assert texts(path) == texts(path) == [HORSE, PONY]
    assert len(list(own_cache.glob("index-*/tokens"))) == 1
    before = path.stat()
    write(path, TEXT.replace("Holt", "Hunt"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert texts(path)[0] == HORSE.replace("Holt", "Hunt")
    Path("moved").mkdir()
    assert nearest(path.rename("moved/a.txt")).examples[0].source == "moved/a.txt"


def test_a_file_that_changes_while_it_is_read_leaves_no_index(own_cache):
    def change(message, share):
        if message.startswith("Indexing"):
            write("a.txt", "Other.")

    with pytest.raises(CtxoptError, match=r"a\.txt changed while it was read"):
        ctxopt.neighbours(
            model_of(), "horse", examples=1, corpus=write("a.txt", TEXT), progress=change
        )
    assert not list(own_cache.glob("index-*/tokens"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", " \n", "no sentences in"),
        ("a.csv", "a,b\n1,2\n", "--text-column"),
        ("a.txt", b"caf\xe9", "--encoding"),
    ],
)
def test_a_corpus_that_cannot_be_read_is_explained(name, content, message):
    with pytest.raises(CtxoptError, match=message):
        nearest(write(name, content))


def test_a_study_gives_its_model_and_its_corpus(planted):
    study = new_study(
        planted,
        {"search.bags": ["obj"], "evaluation.baselines": [], "training.epochs": 2},
        storage=None,
    )
    finish(study)
    study.model().save("s")
    study.model().save("other")
    asked = "verb0 -n 2 --examples 1 --json"
    expected = run(f"neighbours other {asked} --corpus {planted[0]}")
    assert json.loads(expected)[0]["neighbours"][0]["examples"][0]["source"] == str(planted[0])
    assert run(f"neighbours other {asked} --study s") == run(f"neighbours s/ {asked}") == expected
    Path("s").rename("moved")
    assert run(f"neighbours s {asked}") == expected
    with pytest.raises(CtxoptError, match="holds no sentences"):
        run(f"neighbours other {asked}")
