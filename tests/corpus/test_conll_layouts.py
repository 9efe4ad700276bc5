"""CoNLL between lines of tags, and CoreNLP's seven columns."""

import pytest

from ctxopt.corpus import chunks
from ctxopt.corpus.conll import read_conll
from ctxopt.corpus.conll_tags import cut_conll
from ctxopt.corpus.conll_variants import is_corenlp, read_corenlp
from ctxopt.corpus.sentences import Damage, NewDocument
from ctxopt.corpus.settings import Reading
from ctxopt.corpus.vertical import read_vertical
from helpers import conllu, sentences, write

A = conllu("Eulen/2/nsubj jagen/0/root").strip()
B = conllu("<s>/2/nsubj endet/0/root").strip()


def events(reader, text, **reading):
    found = []
    for chunk in reader(write("a.txt", text), Reading(**reading)):
        found += [*chunk.damage, *read_conll(chunk.text.decode(), chunk.first_line)]
    return ["newdoc" if isinstance(event, NewDocument) else event for event in found]


@pytest.fixture(params=[16, 2**21], autouse=True)
def _chunk_size(request, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_SIZE", request.param)


@pytest.mark.parametrize(
    ("tagged", "plain"),
    [
        (f"<s>\n{A}\n</s>\n<s>\n{B}\n</s>", f"{A}\n\n{B}"),
        (f'<s id="1">\n{A}\n</s>\n\n<s id="2">\n# text = x\n{B}\n\n</s>\n', f"{A}\n\n{B}"),
        (f"{A}\n</s>\n{B}\n</s>\n", f"{A}\n\n{B}"),
        (f"<?xml version='1.0'?>\n<p><S>\n{A}\n</S><S>\n{B}\n", f"{A}\n\n{B}"),
        (f"<satz>\n{A}\n<satz>\n# n = 2\n{B}\n", f"{A}\n\n{B}"),
        (A.replace("\n", "\n<g/>\n<name>\n") + f"\n</name>\n\n{B}", f"{A}\n\n{B}"),
        (
            f'<text id="a">\n<s>\n{A}\n</s>\n</text>\n<text id="b">\n<s>\n{B}\n</s>\n</text>\n',
            f"# newdoc\n{A}\n\n# newdoc\n{B}",
        ),
        (f"<doc>\n{A}\n<doc>\n{B}\n", f"# newdoc\n{A}\n\n# newdoc\n{B}"),
    ],
    ids=range(8),
)
def test_tags_end_sentences_and_open_documents(tagged, plain):
    assert events(cut_conll, tagged) == events(cut_conll, plain, version=2)


@pytest.mark.parametrize("name", ["a.conllu", "a.conll", "a.txt", "a.vrt", "a.xml"])
def test_a_corpus_between_tags_is_read_whatever_its_name(name):
    tagged = f'<text id="a">\n<p>\n<s>\n{A}\n</s>\n<s>\n{B}\n</s>\n</p>\n</text>\n'
    assert sentences(tagged, name=name) == "eulen jagen | <s> endet"


def test_damage_between_tags_is_named_by_its_line():
    found = events(cut_conll, f"<doc>\n<s>\n{A}\n</s>\n<s>\n1\tcut\n</s>\n")
    assert found[-1] == Damage(7, "expected 8 to 10 columns separated by tabs, found 2")


def test_a_study_that_skipped_sentences_with_tags_still_does():
    first, second = events(cut_conll, f"<doc>\n{A}\n\n{B}\n", version=2)
    assert isinstance(first, Damage) and second.forms == ["<s>", "endet"]


def test_a_vertical_file_with_the_columns_of_conll_keeps_its_heads():
    text = f"<corpus>\n<p>\n<s>\n{A.replace('Eulen', 'A&amp;O')}\n</s>\n"
    (sentence,) = events(read_vertical, text)
    assert (sentence.forms, sentence.heads) == (["A&O", "jagen"], [2, 0])


CORENLP = "1\tOwls\towl\tNNS\tO\t2\tnsubj\n2\thunt\thunt\tVBP\tO\t0\tROOT\n"


@pytest.mark.parametrize("text", [f"{CORENLP}\n{CORENLP}", f"<s>\n{CORENLP}</s>\n" * 2])
def test_corenlps_columns_give_lemmas_tags_and_heads(text):
    assert is_corenlp(list(filter(None, text.split("\n"))))
    expected = (["Owls", "hunt"], ["owl", "hunt"], ["NNS", "VBP"], [2, 0], ["nsubj", "ROOT"])
    assert events(read_corenlp, text) == [expected] * 2


@pytest.mark.parametrize(
    "rows",
    [
        [],
        A.split("\n"),
        ["1\tOwls hunt at night\tA note\ten\tweb\t0\troot"],
        ["1\towl\tbird\ten\tweb\t12\tyes", "2\tbat\tmammal\ten\tweb\t0\tno"],
    ],
)
def test_other_tables_are_not_corenlps(rows):
    assert not is_corenlp(rows)
