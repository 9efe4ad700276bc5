"""The figures of a grid over windows."""

from functools import partial

from ctxopt.evaluation.target import Target
from ctxopt.reporting.style import BLUE, PALETTE, Plot, axis, for_target, plain, points, styled
from ctxopt.reporting.summary import Summary
from ctxopt.study.storage.trial_result import TrialResult

_SYMBOLS = ["circle", "square", "diamond"]
_MEANS = "Means over the other parameters, on all items."


def parameter_effects(summary: Summary, target: Target) -> Plot | None:
    """Return the mean score with each value of each parameter that the grid varies."""
    score = partial(TrialResult.score, target=target)
    look = {"mode": "lines+markers", "hovertemplate": "%{y}: %{x:.3f}<extra></extra>"}
    traces = []
    for name, values in summary.definition.space.choices.items():
        means = {value: summary.cell_mean(score, **{name: value}) for value in values}
        known = {
            plain(f"{name} {value}"): mean for value, mean in means.items() if mean is not None
        }
        if len(known) > 1:
            trace = points(name, BLUE, "circle", 9, x=list(known.values()), y=list(known))
            traces.append(trace | look)
    if not traces:
        return None
    return styled(
        traces,
        for_target("The effect of each parameter", target),
        _MEANS,
        200 + 24 * sum(len(trace["y"]) for trace in traces),
        xaxis=axis("mean score"),
        yaxis=axis(autorange="reversed", dtick=1),
        showlegend=False,
    )


def window_sizes(summary: Summary, target: Target) -> Plot | None:
    """Return the score by window size and position, after Figure 1 of the window paper."""
    score = partial(TrialResult.score, target=target)
    if summary.cell_mean(score) is None:
        return None
    grid = summary.definition.space.choices
    traces, sizes = [], sorted(grid["size"])
    for position, colour, symbol in zip(grid["position"], PALETTE, _SYMBOLS, strict=False):
        means = [summary.cell_mean(score, size=size, position=position) for size in sizes]
        traces.append(points(position, colour, symbol, 9, x=sizes, y=means, mode="lines+markers"))
    return styled(
        traces,
        for_target("Window size and position", target),
        _MEANS,
        xaxis=axis("window size", tickvals=sizes),
        yaxis=axis("mean score", hoverformat=".3f"),
        showlegend=True,
    )
