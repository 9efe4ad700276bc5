"""Puts a study's note and figures where the Optuna dashboard shows them."""

from optuna_dashboard import get_note, save_note, save_plotly_graph_object

from ctxopt.study.record import SEARCH
from ctxopt.tracking.digest import Digest
from ctxopt.tracking.figures import study_figures
from ctxopt.tracking.formats import as_markdown, markdown_text
from ctxopt.tracking.tables import summary_tables

_OWN_NOTES = "*ctxopt rewrites what is above this line, and keeps what you add below it.*"


def refresh_dashboard(digest: Digest) -> None:
    study = digest.course.record.studies[SEARCH]
    parts = [f"**{markdown_text(answer)}**" for answer in digest.answers()]
    parts.append(
        "The figures of ctxopt are on the *History* page. Prefer its signed effects to the "
        "dashboard's importances, which do not tell harm from help."
    )
    for table in reversed(summary_tables(digest)):
        parts += [f"### {table.title}", as_markdown(table), markdown_text(table.caption)]
    parts += map(markdown_text, digest.remarks())
    users_own = get_note(study).split(_OWN_NOTES)[-1].strip()
    save_note(study, "\n\n".join([*parts, _OWN_NOTES, users_own]))
    for name, figure in study_figures(digest).items():
        save_plotly_graph_object(study, figure, graph_object_id=f"ctxopt-{name}")
