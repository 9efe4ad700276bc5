"""A user's own extractor."""

import tomllib
from pathlib import Path

import pytest

import ctxopt
from ctxopt.contexts import custom
from ctxopt.corpus import store
from helpers import ROOT, conllu, finish, new_study, pairs_of, snapshot, stream_of, write

MANUAL = (ROOT / "docs/contexts.md").read_text().partition("## Your own extractor")[2]
DOGS = "Dogs/2/nsubj/dog/NOUN chase/0/root/chase/VERB cats/2/obj/cat/NOUN"
MINE = {"contexts.extractors": {"mine": "mine.py:pairs"}}


def extractor(body):
    write("mine.py", f"def pairs(sentence):\n    return {body}\n")


def test_the_manuals_extractor_gives_the_pairs_worked_out_on_paper():
    write("siblings.py", MANUAL.split("```python\n")[1].split("```")[0])
    keys = tomllib.loads(MANUAL.split("```toml\n")[1].split("```")[0])
    corpus = write("c.conllu", conllu(DOGS, "Run/0/root"))
    assert pairs_of(corpus, "custom:siblings", **keys) == ["dogs cats_obj", "cats dogs_nsubj"]
    assert sorted(pairs_of(corpus, "custom:siblings+obj unit=lemma", **keys)) == [
        "cat chase_obj-1",
        "cat dog_nsubj",
        "chase cat_obj",
        "dog cat_obj",
    ]


def test_a_token_has_its_columns_across_spans_and_blocks(monkeypatch):
    monkeypatch.setattr(store, "SPAN_TOKENS", 4)
    monkeypatch.setattr(custom, "_BLOCK_PAIRS", 2)
    extractor("[(t.word, f'{t.form} {t.lemma} {t.tag} {t.head} {t.label}') for t in sentence]")
    assert pairs_of(write("c.conllu", conllu(*[DOGS] * 5)), "custom:mine", **MINE) == 5 * [
        "dogs dogs_dog_NOUN_1_nsubj",
        "chase chase_chase_VERB_None_root",
        "cats cats_cat_NOUN_1_obj",
    ]
    assert pairs_of(write("c.txt", "Hi\n"), "custom:mine", **MINE) == ["hi hi_____None__"]


def test_an_extractor_of_neighbours_gives_the_pairs_of_a_window(planted):
    extractor(
        "[p for a, b in zip(sentence, sentence[1:]) for p in ([a.word, b.word], [b.word, a.word])]"
    )
    assert sorted(pairs_of(planted[0], "custom:mine", **MINE)) == sorted(
        pairs_of(planted[0], "bow:1")
    )


def test_rare_words_and_contexts_are_cut_and_an_edit_is_noticed():
    corpus = write("c.txt", "a b\na c\na b\n")
    extractor("[(sentence[1].word.upper(), 'x'), ('a', sentence[1].word)]")
    assert pairs_of(corpus, "custom:mine min_count=2", **MINE) == ["b x", "a b"] * 2
    assert stream_of(corpus, "custom:mine*0.5", **MINE).pair_count() == 3
    extractor("[('a', 'y')]")
    assert pairs_of(corpus, "custom:mine min_count=2", **MINE) == ["a y"] * 3


def test_a_model_in_the_cache_is_not_used_after_an_edit():
    corpus, settings = write("c.txt", "a b c d\n" * 20), MINE | {"training.sample": 0}
    for words in ("abc", "bcd"):
        extractor(f"[(word, word) for word in {words!r}]")
        model = ctxopt.train(corpus, "custom:mine dim=2 whiten=0", settings)
        assert model.vectors.words == list(words)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("1 / 0", r"mine.py:pairs failed on sentence 1 \('a b'\): ZeroDivisionError"),
        ("None", "not iterable"),
        ("['ab']", "A pair is two strings, a word and a context, not 'ab'"),
        ("[(sentence[0], 'x')]", "A pair is two strings"),
        ("[('z', 'x')]", "'z' is no word of the corpus"),
        ("__import__('sys').exit(0)", "SystemExit"),
        ("[]", "no pairs"),
        ("(", "Cannot load the extractor 'mine.py:pairs': SyntaxError"),
    ],
)
def test_a_faulty_extractor_is_named(body, message):
    extractor(body)
    with pytest.raises(ctxopt.CtxoptError, match=message):
        ctxopt.train(write("c.txt", "a b\n"), "custom:mine min_count=1", MINE)


@pytest.mark.parametrize(
    ("extractors", "message"),
    [
        ({}, "Unknown extractor 'mine' in contexts.extractors"),
        ({"mine": "gone.py:pairs"}, "Cannot load the extractor.*FileNotFoundError"),
        ({"mine": "no_module:pairs"}, "No module named 'no_module'"),
        ({"mine": "pairs"}, "Write it as FILE.py:FUNCTION"),
        ({"a+b": "mine.py:pairs"}, "cannot name an extractor"),
    ],
)
def test_wrong_settings(extractors, message):
    settings = {"contexts.extractors": extractors, "training.min_count": 1}
    with pytest.raises(ctxopt.CtxoptError, match=message):
        ctxopt.train(write("c.txt", "a b\n"), "custom:mine", settings)


def test_a_study_searches_an_extractor_beside_the_bags_and_refuses_an_edit(planted):
    # The verbs' similarity is planted in obj and prep, and this stands in for prep.
    extractor("[(sentence[0].word, t.word) for t in sentence if t.word.startswith('prep')]")
    keys = {"search.bags": ["obj", "amod", "custom:mine"], "evaluation.baselines": ["pool-all"]}
    study = new_study(planted, MINE | keys)
    assert finish(study).results[0].answer.configuration == "obj+custom:mine"
    assert "custom:mine" in [trial.configuration.text for trial in snapshot(study).trials]
    study.report("report.html")
    assert "obj+custom:mine" in Path("report.html").read_text()

    extractor("[]")
    with pytest.raises(ctxopt.CtxoptError, match="has changed since the study was created"):
        study.export("v.bin")
