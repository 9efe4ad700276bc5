"""The figures of a grid over windows."""

from functools import partial

import plotly.graph_objects as go

from ctxopt.evaluation.target import Target
from ctxopt.reporting.style import BLUE, PALETTE, plain, styled
from ctxopt.reporting.summary import Summary
from ctxopt.study.storage.trial_result import TrialResult

_SYMBOLS = ["circle", "square", "diamond"]


def parameter_effects(summary: Summary, target: Target) -> go.Figure | None:
    """Return the mean score with each value of each parameter that the grid varies."""
    score = partial(TrialResult.score, target=target)
    figure, rows = go.Figure(), 0
    for axis, values in summary.definition.space.choices.items():
        means = {value: summary.cell_mean(score, **{axis: value}) for value in values}
        known = {
            plain(f"{axis} {value}"): mean for value, mean in means.items() if mean is not None
        }
        if len(known) > 1:
            rows += len(known)
            figure.add_scatter(x=list(known.values()), y=list(known), mode="lines+markers")
    if not rows:
        return None
    hover = "%{y}: %{x:.3f}<extra></extra>"
    figure.update_traces(marker={"color": BLUE, "size": 9}, hovertemplate=hover, showlegend=False)
    figure.update_xaxes(title="mean score").update_yaxes(autorange="reversed", dtick=1)
    title = f"The effect of each parameter, for {target.name}"
    return styled(figure, title, "Means over the other parameters, on all items.", 200 + 24 * rows)


def window_sizes(summary: Summary, target: Target) -> go.Figure | None:
    """Return the score by window size and position, after Figure 1 of the window paper."""
    score = partial(TrialResult.score, target=target)
    if summary.cell_mean(score) is None:
        return None
    grid = summary.definition.space.choices
    figure, sizes = go.Figure().update_layout(showlegend=True), sorted(grid["size"])
    for position, colour, symbol in zip(grid["position"], PALETTE, _SYMBOLS, strict=False):
        figure.add_scatter(
            x=sizes,
            y=[summary.cell_mean(score, size=size, position=position) for size in sizes],
            mode="lines+markers",
            marker={"color": colour, "symbol": symbol, "size": 9},
            name=position,
        )
    figure.update_xaxes(title="window size", tickvals=sizes)
    figure.update_yaxes(title="mean score", hoverformat=".3f")
    title = f"Window size and position, for {target.name}"
    return styled(figure, title, "Means over the other parameters, on all items.")
