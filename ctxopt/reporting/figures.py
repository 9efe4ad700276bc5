"""The figures that every study has, and the table of all figures."""

import re
import textwrap
from collections.abc import Callable

import plotly.graph_objects as go

from ctxopt.evaluation.target import Target
from ctxopt.ingredients.pretrained import Pretrained, WholeSource
from ctxopt.reporting.answer_sentences import other_baselines, short_name
from ctxopt.reporting.bag_figures import bag_effects, lattice, single_bags
from ctxopt.reporting.blend_figures import gain_waterfall
from ctxopt.reporting.style import (
    BLUE,
    GREEN,
    GREY,
    MAX_DRAWN_TARGETS,
    ORANGE,
    RED,
    Plot,
    axis,
    for_target,
    plain,
    points,
    styled,
)
from ctxopt.reporting.summary import Summary
from ctxopt.reporting.window_figures import parameter_effects, window_sizes
from ctxopt.study.answer import MIN_COVERAGE_SHARE
from ctxopt.study.definition import RESEEDS, SEARCH, StudyDefinition
from ctxopt.study.procedures import best_trial
from ctxopt.study.results import BELOW_BASELINE, GAIN_SHOWN, NO_GAIN_SHOWN

_MAX_LABEL = 22
_ROW_LINES, _LABEL_LINES = 3, 18  # of text that fit beside one row, and beside the highest plot
_SOURCE_OWNER = re.compile(rf"^({WholeSource.prefix}|{Pretrained.prefix})\S*/(?=\S)")  # or folder
_VERDICT_MARKS = {
    GAIN_SHOWN: ("clearly better", GREEN, "diamond"),
    NO_GAIN_SHOWN: ("no clear difference", GREY, "circle"),
    BELOW_BASELINE: ("clearly worse", RED, "square"),
}


def gains(summary: Summary, target: Target) -> Plot | None:
    """Return the answer's lead over each baseline on held-out items, with its interval."""
    answer = summary.result_for(target).answer
    rivals = other_baselines(answer) if answer else {}
    if not (answer and rivals):
        return None
    rows = sorted(rivals.items(), key=lambda row: -row[1].gain)
    traces = []
    for verdict, mark in _VERDICT_MARKS.items():
        found = {number: row for number, (_, row) in enumerate(rows) if row.verdict == verdict}
        bars = {
            "array": [versus.interval[1] - versus.gain for versus in found.values()],
            "arrayminus": [versus.gain - versus.interval[0] for versus in found.values()],
            "color": mark[1],
        }
        trace = points(
            *mark,
            size=10,
            x=[versus.gain for versus in found.values()],
            y=list(found),
            error_x=bars,
            mode="markers+text",
            text=[f"{versus.gain:+.3f}" for versus in found.values()],
            textposition="top center",
            cliponaxis=False,
            hovertext=[plain(rows[number][0]) for number in found],
            hoverinfo="text",
        )
        if found:
            traces.append(trace)
    subject = "The best so far" if answer.provisional else "The answer"
    return styled(
        traces,
        for_target("The answer against each baseline", target),
        f"{subject} has a held-out score of {answer.held_out:.3f}. Right of 0 it beats the "
        "baseline. Each bar is a 95% interval.",
        230 + 44 * len(rows),
        xaxis=axis("the answer's lead", rangemode="tozero", zerolinecolor="#bbb"),
        yaxis=axis(
            tickvals=list(range(len(rows))),
            ticktext=[_label(name, len(rows)) for name, _ in rows],
            range=[len(rows) - 0.5, -0.7],
            zeroline=False,
        ),
        showlegend=True,
    )


def _label(name: str, rows: int) -> str:
    """Return a baseline's name, folded and shortened to fit one of so many rows of a plot."""
    most_lines = min(max(_LABEL_LINES // rows, 1), _ROW_LINES)
    text = _SOURCE_OWNER.sub(r"\1", short_name(name))
    lines = textwrap.wrap(text, _MAX_LABEL)
    if len(lines) > most_lines:  # Such names differ at their start and at their end.
        half = (most_lines * _MAX_LABEL - 1) // 2
        if len(text) > 2 * half:
            text = f"{text[:half]}…{text[-half:]}"
        lines = [text[start : start + _MAX_LABEL] for start in range(0, len(text), _MAX_LABEL)]
    return "<br>".join(map(plain, lines))


def score_against_time(summary: Summary, target: Target) -> Plot | None:
    """Return each trial's score against its seconds."""
    originals = [trial for trial in summary.snapshot.trials if not trial.measurement.copy_of]
    trials = [
        each for each in originals if each.stage != RESEEDS and each.score(target) is not None
    ]
    if not trials:
        return None
    own = summary.definition.searched_baselines.values()
    baselines = {trial for trial in trials if trial.stage != SEARCH or trial.configuration in own}
    answer = summary.result_for(target).answer
    chosen = [each for each in trials if answer and each.configuration.text == answer.configuration]
    highest = best_trial(summary.snapshot.trials_in(SEARCH), lambda trial: trial.score(target))
    groups = [
        ("search", [trial for trial in trials if trial not in baselines], BLUE, "circle-open", 7),
        ("baseline", [trial for trial in trials if trial in baselines], "#222", "square", 8),
        ("highest trial", [highest] if highest else [], RED, "circle-open", 20),
        ("answer", chosen, ORANGE, "star", 16),
    ]
    traces = [
        points(
            name,
            colour,
            symbol,
            size,
            x=[trial.measurement.seconds for trial in group],
            y=[trial.score(target) for trial in group],
            text=[plain(short_name(trial.configuration.text)) for trial in group],
            hovertemplate="%{text}: %{y:.3f} in %{x:.1f} s<extra></extra>",
        )
        for name, group, colour, symbol, size in groups
    ]
    return styled(
        traces,
        for_target("Score and training time", target),
        f"Each point is a trial. {best_trial_text(summary, target)}".strip(),
        xaxis=axis("seconds of training", rangemode="tozero"),
        yaxis=axis("score on all items"),
    )


def best_trial_text(summary: Summary, target: Target) -> str:
    """Return how the trial that Optuna calls the best stands to the answer, if there are both."""
    answer = summary.result_for(target).answer
    highest = best_trial(summary.snapshot.trials_in(SEARCH), lambda trial: trial.score(target))
    if answer is None or answer.score is None or highest is None:
        return ""
    score = highest.score(target) or 0.0
    name = "Optuna's Best Trial" if len(summary.definition.targets) == 1 else "The highest trial"
    start = f"{name} scores {score:.3f} on all items"
    if highest.configuration.text == answer.configuration:
        return f"{start}, and is the answer."
    if round(answer.score, 3) == round(score, 3):
        return f"{start}, as the answer does."
    if answer.score > score:
        reason = "The answer is a baseline, which Optuna keeps in a helper study."
    elif highest.covered_items(target) < MIN_COVERAGE_SHARE * (answer.covered or 0):
        reason = "That trial lacks too many words to be the answer."
    else:
        reason = "The highest of many scores is partly luck, and that lead is not enough to trust."
    return f"{start}, and the answer {answer.score:.3f}. {reason}"


# A function returns None if there is nothing to show.
_STUDY_FIGURES: dict[str, Callable[[Summary], Plot | None]] = {
    "single-bags": single_bags,
    "effects": bag_effects,
}
_TARGET_FIGURES: dict[str, Callable[[Summary, Target], Plot | None]] = {
    "gains": gains,
    "steps": gain_waterfall,
    "lattice": lattice,
    "parameters": parameter_effects,
    "windows": window_sizes,
    "time": score_against_time,
}


def _figure_ids(definition: StudyDefinition) -> dict[str, tuple[str, Target | None]]:
    """Return the id of each figure that a study can have, in order, with its name and target."""
    ids: dict[str, tuple[str, Target | None]] = {}
    for name in dict.fromkeys(["gains", *definition.space.figures, "time"]):
        if name in _STUDY_FIGURES:
            ids[name] = name, None
            continue
        for number, target in enumerate(definition.targets[:MAX_DRAWN_TARGETS]):
            # With the ids of release 0.2, its figures in the dashboard are replaced.
            ids[f"{name}-{number}" if number or name == "lattice" else name] = name, target
    return ids


def study_figures(summary: Summary) -> dict[str, go.Figure]:
    """Return the `study_plots` as Plotly's objects."""
    return {key: go.Figure(plot) for key, plot in study_plots(summary).items()}


def study_plots(summary: Summary) -> dict[str, Plot]:
    """Return the figures that have something to show, each under an id that stays the same."""
    figures = {}
    for key, (name, target) in _figure_ids(summary.definition).items():
        figure = _TARGET_FIGURES[name](summary, target) if target else _STUDY_FIGURES[name](summary)
        if figure is not None:
            figures[key] = figure
    return figures
