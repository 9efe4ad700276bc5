"""The look that all figures share. Each fits a phone, and a card of the dashboard."""

import html
import textwrap
from typing import Any

import plotly.graph_objects as go

from ctxopt.evaluation.target import Target
from ctxopt.reporting.answer_sentences import ALL_ITEMS

Plot = dict[str, Any]
"""A figure, or one trace, as Plotly's JSON. Plotly's own objects are too slow for a live page."""

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED, SKY, PURPLE = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7"
)  # fmt: skip
GREY = "#999999"
PALETTE = [BLUE, ORANGE, GREEN, RED, SKY, PURPLE]
MAX_HEIGHT = 450  # of a card of the dashboard
MAX_DRAWN_TARGETS = 6
# Plotly does not wrap a title. So many characters fit a card of a dashboard that is 1,000 px wide.
_TITLE_WIDTH, _SUBTITLE_WIDTH = 40, 60
_LINE_HEIGHT, _TOP_MARGIN = 19, 25


def plain(text: object) -> str:
    """Return text escaped for a label, which Plotly reads as HTML."""
    return html.escape(str(text), quote=False)


def for_target(title: str, target: Target) -> str:
    """Return a title that names its target, unless that is a whole benchmark."""
    return title if target.name == ALL_ITEMS else f"{title}, for {target.name}"


def axis(title: str = "", **options: Any) -> Plot:
    """Return an axis that makes room for its labels."""
    return {"title": {"text": title}, "automargin": True, **options}


def points(name: str, colour: str, symbol: str, size: int, **options: Any) -> Plot:
    """Return a trace of markers."""
    marker = {"color": colour, "symbol": symbol, "size": size}
    return {"type": "scatter", "mode": "markers", "name": name, "marker": marker, **options}


def styled(
    traces: list[Plot], title: str, subtitle: str, height: int = MAX_HEIGHT, **layout: Any
) -> Plot:
    """Return a figure with its title and the shared look."""
    lines = [f"<b>{plain(line)}</b>" for line in textwrap.wrap(title, _TITLE_WIDTH)]
    lines += [
        f'<span style="font-size:11px">{plain(line)}</span>'
        for line in textwrap.wrap(subtitle, _SUBTITLE_WIDTH)
    ]
    place = {"x": 0.02, "y": 1, "yanchor": "top", "pad": {"t": 22}}
    shared = {
        "template": {},  # the default would add 7 kB to each figure in the storage
        "title": {"text": "<br>".join(lines), "font": {"size": 14}, **place},
        "meta": {"title": title, "subtitle": subtitle},
        "colorway": PALETTE,
        "font": {"family": "system-ui, sans-serif", "color": "#222"},
        "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "height": min(height, MAX_HEIGHT),
        "margin": {"t": _TOP_MARGIN + _LINE_HEIGHT * len(lines), "b": 50, "l": 20, "r": 20},
    }
    return {"data": traces, "layout": shared | layout}


def without_title(figure: go.Figure) -> go.Figure:
    """Take a figure's title out, for a page that sets `layout.meta` as text, which can wrap."""
    return figure.update_layout(
        title_text=None, margin_t=_TOP_MARGIN, height=figure.layout.height - 20
    )
