"""A study's table for a paper, and what a notebook shows."""

import subprocess
import sys

import optuna
import pytest

import ctxopt
from ctxopt.evaluation.kinds import KINDS
from ctxopt.reporting.score_table import MEASURES, Entry, Row, ScoreTable
from ctxopt.reporting.systems import system_table
from helpers import SMALL, finish, new_study, run, snapshot, summary, typeset

MARKS = {"gain shown": "↓", "no gain shown": "", "below the baseline": "↑"}


def column(table):
    return {row.name: row.entries[0] for row in table.rows}


def test_the_figures_and_marks_are_those_of_the_result(odd):
    answer = odd.result().results[0].answer
    entries = column(system_table(summary(odd), names={name: name for name in answer.versus}))
    for name, versus in answer.versus.items():
        assert entries[name][:3] == (
            versus.held_out,
            versus.held_out_interval,
            MARKS[versus.verdict],
        )
    assert entries["bow"].mark == "↓"
    assert [name for name, entry in entries.items() if entry.is_bold] == [answer.source]
    assert entries[answer.source][:3] == (answer.held_out, answer.interval, "")

    against = system_table(summary(odd), "bow:2")
    assert (column(against)["search"].mark, column(against)["bow:2"].mark) == ("↑", "")
    assert "above or below that of bow:2" in against.caption


@pytest.mark.parametrize("options", ["", "twocolumn"])
def test_latex_sets_it_with_any_names(odd, options):
    page = typeset(odd.latex(names={"search": "R&D_1 at 5% #{$~^\\} α é"}), options)
    assert "R&D 1 at 5% #" in page and "+<b>V</b> 5%" in page
    assert f"{odd.result().results[0].held_out:.3f}" in page


@pytest.mark.parametrize("options", ["", "twocolumn"])
@pytest.mark.parametrize("count", [1, 2, 7])
def test_long_names_and_many_targets_fit_the_page(options, count):
    entries = [Entry(-0.5, (-0.75, -0.25), "↑", is_bold=True)] * count
    names = ["[a", "*b", "amod+conjll+conjlr+obj+prep+subj+comp", "a" * 60] if count > 1 else ["*b"]
    targets = [f"a_benchmark_with_a_long_name {number}" for number in range(count)]
    table = ScoreTable("é&", targets, [Row(name, entries) for name in names], "A\n\ncaption.")
    assert typeset(table.latex(), options).count("0.750") == count * len(names)


def test_the_command_prints_one_table_and_the_others_on_request(odd):
    assert run("study show windows --latex") == ctxopt.load_study("windows").latex()
    assert run("study show windows --latex").count(r"\caption") == 1
    assert run("study show windows --latex --table all").count(r"\caption") > 4
    assert "same held-out items" in typeset(odd.latex("baselines"))


def test_wrong_names_are_refused(odd):
    with pytest.raises(ctxopt.CtxoptError, match=r"Unknown system 'bow2'.*Did you mean 'bow:2'"):
        odd.latex(against="bow2")
    with pytest.raises(ctxopt.CtxoptError, match="Unknown system or target 'serch'"):
        odd.latex(names={"serch": "ours"})
    with pytest.raises(ctxopt.CtxoptError, match="Leave out --table"):
        odd.latex("winners", against="bow:2")


def test_the_scores_of_deleted_trials_stay_without_intervals(odd):
    before = column(system_table(summary(odd)))
    optuna.delete_study(study_name=f"{odd.name}-baselines", storage=odd._url)
    after = column(system_table(summary(odd)))
    assert after["bow:2"] == Entry(before["bow:2"].score) and after["search"] == before["search"]


def test_a_study_that_is_unfinished_or_holds_nothing_out_says_so(planted):
    study = new_study(
        planted, SMALL | {"objective": lambda vectors: len(vectors), "targets": "all"}
    )
    with pytest.raises(ctxopt.CtxoptError, match="no scores yet"):
        study.latex()
    assert "This study is not started" in study._repr_html_()
    finish(study, max_trials=1)
    assert "Provisional" in study.latex() and "no score for all pooled bags and" in study.latex()
    finish(study)
    table = system_table(summary(study))
    assert "Nothing was held out" in table.caption and "interval" not in table.caption
    assert [row.name for row in table.rows] == ["bow:2", "all pooled bags", "search"]


def test_every_kind_of_benchmark_has_a_measure():
    assert MEASURES.keys() == KINDS.keys()


def test_a_notebook_shows_names_as_text(odd):
    model = odd.model()
    assert odd.result() == snapshot(odd).result
    for shown in (odd, odd.result(), model):
        html = shown._repr_html_()
        assert "+&lt;b&gt;V&lt;/b&gt;" in html and "obj+prep" in html
        assert "<script" not in html and "<b>V" not in html
    model.save("m")
    script = (
        "import sys, ctxopt; assert '<table>' in ctxopt.load('m')._repr_html_();"
        "assert not {'optuna', 'mlflow', 'sqlalchemy', 'plotly', 'pandas', 'torch'}"
        " & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
