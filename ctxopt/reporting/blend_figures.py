"""The figure of a study of blends."""

import plotly.graph_objects as go

from ctxopt.reporting.style import BLUE, GREEN, RED, plain, styled
from ctxopt.reporting.summary import Summary


def gain_waterfalls(summary: Summary) -> list[go.Figure]:
    """Return for each target the steps from word2vec to its answer, as bars that add up."""
    figures = []
    for result in summary.result.results:
        if not (result.answer and result.answer.steps):
            continue
        first, *later = steps = result.answer.steps
        labels = [f"{step.gain:+.3f}" for step in later]
        bars = go.Waterfall(
            orientation="h",
            y=[*(plain(step.name) for step in steps), "the answer"],
            x=[first.held_out, *(step.gain for step in later), 0],
            measure=["absolute", *["relative"] * len(later), "total"],
            text=[f"{first.held_out:.3f}", *labels, f"{steps[-1].held_out:.3f}"],
            textposition="outside",
            cliponaxis=False,
            hoverinfo="skip",
            increasing={"marker": {"color": GREEN}},
            decreasing={"marker": {"color": RED}},
            totals={"marker": {"color": BLUE}},
        )
        scores = [0, *(step.held_out for step in steps)]
        figure = go.Figure(bars).update_yaxes(autorange="reversed")
        figure.update_xaxes(title="held-out score", range=[min(scores), 1.2 * max(scores)])
        title = f"Where the gain came from: {result.target}"
        figures.append(styled(figure, title, "Each step adds to those above it.", 420))
    return figures
