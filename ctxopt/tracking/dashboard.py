"""Puts a study's note and figures where the Optuna dashboard shows them."""

from optuna import Study
from optuna_dashboard import get_note, save_note, save_plotly_graph_object

from ctxopt.reporting.figures import study_figures
from ctxopt.reporting.formats import as_markdown, markdown_text
from ctxopt.reporting.sentences import answer_paragraphs, caveats
from ctxopt.reporting.summary import Summary
from ctxopt.reporting.tables import summary_tables
from ctxopt.study.storage.ownership import name_values

_END_OF_OURS = "*ctxopt rewrites what is above this line, and keeps what you add below it.*"


def refresh_dashboard(study: Study, summary: Summary) -> None:
    """Write the note and the figures into a study's main Optuna study."""
    if study.metric_names is None:  # the dashboard's Rename drops them
        name_values(study, list(summary.definition.target_subsets))
    parts = [f"**{markdown_text(text)}**" for text in answer_paragraphs(summary.result)]
    parts += map(markdown_text, caveats(summary.result))
    parts.append(
        "The figures of ctxopt are on the *History* page. Prefer its signed effects to the "
        "dashboard's importances, which do not tell harm from help."
    )
    for table in reversed(summary_tables(summary)):
        parts += [f"### {table.title}", as_markdown(table), markdown_text(table.caption)]
    parts += map(markdown_text, summary.remarks())
    users_part = get_note(study).split(_END_OF_OURS)[-1].strip()
    save_note(study, "\n\n".join([*parts, _END_OF_OURS, users_part]))
    for name, figure in study_figures(summary).items():
        save_plotly_graph_object(study, figure, graph_object_id=f"ctxopt-{name}")
