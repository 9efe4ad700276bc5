"""The figure of a study of blends."""

import plotly.graph_objects as go

from ctxopt.evaluation.target import Target
from ctxopt.reporting.style import BLUE, GREEN, RED, plain, styled
from ctxopt.reporting.summary import Summary


def gain_waterfall(summary: Summary, target: Target) -> go.Figure | None:
    """Return the steps from a baseline to a target's answer, as bars that add up."""
    answer = summary.result_for(target).answer
    if not (answer and answer.steps):
        return None
    first, *later = steps = answer.steps
    labels = [f"{step.gain:+.3f}" for step in later]
    bars = go.Waterfall(
        orientation="h",
        y=[*(plain(step.name).replace(" and ", " and<br>") for step in steps), "the answer"],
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
    figure.update_xaxes(title="held-out score", range=[min(scores), 1.25 * max(scores)])
    title = f"Where the gain came from, for {target.name}"
    return styled(figure, title, "Each step adds to those above it.", 420)
