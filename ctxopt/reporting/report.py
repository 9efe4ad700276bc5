"""One HTML page with a study's answer, figures and settings. It needs no network."""

from jinja2 import Environment, PackageLoader
from plotly.offline import get_plotlyjs

from ctxopt.reporting.figures import study_figures
from ctxopt.reporting.sentences import answer_paragraphs, caveats, export_command
from ctxopt.reporting.summary import Summary
from ctxopt.reporting.tables import summary_tables, trial_table
from ctxopt.study.settings import as_toml


def render_report(summary: Summary) -> str:
    """Return the page."""
    environment = Environment(loader=PackageLoader("ctxopt.reporting", "."), autoescape=True)
    result = summary.result
    software = {"kernel": "none yet"}
    if summary.snapshot.trials:
        first = summary.snapshot.trials[0].measurement
        software = first.versions | {"kernel": first.kernel}
    return environment.get_template("report.html").render(
        summary=summary,
        answers=answer_paragraphs(result),
        caveats=caveats(result),
        commands=[export_command(result, target) for target in result.results if target.answer],
        tables=reversed(summary_tables(summary)),
        trials=trial_table(summary),
        figures={name: figure.to_dict() for name, figure in study_figures(summary).items()},
        study_file=as_toml(summary.definition.settings),
        software=software,
        plotly=get_plotlyjs(),
    )
