"""The figure of a grid over window sizes and positions."""

from functools import partial

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from ctxopt.reporting.style import PALETTE, plain, styled
from ctxopt.reporting.summary import Summary
from ctxopt.study.storage.trial_result import TrialResult

_SYMBOLS = ["circle", "square", "diamond"]


def window_sizes(summary: Summary) -> go.Figure | None:
    """Return the score by window size and position, after Figure 1 of the window paper."""
    if not summary.cells:
        return None
    targets, grid = summary.definition.targets, summary.definition.space.choices
    figure = make_subplots(1, len(targets), subplot_titles=[plain(t.name) for t in targets])
    sizes = sorted(grid["size"])
    for column, target in enumerate(targets, 1):
        score = partial(TrialResult.score, target=target)
        for position, colour, symbol in zip(grid["position"], PALETTE, _SYMBOLS, strict=False):
            line = go.Scatter(
                x=sizes,
                y=[summary.cell_mean(score, size=size, position=position) for size in sizes],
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
