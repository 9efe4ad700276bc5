"""Stored studies as tables and sentences, for the `study` commands."""

from ctxopt.api.studies import list_studies, load_study
from ctxopt.errors import CtxoptError
from ctxopt.reporting.answer_sentences import short_name
from ctxopt.reporting.formats import Cell, Table
from ctxopt.reporting.latex import study_latex
from ctxopt.reporting.sentences import answer_lines, closing_lines
from ctxopt.reporting.summary import Summary
from ctxopt.reporting.tables import comparison_table, named_table, summary_tables, transfer_table
from ctxopt.study.opening import open_study
from ctxopt.study.storage.connection import storage_errors, storage_flags, storage_url

__all__ = [
    "answer_lines",
    "closing_lines",
    "comparison_table",
    "named_table",
    "storage_flags",
    "study_latex",
    "study_list_table",
    "summarise_study",
    "summary_tables",
    "transfer_table",
]


def summarise_study(name: str, storage: str | None) -> Summary:
    """Read a study for its tables."""
    url = storage_url(storage)
    with storage_errors(url):
        return Summary(open_study(url, name).snapshot())


def study_list_table(storage: str | None) -> Table:
    """Return a row for each study. One that cannot be read has the reason in its row."""
    rows: list[list[Cell]] = []
    for name in list_studies(storage=storage):
        try:
            result = load_study(name, storage=storage).result()
        except CtxoptError as error:
            rows.append([name, "unreadable", None, str(error)])
            continue
        state = "finished" if result.finished else "unfinished"
        best = [
            f"{r.target}: {short_name(r.answer.configuration)}" for r in result.results if r.answer
        ]
        rows.append([name, state, result.trainings, "; ".join(best)])
    return Table("", ["study", "state", "trainings", "answer"], rows)
