"""The figures that every study has, and the table of all figures."""

from collections.abc import Callable

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from ctxopt.reporting.bag_figures import bag_effects, lattices, single_bags
from ctxopt.reporting.blend_figures import gain_waterfalls
from ctxopt.reporting.sentences import short_name
from ctxopt.reporting.style import BLUE, GREY, ORANGE, plain, styled
from ctxopt.reporting.summary import Summary
from ctxopt.reporting.window_figures import window_sizes
from ctxopt.study.definition import RESEEDS, SEARCH


def gains(summary: Summary) -> go.Figure | None:
    """Return the held-out scores. The search's bar is the interval of its gain."""
    results = [result for result in summary.result.results if result.interval]
    if not results:
        return None
    titles = [plain(f"{result.target}: {result.verdict}") for result in results]
    figure = make_subplots(1, len(results), shared_yaxes=True, subplot_titles=titles)
    for column, result in enumerate(results, 1):
        assert result.interval and result.gain is not None
        baselines = go.Scatter(
            x=list(result.baselines.values()),
            y=list(map(plain, result.baselines)),
            marker={"color": GREY, "size": 10},
        )
        above, below = result.interval[1] - result.gain, result.gain - result.interval[0]
        search = go.Scatter(
            x=[result.held_out],
            y=["the search"],
            error_x={"array": [above], "arrayminus": [below], "color": BLUE},
            marker={"color": BLUE, "size": 12, "symbol": "diamond"},
        )
        for trace in (search, baselines):
            hover = "%{y}: %{x:.3f}<extra></extra>"
            figure.add_trace(trace.update(mode="markers", hovertemplate=hover), 1, column)
        line = {"dash": "dot", "color": ORANGE, "width": 2}
        figure.add_vline(result.comparator, line=line, row=1, col=column)
    figure.update_xaxes(title="held-out score").update_yaxes(autorange="reversed")
    subtitle = "A gain needs its 95% interval right of the dotted line, the folds' best baseline."
    height = 220 + 32 * len(results[0].baselines)
    return styled(figure.update_layout(showlegend=False), "Against the baselines", subtitle, height)


def score_against_time(summary: Summary) -> go.Figure | None:
    """Return each training's score against its seconds."""
    originals = [trial for trial in summary.snapshot.trials if not trial.measurement.copy_of]
    trials = [trial for trial in originals if trial.stage != RESEEDS]
    if not trials:
        return None
    targets, results = summary.definition.targets, summary.result.results
    figure = make_subplots(1, len(targets), subplot_titles=[plain(t.name) for t in targets])
    own = summary.definition.space.own_baselines().values()
    baselines = [trial for trial in trials if trial.stage != SEARCH or trial.configuration in own]
    searched = [trial for trial in trials if trial not in baselines]
    for column, (target, result) in enumerate(zip(targets, results, strict=True), 1):
        answer = result.answer.configuration if result.answer else None
        best = [trial for trial in trials if trial.configuration.text == answer]
        groups = [
            ("search", searched, BLUE, "circle-open", 7),
            ("baseline", baselines, "#222", "square", 8),
            ("answer", best, ORANGE, "star", 16),
        ]
        for name, group, colour, symbol, size in groups:
            points = go.Scatter(
                x=[trial.measurement.seconds for trial in group],
                y=[trial.score(target) for trial in group],
                text=[plain(short_name(trial.configuration.text)) for trial in group],
                hovertemplate="%{text}: %{y:.3f} in %{x:.1f} s<extra></extra>",
                mode="markers",
                marker={"color": colour, "symbol": symbol, "size": size},
                name=name,
                legendgroup=name,
                showlegend=column == 1,
            )
            figure.add_trace(points, 1, column)
    figure.update_xaxes(title="seconds", rangemode="tozero")
    figure.update_yaxes(title="score on all items", col=1)
    return styled(figure, "Score against training time", "Each point is a trial.")


# A function returns a figure, one for each target, or None if there is nothing to show.
FIGURES: dict[str, Callable[[Summary], go.Figure | list[go.Figure] | None]] = {
    "gains": gains,
    "steps": gain_waterfalls,
    "single-bags": single_bags,
    "effects": bag_effects,
    "lattice": lattices,
    "windows": window_sizes,
    "time": score_against_time,
}


def study_figures(summary: Summary) -> dict[str, go.Figure]:
    """Return the figures that have something to show, each under an id that stays the same."""
    figures: dict[str, go.Figure] = {}
    for name in ("gains", *summary.definition.space.figures, "time"):
        made = FIGURES[name](summary)
        if isinstance(made, list):
            figures |= {f"{name}-{number}": figure for number, figure in enumerate(made)}
        elif made is not None:
            figures[name] = made
    return figures
