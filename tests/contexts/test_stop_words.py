import subprocess
import sys

import pytest

from helpers import conllu, stream_of, write

WINDOW = "window:size=1,stop=remove"


def words_left(path, **settings):
    return {word for word, _ in stream_of(path, WINDOW, **settings).named_pairs()}


@pytest.mark.parametrize(
    ("language", "text", "left"),
    [
        ("it", "Il gatto è nero e ha fame", {"gatto", "nero", "fame"}),
        ("fr", "L'homme est grand et ils ont faim", {"homme", "grand", "faim"}),
        ("es", "El gato es negro y ha comido", {"gato", "negro", "comer"}),
    ],
)
def test_the_lemmas_of_stop_words_are_stop_words(language, text, left):
    path = write("c.txt", text)
    assert words_left(path, reading__language=language, reading__unit="lemma") == left


@pytest.mark.parametrize("language", ["it", None])
@pytest.mark.parametrize(
    ("unit", "left"),
    [
        ("form", {"acque", "fredde"}),
        ("lemma", {"acqua", "freddo"}),
        ("lemma_pos", {"acqua_NOUN", "freddo_ADJ"}),
    ],
)
def test_a_treebanks_elisions_and_lemmas_are_stop_words(language, unit, left):
    tokens = "L\u2019/2/det/il/DET acque/4/nsubj/acqua/NOUN sono/4/cop/essere/AUX "
    tokens += "fredde/0/root/freddo/ADJ dell'/4/case/di/ADP"
    path = write("c.conllu", conllu(tokens))
    assert words_left(path, reading__language=language, reading__unit=unit) == left


def test_a_treebanks_clitics_are_stop_words():
    path = write("c.conllu", conllu("cat/0/root 's/1/case does/1/aux n't/1/advmod purr/1/dep"))
    assert words_left(path) == {"cat", "purr"}


def test_a_lemma_stays_if_few_of_its_tokens_are_stop_words():
    rare, usual = "do/0/root/make cake/1/obj/cake", "makes/0/root/make cake/1/obj/cake"
    path = write("c.conllu", conllu(rare, usual, usual))
    assert words_left(path, reading__unit="lemma") == {"make", "cake"}


def test_what_follows_a_bar_in_a_list_is_a_comment():
    write("stop.txt", " | an old list\nthe | the plural word\n")
    path = write("c.txt", "the old plural word")
    assert words_left(path, contexts__stop_words="stop.txt") == {"old", "plural", "word"}


def test_a_stop_list_is_loaded_without_starting_jax(monkeypatch):
    write("jax/__init__.py", "raise SystemExit('JAX was started')")
    write("c.txt", "the cat purrs " * 20)
    script = f"import ctxopt; print(ctxopt.train('c.txt', '{WINDOW} sample=0').vector('cat').size)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("100\n", "")
