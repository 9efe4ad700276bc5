"""The figures of a bag study."""

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from ctxopt.study.blueprint import Target
from ctxopt.study.course import FoldState
from ctxopt.tracking.digest import Digest
from ctxopt.tracking.style import BLUE, GREY, ORANGE, plain, styled

_RIDGE = 0.1


def lattice(digest: Digest, target: Target) -> go.Figure | None:
    """The search level by level, after Figure 2 of the bag paper."""
    folds = [fold for fold in digest.folds if fold.target.name == target.name]
    if not any(fold.asked for fold in folds):
        return None
    titles = [plain(fold.search) for fold in folds]
    figure = make_subplots(1, len(folds), shared_yaxes=True, subplot_titles=titles)
    for column, fold in enumerate(folds, 1):
        for trace in _lattice_traces(digest, fold):
            figure.add_trace(trace.update(showlegend=column == 1), 1, column)
    figure.update_xaxes(title="bags in the configuration", autorange="reversed", dtick=1)
    figure.update_yaxes(title="score on the development half", col=1)
    subtitle = "A line joins a kept configuration to each child with one bag fewer."
    return styled(figure, f"The search for {target.name}", subtitle)


def _lattice_traces(digest: Digest, fold: FoldState) -> list[go.Scatter]:
    bags = {r: set(digest.rates(r)) for r in fold.asked if r in digest.trained}
    if fold.kept:  # single bags have a figure of their own, and would flatten this one
        bags = {r: members for r, members in bags.items() if len(members) > 1 or r in fold.kept}
    score = {recipe: digest.trained[recipe].trial.user_attrs[fold.search] for recipe in bags}
    kept = [recipe for recipe in fold.kept if recipe in bags]
    edges = [
        point
        for parent in kept[:200]  # an exhaustive search keeps thousands
        for child in bags
        if len(bags[child]) == len(bags[parent]) - 1 and bags[child] < bags[parent]
        for point in (
            (len(bags[parent]), score[parent]),
            (len(bags[child]), score[child]),
            (None, None),
        )
    ]
    traces = [
        go.Scatter(
            x=[x for x, _ in edges],
            y=[y for _, y in edges],
            mode="lines",
            line={"color": "#d8d8d8", "width": 1},
            hoverinfo="skip",
            name="one bag fewer",
        )
    ]
    groups = {
        "dropped": ([recipe for recipe in bags if recipe not in kept], GREY, "x-thin-open", 7),
        "kept": (kept, BLUE, "circle", 9),
        "best": ([recipe for recipe in bags if recipe == fold.winner], ORANGE, "star", 16),
    }
    return traces + [
        go.Scatter(
            x=[len(bags[recipe]) for recipe in recipes],
            y=[score[recipe] for recipe in recipes],
            text=list(map(plain, recipes)),
            hovertemplate="%{text}: %{y:.3f}<extra></extra>",
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": size},
            name=name if kept or name == "best" else "tried",
            legendgroup=name,
        )
        for name, (recipes, colour, symbol, size) in groups.items()
    ]


def single_bags(digest: Digest) -> go.Figure | None:
    """Table 1 of the bag paper, for all bags."""
    runs = digest.single_bags
    if len(runs) < 2:
        return None
    heatmap = go.Heatmap(
        x=list(map(plain, runs)),
        y=list(map(plain, digest.columns)),
        z=[[column(run) for run in runs.values()] for column in digest.columns.values()],
        colorscale="RdBu",
        zmid=0,
        texttemplate="%{z:.2f}",
        hovertemplate="%{x} on %{y}: %{z:.3f}<extra></extra>",
        xgap=2,
        ygap=2,
    )
    figure = go.Figure(heatmap).update_yaxes(autorange="reversed", type="category")
    return styled(figure, "Each bag alone", "Score on all items.", 200 + 45 * len(digest.columns))


def bag_effects(digest: Digest) -> go.Figure | None:
    """A ridge fit of the score on one indicator for each bag.

    Single bags are left out: the step from nothing to one bag would swamp the others. A bag that
    no other trial varies has no bar.
    """
    runs = [run for run in digest.searched if len(digest.rates(run.recipe)) > 1]
    bags = np.array(list(digest.blueprint.bag_pairs))
    design = np.array([[digest.rates(run.recipe).get(bag, 0) for bag in bags] for run in runs])
    if len(runs) < 3:
        return None
    varied = design.std(axis=0) > 0
    design = design[:, varied] - design[:, varied].mean(axis=0)
    figure = go.Figure()
    for target in digest.blueprint.targets:
        scores = np.array([run.score(target) for run in runs])
        gram = design.T @ design + _RIDGE * np.eye(design.shape[1])
        effects = np.linalg.solve(gram, design.T @ (scores - scores.mean()))
        figure.add_bar(
            x=list(map(plain, bags[varied])), y=effects.tolist(), name=plain(target.name)
        )
    figure.update_yaxes(title="change in score from adding the bag", hoverformat="+.3f")
    figure.update_layout(showlegend=True)
    subtitle = f"A linear fit to the {len(runs)} trials with two or more bags, on all items."
    return styled(figure, "The effect of each bag", subtitle)
