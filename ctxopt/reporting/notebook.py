"""The HTML by which a notebook shows a table of scores, with any text around it."""

from collections.abc import Sequence

from ctxopt.reporting.score_table import ScoreTable


def notebook_html(
    title: str = "",
    paragraphs: Sequence[str] = (),
    table: ScoreTable | None = None,
    notes: Sequence[str] = (),
) -> str:
    """Return some plain texts and a table as HTML. The notes are folded away."""
    from jinja2 import Environment, PackageLoader

    environment = Environment(loader=PackageLoader("ctxopt.reporting", "."), autoescape=True)
    template = environment.get_template("notebook.html")
    return template.render(title=title, paragraphs=paragraphs, table=table, notes=notes)
