"""The look that all figures share."""

import html

import plotly.graph_objects as go

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED, SKY, PURPLE = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7"
)  # fmt: skip
GREY = "#999999"
PALETTE = [BLUE, ORANGE, GREEN, RED, SKY, PURPLE]


def plain(text: object) -> str:
    """Return text escaped for a label, which Plotly reads as HTML."""
    return html.escape(str(text), quote=False)


def styled(figure: go.Figure, title: str, subtitle: str, height: int = 450) -> go.Figure:
    """Give a figure its title and the shared look, and return it."""
    return figure.update_layout(
        template="none",  # a template would add 7 kB to each figure in the storage
        title={"text": f"<b>{plain(title)}</b><br><sup>{plain(subtitle)}</sup>", "x": 0.02},
        colorway=PALETTE,
        font={"family": "system-ui, sans-serif", "color": "#222"},
        paper_bgcolor="white",
        plot_bgcolor="white",
        height=height,
        margin={"t": 100, "b": 60, "l": 70, "r": 30},
    ).update_yaxes(automargin=True)
