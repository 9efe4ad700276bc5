"""Puts a study's notes and figures where the Optuna dashboard shows them."""

from collections.abc import Sequence
from copy import copy

from optuna import Study

from ctxopt.reporting.figures import study_figures
from ctxopt.reporting.formats import as_markdown, markdown_text
from ctxopt.reporting.summary import Summary
from ctxopt.reporting.tables import summary_tables
from ctxopt.study.definition import BASELINES, RESEEDS, SEARCH
from ctxopt.study.storage.ownership import name_values
from ctxopt.study.storage.stored_study import StoredStudy
from ctxopt.tracking.notes import END_OF_OURS, answer_markdown

FIGURE_PREFIX = "ctxopt-"
_HELPER_CONTENTS = {BASELINES: "the baselines", RESEEDS: "the trainings with fresh seeds"}


def helper_sentence(stage: str, name: str) -> str:
    """Return what a helper study is."""
    return f"This is a helper study. It holds {_HELPER_CONTENTS[stage]} of {name}."


def study_note(summary: Summary) -> list[str]:
    """Return the paragraphs of a main study's note.

    A note outlives a run that is killed, so it leaves it to the banner to say whether one is alive.
    """
    stateless = copy(summary)
    stateless.status = None
    parts = answer_markdown(stateless)
    if summary.status:
        parts.insert(0, "**This study has not finished, so all of its figures may change.**")
    parts.append(
        "The figures of ctxopt are on the *History* page. They show whether a setting helps or "
        "harms, which the dashboard's importances do not."
    )
    if summary.status and summary.status.is_running:
        parts.append("The tables follow when the run ends.")
    else:
        for table in reversed(summary_tables(summary, leave_out=("answers", "versus"))):
            parts += [f"### {table.title}", as_markdown(table), markdown_text(table.caption)]
    warnings = summary.warnings()
    return parts + [markdown_text(each) for each in summary.remarks() if each not in warnings]


def with_our_part(note: str, paragraphs: Sequence[str]) -> str:
    """Return a note with these paragraphs in place of ours, above what the user has added."""
    return "\n\n".join([*paragraphs, END_OF_OURS, note.split(END_OF_OURS)[-1].strip()])


def refresh_dashboard(stored: StoredStudy, summary: Summary) -> None:
    """Store the notes and figures, for a dashboard that is opened without `ctxopt ui`."""
    from optuna_dashboard import save_plotly_graph_object  # it takes seconds to import

    stored.check_still_there()
    main = stored.studies[SEARCH]
    if main.metric_names is None:  # the dashboard's Rename drops them
        name_values(main, list(summary.definition.target_subsets))
    _write_note(main, study_note(summary))
    for stage, study in stored.studies.items():
        if stage != SEARCH:
            _write_note(study, [markdown_text(helper_sentence(stage, stored.name))])
    for name, figure in study_figures(summary).items():
        save_plotly_graph_object(main, figure, graph_object_id=FIGURE_PREFIX + name)


def _write_note(study: Study, paragraphs: list[str]) -> None:
    from optuna_dashboard import get_note, save_note

    present = get_note(study)
    note = with_our_part(present, paragraphs)
    if note != present:
        save_note(study, note)
