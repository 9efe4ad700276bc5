"""The facts of a model's card, as a notebook shows them."""

from collections.abc import Iterable
from html import escape

from ctxopt.embedder.provenance import Provenance

SCORES_NOTE = "95% intervals are in brackets. Only held-out items show what to expect."


def score_text(value: float | None, interval: tuple[float, float] | None, style: str) -> str:
    """Return a score or a gain with its interval, in a style of `format`."""
    text = "" if value is None else format(value, style)
    return f"{text} ({interval[0]:{style}} to {interval[1]:{style}})" if interval else text


def model_html(words: int, dim: int, provenance: Provenance) -> str:
    """Return the facts of a model's card as HTML."""
    size = f"{words:,} words in {dim:,} dimensions" if dim else "BM25 alone, with no vectors"
    if provenance.tokens:
        size += f", from a corpus of {provenance.tokens:,} tokens"
    parts = [f"<p><b>Embedder</b> of {size}</p>"]
    if provenance.configuration:
        parts.append(f"<p><code>{escape(provenance.configuration)}</code></p>")
    if provenance.scores:
        rows = [_row("th", ["benchmark", "items", "model", "score", "this model's gain"])]
        for each in provenance.scores:
            score = score_text(each.score, each.interval, ".3f")
            gain = score_text(each.gain, each.gain_interval, "+.3f")
            name = each.model or "this model"
            rows.append(_row("td", [each.benchmark, each.items, name, score, gain]))
        parts += ["<table>", *rows, "</table>", f"<p><small>{SCORES_NOTE}</small></p>"]
    for source, terms in provenance.licences.items():
        parts.append(f"<p><small>{escape(f'The licence of {source} applies: {terms}')}</small></p>")
    # The classes keep MathJax from reading text between dollar signs as a formula.
    return "\n".join(['<div class="tex2jax_ignore mathjax_ignore">', *parts, "</div>"])


def _row(tag: str, cells: Iterable[str]) -> str:
    texts = (f'<{tag} style="text-align: left">{escape(cell)}</{tag}>' for cell in cells)
    return f"<tr>{''.join(texts)}</tr>"
