"""The figures of a study, for the dashboard and the report."""

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from ctxopt.study.record import SEARCH
from ctxopt.tracking.bag_figures import bag_effects, lattice, single_bags
from ctxopt.tracking.digest import Digest
from ctxopt.tracking.style import BLUE, GREY, ORANGE, PALETTE, plain, styled


def study_figures(digest: Digest) -> dict[str, go.Figure]:
    """Return the figures that have something to show, each under an id that stays the same."""
    figures = {"gains": gains(digest)}
    if digest.settings.space == "bags":
        figures |= {"single-bags": single_bags(digest), "effects": bag_effects(digest)}
        for number, target in enumerate(digest.blueprint.targets):
            figures[f"lattice-{number}"] = lattice(digest, target)
    else:
        figures["windows"] = window_sizes(digest)
    figures["time"] = score_against_time(digest)
    return {name: figure for name, figure in figures.items() if figure is not None}


def gains(digest: Digest) -> go.Figure | None:
    """The search's bar spans the best baseline's score plus the interval of the gain."""
    results = [result for result in digest.result.results if result.interval]
    if not results:
        return None
    titles = [plain(f"{result.target}: {result.verdict}") for result in results]
    figure = make_subplots(1, len(results), shared_yaxes=True, subplot_titles=titles)
    for column, result in enumerate(results, 1):
        assert result.interval and result.gain is not None and result.held_out is not None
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
        figure.add_vline(result.held_out - result.gain, line=line, row=1, col=column)
    figure.update_xaxes(title="held-out score").update_yaxes(autorange="reversed")
    subtitle = "A gain needs its 95% interval right of the dotted line, the folds' best baseline."
    height = 220 + 32 * len(results[0].baselines)
    return styled(figure.update_layout(showlegend=False), "Against the baselines", subtitle, height)


def window_sizes(digest: Digest) -> go.Figure | None:
    """Window size and position, after Figure 1 of the window paper."""
    if not digest.cells:
        return None
    targets, grid = list(digest.blueprint.target_subsets), digest.settings.grid
    figure = make_subplots(1, len(targets), subplot_titles=list(map(plain, targets)))
    sizes = sorted(grid["size"])
    for column, target in enumerate(targets, 1):
        looks = zip(grid["position"], PALETTE, ["circle", "square", "diamond"], strict=False)
        for position, colour, symbol in looks:
            score = digest.columns[target]
            line = go.Scatter(
                x=sizes,
                y=[digest.cell_mean(score, size=size, position=position) for size in sizes],
                mode="lines+markers",
                marker={"color": colour, "symbol": symbol, "size": 9},
                name=position,
                legendgroup=position,
                showlegend=column == 1,
            )
            figure.add_trace(line, 1, column)
    figure.update_xaxes(title="window size", tickvals=sizes)
    figure.update_yaxes(hoverformat=".3f").update_yaxes(title="mean score", col=1)
    return styled(figure, "Window size and position", "Means over the other axes, on all items.")


def score_against_time(digest: Digest) -> go.Figure | None:
    runs = [run for run in digest.course.record.runs([SEARCH, "baselines"]) if not run.reused]
    if not runs:
        return None
    targets = digest.blueprint.targets
    figure = make_subplots(1, len(targets), subplot_titles=[plain(t.name) for t in targets])
    for column, (target, result) in enumerate(zip(targets, digest.result.results, strict=True), 1):
        groups = {
            "search": ([run for run in runs if run.stage == SEARCH], BLUE, "circle-open", 7),
            "baseline": ([run for run in runs if run.stage != SEARCH], "#222", "square", 8),
            "recommended": ([r for r in runs if r.recipe == result.recipe], ORANGE, "star", 16),
        }
        for name, (some, colour, symbol, size) in groups.items():
            points = go.Scatter(
                x=[run.seconds for run in some],
                y=[run.score(target) for run in some],
                text=[plain(run.recipe) for run in some],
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
