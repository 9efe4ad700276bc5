"""Word vectors as R, pandas and spreadsheets save them."""

import pytest

from ctxopt import CtxoptError, Vectors
from helpers import write

MATRIX = [[1.5, -2, 0.25], [0, 1, 2], [-0.5, 100000, 3], [4, 5.5, 6], [7, 8, 9.5], [1, 1, 1]]
WORDS = ["thé", ",", '"', "1984", "NA", "l'eau"]


def saved(header, row, delimiter, quote=None, decimal=".", words=WORDS):
    lines = [header] if header else []
    for n, (word, vector) in enumerate(zip(words, MATRIX, strict=True), 1):
        if quote:
            word = '"{}"'.format(word.replace('"', quote))
        numbers = [f"{x:g}".replace(".", decimal).replace("100000", "1e+05") for x in vector]
        lines.append(delimiter.join([*row.format(n=n, word="{}").split(), *numbers]).format(word))
    return "\n".join(lines) + "\n"


LAYOUTS = {
    "write.table": ('"V1" "V2" "V3"', "{word}", " ", r"\""),
    "quote=FALSE": ("V1 V2 V3", "{word}", " "),
    "col.names=FALSE": ("", "{word}", " ", r"\""),
    "col.names=NA with tabs": ('""\t"X1"\t"X2"\t"X3"', "{word}", "\t", r"\""),
    "tabs without quotes": ("dim 1\tdim 2\tdim 3", "{word}", "\t"),
    "dec": ('"V1" "V2" "V3"', "{word}", " ", r"\"", ","),
    "write.csv": ('"","V1","V2","V3"', "{word}", ",", '""'),
    "write.csv without quotes": (",V1,V2,V3", "{word}", ","),
    "write.csv2": ('"";"V1";"V2";"V3"', "{word}", ";", '""', ","),
    "data frame": ('"word" "V1" "V2" "V3"', '"{n}" {word}', " ", r"\""),
    "data frame as CSV": ('"","Wort","x","y","z"', '"{n}" {word}', ",", '""'),
    "with counts": ("token,count,d1,d2,d3", "{word} {n}0", ",", '""'),
    "pandas": (",0,1,2", "{word}", ",", '""'),
    "pandas with tabs": ("word\t0\t1\t2", "{word}", "\t"),
    "CSV without a header": ("", "{word}", ",", '""'),
}


@pytest.mark.parametrize("first", [0, 1, 2, 3])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_table_gives_its_words_and_numbers(layout, first):
    words = WORDS[first:] + WORDS[:first]
    vectors = Vectors.load(write("v.txt", saved(*LAYOUTS[layout], words=words)))
    assert (vectors.words, vectors.matrix.tolist()) == (words, MATRIX)


@pytest.mark.parametrize("layout", ["write.table", "col.names=FALSE", "write.csv", "data frame"])
def test_a_quoted_word_may_have_spaces(layout):
    words = ["new york", "route 66", "a, b", "c", "d", "e"]
    vectors = Vectors.load(write("v.txt", saved(*LAYOUTS[layout], words=words)))
    assert (vectors.words, vectors.matrix.tolist()) == (words, MATRIX)


def test_quotes_and_commas_in_gloves_format_belong_to_the_words():
    words = ['"', '"a"', "1,2,3", ";", "x", "y"]
    assert Vectors.load(write("v.txt", saved("", "{word}", " ", words=words))).words == words


@pytest.mark.parametrize("row", ["a,1,NA,3", "a,1,2", "a,1,2,3,4", "a,1,,3"])
def test_a_damaged_row_is_named(row):
    with pytest.raises(CtxoptError, match="line 8: expected a word and 3 numbers"):
        Vectors.load(write("v.csv", saved(*LAYOUTS["write.csv"]) + row))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("word,V1,V2,count\na,1,2,90\nb,3,4,80\n", "'count', is no dimension"),
        ('"V1" "V2" "V3"\n0.1 0.2 0.3\n0.4 0.5 0.6\n', "has no words"),
        ('"","V1","V2"\n"1",0.1,0.2\n"2",0.4,0.5\n', "has no words"),
    ],
)
def test_a_table_that_is_not_words_and_vectors_is_refused(text, message):
    with pytest.raises(CtxoptError, match=message):
        Vectors.load(write("v.csv", text))
