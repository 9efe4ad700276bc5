"""Each type of corpus file is read as what it is. Markup and columns never pass in silence."""

import csv
import gzip
import io
import json

import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxopt import CtxoptError
from ctxopt.api.training import model_factory, parse_base_settings
from ctxopt.corpus import chunks, json_records
from ctxopt.corpus.notes import reading_notes
from helpers import encode, sentences, write

TEXTS = ['Owls hunt, "mostly" at night.', "", "Bats do too.\nMoths flee"]
WORDS = 'owls hunt , " mostly " at night . | bats do too . | moths flee'
RECORDS = [{"id": number, "body": text, "year": 1999} for number, text in enumerate(TEXTS)]


def delimited(records, delimiter=","):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(records[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


def parquet(records):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), file)
    return file.getvalue()


JSON_LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
TABLES = {
    "a.csv": delimited(RECORDS),
    "semicolons.csv": "\ufeffsep=;\r\n" + delimited(RECORDS, ";"),
    "titled.csv": "Field notes\n\n" + delimited(RECORDS),
    "a.tsv": delimited(RECORDS, "\t"),
    "table.txt": delimited(RECORDS, "|"),
    "a.csv.gz": gzip.compress(delimited(RECORDS).encode()),
    "a.jsonl": JSON_LINES,
    "wiki_00": JSON_LINES,
    "array.json": json.dumps(RECORDS, indent=2),
    "one-line.json.gz": gzip.compress(json.dumps(RECORDS).encode()),
    "held.json": json.dumps({"body": "An export", "tags": [{"x": 1}], "items": RECORDS}),
    "deep.json": json.dumps({"result": {"count": 3, "items": RECORDS}}, indent=1),
    "objects.json": "\n".join(json.dumps(record, indent=1) for record in RECORDS),
    "a.parquet": parquet(RECORDS),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_column_of_any_table_gives_the_same_words(name):
    assert sentences(TABLES[name], name=name, text_column="Body") == WORDS
    assert encode(TABLES[name], name, text_column="body").documents.tolist() == [0, 9, 15]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.jsonl", "wiki_00", "a.parquet", "deep.json"])
def test_a_table_needs_one_of_its_columns_named(name):
    with pytest.raises(CtxoptError, match=r"columns 'id', 'body', 'year'.*--text-column"):
        encode(TABLES[name], name)
    with pytest.raises(CtxoptError, match="Did you mean 'body'"):
        encode(TABLES[name], name, text_column="bodi")


def test_a_tsv_without_a_header_or_quoting_is_read_by_number():
    rows = 'x\t"Hush, she said\ny\tA 5" nail\n'
    assert sentences(rows, name="a.tsv", text_column=2) == '" hush , she said | a 5 " nail'


@given(st.lists(st.text('ab ,;"\n\t', max_size=12), min_size=1, max_size=5), st.sampled_from(",;"))
def test_any_cells_give_the_words_of_the_same_texts_in_a_plain_file(texts, delimiter):
    texts = [*texts, "end"]
    table = delimited([{"n": 1, "body": text} for text in texts], delimiter)
    read = sentences(table, name="a.csv", text_column="body", tokenise=False)
    assert read == sentences("\n".join(texts), format="text", tokenise=False)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,body\n1,fine\n2,one, too many\n", "line 3: expected 2 cells"),
        ("a.jsonl", '{"body": "fine"}\n{"body": 5}\n', "line 2: the column holds 5"),
        ("a.jsonl", '{"body": "fine"}\n{"body": "cu', "line 2: the line is not a JSON object"),
        ("a.json", '{"chat": [{"joined": "x"}, {"body": "fine"}]}', "line 1: no 'body'"),
        ("a.jsonl", '{"body": "fine"}\n{"other": "x"}', "line 2: no 'body'"),
    ],
)
def test_a_damaged_row_is_named_or_skipped(name, content, message):
    with pytest.raises(CtxoptError, match=message):
        encode(content, name, text_column="body")
    corpus = encode(content, name, text_column="body", skip_damaged=True)
    assert (corpus.words.names, corpus.skipped) == (["fine"], 1)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'id,body\n1,"never closed\n2,x\n', "line 2: a quoted cell does not end"),
        ("a.json", json.dumps(RECORDS, indent=1)[:-2], "line 16: the JSON array is cut off"),
        ("a.parquet", parquet(RECORDS)[:-20], "cannot be read as Parquet"),
    ],
    ids=["quotes", "array", "cut"],
)
def test_a_table_that_cannot_be_read_gets_its_cause_named(name, content, message):
    with pytest.raises(CtxoptError, match=message):
        encode(content, name, text_column="body")


VARIANTS = {
    "CoNLL-U Plus": (
        "# global.columns = ID FORM UPOS HEAD DEPREL LEMMA MWE\n"
        "1\tOwls\tNOUN\t2\tnsubj\towl\t*\n2\thunted\tVERB\t0\troot\thunt\t1:VID\n"
    ),
    "CoNLL-2009": (
        "1\tOwls\towl\tx\tNOUN\tX\t_\t_\t2\t0\tnsubj\tx\t_\t_\tA0\n"
        "2\thunted\t_\thunt\t_\tVERB\t_\t_\t_\t0\t_\troot\tY\thunt.01\t_\n"
    ),
    "CoNLL with further columns": (
        "1\tOwls\towl\tNOUN\t_\t_\t2\tnsubj\t_\t_\t_\tA0\n"
        "2\thunted\thunt\tVERB\t_\t_\t0\troot\t_\t_\thunt.01\t_\n"
    ),
    "CoNLL with spaces for tabs": (
        "# text = Owls hunted\n1  Owls    owl  NOUN _ _ 2 nsubj _ _\n"
        "2  hunted  hunt VERB _ _ 0 root  _ _\n"
    ),
}


@pytest.mark.parametrize("name", ["a.txt", "a.conllu"])
@pytest.mark.parametrize("description", VARIANTS)
def test_a_variant_of_conll_keeps_its_lemmas_tags_and_heads(description, name):
    corpus = encode(VARIANTS[description], name)
    columns = corpus.forms, corpus.lemmas, corpus.tags, corpus.labels
    assert [column.names for column in columns] == [
        ["owls", "hunted"],
        ["owl", "hunt"],
        ["NOUN", "VERB"],
        ["nsubj", "root"],
    ]
    assert corpus.heads.tolist() == [1, 0]
    assert reading_notes(corpus) == [f"The corpus was read as {description}."]


@pytest.mark.parametrize("name", ["a.tsv", "a.conll", "a.txt"])
def test_corenlps_columns_are_a_parse(name):
    corpus = encode("1\tOwls\towl\tNNS\tO\t2\tnsubj\n2\thunt\thunt\tVBP\tO\t0\tROOT\n\n", name)
    assert (corpus.lemmas.names, corpus.heads.tolist()) == (["owl", "hunt"], [1, 0])


def test_a_json_array_is_read_a_record_at_a_time(monkeypatch):
    monkeypatch.setattr(json_records, "_BLOCK_CHARACTERS", 7)
    assert sentences(json.dumps(RECORDS, indent=1), name="a.json", text_column="body") == WORDS
    with pytest.raises(CtxoptError, match="line 3: the column holds 5"):
        encode('[\n{"body": "fine"},\n{"body": 5}]', "a.json", text_column="body")
    with pytest.raises(CtxoptError, match="several arrays: a, b"):
        encode(json.dumps({"a": RECORDS, "b": RECORDS}), "a.json", text_column="body")


def test_damage_in_a_variant_is_named_by_its_line():
    with pytest.raises(CtxoptError, match="line 5: expected 6 or more columns"):
        encode(VARIANTS["CoNLL-U Plus"] + "\n1\tBats\n")


@pytest.mark.parametrize(
    "content",
    [
        "<text>\n<s>\nOwls\tNNS\towl\nhunt\tVBP\thunt\n</s>\n<s>\nR&amp;B\tNN\tr&amp;b\n</s>",
        "<doc>\n<s>\nOwls\towl-n\tNNS\nhunt\thunt-v\tVBP\n</s>\n<s>\nR&amp;B\tr&amp;b-n\tNN\n</s>",
        "Owls\tNNS\towl\nhunt\tVBP\thunt\n\nR&B\tNN\t<unknown>\n",
    ],
)
def test_a_vertical_file_gives_its_forms_and_lemmas(content):
    assert sentences(content) == "owls hunt | r&b"
    assert sentences(content, unit="lemma") == "owl hunt | r&b"


def test_wikiextractors_tags_are_no_words_and_part_documents():
    article = '<doc id="{0}" url="u?id={0}" title="Owl">\nOwl\n\nOwls &amp; bats\n</doc>\n'
    content = article.format(1) + article.format(2)
    assert sentences(content, name="wiki_00") == "owl | owls & bats | owl | owls & bats"
    assert encode(content, "wiki_00").documents.tolist() == [0, 4, 8]


@pytest.mark.parametrize("tokenise", [False, True])
def test_one_very_long_line_is_an_ordinary_corpus(tokenise, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_SIZE", 70_001)
    words = np.random.default_rng(0).choice(["a", "bé", "owl"], 250_000).tolist()
    corpus = encode(" " + " ".join(words), "text8", tokenise=tokenise)
    assert [corpus.words.names[word] for word in corpus.words.ids] == words
    assert len(corpus.documents) == 2


def test_a_treebank_without_its_text_is_refused():
    with pytest.raises(CtxoptError, match=r"no words in .*every form is `_`"):
        encode("1\t_\t_\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\t_\t_\tVERB\t_\t_\t0\troot\t_\t_\n")


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("Owls hunt<br />at night", "has markup such as '<br />'"),
        ("Owls &amp; bats", "has markup such as '&amp;'"),
        ("id,body\n1,Owls hunt", "seems to have columns"),
        ("pos\tOwls hunt well\nneg\tBats do not", "seems to have columns"),
    ],
)
def test_markup_or_columns_in_plain_text_are_named(content, note):
    assert note in reading_notes(encode(content, clean=False))[0]


def test_xml_gives_its_prose_unless_it_is_called_text():
    page = '<?xml version="1.0"?>\n<page>Owls hunt at night.</page>\n'
    assert sentences(page) == "owls hunt at night ."
    assert encode(page, format="text", tokenise=False).tokens == 6


def test_a_study_of_release_0_2_keeps_reading_a_table_as_text():
    assert sentences("id,body\n1,Owls hunt\n", name="a.csv", version=1) == "id,body | 1,owls hunt"


def test_many_small_files_stay_documents_in_order():
    for number in range(300):
        write(f"texts/{number:03}.txt", f"w{number} end" + "\n" * (number % 3))
    corpus = model_factory("texts", parse_base_settings(None)).source().corpus
    first_words = corpus.words.ids[corpus.documents[:-1]]
    assert [corpus.words.names[word] for word in first_words] == [f"w{n}" for n in range(300)]
    assert corpus.sentences.tolist() == corpus.documents.tolist()
