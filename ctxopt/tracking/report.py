"""One HTML page with a study's answer, figures and settings. It needs no network."""

from jinja2 import Environment, PackageLoader
from plotly.offline import get_plotlyjs

from ctxopt.study.settings import as_toml
from ctxopt.tracking.digest import Digest
from ctxopt.tracking.figures import study_figures
from ctxopt.tracking.tables import summary_tables, trial_table


def render_report(digest: Digest) -> str:
    environment = Environment(loader=PackageLoader("ctxopt.tracking", "."), autoescape=True)
    tables = summary_tables(digest)[::-1]
    details = digest.searched[0].details if digest.searched else {}
    return environment.get_template("report.html").render(
        digest=digest,
        winners=tables[0],
        tables=tables[1:],
        trials=trial_table(digest),
        figures={name: figure.to_dict() for name, figure in study_figures(digest).items()},
        study_file=as_toml(digest.settings),
        software=details.get("versions", {}) | {"kernel": details.get("kernel", "none yet")},
        plotly=get_plotlyjs(),
    )
