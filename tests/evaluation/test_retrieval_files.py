"""Each layout of a retrieval benchmark gives the same judgements, or an error with its cause."""

import gzip
import io
import json
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest

from ctxopt import CtxoptError
from ctxopt.evaluation.retrieval_files import is_beir, read_judgements, retrieval_files
from helpers import write

EXPECTED = (["hot tea", "café, black"], [{"007": 2, "d2": 0}, {"d3": 1}])
QRELS = "query-id\tcorpus-id\tscore\n1\t007\t2\n1\td2\t0\n2\td3\t1\n"
TREC = "1 0 007 2\n1 0 d2 0\n2 0 d3 1\n"
QUERIES = "1\thot tea\n2\tcafé, black\n3\tnot judged\n"
TABLE = 'query,doc_id,grade\nhot tea,007,2\nhot tea,d2,0\n"café, black",d3,1\n'
TOPICS = """<top>
<num> Number: 001
<title> Topic: hot
  tea
<desc> Description: Anything on tea.
</top>
<top><num>2</num><title>café, black</title></top>
"""


def records(keys, *rows):
    return [dict(zip(keys.split(), row, strict=True)) for row in rows]


def json_lines(keys, *rows):
    return "".join(json.dumps(record) + "\n" for record in records(keys, *rows))


def parquet(keys, *rows):
    table = pyarrow.Table.from_pylist(records(keys, *rows))
    pyarrow.parquet.write_table(table, file := io.BytesIO())
    return file.getvalue()


def sheet(keys, *rows):
    book = openpyxl.Workbook()
    for row in [keys.split(), *rows]:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def beir(**splits):
    write("c/queries.jsonl", json_lines("_id text", ("1", "hot tea"), ("2", "café, black")))
    for split, content in splits.items():
        write(f"c/qrels/{split}.tsv", content)
    return Path("c")


def trec(qrels=TREC, queries=QUERIES, name="queries.tsv"):
    write(f"c/{name}", queries)
    return write("c/qrels.txt", qrels)


def test_a_beir_folder_means_its_test_split():
    folder, corpus = beir(test=QRELS, train="1\tx\t1\n"), write("c/corpus.jsonl.gz", b"")
    files = Path("c/qrels/test.tsv"), Path("c/queries.jsonl"), [Path("c/qrels/train.tsv")], corpus
    assert retrieval_files(folder) == files
    assert read_judgements(folder) == (
        *EXPECTED,
        "2 queries with 3 judgements, from qrels/test.tsv; "
        "to read another split, name its file: qrels/train.tsv",
    )


@pytest.mark.parametrize("splits", [["dev", "train"], ["train", "all"], ["all"]])
def test_without_a_test_split_the_next_best_is_read(splits):
    assert retrieval_files(beir(**dict.fromkeys(splits, QRELS))).judgements.stem == splits[0]


def test_a_split_is_read_by_its_name_even_from_inside_its_folder(monkeypatch):
    monkeypatch.chdir(beir(test=QRELS, train="1\tx\t1\n") / "qrels")
    assert read_judgements(Path("train.tsv"))[:2] == (["hot tea"], [{"x": 1}])


def test_only_the_folder_and_its_splits_are_beir():
    beir(test=QRELS)
    paths = ["c", "c/qrels/test.tsv", "c/queries.jsonl", ".", "missing"]
    assert [is_beir(Path(path)) for path in paths] == [True, True, False, False, False]


@pytest.mark.parametrize(
    "qrels",
    [
        QRELS,
        QRELS.partition("\n")[2],
        QRELS + QRELS,
        QRELS.replace("\t", ","),
        "\ufeff" + QRELS.replace("\n", "\t\r\n\r\n"),
        "\tquery-id\tcorpus-id\tscore\n0\t1\t007\t2.0\n1\t1\td2\t0.0\n2\t2\td3\t1.0\n",
        TREC,
        "# round 1\n1  Q0\t007 2\n 1 Q0\td2   0\n2 4.5\td3 1 \n",
    ],
)
def test_qrels_are_read_as_they_are_saved(qrels):
    assert read_judgements(trec(qrels))[:2] == EXPECTED


@pytest.mark.parametrize(
    ("name", "queries"),
    [
        ("queries.tsv", "qid\tquery\n" + QUERIES + QUERIES),
        ("queries.tsv", QUERIES + '4\t"open\n5\t\n'),
        ("queries.tsv.gz", gzip.compress(QUERIES.encode())),
        ("queries.jsonl", json_lines("id query", (1, "hot  tea"), (2, "café, black"))),
        ("topics.301-350", TOPICS),
    ],
)
def test_queries_are_found_beside_the_qrels(name, queries):
    assert read_judgements(trec(TREC, queries, name).parent)[:2] == EXPECTED


def test_queries_that_are_named_as_the_qrels_come_first():
    train, dev = write("a.qrels.train", TREC), write("a.qrels.dev", TREC)
    queries, _ = write("a.queries.dev.tsv", QUERIES), write("queries.tsv", QUERIES)
    assert retrieval_files(dev) == (dev, queries, [train], None)


def test_trec_qrels_are_known_under_any_name_and_in_any_encoding():
    write("c/queries.tsv", QUERIES.encode("utf-16"))
    write("c/judged.txt", TREC.encode("utf-16"))
    assert read_judgements(Path("c"), "utf-16")[:2] == EXPECTED


def test_queries_without_a_positive_grade_are_counted():
    _, grades, note = read_judgements(trec("1 0 a 1\n1 0 b -1\n2 0 a 0\n"))
    assert grades == [{"a": 1, "b": -1}]
    assert note == (
        "1 query with 2 judgements, from qrels.txt and queries.tsv; "
        "queries left out for having no grade above 0: 1"
    )


@pytest.mark.parametrize(
    ("qrels", "queries", "message"),
    [
        (
            TREC,
            QUERIES + "1\tother\n",
            "queries.tsv, line 4: the id '1' has another text in line 1",
        ),
        (TREC + "9 0 a 1\n", QUERIES, "qrels.txt, line 4: there is no query '9'"),
        (TREC, "1\thot tea\n2\t\n", "queries.tsv, line 2: the query '2' is judged, but empty"),
        (TREC, QUERIES + "\ttea\n", "queries.tsv, line 4: the id is missing"),
        (TREC, "1 hot tea\n2 coffee\n", "line 1: expected an id, a tab and a query"),
        (TREC, "<top>\n<title> tea\n</top>\n", "line 1: the topic has no id"),
        (QRELS + "2\t\t1\n", QUERIES, "qrels.txt, line 5: the id is missing"),
        (QRELS + "2\ta\n", QUERIES, "line 5: the grade is missing"),
        (TREC + "2 0 a\n", QUERIES, "line 4: expected a query's id, 0, a document's id and"),
        (TREC + "1 0 007 1\n", QUERIES, "line 4: the document '007' has two grades .* 2 and 1"),
        (TREC + "1 0 a 0.5\n", QUERIES, "line 4: the grade '0.5' is not a whole number"),
        ("1 0 a 0\n", QUERIES, "qrels.txt has no query with a grade above 0"),
    ],
)
def test_a_fault_in_qrels_or_queries_is_named(qrels, queries, message):
    with pytest.raises(CtxoptError, match=message):
        read_judgements(trec(qrels, queries))


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["qrels.txt"], "no file of their texts"),
        (["qrels.txt", "queries.tsv", "topics.txt"], "Several .* queries.tsv, topics.txt"),
        (["qrels/a.tsv", "qrels/b.tsv", "queries.jsonl"], r"judgements \(a.tsv, b.tsv\)"),
        (["qrels/test.tsv"], "no queries.jsonl"),
        (["a.txt"], "has no judgements"),
        ([], "no file or folder"),
    ],
)
def test_a_folder_that_is_unclear_is_refused(names, message):
    for name in names:
        write(f"c/{name}", TREC)
    with pytest.raises(CtxoptError, match=message):
        retrieval_files(Path("c"))


def test_records_of_qrels_need_their_keys():
    write("c/qrels/test.jsonl", json_lines("query-id corpus-id score", (1, 7, 1)))
    assert read_judgements(beir())[:2] == (["hot tea"], [{"7": 1}])
    write("c/qrels/test.jsonl", json_lines("a b", (1, 7)))
    with pytest.raises(CtxoptError, match="needs the keys query-id"):
        read_judgements(beir())


def test_qrels_have_no_columns_to_name():
    with pytest.raises(CtxoptError, match="--columns cannot"):
        read_judgements(trec(), columns="1,3")


@pytest.mark.parametrize(
    ("table", "columns"),
    [
        (TABLE, None),
        (TABLE, "1,2,3"),
        (TABLE + " hot   tea ,007,2\n", None),
        ("Clicks in May\n\n\ufeff" + TABLE.replace("\n", ",,\r\n") + ",,,,\n", None),
        (TABLE.partition("\n")[2], None),
        (TABLE.replace("query,doc_id,grade", "Frage,Seite,Note"), "frage,seite,note"),
        (TABLE.replace("query,doc_id,grade", "Frage,Seite,Note"), "1,2,3"),
        (";URL;Question;Rating\n0;007;hot tea;2,0\n1;d2;hot tea;0\n2;d3;café, black;1\n", None),
    ],
)
def test_a_table_is_read_as_it_is_saved(table, columns):
    assert read_judgements(write("log.csv", table), columns=columns)[:2] == EXPECTED


@pytest.mark.parametrize("number", [7, 7.0])
@pytest.mark.parametrize(
    ("name", "save"), [("a.jsonl", json_lines), ("a.parquet", parquet), ("a.xlsx", sheet)]
)
def test_a_whole_number_is_an_id_without_a_fraction(name, save, number):
    path = write(name, save("question answer id", ("tea", "Boil water.", number)))
    assert retrieval_files(path) == (path, None, [], None)
    assert read_judgements(path) == (
        ["tea"],
        [{"7": 1}],
        f"1 query with 1 judgement, from {name}; "
        "queries in column 1 (question), ids in column 3 (id)",
    )


@pytest.mark.parametrize(("name", "save"), [("a.jsonl", json_lines), ("a.parquet", parquet)])
@pytest.mark.parametrize(
    ("saved", "ids"), [(("7.0", "8.0"), ["7.0", "8.0"]), ((7.0, 7.5), ["7", "7.5"])]
)
def test_only_an_id_that_is_a_number_loses_its_zero_fraction(name, save, saved, ids):
    path = write(name, save("query doc_id", *(("tea", each) for each in saved)))
    assert read_judgements(path).grades == [dict.fromkeys(ids, 1)]


@pytest.mark.parametrize(
    ("table", "query"),
    [
        ("iphone 12\ta\t1\n", "iphone 12"),
        ("a\t#tea time\n", "#tea time"),
        ("qid\tquery\tdoc_id\n1\ttea\ta\n", "tea"),
        ("id\tquery\tdoc_id\n1\ttea\ta\n", "tea"),
    ],
)
def test_a_table_may_resemble_qrels_or_comments(table, query):
    assert read_judgements(write("log.tsv", table))[:2] == ([query], [{"a": 1}])


def test_a_first_id_of_letters_alone_makes_no_header():
    path = write("log.csv", "hot tea,faq\ngreen tea,faq2\n")
    assert read_judgements(path, columns="1,2").grades == [{"faq": 1}, {"faq2": 1}]


def test_the_highest_of_a_tables_grades_counts():
    _, grades, note = read_judgements(write("log.csv", TABLE + "hot tea,d2,1\nhot tea,007,1\n"))
    assert grades[0] == {"007": 2, "d2": 1}
    assert note.endswith("of which the highest counts: 2")


@pytest.mark.parametrize(
    ("name", "table", "message"),
    [
        ("a.csv", TABLE + ",d4,1\n", "a.csv, line 5: the query is missing"),
        ("a.csv", TABLE + "tea,,1\n", "line 5: the id is missing"),
        ("a.csv", TABLE + "tea, green,d4,1\n", "line 5: there are 4 cells, not 3"),
        ("a.csv", TABLE + '"tea,d4,1\n', "line 5: a quoted cell is not closed"),
        ("a.csv", "query,id,url\ntea,1,x\n", "1 'query', 2 'id', 3 'url'.*--columns QUERY,ID"),
        ("a.csv", "question,answer\nhot tea?,Yes\n", "unclear which columns"),
        ("a.csv", "Frage,Seite\nhot tea,1\ngreen tea,2\n", "unclear which columns"),
        ("a.csv", "tea,a\ncoffee,b\n", "unclear which columns"),
        ("a.csv", "hot tea,1,2\ngreen tea,2,1\n", "unclear which columns"),
        ("a.csv", "query,id\n", "There are no queries"),
        ("a.jsonl", json_lines("query id", ("tea", ["a", "b"])), "line 1: .* is not one id"),
        ("a.jsonl", json_lines("query id", ("tea", float("nan"))), "line 1: the id is missing"),
    ],
)
def test_a_fault_in_a_table_is_named(name, table, message):
    with pytest.raises(CtxoptError, match=message):
        read_judgements(write(name, table))
