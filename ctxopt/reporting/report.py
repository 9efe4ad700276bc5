"""One HTML page with a study's answer, figures and settings. It needs no network."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader
from plotly.offline import get_plotlyjs

from ctxopt.reporting.explanations import glossary, method_paragraphs
from ctxopt.reporting.figures import study_figures
from ctxopt.reporting.sentences import answer_cards, caveats
from ctxopt.reporting.style import without_title
from ctxopt.reporting.summary import Summary
from ctxopt.reporting.tables import summary_tables, trial_table
from ctxopt.study.settings import as_toml


def render_report(summary: Summary, flags: Sequence[str] = ()) -> str:
    """Return the page. `flags` go into each command to copy."""
    environment = Environment(loader=PackageLoader("ctxopt.reporting", "."), autoescape=True)
    trials, warnings = summary.snapshot.trials, summary.warnings()
    figures = study_figures(summary)
    return environment.get_template("report.html").render(
        summary=summary,
        flags=flags,
        cards=answer_cards(summary.result, flags),
        warnings=warnings,
        notes=[remark for remark in summary.remarks() if remark not in warnings],
        caveats=caveats(summary.result),
        method=method_paragraphs(summary),
        glossary=glossary(summary),
        tables=reversed(summary_tables(summary, leave_out=("answers", "versus"))),
        trials=trial_table(summary),
        figures={name: without_title(figure).to_dict() for name, figure in figures.items()},
        study_file=as_toml(summary.definition.settings),
        first=trials[0].measurement if trials else None,
        plotly=get_plotlyjs(),
    )
