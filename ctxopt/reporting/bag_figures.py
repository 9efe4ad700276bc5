"""The figures of a search over subsets. A trial's parameters are its bags' switches or rates."""

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from ctxopt.evaluation.target import Target
from ctxopt.reporting.style import BLUE, GREY, MAX_DRAWN_TARGETS, ORANGE, plain, styled
from ctxopt.reporting.summary import Summary
from ctxopt.study.definition import SEARCH
from ctxopt.study.storage.snapshot import FoldSearch
from ctxopt.study.storage.trial_result import TrialResult

_RIDGE = 0.1
_MIN_FITTED_TRIALS = 3
_MAX_DRAWN_PARENTS = 200  # an exhaustive search keeps thousands


def _bags_of(trial: TrialResult) -> set[str]:
    return {bag for bag, rate in trial.params.items() if rate}


def lattice(summary: Summary, target: Target) -> go.Figure | None:
    """Return a target's search level by level, after Figure 2 of the bag paper."""
    searches = summary.snapshot.searches_of(target)
    if not all(search.proposed for search in searches):
        return None
    titles = [f"fold {number + 1}" for number in range(len(searches))]
    figure = make_subplots(1, len(searches), shared_yaxes=True, subplot_titles=titles)
    for column, search in enumerate(searches, 1):
        for trace in _lattice_traces(search):
            figure.add_trace(trace.update(showlegend=column == 1), 1, column)
    figure.update_xaxes(title="bags", autorange="reversed", dtick=1)
    figure.update_yaxes(title="score on the development half", col=1)
    subtitle = "A line joins a kept configuration to each child with one bag fewer."
    return styled(figure, f"The search for {target.name}", subtitle)


def _lattice_traces(search: FoldSearch) -> list[go.Scatter]:
    kept = set(search.kept)
    bags = {trial: _bags_of(trial) for trial in search.proposed}
    if kept:  # single bags have a figure of their own, and would flatten this one
        bags = {trial: its for trial, its in bags.items() if len(its) > 1 or trial in kept}
    score = {trial: trial.development_score(search.name) for trial in bags}

    # One trace holds all the edges, with a None between one and the next.
    edge_x: list[int | None] = []
    edge_y: list[float | None] = []
    for parent in search.kept[:_MAX_DRAWN_PARENTS]:
        for child in bags:
            if len(bags[child]) == len(bags[parent]) - 1 and bags[child] < bags[parent]:
                edge_x += [len(bags[parent]), len(bags[child]), None]
                edge_y += [score[parent], score[child], None]
    line = {"color": "#d8d8d8", "width": 1}
    traces = [
        go.Scatter(
            x=edge_x, y=edge_y, mode="lines", line=line, hoverinfo="skip", name="one bag fewer"
        )
    ]
    groups = [
        ("dropped", [trial for trial in bags if trial not in kept], GREY, "x-thin-open", 7),
        ("kept", search.kept, BLUE, "circle", 9),
        ("best", [trial for trial in bags if trial is search.winner], ORANGE, "star", 16),
    ]
    for name, trials, colour, symbol, size in groups:
        points = go.Scatter(
            x=[len(bags[trial]) for trial in trials],
            y=[score[trial] for trial in trials],
            text=[plain(trial.configuration) for trial in trials],
            hovertemplate="%{text}: %{y:.3f}<extra></extra>",
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": size},
            name=name if kept or name == "best" else "tried",
            legendgroup=name,
        )
        traces.append(points)
    return traces


def single_bags(summary: Summary) -> go.Figure | None:
    """Return a heatmap of each bag's scores alone: Table 1 of the bag paper, for all bags."""
    trials = summary.single_bags
    if len(trials) < 2:
        return None
    columns = summary.columns[:MAX_DRAWN_TARGETS]
    heatmap = go.Heatmap(
        x=[plain(column.name).replace(":", ":<br>") for column in columns],
        y=[plain(bag) for bag in trials],
        z=[[trial.score(column) for column in columns] for trial in trials.values()],
        showscale=False,
        colorscale=["#f0a080", "white", "#80bce0"],
        zmid=0,
        texttemplate="%{z:.2f}",
        hovertemplate="%{y} on %{x}: %{z:.3f}<extra></extra>",
        hoverongaps=False,
        xgap=2,
        ygap=2,
    )
    figure = go.Figure(heatmap).update_yaxes(autorange="reversed", type="category")
    figure.update_xaxes(type="category")
    subtitle = (
        "The score, on all items, of vectors that learned from one bag. A blank has too few words."
    )
    return styled(figure, "Each bag alone", subtitle, 200 + 30 * len(trials))


def bag_effects(summary: Summary) -> go.Figure | None:
    """Return each bag's effect, from a ridge fit of the score on the bags' switches.

    Single bags are left out: the step from nothing to one bag would swamp the others. A bag that
    no other trial varies has no bar.
    """
    trials = [trial for trial in summary.snapshot.trials_in(SEARCH) if len(_bags_of(trial)) > 1]
    bags = np.array(list(summary.definition.space.choices))
    figure = go.Figure()
    for target in summary.definition.targets[:MAX_DRAWN_TARGETS]:
        scored = [trial for trial in trials if trial.score(target) is not None]
        if len(scored) < _MIN_FITTED_TRIALS:
            continue
        scores = np.array([trial.score(target) for trial in scored])
        design = np.array([[trial.params[bag] for bag in bags] for trial in scored], float)
        varied = design.std(axis=0) > 0
        design = design[:, varied] - design[:, varied].mean(axis=0)
        gram = design.T @ design + _RIDGE * np.eye(design.shape[1])
        effects = np.linalg.solve(gram, design.T @ (scores - scores.mean()))
        labels = [plain(bag) for bag in bags[varied]]
        figure.add_bar(y=labels, x=effects.tolist(), orientation="h", name=plain(target.name))
    if not figure.data:
        return None
    figure.update_xaxes(title="change in score from adding the bag", hoverformat="+.3f")
    figure.update_yaxes(autorange="reversed", dtick=1)
    figure.update_layout(showlegend=True)
    subtitle = f"A linear fit to the {len(trials)} trials with two or more bags, on all items."
    return styled(figure, "The effect of each bag", subtitle)
