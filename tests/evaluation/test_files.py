import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxopt import CtxoptError
from ctxopt.evaluation.loading import BenchmarkFile, read_benchmark
from helpers import write

PAIRS = [("NA", "null"), ("ice cream", "café"), ("old", "new"), ("old", "new")]
SCORES = [1.5, 7.0, 0.25, 3.0]
PLAIN = "NA\tnull\t1.5\nice cream\tcafé\t7\nold\tnew\t0.25\nold\tnew\t3\n"
HEADED = "word1\tword2\tscore\n" + PLAIN


def read(content, name="b.txt", **options):
    return read_benchmark(write(name, content), BenchmarkFile(path=name, **options))


def with_columns(header, row):
    lines = [
        row.format(n=n, a=a, b=b, s=s)
        for n, ((a, b), s) in enumerate(zip(PAIRS, SCORES, strict=True))
    ]
    return "\n".join([header, *lines])


@pytest.mark.parametrize(
    "saved",
    [
        PLAIN,
        HEADED,
        "\ufeff" + HEADED.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        HEADED.replace("\t", ","),
        HEADED.replace("\t", " , "),
        HEADED.replace("\t", ", ").replace("word", "Word "),
        "sep=;\n" + HEADED.replace("\t", ";").replace(".", ","),
        PLAIN.replace("\t", " ").replace("ice cream", '"ice cream"'),
        "My ratings\n\n" + HEADED,
        "My ratings\t\t\nMade\ttoday\n\t\t\n" + HEADED + "\t\t\n",
        '# a "comment\n' + PLAIN,
        HEADED.replace("0.25\n", "0.25\nword1\tword2\tscore\n"),
        with_columns(",first,second,value", "{n},{a},{b},{s}"),
        with_columns("0,1,2", "{a},{b},{s}"),
        with_columns("id,word1,word2,score,note", "p{n},{a},{b},{s}"),
        with_columns("score,left,right", "{s},{a},{b}"),
        with_columns("Word1,Word2,1,2,Average Score", "{a},{b},9,{n},{s}"),
        with_columns("w1,w2,rater 1 score,mean,SD (mean)", "{a},{b},{n},{s},0.3"),
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(saved):
    benchmark = read(saved)
    assert (benchmark.items, benchmark.ratings()) == (PAIRS, SCORES)


def test_a_line_break_in_a_quoted_cell_parts_its_words():
    assert read('"ice\ncream",b,1\nc,d,2\n').items[0] == ("ice\ncream", "b")


def test_a_spreadsheet():
    book = openpyxl.Workbook()
    for row in [
        ["Ratings"],
        [],
        ["a", "b", "rating"],
        *([*p, s] for p, s in zip(PAIRS, SCORES, strict=True)),
    ]:
        book.active.append(row)
    book.save(saved := io.BytesIO())
    benchmark = read(saved.getvalue(), "b.xlsx")
    assert (benchmark.items, benchmark.ratings()) == (PAIRS, SCORES)


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (with_columns("a,b,ann,bob", "{a},{b},{n},{s}"), "hold the score.*3 ann, 4 bob.*--columns"),
        (with_columns("", "{a},{b},{n},{s}"), "hold the score"),
        (with_columns("", "p{n},{a},{b},{s}"), "hold the two words"),
        ("a,b,5\nc,d,6\ne,f,7\ng,h,1,5\ni,j,2\nk,l,2\n", "hold the score"),
        ("w1,w2,score\na,b,5\nc,d,1,5\n", "line 3: there are 4 cells under a header of 3"),
        (PLAIN.replace("1.5", "n/a"), "line 1: the score 'n/a' is not a number"),
        (PLAIN.replace("1.5", "about 1.5"), "line 1: the score 'about 1.5' is not a number"),
        (HEADED.replace("1.5", "inf"), "line 2: the score 'inf' is not a number"),
        ("\tb\t1\tSYNONYMS\n\td\t2\tNONE\n", "hold the two words"),
        (PLAIN.replace("\t1.5", ""), "line 1: the score is missing"),
        (PLAIN.replace("\t7", "\t1,234"), "line 2: the score '1,234' has a comma"),
        (PLAIN + 'x\t"y\t1\nz\tw\t2\n', "line 5: a quoted cell is not closed"),
        (PLAIN.encode("utf-16"), "not utf-8 text"),
        ("a b\nc d\n", "has no scores"),
        ("", "no row of two words and a score"),
    ],
)
def test_what_is_ambiguous_or_damaged_is_explained(saved, message):
    with pytest.raises(CtxoptError, match=message):
        read(saved)


@pytest.mark.parametrize("columns", ["a,b,BOB", "1, 2, 4"])
def test_columns_can_be_named(columns):
    benchmark = read(with_columns("a,b,ann,bob", "{a},{b},{n},{s}"), columns=columns)
    assert benchmark.ratings() == SCORES
    assert "score in column 4 (bob)" in benchmark.note


@pytest.mark.parametrize(
    ("saved", "classes"),
    [
        ("a\tb\tV\t1\tSYNONYMS\nc\td\tnoun\t2\n", ["V", "N"]),
        ("w1,w2,score,class\na,b,1,drug\nc,d,2\n", ["drug", ""]),
        ("a-j b-j 1\nc-n d-v 2\n", ["A", ""]),
    ],
)
def test_classes(saved, classes):
    benchmark = read(saved)
    assert (benchmark.items, benchmark.classes) == ([("a", "b"), ("c", "d")], classes)


CELLS = st.text("abcé ,;\"|'", min_size=1, max_size=6).map(lambda text: f"x{text}x")


@given(
    st.lists(st.tuples(CELLS, CELLS, st.floats(-9, 9)), min_size=1, max_size=8),
    st.sampled_from("\t,;"),
    st.booleans(),
)
def test_any_table_that_the_csv_module_writes_reads_back(rows, delimiter, header):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(
        [("word1", "word2", "score")] * header + rows
    )
    benchmark = read(text.getvalue())
    assert [(*pair, s) for pair, s in zip(benchmark.items, benchmark.scores, strict=True)] == rows


def test_both_layouts_of_synonym_questions_give_the_same():
    write("t.ans", "1\t(a,a,4)\tc\n\n2\t(a,a,4)\ta\n")
    questions = (
        "1.\tbig A\na.\tx\nb.\ty\nc.\tlarge\nd.\tz\n\n2.\tgo\na.\tleave\nb.\tx\nc.\ty\nd.\tz\n"
    )
    for benchmark in (read(questions, "t.qst"), read("big large x y z A\ngo leave x y z\n")):
        assert benchmark.items == [("big", "large", "x", "y", "z"), ("go", "leave", "x", "y", "z")]
        assert benchmark.classes == ["A", ""]
        assert benchmark.classified({"go": "VERB", "x": "NOUN", "leave": "VERB"}.get).classes == [
            "A",
            "V",
        ]
