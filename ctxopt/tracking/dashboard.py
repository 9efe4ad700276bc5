"""Puts a study's notes and figures where the Optuna dashboard shows them."""

from optuna import Study

from ctxopt.reporting.figures import study_figures
from ctxopt.reporting.formats import as_markdown, markdown_text
from ctxopt.reporting.summary import Summary
from ctxopt.reporting.tables import summary_tables
from ctxopt.study.definition import BASELINES, RESEEDS, SEARCH
from ctxopt.study.storage.ownership import name_values
from ctxopt.study.storage.stored_study import StoredStudy
from ctxopt.tracking.notes import END_OF_OURS, answer_markdown

_HELPER_CONTENTS = {BASELINES: "the baselines", RESEEDS: "the trainings with fresh seeds"}


def helper_sentence(stage: str, name: str) -> str:
    """Return what a helper study is."""
    return f"This is a helper study. It holds {_HELPER_CONTENTS[stage]} of {name}."


def refresh_dashboard(stored: StoredStudy, summary: Summary) -> None:
    """Write the note and the figures into a study's main Optuna study, and a note into the rest."""
    from optuna_dashboard import save_plotly_graph_object  # it takes seconds to import

    stored.check_still_there()
    main = stored.studies[SEARCH]
    if main.metric_names is None:  # the dashboard's Rename drops them
        name_values(main, list(summary.definition.target_subsets))
    parts = answer_markdown(summary)
    parts.append(
        "The figures of ctxopt are on the *History* page. Prefer its signed effects to the "
        "dashboard's importances, which do not tell harm from help."
    )
    for table in reversed(summary_tables(summary)):
        parts += [f"### {table.title}", as_markdown(table), markdown_text(table.caption)]
    _write_note(main, [*parts, *map(markdown_text, summary.remarks())])
    for stage, study in stored.studies.items():
        if stage != SEARCH:
            _write_note(study, [markdown_text(helper_sentence(stage, stored.name))])
    for name, figure in study_figures(summary).items():
        save_plotly_graph_object(main, figure, graph_object_id=f"ctxopt-{name}")


def _write_note(study: Study, paragraphs: list[str]) -> None:
    from optuna_dashboard import get_note, save_note

    present = get_note(study)
    note = "\n\n".join([*paragraphs, END_OF_OURS, present.split(END_OF_OURS)[-1].strip()])
    if note != present:
        save_note(study, note)
