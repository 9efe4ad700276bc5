"""The look that all figures share. Each fits a phone, and a card of the dashboard."""

import html
import textwrap

import plotly.graph_objects as go

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED, SKY, PURPLE = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7"
)  # fmt: skip
GREY = "#999999"
PALETTE = [BLUE, ORANGE, GREEN, RED, SKY, PURPLE]
MAX_HEIGHT = 450  # of a card of the dashboard
MAX_DRAWN_TARGETS = 6
_TITLE_HEIGHT = 60
_SUBTITLE_WIDTH = 80  # characters


def plain(text: object) -> str:
    """Return text escaped for a label, which Plotly reads as HTML."""
    return html.escape(str(text), quote=False)


def styled(figure: go.Figure, title: str, subtitle: str, height: int = MAX_HEIGHT) -> go.Figure:
    """Give a figure its title and the shared look, and return it."""
    lines = [f"<sup>{plain(line)}</sup>" for line in textwrap.wrap(subtitle, _SUBTITLE_WIDTH)]
    figure.update_layout(
        template="none",  # a template would add 7 kB to each figure in the storage
        title={
            "text": "<br>".join([f"<b>{plain(title)}</b>", *lines]),
            "x": 0.02,
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 22},
        },
        meta={"title": title, "subtitle": subtitle},
        colorway=PALETTE,
        font={"family": "system-ui, sans-serif", "color": "#222"},
        legend={"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"},
        paper_bgcolor="white",
        plot_bgcolor="white",
        height=min(height, MAX_HEIGHT),
        margin={"t": _TITLE_HEIGHT + 25, "b": 50, "l": 20, "r": 20},
    )
    return figure.update_xaxes(automargin=True).update_yaxes(automargin=True)


def without_title(figure: go.Figure) -> go.Figure:
    """Take a figure's title out, for a page that sets `layout.meta` as text, which can wrap."""
    layout = figure.layout
    return figure.update_layout(
        title_text=None, margin_t=layout.margin.t - _TITLE_HEIGHT, height=layout.height - 20
    )
