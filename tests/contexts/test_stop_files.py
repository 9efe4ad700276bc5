"""Stop lists in the layouts that they are published in."""

import pytest

from ctxopt import CtxoptError
from ctxopt.contexts.stop_files import read_stop_words
from helpers import write

SPACY = '''# Mots vides
"""Une liste."""
STOP_WORDS = set(
    """
le à
c'est
""".split()
)
STOP_WORDS.update(["où"])
'''


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("snowball.txt", " | Une liste, courte\n\nle  | article\nà|vers\nc'est où | deux, ici\n"),
        ("lucene.txt", "# licence, et cetera\nle\nà # vers\nc'est\noù\n"),
        ("french", "\ufeffle\r\nà\r\nc'est\r\noù"),
        ("commas.txt", "le,à, c'est,\noù\n"),
        ("one-row.csv", "le;à;c'est;où\n"),
        ("wide-commas.txt", "le、à\N{FULLWIDTH COMMA}c'est、où\n"),
        ("quoted.txt", "'le', 'à',\n\"c'est\",\n\"où\"\n"),
        ("bars.txt", "le|à|c'est|où\n"),
        ("list.yml", '---\n- le\n- à\n- "c\'est"\n- où\n'),
        ("a.json", '["le", "\\u00e0", "c\'est", "où"]'),
        ("json.txt", '[\n  "le",\n  "à",\n  "c\'est",\n  "où"\n]\n'),
        ("all.json", '{"de": ["der"], "fr": ["le", "à", "c\'est", "où"]}'),
        ("stop_words.py", SPACY),
        ("spacy.txt", SPACY),
        ("printed.txt", "['le', 'à', \"c'est\", 'où']\n"),
        ("r.txt", 'c("le", "à", "c\'est", "où")\n'),
        ("r.csv", '"","x"\n"1","le"\n"2","à"\n"3","c\'est"\n"4","où"\n'),
        ("titled.csv", "sep=;\nMots;\n;\nterm;n\nle;9\nà;8\nc'est;7\noù;6\n"),
        ("headed.csv", "word\nle\nà\nc'est\noù\n"),
        ("tidy.txt", "word\tlexicon\nle\tsmart\nà\tsmart\nc'est\tonix\noù\tonix\n"),
    ],
)
def test_a_published_list_gives_its_words_alone(name, text):
    words = set(read_stop_words(write(name, text), "fr")) - {"---"}
    assert words == {"le", "à", "c'est", "où"}


def test_entries_that_look_like_syntax_are_words():
    words = ["[", '"', ",", "x", "word", "c#", "'s", "l'", "=", "]"]
    assert read_stop_words(write("s.txt", "\n".join(words)), None) == words


def test_a_phrase_between_commas_does_not_make_stop_words_of_its_words():
    assert read_stop_words(write("s.txt", "of, in front of"), None) == ["of", "in front of"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("s.json", '["a", ', "not valid JSON"),
        ("s.json", "[1, 2]", "not a list of words"),
        ("s.json", '{"de": ["der"], "fr": ["le"]}', "Choose one with --language"),
        ("s.py", "WORDS = set(", "looks like a list in Python"),
        ("s.py", "raise SystemExit", "no stop words"),
        ("s.txt", "# none\n", "no stop words"),
    ],
)
def test_a_file_that_is_no_list_is_refused(name, text, message):
    with pytest.raises(CtxoptError, match=message):
        read_stop_words(write(name, text), None)
