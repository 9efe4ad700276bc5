"""The figures that every study has, and the table of all figures."""

import textwrap
from collections.abc import Callable

import plotly.graph_objects as go

from ctxopt.evaluation.target import Target
from ctxopt.reporting.bag_figures import bag_effects, lattice, single_bags
from ctxopt.reporting.blend_figures import gain_waterfall
from ctxopt.reporting.sentences import short_name
from ctxopt.reporting.style import BLUE, GREY, MAX_DRAWN_TARGETS, ORANGE, plain, styled
from ctxopt.reporting.summary import Summary
from ctxopt.reporting.window_figures import parameter_effects, window_sizes
from ctxopt.study.definition import RESEEDS, SEARCH, StudyDefinition

_MAX_LABEL = 24


def gains(summary: Summary, target: Target) -> go.Figure | None:
    """Return the held-out scores. The search's bar is the interval of its gain."""
    result = summary.result_for(target)
    if result.interval is None or result.gain is None:
        return None
    above, below = result.interval[1] - result.gain, result.gain - result.interval[0]
    search = go.Scatter(
        x=[result.held_out],
        y=[0],
        text=["the search"],
        error_x={"array": [above], "arrayminus": [below], "color": BLUE},
        marker={"color": BLUE, "size": 12, "symbol": "diamond"},
    )
    baselines = go.Scatter(
        x=list(result.baselines.values()),
        y=list(range(1, len(result.baselines) + 1)),
        text=list(map(plain, result.baselines)),
        marker={"color": GREY, "size": 10},
    )
    figure = go.Figure([search, baselines]).update_layout(showlegend=False)
    figure.update_traces(mode="markers", hovertemplate="%{text}: %{x:.3f}<extra></extra>")
    figure.add_vline(result.comparator, line={"dash": "dot", "color": ORANGE, "width": 2})
    labels = ["the search", *map(_label, result.baselines)]
    figure.update_xaxes(title="held-out score").update_yaxes(
        tickvals=list(range(len(labels))), ticktext=labels, range=[len(labels) - 0.5, -0.5]
    )
    figure.update_yaxes(zeroline=False)
    title = f"Against the baselines, for {target.name}"
    subtitle = (
        f"The search has {result.gain:+.3f} on the baseline that its folds chose (dotted): "
        f"{result.verdict}. Its bar is a 95% interval."
    )
    return styled(figure, title, subtitle, 200 + 32 * len(result.baselines))


def _label(name: str) -> str:
    """Return a baseline's name, folded so that it leaves room for the plot."""
    return "<br>".join(map(plain, textwrap.wrap(short_name(name), _MAX_LABEL)))


def score_against_time(summary: Summary, target: Target) -> go.Figure | None:
    """Return each trial's score against its seconds."""
    originals = [trial for trial in summary.snapshot.trials if not trial.measurement.copy_of]
    trials = [
        each for each in originals if each.stage != RESEEDS and each.score(target) is not None
    ]
    if not trials:
        return None
    own = summary.definition.searched_baselines.values()
    baselines = [trial for trial in trials if trial.stage != SEARCH or trial.configuration in own]
    answer = summary.result_for(target).answer
    best = [each for each in trials if answer and each.configuration.text == answer.configuration]
    groups = [
        ("search", [trial for trial in trials if trial not in baselines], BLUE, "circle-open", 7),
        ("baseline", baselines, "#222", "square", 8),
        ("answer", best, ORANGE, "star", 16),
    ]
    figure = go.Figure()
    for name, group, colour, symbol, size in groups:
        figure.add_scatter(
            x=[trial.measurement.seconds for trial in group],
            y=[trial.score(target) for trial in group],
            text=[plain(short_name(trial.configuration.text)) for trial in group],
            hovertemplate="%{text}: %{y:.3f} in %{x:.1f} s<extra></extra>",
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": size},
            name=name,
        )
    figure.update_xaxes(title="seconds of training", rangemode="tozero")
    figure.update_yaxes(title="score on all items")
    return styled(figure, f"Score and training time, for {target.name}", "Each point is a trial.")


# A function returns None if there is nothing to show.
_STUDY_FIGURES: dict[str, Callable[[Summary], go.Figure | None]] = {
    "single-bags": single_bags,
    "effects": bag_effects,
}
_TARGET_FIGURES: dict[str, Callable[[Summary, Target], go.Figure | None]] = {
    "gains": gains,
    "steps": gain_waterfall,
    "lattice": lattice,
    "parameters": parameter_effects,
    "windows": window_sizes,
    "time": score_against_time,
}


def figure_ids(definition: StudyDefinition) -> dict[str, tuple[str, Target | None]]:
    """Return the id of each figure that a study can have, in order, with its name and target."""
    ids: dict[str, tuple[str, Target | None]] = {}
    own = definition.space.figures
    for name in (*own, "time") if "gains" in own else ("gains", *own, "time"):
        if name in _STUDY_FIGURES:
            ids[name] = name, None
            continue
        for number, target in enumerate(definition.targets[:MAX_DRAWN_TARGETS]):
            # With the ids of release 0.2, its figures in the dashboard are replaced.
            ids[f"{name}-{number}" if number or name == "lattice" else name] = name, target
    return ids


def study_figures(summary: Summary) -> dict[str, go.Figure]:
    """Return the figures that have something to show, each under an id that stays the same."""
    figures = {}
    for key, (name, target) in figure_ids(summary.definition).items():
        figure = _TARGET_FIGURES[name](summary, target) if target else _STUDY_FIGURES[name](summary)
        if figure is not None:
            figures[key] = figure
    return figures
