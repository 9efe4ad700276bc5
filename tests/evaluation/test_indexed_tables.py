"""Benchmarks that pandas or R saved with their row numbers."""

import pytest

from ctxopt import CtxoptError
from ctxopt.evaluation.loading import BenchmarkFile, read_benchmark
from helpers import write


def read(text, **options):
    return read_benchmark(write("b.csv", text), BenchmarkFile(path="b.csv", **options))


@pytest.mark.parametrize(
    "saved",
    [
        ",word1,word2,score\n0,tea,pot,7.5\n1,ox,cat,2\n2,a,b,3\n3,,,\n",
        ",Wort,Partner,Wert\n0,tea,pot,7.5\n1,,,\n7,ox,cat,2\n3,a,b,3\n",
        ";x;y;z\n0;;;\n1;tea;pot;7,5\n2;ox;cat;2\n3;a;b;3\n",
        "0\ttea\tpot\t7.5\n1\t\t\t\n2\tox\tcat\t2\n3\ta\tb\t3\n4\t\t\t\n",
        ",Unnamed: 0,w1,w2,sim\n0,0,tea,pot,7.5\n1,1,ox,cat,2\n2,2,a,b,3\n3,3,,,\n",
        '"","a","b","c"\n"1","tea","pot",7.5\n"2","ox","cat",2\n"3","a","b",3\n"4",NA,NA,NA\n',
        '"w1" "w2" "sim"\n"1" "tea" "pot" 7.5\n"2" "ox" "cat" 2\n"3" NA NA NA\n"4" "a" "b" 3\n',
        "Survey\n\nid,w1,w2,score\n11,tea,pot,7.5\n12,ox,cat,2\n15,a,b,3\n16,,,\n",
    ],
)
def test_a_row_that_has_only_its_number_is_empty(saved):
    benchmark = read(saved)
    assert benchmark.items == [("tea", "pot"), ("ox", "cat"), ("a", "b")]
    assert benchmark.ratings() == [7.5, 2, 3]


@pytest.mark.parametrize(
    "saved", ["score,w1,w2\n7,tea,pot\n2,ox,cat\n4,,\n", ",w1,w2,score\n0,a,b,1\n1,c,d,2\n2,,,3\n"]
)
def test_a_row_that_has_only_a_score_is_refused(saved):
    with pytest.raises(CtxoptError, match="line 4: a word is missing"):
        read(saved)


QUESTIONS = [("ox", "oxen", "cat", "cats"), ("cat", "cats", "ox", "oxen")] * 2


@pytest.mark.parametrize("kind", [None, "analogies"])
@pytest.mark.parametrize(
    ("header", "row", "section"),
    [
        (",type,word1,word2,word3,target", "{n},plural,{words}", "plural"),
        ("row_id,Category,Word 1,Word 2,Word 3,Word 4", "{n}0,: plural,{words}", "plural"),
        ("Unnamed: 0,w1,w2,w3,answer,relation,year", "{n},{words},plural,1999", "plural"),
        ("type,word_a,word_b,word_c,word_d", "plural,{words}", "plural"),
        (",Art,eins,zwei,drei,vier", "{n},plural,{words}", "plural"),
        ("", "{n},{words},plural", "plural"),
        (",un,deux,trois,quatre", "{n},{words}", ""),
        (",0,1,2,3", "{n},{words}", ""),
    ],
)
def test_analogies_may_have_an_index_and_sections(header, row, section, kind):
    rows = [row.format(n=n, words=",".join(words)) for n, words in enumerate(QUESTIONS)]
    benchmark = read("\n".join([header, *rows]), kind=kind)
    assert (benchmark.kind, benchmark.items) == ("analogy", QUESTIONS)
    assert benchmark.classes == [section] * 4


@pytest.mark.parametrize(
    "saved",
    [
        ",Wort,richtig,x,y,z\n0,big,large,a,b,c\n1,go,leave,d,e,f\n2,,,,,\n",
        "word,answer,wrong 1,wrong 2,wrong 3\nbig,large,a,b,c\ngo,leave,d,e,f\n",
        "question,foil1,foil2,foil3,foil4,answer\nbig,a,large,b,c,large\ngo,d,e,f,leave,leave",
        "word,A,B,C,D,correct\nbig,large,a,b,c,A\ngo,d,e,leave,f,C\n",
    ],
)
def test_the_header_of_synonym_questions_is_no_question(saved):
    assert read(saved).items == [("big", "large", *"abc"), ("go", "leave", *"def")]


def test_a_row_that_opens_with_a_spreadsheets_error_is_no_comment():
    assert read("# mine\n#NAME?,b,1\nc,d,2\n").items == [("#NAME?", "b"), ("c", "d")]


def test_a_section_does_not_stand_in_for_a_missing_column_of_words():
    with pytest.raises(CtxoptError, match="needs four columns of words"):
        read(",type,word2,word3,target\n0,s,b,c,d\n1,s,f,g,h\n")


@pytest.mark.parametrize("columns", [None, "word,category"])
def test_groups_may_have_an_index_with_gaps(columns):
    saved = ",word,category\n0,tea,drink\n3,rum,drink\n4,,\n5,ox,animal\n9,cat,animal\n"
    assert "4 words in 2 groups" in read(saved, kind="groups", columns=columns).note
