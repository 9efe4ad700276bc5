"""Benchmarks in the layouts that they are published or typed in, and how their kind is told."""

import io
import json
import re

import numpy as np
import openpyxl
import pyarrow.parquet
import pytest

import ctxopt
from ctxopt import CtxoptError, Vectors
from ctxopt.evaluation.loading import BenchmarkFile, read_benchmark
from helpers import write


def read(content, name="b.txt", **options):
    return read_benchmark(write(name, content), BenchmarkFile(path=name, **options))


PAIRS = [("tea", "pot"), ("tea", "cup"), ("tea", "sun"), ("pot", "cup")]
RATERS = [[5, 6, 6, 6], [4, 3], [0, 1, 0, 0, 0], [1, 4, 1, 4]]
MEANS = [5.75, 3.5, 0.2, 2.5]


def rated(header, row, delimiter=" "):
    lines = [
        row.format(a=a, b=b, mean=mean, tenfold=round(mean / 0.6, 2), all=" ".join(map(str, each)))
        for (a, b), mean, each in zip(PAIRS, MEANS, RATERS, strict=True)
    ]
    return "\n".join([header, *lines]).replace(" ", delimiter)


@pytest.mark.parametrize("delimiter", " \t,;:|")
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{a} {b} {mean}"),
        ("#first second value", "{a} {b} {mean} n n"),
        ("", "{a} {b} {mean} {all}"),
        ("w1 w2 mean ratings", "{a} {b} {mean} {all}"),
        ("w1 w2 overall ann bob cy di ed", "{a} {b} {mean} {all}"),
        (
            "WORD1 WORD2 POS TYPE AVG_SCORE AVG_SCORE_0_10 STD SCORES..",
            "{a} {b} N hyp-1 {mean} {tenfold} 0.5 {all}",
        ),
    ],
)
def test_the_mean_is_found_beside_any_number_of_raters(header, row, delimiter):
    benchmark = read(rated(header, row, delimiter))
    assert (benchmark.items, benchmark.ratings()) == (PAIRS, MEANS)


def test_the_mean_may_follow_the_raters_and_be_rounded():
    assert read("a b 1 2 2 1.67\nc d 5 6 3 4.67\ne f 9 9 8 8.67\n").ratings() == [1.67, 4.67, 8.67]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (rated("w1 w2 mean ratings", "{a} {b} {mean} {all}", ",").replace(".", ","), "line 2"),
        (rated("w1 w2 mean sd", "{a} {b} {mean} {all}"), "line 2: there are 7 cells"),
        (rated("w1 w2 mean ratings", "{a} {b} {mean} {all} sic"), "line 2: there are 8 cells"),
        ("w1 w2 mean_a mean_b\na b 1 3\nc d 2 1\ne f 3 4\n", "hold the score"),
        ("tea\tpot\nice cream\tcup\ntea\tsun\n", "in two files, join them.*paste"),
        ("5.75\n3.5\n0.2\n", "in two files, join them.*paste"),
    ],
)
def test_ratings_that_cannot_be_told_are_refused(saved, message):
    with pytest.raises(CtxoptError, match=message):
        read(saved)


@pytest.mark.parametrize(
    "saved",
    [
        "tea:pot:3,5:n:n\ntea:brew:2:n:v\n",
        "tea n pot n 3.5\ntea n brew v 2\n",
        "word1,pos1,word2,pos2,score\ntea,NOUN,pot,NOUN,3.5\ntea,NOUN,brew,VERB,2\n",
    ],
)
def test_each_word_may_have_a_class_of_its_own(saved):
    benchmark = read(saved)
    assert (benchmark.items, benchmark.ratings()) == ([("tea", "pot"), ("tea", "brew")], [3.5, 2])
    assert (benchmark.classes, benchmark.word_classes) == (["N", ""], [("N", "N"), ("N", "V")])


PLURALS = Vectors(
    ["ox", "oxen", "cat", "cats", "plural"], np.float32([[1, 0], [1, 1], [-1, 0], [-1, 1], [0, -1]])
)


@pytest.mark.parametrize(
    ("saved", "kind", "subsets"),
    [
        (": plural\nox oxen cat cats\ncat cats ox oxen\n", None, ["all", "semantic", "plural"]),
        ("ox oxen cat cats\ncat cats ox oxen\n", None, ["all"]),
        ("a,b,c,d\nox,oxen,cat,cats\ncat,cats,ox,oxen\n", None, ["all"]),
        (
            "gram ox oxen cat cats\ngram cat cats ox oxen\n",
            "analogies",
            ["all", "syntactic", "gram"],
        ),
        (
            "ox oxen cat cats gram\ncat cats ox oxen gram\n",
            "analogies",
            ["all", "syntactic", "gram"],
        ),
        (
            "d,c,b,a,note,section\ncats,cat,oxen,ox,x,gram\noxen,ox,cats,cat,,Gram.\n",
            "analogies",
            ["all", "syntactic", "gram"],
        ),
        ("ox\toxen/oxes\ncat\tcats\n", "analogies", ["all"]),
    ],
)
def test_analogies_in_any_layout(saved, kind, subsets):
    scores = ctxopt.evaluate(PLURALS, {"path": write("b.txt", saved), "kind": kind})
    assert [(s.subset, s.score, s.scored) for s in scores] == [(name, 1, 2) for name in subsets]


def test_any_of_a_pairs_answers_is_right():
    path = write("b.txt", "ox\toxen\ncat\tunknown/plural/cats\n")
    (score,) = ctxopt.evaluate(PLURALS, {"path": path, "kind": "analogies"})
    assert (score.score, score.scored, score.total) == (1, 1, 2)


@pytest.mark.parametrize(
    ("saved", "kind", "note"),
    [
        ("a,b,1\nc,d,2\n", None, "read as similarity; words in .* column 3$"),
        ("s a b c d\ns e f g h\n", None, "read as questions;.*also be groups or analogies: --kind"),
        ("a b c d\ne f g h\n", None, "read as analogies;.*also be groups or questions: --kind"),
        ("a b c d\ne f g h\n", "groups", "read as groups; a group a line; 8 words in 2 groups$"),
        (
            "a b\nc d\n",
            "groups",
            "a group a line;.* a word and its category, say so with --columns",
        ),
    ],
)
def test_the_note_names_the_kind_and_what_else_it_might_be(saved, kind, note):
    assert re.search(note, read(saved, kind=kind).note)


@pytest.mark.parametrize(
    ("saved", "kinds"),
    [
        ("tea\tdrink\nrum\tdrink\nox\tanimal\n", "groups or analogies"),
        ("tea, chai\nox, bull, steer\n", "groups"),
        ("1\tthe tea was very good\n0\tthe tea was too cold\n", "labels"),
    ],
)
def test_a_file_that_needs_a_kind_is_told_which(saved, kinds):
    with pytest.raises(CtxoptError, match=f"If it is {kinds}, say so with --kind"):
        read(saved)


def sheet(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


GROUPS = {"drink": ["tea", "iced coffee", "rum"], "animal": ["ox", "cat"], "tool": ["saw", "awl"]}
MEMBERS = [(word, name) for name, words in GROUPS.items() for word in words]


def lines(form, rows):
    return "".join(form.format(*row) + "\n" for row in rows)


def listed(form, delimiter):
    return lines(form, [(name, delimiter.join(words)) for name, words in GROUPS.items()])


@pytest.mark.parametrize(
    "saved",
    [
        listed("{1}", ", "),
        "# my glossary\n\n" + listed("{1}", "\t").upper(),
        listed("{1}", ";") + "tea;rum;iced coffee\nalone\n",
        listed("{1}", " ").replace("iced coffee", "iced_coffee"),
        listed("{0}: {1}", ", "),
        "term,synonym 1,synonym 2\n" + listed("{1},", ","),
        "category\twords\n" + listed("{0}\t{1}", ", "),
        lines("{0}\t{1}", MEMBERS),
        lines("{1},{0}", MEMBERS),
        "Animals and such\n\nword;category\n" + lines("{0};{1}", MEMBERS),
        "id,class,term\n" + lines("7,{1},{0}", MEMBERS),
        sheet([("Word", "Category"), *MEMBERS]),
        "```csv\n" + lines("{0},{1}", MEMBERS).replace("rum,drink", "rum,\uff24rink.") + "```\n",
    ],
    ids=range(13),
)
def test_groups_in_any_layout(saved):
    benchmark = read(saved, "b.xlsx" if isinstance(saved, bytes) else "b.txt", kind="groups")
    found = [{benchmark.items[item][0] for item in group} for group in benchmark.groups]
    assert found == [{"tea", "iced_coffee", "rum"}, {"ox", "cat"}, {"saw", "awl"}]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("tea\nrum\n", "no groups"),
        ("tea, rum\n", "needs two or more groups"),
        (lines("{0},{1}", MEMBERS) + "gin,\n", "line 8: the category is missing"),
        (lines("{0},{1},x", MEMBERS), "--columns WORD,CATEGORY, or use --columns all"),
    ],
)
def test_groups_that_cannot_be_told_are_refused(saved, message):
    with pytest.raises(CtxoptError, match=message):
        read(saved, kind="groups")


def parquet(records):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), saved := io.BytesIO())
    return saved.getvalue()


TEXTS = [("UP", "Good tea, I say"), ("DOWN", "#1 in cold tea"), ("UP", "so good"), ("DOWN", "No")]
RECORDS = [{"text": text, "label": label} for label, text in TEXTS]


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("b.tsv", lines("{0}\t{1}", TEXTS)),
        ("b.tsv", lines("{1}\t{0}", TEXTS)),
        ("b.csv", "id,review,sentiment\n" + lines('7,"{1}",{0}', TEXTS)),
        ("b.csv", "Reviews\n\nText;Label\n" + lines('"{1}";{0}', TEXTS).replace("so ", "so\n")),
        ("b.txt", lines("__label__{0} {1}", TEXTS)),
        ("b.txt", lines("{0} {1}", TEXTS)),
        ("b.tsv", "in\tout\ntext\tlabel\n\t-\n" + lines("{1}\t{0}", TEXTS) + "\t4\n"),
        ("b.tsv", lines("{0}\t{1}", TEXTS).replace("DOWN\tNo", "down.\tNo")),
        ("b.jsonl", "\n".join(map(json.dumps, RECORDS))),
        ("b.json", json.dumps(RECORDS, indent=1)),
        ("b.parquet", parquet(RECORDS)),
        ("b.xlsx", sheet([("label", "text"), *TEXTS])),
    ],
    ids=range(12),
)
def test_labelled_texts_in_any_layout(name, saved):
    benchmark = read(saved, name, kind="labels")
    assert benchmark.classes == ["UP", "DOWN", "UP", "DOWN"]
    expected = ["good tea , i say", "# 1 in cold tea", "so good", "no"]
    assert list(map(" ".join, benchmark.items)) == expected


@pytest.mark.parametrize("last", [1, 2, 5])
@pytest.mark.parametrize("mark", ";|")
def test_a_mark_in_the_last_texts_alone_is_no_delimiter(mark, last):
    rows = [
        f"text {n}{mark * (n >= 12 - last)} on,{'UP' if n % 2 else 'DOWN'}\n" for n in range(12)
    ]
    assert read("".join(rows), "b.csv", kind="labels").classes == ["DOWN", "UP"] * 6


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("label,text\n" + lines("{0},{1}", TEXTS), "line 2: there are 3 cells, not 2"),
        (lines("{1}\t{0}", [*TEXTS, ("", "more tea")]), "line 5: the label is missing"),
        (lines("UP\t{1}", TEXTS), "has 1 labels for 4 texts"),
        (lines("{0}\t{0}\t{1}", TEXTS), "--columns TEXT,LABEL"),
        (
            "1\tgood tea\n0\tbad tea\n1\tfine tea\nNaN\tno tea\n",
            "line 4: 'NaN' stands for a missing",
        ),
        ("id,label\n1,UP\n2,DOWN\n3,UP\n", "have no text"),
        ("__label__a __label__b some tea\n", "line 1: expected one __label__"),
    ],
)
def test_labelled_texts_that_cannot_be_told_are_refused(saved, message):
    with pytest.raises(CtxoptError, match=message):
        read(saved, kind="labels")


@pytest.mark.parametrize(
    ("name", "saved", "message"),
    [
        ("b.jsonl", '{"text": "a", "label": 1}\n{"text": \n', "line 2: expected one JSON array"),
        ("b.json", '[{"text": "a"},\n\n]', "line [13]: expected one JSON array"),
        ("b.json", "[" * 100_000, "nested too deeply"),
        ("b.json", '[["a", 1]]', "record 1 is not an object"),
        ("b.parquet", "text,label\n", "cannot be read as Parquet"),
    ],
    ids=range(5),
)
def test_damaged_records_are_refused(name, saved, message):
    with pytest.raises(CtxoptError, match=message):
        read(saved, name, kind="labels")


def test_the_note_counts_rows_without_a_text_and_labels_of_one_text():
    note = read(lines("{0}\t{1}", [*TEXTS, ("UP", ""), ("DOWNN", "bad tea")]), kind="labels").note
    assert note.endswith("only: 1, such as 'DOWNN'; rows skipped for having no text: 1")


def test_a_title_above_synonym_questions_is_passed_over():
    assert read("Part 1\nbig,large,x,y,z\ngo,leave,x,y,z\n").items[0] == ("big", "large", *"xyz")
