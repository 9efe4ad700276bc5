"""The figures of a search over subsets. A trial's parameters are its bags' switches or rates."""

import numpy as np

from ctxopt.evaluation.target import Target
from ctxopt.reporting.style import (
    BLUE,
    GREY,
    MAX_DRAWN_TARGETS,
    MAX_HEIGHT,
    ORANGE,
    Plot,
    axis,
    for_target,
    plain,
    points,
    styled,
)
from ctxopt.reporting.summary import Summary
from ctxopt.study.definition import SEARCH
from ctxopt.study.storage.snapshot import FoldSearch
from ctxopt.study.storage.trial_result import TrialResult

_RIDGE = 0.1
_MIN_FITTED_TRIALS = 3
_MAX_DRAWN_PARENTS = 200  # an exhaustive search keeps thousands


def _bags_of(trial: TrialResult) -> set[str]:
    return {bag for bag, rate in trial.params.items() if rate}


def lattice(summary: Summary, target: Target) -> Plot | None:
    """Return a target's search level by level, after Figure 2 of the bag paper."""
    searches = summary.snapshot.searches_of(target)
    if not all(search.proposed for search in searches):
        return None
    traces, axes = [], {}
    for fold, search in enumerate(searches):
        number = str(fold + 1) if fold else ""
        own = {"xaxis": f"x{number}", "showlegend": not fold}
        traces += [trace | own for trace in _lattice_traces(search)]
        domain = [(fold + 0.04) / len(searches), (fold + 0.96) / len(searches)]
        axes[f"xaxis{number}"] = axis(
            f"bags, in fold {fold + 1}", autorange="reversed", dtick=1, domain=domain, anchor="y"
        )
    return styled(
        traces,
        for_target("The search, step by step", target),
        "Each fold searches on its own part of the items. A line leads from a set of bags "
        "(kinds of dependency) to the same with one fewer.",
        MAX_HEIGHT,
        yaxis=axis("score on the fold's own items"),
        **axes,
    )


def _lattice_traces(search: FoldSearch) -> list[Plot]:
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
    edges = {"type": "scatter", "mode": "lines", "name": "one bag fewer", "hoverinfo": "skip"}
    traces: list[Plot] = [
        edges | {"x": edge_x, "y": edge_y, "line": {"color": "#d8d8d8", "width": 1}}
    ]
    groups = [
        ("dropped", [trial for trial in bags if trial not in kept], GREY, "x-thin-open", 7),
        ("kept", search.kept, BLUE, "circle", 9),
        ("chosen", [trial for trial in bags if trial is search.winner], ORANGE, "star", 16),
    ]
    for name, trials, colour, symbol, size in groups:
        trace = points(
            name if kept or name == "chosen" else "tried",
            colour,
            symbol,
            size,
            x=[len(bags[trial]) for trial in trials],
            y=[score[trial] for trial in trials],
            text=[plain(trial.configuration) for trial in trials],
            hovertemplate="%{text}: %{y:.3f}<extra></extra>",
            legendgroup=name,
        )
        traces.append(trace)
    return traces


def single_bags(summary: Summary) -> Plot | None:
    """Return a heatmap of each bag's scores alone: Table 1 of the bag paper, for all bags."""
    trials = summary.single_bags
    if len(trials) < 2:
        return None
    columns = summary.columns[:MAX_DRAWN_TARGETS]
    heatmap = {
        "type": "heatmap",
        "x": [plain(column.name).replace(":", ":<br>") for column in columns],
        "y": [plain(bag) for bag in trials],
        "z": [[trial.score(column) for column in columns] for trial in trials.values()],
        "showscale": False,
        "colorscale": [[0, "#f0a080"], [0.5, "white"], [1, "#80bce0"]],
        "zmid": 0,
        "texttemplate": "%{z:.2f}",
        "hovertemplate": "%{y} on %{x}: %{z:.3f}<extra></extra>",
        "hoverongaps": False,
        "xgap": 2,
        "ygap": 2,
    }
    return styled(
        [heatmap],
        "Each bag alone",
        "The score, on all items, of vectors that learned from one bag (kind of dependency). "
        "A blank has too few words.",
        200 + 30 * len(trials),
        xaxis=axis(type="category"),
        yaxis=axis(type="category", autorange="reversed"),
    )


def bag_effects(summary: Summary) -> Plot | None:
    """Return each bag's effect, from a ridge fit of the score on the bags' switches.

    Single bags are left out: the step from nothing to one bag would swamp the others. A bag that
    no other trial varies has no bar.
    """
    trials = [trial for trial in summary.snapshot.trials_in(SEARCH) if len(_bags_of(trial)) > 1]
    bags = np.array(list(summary.definition.space.choices))
    traces: list[Plot] = []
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
        bar = {"type": "bar", "orientation": "h", "name": plain(target.name)}
        traces.append(bar | {"y": labels, "x": effects.tolist()})
    if not traces:
        return None
    return styled(
        traces,
        "The effect of each bag",
        f"A linear fit to the {len(trials)} trials with two or more bags, on all items.",
        xaxis=axis("change in score from adding the bag", hoverformat=".3f"),
        yaxis=axis(autorange="reversed", dtick=1),
        showlegend=True,
    )
