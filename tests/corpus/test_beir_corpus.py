"""Records in BEIR's layout need no flags, and a text may be made of several columns."""

import gzip
import json
from collections import Counter

import pyarrow.parquet
import pytest

from ctxopt import CtxoptError
from ctxopt.corpus.chunks import NEW_DOCUMENT
from ctxopt.corpus.documents import read_documents
from ctxopt.corpus.settings import Reading
from ctxopt.corpus.sources import open_source

RECORDS = [
    {"_id": "007", "text": "No title."},
    {"_id": "b", "title": "Tea", "text": "It is hot.", "url": "x"},
    {"_id": "c", "title": None, "text": "Null."},
    {"_id": "d", "title": "", "text": ""},
    {"_id": "e", "title": "Only a title", "text": ""},
]
TEXTS = ["No title.", "Tea\nIt is hot.", "Null.", "", "Only a title"]
IDS = ["007", "b", "c", "d", "e"]


def save(path, records):
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_struct_array(pyarrow.array(records)), path)
    else:
        lines = "".join(json.dumps(record) + "\n" for record in records).encode()
        path.write_bytes(gzip.compress(lines) if path.suffix == ".gz" else lines)
    return path


def documents(path, text_column=None, id_column=None):
    return list(read_documents([path], Reading(text_column=text_column, id_column=id_column)))


@pytest.fixture(params=["corpus.jsonl", "corpus.jsonl.gz", "corpus.parquet"])
def path(request, tmp_path):
    return tmp_path / request.param


def test_a_document_is_a_title_and_a_text_under_its_id(path):
    assert documents(save(path, RECORDS)) == list(zip(IDS, TEXTS, strict=True))


def test_training_reads_the_title_and_the_text(path):
    chunks = open_source(save(path, RECORDS), Reading()).chunks(Counter())
    expected = "".join(f"{NEW_DOCUMENT}{text}\n" for text in TEXTS)
    assert b"".join(chunk.text for chunk in chunks).decode() == expected


def test_a_named_column_is_read_alone_and_keeps_the_id(path):
    assert documents(save(path, RECORDS), "text")[1] == ("b", "It is hot.")


def test_another_id_can_be_named(path):
    assert documents(save(path, RECORDS[1:2]), id_column="url") == [("x", "Tea\nIt is hot.")]


@pytest.mark.parametrize("number", [7, 7.0])
def test_a_whole_number_is_an_id_without_a_fraction(path, number):
    assert documents(save(path, [{"_id": number, "text": "tea"}])) == [("7", "tea")]


def test_an_object_is_no_id(path):
    (document,) = documents(save(path, [{"_id": {"$oid": "a1"}, "text": "tea"}]))
    assert document.id.endswith(f"{path.name}:1")


def test_other_records_need_their_column_named(path):
    with pytest.raises(CtxoptError, match="--text-column"):
        documents(save(path, [{"id": "a", "text": "tea"}]))


def test_several_keys_are_joined_in_the_order_given(path):
    save(path, [{"body": "hot", "title": "Tea", "id": "a"}])
    assert documents(path, "title,body", "id") == [("a", "Tea\nhot")]


@pytest.mark.parametrize(
    ("table", "column", "text"),
    [
        ("title,body\nTea,hot\n", "title,body", "Tea\nhot"),
        ("Drinks\ntitle,body\nTea,hot\n", "title,body", "Tea\nhot"),
        ("title\tbody\n\thot\n", "Title, body", "hot"),
        ("hot,x,Tea\n", "3,1", "Tea\nhot"),
        ('title,body,"title,body"\nTea,hot,whole\n', "title,body", "whole"),
    ],
)
def test_several_columns_are_joined_unless_one_has_the_whole_name(tmp_path, table, column, text):
    (path := tmp_path / "a.csv").write_text(table)
    assert [document.text for document in documents(path, column)] == [text]


@pytest.mark.parametrize(
    ("columns", "message"),
    [(["title,bdy"], "Unknown column 'bdy'"), (["body", "title,body"], "An id is one column")],
)
def test_a_wrong_list_of_columns_is_refused(tmp_path, columns, message):
    (path := tmp_path / "a.csv").write_text("title,body\nTea,hot\n")
    with pytest.raises(CtxoptError, match=message):
        documents(path, *columns)
