"""Tables from transformers, model2vec folders and ctxopt models."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import ctxopt
from ctxopt import CtxoptError
from ctxopt.embedder.vectors import unit_rows
from ctxopt.pretrained import running
from ctxopt.pretrained.locating import locate
from ctxopt.pretrained.sources import TransformerSource, open_source
from ctxopt.pretrained.word_choice import as_written, table_words
from helpers import encode, write

WORDS = ["verb", "noun12", "a", "two words", "Haus", "€"]


def test_a_transformers_rows_are_those_of_each_word_run_alone(transformer):
    import torch
    from sentence_transformers import SentenceTransformer
    from transformers import AutoModel, AutoTokenizer

    own, layers = np.hsplit(open_source(locate(str(transformer))).table_rows(WORDS), 2)
    assert not own[-1].any()  # whose one piece is unknown
    assert np.allclose(
        own[:-1], SentenceTransformer(str(transformer)).encode(WORDS[:-1]), atol=1e-5
    )
    last = ctxopt.train(
        write("a.txt", "verb noun12\n" * 20), f"pretrained:{transformer} layers=last"
    )
    assert np.allclose(last.vectors["noun12"], own[1], atol=1e-5)
    tokenizer, model = (kind.from_pretrained(transformer) for kind in (AutoTokenizer, AutoModel))
    for word, row in zip(WORDS[:-1], layers, strict=False):
        states = model(**tokenizer(word, return_tensors="pt"), output_hidden_states=True)
        expected = torch.cat(states.hidden_states)[:, 1:-1].mean(dim=(0, 1)).detach().numpy()
        assert np.allclose(unit_rows(row), unit_rows(expected), atol=1e-5)


@pytest.mark.parametrize("format", ["ctxopt", "model2vec"])
def test_a_static_folder_gives_its_own_vectors(english, format):
    english.save("source", format)
    if format == "model2vec":
        Path("source/ctxopt.json").unlink()  # and so it is anyone's
    corpus = write("a.txt", "The nations want peace and more jobs.\n" * 20)
    model = ctxopt.train(corpus, "pretrained:source")
    for word in ("nations", "peace", "senate"):  # the last is not in the corpus
        assert unit_rows(model.vectors[word]) == pytest.approx(english.encode(word), abs=1e-3)
    assert {word for word, _ in model.neighbours("senate", 99)} <= set(
        corpus.read_text().lower()[:-2].split()
    ) | {"jobs", "."}


def test_a_source_made_with_another_keeps_its_licence(planted, transformer):
    ctxopt.train(planted[0], f"pretrained:{transformer}").save("first")
    ctxopt.train(planted[0], "pretrained:first").save("second")
    card = Path("second/README.md").read_text()
    assert "cc-by-4.0" in card
    assert str(transformer.parent) not in card


@pytest.mark.parametrize("place", ["config.json", "modules.json"])
def test_no_code_of_a_model_is_run(planted, transformer, place):
    folder = Path(shutil.copytree(transformer, "m"))
    write("m/own.py", "open('ran', 'w').close()\nclass Own: pass")
    keys = json.loads((folder / place).read_text())
    if place == "config.json":
        keys |= {"model_type": "own", "auto_map": {"AutoConfig": "own.Own", "AutoModel": "own.Own"}}
    else:
        keys[-1]["type"] = "own.Own"
    write(folder / place, json.dumps(keys))
    with pytest.raises(CtxoptError, match="runs no code from a model"):
        ctxopt.train(planted[0], "pretrained:m")
    assert not Path("ran").exists()


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "tokenizer.json"])
def test_a_damaged_folder_is_explained(planted, transformer, name):
    file = Path(shutil.copytree(transformer, "m"), name)
    file.write_bytes(file.read_bytes()[:100])
    with pytest.raises(CtxoptError, match="Cannot load m"):
        ctxopt.train(planted[0], "pretrained:m")


def test_an_interrupted_table_goes_on_where_it_was(planted, transformer, own_cache, monkeypatch):
    table_rows, asked = TransformerSource.table_rows, []

    def table_rows_once_interrupted(self, words):
        if len(asked) == 200 and not Path("interrupted").exists():
            Path("interrupted").touch()
            raise KeyboardInterrupt
        asked.extend(words)
        return table_rows(self, words)

    monkeypatch.setattr(running, "_PART_STRINGS", 100)
    monkeypatch.setattr(TransformerSource, "table_rows", table_rows_once_interrupted)
    with pytest.raises(KeyboardInterrupt):
        ctxopt.train(planted[0], f"pretrained:{transformer}")
    ctxopt.train(planted[0], f"pretrained:{transformer}")
    ctxopt.train(planted[0], f"pretrained:{transformer} words=300")
    assert len(set(asked)) == len(asked) > 1000


def test_the_words_of_the_corpus_and_of_the_language_take_turns():
    text = "The zebras, the zebras and qzxqj saw one aardvark and one xqzzy. Qzxqj saw it.\n"
    corpus = encode(
        text + "a b c d e f g h i j k l m n o p q r s t u v w x y z", language="en", unit="lemma"
    )
    words = table_words(corpus, None)
    assert words[0] == corpus.words.names[0]
    assert {"zebra", "qzxqj", "aardvark", "sofa", "walk"} <= set(words)
    assert not {"xqzzy", "zebras", "sofas", "walked"} & set(words)
    assert words.index("you") < 30 < words.index("sofa")


def test_a_source_gets_words_as_they_are_written():
    corpus = encode("Wir sehen das Haus in Berlin, und wir gehen.\n" * 9, language="de")
    words = ["haus", "gehen", "berlin", "katze", "laufen", "new_york"]
    assert as_written(words, corpus) == ["Haus", "gehen", "Berlin", "Katze", "laufen", "new york"]


def test_todays_german_words_come_first_in_their_own_spelling():
    text = "Wir sehen das große Haus. a b c d e f g h i j k l m n o p q r s t u v w x y z\n"
    words = table_words(encode(text, language="de", unit="lemma"), None)[:3000]
    assert {"computer", "internet", "straße"} <= set(words)


@pytest.mark.parametrize("format", ["ctxopt", "model2vec"])
def test_words_too_rare_to_train_have_vectors_but_are_no_neighbours(transformer, format):
    corpus = write("a.txt", "verb noun adj\n" * 2000 + "verbs nouns\n" * 2)
    text = f"bow:2 sample=0 epochs=1 & pretrained:{transformer} words=50"
    ctxopt.train(corpus, text).save("m", format)
    model = ctxopt.load("m")
    assert "verbs" in model
    assert {word for word, _ in model.neighbours("verb", 99)} == {"noun", "adj"}
    assert {word for word, _ in model.neighbours("verbs", 99)} == {"verb", "noun", "adj"}
