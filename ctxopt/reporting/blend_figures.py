"""The figure of a study of blends."""

from ctxopt.evaluation.target import Target
from ctxopt.reporting.answer_sentences import step_name
from ctxopt.reporting.style import BLUE, GREEN, RED, Plot, axis, for_target, plain, styled
from ctxopt.reporting.summary import Summary


def gain_waterfall(summary: Summary, target: Target) -> Plot | None:
    """Return the steps from a baseline to a target's answer, as bars that add up."""
    answer = summary.result_for(target).answer
    if not (answer and answer.steps):
        return None
    first, *later = steps = answer.steps
    names = [plain(step_name(step.name)).replace(" and ", " and<br>") for step in steps]
    labels = [f"{step.gain:+.3f}" for step in later]
    bars = {
        "type": "waterfall",
        "orientation": "h",
        "y": [*names, "the answer"],
        "x": [first.held_out, *(step.gain for step in later), 0],
        "measure": ["absolute", *["relative"] * len(later), "total"],
        "text": [f"{first.held_out:.3f}", *labels, f"{steps[-1].held_out:.3f}"],
        "textposition": "outside",
        "cliponaxis": False,
        "hoverinfo": "skip",
        "increasing": {"marker": {"color": GREEN}},
        "decreasing": {"marker": {"color": RED}},
        "totals": {"marker": {"color": BLUE}},
    }
    scores = [0, *(step.held_out for step in steps)]
    low, high = min(scores), max(scores)
    room = 0.3 * (high - low)  # for the labels
    return styled(
        [bars],
        for_target("Where the gain came from", target),
        "Each step adds to those above it.",
        420,
        xaxis=axis("held-out score", range=[low - room if low < 0 else 0, high + room]),
        yaxis=axis(autorange="reversed"),
    )
