"""Edits what the Optuna dashboard's server tells its page about a study of ours.

The note and the figures are made afresh, so they follow a live run and survive a Rename, also in a
storage that cannot be written.
"""

import json
from contextlib import suppress
from typing import Any

from ctxopt.errors import CtxoptError
from ctxopt.reporting.figures import study_plots
from ctxopt.reporting.formats import markdown_text
from ctxopt.reporting.summary import Summary
from ctxopt.study.definition import SEARCH
from ctxopt.study.settings import StudySettings
from ctxopt.study.storage.snapshot import Snapshot
from ctxopt.tracking.dashboard import FIGURE_PREFIX, helper_sentence, study_note, with_our_part

Reply = dict[str, Any]


def hide_records(study: Reply) -> None:
    """Drop the attributes in which ctxopt keeps a study, which are not meant to be read."""
    shown = [each for each in study["user_attrs"] if not each["key"].startswith("ctxopt:")]
    study["user_attrs"] = shown


def edit_study(study: Reply, summary: Summary, stage: str) -> None:
    """Bring the reply about one stage's Optuna study up to date."""
    study["objective_names"] = list(summary.definition.target_subsets)
    for trial in (*study["trials"], *study["best_trials"]):
        _complete_contexts(trial, summary.definition.settings)
    if stage != SEARCH:
        paragraphs = [markdown_text(helper_sentence(stage, summary.result.name))]
    else:
        paragraphs = study_note(summary)
        _replace_figures(study, summary)
        # Analytics opens on the first parameters by name, and can draw nothing of a constant.
        varied = varied_parameters(summary.snapshot)
        for key in ("union_search_space", "intersection_search_space"):
            study[key] = [each for each in study[key] if each["name"] in varied]
    study["note"]["body"] = with_our_part(study["note"]["body"], paragraphs)


def varied_parameters(snapshot: Snapshot) -> set[str]:
    """Return the parameters that have had more than one value in the search."""
    tried = {item for trial in snapshot.trials_in(SEARCH) for item in trial.params.items()}
    last = dict(tried)
    return {name for name, value in tried if value != last[name]}


def _replace_figures(study: Reply, summary: Summary) -> None:
    ours = [
        {"id": FIGURE_PREFIX + name, "graph_object": json.dumps(plot)}
        for name, plot in study_plots(summary).items()
    ]
    stored = study["plotly_graph_objects"]
    users = [each for each in stored if not each["id"].startswith(FIGURE_PREFIX)]
    study["plotly_graph_objects"] = ours + users


def _complete_contexts(trial: Reply, settings: StudySettings) -> None:
    """Write all of a trial's settings into `contexts`, so that this text alone trains the same."""
    attributes = {each["key"]: each["value"] for each in trial["user_attrs"]}
    with suppress(KeyError, ValueError, CtxoptError):  # the trial is empty, or none of ours
        own = json.loads(attributes.pop("training", "{}"))
        configuration = settings.configuration(attributes["contexts"]).with_settings(own)
        attributes["contexts"] = configuration.completed(settings).text
        trial["user_attrs"] = [{"key": key, "value": value} for key, value in attributes.items()]
